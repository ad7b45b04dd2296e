# Hindi. `spellings` folds Devanagari and the usual romanisations into one word, which the patterns then use.
# A variant must not be an English word. docs/languages.md explains the sections and the patterns.
script: "\u0900-\u097f"
spellings:
  # English words as Hindi recognition writes them
  "yes": यस येस यैस याह यप
  "no": नो नोप
  ok: ओके ओक ओकेय ओकै
  sure: श्योर श्यूर
  right: राइट
  correct: करेक्ट
  done: डन
  fine: फाइन
  not: नॉट
  dont: डोंट
  confirm: कंफर्म कनफर्म कंफ़र्म कंफरम कंफिर्म
  confirmed: कंफर्म्ड
  cancel: कैंसल कैंसिल कैनसल कैनसिल केंसल केंसिल कैंसेल कैन्सल कंसल cancil kainsal kensal cencel कैंसील केनसल कैनसेल कैंन्सिल कैंसिल्ड kaincil
  order: ऑर्डर आर्डर ओर्डर ऑडर आडर ordar
  call: कॉल काल कौल
  phone: फोन fone
  number: नंबर नमबर
  wrong: रॉन्ग रोंग रांग
  please: प्लीज प्लिज
  thanks: थैंक्स थैंक्यू
  thank: थैंक
  you: यू
  it: इट
  sorry: सॉरी सोरी
  sir: सर
  madam: मैडम मैम मेडम
  hello: हेलो हैलो हलो हल्लो
  bye: बाय बाई
  busy: बिजी
  wait: वेट
  stop: स्टॉप
  hold: होल्ड
  repeat: रिपीट
  record: रिकॉर्ड रिकार्ड रेकॉर्ड
  recording: रिकॉर्डिंग रिकार्डिंग
  robot: रोबोट रोबॉट
  machine: मशीन
  computer: कंप्यूटर
  ai: एआई
  agent: एजेंट
  manager: मैनेजर
  customer: कस्टमर
  care: केयर
  problem: प्रॉब्लम प्रोब्लम प्राब्लम
  address: एड्रेस ऐड्रेस
  deliver: डिलीवर डिलिवर
  parcel: पार्सल
  time: टाइम
  minute: मिनट minat mint
  second: सेकंड सेकेंड
  meeting: मीटिंग
  drive: ड्राइव
  english: इंग्लिश इंगलिश अंग्रेजी angrezi angreji
  hindi: हिंदी
  message: मैसेज मेसेज
  voicemail: वॉइसमेल वॉयसमेल
  beep: बीप
  tone: टोन
  switch: स्विच स्विच्ड
  "off": ऑफ
  line: लाइन
  dial: डायल
  coverage: कवरेज
  but: बट
  hmm: हम्म हम्म्म हुम्म ह्म्म हूंहूं
  um: उम्म उम अं अ
  delivery: डिलीवरी डिलिवरी डिलेवरी
  cash: कैश
  payment: पेमेंट
  late: लेट
  fast: फास्ट
  perfect: परफेक्ट
  good: गुड
  go: गो
  ahead: अहेड
  proceed: प्रोसीड
  dispatch: डिस्पैच
  ship: शिप
  product: प्रोडक्ट
  item: आइटम
  details: डिटेल डिटेल्स
  same: सेम
  office: ऑफिस आफिस दफ्तर
  interested: इंटरेस्टेड
  send: सेंड
  # Answers
  haan: हां हा हांं ha han haa hn hanh haaan haanh hnn
  haanji: हांजी हाजी hanji haanjee hanjee haji हंजी hnji hanjii
  ji: जी jee
  nahi: नहीं नही नहि नहिं नहीँ nahin nahee nhi nhin nai nahii naheen nehi
  na: ना न naa
  mat: मत
  theek: ठीक ठिक thik thek teek tik thk theak
  sahi: सही sahee shi
  galat: गलत ghalat glt
  bilkul: बिल्कुल बिलकुल bilkool
  zaroor: जरूर जरुर jarur jaroor zarur
  zaroorat: जरूरत जरुरत jarurat zarurat jaroorat
  pakka: पक्का pakkaa paka
  accha: अच्छा अच्छी acha achha achcha achchha
  badhiya: बढिया badiya
  chalega: चलेगा
  chalo: चलो चलिए चलिये chaliye
  shayad: शायद sayad
  pata: पता pta
  maloom: मालूम malum
  yaad: याद
  dikkat: दिक्कत परेशानी समस्या ऐतराज आपत्ति dikat pareshani samasya aitraaz
  # Grammar
  hai: है हैं हे hain h hei
  hoon: हूं हू hun hu hoo
  ho: हो
  hoga: होगा होगी hogi
  tha: था थी थे thi
  mai: मैं मै
  maine: मैंने मैने हमने मेने mene mainey humne hamne meine
  mujhe: मुझे मुझको हमें हमको मेरेको muje mujhko hume humein hamein humko mereko mjhe
  mera: मेरा मेरी मेरे हमारा meri mere hamara
  hum: हम
  aap: आप तुम ap tum
  aapka: आपका आपकी आपके aapki aapke apka
  ye: ये यह
  wo: वो वह woh vo
  ise: इसे इसको उसे इस isko isey
  yahi: यही वही wahi yehi
  hee: ही
  bhi: भी
  toh: तो
  ka: का की के ke
  ki: कि
  ko: को
  se: से
  mein: में mei
  pe: पे
  par: पर
  koi: कोई
  kuch: कुछ kuchh
  kisi: किसी
  sab: सब सारा saara
  aur: और
  bas: बस
  abhi: अभी फिलहाल abi filhal filhaal
  ab: अब
  phir: फिर fir
  dobara: दोबारा दुबारा dubara
  kabhi: कभी
  aage: आगे आइंदा aainda
  baad: बाद
  kal: कल
  aaj: आज
  lekin: लेकिन मगर किंतु परंतु magar kintu parantu lakin
  agar: अगर यदि yadi
  kya: क्या kyaa
  kyun: क्यों क्यूं क्यो क्यू kyon kyu kyo kiyu
  kaun: कौन kon
  kahan: कहां kahaan
  ek: एक
  baar: बार
  thoda: थोडा थोडी thodi
  zara: जरा jara
  bhai: भाई भैया भइया भाईसाहब यार बहन दीदी बेटा साहब bhaiya bhaiyya yaar didi beta sahab बाबा बेटी बहनजी दोस्त जनाब महोदय बॉस baba beti behen yar yr bhaisahab
  dhanyavaad: धन्यवाद शुक्रिया dhanyawad dhanyavad shukriya
  namaste: नमस्ते नमस्कार namaskar
  arre: अरे arey
  # Verbs
  do: दो
  dijiye: दीजिए दीजिये दिजिए दें दे देना दीजिएगा dijie dijiyega de dena dein dijye दीजियेगा दीजियो dijiyegaa dijiyo dijiyeh
  kar: कर kr
  karo: करो कीजिए कीजिये करिए करिये करें करे कीजिएगा kro kijiye kijie kariye karein kare karen kijiyega
  kardo: करदो करदें krdo karde करदीजिए करदेना kardena kardijiye karwado करवादो
  karna: करना करनी करने करवाना कराना krna karni karne karwana karana
  karwa: करवा करा kara
  kiya: किया किए kia kiye
  diya: दिया
  chahiye: चाहिए चाहिये चाइए चहिए chaiye chahie chahiyeh chaahiye chiye
  chahta: चाहता चाहती चाहते चाहूंगा चाहूंगी chahti chahte chahunga chahungi
  bhej: भेज भिजवा bhijwa bhijva bej
  bhejo: भेजो भेजिए भेजिये भेजें भेजना भेजदो bhejiye bhejna bhejein bhejdo भेजिएगा भेजियेगा भिजवाओ भिजवाइए भिजवाना भेजदें भेजदीजिए bhejiyega bhijwao bhijwado bhejde bhejie
  rakho: रखो रखिए रखिये रखें रखना rakhiye rakhna rakhein
  lena: लेना लेनी लूंगा लूंगी लेंगे leni lunga lungi lenge loonga लुंगा लेलूंगा लेलेंगे lelunga lelenge loongi मंगाना मंगवाना mangana mangwana
  mangaya: मंगाया मंगवाया मंगाई मंगवाई mangwaya mangayi मंगाए मंगवाए mangvaya mangwayi
  bolo: बोलो बोलिए बोलिये बोलें कहिए कहिये boliye bolie bolein kahiye
  batao: बताओ बताइए बताइये बताएं bataiye bataye batayein
  bol: बोल कह keh
  bola: बोला बोले कहा kaha bole
  baat: बात
  raha: रहा रही रहे rahi rahe rha rhi rhe
  sakta: सकता सकती सकते sakti sakte
  ruko: रुको रुकिए रुकिये रूको रूकिए रुक रुकें ठहरो ठहरिए rukiye rukie ruk rukho thehro thahro
  suno: सुनो सुनिए सुनिये suniye
  samajh: समझ समझा समझी samjha samjhi samaj
  sunai: सुनाई सुना suna sunayi
  awaaz: आवाज awaz aawaz avaaz
  aaya: आया आई आयी aayi aya
  aati: आती आता aata ati
  rehne: रहने rahne
  band: बंद bandh
  insaan: इंसान इनसान आदमी व्यक्ति बंदे insan aadmi admi vyakti bande
  samay: समय वक्त फुर्सत waqt fursat
  vyast: व्यस्त
  soch: सोच सोचकर सोचता सोचती सोचूंगा सोचूंगी सोचना सोचने सोचेंगे sochkar sochta sochti sochunga sochungi sochna sochne sochenge
  dekhta: देखता देखती देखते देखेंगे देखूंगा देखूंगी dekhti dekhte dekhenge dekhunga dekhungi
  lagta: लगता
  pooch: पूछ पूछकर पूछना पूछके puch poochkar puchkar puchna puchke
  dunga: दूंगा दूंगी देंगे dungi denge doonga
  paise: पैसे पैसा paisa
  ghar: घर
  bahar: बाहर baahar
  gaya: गया गई गयी गए गये gayi gaye gai gya
  unka: उनका उनकी उनके उसका उसकी unki unke uska uski
  mehnga: महंगा महंगी महंगे मंहगा mehenga mahanga mehngi mahenga
  galti: गलती
  pehle: पहले pahle
  jaldi: जल्दी
  intezaar: इंतजार intezar intzaar
  hata: हटा हटाओ हटाइए hatao hataiye
  final: फाइनल
  amount: अमाउंट
  price: प्राइस

"yes": "haan, haanji, haan na, ji haan, ^ kyun nahi $, ^ kyun nahi (bhej|kar) (do|dijiye), ^ kyun nahi bhejo,
  (haan|ji|bilkul|zaroor) kyun nahi $,
  haan (bola|bol diya|bol raha hoon) (toh|na) $,
  (haan|haanji) g, ^ [aap] [ise|ye] (kar do|kar dijiye|kardo|karo) [na] $, (haan|haanji) karna hai $,
  (haan toh|haan to|haha|theek hai|ok) (kar do|kar dijiye|kardo|karo) [na] $, (kardo|karo|kar do) (kardo|karo|kar do) $"
invite: "^ (bolo|batao) [na], bol raha hoon, aage (bolo|batao),
  (awaaz|sunai) (aa|आ|dijiye) raha hai, (sun|सुन) raha hoon, (bolo|batao) (bolo|batao) [na],
  aage (badho|badhiye|बढो|बढिए), ^ (mai|main) [hee|hi] (hoon|hee|hi) $,
  [mai|main] theek hoon, (mai|main|hum|aap) [bilkul] theek, ab (theek|sahi|ok), (haan|ji) hoon $"
emphatic: "^ ji, bilkul, zaroor, avashya, अवश्य, beshak, बेशक, ekdum, एकदम"
mild: "badhiya"
okay: "aap kar sakta (hai|ho) $, done hai, = ji, ^ ji (theek|sahi) [hai] $"
agree: "(theek|sahi) [baat],
  barabar, बराबर"
certain: "pakka"
garbled: "कंपं, कंपम, कंफम, कंफं, कंपर्म, कंफार्म, कंफॉर्म, कंफोर्म, कनफम, कनफरम, कनफार्म, कमफर्म, कंफर्न, कंफर, कंफ्रम, कंपन, कंफन, कंफ"
want: "chahiye, zaroorat, lena"
intend: "chahta"
keep: "(yahi|same) (address|pata) hai, (address|pata) (yahi|same) hai,
  bhej, bhejo, bhejo na $, aap (bhej|confirm kar) sakta (hai|ho) $, order rakho, dijiye do, chalega, aane, आने, (order|sab|sab kuch|saman|सामान) [bilkul] (theek|sahi),
  maine [hi|hee] [order] (kiya|mangaya|diya) (tha|hai), maine (hi|hee) [order] (kiya|mangaya) $, mera (hi|hee) [order] hai,
  mera order hai,
  (pahuncha|पहुंचा|mangwa|मंगवा) (do|dijiye), order (rakh|रख) (lo|लो|lena|lijiye|लीजिए),
  (le|ले) (aao|aaiye|aana|आओ|आइए|आना), (le|ले) (hee|hi) (lena|leta|लेता|leti|लेती),
  maine (hi|hee) (toh|to) [order] (kiya|mangaya) [tha|hai],
  maine [hi|hee] (kal|aaj) [hi|hee] [order] (kiya|mangaya) (tha|hai), (order|mangaya) kiya (tha|hai) maine,
  (mangaya|order kiya) (tha|hai) $, order (book|बुक) kar (do|dijiye),
  (le|ले) lena,
  order (kar|laga|लगा|dal|daal|डाल|place|प्लेस) (do|dijiye), order (kardo|karo), delivery (kar|karwa) (do|dijiye),
  (mangwa|मंगवा|manga|मंगा) (leta|लेता|leti|लेती|lo|लो|lena), ^ (mangaya|order kiya) (tha|hai),
  [order] aage (badhao|badhaiye|बढाओ|बढाइए), [aap] bhej sakta (hai|ho) $,
  manzoor, मंजूर, (receive|रिसीव) kar lena"

eager: "(paise|payment|cash) [delivery pe|delivery par] dijiye dunga,
  (paise|payment|cash) [delivery pe|delivery par] kar dunga,
  delivery (pe|par) (paise|payment|cash) (dijiye|kar) dunga,
  (paise|cash) (taiyar|तैयार|ready|रेडी) [hai|rakhunga|रखूंगा|rakhungi|रखूंगी],
  (intezaar|wait) (kar raha|hai|rahega|रहेगा), (late|der|देर|deri|देरी) (mat|na) (karna|karo),
  (time|samay) (pe|par|se),
  (aane|आने|delivery) se pehle [mujhe] [ek baar] (call|phone) (kar dijiye|kar lena|karna|karo|kar do),
  (isi|इसी|usi|उसी|same) (address|pate|पते) (pe|par), (acche|अच्छे|theek) se (pack|पैक) (karna|karke|करके|kar ka),
  ghar (pe|par) [hi|hee] (hoon|rahunga|रहूंगा|rahungi|रहूंगी|milunga|मिलूंगा), jaldi se jaldi,
  (jitna|जितना|jitni|जितनी) jaldi ho (sake|सके),
  (bhoolna|bhulna|भूलना) (mat|nahi), (intezaar|wait) (karunga|karungi|करूंगा|करूंगी|karenge|करेंगे),
  ghar (pe|par) (hi|hee),
  jaldi (aana|आना|aaiye|आइए|aao|आओ)"
regret: "[bahut|बहुत] mehnga [hai|lag raha hai|लग raha hai], galti se [order] (ho gaya|kar diya|hua|हुआ) [tha],
  paise nahi hai,
  (dukaan|dukan|दुकान|market|मार्केट|bazaar|बाजार|kahin aur|कहीं aur) se (le|ले|kharid|खरीद) (liya|लिया),
  (pasand|पसंद) nahi [aaya], (sasta|सस्ता) (mil|मिल) (gaya|raha),
  (baad mein|baad me|agli baar|अगली baar|phir kabhi) (le|ले|kharid|खरीद|mangwa|मंगवा) lena"
"no": "rehne (do|dijiye), (chhodo|chodo|छोडो|छोडिए|chhodiye), (chhod|chod|छोड) (do|dijiye),
  (man|मन|mann|irada|इरादा|plan|प्लान) (badal|बदल) (gaya|diya|liya|लिया), (jaane|jane|जाने) (do|dijiye),
  (aap|apne paas|अपने पास) [hee|hi] (rakho|rakh lo|रख लो|rakh lijiye|रख लीजिए),
  kyun (bataun|bataoon|batau|बताऊं|बताऊ), (aapko|आपको) (kya karna hai|kya matlab|kya मतलब|usse kya|उससे kya),
  (cancel|confirm) kyun (kiya|kar diya|kar raha)"
wrong: "galat"
trouble: "dikkat,
  badlav, badlaav, बदलाव, चेंज"
not: "^ mat, ^ nahi karna"
not_after: "nahi, mat, na"
know: "maloom, yaad"

unsure: "shayad, pata nahi, nahi pata, kya pata, soch, dekhta, pooch, ho sakta hai, (bol|bata|बता) nahi sakta, या, ya,
  (batata|batati|bataunga|bataungi|बताता|बताती|बताऊंगा|बताऊंगी), (dekh|देख) (kar|ka),
  maine [aisa|ऐसा|ye|haan|confirm|cancel] (kab|कब) (bola|kiya), (kisne|किसने) bola, ye kya (kiya|kar diya),
  arre (arre|re|रे) $, (kaun sa|kaun सा|kaunsa|कौनसा) (cancel|confirm), (oho|ओहो|ohho), (haay|hay|हाय) (ram|राम)"
opinion: "lagta"
condition: "agar, toh, (hai|ho|hoga) to, tabhi, तभी, tab, तब, jab, जब, warna, varna, वरना, sirf, सिर्फ, basharte, बशर्ते"
contrast: "lekin, ^ par, hai par, balki, बल्कि"
qualifier: "kal, aaj, parso, परसों, pehle, पहले, baad, bas, sakta, raha, tha, hua, हुआ, hoga, ki, thoda, chahiye tha,
  (wapas|vapas|वापस), cancel (kiya|kar diya|ho gaya|karna) tha, (aapne|आपने) bola, karna tha,
  kuch aur, aur (chahiye|bhej|bhejo), ^ do (bhej|bhejo), (mujhe|haan) do (bhej|bhejo|chahiye), ^ do chahiye, (haan|haanji|ji) (do|dijiye) $, (sahi|sach|सच) (mein|me) $,
  aap (kar|confirm kar|cancel kar) raha, (aapko|आपको) (cancel|confirm) karna hai,
  (accha|arre|wah|वाह|ओह) [order] (cancel|confirm) [karna hai] $, (cancel|confirm) ho $,
  (theek|sahi) (kar|karo|kardo|karwa|karna), bhai ko, (wo|ye|baat) (toh|to) (hai|theek hai|sahi hai) $"
question: "kya, kyun, kaun, kahan, kab, कब, kaise, कैसे, kaisa, कैसा, kitna, kitne, kitni, कितना, कितने, कितनी, kis, किस,
  kaunsa, कौनसा, kidhar, किधर, matlab, मतलब,
  kya baat hai,
  kya (hua|हुआ)"
request: "(kar|karwa) sakta (hai|ho) [kya] $"

reaction: "samajh gaya, (wah|waah|वाह), (theek|sahi) hai na $, (bahut|बहुत) sahi, rakho, ^ (maaf|माफ) (karna|karo) $"
soft: "accha [ji], accha accha, ^ hoon $, koi baat nahi,
  (bola|bol diya|bol raha hoon) na, (bol|bata|बता) (toh|to) (diya|raha hoon),
  (kitni|कितनी) baar (bolun|bolu|बोलूं|बोलू|kahun|कहूं),
  (dikkat|takleef|तकलीफ) ka (liye|लिए) (sorry|maafi|माफी|maaf|माफ) [karna|karo],
  (call|phone) karna ka (liye|लिए) (dhanyavaad|thanks|thank you), (aapko|आपको) bhi, (meherbani|मेहरबानी) [hoga],
  (baad mein|baad me|phir kabhi|agli baar|अगली baar) [phir se|dobara] order (kar lena|karunga|करूंगा|karungi|करूंगी),
  koi nahi [ji] $, [aapka] [bhi] (din|दिन) [bhi] (shubh|शुभ|accha|mangalmay|मंगलमय) (ho|rahe|raha),
  (jai|जय) (shri|shree|श्री) (ram|राम|krishna|कृष्ण|कृष्णा), (jai|जय) (hind|हिंद|mata di|माता दी),
  (khuda|allah|खुदा|अल्लाह) (hafiz|हाफिज), (सो|वेरी) मच, yahi (toh|to) (bol raha hoon|bola)"
polite: "ji, (bhai|madam|sir|dhanyavaad|thanks|thank you) ji, bhai, dhanyavaad, arre, kripya, कृपया, zara, ^ toh, ^ toh phir,
  aur, chalo, ab"
topic: "pata, naam, नाम, daam, दाम, rakam, रकम"
closer: "do $, (do|dijiye) na, dijiye, (kar|karwa) (do|dijiye) [na], kardo [na], karo na $, karna hai, hai na $,
  karo $"
loose: "ko, se, mein, pe, par, koi, kuch, phir, kabhi, aapne, आपने, bola, bahut, बहुत, bhi, abhi, (bataya|बताया),
  (sari|saari|सारी|saare|सारे),
  abhi ka (liye|लिए)"
subject: "mai, main, hum, aap, mujhe"
glue: "hai, hoon, ho, maine, mera, aapka, ye, wo, ise, yahi, hee, ka, sab, kar, karo,
  karna, karwa, karna ki, jaldi, जल्दी, saman, samaan, सामान, (maine|mujhe|mai|ye|wo|order) (toh|hi), hi hai,
  hi (kar do|kar dijiye|karo), (turant|तुरंत|fatafat|फटाफट), mera (taraf|तरफ) se, (pura|poora|पूरा) order,
  (wala|wali|वाला|वाली)"

trailing: "lekin, par, aur, agar, toh, ki, ka, kyunki, क्योंकि, या, matlab, मतलब, mera, wo, jo, जो, bas ye, hai to, haan to"

intents:
  do_not_call: "(dobara|phir|phir se|kabhi|aage se|ab|baar baar) * (call|phone) (mat|na|nahi) [karna|karo|aana|आना] [chahiye],
    (call|phone) (mat|na) [kiya] (karna|karo), (call|phone) nahi karna, mat (karo|karna) (call|phone), (call|phone) [karna] band,
    number * (hata|delete|डिलीट|nikal|निकाल), (pareshan|परेशान|tang|तंग) (mat|na|karna band)"
  no_recording: "[call] (record|recording) (mat|na|nahi|band), (record|recording) karna band, mat (karo|karna) record"
  wrong_number: "galat (number|insaan), (is|ise) (naam|नाम) ka * nahi, (yahan|यहां) * nahi (rehta|rehti|rehte|रहता|रहती|रहते),
    number galat (lag|लग|laga|लगा|lagaya|लगाया), (unka|uska|उनका|उसका) number nahi"
  human: "(insaan|agent|manager|kisi|kisi aur|senior|सीनियर|staff|स्टाफ|malik|मालिक|adhikari|अधिकारी|customer care|human) se [mera] baat,
    (insaan|agent|manager) (ko|se) * (do|dijiye|bulao|बुलाओ|jodo|जोडो|जोडिए|connect|कनेक्ट), baat (karao|karwao|karaiye|karwaiye|कराओ|करवाओ|कराइए|करवाइए),
    (robot|machine|computer) se baat nahi"
  robot: "aap * (robot|machine|computer|ai|insaan|bot) (ho|hai|bol), (robot|machine|computer|ai|recording) (ho|hai|bol raha),
    insaan (ho|hai) (ya|या|kya|ki)"
  who: "kaun (bol|hai|ho), aap kaun, = kaun, kahan se (bol|call|phone), (kyun|kisliye|किसलिए) (call|phone), (call|phone) kyun kiya,
    kya (kaam|काम) (hai|tha), (kis|किस) (baare|bare|बारे) mein"
  callback: "baad (mein|me) [call|phone|baat], (kal|shaam|sham|शाम|subah|सुबह|dopahar|दोपहर|raat|रात|baad|baje|बजे|parso|परसों) * (call|phone|baat) (karna|karo|kar|karte|करते),
    abhi [mai|main|mera paas|mera पास] [time|samay|baat|free|फ्री] nahi [kar sakta|ho sakta], abhi [mujhe] (call|phone) (mat|na|nahi),
    (call|phone) (mat|na) (karna|karo) (abhi|aaj) $, (call|phone) (mat|na) (karna|karo) * (baje|बजे) (se pehle|tak|तक),
    (baje|बजे) (se pehle|tak|तक) [mujhe] (call|phone) (mat|na|nahi),
    (time|samay) nahi, vyast, meeting (mein|me), (drive|driving) kar raha, (gaadi|gadi|गाडी|bike|बाइक) (chala|चला), thoda (der|देर) (mein|me|baad),
    (kaam|काम) (mein|me|pe|par) hoon, baat nahi kar sakta, phir kabhi $,
    (office|class|क्लास|duty|ड्यूटी|raste|रास्ते|train|ट्रेन|hospital|हॉस्पिटल) (mein|me|pe|par) hoon,
    abhi bahar hoon, (khana|खाना) (kha|खा) raha,
    abhi (toh|to) nahi [hai] $, (bike|बाइक|bus|बस|scooty|स्कूटी) (pe|par|mein|me) hoon,
    (kal|shaam|sham|शाम|subah|सुबह|raat|रात) [ko|mein|me] (karo|karna) (call|phone),
    (ghante|घंटे|ghanta|घंटा|minute) [ka] baad (karo|karna|lagana|लगाना|lagao|लगाओ)"
  repeat: "(phir se|dobara|phir|wapas|वापस|ek baar aur|ek baar phir) [se] (bolo|batao|bol|bolna|बोलना|batana|बताना), = (phir se|dobara|ek baar aur),
    (samajh|sunai) [mein|me] nahi [aaya|diya|dijiye], nahi (samajh|sunai), awaaz * (nahi|kat|कट), kya bola, kya bol raha, = kya,
    (dohrao|dohraiye|दोहराओ|दोहराइए), (dheere|धीरे|zor se|जोर से) bolo,
    = sorry ji"
  wait: "ruko, ^ ek (minute|second|pal|पल) $, ^ do minute $, ek (minute|second) (do|dijiye), ^ suno $, hold karo, (chup|चुप), bas (karo|bas), mera baat suno"
  someone_else: "(ghar|yahan|यहां) (pe|par|mein|me) nahi hai, wo [abhi] [yahan|यहां] nahi hai,
    (bahar|office|market|मार्केट|bazaar|बाजार) gaya [hua|हुआ|hui|हुई|hue|हुए] hai, wo [abhi] (so|सो) raha,
    unka (bhai|pati|पति|patni|पत्नी|husband|हस्बैंड|wife|वाइफ|papa|पापा|mummy|मम्मी|maa|मां|pita|पिता) (bol|hoon),
    wo [abhi] (naha|नहा|padh|पढ|kaam kar|काम kar|khana bana|खाना बना|pooja kar|पूजा kar) raha,
    phone [ghar|yahan|यहां|yahin|यहीं] [pe|par] (chhod|chod|छोड|bhool|भूल) [ka|kar] gaya,
    (mai|main) unka,
    (school|स्कूल|college|कॉलेज|mandir|मंदिर|gaon|गांव|duty|ड्यूटी|kaam|काम|dukaan|दुकान) [pe|par] gaya hai"
  not_ordered: "maine [toh|to] [ye|koi|kuch|kuch bhi] [order] [hi|hee] nahi (kiya|mangaya|diya), order [hi|hee] nahi (kiya|diya), nahi mangaya,
    mera [order] nahi hai, kisi aur (ne|ने)"
  cancel: "radd, रद्द, रद, nirast, निरस्त,
    order hata (do|dijiye), ^ hata (do|dijiye) $,
    (order|ise) (band|khatam|khatm|खत्म|खतम) (kar|karo|kardo)"
  confirm: "pushti, पुष्टि,
    final (kar|karo|kardo|hai), confirm (hee|hi) (samjho|समझो|samjhiye|समझिए),
    pakka (kar do|kar dijiye|kardo|karo)"
  goodbye: "alvida, अलविदा, (rakhta|rakhti|रखता|रखती) hoon, phone rakho, (bas|aur) (itna|इतना) (hi|hee), aur kuch nahi"
  hello: "(namaste|hello) [ji], (ram ram|राम राम) [ji], awaaz (aa|आ) raha hai kya, (sun|सुन) raha (ho|hai)"

languages:
  hi: "hindi (mein|me) [baat|bolo|batao|bol], hindi (bolo|aati hai), english [mujhe] [samajh] [mein|me] nahi [aati|samajh],
    english (mein|me) (mat|nahi)"
  en: "english (mein|me) [baat|bolo|batao|bol], english (bolo|aati hai), hindi [mujhe] [samajh] [mein|me] nahi [aati|samajh],
    hindi (mein|me) (mat|nahi)"

machines:
  # Only a recording says these.
  voicemail: "(beep|tone) ka baad, (sandesh|संदेश) (chhod|chhode|chhodein|छोड|छोडें|छोडिए|छोडे|record), message record"
  network: "(jis|जिस) (number|ग्राहक|उपभोक्ता), dial kiya (gaya|गया|hua|हुआ), aapka (dwara|द्वारा), coverage (kshetra|क्षेत्र|area|एरिया),
    (upbhokta|उपभोक्ता), (samay|der|देर) (baad|पश्चात) * (prayas|प्रयास), (punah|पुनः|पुन) (prayas|प्रयास),
    number * (maujood|मौजूद|manya|मान्य|upyog mein|उपयोग mein|seva mein|सेवा mein) nahi, (sabhi|सभी) (line|लाइनें|linein) vyast"
  screening: "(apna|अपना) (naam|नाम) aur * (karan|kaaran|कारण|wajah|वजह), (assistant|असिस्टेंट|sahayak|सहायक) (hoon|हूं)"
  hold: "call [ko] hold (par|pe), line (par|pe) (bane|बने), (kripya|कृपया) (pratiksha|प्रतीक्षा), call * (mahatvapurn|महत्वपूर्ण)"
  menu: "dabayein, dabaye, dabaen, दबाएं, दबाये, दबायें, दबाइए"
  recording: "(jis|जिस) insaan"
  # People say these too, so they only add to other signs.
  message: "message (chhod|chhode|chhodein|छोड|छोडें|छोडिए|छोडे), (वॉइस|वॉयस) मेल"
  unavailable: "(uplabdh|उपलब्ध) nahi"
  unreachable: "switch off, (pahunch|पहुंच) (se|ka) (bahar|baahar|बाहर), number ka (jaanch|जांच), (anya|अन्य) call par vyast,
    (uttar|उत्तर) nahi dijiye raha"
  enquiry: "call karna ka (karan|kaaran|कारण), (apna|अपना|aapka) (naam|नाम), kaun bol, aap kaun, kyun call, (kis|किस) (bare|baare|बारे) mein"

common: "aayega aayegi milega milegi paisa paise rupaye ghar wala wali liye saath gaya gayi karta karti karte hota hoti kyunki
  jo yahan wahan din naam mehnga sasta dusra doosra apna unka uska iska nahi sakta batana jayega"

harmless: "bas tha raha sakta बुक
  आ आए आएगा आएगी आना आने आऊँगा आपको आपने आराम इंतज़ार इतना इतने इसका इसकी इसके इसमें इसलिए इसी उसका
  उसकी उसी उचित एकदम ऐसा ऐसे करके करता करती करते करूँगा करूँगी करेंगे करवाइए करवाओ कराइए कीमत कृपा ख़रीदना
  ख़ुश ख़ुशी चिंता चीज़ जाए जाएगा जाऊँगा जाऊँगी जानकारी जैसा जो टका टेंशन डाल डालो तरफ़ तरह तय तुरंत तैयार
  दी दुरुस्त दूँगा दोनों नकद निश्चिंत पसंद पहुँचा पहुँचाइए पूरा पूरी पैक पैसे प्रतिशत प्रोसेस फ़ाइनल बढ़ाइए
  बढ़ा बताई बताया बुक बेझिझक बेफ़िक्र बोल भई भेजने मंज़ूर मँगा मस्त मिलूँगा मिलूँगी मिलेगा मेहरबानी रखूँगा
  रखूँगी रवाना रहिए रहूँगा रहूँगी रहेगा रहेंगे रिसीव रेडी लगा लिए लीजिए ले लेने लॉक वैसा वैसे समझिए समझो
  सहमत सारी सारे स्वीकार होकर कैश पेमेंट डिलीवरी ऑल नो डेफ़िनेटली एब्सोल्यूटली इट्स ऑफ़ कोर्स aa aaye aayega
  aayegi aana aane aapko aapne apko apne aaram itna itne iska iski iske isme ismein isliye isi usi aisa aise
  karke karta karti karte karunga karungi karenge karwaiye karwao keemat kharidna khush chinta cheez jaye
  jayega jaunga jaungi jankari jaisa jo taka tension daal dal dalo taraf tarah tay turant taiyar tayyar di
  dono nakad pasand pahuncha pura poora puri pratishat badhaiye badha batayi bataya bindaas bindas befikar
  bejhijhak bhejne manga mast milunga milungi milega meherbani rakhunga rakhungi rawana rahiye rahunga
  rahungi rahega rahenge laga liye lijiye le lene waisa waise samjho samjhiye sehmat saari sari saare
  sweekar hoke hokar bidu re hi me to ki rate शक shak बढ़ाओ"
