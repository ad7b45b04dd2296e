# What the action gateway says, and the words by which it reads a hosted call's transcript.
lines:  # A profile replaces any of these under `policy.messages`.
  blocked: Sorry, I cannot do that.
  failed: Sorry, something went wrong on our side, and I could not complete that.
  not_found: I could not find that.
  not_accepted: Sorry, that was not accepted.
  not_in_trial: This is a trial, so I have not really done that.
  approval: That needs approval, so I have sent it for review.
  question: Please tell me the {name}.
  again: Sorry, I did not catch that.
  declined: All right, I have not done that.
  confirmation_required: Shall I go ahead and {action}? Please say yes or no.
  unknown_caller: Sorry, this number is not registered with us, so I cannot do that.
  duplicate_request: I already have that request, so I have not made a second one.
  extraction_failed: Sorry, I did not follow that. What do you need?
  identity_required: I need to check who you are first.
  identity_failed: That does not match our records.
  identity_locked: There have been too many wrong tries, so I cannot check who you are for now.

# In an agent's question: it asks for a reason, or a yes to it could mean something else.
why: why, reason
ambiguous: not, dont, keep, instead, or
# An agent's request for a yes, when it is not put as a question.
yes_or_no: yes or no, yes
# An agent's last question of a call.
anything_else: anything else, something else
# Words that two texts can share without saying the same thing.
empty: the, this, that, and, for, not, yes, please, want, wants, order, customer, caller, user, with, have
