description: Confirms cash-on-delivery orders before they are shipped
persona: {en: Priya, hi: प्रिया}
languages: [hi-IN, en-IN, mr-IN, ta-IN]  # Marathi and Tamil are in translations/.
outcomes: [confirmed, cancelled, callback, human]

payload:
  customer_name: {max_length: 120, example: Asha}
  order_name: {identifies: true, max_length: 60, example: "#1042"}
  product: {max_length: 500, example: Aviator sunglasses}
  amount: {type: number, minimum: 0, maximum: 100000000, example: 2350, description: Rupees still due}
  address: {max_length: 500, example: "14 MG Road, Pune"}
  store_name: {required: false, max_length: 120, example: Demo Store}

# A shop sets any of these under `settings`, in a profile that extends this one. See docs/cod-confirm.md.
#   store_name, delivery_days, delivery_charge, return_days, upi_on_delivery, payment_link_url, prepaid_discount

http_tools:
  send_payment_link:
    description: Send a link to pay now. Only when the order is confirmed and the customer has asked for the link.
    url: "{settings.payment_link_url}"
    body: {call_id: "{call.id}", phone: "{call.phone}", lang: "{call.lang}", order_name: "{payload.order_name}", amount: "{payload.amount}"}

calling:
  delay: 10m

policy:
  tools:
    confirm_order:
      confirm: {flow_asks: true, words: [confirm, कन्फ़र्म, कन्फर्म, कंफर्म, पक्का]}
    cancel_order:
      from_caller: [reason]
      confirm: {words: [cancel, कैंसल, कैंसिल, रद्द]}

lines:
  screener:
    en: >-
      This is {{ persona }}, an automated assistant from {{ settings.store_name or store_name or "an online store" }},
      calling about a recent order.
    hi: >-
      मैं {{ settings.store_name or store_name or "एक ऑनलाइन स्टोर" }} से {{ persona }} हूँ, एक ऑटोमेटेड असिस्टेंट।
      एक ऑर्डर के बारे में बात करनी है।
  unknown:
    en: I'm sorry, I don't have that information. I'll pass your question on to our team.
    hi: माफ़ कीजिए, इसकी जानकारी मेरे पास नहीं है। मैं आपका सवाल हमारी टीम तक पहुँचा <दूँगी|दूँगा>।

intents:
  change:
    - wrong address
    - address is wrong
    - address is incorrect
    - address is not right
    - address is not correct
    - not my address
    - not that address
    - not to that address
    - not at that address
    - different address
    - to my office
    - another address
    - new address
    - old address
    - change the address
    - change my address
    - update the address
    - update my address
    - change the size
    - change the colour
    - change the color
    - change the product
    - change the order
    - change my order
    - different size
    - different colour
    - different color
    - wrong size
    - wrong colour
    - wrong color
    - wrong product
    - wrong item
    - wrong amount
    - wrong price
    - amount is wrong
    - price is wrong
    - not what I ordered
    - already paid
    - पता गलत
    - गलत पता
    - पता बदल
    - पता बदलना
    - दूसरे पते
    - एड्रेस गलत
    - गलत एड्रेस
    - एड्रेस चेंज
    - एड्रेस बदल
    - एड्रेस बदलना
    - साइज़ बदलना
    - साइज़ चेंज
    - कलर चेंज
    - कुछ और मंगाया
    - कुछ और ऑर्डर
    - पेमेंट हो चुका
    - पैसे दे दिए
    - address galat
    - galat address
    - pata galat
    - address change
    - address badal
    - address badalna
    - size change
    - kuch aur mangaya
    - kuch aur order
    - payment ho chuka
  delivery:
    - when will it arrive
    - when will it come
    - when will I get
    - when will it be delivered
    - when is the delivery
    - delivery date
    - how many days
    - कब आएगा
    - कब तक आएगा
    - कब मिलेगा
    - कब तक मिलेगा
    - डिलीवरी कब
    - कितने दिन
    - kab aayega
    - kab tak aayega
    - kab milega
    - kab tak milega
    - delivery kab
    - kitne din
  price:
    - how much
    - what is the amount
    - what was the amount
    - what is the price
    - what is the total
    - कितने का
    - कितने पैसे
    - कितने रुपये
    - कितना देना
    - kitne ka
    - kitne paise
    - kitne rupaye
    - kitna dena
  which_order:
    - which order
    - what order
    - which product
    - what product
    - what did I order
    - कौन सा ऑर्डर
    - क्या ऑर्डर किया
    - क्या मंगाया
    - kaun sa order
    - kya order kiya
    - kya mangaya
  delivery_charge:
    [how much is the delivery charge, is there a delivery charge, are there any shipping charges, is delivery free,
     do I have to pay extra for delivery, what is the shipping fee, डिलीवरी चार्ज कितना है, डिलीवरी फ्री है क्या,
     डिलीवरी के अलग पैसे लगेंगे क्या, delivery charge kitna hai, delivery free hai kya, shipping charge lagega kya]
  returns:
    [can I return it, what is the return policy, can I exchange it if it does not fit, can I send it back,
     will I get a refund, how many days do I have to return it, वापस कर सकते हैं क्या, रिटर्न हो जाएगा क्या,
     पसंद नहीं आया तो वापस होगा, return ho jayega kya, wapas kar sakte hain kya, exchange ho sakta hai kya]
  upi:
    [can I pay by UPI, can I pay with Google Pay at the door, do you take PhonePe, can I pay by Paytm on delivery,
     can I scan a QR code and pay, is it only cash, यूपीआई से दे सकते हैं क्या, गूगल पे चलेगा क्या,
     डिलीवरी पर ऑनलाइन पेमेंट कर सकते हैं, UPI chalega kya, phonepe se de sakta hoon, gpay kar sakte hain kya]
  pays_cash:
    [I will pay cash, cash on delivery is fine, only cash, I prefer cash, कैश ही दूँगा, कैश ही दूँगी, कैश में देंगे,
     cash hi dunga, cash hi dungi, cash hi denge]
  wants_link: [send the link, send me the link, I will pay online, लिंक भेज दो, लिंक भेज दीजिए, link bhej do]
  free_now: [go ahead now, tell me now, I can talk now, make it quick, अभी बोलो, अभी बताओ, अभी बताइए, abhi bolo, abhi batao]
  meant_yes:
    - I (meant|mean|said) (yes|confirm)
    - you (misunderstood|misheard|heard wrong|heard it wrong)
    - आपने गलत (सुना|समझा)
    - I (never said|didn't say|did not say) (no|that|I don't want|cancel)
    - मेरा मतलब हाँ
    - mera matlab haan
    - मैंने [तो] हाँ [ही] (बोला|कहा)
    - मैंने (मना कब|कब मना|मना नहीं|मना थोड़ी) किया
  any_time: [any time, anytime, whenever, कभी भी, जब चाहें, kabhi bhi]
  which_address: [which address, what address, what is the address, कौन सा पता, किस पते, kaun sa address, kis address]

fields:
  reason:
    optional: true
    volunteered: true
    ask:
      en: May I ask why you don't want the order?
      hi: क्या मैं जान <सकती|सकता> हूँ कि आपको यह ऑर्डर क्यों नहीं चाहिए?
    again:
      en: Why don't you want the order? To skip this, press any key.
      hi: आपको यह ऑर्डर क्यों नहीं चाहिए? न बताना चाहें तो कोई भी बटन दबाइए।
  reason_kind:  # The first that fits is taken.
    type: choice
    sorts: reason
    choices:
      duplicate: [twice, two times, duplicate, double order, two orders, दो (बार|baar|bar|order), डबल, डुप्लीकेट]
      mistake: [mistake, mistakenly, accident, accidentally, galti, गलती, (kid|child|son|daughter) * (ordered|placed),
        (bachche|bacche|bachhe|bete|beti|बच्चे|बच्चों|बेटे|बेटी) (ne|ने)]
      bought_elsewhere: [elsewhere, somewhere else, another (shop|store|site|website), already (bought|got|have|purchased),
        bought (it|one), amazon, flipkart, meesho, (in|from) (a|the) (shop|store|market), offline,
        (kahin aur|कहीं और|dusri jagah|doosri jagah|दूसरी जगह), (dukan|dukaan|दुकान|market|मार्केट|बाज़ार) (se|से),
        (le|kharid|खरीद|ले) (liya|li|लिया|ली)]
      no_money: [afford, (no|have|enough|of) (money|cash), salary, budget, (paise|paisa|पैसे|पैसा) * (nahi|नहीं), बजट, सैलरी]
      price: [expensive, costly, cheaper, overpriced, too much, (price|amount|cost|charge|charges) * high, mehnga, mehenga,
        mahanga, mehngi, sasta, महंगा, महंगी, महंगे, सस्ता, सस्ती, (daam|price|rate|दाम|कीमत|रेट) * (zyada|jyada|ज़्यादा)]
      too_slow: [too (late|long|slow), (taking|takes) * (long|time), delay, delayed, needed it (earlier|sooner|by),
        (bahut|बहुत) (late|der|देर|time|टाइम), (der|देर|late) (ho|se|हो|से)]
      wrong_item: [size, colour, color, wrong (item|product|model), quality, reviews, साइज़, कलर, रंग, क्वालिटी]
      away: [out of (town|station), travelling, traveling, "(not|won't) [be] [at] home", moving, shifted,
        (bahar|बाहर|gaon|गाँव) (hoon|ja|jaa|हूँ|जा), (ghar|घर) (par|pe|पर|पे) (nahi|नहीं)]
      not_needed: [changed my mind, no longer, any more, anymore, not (needed|required), (don't|do not) need,
        (zaroorat|ज़रूरत) (nahi|नहीं), (mann|man|मन) (badal|बदल|nahi|नहीं), (pasand|पसंद) (nahi|नहीं)]
      other: []

  # Corrections. Each is read back, and none is written to the order without a person.
  new_address:
    starts_as: address
    pauses: true
    cues: [address, moved, shifted, (to|at) my (office|home|house), पते, (pata|पता) (galat|badal|बदल|बदलना|badalna|change|चेंज),
      (galat|naya|नया|dusra|दूसरा|purana|पुराना) pata]
    ask:
      en: Please tell me the full address, or just the part that is wrong.
      hi: कृपया पूरा पता बताइए, या सिर्फ़ वह हिस्सा जो गलत है।
    read_back:
      en: "The address is now: {{ new_address }}. Is that right?"
      hi: अब पता है {{ new_address }}। क्या यह सही है?
  landmark:
    pauses: true
    cues: [landmark, near, opposite, behind, next to, beside, लैंडमार्क, (ke|के) (paas|pass|samne|saamne|peeche|piche|bagal|पास|सामने|पीछे|बगल)]
    ask: {en: "What is the landmark?", hi: "लैंडमार्क क्या है?"}
    read_back:
      en: "For the landmark I have: {{ landmark }}. Is that right?"
      hi: लैंडमार्क में लिखा है, {{ landmark }}। क्या यह सही है?
  pin_code:
    type: digits
    length: 6
    cues: [pin, pin code, pincode, postal code, zip, पिन, पिन कोड, पिनकोड]
    ask: {en: "What is the six-digit PIN code of the address?", hi: "पते का छह अंकों का पिन कोड क्या है?"}
    read_back:
      en: The PIN code is {{ pin_code | digits }}. Is that right?
      hi: पिन कोड है {{ pin_code | digits }}। क्या यह सही है?
  other_phone:
    type: phone
    cues: [(phone|mobile|contact|मोबाइल) number, (another|other|different|alternate|new|dusra|dusre|doosra|दूसरा|दूसरे|naya|नया) (number|phone),
      (wife's|husband's|brother's|father's|son's) number, "^ [my|the] number (change|badal|बदल|is)"]
    ask: {en: "Which phone number should the courier ring?", hi: "डिलीवरी के लिए किस नंबर पर कॉल करें?"}
  delivery_day:
    type: date
    within_days: 30
    cues: [delivery (day|date), (another|different|other|later) (day|date), (kisi aur|किसी और|dusre|दूसरे) (din|दिन), डिलीवरी की तारीख़]
    ask: {en: "On which day would you like it?", hi: "आपको यह किस दिन चाहिए?"}
    read_back:
      en: You would like it {{ delivery_day | when }}, if possible. Is that right?
      hi: हो सके तो डिलीवरी {{ delivery_day | when }} चाहिए। क्या यह सही है?
  item_change:
    cues: [size, colour, color, quantity, piece, pieces, pair, pairs, model, variant, (wrong|different|another) (product|item),
      not what I ordered, (small|medium|large|XL|XXL), (black|white|blue|red|green|brown|pink|grey|yellow) (one|wala|wali|instead),
      (want|need|send|only|make it) (1|2|3|4), "(1|2|3) [hi|ही] (chahiye|चाहिए)",
      साइज़, कलर, रंग, rang, पीस, क्वांटिटी, kuch aur (mangaya|मंगाया|order)]
    ask: {en: "Which item, size or quantity do you want?", hi: "आपको कौन सा सामान, साइज़ या कितने पीस चाहिए?"}
    read_back:
      en: "I have noted: {{ item_change }}. Is that right?"
      hi: मैंने लिखा है, {{ item_change }}। क्या यह सही है?
  duplicate:
    cues: [(order|ordered|placed|booked) * (twice|two times), duplicate, double order, two orders, same order,
      दो order, दो (बार|baar|bar) * (order|हो|ho|कर|kar), डबल, डुप्लीकेट]
    ask: {en: "How many of the orders do you want to keep?", hi: "आपको इनमें से कितने ऑर्डर रखने हैं?"}
    read_back:
      en: "This may be a repeated order. I have noted: {{ duplicate }}. Is that right?"
      hi: यह ऑर्डर शायद दो बार हो गया है। मैंने लिखा है, {{ duplicate }}। क्या यह सही है?
  other_change:
    pauses: true
    ask: {en: "What should I note for our team?", hi: "मैं हमारी टीम के लिए क्या लिखूँ?"}
    read_back:
      en: "I have noted: {{ other_change }}. Is that right?"
      hi: मैंने लिखा है, {{ other_change }}। क्या यह सही है?

  time:
    type: datetime
    optional: true
    within_days: 14
    ask:
      en: When would be a good time to call you back?
      hi: मैं आपको दोबारा कब कॉल करूँ?
    again:
      en: When shall I call you back? For example, in an hour, or tomorrow at eleven.
      hi: मैं दोबारा कब कॉल करूँ? जैसे, एक घंटे बाद, या कल ग्यारह बजे।

flow:
  start: greeting
  give_up: unsettled
  withhold:  # A machine, a relative or a stranger may have picked up.
    fields: [order_name, product, amount, address]
    until: [thanks, why_cancel]
  anytime:  # When the words ask for several, the first listed wins.
    wrong_number: wrong_number
    human: human
    callback: call_back
    cancel: why_cancel
    not_ordered: disputed
    change: change

  answers:  # One that comes out empty leaves the question to the FAQ, and failing that to a person.
    who:
      en: >-
        This is {{ persona }}, an automated assistant from {{ settings.store_name or store_name or "the store that you ordered from" }}.
        I'm calling to confirm your order.
      hi: >-
        मैं {{ settings.store_name or store_name or "आपके ऑनलाइन स्टोर" }} से {{ persona }} हूँ, एक ऑटोमेटेड असिस्टेंट।
        आपका ऑर्डर कन्फ़र्म करने के लिए कॉल किया है।
    robot:
      en: Yes, I'm an automated assistant, not a person. You can ask for a person at any time.
      hi: जी, मैं एक ऑटोमेटेड असिस्टेंट हूँ, इंसान नहीं। आप चाहें तो हमारी टीम आपसे बात कर लेगी।
    delivery:
      en: >-
        {% if settings.delivery_days %}It usually arrives {{ settings.delivery_days }} days after you confirm it.
        {% elif not has_knowledge %}I don't have a delivery date. The order is shipped after you confirm it.{% endif %}
      hi: >-
        {% if settings.delivery_days %}कन्फ़र्म करने के बाद आमतौर पर {{ settings.delivery_days }} दिन लगते हैं।
        {% elif not has_knowledge %}डिलीवरी की तारीख़ मेरे पास नहीं है। आपके कन्फ़र्म करने के बाद ऑर्डर भेजा जाता है।{% endif %}
    delivery_charge:
      en: >-
        {% if settings.delivery_charge | default(0) | number %}Delivery costs {{ settings.delivery_charge | rupees }}, which is included in the amount.
        {% elif settings.delivery_charge is defined %}Delivery is free.{% endif %}
      hi: >-
        {% if settings.delivery_charge | default(0) | number %}डिलीवरी चार्ज {{ settings.delivery_charge | rupees }} है, जो इसी रकम में शामिल है।
        {% elif settings.delivery_charge is defined %}डिलीवरी फ़्री है।{% endif %}
    returns:
      en: >-
        {% if settings.return_days | default(0) | number %}You can return it within {{ settings.return_days }} days of delivery.
        {% elif settings.return_days is defined %}I'm sorry, this order cannot be returned.{% endif %}
      hi: >-
        {% if settings.return_days | default(0) | number %}डिलीवरी के {{ settings.return_days }} दिन के अंदर आप इसे वापस कर सकते हैं।
        {% elif settings.return_days is defined %}माफ़ कीजिए, यह ऑर्डर वापस नहीं हो सकता।{% endif %}
    upi:
      en: >-
        {% if settings.upi_on_delivery %}Yes, you can pay by UPI at the door.
        {% elif settings.upi_on_delivery is defined %}I'm sorry, only cash is taken at the door.{% endif %}
      hi: >-
        {% if settings.upi_on_delivery %}जी, डिलीवरी पर आप यूपीआई से पैसे दे सकते हैं।
        {% elif settings.upi_on_delivery is defined %}माफ़ कीजिए, डिलीवरी पर सिर्फ़ कैश लिया जाता है।{% endif %}
    price:
      en: It's {{ amount | rupees }}, to be paid on delivery.
      hi: डिलीवरी पर {{ amount | rupees }} देने हैं।
    which_order:
      en: It's order {{ order_name | digits }}, for {{ product | noun }}.
      hi: यह {{ product | noun }} का ऑर्डर है, नंबर {{ order_name | digits }}।
    which_address:
      en: The address is {{ address }}.
      hi: पता है {{ address }}।

  steps:
    greeting:
      say:
        en: >-
          Hello {{ customer_name }}, this is {{ persona }} from {{ settings.store_name or store_name or "the store that you ordered from" }}.
          This is an automated call about your order, and it's being recorded.
        hi: >-
          नमस्ते {{ customer_name }} जी, मैं {{ settings.store_name or store_name or "आपके ऑनलाइन स्टोर" }} से {{ persona }} बोल <रही|रहा> हूँ।
          यह आपके ऑर्डर के बारे में एक ऑटोमेटेड कॉल है, और रिकॉर्ड हो रही है।
      ask:
        en: Do you have a minute?
        hi: क्या आपके पास एक मिनट है?
      lenient: true
      yes: thanks
      no: call_back
      on: {someone_else: call_back, confirm: thanks, not cancel: thanks, free_now: thanks}

    thanks:
      say: {en: Thank you., hi: धन्यवाद।}
      next: read_back

    read_back:
      say: &order  # Audio is cached by the clause, so fixed words are kept apart from the values.
        en: >-
          Your order is for {{ product | noun }}. To pay on delivery: {{ amount | rupees }}.
          The address is: {{ address }}.
        hi: >-
          आपका ऑर्डर {{ product | noun }} का है, और डिलीवरी पर {{ amount | rupees }} देने हैं।
          पता है {{ address }}।
      ask:
        en: Shall I confirm this order?
        hi: क्या मैं यह ऑर्डर कन्फ़र्म कर दूँ?
      about: confirm
      yes: confirm
      no: why_not

    confirm:
      tool: confirm_order
      next: any_offer

    any_offer:
      branch: [{if: settings.payment_link_url, next: prepaid_offer}]
      next: confirmed

    confirmed:
      say:
        en: Thank you, your order is confirmed. Have a good day!
        hi: धन्यवाद, आपका ऑर्डर कन्फ़र्म हो गया है। आपका दिन शुभ हो!
      end: true

    prepaid_offer:
      optional: true  # The order stays confirmed, unless the customer really objects.
      say:
        en: >-
          Thank you, your order is confirmed.
          {% if settings.prepaid_discount %}If you pay online now, you save {{ settings.prepaid_discount | rupees }}.
          {% else %}You can also pay online now.{% endif %}
        hi: >-
          धन्यवाद, आपका ऑर्डर कन्फ़र्म हो गया है।
          {% if settings.prepaid_discount %}अभी ऑनलाइन पेमेंट करने पर आपके {{ settings.prepaid_discount | rupees }} बचेंगे।
          {% else %}आप चाहें तो अभी ऑनलाइन पेमेंट भी कर सकते हैं।{% endif %}
      ask:
        en: Shall I send you a payment link?
        hi: क्या मैं आपको पेमेंट का लिंक भेज दूँ?
      about: wants_link
      yes: send_link
      no: pays_cash
      on: {pays_cash: pays_cash, not confirm: unsettled}

    send_link:
      set: {prepaid: accepted}
      tool: send_payment_link
      on: {failed: no_link, blocked: no_link}
      next: link_sent

    link_sent:
      say:
        en: The link is on its way. You can still pay on delivery if you prefer. Have a good day!
        hi: लिंक भेज दिया गया है। आप चाहें तो डिलीवरी पर भी पैसे दे सकते हैं। आपका दिन शुभ हो!
      end: true

    no_link:
      set: {prepaid: link_failed}
      say:
        en: Your order is still confirmed, and you can pay on delivery. Have a good day!
        hi: आपका ऑर्डर कन्फ़र्म है, और आप डिलीवरी पर पैसे दे सकते हैं। आपका दिन शुभ हो!
      end: true

    pays_cash:
      set: {prepaid: declined}
      say:
        en: No problem, you can pay on delivery. Have a good day!
        hi: कोई बात नहीं, आप डिलीवरी पर पैसे दे दीजिए। आपका दिन शुभ हो!
      end: true

    # Cancelling takes three steps: the reason, a separate yes, and only then the tool.
    # The gateway holds to that through `policy`, whatever this flow says.
    why_not:
      say: {en: I see., hi: "जी, ठीक है।"}
      forget: [reason]
      collect: [reason]
      about: cancel
      on: {not cancel: keep, confirm: keep, meant_yes: keep}
      next: cancel

    why_cancel:  # They have asked to cancel, so a wrong size or address is a reason and not a request.
      say: {en: I can help with that., hi: "जी, ठीक है।"}
      forget: [reason]
      collect: [reason]
      about: cancel
      on: {not cancel: keep, confirm: keep, meant_yes: keep, change: why_cancel, not_ordered: why_cancel}
      next: cancel

    cancel:
      tool: cancel_order
      with: {reason: reason or "No reason given"}
      confirm:
        en: Understood. Do you want me to cancel this order?
        hi: समझ <गई|गया>। क्या मैं यह ऑर्डर कैंसिल कर दूँ?
      again:
        en: Do you want me to cancel this order?
        hi: क्या मैं यह ऑर्डर कैंसिल कर दूँ?
      about: cancel
      no: keep
      next: cancelled

    cancelled:
      say:
        en: All right, your order is cancelled. Thank you for your time. Goodbye.
        hi: ठीक है, आपका ऑर्डर कैंसिल कर दिया गया है। आपके समय के लिए धन्यवाद। नमस्ते।
      end: true

    keep:
      say:
        en: All right, I won't cancel it.
        hi: ठीक है, मैं इसे कैंसिल नहीं <करूँगी|करूँगा>।
      forget: [reason]
      branch: [{if: wants_change, next: rest}]
      next: read_back_again

    read_back_again:
      say: *order
      ask:
        en: Shall I confirm this order?
        hi: क्या मैं यह ऑर्डर कन्फ़र्म कर दूँ?
      about: confirm
      yes: confirm
      no: unsettled

    call_back:
      say: {en: No problem., hi: कोई बात नहीं।}
      forget: [time]
      collect: [time]
      on: {any_time: book_call, free_now: thanks, confirm: thanks}
      no: unsettled
      next: book_call

    book_call:
      tool: request_callback
      next: booked

    booked:
      say:
        en: We'll call you back {{ result.time | when }}. Goodbye.
        hi: हम आपको {{ result.time | when }} कॉल करेंगे। नमस्ते।
      end: true

    human:
      tool: request_human_agent
      with: {reason: "'The customer asked for a person'"}
      next: handed_over

    change:  # From here on the order goes to a person, however the call ends.
      outcome: human
      set: {wants_change: "yes"}
      collect: [new_address, landmark, pin_code, other_phone, delivery_day, duplicate, item_change, other_change]
      changes: true
      about: change
      on: {callback: changed}
      no: changed
      next: rest

    rest:
      ask:
        en: Is everything else in the order right?
        hi: क्या ऑर्डर में बाकी सब सही है?
      on: {callback: changed, confirm: rest_correct}
      yes: rest_correct
      no: change

    rest_correct:
      set: {rest_correct: "yes"}
      next: changed

    changed:
      tool: request_human_agent
      with: {reason: "'The customer wants something in the order changed'"}
      next: noted

    noted:
      say:
        en: Thank you. Our team will check this before the order is sent. Goodbye.
        hi: धन्यवाद। ऑर्डर भेजने से पहले हमारी टीम इसे देख लेगी। नमस्ते।
      end: true

    disputed:
      tool: request_human_agent
      with: {reason: "'The customer says that they did not place this order'"}
      next: to_be_checked

    unsettled:
      tool: request_human_agent
      with: {reason: "'The call ended without a clear answer'"}
      next: handed_over

    wrong_number:
      tool: request_human_agent
      with: {reason: "'The person who answered says that this is a wrong number'"}
      next: sorry

    handed_over:
      say:
        en: All right. Someone from our team will get in touch with you. Goodbye.
        hi: ठीक है। हमारी टीम से कोई आपसे संपर्क करेगा। नमस्ते।
      end: true

    to_be_checked:
      say:
        en: Thank you for telling me. I'll ask someone from our team to sort that out with you. Goodbye.
        hi: बताने के लिए धन्यवाद। हमारी टीम से कोई आपसे बात करके इसे ठीक करेगा। नमस्ते।
      end: true

    sorry:
      say:
        en: I'm sorry to have troubled you. Goodbye.
        hi: परेशानी के लिए माफ़ी <चाहती|चाहता> हूँ। नमस्ते।
      end: true
