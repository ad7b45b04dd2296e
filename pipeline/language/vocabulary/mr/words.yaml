# Marathi. Model-written, and not checked by a native speaker. docs/languages.md explains the sections.
# It shares a script and some spellings with Hindi (हो is "yes" here), so it applies only in a Marathi call.
alone: true
spellings:
  हो: होय hoy
  नाही: नाहीये नाय naahi naahiye
  नको: नकोय nako nakoy
  नका: naka
  आहे: आहेत आहात aahe ahe aahet aahat
  बरोबर: barobar
  बरं: बरे bara
  चालेल: chalel
  करा: kara
  करू: karu
  करायची: करायचं करायचा करायचे karaychi karaycha karayche
  पाठवा: pathva pathwa paathva
  हवी: हवं हवा हवे हवीय हवंय पाहिजे havi hava pahije
  मला: आम्हाला mala
  मी: आम्ही mi
  माझी: माझा माझे माझं majhi majha maza mazi
  तुम्ही: tumhi
  पण: परंतु pan
  नंतर: nantar
  आत्ता: आता सध्या aatta atta
  पुन्हा: परत punha parat
  बोला: बोलाना
  सांगा: sanga
  बोलायचं: बोलायचे bolaycha bolayche
  केली: केलं केला केलेली केलेलं keli kela
  कोण: kon
  काय: kay
  कधी: केव्हा kadhi
  किती: kiti
  पत्ता: patta
  चुकीचा: चुकीचं चुकीची चुकीचे चूक चुकला chukicha
  वेळ: vel
  मराठी: marathi
  मराठीत: मराठीमध्ये मराठीतून marathit
  मध्ये: madhe madhye
  cancel: कॅन्सल कॅन्सेल
  confirm: कन्फर्म
  order: ऑर्डर
  call: कॉल
  record: रेकॉर्ड

"yes": "हो, ho, हो (ना|हो), नक्की (करा|पाठवा), (करून|पाठवून) टाका"
okay: "चालेल, ^ बरं, theek आहे"
emphatic: "नक्की, नक्कीच, अर्थात, अगदी, nakki"
invite: "^ (बोला|bola|सांगा) [ना], वेळ आहे, [मी] (बोलतोय|बोलतेय|ऐकतोय|ऐकतेय)"
agree: "बरोबर, योग्य"
want: "हवी"
keep: "पाठवा, पाठवून द्या, मीच [order] केली [आहे|होती]"
regret: "[खूप|फार] महाग [आहे], चुकून [order] (झाली|झालं|केली) [होती|होतं|आहे]"
"no": "^ नको $, [मला] [ही|ती] [order] नको [आहे], राहू (द्या|दे)"
wrong: "चुकीचा"
trouble: "हरकत, अडचण, बदल"
not_after: "नाही, नका, नको"
know: "माहीत, माहित, आठवत"
unsure: "कदाचित, बहुतेक, बघतो, बघते, बघू, विचार (करतो|करते), विचारून, (माहीत|माहित) नाही, किंवा"
condition: "जर, तर, तरच, फक्त"
contrast: "पण"
qualifier: "उद्या, परवा, आधी, दुसऱ्या, दुसरा"
question: "काय, कधी, किती, कोण, कुठे, कसं, कसे, कशाला, कोणती, कोणता, ka $"
soft: "ह्म्म, काही हरकत नाही"
polite: "ताई, दादा, साहेब, कृपया, अहो, जरा"
topic: "पत्ता, रक्कम, किंमत, माहिती"
closer: "करा, करायची [आहे], करून (द्या|टाका), द्या"
subject: "मी, मला, तुम्ही"
glue: "आहे, माझी, ही, हे, हा, ती, ते, तो, सगळं, सर्व, करू, आणि"
trailing: "पण, आणि, किंवा, म्हणजे, जर, कारण"

intents:
  do_not_call: "(पुन्हा|यापुढे|कधीच|कधीही) * (call|phone) करू नका, [मला] (call|phone) करू नका $, (call|phone) (करणं|करणे) (बंद|थांबवा) [करा]"
  no_recording: "[call] (record|recording|रेकॉर्डिंग) (करू नका|नको|बंद) [करा]"
  wrong_number: "चुकीचा number [आहे|लागला], (इथे|येथे) * (राहत|रहात) नाही"
  human: "(माणसाशी|व्यक्तीशी|कोणाशी|कोणाशीतरी|मॅनेजरशी|एजंटशी|mansashi) बोलायचं [आहे], (माणसाला|मॅनेजरला) (द्या|जोडा)"
  robot: "तुम्ही * (robot|machine|रोबो|माणूस) आहे [ka]"
  who: "[तुम्ही] कोण (बोलतंय|बोलताय|बोलत आहे|आहे), = कोण, कुठून बोलताय"
  callback: "नंतर [call|phone] [करा|बोला|बोलू], [आत्ता] [मला] वेळ नाही, आत्ता (नको|नाही), (कामात|मीटिंगमध्ये|busy) आहे,
    गाडी (चालवतोय|चालवतेय|चालवत आहे), (उद्या|udya|संध्याकाळी|दुपारी|सकाळी|वाजता|vajta|तासाने) * (call|phone) करा"
  repeat: "पुन्हा [एकदा] (सांगा|बोला), (ऐकू|समजलं) [आलं] नाही, काय म्हणालात, = काय"
  wait: "थांबा, thamba, ^ ek (मिनिट|minute) $"
  someone_else: "(ते|ती|तो) (घरी|इथे) नाही"
  not_ordered: "मी [ही|हे|काही|काहीच] [order] (केली|मागवली|मागवलं|केलीच) नाही"
  cancel: "रद्द"
  change: "पत्ता (चुकीचा|बदला|बदलायचा|बदलला) [आहे], चुकीचा पत्ता, (साइज|रंग|number) (बदला|बदलायचा) [आहे]"
  goodbye: "(ठेवतो|ठेवते), एवढंच, आणखी काही नाही"
  hello: "नमस्कार, namaskar, हॅलो"

languages:
  mr: "(मराठी|marathi) (मध्ये|madhe|madhye|madhun|मधे|मधून) [बोला|bola|bol|सांगा|sanga], (मराठीत|मराठीतून|मराठीमध्ये|marathit) [बोला|bola|सांगा|sanga],
    (मराठी|marathi) (बोला|bola|bolo|please), (मराठी|marathi) (mein|me) [baat|bolo|batao|bol] [karo|kijiye], = (मराठी|marathi),
    (speak|talk|continue|switch|change) [to me|with me] [in|to] marathi, in marathi"
  hi: "(हिंदीत|हिंदीतून|हिंदीमध्ये|hindit) [बोला|bola|सांगा], hindi (मध्ये|madhe) [बोला|bola]"
  en: "(इंग्रजीत|इंग्रजीतून|इंग्लिशमध्ये) [बोला|सांगा], english (मध्ये|madhe) [बोला|bola]"

machines:
  network: "आपण (डायल|संपर्क) * (क्रमांक|व्यक्ती), संपर्क क्षेत्राच्या बाहेर, कृपया थोड्या वेळाने प्रयत्न करा"

common: "मला आहे नाही नको तुम्ही माझी वेळ बोला सांगा पाठवा बरोबर काय कधी किती आत्ता नंतर
  झाला झाली झालं होता होती होतं येईल येणार मिळेल आमच्या तुमचा तुमची तुमचं त्यांना म्हणून कारण खूप घरी इथे तिथे
  jhala jhali yeil milel tumcha tumchi khup ghari"
