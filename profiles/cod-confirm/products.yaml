# Words in a catalogue title, and the noun that the agent says for it. Plurals match too.
# Hindi nouns take the form that goes before का, as in कुर्ते का. A language with no noun gets the English one.
# A shop's own lines go in the products.yaml of its own profile, and win over these.
sunglasses, sun glasses, goggles, shades, aviator, wayfarer, सनग्लासेस: {en: sunglasses, hi: चश्मे}
eyeglasses, spectacles, reading glasses, computer glasses, eyewear, चश्मा: {en: glasses, hi: चश्मे}
sunglasses case, glasses case: {en: glasses case, hi: चश्मे के केस}
watch, smartwatch, wristwatch, घड़ी: {en: watch, hi: घड़ी}
watch strap, watch band: {en: watch strap, hi: घड़ी के पट्टे}
t-shirt, tshirt, tee, polo: {en: T-shirt, hi: टी-शर्ट}
shirt: {en: shirt, hi: शर्ट}
kurta, कुर्ता: {en: kurta, hi: कुर्ते}
kurti, कुर्ती: {en: kurti, hi: कुर्ती}
saree, sari, साड़ी: {en: saree, hi: साड़ी}
lehenga: {en: lehenga, hi: लहंगे}
dupatta: {en: dupatta, hi: दुपट्टे}
dress, gown, frock: {en: dress, hi: ड्रेस}
jeans: {en: jeans, hi: जींस}
trousers, pants, chinos, joggers: {en: trousers, hi: पैंट}
leggings: {en: leggings, hi: लेगिंग्स}
jacket, blazer: {en: jacket, hi: जैकेट}
hoodie, sweatshirt: {en: sweatshirt, hi: स्वेटशर्ट}
sweater, cardigan, pullover: {en: sweater, hi: स्वेटर}
socks: {en: socks, hi: मोज़ों}
shoes, sneakers, loafers, boots, जूते: {en: shoes, hi: जूतों}
sandals, heels: {en: sandals, hi: सैंडल}
slippers, flip flops, chappal: {en: slippers, hi: चप्पल}
bag, backpack, handbag, tote, rucksack: {en: bag, hi: बैग}
suitcase, trolley bag: {en: suitcase, hi: सूटकेस}
wallet, purse: {en: wallet, hi: पर्स}
belt: {en: belt, hi: बेल्ट}
cap, hat: {en: cap, hi: टोपी}
earrings, jhumka, jhumki: {en: earrings, hi: झुमकों}
necklace, pendant: {en: necklace, hi: हार}
bracelet: {en: bracelet, hi: ब्रेसलेट}
bangles: {en: bangles, hi: चूड़ियों}
ring: {en: ring, hi: अंगूठी}
ring light: {en: ring light, hi: रिंग लाइट}
earbuds, earphones, airdopes: {en: earphones, hi: ईयरफ़ोन}
headphones, headset: {en: headphones, hi: हेडफ़ोन}
speaker, soundbar: {en: speaker, hi: स्पीकर}
charger: {en: charger, hi: चार्जर}
cable: {en: cable, hi: केबल}
power bank, powerbank: {en: power bank, hi: पावर बैंक}
smartphone, mobile phone: {en: phone, hi: फ़ोन}
phone case, phone cover, back cover, mobile cover: {en: phone cover, hi: फ़ोन कवर}
cover, case: {en: cover, hi: कवर}
stand, holder: {en: stand, hi: स्टैंड}
trimmer, shaver: {en: trimmer, hi: ट्रिमर}
hair dryer: {en: hair dryer, hi: हेयर ड्रायर}
perfume, eau de parfum, attar: {en: perfume, hi: परफ़्यूम}
face wash, facewash: {en: face wash, hi: फ़ेस वॉश}
serum: {en: serum, hi: सीरम}
sunscreen: {en: sunscreen, hi: सनस्क्रीन}
face cream, night cream, moisturiser, moisturizer: {en: cream, hi: क्रीम}
shampoo: {en: shampoo, hi: शैम्पू}
hair oil: {en: hair oil, hi: बालों के तेल}
lipstick: {en: lipstick, hi: लिपस्टिक}
soap: {en: soap, hi: साबुन}
bedsheet, bed sheet: {en: bedsheet, hi: चादर}
blanket, quilt, comforter: {en: blanket, hi: कंबल}
pillow, cushion: {en: pillow, hi: तकिये}
curtains: {en: curtains, hi: पर्दों}
towel: {en: towel, hi: तौलिये}
bottle, flask: {en: bottle, hi: बोतल}
mug: {en: mug, hi: मग}
pressure cooker: {en: pressure cooker, hi: कुकर}
mixer grinder, blender: {en: mixer, hi: मिक्सर}
kettle: {en: kettle, hi: केतली}
lamp: {en: lamp, hi: लैंप}
yoga mat: {en: yoga mat, hi: योगा मैट}
toy: {en: toy, hi: खिलौने}
book, paperback, hardcover: {en: book, hi: किताब}
umbrella: {en: umbrella, hi: छाते}
raincoat: {en: raincoat, hi: रेनकोट}
shorts: {en: shorts, hi: शॉर्ट्स}
skirt: {en: skirt, hi: स्कर्ट}
tunic: {en: tunic, hi: टॉप}
blouse: {en: blouse, hi: ब्लाउज़}
suit, salwar suit, dress material: {en: suit, hi: सूट}
palazzo: {en: palazzo, hi: पलाज़ो}
nightsuit, nightwear, nighty: {en: nightsuit, hi: नाइटसूट}
track pants, trackpants: {en: track pants, hi: ट्रैक पैंट}
shawl, stole: {en: shawl, hi: शॉल}
gloves: {en: gloves, hi: दस्तानों}
anklet, payal: {en: anklet, hi: पायल}
mangalsutra: {en: mangalsutra, hi: मंगलसूत्र}
jewellery set, jewelry set: {en: jewellery set, hi: ज्वेलरी सेट}
keychain, key chain: {en: keychain, hi: की-चेन}
neckband: {en: neckband, hi: नेकबैंड}
tripod: {en: tripod, hi: ट्राइपॉड}
keyboard: {en: keyboard, hi: कीबोर्ड}
screen guard, tempered glass: {en: screen guard, hi: स्क्रीन गार्ड}
fan: {en: fan, hi: पंखे}
torch: {en: torch, hi: टॉर्च}
clock: {en: clock, hi: घड़ी}
hair straightener, straightener: {en: hair straightener, hi: स्ट्रेटनर}
massager: {en: massager, hi: मसाजर}
lotion: {en: lotion, hi: लोशन}
kajal: {en: kajal, hi: काजल}
nail polish: {en: nail polish, hi: नेल पॉलिश}
deodorant: {en: deodorant, hi: डियो}
toothbrush: {en: toothbrush, hi: टूथब्रश}
mattress: {en: mattress, hi: गद्दे}
carpet, rug: {en: carpet, hi: कालीन}
doormat, door mat: {en: doormat, hi: पायदान}
lunch box, tiffin: {en: lunch box, hi: टिफ़िन}
container: {en: container, hi: डिब्बे}
chopper: {en: chopper, hi: चॉपर}
knife: {en: knife, hi: चाकू}
pan, tawa, kadai: {en: pan, hi: पैन}
mop: {en: mop, hi: पोछे}
organiser, organizer: {en: organiser, hi: ऑर्गनाइज़र}
rack, shelf: {en: rack, hi: रैक}
idol, murti: {en: idol, hi: मूर्ति}
painting: {en: painting, hi: पेंटिंग}
candle: {en: candle, hi: मोमबत्ती}
diary: {en: diary, hi: डायरी}
helmet: {en: helmet, hi: हेलमेट}
diapers: {en: diapers, hi: डायपर}
