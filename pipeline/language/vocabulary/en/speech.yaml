# How English is read aloud. docs/languages.md explains the sections.
numbers: zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen
tens: twenty thirty forty fifty sixty seventy eighty ninety
scales: {100: hundred, 1000: thousand, 100000: lakh, 10000000: crore}
scales_abroad: {100: hundred, 1000: thousand, 1000000: million, 1000000000: billion, 1000000000000: trillion}
ordinal_endings: st nd rd th
ordinal_last_words: {one: first, two: second, three: third, five: fifth, eight: eighth, nine: ninth, twelve: twelfth,
  twenty: twentieth, thirty: thirtieth, forty: fortieth, fifty: fiftieth, sixty: sixtieth, seventy: seventieth,
  eighty: eightieth, ninety: ninetieth}
ordinal: "{}th"
signs: {point: point, minus: minus, plus: plus, percent: percent, range: to, slash: by, dash: dash, and: and}
marks: {"@": at, ".": dot, "_": underscore, "-": dash, "+": plus, "/": slash, "=": equals, "*": times, "<": less than,
  ">": more than, "≤": at most, "≥": at least, "~": about, "#": hash, "°": degrees}
money: "{major} and {minor}"
currencies:  # one, many, one of the small unit, many of it
  "₹": rupee, rupees, paisa, paise
  "$": dollar, dollars, cent, cents
  "£": pound, pounds, penny, pence
  "€": euro, euros, cent, cents
rupee_words: rupees rupee
code_words: pin, pincode, code, otp, pnr, id, phone, mobile, number, no., digits, ending, order, account, card, train,
  awb, tracking, flat, room
abbreviations: {Plot No: Plot number, House No: House number, Flat No: Flat number, Shop No: Shop number,
  Rd: Road, Opp: opposite, Nr: near, Apt: Apartment, Apts: Apartments, Bldg: Building, Flr: Floor, Ngr: Nagar,
  Soc: Society, Extn: Extension, Stn: Station, Hosp: Hospital, Vill: Village, Dist: District, Distt: District,
  P.O: Post Office, H.No: House number, S/O: son of, D/O: daughter of, W/O: wife of, C/O: care of}
beside_numbers: {No.: number, Sec: Sector, Blk: Block, Jan: January, Feb: February, Mar: March, Apr: April, Jun: June, Jul: July,
  Aug: August, Sep: September, Sept: September, Oct: October, Nov: November, Dec: December}
# Words of a catalogue title that say nothing of what the thing is.
puffery: trending trendy classy stylish fancy premium latest new best attractive elegant beautiful fashionable designer modern
  unique exclusive original genuine imported luxury super ultra pro high quality graceful gorgeous voguish ravishing alluring
  versatile essential wonderful fabulous useful casual combo pack set piece pcs pc of the a and in free size sale offer
  men mens women womens unisex boys girls kids
more_items: {one: 1 more item, many: "{} more items"}
months: January February March April May June July August September October November December
weekdays: Monday Tuesday Wednesday Thursday Friday Saturday Sunday
near_days: today tomorrow
day_parts: {0: AM, 12: PM}
century: "{high} {low}"
date: "{nth} of {month}"
clock: {hour: "{hour} o'clock", hour_in_part: "{hour} {part}", minutes: "{hour} {minute} {part}", leading_zero: "oh ",
  seconds: "{time} and {second} seconds"}
written: {date: "{weekday}, {day} {month}", time: "{clock} {part}", both: "{date} at {time}"}
