# What Hindi-speaking callers say, in Devanagari and as it is typed. Model-written. See ../en/examples.yaml.

"yes": |
  हाँ | जी हाँ | हाँ जी बिल्कुल | हाँ सब सही है | ठीक है कर दीजिए | हाँ भेज दीजिए | बिल्कुल सही बताया आपने
  हाँ हाँ यही ऑर्डर है मेरा | जी मैंने ही मँगवाया था | हाँ मैडम कन्फ़र्म कर दो | सारी जानकारी सही है | एकदम ठीक है जी
  हाँ पता और रकम दोनों सही हैं | जो आपने बताया वो सब ठीक है | हाँ यही मेरा घर का पता है | जी डिटेल्स बिल्कुल सही हैं
  हाँ मुझे चाहिए ही चाहिए | हाँ भई लेना है तभी तो ऑर्डर किया | और क्या, भेजो | नेकी और पूछ पूछ | हाँ इसमें पूछना क्या है
  कोई दिक्कत नहीं है भेज दो | कोई बदलाव नहीं है | कुछ नहीं बदलना, ऐसे ही भेज दो | जैसा है वैसा ही रहने दो और भेज दो
  हाँ मैं पैसे तैयार रखूँगा | जी डिलीवरी वाले को कैश दे दूँगी | हाँ आने पर पेमेंट कर देंगे | हाँ नकद दे दूँगा
  हाँ मैं घर पर ही मिलूँगी | जी कोई न कोई ले लेगा | हाँ हम रिसीव कर लेंगे | हाँ मैं ले लूँगा आप भेजिए तो
  हाँ कब से इंतज़ार कर रहा हूँ | जी उसी का इंतज़ार है | हाँ जल्दी से भिजवा दीजिए | हाँ फटाफट रवाना कर दो | हाँ निकाल दो पार्सल
  मेरी तरफ़ से हाँ है | मेरी तरफ़ से पक्का समझिए | सौ प्रतिशत पक्का | सौ टका सही | डन है जी | ओके है सब | लॉक कर दीजिए
  आप आगे बढ़ाइए | प्रोसेस कर दीजिए | बुक कर दीजिए | फ़ाइनल कर दो | हाँ चढ़ा दो ऑर्डर | हाँ लगा दीजिए | हाँ डिस्पैच करवा दो
  बेफ़िक्र होकर भेजिए | आप निश्चिंत रहिए मैं ले लूँगी | चिंता मत करो, लूँगा मैं | बेझिझक भेज दीजिए | टेंशन मत लो भेज दो
  हाँ बाबा हाँ | अरे हाँ भाई कितनी बार बोलूँ | बोला तो हाँ | हाँ बेटा भेज दो | हाँ जी मेहरबानी होगी | जी शुक्रिया कर दीजिए
  हाँ कल रात ही ऑर्डर किया था | हाँ वेबसाइट से मँगाया था | हाँ याद आया, मेरा ही है | हाँ ऑनलाइन बुक किया था मैंने
  मुझे मंज़ूर है | मैं सहमत हूँ | जी स्वीकार है | मैं पुष्टि करता हूँ | जी अवश्य भेजिए | जी उचित है | बिल्कुल दुरुस्त
  चलो ठीक है भेज ही दो | अच्छा चलो कर दो | चलेगा चलेगा | बढ़िया है, आने दो | बहुत अच्छा, भेज दीजिए | मस्त है कर दो
  हाँ वही वाला है | हाँ हाँ वही चाहिए | जी यही सामान है | हाँ इतने का ही था | दाम ठीक है भेजो | हाँ कैश ऑन डिलीवरी ही है
  हाँ मैं आ जाऊँगा | जी मैं समय पर पहुँच जाऊँगी | हाँ वो टाइम ठीक है | हाँ सुन लिया, सब ठीक है | हाँ देख लिया, सही है
  हाँ बेटी के लिए मँगाया है | हाँ गिफ़्ट देना है, भेज दो | हाँ बहुत ज़रूरत है इसकी | हाँ पसंद है मुझे | हाँ असली ऑर्डर है
  यस यस कन्फ़र्म | यस प्लीज़ गो अहेड | ओके ओके नो प्रॉब्लम | ऑल गुड | एब्सोल्यूटली | ऑफ़ कोर्स | डेफ़िनेटली भेजिए | यस इट्स करेक्ट
  हाँ जी कर दीजिएगा | हौ भेज दो | हाँ भेज देना भैया | जी हाँ पहुँचा दीजिए | हाँ ला दो | हाँ दे जाओ | कर डालो | भेज डालो
  haan | ji haan bilkul | haan sab sahi hai | theek hai kar dijiye | haan bhej dijiye na | ekdum sahi bataya aapne
  haan haan yehi order hai mera | ji maine hi mangwaya tha | haan madam confirm kar do | saari details correct hain
  address aur amount dono sahi hai | jo aapne bola sab theek hai | haan yahi mera ghar ka address hai | sab kuch perfect hai
  haan mujhe chahiye hi | haan bhai lena hai isliye to order kiya | aur kya, bhejo | isme puchne wali kya baat hai, bhej do
  koi dikkat nahi bhej do | koi change nahi hai | kuch nahi badalna aise hi bhej do | koi issue nahi, kar do confirm
  haan paise ready rakhunga | delivery boy ko cash de dungi | haan aane par payment kar denge | haan cod hi hai bhej do
  haan main ghar pe hi rahunga | koi na koi le lega bhej do | haan hum receive kar lenge | haan le lunga aap bhejo to sahi
  haan kab se wait kar raha hu | usi ka intezaar hai | haan jaldi bhijwa do yaar | fatafat nikal do | haan rawana kar do
  meri taraf se haan hai | meri side se confirm hai | pakka samjho | sau taka pakka | done hai boss | lock kar do | ok hai ji sab
  aage badhao | process kar do | book kar dijiye | final kar do bhai | haan laga do order | dispatch karwa do | ship kar dijiye
  bindaas bhej do | befikar hoke bhejo | tension mat lo main le lunga | chinta mat karo lungi main | aaram se bhej do
  haan baba haan | arre haan bhai kitni baar bolu | bola to haan | haan beta bhej do | ji shukriya kar dijiye | hnji krdo
  haan kal raat hi order kiya tha | haan website se mangaya tha | haan yaad aaya mera hi hai | haan online book kiya tha
  mujhe manzoor hai | main sehmat hu | ji zaroor bhejiye | chalo theek hai bhej hi do | accha chalo kar do | chalega chalega
  badhiya hai aane do | mast hai kar do | sahi hai bidu | haan wahi wala hai | haan haan wahi chahiye | haan itne ka hi tha
  rate theek hai bhejo | haan main aa jaunga | haan wo time theek hai | haan sun liya sab theek | haan check kar liya sahi hai
  haan mummy ke liye mangaya hai | haan gift dena hai bhej do | haan urgent chahiye | haan pasand hai mujhe | genuine order hai bhai
  yes yes kar do | ok ji bhej dena | sure kar dijiye | haan ji go ahead | obviously chahiye | haan pahuncha do | kar dalo | haan de jao
  haan cancel mat karna, bhej do | cancel nahi karna hai, chahiye mujhe | हाँ कैंसिल नहीं करना, भेजना है | मना थोड़ी किया है, भेजो
  हाँ भेजिए, मैं घर में ही हूँ | हाँ हम घर पर मिल जाएँगे | हाँ ख़रीदने को तैयार हूँ | जी नाम पता दाम सब सही है | हाँ वही जो मैंने मँगाया था | हाँ दो दिन पहले किया था
  haan bhejo main ghar me hi hu | haan lene ko ready hu | haan uska hi wait hai | naam pata daam sab sahi | haan photo me accha laga tha | jo mangaya tha wahi hai
  हाँ बस भेज दीजिए आप | बस आप कर दीजिए | हाँ उसी की राह देख रहे हैं | हाँ कोई शक नहीं | haan bas bhej do | haan uska wait kar rahi hu | haan hum lene ko taiyar hai

listening: |
  हाँ बोलिए | जी बताइए | हाँ मैं ही बोल रहा हूँ | जी कहिए क्या बात है | हाँ सुन रही हूँ | जल्दी बोलो | हाँ टाइम है बताओ
  हाँ फ़्री हूँ अभी | जी फ़रमाइए | हाँ बात कर सकते हैं | ठीक है पर जल्दी बताना | हाँ दो मिनट हैं मेरे पास | बोलो क्या काम है
  haan boliye | ji bataiye | haan main hi bol rahi hu | kahiye kya baat hai | sun raha hu bolo | jaldi batao | haan time hai bolo
  free hu abhi batao | haan baat kar sakte hain | theek hai par jaldi bolna | busy nahi hu, bolo | haan ji farmaiye

"no": |
  नहीं | जी नहीं | बिल्कुल नहीं | नहीं चाहिए | मुझे अब इसकी ज़रूरत नहीं है | मत भेजिए | नहीं लेना मुझे | रहने दीजिए | कतई नहीं
  मेरा मन बदल गया | अब मूड नहीं है | इरादा छोड़ दिया | मुझे कोई दिलचस्पी नहीं | कन्फ़र्म मत करना | भेजने की ज़रूरत नहीं
  मैंने दुकान से ख़रीद लिया | दूसरी साइट पर सस्ता मिल रहा है | हमने दूसरा ले लिया है | घर में पहले से पड़ा है | भाई ले आया है
  बहुत महँगा पड़ रहा है | अभी पैसे की तंगी है | मेरे बजट से बाहर है | इतने पैसे नहीं दे सकता | तनख़्वाह नहीं आई, नहीं ले पाऊँगा
  गलती से दब गया था | बच्चे ने खेलते हुए ऑर्डर कर दिया | मैं तो बस रेट देख रही थी | रिव्यू ख़राब हैं, नहीं लूँगी | भरोसा नहीं है
  बहुत देर हो गई, अब काम का नहीं | शादी निकल गई अब क्या करूँगी | घर वाले मना कर रहे हैं | पति ने मना कर दिया | पापा डाँट रहे हैं
  मैं पार्सल नहीं लूँगा | आया तो लौटा दूँगा | अपने पास ही रखो | अब पसंद नहीं आ रहा | छोड़ो यार | जाने दो, नहीं मँगाना | ना बाबा ना
  हाँ किया तो था पर अब नहीं चाहिए | मैं नहीं आ पाऊँगा | नहीं हो पाएगा | नो थैंक्स | नॉट इंटरेस्टेड | माफ़ कीजिए नहीं ले सकती
  nahi | ji nahi | bilkul nahi | nahi chahiye bhai | ab zarurat nahi rahi | mat bhejna | nahi lena mujhe | rehne do yaar
  mera mann badal gaya | ab mood nahi hai | plan drop kar diya | interest nahi hai | confirm mat karo | bhejne ki zarurat nahi
  maine market se kharid liya | flipkart pe sasta mil raha hai | dusra le liya humne | ghar me already hai | kahin aur se mangwa liya
  bahut mehenga pad raha hai | abhi paison ki dikkat hai | budget nahi hai | itne paise nahi de sakti | salary nahi aayi nahi le paunga
  galti se click ho gaya tha | bacche ne order kar diya tha | bas price dekh raha tha | reviews kharab hai nahi lunga | quality bekar hai
  bahut late ho gaya ab kaam ka nahi | function nikal gaya | ghar wale mana kar rahe hai | wife ne mana kar diya | mummy gussa hongi
  main parcel nahi lunga | aaya to wapas kar dunga | apne paas rakho | ab pasand nahi | chhodo yaar | jaane do nahi mangana | na re na
  haan kiya tha par ab nahi chahiye | main nahi aa paungi | nahi ho payega | sorry nahi le sakta | mujhe nahi mangta
  मेरा विचार बदल गया | प्लान बदल गया है अब नहीं चाहिए | मैंने फ़ैसला बदल लिया | ख़याल बदल दिया मैंने | अब लेने का दिल नहीं है | अब इसका कोई काम नहीं
  पास की दुकान पर मिल गया | मॉल से ले आई | किसी ने तोहफ़े में दे दिया | पुराना वाला मिल गया | दाम बहुत ज़्यादा है, रहने दो | इतना ख़र्च नहीं कर सकते
  पिछली बार सामान ख़राब आया था, नहीं चाहिए | मत भिजवाइए अब | भेजना मत, कोई नहीं लेगा | हम नहीं ख़रीदेंगे | अपने आप लग गया था ऑर्डर | मेरी तरफ़ से ना है
  mera vichar badal gaya | plan change ho gaya ab nahi chahiye | mind change ho gaya | ab lene ka dil nahi hai | ab iska koi kaam nahi | local shop se le liya
  meesho pe mil gaya | kisi ne gift kar diya | rate bahut zyada hai rehne do | itna kharcha nahi kar sakte | pichli baar maal kharab tha nahi chahiye
  mat bhijwao ab | hum nahi kharidenge | apne aap lag gaya tha order | meri taraf se na hai | timepass me order kiya tha | nahi boss nahi lena

cancel: |
  कैंसिल कर दो | मेरा ऑर्डर रद्द कर दीजिए | मुझे कैंसिल करवाना है | इसे हटा दीजिए | ऑर्डर वापस ले लो | ऑर्डर रोक दो | काट दो ऑर्डर
  गलती से हुआ था, कैंसिल कीजिए | महँगा है कैंसिल ही कर दो | क्या आप इसे कैंसिल कर सकती हैं | मैंने पहले भी कैंसिल करने को बोला था
  हाँ कैंसिल कर दीजिए | ख़त्म करो ये ऑर्डर | बुकिंग निरस्त कर दें | ऑर्डर डिलीट कर दो | अपॉइंटमेंट कैंसिल करना है
  cancel kar do | mera order radd kar dijiye | mujhe cancel karwana hai | isko hata do | order wapas le lo | order rok do
  galti se hua tha cancel karo | mehnga hai cancel hi kar do | cancel ho sakta hai to kar do | cancel maar do | order uda do
  haan cancel kar dijiye | khatam karo ye order | booking cancel karni hai | order delete kar do | dusra le liya isko cancel karo

unsure: |
  पता नहीं | शायद | सोचकर बताऊँगा | अभी तय नहीं किया | घर पर पूछना पड़ेगा | पति से पूछकर बताती हूँ | देखते हैं | कह नहीं सकता
  थोड़ा सोचने दीजिए | याद नहीं आ रहा | समझ नहीं आ रहा लूँ या नहीं | हो सकता है ले लूँ | पक्का नहीं है | हाँ शायद, देखूँगी | अभी होल्ड पर रखो
  pata nahi yaar | shayad le lu | soch ke batata hu | abhi decide nahi kiya | ghar pe puchna padega | wife se puch ke bataunga
  dekhte hain | keh nahi sakti | thoda sochne do | yaad nahi aa raha | confuse hu lu ya nahi | sure nahi hu | haan dekhta hu | fifty fifty hai
  हाँ बता दूँगा | हाँ बाद में देखूँगा | ठीक है मैं बताती हूँ | haan bata dunga | theek hai dekh lenge | haan main khud kar lunga

condition: |
  अगर कल तक आ जाए तो भेज दो | डिलीवरी फ़्री हो तभी लूँगा | असली हुआ तो ही लूँगी | हाँ बशर्ते वापस हो सके | कुछ छूट दो तो ले लूँ
  पहले खोलकर देखूँगा फिर पैसे दूँगा | हाँ पर दिवाली से पहले आना चाहिए | सोमवार तक नहीं आया तो नहीं लूँगा | ख़राब निकला तो लौटा दूँगी
  हाँ लेकिन दाम थोड़ा कम करो | वारंटी मिले तो ठीक है | हाँ पर कोई एक्स्ट्रा चार्ज नहीं दूँगा | हाँ मगर क्वालिटी अच्छी होनी चाहिए
  agar kal tak aa jaye to bhej do | delivery free ho tabhi lunga | original hua to hi lungi | return ho sake to theek hai
  discount do to le lu | pehle khol ke dekhunga phir paise dunga | haan par shaadi se pehle aana chahiye | haan lekin rate kam karo
  sunday tak nahi aaya to nahi lunga | kharab nikla to wapas | haan par extra charge nahi dunga | haan bas duplicate nahi hona chahiye

change: |
  हाँ लेकिन पता बदलना है | मकान नंबर बयालीस है चौबीस नहीं | फ़्लैट 506 है 605 नहीं | नहीं बी ब्लॉक है | गली नंबर चार कर दीजिए
  हाँ पर ऑफ़िस में भेजना | मम्मी के घर भिजवा दो | हमने घर बदल लिया है | अब मैं जयपुर में रहता हूँ | वो पुराना पता है | दुकान पर दे देना
  पिन कोड गलत है | पिन कोड 110045 कर दो | हाँ लैंडमार्क डाल दो शिव मंदिर के पास | स्कूल के सामने है, नोट कर लो | पानी की टंकी के पीछे
  हाँ तीसरा माला भी जोड़ दो | हाँ टावर सी लिख लीजिए | फ़्लैट नंबर छूट गया है | पता अधूरा है | हाँ ऊपर वाली मंज़िल पर | गाँव का नाम रामपुर है
  हाँ गार्ड को दे देना | मैं न मिलूँ तो पड़ोसी को दे दीजिए | हाँ पीछे वाले दरवाज़े से आना | चौकीदार के पास छोड़ देना | हाँ मेन गेट पर देना
  सब सही है बस सेक्टर पंद्रह है | नेहरू रोड नहीं नेहरू नगर | बाक़ी ठीक है सिर्फ़ शहर गलत है | नहीं नहीं बारह नहीं इक्कीस
  हाँ पर दूसरे नंबर पर फ़ोन करवाना | मेरे पति का नंबर लिख लो | एक और नंबर नोट कीजिए | ये नंबर बंद रहेगा | डिलीवरी वाले को दूसरा नंबर देना
  हाँ पर शाम छह के बाद भेजना | शनिवार को भिजवाना | अगले हफ़्ते डिलीवर करना | मैं बाहर हूँ, सोमवार के बाद भेजो | कल मत भेजना परसों भेजना
  हाँ सुबह के टाइम लाना | दस तारीख़ के बाद भेजिए | डिलीवरी थोड़ी आगे कर दो | हाँ छुट्टी वाले दिन | हाँ दोपहर में कोई नहीं होता
  हाँ पर काले रंग में चाहिए | रंग लाल कर दो | साइज़ बड़ा चाहिए | मीडियम की जगह लार्ज भेजो | हाँ हरा वाला भेजना | एक नंबर छोटा कर दीजिए
  हाँ दो पीस कर दो | एक ही चाहिए दो नहीं | एक और जोड़ दीजिए | दूसरा आइटम निकाल दो | हाँ तीन भेज देना | साथ में कवर भी डाल देना
  दो बार ऑर्डर हो गया, एक ही भेजना | डबल ऑर्डर लग गया है | रकम गलत बता रही हो | साइट पर तो कम दिखा रहा था | कूपन नहीं लगा
  मैं ऑनलाइन पैसे दे चुका हूँ | खाते से पैसे कट गए हैं | हाँ पर पेमेंट ऑनलाइन करूँगा | हाँ छुट्टे लेकर आना | हाँ गिफ़्ट पैक कर देना
  नाम गलत लिखा है | पापा के नाम से भेजो | मैंने जूते मँगाए थे बैग नहीं | ये वाला नहीं दूसरा मॉडल था | डिब्बे पर मेरा नंबर मत छापना
  एक चीज़ बदलनी है | थोड़ा सुधार करना है | एक गड़बड़ है इसमें | क्या पता बदल सकता है | कन्फ़र्म कर दो पर साइज़ बदल देना | समय बदलना है
  haan lekin address badalna hai | house number 42 hai 24 nahi | flat 506 hai 605 nahi | nahi B block hai | gali number chaar kar do
  haan par office me bhejna | mummy ke ghar bhijwa do | humne ghar shift kar liya | ab main noida me rehta hu | wo purana address hai
  pincode galat hai | pin code 110045 kar do | haan landmark daal do shiv mandir ke paas | school ke saamne hai note kar lo | hostel me dena
  haan third floor bhi add kar do | haan tower C likh lo | flat number reh gaya | address adhura hai | haan upar wali manzil | dukaan pe de dena
  haan guard ko de dena | main na milu to padosi ko de dena | peeche wale gate se aana | watchman ke paas chhod dena | haan reception pe rakh dena
  sab sahi hai bas sector 15 hai | nehru road nahi nehru nagar | baaki theek hai sirf city galat hai | nahi nahi 12 nahi 21 | 45 nahi 54 hai
  haan par dusre number pe call karwana | mere husband ka number likh lo | alternate number note karo | ye number band rahega
  haan par shaam 6 ke baad bhejna | saturday ko bhijwana | agle hafte deliver karna | main bahar hu monday ke baad bhejo | kal nahi parso bhejna
  haan subah ke time lana | 10 tarikh ke baad bhejiye | delivery thodi aage kar do | haan weekend pe | din me ghar pe koi nahi hota
  haan par black me chahiye | colour laal kar do | size bada chahiye | medium ki jagah large bhejo | haan neela wala bhejna | XL kar dena
  haan do piece kar do | ek hi chahiye do nahi | ek aur add kar do | dusra item nikal do | quantity teen kar do | saath me cover bhi daal dena
  do baar order ho gaya ek hi bhejna | double order lag gaya | amount galat hai | site pe to kam dikha raha tha | coupon apply nahi hua
  maine online pay kar diya hai | account se paise kat gaye | haan par payment online karunga | haan chhutte leke aana | gift wrap kar dena
  naam ki spelling galat hai | papa ke naam se bhejo | maine shoes mangaye the bag nahi | ye nahi dusra model tha | parcel se mera number hata dena
  ek cheez change karni hai | thoda correction hai | ek gadbad hai | address change ho sakta hai kya | confirm kar do par size badal dena
  हाँ मेरी दुकान पर भेज दो | हाँ ससुराल भेज दीजिए | हाँ गाँव वाले पते पर भेजो | हाँ लखनऊ भेज दो | हाँ फ़ैक्ट्री में पहुँचा देना | हाँ कॉलेज भिजवा दो
  हाँ सफ़ेद वाला भेज दो | हाँ गुलाबी भेज दीजिए | हाँ छोटा वाला भेज दो | चाँदी वाला चाहिए मुझे | हाँ बड़ी वाली चाहिए | हाँ सूती वाला भेजना
  हाँ मेरी बहन को दे देना | हाँ सुरेश को पकड़ा देना | हाँ मकान मालिक को दे दो | हाँ आज ही भेज दो | हाँ परसों भेज दीजिए | हाँ मंगलवार को भेज दो | हाँ रात में लाना
  दाम तो पंद्रह सौ था | इतने का तो नहीं था | हाँ कार्ड से दूँगा | कॉलोनी का नाम गांधी नगर है | पते में वार्ड नंबर सात जोड़ो | हाँ मस्जिद के बगल में | हाँ चौराहे से बाएँ
  haan meri shop pe bhej do | haan sasural bhej dijiye | haan gaon wale address pe bhejo | haan lucknow bhej do | haan PG me bhijwa do | haan college bhej do
  haan white wala bhej do | haan pink bhej dijiye | haan chhota wala bhej do | silver wala chahiye | haan badi wali chahiye | haan grey bhej do | haan cotton wala bhejna
  haan meri sister ko de dena | haan suresh ko pakda dena | haan landlord ko de do | haan aaj hi bhej do | haan parso bhej dijiye | haan tuesday ko bhej do
  price to 1500 tha | itne ka to nahi tha | haan card se dunga | colony ka naam gandhi nagar hai | ward number 7 jodo | haan masjid ke bagal me | haan metro station ke paas

question: |
  डिलीवरी चार्ज कितना है | शिपिंग का अलग से लगेगा क्या | वज़न कितना है | कितनी छूट मिलेगी | वारंटी कितने साल की है | कब तक पहुँचेगा
  ये असली चमड़ा है क्या | ओरिजिनल है ना | मशीन ऑटोमैटिक है क्या | वापस हो जाएगा क्या | खोलकर देख सकते हैं | यूपीआई चलेगा क्या
  कौन सा कूरियर लाएगा | मेरा पार्सल कहाँ है | बिल मिलेगा क्या | कपड़ा कौन सा है | आपकी दुकान कहाँ है | मेरा नंबर कहाँ से मिला
  घर पर न हुआ तो क्या होगा | बाद में कैंसिल कर सकते हैं क्या | इतना महँगा क्यों है | हाँ और आएगा कब | कॉल रिकॉर्ड हो रही है क्या
  delivery charge kitna hai | shipping alag se lagega kya | weight kitna hai | kitna discount milega | warranty kitne saal ki hai
  kab tak pahunchega | ye asli hai kya | original hai na | return ho jayega kya | khol ke dekh sakte hai | gpay chalega kya
  kaun sa courier layega | mera parcel kaha hai | bill milega kya | kapda kaisa hai | koi offer hai kya | mera number kaha se mila
  baad me cancel kar sakte hai kya | itna mehnga kyu hai | haan aur aayega kab | customer care ka number kya hai | refund kaise milega

do_not_call: |
  दोबारा फ़ोन मत करना | मुझे कॉल करना बंद करो | आइंदा इस नंबर पर फ़ोन नहीं आना चाहिए | मेरा नंबर अपनी लिस्ट से हटा दो
  अपने सिस्टम से मेरा नंबर मिटा दीजिए | मुझे आपके कॉल नहीं चाहिए | बार बार फ़ोन करके तंग मत करो | मेरा पीछा छोड़ो | डीएनडी में डाल दो
  रोज़ रोज़ फ़ोन करते हो, बंद करो ये | फिर फ़ोन आया तो शिकायत कर दूँगा | आज के बाद कॉल मत कीजिएगा | मुझसे संपर्क न करें
  कितनी बार कहा है फ़ोन मत लगाओ | ये आख़िरी कॉल होनी चाहिए | मेरा नंबर ब्लॉक कर दो अपने यहाँ | भूलकर भी फ़ोन मत लगाना | मेरा नंबर भूल जाओ
  dobara phone mat karna | mujhe call karna band karo | aage se is number pe call nahi aana chahiye | mera number list se hata do
  apne system se mera number delete karo | mujhe aapke calls nahi chahiye | baar baar call karke dimag mat khao | mera peecha chhodo
  DND me daal do | roz phone karte ho band karo ye | phir call aaya to complaint karunga | aaj ke baad call mat kijiyega
  mujhse contact mat karna | kitni baar bola phone mat lagao | ye calls band karwao | mujhe disturb mat kiya karo | ab koi call na aaye
  अपने रिकॉर्ड से मेरा नंबर निकाल दो | मेरा नंबर काट दो लिस्ट से | अब फ़ोन किया तो अच्छा नहीं होगा | दोबारा कॉल आया तो पुलिस में जाऊँगा | मुझे फ़ोन न किया करें | कॉल आने बंद होने चाहिए
  apne record se mera number nikal do | mera number apni list se uda do | ab phone kiya to accha nahi hoga | dobara call aaya to police me jaunga | spam karna band karo
  mujhe phone na kiya kare | mera number save mat rakho, hata do | ainda mat lagana idhar | mujhe tang karna chhod do

no_recording: |
  रिकॉर्ड मत करो | रिकॉर्डिंग बंद कीजिए | मेरी आवाज़ रिकॉर्ड नहीं होनी चाहिए | मैं रिकॉर्डिंग की इजाज़त नहीं देता | रिकॉर्डिंग मिटा दो
  मुझे रिकॉर्ड होना पसंद नहीं | पहले रिकॉर्डिंग रोको फिर बात करूँगी | बिना रिकॉर्ड किए बात करो | ये बातचीत सेव मत करना | टेप मत करो
  record mat karo | recording band kijiye | meri awaaz record nahi honi chahiye | recording ki permission nahi hai | recording delete karo
  mujhe recording nahi chahiye | pehle recording off karo | bina record kiye baat karo | ye call save mat karna | recording hatao

human: |
  किसी इंसान से बात कराओ | मुझे मैनेजर से बात करनी है | कस्टमर केयर से जोड़ दीजिए | अपने सीनियर को फ़ोन दो | मशीन से बात नहीं करनी
  किसी असली आदमी को लाइन पर लाओ | दुकान के मालिक से बात करवाइए | कॉल ट्रांसफ़र कर दो | अपनी टीम से किसी को बोलो मुझे फ़ोन करे
  कोई बंदा है बात करने के लिए | किसी अधिकारी से मिलाइए | मुझे स्टाफ़ से ही बात करनी है | किसी ज़िम्मेदार व्यक्ति को बुलाओ
  kisi insaan se baat karao | mujhe manager se baat karni hai | customer care se connect karo | apne senior ko phone do
  robot se baat nahi karni | kisi real person ko line pe lao | owner se baat karwaiye | call transfer kar do | agent se milao
  team se kisi ko bolo mujhe call kare | koi banda hai baat karne ko | executive se baat karwa do | kisi human ko bulao

robot: |
  आप रोबोट हो क्या | ये मशीन बोल रही है क्या | आप इंसान हैं या कंप्यूटर | ये रिकॉर्डेड आवाज़ है क्या | आप असली हो | कोई सच में बोल रहा है
  aap robot ho kya | ye machine bol rahi hai kya | insaan ho ya computer | ye AI hai kya | tum real ho | computer wali call hai kya

who: |
  कौन बोल रहा है | आप कौन | कहाँ से बोल रही हैं | किस कंपनी से | किसलिए फ़ोन किया | हेलो कौन है | जी कौन साहब | किससे बात करनी है | आपका नाम
  kaun bol raha hai | aap kaun ji | kaha se bol rahe ho | kis company se | kisliye phone kiya | haan ji kaun | kaun hai bhai | kis silsile me
  कौन | जी कौन | कौन है | kaun | kon ji | kaun bhai | aap kon

callback: |
  बाद में फ़ोन करना | अभी व्यस्त हूँ | एक घंटे में कॉल कीजिए | गाड़ी चला रहा हूँ | मीटिंग चल रही है | अभी बात नहीं हो पाएगी | शाम को लगाना
  कल सुबह बात करते हैं | अभी फ़ुर्सत नहीं है | खाना खा रही हूँ | रास्ते में हूँ, घर पहुँचकर बात करूँगा | अस्पताल में हूँ | मेहमान आए हुए हैं
  थोड़ा रुककर फ़ोन करो | दस मिनट बाद ट्राई करना | मैं ख़ुद कॉल कर लूँगा | अभी काम में फँसा हूँ | पूजा में बैठी हूँ | सो रहा था, बाद में करो
  अभी मत करो रात को करना | ऑफ़िस टाइम में फ़ोन मत करना | दुकान पर ग्राहक हैं | बैटरी ख़त्म हो रही है बाद में करना | हाँ पर अभी जल्दी में हूँ
  baad me phone karna | abhi busy hu yaar | ek ghante me call kijiye | gaadi chala raha hu | meeting chal rahi hai | shaam ko lagana
  abhi baat nahi ho payegi | kal subah baat karte hai | abhi free nahi hu | lunch kar rahi hu | raaste me hu ghar pahunch ke baat karta hu
  hospital me hu | guest aaye hue hai | thoda ruk ke call karo | das minute baad try karna | main khud call kar lunga | kaam me phasa hu
  so raha tha baad me karo | abhi mat karo raat ko karna | office time me call mat karna | metro me hu | class chal rahi hai | abhi available nahi hu
  आज नहीं कल फ़ोन करो | कल बात करना आज नहीं | अभी उपलब्ध नहीं हूँ | बैंक में हूँ | नहा रहा हूँ | बाज़ार में हूँ शोर है | दूसरी कॉल आ रही है | बच्चे को सुला रही हूँ | खेत पर हूँ
  aaj nahi kal phone karo | parso call karna aaj mat karo | bank me hu abhi | market me hu shor hai | dusra call aa raha hai | exam chal raha hai | site pe hu baad me

repeat: |
  फिर से बोलिए | क्या कहा आपने | सुनाई नहीं दिया | आवाज़ कट रही है | थोड़ा धीरे बोलो | ज़ोर से बोलिए | समझ में नहीं आया | एक बार और बताना
  phir se bolna | kya bola aapne | sunai nahi diya | awaaz kat rahi hai | thoda slow bolo | zor se boliye | samjha nahi | network kharab hai dobara bolo

wait: |
  एक मिनट रुकिए | ज़रा ठहरो | लाइन पर रहिए | रुको देखकर बताता हूँ | एक सेकंड, पेन ले लूँ | रुकिए उनको फ़ोन देती हूँ | रुको गाड़ी साइड में लगा लूँ
  ek minute rukiye | zara thehro | line pe rehna | ruko check karta hu | ek sec pen le lu | ruko unko phone deta hu | hold karna zara

someone_else: |
  वो घर पर नहीं हैं | मैं उनकी पत्नी बोल रही हूँ | वो बाहर गए हैं | फ़ोन घर पर छोड़ गया है | बेटे ने मँगाया होगा, वो अभी नहीं है | दीदी नहा रही हैं
  पापा ड्यूटी पर गए हैं | मैं उसका भाई हूँ | साहब अभी नहीं हैं | वो रात को आएँगे | मम्मी बाज़ार गई हैं
  wo ghar pe nahi hai | main unki wife bol rahi hu | wo bahar gaye hai | phone ghar pe chhod gaya | bete ne mangaya hoga wo abhi nahi hai
  didi college gayi hai | papa office me hai | main uska bhai hu | bhaiya abhi yaha nahi hai | wo raat ko aayenge

wrong_number: |
  गलत नंबर है | यहाँ इस नाम का कोई नहीं है | मैं राहुल नहीं हूँ | आपने गलत जगह फ़ोन लगाया | मैं किसी पूजा को नहीं जानता | ये उनका नंबर नहीं है
  galat number hai | yaha is naam ka koi nahi | main rahul nahi hu | wrong number lag gaya aapka | main kisi pooja ko nahi janta | ye sim naya liya hai

not_ordered: |
  मैंने कुछ नहीं मँगाया | ये मेरा ऑर्डर नहीं है | हमने कोई ऑर्डर नहीं दिया | किसी और ने मेरा नंबर डाल दिया होगा | ये फ़र्ज़ी ऑर्डर है
  किसी ने मज़ाक किया है | मुझे इस ऑर्डर के बारे में कुछ नहीं पता | मैंने कब ऑर्डर किया | हमारे यहाँ से किसी ने नहीं मँगाया
  maine kuch nahi mangaya | ye mera order nahi hai | humne koi order nahi diya | kisi aur ne mera number daal diya hoga | fake order hai
  kisi ne prank kiya hai | mujhe is order ka kuch nahi pata | maine kab order kiya | maine to aapki site dekhi bhi nahi
  मैंने ऐसा कोई सामान नहीं मँगवाया | ऑर्डर तो मैंने किया ही नहीं | हमने कुछ ख़रीदा ही नहीं | मैंने कोई जूते नहीं मँगाए
  maine aisa koi saman nahi mangwaya | order to maine dala hi nahi | humne kuch kharida hi nahi | maine koi watch order nahi ki

hello: |
  हेलो | नमस्ते जी | हेलो आवाज़ आ रही है | राम राम | कोई है | hello ji | namaskar | hello sun rahe ho | sat sri akal | salaam

goodbye: |
  ठीक है बाय | अच्छा रखता हूँ | बस इतना ही | और कुछ नहीं | चलिए नमस्ते | ok bye ji | chalo rakhti hu | bas itna hi tha | aur kuch nahi chahiye

thanks: |
  धन्यवाद | बहुत बहुत शुक्रिया | फ़ोन करने के लिए धन्यवाद | आपका भी दिन अच्छा हो | बड़ी मेहरबानी | ख़ुश रहो बेटा | अच्छा लगा बात करके
  dhanyavaad ji | bahut shukriya | call karne ke liye thanks | aapka bhi din accha ho | badi meherbani | khush raho | thank you madam ji

other: |
  कैमरा रिकॉर्ड नहीं करता | इस फ़ोन में वीडियो रिकॉर्डिंग नहीं होती | मेरे पास कोई रिकॉर्ड नहीं है | घड़ी कदम रिकॉर्ड नहीं कर रही
  मुझे कोई कॉल नहीं आया | कूरियर वाला फ़ोन नहीं करता | मेरा फ़ोन बंद था | मेरा अकाउंट डिलीट कर दो | बिल से नंबर हटाना है | ओटीपी नहीं आ रहा
  कल किसी से बात हुई थी | मेरे मैनेजर ने छुट्टी नहीं दी | डिलीवरी वाला आदमी बदतमीज़ था | पैसे ट्रांसफ़र करने हैं | एक आदमी के लिए है
  मेरा रिफ़ंड नहीं आया | पिछली बार टूटा हुआ आया था | मुझे शिकायत करनी है | मुझे कुछ पूछना था | मेरे पास सब कुछ है
  आज बहुत गर्मी है | टीवी की आवाज़ कम करो | चाय बना दो ज़रा | बेटा दरवाज़ा खोलो | मैच कितने बजे है | बच्चे स्कूल गए हैं | सब्ज़ी ले आना
  हाँ वो मेरा भाई कह रहा था | हाँ तो बात ऐसी है | हाँ यहाँ बारिश हो रही है | अच्छा वो वाली बात | हाँ हाँ सब यही कहते हैं | कुर्सी पीला सात | बकवास है
  camera record nahi karta | isme video recording nahi hoti | mere points record nahi hue | mujhe koi call nahi aaya | courier wala phone nahi karta
  mera phone band tha | mera account delete kar do | purana number hata ke naya jodna hai | otp nahi aa raha | mera account block ho gaya
  kal kisi se baat hui thi | mere manager ne chhutti nahi di | paise bank me transfer karo | customer care phone nahi uthata | paisa add nahi hua
  mera refund nahi aaya | pichli baar toota hua aaya tha | mujhe complaint karni hai | mujhe kuch puchna tha | meri help karo | app nahi chal raha
  aaj bahut garmi hai | tv band karo | chai bana do | beta darwaza kholo | haan wo mera dost keh raha tha | haan to baat aisi hai | bakwas hai sab
  मेरे नंबर पर कॉल करो | यही मेरा नंबर है | mere number pe call karo | mera number save kar lo | mujhe call kijiye
  हाँ सामान तो आ चुका | हाँ पार्सल मिल चुका है | हाँ पिछले हफ़्ते आया था | हाँ पैसे तो बहुत हैं | हाँ आप ही रख लीजिए | हाँ मैसेज आया था | हाँ पता है मुझे | हाँ असल में ऐसा है
  haan saman to aa chuka | haan parcel mil chuka | haan aap hi le lijiye | haan message aaya tha | haan wo kya hai na | haan aapne bataya | haan dekh raha hu
  हाँ वो तो ले चुके | हाँ बताना ज़रा | haan wo to le chuke hum | haan batana zara
