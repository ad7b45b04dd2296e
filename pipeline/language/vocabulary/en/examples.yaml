# What English-speaking callers say, by meaning, for the learned reader. Model-written.
# Phrases are split at `|` and at the end of a line. docs/understanding.md explains each meaning.

# Plain agreement, with nothing asked for.
"yes": |
  yes | yes please | yeah sure | okay go ahead | yes that's right | absolutely | of course | sure, why not
  yes yes, all correct | everything is correct, please proceed | yes, the details are perfect
  that is my order, yes | yes I placed that order myself | yes madam, kindly do the needful
  correct, you can ship it | yes, please dispatch the parcel | go right ahead and send it over
  yes I am expecting it | yes, I've been waiting for that | yeah I still want it | I definitely want it
  sounds good to me | that works | fine by me | all good from my side | no problem at all, go ahead
  no issues, please confirm | no changes, it's all fine | nothing to change, send it | yes, no complaints
  yes, I'll pay the delivery boy in cash | okay, I will keep the money ready | yes, I'll be at home to collect it
  yes, somebody will be there to receive it | sure, I will pay when it arrives | yes I'll take the delivery
  yes, I ordered it last night | yes, I booked it from your website | yeah I ordered that online yesterday
  that's exactly what I ordered | you have got everything right | you read it out correctly | spot on, thanks
  the address and amount are both correct | name and address are right | whatever you said is correct
  yes that's where I live | yes that is my home address | yes the total matches | the price is okay with me
  please go ahead and process the same | kindly proceed further | you may please confirm the same
  confirm it from my end | it's confirmed from my side | consider it confirmed | mark it as confirmed
  lock it in | put it through | let's do this | let's go with it | make it happen | bring it on | get it done
  you have my go-ahead | you have my approval | I give my consent | green signal from me | good to go | all set
  I'm okay with that | I'm on board | I am in agreement | I'm totally cool with it | that suits me fine
  hundred percent yes | yes obviously, that's why I ordered | of course I want it, I ordered it after all
  why would I say no, send it | yes man, how many times should I say it | I already said yes | I told you yes
  yes dear, god bless | yes thank you so much for calling | great, thanks for checking, go ahead
  lovely, please send it across | awesome, can't wait to get it | super, ship it out | brilliant, carry on with it
  perfect, looking forward to receiving it | yes, I'm really excited about it | yes, I need it badly
  yes, try to send it quickly | okay, deliver it as early as possible | yes please hurry | sure, the sooner the better
  yes it's a genuine order | it's a real order, please send | yes this order belongs to me | that one is mine
  okay okay fine, do it | ya ya, that only | yes yes, same thing only | correct correct | right right, go ahead
  ya fine, no worries | okay done, thank you | alright then, book it | yup, that's the one | uh-huh, that's correct
  that is a true statement | that's accurate | what you said is true | I can confirm that | I hereby confirm
  my answer is yes | it's a yes from me | that would be a yes | the answer is definitely yes | I vote yes
  you are absolutely right | you're not wrong | yes indeed it is | it certainly is | it sure is | most assuredly
  affirmative, proceed | aye, go on with it | sure thing, buddy | you betcha | totally, yes | yes, without question
  I would like that very much | that would be wonderful | I'd appreciate that, yes | please do so | be my guest
  feel free to go ahead | go ahead, no need to ask again | don't worry, I will accept it | I won't refuse it, send it
  yes, I'll be there for the appointment | yes I am coming | yes that time suits me | yes, keep the booking
  yes I checked, it's all in order | I have verified everything, looks good | yes I heard, that's all right
  okay I understood, confirm it | yes, I remember ordering it | oh yes, that order, please send it
  yes, cash on delivery is what I chose | yes COD works | the payment mode is fine | yes happy to pay that
  yep, you can move forward | move ahead with the shipment | start the delivery | yes, pack it and send
  yes, let it come | yeah just get it to me | yes I want to buy it | I'm keeping the order | I stand by my order
  yes, leave it as it is | keep everything the same | yes, exactly as mentioned | yes, as discussed | okay, finalise it
  yes, it's a gift, so I need it | yes my wife wants it | yes I bought it for my son | sure, no objection whatsoever
  yes, that is what I asked for | that's just what I need, confirm | yes, this is what I booked | good, that's how I wanted it
  yes, I'm ready to receive it | send it, I'll be around | yes, I'll pick it up when it comes | sure, I have the cash with me
  yes, the amount is okay and so is the address | everything you told me is accurate | yes, nothing wrong there | I see no problem with that
  yes, I have been looking for one of these | yes, they looked nice in the photo | yes, I love that product | yes, I placed it two days ago
  I'm expecting that delivery | we have been expecting the package | I'll be available to receive it | I will be present to accept the parcel
  I'd love to have it | I've wanted it for ages | I'm eager to get it | I'm happy to receive it | I am ready to take delivery | I'm waiting for it to arrive
  yes, just send it over already | yes, simply ship it | yes, I'm the person who placed it | that sounds correct to me | I do want it delivered

listening: |
  yes tell me | go on, I'm listening | yes speaking | yes, this is me | yeah, what is it | tell me quickly
  I have a minute, go on | I can talk | yes I'm free now | sure, I have some time | okay but make it fast
  say what you have to say | yes, you are speaking to him | that's me, how can I help | go ahead, I can hear you
  fine, be quick | yes please continue | I've got a couple of minutes | now is fine | it's a good time | shoot
  I'm not busy, tell me | no problem, we can talk now | yes yes, say | I'm all ears | okay, keep it short

"no": |
  no | no thanks | nope | not at all | absolutely not | no way | certainly not | I don't think so | negative
  I don't want it | I don't need it any more | I'm not interested | not interested now | no longer required
  please don't send it | do not ship this | don't deliver it | don't confirm it | no, don't go ahead
  I've changed my mind | I have had second thoughts and I'll pass | I decided against it | I'll give it a miss
  I already bought it from a shop | got the same thing cheaper on Amazon | I purchased another one already
  I found a better deal elsewhere | my brother already got me one | we have one at home, so no need
  it's too expensive for me | I can't afford it this month | I have no money right now | it's out of my budget
  the reviews are bad so I don't want it | I heard the quality is poor, leave it | I don't trust this site
  I ordered it by mistake | my kid ordered it accidentally | I was just checking the price | it was a wrong click
  it's taking too long, I don't want it now | the function is over, it's no use now | it's too late, forget it
  my husband said no | my parents won't allow it | I won't accept the parcel | I will refuse the delivery
  I won't be taking it | I'm not going to pay for that | keep it with you | I don't like it any more
  that's not what I want | that is false | that's not true | I disagree | that would be a no | my answer is no
  I'd rather not | count me out | not for me | no need, thank you | let it be | just leave it | drop the idea
  sorry, I have to say no | I'm afraid not | nah, I'm good | no, I have everything I need | I'm fine without it
  I can't make it to the appointment | I won't be coming | no, that doesn't work for me | not happening
  I have enough already, thank you | yeah, no, I don't want it | okay, actually no | yes I ordered but now I don't want it
  I picked one up from the mall | I bought them at a store near my house | got it from Flipkart already | I've purchased it from another seller
  someone gifted me the same thing | I received one as a present, so I don't need it | I borrowed one from a friend instead | I found my old one
  my plans have changed, don't send it | the trip got cancelled so I don't need it | I've changed my decision | I thought again and I don't want it
  please don't dispatch it, I'm short of cash | don't bother sending it | no need to deliver, thanks | do not process this order
  the price is too high, I'll skip it | it's not worth that much | that's a lot of money, no | the delivery charge is too much, forget it
  I lost interest | I'm no longer keen on it | it's of no use to me now | I don't feel like buying it | I'm not buying it | I take it back
  I was only browsing | it got placed without my knowing, I don't want it | my son was playing with the phone | I clicked it unknowingly
  last time the product was bad, never again | I'm leaving the country, so no | we don't require it any longer | so it's a no from me
  yes, take it back | return it to the seller | okay, send it back to the shop | yes, I'm done with you

cancel: |
  cancel it | please cancel my order | I want to cancel | kindly cancel the same | just cancel the whole thing
  can you cancel this for me | I'd like to withdraw my order | scrap the order | call off the delivery
  take my order back | delete that order | stop the shipment | void this purchase | abort it | revoke my booking
  cancel it, I bought it elsewhere | it was a mistake, please cancel | too costly, cancel it | better you cancel it
  I already asked you to cancel this | I was trying to cancel it on the website | get rid of that order
  yes, cancel it | go ahead and cancel | cancel my appointment | I need to cancel the booking | strike it off

unsure: |
  maybe | I'm not sure | I don't know | let me think about it | I haven't decided yet | hard to say | perhaps
  I need to ask my wife first | let me check with my husband | I have to discuss it at home | I'll let you know
  I'm in two minds | I might take it | probably, I guess | I think so but I'm not certain | could be | we'll see
  I don't remember ordering it | I can't recall | I need some time to decide | I'm confused about it
  yes and no | either is possible | I'm still comparing prices | I'll confirm afterwards | hold it for now
  I suppose it might be okay | not sure if I still need it | I can't say for certain | I have no idea | I doubt it
  yes, well, let me see | okay, I'll think and tell you | yeah, I'll have to check | mostly yes | I hope so

condition: |
  yes, if it comes by Friday | only if delivery is free | yes, provided it's original | as long as I can return it
  okay, if you give me a discount | I'll take it only if I can open the box first | yes, but only if it's the blue one
  if it arrives before the wedding, then yes | send it if the size is medium | depends on the delivery date
  yes, assuming there's no extra charge | fine, so long as it comes with a warranty | not unless it's cheaper
  I'll pay only after checking the product | yes, but it must reach by tomorrow | it has to come this week or I won't take it
  confirm it, but if it's damaged I'll send it back | okay, on the condition that I can pay by card
  reduce the price and I'll take it | give me ten percent off and it's a deal | yes when my salary comes
  yes, but I need it before Diwali | sure, make sure it's genuine, otherwise I'll refuse | if it's in stock, okay

# A correction or an instruction: something must be different from what was read out.
change: |
  yes, but the address is wrong | the house number is 42, not 24 | it's flat 506, not 605 | no, it's B block
  yes, but send it to my office | deliver it to my mother's place instead | I have shifted to a new house
  I've moved to Bangalore | that's my old address | the pin code is wrong | pin code should be 560034
  yes, add the landmark, opposite the petrol pump | it's near the Hanuman temple, please note that
  okay, write third floor also | yes, and mention tower C | you missed the flat number | the street name is different
  yes, leave it with the security guard | give it to my neighbour if I'm out | yes, drop it at reception
  yes, come to the back entrance | hand it to the watchman | yes, put it in the letter box | okay, use the side door
  yes, it's Nehru Nagar not Nehru Road | the city is Thane, not Pune | correct, except the sector is 15
  yes, behind the bus stand | right, lane number four | yes, ground floor | okay, shop number nine | yes, to the hostel
  yes, but call on my other number | use my wife's number for the delivery | note down an alternate number
  my number has changed | tell the courier to ring 9812345670 | yes, this phone will be off, take another number
  yes, but deliver it after six | send it on Saturday | yes, only on the weekend please | deliver next week
  I'm out of town till Monday, send it after that | don't deliver tomorrow, I'm not home | yes, morning delivery please
  can you postpone the delivery by a few days | yes, send it after the tenth | okay, not on Sunday though
  yes, evening time | hold the parcel until I'm back | can it be delivered on another day | yes, before noon
  yes, but I want it in black | change the colour to red | I need size large instead | make it XL | yes, the green one
  I ordered a medium, not a small | can I get a bigger size | I picked the wrong model | swap it for the steel one
  yes, make it two pieces | I only want one, not two | add one more to the order | remove the second item
  increase the quantity to three | yes, send a pair | I wanted the combo pack | yes, include the cover as well
  it got ordered twice, send only one | there's a duplicate order | I placed the same order two times
  the amount is wrong | it showed 1999 on the website | the coupon wasn't applied | the price was less when I ordered
  I have already paid online | money was debited from my account | I paid by UPI, why is it cash on delivery
  yes, but I want to pay online | change the payment to card | yes, bring change for two thousand
  the name is spelt wrong | put it in my father's name | yes, but the name should be Anita | yes, add my GST number
  that's the wrong product | I had ordered shoes, not a bag | that isn't the item I chose | I asked for something else
  yes, gift wrap it please | yes, don't put the bill inside | okay, don't ring the bell, the baby sleeps
  I want to change something | there's one correction | one small change | I need to update my details
  everything is fine except the address | all okay, just one thing is wrong | mostly right, but the floor is different
  confirm it, but change the size | go ahead, just fix the pin code | sure, although the building name is Sai Krupa
  no no, not 12, 21 | not that address, the other one | wait, the number is 118 | sorry, it's east, not west
  take my phone number off the box | don't print my number on the package | remove my name from the invoice
  can I change the address | is it possible to send it somewhere else | could you make it a different colour
  can we move the appointment | I'd like a different time | please reschedule it to another day
  yes, deliver it today itself | okay, send it day after tomorrow | yes, bring it on Tuesday | sure, ship it next month | yes, get it here by evening
  yes, send it to Andheri | okay, deliver it to the Whitefield address | yes, ship it to my college | yes, send it to my parents | deliver at my workplace
  yes, hand it to my husband | give the parcel to my mother | yes, my roommate will take it, put his name | yes, leave it with the maid | give it to Suresh
  yes, send the white one | okay, in navy blue | yes, the smaller one | I want the silver one | yes, send the leather version | yes, size nine
  yes, I'd rather pay by card | I'll pay through Google Pay | okay, make it prepaid | yes, send a link and I will pay now
  I thought it was 1500 | the total should be lower | that's not the price I saw | you're charging more than the site showed | it was supposed to be 999
  it's Park Street actually | the road is called Link Road | actually it's plot 8 | it should be Gandhi Colony | the area is Indiranagar | it's 3rd cross
  yes, but phone my sister when you arrive | okay, but ring the landline | ask the rider to call my father | contact my son for the delivery
  remove my number from the shipping sticker | please remove my mobile number from the packet | delete my number from the courier slip
  yes, also note the apartment name | add that it's above the chemist | put Block D in the address | write care of Mr Sharma | mention the society name
  yes, I'll come and pick it up myself | I will collect it from your store | yes, send it to my home instead | yes, prepone the delivery

question: |
  what is the delivery charge | how much is shipping | is there any extra fee | how much do you charge for returns
  how much does it weigh | how much discount can I get | how much time does a refund take | how long is the warranty
  is it real silver | is this real cotton | is it original or a copy | is that a real brand | is the leather genuine
  is the machine automatic | does it work with my computer | is this robot vacuum any good | is it a real offer
  can I return it if it doesn't fit | what is the exchange policy | can I open the parcel before paying
  can I pay by UPI at the door | do you take cards | will I get a bill | is there an EMI option
  which courier will bring it | where is my parcel now | will I get a tracking link | has it been shipped yet
  when will I get it | by when will it reach | what material is it | which colour did I choose | what size is it
  does it come with a charger | is it waterproof | do you have a shop nearby | what are your timings
  how did you get my number | what happens if I'm not at home | can I cancel later | what if I don't like it
  why is it so costly | why do you need to confirm | are there any offers | do you deliver on Sundays
  how do I use it | what else do you sell | where is it made | who is the manufacturer | who will deliver it
  yes, and when will it come | okay, is there a guarantee | yes, but can I return it | fine, what about the bill
  is this call being recorded | why are you recording | will the delivery person call me | do I need to show an ID
  what is the customer care number | what are your customer service hours | how many people work there
  what do I need to bring | where do I park | how do I check my balance | how can I update the app

do_not_call: |
  don't call me again | stop calling me | never ring this number again | please stop these calls | no more calls
  take me off your list | remove my number from your database | delete my number from your system | unsubscribe me
  put me on the do not call list | add this number to DND | I want to opt out of these calls | block my number on your side
  I don't want any calls from you | I do not wish to be contacted | kindly refrain from calling me | lose my number
  quit bothering me | stop harassing me with these calls | leave me alone | don't disturb me again | stop spamming me
  why do you keep calling, stop it | I'm sick of your calls, make them stop | enough with the phone calls
  if you call again I will complain to the police | this is the last time you call me | I never want to hear from you again
  don't you dare phone me again | do not contact me in future | make sure nobody from your company rings me
  how many times have I told you not to call | you people call every day, please stop | erase my contact details
  I withdraw my consent to be called | cease all calls to this number | blacklist my number | no further calls please
  only message me, never call | I'd prefer not to receive these calls | can you stop phoning me | could you not call me any more
  strike my name from your calling list | I'm on DND, you must not call me | get my number out of your records
  wipe my number from your files | take this number out of your system | drop me from your contact list | remove my details from your marketing list
  ring me once more and I'll report you | one more call and I'm going to the consumer court | I'm warning you, no more phoning | I don't want to get called by you ever
  stop pestering me | don't keep ringing me | please don't trouble me with calls | these calls have to end | exclude me from future calls | don't reach out again

no_recording: |
  don't record this call | stop recording | please turn off the recording | I don't want to be recorded
  I do not consent to recording | switch the recorder off | can you stop recording me | no recording please
  I'm not comfortable being recorded | you don't have my permission to record | I object to this being taped
  delete the recording of this call | erase what you have recorded | don't save my voice | don't keep this conversation
  I'll talk only if you don't record | let's keep this off the record | who allowed you to record, stop it
  I'd rather this wasn't recorded | kindly disable call recording | do not tape me | pause the recording | don't store the audio
  I never agreed to be recorded | could we do this without recording | stop taping our conversation

human: |
  let me talk to a person | I want to speak to a human | connect me to an agent | transfer me to customer care
  get me your manager | put me through to someone | can I speak with a real person | is there a human I can talk to
  I don't want to talk to a machine | give the phone to your senior | I need a live representative | operator please
  have someone from your team call me | ask an executive to ring me | I want to talk to the shop owner
  hand me over to your staff | I'd rather deal with an actual person | escalate this to your supervisor
  enough of this bot, get me somebody | no robots, I want a human being | patch me through to support
  can somebody real help me | I need to speak to whoever is in charge | pass me to a colleague | forward my call to the office
  is anyone available to speak to me | let me chat with the support team | I want the receptionist | get a person on the line

robot: |
  are you a robot | is this a real person | am I talking to a machine | is this a recording | are you human
  are you an AI | is this an automated call | you sound like a computer | are you a bot or a person | is somebody really there
  is this a computer voice | are you alive | is that a real voice | you're not a real person, are you | is this ChatGPT

who: |
  who is this | who's calling | who am I speaking with | which company is this | where are you calling from
  what is this about | why are you calling me | may I know who is on the line | hello, who's that | sorry, who are you
  what's your name | from which shop | what is this regarding | what do you want from me | whom do you want | who did you say
  who | who's speaking please | sorry, who | and you are | who is it | which store did you say

callback: |
  call me later | I'm busy right now | can you call back in an hour | I'm driving | I'm in a meeting | not a good time
  I can't talk at the moment | I'm unavailable just now | I'm not free now | try me in the evening | ring me tomorrow
  I'm at work, call after six | I'm on the metro, can't hear well, call afterwards | please try after a while
  I'm having lunch | I'm in class | I'm at the hospital right now | I have guests at home | I'm with a client
  I'm tied up at the moment | my hands are full | I'm about to board a flight | I'm riding my bike | I'm at the gym
  let's talk some other time | can we do this later | catch me after lunch | give me a ring on Monday | call after ten minutes
  I'll call you back | get back to me tonight | reach me once I'm home | my battery is dying, call later
  don't call now, call in the evening | don't call me during office hours | don't ring before ten | not now please
  I was sleeping, call afterwards | I'm in the middle of a call | I'm cooking, phone me in a bit | I'm stuck in traffic
  I can't take this call now | I'm in a hurry, later please | yes, but I'm busy, call afterwards | sorry, no time today
  I'm outside, I will check and you call me tomorrow | contact me next week | I'm at a wedding, not today | I'm praying
  I'm not available at the moment | I am unable to talk presently | not available now, sorry | I'm away from my desk just now | I'm out right now
  call tomorrow, not today | not today, try tomorrow | don't call today, call on Friday | phone me in the morning instead | maybe ring after dinner
  I'm in an exam | I'm at the bank | I'm in the shower | I'm in a lecture | I'm on the road | I'm in the market, it's noisy | I'm with a patient
  I'm putting the kids to bed | I'm working right now | I have another call coming | could you try a little later | this is a bad moment | speak to you in a while

repeat: |
  say that again | could you repeat that | pardon | I didn't catch that | sorry, what did you say | come again
  I can't hear you properly | your voice is breaking | please speak slowly | speak a bit louder | the line is bad
  one more time please | I didn't understand | you're going too fast | I missed the last part | what was that again
  can you read it once more | there's a lot of noise, tell me again | run that by me again | I didn't follow you

wait: |
  wait a moment | hold on | one second | give me a minute | hang on, let me get a pen | just a sec, someone's at the door
  let me open the app | stay on the line, I'm checking | wait, I'll step outside | let me pull over | bear with me
  hold on, I'll give the phone to her | one minute, I'll call him | wait, let me look at my messages

someone_else: |
  he's not at home | she has gone out | this is his wife | I'm her brother | he left his phone here | she is in the bathroom
  he is at the office right now | she's not available | my son ordered it, he's not here | I'm his father, he will be back at night
  madam is not here | sir is in a meeting | she can't come to the phone | you need to ask my daughter, she's at college
  this is her mother speaking | he's travelling this week | the person you want is away

wrong_number: |
  wrong number | you have the wrong person | there's nobody here by that name | I don't know anyone called that
  I am not Rahul | this isn't her number | you've dialled the wrong number | I got this SIM recently, it's not him
  no such person lives here | that's not my name | I think you have mistaken me for someone else | never heard of her

not_ordered: |
  I didn't order anything | I never placed this order | that's not my order | I haven't bought anything from you
  somebody else must have used my number | this is a fake order | someone is playing a prank | I know nothing about this order
  nobody here ordered that | I've never used your website | it wasn't me who ordered | this is fraud, I made no purchase
  I made no such booking | what order, I have not ordered | there is no order from my side
  I never ordered such a thing | I did not buy any shoes | I haven't placed any order with you | no one in my family ordered it | I didn't ask for this

hello: |
  hello | hello hello | hi there | good morning | hello, can you hear me | is anyone there | hey | good evening madam

goodbye: |
  bye | okay bye | goodbye | that's all | nothing else | see you | I'm hanging up now | talk to you later, bye | I have to go now, bye
  that will be all, thanks | no more questions | I'm done | take care | have a nice day

thanks: |
  thank you | thanks a lot | thanks for the call | that's very kind of you | great, thank you for your help | much obliged
  thanks, you too | nice talking to you | okay thanks, have a good one | I appreciate the update | good service, thanks
  wonderful, thanks for letting me know | you've been very helpful | welcome | no mention | thanks, I'll wait for it

# None of the above, and often close to one of them in its words.
other: |
  the app won't record my steps | this phone doesn't record video | my watch stopped recording my sleep
  the recorder is not working | I have no record of the payment | the CCTV does not record at night | for the record, it was late
  it can't record sound properly | stop the music | my points were not recorded | I want a voice recorder | check your records
  delete my account | remove my card from the app | delete my old number and add the new one | remove my number from the bill
  I want to change my registered mobile number | unsubscribe from the monthly plan | take the item off my cart | remove my review
  nobody called me | I didn't get any call | the courier never calls | I don't call people much | my phone can't make calls
  they stopped calling me for interviews | he told me not to call him | I missed your call | you can call me any time
  don't call it cheap | stop the subscription | my number is not getting the OTP | my account is blocked | stop sending the wrong item
  I work in human resources | I need a letter from my manager | my agent booked the ticket | it's for one person
  I need a person to install it | the delivery person was rude | I spoke to someone yesterday | customer care never picks up
  I want to transfer money | transfer my balance to the bank | connect it to the wifi | is it safe for human skin
  I need a travel agent visa form | my supervisor gave me leave | your customer service is bad | I want a manager's chair
  I was talking to my friend | I need help with my account | I have a complaint | my refund has not come | the last one was broken
  it's raining here | the match starts at seven | turn down the TV | put that on the table | mummy, where are my keys
  the train was late | I like Italian food | we went there last summer | my sister lives in Delhi | I have two dogs
  I usually read in the evening | I'm a vegetarian | I prefer jazz | I've been there once | it's a long way from here
  I work from home | I slept well | that film was boring | I love the beach | I just moved the sofa | he plays cricket
  yes, I have a dog | yeah, the weather is nice | okay, so the thing is | yes, my cousin was saying that | right, and then he left
  yes, I got a message from someone | okay, that's what they all say | yeah right, as if | sure, and I'm the prime minister
  I have what I need | I want a lot of things | I want to know something | I need to tell you something | I want my money back
  green table seven | the of and | banana window | go left past the mill | about two inches down | testing one two three
  you are useless | this is nonsense | what a waste of time | tell me a joke | sing a song | I love you
  I need an HR certificate | I want a person of contact for the warranty | I need a human hair wig | I want an agent code | I need the manager's signature
  give me the operator manual | I need a representative sample | talk to you about my refund | I want to speak about my bill | connect my bank account
  remove my number from the leaderboard | delete my number from my profile | take my name off the team | the dashcam stopped recording | it won't record in HD
  call my mobile | you can ring this number | please give me a call on my phone | this is my contact number | save my number | call me
  yes, that's quite a big amount | yeah, it's a lot to pay | yes, I have received it | yes, it came last week | yes, it was delivered | yes, I got that parcel
  yes, you take it | sure, you pay for it | yeah, you would like that | yes, so you say | right, you people always call | yes, I heard what you said
  yes, the thing is | yeah, about that | okay, I know | yes, I got your message | yes, I know about the order | yes, I saw the email | okay, I was expecting your call
  yes, you asked me that | right, good question | okay, let me read it | yes, I am checking | yes, I'm trying to remember | okay, I'll tell them
  yes, I hoped for something better | yes, that's enough | yes, check it once | okay, read that out
