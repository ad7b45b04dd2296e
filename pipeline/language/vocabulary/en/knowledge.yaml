# How documents are read and searched in English, and what is said around an answer.
lines:
  closest: Here's the closest I have.
  end: That's all there is on that.
  page: That's on page {page}.
  which: Tell me what that's about first.

# The Snowball stemmer for words in this language's script, if there is one.
stemmer: english
# Labels that open a question or an answer in an FAQ.
question: q, ques, question
answer: a, ans, answer
# Words that say nothing of a question's subject.
common: a, about, actually, also, am, an, and, any, anything, are, as, at, be, been, being, but, by, came, can, come,
  cant, could, did, didnt, do, does, doesnt, dont, for, from, give, go, going, got, had, has, have, he, hello, her, here,
  hey, hi, his, how, i, id, if, ill, im, in, into, is, isnt, it, its, ive, just, know, let, like, may, me, my, no, not,
  now, of, oh, ok, okay, on, or, our, out, please, she, should, so, some, tell, than, thank, thanks, that, thats, the,
  their, them, then, there, these, they, this, those, to, too, um, uh, up, us, very, want, was, way, we, well, were, what,
  whats, when, where, which, who, why, will, with, would, yeah, yes, you, your
# Words too common to find a subject by, which still ask about the subject in hand: "what do I need?"
general: need, make, use, put, take, get, much, many
# Asking to hear what follows, and other words that such a request may hold.
go_on: next, continue, (go|carry|read) on, keep going, then what, and then, after that, tell me more
with_go_on: step, comes, done, more, after
