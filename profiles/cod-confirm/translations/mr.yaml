# cod-confirm in Marathi, under the keys of ../profile.yaml. Model-written, and not checked by a native speaker.

persona: प्रिया

policy:
  tools:
    confirm_order:
      confirm:
        words: [कन्फर्म]
    cancel_order:
      confirm:
        words: [रद्द]

lines:
  screener: >-
    मी {{ settings.store_name or store_name or "ऑनलाइन स्टोअर" }} मधून {{ persona }}, एक ऑटोमेटेड असिस्टंट.
    एका ऑर्डरबद्दल बोलायचं आहे.
  unknown: माफ करा, ही माहिती माझ्याकडे नाही. मी तुमचा प्रश्न आमच्या टीमला <कळवते|कळवतो>.

intents:
  delivery: [कधी येईल, कधी येणार, कधी मिळेल, किती दिवस लागतील]
  price: [किती पैसे द्यायचे, किंमत किती आहे, किती रुपये]
  which_order: [कोणती ऑर्डर, काय मागवलं होतं]
  which_address: [कोणता पत्ता, कोणत्या पत्त्यावर]
  delivery_charge: [डिलिव्हरी चार्ज किती आहे, डिलिव्हरी फ्री आहे का]
  returns: [परत करता येईल का, रिटर्न होईल का]
  upi: [यूपीआय चालेल का, गूगल पे चालेल का]
  pays_cash: [कॅशच देईन, रोख देईन, कॅश देतो, कॅश देते]
  wants_link: [लिंक पाठवा]
  any_time: [कधीही, केव्हाही]

fields:
  reason:
    ask: तुम्हाला ही ऑर्डर का नको आहे, ते सांगाल का?
    again: ही ऑर्डर का नको आहे? सांगायचं नसेल तर कोणतंही बटण दाबा.
  reason_kind:
    choices:
      duplicate: [दोनदा, दोन वेळा]
      mistake: [चुकून, chukun]
      bought_elsewhere: [दुसरीकडे, दुसरीकडून, दुकानातून]
      no_money: [पैसे नाहीत]
      price: [महाग, स्वस्त, किंमत * जास्त]
      too_slow: [उशीर, उशिरा]
      wrong_item: [साइज]
      away: [बाहेरगावी, गावी]
      not_needed: [गरज नाही]
  new_address:
    cues: [पत्ता, पत्त्यावर]
    ask: कृपया पूर्ण पत्ता सांगा, किंवा फक्त जो भाग चुकला आहे तो.
    read_back: आता पत्ता आहे {{ new_address }}. हा बरोबर आहे का?
  landmark:
    cues: [लँडमार्क, जवळ, समोर, मागे, शेजारी]
    ask: जवळची खूण कोणती?
    read_back: खूण म्हणून लिहिलं आहे, {{ landmark }}. हे बरोबर आहे का?
  pin_code:
    ask: पत्त्याचा सहा अंकी पिन कोड काय आहे?
    read_back: पिन कोड आहे {{ pin_code | digits }}. हा बरोबर आहे का?
  other_phone:
    cues: [(दुसरा|दुसऱ्या|नवीन) (नंबर|नंबरवर)]
    ask: डिलिव्हरीसाठी कोणत्या नंबरवर कॉल करायचा?
  delivery_day:
    cues: [दुसऱ्या दिवशी]
    ask: तुम्हाला हे कोणत्या दिवशी हवं आहे?
    read_back: शक्य असल्यास डिलिव्हरीचा दिवस, {{ delivery_day | when }}. हे बरोबर आहे का?
  item_change:
    cues: [साइज, नग]
    ask: तुम्हाला कोणती वस्तू, साइज किंवा किती नग हवे आहेत?
    read_back: मी लिहिलं आहे, {{ item_change }}. हे बरोबर आहे का?
  duplicate:
    cues: [दोनदा, दोन वेळा]
    ask: यातल्या किती ऑर्डर ठेवायच्या आहेत?
    read_back: ही ऑर्डर कदाचित दोनदा झाली आहे. मी लिहिलं आहे, {{ duplicate }}. हे बरोबर आहे का?
  other_change:
    ask: आमच्या टीमसाठी मी काय लिहू?
    read_back: मी लिहिलं आहे, {{ other_change }}. हे बरोबर आहे का?
  time:
    ask: मी तुम्हाला पुन्हा कधी कॉल करू?
    again: पुन्हा कधी कॉल करू? उदाहरणार्थ, एका तासाने, किंवा उद्या अकरा वाजता.

flow:
  answers:
    who: >-
      मी {{ settings.store_name or store_name or "ऑनलाइन स्टोअर" }} मधून {{ persona }}, एक ऑटोमेटेड असिस्टंट.
      तुमची ऑर्डर कन्फर्म करण्यासाठी कॉल केला आहे.
    robot: मी एक ऑटोमेटेड असिस्टंट आहे, माणूस नाही. हवं असल्यास आमची टीम तुमच्याशी बोलेल.
    delivery: >-
      {% if settings.delivery_days %}कन्फर्म केल्यानंतर साधारण {{ settings.delivery_days }} दिवस लागतात.
      {% elif not has_knowledge %}डिलिव्हरीची तारीख माझ्याकडे नाही.
      तुम्ही कन्फर्म केल्यावर ऑर्डर पाठवली जाते.{% endif %}
    delivery_charge: >-
      {% if settings.delivery_charge | default(0) | number %}डिलिव्हरी चार्ज {{ settings.delivery_charge | rupees }} आहे, आणि तो याच रकमेत धरलेला आहे.
      {% elif settings.delivery_charge is defined %}डिलिव्हरी मोफत आहे.{% endif %}
    returns: >-
      {% if settings.return_days | default(0) | number %}डिलिव्हरीनंतर {{ settings.return_days }} दिवसांत तुम्ही हे परत करू शकता.
      {% elif settings.return_days is defined %}माफ करा, ही ऑर्डर परत करता येत नाही.{% endif %}
    upi: >-
      {% if settings.upi_on_delivery %}हो, डिलिव्हरीच्या वेळी तुम्ही यूपीआयने पैसे देऊ शकता.
      {% elif settings.upi_on_delivery is defined %}माफ करा, डिलिव्हरीच्या वेळी फक्त रोख रक्कम घेतली जाते.{% endif %}
    price: डिलिव्हरीच्या वेळी {{ amount | rupees }} द्यायचे आहेत.
    which_order: ऑर्डर नंबर {{ order_name | digits }}, आणि वस्तू आहे {{ product | noun }}.
    which_address: पत्ता आहे {{ address }}.
  steps:
    greeting:
      say: >-
        नमस्कार {{ customer_name }}, मी {{ settings.store_name or store_name or "ऑनलाइन स्टोअर" }} मधून {{ persona }} बोलत आहे.
        हा तुमच्या ऑर्डरबद्दलचा ऑटोमेटेड कॉल आहे, आणि तो रेकॉर्ड होत आहे.
      ask: तुमच्याकडे एक मिनिट आहे का?
    thanks:
      say: धन्यवाद.
    read_back:
      say: तुमची ऑर्डर आहे, {{ product | noun }}. डिलिव्हरीच्या वेळी {{ amount | rupees }} द्यायचे आहेत. पत्ता आहे {{ address }}.
      ask: मी ही ऑर्डर कन्फर्म करू का?
    confirmed:
      say: धन्यवाद, तुमची ऑर्डर कन्फर्म झाली आहे. तुमचा दिवस चांगला जावो!
    prepaid_offer:
      say: >-
        धन्यवाद, तुमची ऑर्डर कन्फर्म झाली आहे.
        {% if settings.prepaid_discount %}आत्ता ऑनलाइन पैसे भरल्यास तुमचे {{ settings.prepaid_discount | rupees }} वाचतील.
        {% else %}तुम्ही आत्ता ऑनलाइनही पैसे भरू शकता.{% endif %}
      ask: मी तुम्हाला पेमेंटची लिंक पाठवू का?
    link_sent:
      say: लिंक पाठवली आहे. हवं असल्यास तुम्ही डिलिव्हरीच्या वेळीही पैसे देऊ शकता. नमस्कार.
    no_link:
      say: तुमची ऑर्डर कन्फर्म आहे, आणि तुम्ही डिलिव्हरीच्या वेळी पैसे देऊ शकता. नमस्कार.
    pays_cash:
      say: काही हरकत नाही, डिलिव्हरीच्या वेळी पैसे द्या. नमस्कार.
    why_not:
      say: बरं, ठीक आहे.
    why_cancel:
      say: बरं, ठीक आहे.
    cancel:
      confirm: समजलं. मी ही ऑर्डर रद्द करू का?
      again: मी ही ऑर्डर रद्द करू का?
    cancelled:
      say: ठीक आहे, तुमची ऑर्डर रद्द केली आहे. वेळ दिल्याबद्दल धन्यवाद. नमस्कार.
    keep:
      say: ठीक आहे, मी ती रद्द करणार नाही.
    read_back_again:
      say: तुमची ऑर्डर आहे, {{ product | noun }}. डिलिव्हरीच्या वेळी {{ amount | rupees }} द्यायचे आहेत. पत्ता आहे {{ address }}.
      ask: मी ही ऑर्डर कन्फर्म करू का?
    call_back:
      say: काही हरकत नाही.
    booked:
      say: आम्ही तुम्हाला {{ result.time | when }} कॉल करू. नमस्कार.
    rest:
      ask: ऑर्डरमधलं बाकी सगळं बरोबर आहे का?
    noted:
      say: धन्यवाद. ऑर्डर पाठवण्याआधी आमची टीम हे तपासेल. नमस्कार.
    handed_over:
      say: ठीक आहे. आमच्या टीममधून कोणीतरी तुमच्याशी संपर्क करेल. नमस्कार.
    to_be_checked:
      say: सांगितल्याबद्दल धन्यवाद. आमच्या टीममधून कोणीतरी तुमच्याशी बोलून हे सोडवेल. नमस्कार.
    sorry:
      say: त्रासाबद्दल माफ करा. नमस्कार.
