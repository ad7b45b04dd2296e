# Words that shape a dictated or corrected value. docs/languages.md explains the sections.
lead_in: "[mera|meri|मेरा|मेरी] (naam|नाम|email|ईमेल|मेल) [id|आईडी] [hai|है], ^ (main|mai|मैं),
  (naya|sahi|mera|नया|सही|मेरा) (pata|address|पता|एड्रेस) [hai|है], (pata|address|पता|एड्रेस) (hai|है), स्पेलिंग [है]"
filler: "(kar|likh|badal|bhej|daal|dal|कर|लिख|बदल|भेज|डाल) (do|dijiye|dena|lo|lijiye|दो|दीजिए|दीजिये|देना|लो|लीजिए),
  karo, karna, likho, likhiye, badalna, badlo, bhejo, bhejna, करो, करना, लिखो, लिखिए, बदलना, बदलो, भेजो, भेजना, चेंज,
  hai, hain, hoon, hun, hoga, है, हैं, हूँ, होगा, नंबर, galat, गलत, sahi, सही, kuch, कुछ, naya, नया, purana, पुराना,
  ek (cheez|baat), एक (चीज|बात), bol (raha|rahi), बोल (रहा|रही), chahiye, चाहिए, balki, बल्कि"
replaced: (ki|ke|की|के) (jagah|bajay|bajaye|badle|जगह|बजाय|बदले)
at: एट [द रेट], ऐट [द रेट]
dot: डॉट, डाट
underscore: अंडरस्कोर, अंडर स्कोर
dash: डैश, हाइफन
plus: प्लस
space: स्पेस
as_in: फॉर
first: shuru, शुरू, pehla, पहला
last: aakhri, akhri, aakhir, आखिरी, आखरी, आखिर, लास्ट, अंत, सरनेम
house: makan, makaan, ghar, मकान, घर, फ्लैट, हाउस, कमरा, प्लॉट, दुकान
earliest: sabse (pehle|jaldi), सबसे (पहले|जल्दी), jaldi (wala|wali), जल्दी (वाला|वाली)
latest: sabse (baad|late), सबसे (बाद|लेट), baad (wala|wali), बाद (वाला|वाली)
position: नंबर, ऑप्शन, विकल्प, wala, wali, वाला, वाली
letters: {a: ए, b: बी, c: सी, d: डी, e: ई, f: एफ, g: जी, h: एच, i: आई, j: जे, k: के, l: एल, m: एम, n: एन, o: ओ, p: पी,
  q: क्यू, r: आर, s: एस, t: टी, u: यू, v: वी, w: "डब्ल्यू, डबल्यू", x: एक्स, y: वाई, z: जेड,
  gmail: "जीमेल, जी मेल", yahoo: याहू, outlook: आउटलुक, hotmail: हॉटमेल, com: कॉम, in: इन, org: ऑर्ग, net: नेट}
