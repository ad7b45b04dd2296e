# English. docs/languages.md explains the sections and the patterns. Apostrophes are ignored.
spellings:
  "yes": yess yeah yeahh yea yeh yah yep yepp yup yupp yeap yip aye yessir
  "no": noo nope nah naw nay
  ok: okay okey okk oki okie okies kay okeydokey
  alright: alrighty allright
  hello: helloo hallo hullo helo
  hmm: hm mm mhm mhmm mmhm mmhmm
  um: umm uhm uh uhh er erm ehm eh
  please: pls plz kindly
  thanks: thx thankyou
  madam: maam mam
  cancel: cancle cancell cansel
  minute: minutes min mins
  second: seconds sec secs

"yes": "yes, ^ (ya|yaa), affirmative, no doubt about (it|that),
  you know it $, ^ (id|i would) say so $, affirmatively, indeed, roger [that], you bet, you betcha, by all means, go for it,
  ten four, 10 4, thumbs up, ^ why not $, ^ i do $, ^ you (can|may) $, (youve|you have|you) got (it|that) right, ^ please do $, ^ do (it|that|so), (lets|you can) do (it|that), you got it, (hell|heck) yes, i (agree|accept|approve|concur), si, ^ will do $,
  yes only $, ^ (ya|yaa) (ya|yaa) [ya|yaa], (of course|sure|yes|ok) why not $,
  do the needful, go through with it, go ahead, proceed, ^ why not go ahead, go ahead with (it|that|this)"
okay: "^ ok, ^ alright, ^ all right, ^ fine $, ^ (perfect|cool) $, ^ deal $,
  ^ very well $,
  okey dokey, okie dokie, sure thing, ^ done $,
  ^ process it $"
invite: "go on, carry on, ^ continue, ^ tell me $, speaking $, (im|i am) listening, (im|i am) free $,
  i (have|do have) [a|one|some] (minute|time) $,
  (yes|ya|yaa|ok|please) tell [me] $, i can hear [you] $, now i can $,
  now (its|it is) (ok|fine|good|better|clear), (its|it is) (ok|fine|good|better) now $, (its|it is|youre|you are) clear,
  ^ (im|i am) here $, ^ (its|this is|thats|it is) me $"
emphatic: "absolutely, definitely, certainly, of course, ofcourse, surely, exactly, precisely, totally,
  for sure, obviously, undoubtedly, positively, ^ naturally $, ^ gladly $, 100 [percent], hundred percent,
  without [a|any] (doubt|question)"
agree: "right, correct, true, accurate, agreed, agree, valid, factual, [a] fact, facts, [the] truth, the case,
  positive, spot on, acceptable, approved, accepted,
  (sounds|looks|seems) [very|really] (good|great|fine|perfect|like a plan),
  (that|thats|this) [is|will be|would be] [all|just|absolutely|totally] (fine|great|perfect),
  (that would|thatd|that will) be [really|very] (good|nice|awesome|wonderful|lovely|excellent|amazing|fantastic),
  (that|it) works [for me] $, works for me, ^ (thats|that is) it $, (id|i would) (love|like) (that|to) $,
  (correct|right|fine) only $, (thats|that is|this is) the [same] one $,
  (its|it is) (perfect|all good),
  both [are] (correct|right|fine|ok), matches, (its|it is|this is) for me $,
  (happy|satisfied|comfortable) with, (im|i am|we are) [very] (happy|satisfied|comfortable),
  (sounds|looks) (right|correct)"
mild: "ok, alright, all right, fine, good, great, perfect, nice, awesome, excellent, wonderful, super, superb, lovely,
  fantastic, possible, interested"
certain: "sure, certain"
garbled: "conform, conformed, confirmm, confrim, confom, comfirm, kanfarm, kanpham"
want: "want, need, require, required, (id|would) like"
intend: "(want|need|wish|id like|would like) [for] [you] to, wanna"
keep: "keep $, keep (it|this|that|them), keep (the|my|this) order, send, ship, deliver, dispatch,
  (ill|i will) take (it|them), i (ordered|placed) (it|that|this|the order),
  (the order|my order|order|product|item|everything|everythings|all is) [is|looks] (fine|good|ok|correct|right|perfect), ^ all good $,
  i only (ordered|placed) [it|that|this|the order|this order] $,
  i (have|had) (ordered|placed) (it|that|this|the order|this order) $,
  i (ordered|placed) (it|that|this|the order|that order|this order) (yesterday|today|myself|last night|this morning),
  (ill|i will) (take|accept|receive|collect) (it|them|the order|the parcel|the delivery|delivery), let it come,
  (cancel|stop|undo|reverse) (the|that|this|my) cancellation, (send|ship) it (across|over|out),
  get it (delivered|shipped), (place|process|book) (the|my|this) order,
  [yes] (go ahead|proceed|continue|carry on|go on|go through) with (the|my|this|that) (order|delivery|purchase),
  i (have|had) ordered (it|that|this) only $,
  ^ (thats|that is|this is) my [correct|right] address $, [yes] (continue|proceed) (the|my|this) order,
  (address|amount|price|details) (is|are) [all] (fine|ok|good|perfect|the same|same),
  count me in, ^ (im|i am) in $, go with it, ^ (book|finalise|finalize|place) it $,
  (im|i am) ready to (pay|take it|buy it), (ill|i will) buy it,
  [i] (accept|accepting) (the|my|this) order,
  (ill|i will) go for it, we (ordered|placed) (it|that|this|the order)"

eager: "(cant|cannot|can not) wait [for it|to get it] $,
  (im|i am|ill be|i will be|we are) [eagerly] waiting [for it|for the order|for the delivery|for the parcel] $,
  looking forward [to it],
  (ill|i will) pay [it|the amount|the money] [in|by] [cash] [on delivery|at delivery|at the time of delivery] $,
  cash on delivery $, cod $, (ill|i will) (keep|have) the (cash|money|amount) ready,
  (ill|i will) be (home|at home|there|available) $, (dont|do not) (be late|delay) [it], no delay,
  without (delay|fail), on time, at the earliest,
  (call|ring|inform) [me] before (delivery|delivering|coming|you come|the delivery),
  (to|on|at) (the same|this|that) address [only] $, same address [only] $, pack it (well|properly|nicely), fast,
  quickly, soon, urgently, as (fast|soon|early|quickly) as (possible|you can),
  (cod|cash|cash on delivery) is (fine|ok|good) $, (ill|i will|we will) wait [for it] $,
  [i] hope (it|that it|to) (comes|arrives|reaches|get it|fits) [soon|on time|fast], (dont|do not) forget $,
  (cash|money) is ready,
  ^ waiting for (it|the order|the parcel) $"
regret: "[too|very] (expensive|costly), (price|amount|cost) is [too|very] high,
  [i] [ordered|placed] [it] (by mistake|by accident|accidentally|mistakenly), it was a mistake,
  [i] [have|ive] [already] (bought|purchased|got|found) (it|one|this|the same) [cheaper] (elsewhere|somewhere else|locally|offline|from a shop|from the market|from another shop|from somewhere else),
  (found|got|getting) (it|this|one) cheaper, (dont|do not) have [the|enough] money, (cant|cannot) afford"
"no": "no, nada, negative, negatory, no way, no chance, nuh um, (ill|i will|i) pass $, forget (it|that),
  never mind, nevermind, leave it, [i] (refuse|decline), thumbs down, by no means, ^ hardly $,
  (dont|do not) (think|believe) so, no thanks, no thank you,
  [i] [have|ive] changed my mind, drop it,
  you [can|only|just] keep (it|that|this|them), keep it (for|to|with) (yourself|you),
  why should i (tell|say) [you], none of your business, (id|i would) rather not [say],
  skip it, decided (not to|against) [buy|take|order] [it],
  (why|how) (did|have|are|would|could) you (cancel|cancelled|cancelling|confirm|confirmed|confirming),
  who (said|told you to|asked you to) (cancel|confirm),
  (dont|do not|wont|not) [want to|going to] (go ahead|proceed|continue)"
wrong: "wrong, false, incorrect, untrue, inaccurate, invalid, erroneous, mistaken, [a] lie, disagree"
trouble: "problem, problems, issue, issues, worries, doubt, objection, objections, trouble, change, changes"
not: "not, dont, never, doesnt, isnt, arent, wont, wouldnt, shouldnt, aint, no need, no longer, nothing"
cannot: "cant, cannot, can not, couldnt, could not, didnt, did not, havent, have not, hasnt, wasnt, unable"
know: "know, idea, clue, remember, recall, decide, decided, knowledge"

unsure: "maybe, may, might, perhaps, possibly, probably, could, dunno, idk, unsure, uncertain, undecided, either,
  or, both, guess, suppose, (think|believe|hope) so, hopefully, kind of, kinda, sort of, somewhat, sometimes,
  (think|thinking) (about|it over), let me (think|see|check|ask), (ill|i will|we will|well) (see|think|check|ask),
  let you know, (ill|i will|we will|i have to|i need to|let me) confirm, (ill|i will) do (it|that), get back to you, (cant|cannot|can not|couldnt|hard to) (say|tell), who knows, so so, if i know,
  beats me, (dont|do not) have (an|the|any) answer, (cant|cannot|can not) answer,
  when did i (say|agree|ask|tell), who (said|told you|asked you), what (did|have) you (do|done),
  ^ (i|we) will $, oops, hey hey, whatever, (dont|do not|wouldnt) (mind|care), doesnt matter, not yet, not necessarily, almost, mostly"
opinion: "think, believe, should, seems, appears, reckon, feel"
condition: "if, unless, (as|so) long as, provided, providing, depends, depending, only, assuming, in case,
  on [the|one] condition, subject to, until, till, otherwise, as soon as"
contrast: "but, however, although, though, except, instead, rather"
qualifier: "today, tomorrow, tonight, yesterday, next, after, before, once, first, another, other, different, more,
  less, too, half, some, again, already, yet, without, the (problem|issue), later, (i|it|we) was, wanted, (was|were|is|been|got|already) (cancelled|canceled), used to, would have, (had|has) to cancel,
  (was|were) (going|about|planning|trying) to, you (said|say|have|had|did), (did|do) you $,
  (i|we) (have|had) (cancelled|canceled|confirmed), (i|we) (cancelled|canceled),
  (ill|i will|we will|i can|i would|id) cancel, (it|order|one|item) only $, as if,
  ^ you (want|need|wish|will|would|are going|are saying|mean|think), ^ youll, (yes|ok) for now $,
  i (said|say) i,
  (want|need) you $, send me $, ^ to (cancel|confirm), (oh|ohh|wow|huh) [to] (cancel|confirm) $, (cancel|confirm) really $,
  = [its|it is] (cancelled|canceled|cancelling|canceling), (youre|you are) (cancelling|canceling|confirming),
  keep (it|this|that|them) (there|here), correct (it|this|that) $, ^ correct (the|my), my (brother|sister|friend|boss|man|buddy),
  (its|thats) (cancelled|canceled), (send|ship|deliver) [it] to (you|them),
  (will|would) be (cancelled|canceled|confirmed) $, ^ sure you (do|will|are) $"
question: "what, whats, when, where, wheres, why, how, hows, which, who, whose, whom,
  ^ (is|isnt|was|does|doesnt|will|would|can|could|should|shall|did|has) (it|this|that|there|the|my|everything|all),
  ^ (can|could|may|should|shall|do|did|will|would|am|have) (i|we), ^ (are|do|did|have|were|arent) (you|they),
  are you sure,
  what happened, whats up, whats the matter"
request: "(can|could|will|would) you"

reaction: "i see $, got it, [i] (understand|understood) $, noted, haha, huh, wow, = really,
  ^ (yes|ya|yaa) right $,
  (oh|ohh|ah|wow) [yes] [just|thats|how] (great|perfect|wonderful|lovely|fantastic|excellent|brilliant|nice|sure|right) $"
soft: "hmm, um huh, uhhuh, aha,
  (sorry|apologies|apologise|apologize) (for|about) [the|any|all the|that] [trouble|inconvenience|confusion|bother],
  [i] [already] told you [already|so], (thats|that is) what (i want|i said|im saying|i am saying|i told you),
  (thanks|thank you) for (calling|the call|your call|your help|the help|confirming|checking|asking|understanding|letting me know|the update),
  (you|to you) too $, same to you, (youre|you are|most) welcome, [i] appreciate (it|that),
  (nice|good) talking to you, (ill|i will) order [it] (again|later|again later|next time|some other time),
  maybe next time,
  god bless [you], cheers, (have a|wish you a) (wonderful|lovely|nice|good|great) (evening|night|weekend|one),
  good day [to you], good luck, all the best, (that|this) was (quick|easy|fast|helpful),
  (thats|that is) (kind|nice) of you,
  sorry [once] again $, much appreciated,
  sorry (for wasting|to waste) your time,
  (thanks|thank you) for [the|your] (confirmation|information|info|time|patience|service|support|reminder),
  sorry (to|for) (bother|bothering|trouble|troubling|keep|keeping|disturb|disturbing) you"
polite: "please, thanks, thank you, thanks a lot, (very|so) much, sir, madam, miss, dear, bro, brother, man, boss,
  oh, hell, heck, buddy, friend, ohh, ooh, ah, ahh, um, well, so, then, just, actually, sorry, and, (im|i am) afraid, now, right now,
  mister, sister, dude"
topic: "address, amount, price, details, information, info, statement, question"
closer: "it, (the|my|this|that) order, this, that, them,
  it na $"
loose: "this is, have, has, big, huge, give, there, gotta, got, going, gonna, go, also, must, a lot, make, for"
subject: "i, im, ill, ive, we, you, youre"
glue: "id, me, my, your, its, thats, is, am, are, be, will, would, can, do, does, did,
  a, an, the, at all, all, really, quite, completely, entirely, perfectly, definite, absolute, resounding,
  emphatic, overwhelmingly, truly, clearly, fully, would have to, thatd, itd, thatll, youve, (turns|turned) out,
  (this|that) one, anymore, hi, said, i ordered, everything, order, here, still, in fact, lets,
  that is, product, item, parcel, package, what (i|you) [just] (said|want|meant|ordered|asked for), what i (want|wanted|need),
  the (one|person) (who|that|i),
  (thats|that is) how, as soon as possible, asap, (my order|mine|me) only $, mine, the same $, immediately,
  right away, straight away, from my (side|end), (whole|entire|full) order, our, us,
  you may, those, these, on second (thought|thoughts),
  was, been, to, of, with, from, on, very, most, pretty, strong, firm, solid, clear, hard, total, as, any, say,
  saying, vote, thing, alot, about that, like that, whole, answer, response, reply, choice, for (me|that|it|this),
  have to (say|go with),
  about it, (that|this) only $,
  anyway, anyways"

trailing: "but, and, or, because, however, although, except, unless, if, um, the, a, an, my, your,
  near, actually, i mean, i, also, and then, ok so, yes so, right so, instead of, double, triple, number is, address is, name is, code is"
dangling: "to, at, of, for, with, from"

intents:
  do_not_call: "(dont|do not|never) [ever|you] (call|phone|ring|contact|disturb|bother) [me|us|here|this number|on this number] (again|anymore|any more|ever),
    (dont|do not|never) [ever] (call|phone|ring|contact) [me|us|this number|on this number] $,
    (dont|do not|never) [ever] (call|phone|ring|contact) (me|us|this number) [today|now] or,
    (stop|quit) (calling|phoning|ringing|contacting|harassing|bothering|these calls|the calls), no more (calls|calling),
    (remove|delete|take) (me|my number|this number) (from|off), (remove|delete) (my|this) number, unsubscribe, opt out,
    do not call list, leave me alone, (dont|do not) want (any more|any|these|your|more) calls,
    (dont|do not) want (you to call|to be called) [me] (again|anymore)"
  no_recording: "(dont|do not|stop|no|never|cannot|cant) (record|recording), (turn|switch) off [the] recording,
    (turn|switch) [the] recording off, (dont|do not) (want|consent|agree|like|allow|permit) * (recorded|recording|record),
    not (ok|comfortable|fine|happy) * (recorded|recording), delete (the|this) recording"
  wrong_number: "wrong (number|person), (no one|nobody) [here] (by|of|with) that name, (no one|nobody) [here] (called|named),
    no such person, (doesnt|does not) live here, (this is not|this isnt|its not|it is not) (his|her|their) (number|phone)"
  human: "(talk|speak|talking|speaking) (to|with) * (human|person|someone|somebody|agent|manager|supervisor|operator|representative|executive|staff|team|owner) [being],
    (connect|transfer|put) [me|the call|this call] * (human|person|someone|somebody|agent|manager|supervisor|operator|representative|executive|support),
    (get me|give me|want|need) [a|an|the|your] [real|live|actual] (human|person|agent|manager|supervisor|operator|representative),
    transfer (me|the call|this call), = [a] [real|live] (human|person|agent|manager|operator|representative) [agent|being],
    customer (care|service|support), (dont|do not) want to (talk|speak) (to|with) [a|an] (robot|bot|machine|computer|ai)"
  robot: "(are you|youre|you are|is this|is it|is that|r u) [really|actually|just|even] [a|an|some] [kind of] [real|actual|live] (robot|bot|chatbot|machine|computer|ai|recording|human|person|automated|artificial|real|alive|program),
    (am i|i am|im|if im) (talking|speaking|chatting) (to|with) * (robot|bot|machine|computer|ai|recording|human|person|real),
    (are you|you sound|you seem|you consider) * (robot|bot|machine|computer|ai),
    (human|person|real) or * (robot|bot|machine|computer|ai|artificial), (robot|bot|machine|computer|ai) or * (human|person)"
  who: "(who is|whos|who are) (this|that|you|calling|speaking|it|there), who am i (talking|speaking), who this,
    why (are|did) you (calling|call), (what is|whats) (this|it|the call|this call) (about|regarding|for),
    where are you calling from, which (company|store|shop), what do you want, regarding what, = who"
  callback: "(call|ring|phone|try) [me|us] [back|again] (later|tomorrow|tonight|after|in|at|around|on|next|this evening|this afternoon|some other time|another time),
    (call|ring|phone) [me|us] back, callback, busy, driving, in a meeting, not (now|right now|today|at the moment|free), ^ [maybe] later $,
    (not a good|bad|not the right|not a great|isnt a good) time, (cant|cannot|can not) (talk|speak) [right now|now] $,
    (dont|do not) have [the|a|any|much] (time|minute), no time, (some other|another) time,
    (dont|do not) call [me] (now|right now|today|before|until|till|during|at|in the),
    (im|i am) (at work|in office|in the office|at the office|in class|in a class|travelling|traveling|outside|riding) [right now|now] $,
    on (another|the other) (call|line),
    in the middle of something, (im|i am) [a bit|a little|little] (eating|cooking|sleeping|working|occupied|tied up),
    (do this|talk|speak) (later|tomorrow|tonight|in the evening),
    (ill|i will) call you [back]"
  repeat: "repeat, repeated, restate, pardon [me], come again, (say|said|tell|ask|read|explain|hear|go over|run) * again,
    (once|one) more [time], say (it|that) over, replay, tell me what you [just] said,
    once again, (didnt|did not|couldnt|could not|cant|cannot|can not|dont|do not) [quite|really] (hear|catch|understand|follow),
    (didnt|did not) [quite] get (that|you|it|what), i missed (that|it|what), what (did|do) you [just] say, what was (that|the question),
    what you [just] said again, speak (up|louder|slowly|slower), louder, (not|isnt) (audible|clear), voice is breaking,
    breaking up, = what, = sorry what, = excuse me, = again, = [im|i am] sorry"
  wait: "wait, hold on, hang on, ^ hold $, hold the line, ^ stop $, stop (it|that|talking|speaking|there), (be|keep) quiet, shut up,
    ^ listen $, ^ [just] (a|one|1|two) (second|moment|minute) $, give me (a|one|two|a few) (second|moment|minute), bear with me"
  someone_else: "(he|she|hes|shes|they) [is|are] (not|isnt) [at] (home|here|available|around|in),
    (is not|isnt) (at home|home|here), (he|she|hes|shes) [is|has] (out|gone|away|left|sleeping|outside|at work),
    (has gone|went) out,
    its (his|her) (husband|wife|son|daughter|father|mother|brother|sister|friend|colleague),
    ^ (his|her) (husband|wife|son|daughter|father|mother|brother|sister) (here|speaking),
    ^ (he|she) (will|is|has|was|went|left|cant|cannot), ^ (hes|shes),
    ^ (im|i am|this is) (his|her)"
  not_ordered: "(didnt|did not|never|havent|have not) (order|ordered|place|placed|buy|bought), not my order,
    (wasnt|was not) me, (someone|somebody) else (ordered|placed)"
  cancel: "cancel, cancelled, canceled, cancelling, canceling, cancellation, call it off,
    cancel [it] only $, (remove|delete) (the|my|this) order,
    cancel it off, (close|stop) (the|my|this) order"
  confirm: "confirm, confirmed, confirming,
    (confirm|confirmed) [it] only $"
  goodbye: "bye, goodbye, good bye, good night, see you, take care, (thats|that is|that will be) all $, nothing (else|more),
    have a (good|nice|great) day, (im|i am) (done|hanging up), hang up"
  hello: "hello, ^ hi, ^ hey, good (morning|afternoon|evening), are you there, can you hear me, (anyone|anybody) there"

languages:
  en: "(speak|talk|continue|say it|tell me|explain|switch|change) [to me|with me] [in|to] english, in english, = english,
    english please, (prefer|only know|only understand|only speak) english, (you speak|you know) english,
    (dont|do not|cant|cannot) (speak|understand|know) hindi, no hindi"
  hi: "(speak|talk|continue|say it|tell me|explain|switch|change) [to me|with me] [in|to] hindi, in hindi, = hindi,
    hindi please, (prefer|only know|only understand|only speak) hindi, (you speak|you know) hindi,
    (dont|do not|cant|cannot) (speak|understand|know) english, no english"

machines:
  # Only a recording says these.
  voicemail: "(reached|forwarded to|welcome to|is) * (voicemail|voice mail|mailbox|mail box|answering machine),
    (voicemail|voice mail|mailbox|mail box) (of|for|box|service|system|is full), (after|at|following) the (tone|beep|signal),
    (youve|you have) reached, finished recording, record * message, voice (message|messaging) (system|service),
    your call has been forwarded"
  network: "(number|subscriber|customer) [that|which] (you are|youre|you have|youve|you) (calling|called|dialled|dialed|dialing|dialling|trying),
    (not in|out of|no longer in) service, (number|dialled number) (does not|doesnt) exist, call (cannot|could not|cant) be completed,
    all (lines|circuits|routes) * busy, incoming call facility, subscriber"
  screening: "screening (service|calls|this call|assistant), call (screening|screen), (google|truecaller) assistant, bixby,
    (virtual|automated|automatic|calling|call|ai) assistant, automated voice, your (voice|speech) (to|into) text,
    (say|state|record) your name and * (reason|why|purpose), (state|record) your name (after|and),
    (see|check) if (this person|they) (is|are) available"
  hold: "(put|placed|kept) (your|the) call on hold, call (is|has been) [put|placed] on hold, (please|to) stay on the line,
    your call is important, please continue to hold, (all|all of) our (agents|executives|representatives|lines),
    next available (agent|representative|executive), please (hold|wait) while"
  menu: "(press|dial) (0|1|2|3|4|5|6|7|8|9|zero|one|two|three|four|five|six|seven|eight|nine|star|hash|pound), following options, main menu"
  recording: "(person|party|phone|user) [that|which|who] (you are|youre|you have|youve|you) (calling|called|dialled|dialed|dialing|dialling|trying|reached),
    this person is"
  # People say these too, so they only add to other signs.
  message: "(leave|drop) * message, leave your (name|number|details), voicemail, voice mail, mailbox, mail box, answering machine"
  unavailable: "(cant|cannot|unable to|not able to|not available to) (take|answer) (your|the) call, (cant|cannot) (come|get) to the phone,
    (missed|miss) your call, not available, unavailable, (ill|i will) get back to you"
  unreachable: "switched off, not reachable, unreachable, out of [the|network] coverage, check the number, incoming calls,
    (try|call) (again later|your call|after some time|later), not (answering|responding), (on|attending) another call,
    speaking to someone else"
  enquiry: "(say|state|tell me|tell us|give|share|have|know|ask|record) your name, who (is|are) (calling|this|you), whos (calling|this), who you are,
    who * (speaking|talking) (to|with), why (youre|you are|are you) calling, (reason|purpose) (for|of) (calling|your call|the call|this call),
    what * (about|regarding), (calling|call is) (about|regarding)"

common: "date arrive reach where when many which wrong charge charges shipping returned size colour tracking
  about also any ask back because bought buy cheaper come coming cost day days delivery does find found get give going had
  he help her him his home house into like long look make many money much need new nobody our out pay price really same
  see she something take tell than their these they things those time told understand us use week were work would year"

# Words that may stand beside a yes that consents, if the learned reader also takes the turn for a plain yes.
# Never list a word that could name a detail: a place, person, colour, size, number, day or way to pay.
harmless: "already
  about above absolutely accept accepting across actually agreement ahead alright always amazing
  answering anxiously anything appreciate appreciated approval approve around arrive arrives asked assured
  assuredly at available awaiting badly belong belongs best bless board book booked booking bother brilliant
  bring business buy buying by calling carry cash certainly chance check checked checking cheers choose
  chose chosen clearly cod collect come comes coming complete confirmation confirms consent consider
  continue cool correctly course definitely delighted delivered delivering delivery described detail
  discussed dispatched doing done eager eagerly earliest early end ever every everythings exact exactly
  excited expect expected expecting far feel final finalise finalize finally fine forward fully further
  genuine get gets getting given glad gladly god grateful guys handy happen happily happy help hereby
  hesitation honestly hurry in indeed interested itself kind kindly let liked listed live lock look looking
  looks love loved lovely make mark match matched matching mention mentioned mode most much necessary needed
  needful needs normal noted obviously okay on ones ordered ordering orders own pack packed pay paying
  payment perfectly personally picked place placed placing plan planned pleased pleasure possible prepared
  present proceeding process processed processing promise proper properly purchase purchased purchasing
  quick reach ready real receive receiving regards remember request requested right said selected sending
  sent set settled shipment shipped shipping signal so sooner sound sounds speed stand start stated stay
  such suit suits sweet take taking tell thankful things through time told totally truly trust try
  understand understood up valid verified verify wait waited waiting wanted wanting way website well
  whatsoever willing wonderful word work works written"
