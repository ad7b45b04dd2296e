# How PINs are spoken of. Each list is phrases with commas between them; docs/languages.md explains the patterns.

# Names of something that is always secret.
secret: "otp, otps, o t p, mpin, m pin, tpin, t pin, ipin, cvv, cvc, c v v, passcode, pass code, password, pass word,
  passkey, personal identification number,
  (upi|u p i|atm|a t m|card|debit|credit|bank|banking|account|secret|security|login|transaction|access|wallet|staff|gpay|paytm|phonepe) (pin|pen) [code],
  (secret|security|verification|authentication|authorisation|authorization|login|one time|sms|unlock|cvv) (code|codes|number|digits|pin),
  (number|code) * [at|for|in] [the] (atm|upi),
  ওটিপি, ਓਟੀਪੀ, ઓટીપી, ఓటీపీ, ಒಟಿಪಿ, ഒടിപി, পাসওয়ার্ড, પાસવર્ડ, పాస్వర్డ్"
# Names of a PIN that, with six digits, may be an Indian postal code. The word is borrowed into every script.
pin: "pin, p i n, পিন, ਪਿੰਨ, ਪਿਨ, પિન, ପିନ୍, పిన్, ಪಿನ್, പിൻ"
postal_pin: "pin code, pincode"
# Names that mean a secret only in a profile with a tool that takes one.
code: "code, (four|4|six|6) digits, (four|4|six|6) digit number"
# Words that show the talk to be about an address.
address: "address, postal, postcode, zip, area, road, street, lane, nagar, colony, sector, flat, landmark, city,
  village, district, locality, location, deliver, delivery, delivered, shipping, parcel, courier"
# Words that may stand between a PIN's name and its digits, even after a pause.
link: "is, its, it, that, thats, this, was, be, would, should, will, my, the, number, and, new, old, or, no, not, sorry,
  i, mean, think, guess, here, goes, says, reads, shows, what, got, yes, yeah, ok, okay, sure, so, well, um, uh, hmm, wait, let me (see|check|think),
  (one|a) (second|moment|minute), just, please, sir, madam, thanks, thank you, right, actually"
# In the agent's words: it asks for something, has finished with it, or wants it once more.
asks: "tell, say, give, enter, type, key in, share, provide, read, need, confirm, verify, state, press, please"
finished: "verified, accepted, matched, matches, (is|was) (correct|right|confirmed), (thanks|thank you) for,
  been (changed|reset|updated|set), (never|not|dont) (share|tell|give|ask|need)"
again: "again, repeat, once more, one more time, retry, still there, you there, ready, rest, remaining, what is it, it is"
