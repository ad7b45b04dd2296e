# What every agent says outside its flow. A profile's `lines` section replaces any of them.
clarify: Sorry, I didn't quite get that.
yes_or_no: Please say yes or no, or press 1 for yes and 2 for no.
be_sure: I want to be sure that I get this right.
here: Yes, I can hear you.
wait: Sure, take your time.
working: One moment, please.
# Not a question: a yes to it could be taken for the answer to the one that follows.
nudge: Sorry, I didn't hear anything.
still_there: Are you still there?
silence: I can't hear you, so I'll end the call here. Goodbye.
robot: I'm an automated assistant, not a person.
who: This is {{ persona }}, an automated assistant.
withheld: I'm sorry, I can't give those details just yet.
screener: This is {{ persona }}, an automated assistant, with a short call.
one_language: I'm sorry, I can't speak that language.
unknown: I'm sorry, I don't have that information.
anything_else: Is there anything else?
go_ahead: Shall I go ahead?
not_done: All right, I haven't done that.
what_to_change: What should I change?
past: That has already gone by.
out_of_range: Sorry, that one isn't possible.
correction: Sorry, let me check that again.
give_up: I'm sorry that I couldn't help. I'll pass this on to a colleague. Goodbye.
do_not_call: Understood. We won't call you again.
no_recording: Understood. This call won't be recorded.
apology: I'm sorry, we're having technical trouble. We'll have to try again later. Goodbye.
time_limit: I'm sorry, I have to end the call here. Goodbye.
transfer_failed: I'm sorry, I couldn't put you through.
goodbye: Thank you. Goodbye.
anything_to_change: Is there something to change?
check_do_not_call: Would you like us to stop calling you?
check_no_recording: Would you like me to stop recording this call?
check_human: Would you like to speak to a person?
earliest_call: We can't call at that hour.
which_one: Which would you like, {{ offered | listed("or") }}?
accept_transfer: Press 1 to take the call, or 2 to decline.
read_back_name: "I have {{ offered }}: {{ offered | spelled }}. Is that right?"
read_back_email: I have {{ offered | spelled }}. Is that right?
read_back_phone: I have {{ offered | digits }}. Is that right?
