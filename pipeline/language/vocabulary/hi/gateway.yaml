# The action gateway in Hindi. en/gateway.yaml explains each part.
lines:
  blocked: माफ़ कीजिए, यह नहीं हो सकता।
  failed: माफ़ कीजिए, हमारी तरफ़ कुछ गड़बड़ हुई और यह पूरा नहीं हो पाया।
  not_found: मुझे वह नहीं मिला।
  not_accepted: माफ़ कीजिए, यह स्वीकार नहीं हुआ।
  not_in_trial: यह सिर्फ़ ट्रायल है, इसलिए यह सच में नहीं किया गया।
  approval: इसके लिए मंज़ूरी चाहिए, इसलिए मैंने इसे आगे भेज दिया है।
  question: कृपया {name} बताइए।
  again: माफ़ कीजिए, बात समझ नहीं आई।
  declined: ठीक है, मैंने यह नहीं किया।
  confirmation_required: क्या मैं आगे बढ़ूँ और {action} कर दूँ? कृपया हाँ या नहीं कहिए।
  unknown_caller: माफ़ कीजिए, यह नंबर हमारे पास दर्ज नहीं है, इसलिए यह नहीं हो सकता।
  duplicate_request: यह अनुरोध पहले से दर्ज है, इसलिए मैंने दूसरा नहीं बनाया।
  extraction_failed: माफ़ कीजिए, बात समझ नहीं आई। आपको क्या चाहिए?
  identity_required: पहले मुझे आपकी पहचान जाँचनी होगी।
  identity_failed: यह हमारे रिकॉर्ड से मेल नहीं खाता।
  identity_locked: कई बार गलत जानकारी दी गई है, इसलिए अभी पहचान की जाँच नहीं हो सकती।

why: क्यों, वजह, कारण, kyon, kyun, wajah
ambiguous: नहीं, मत, या, nahi
yes_or_no: हाँ या नहीं, haan ya nahi, हाँ, haan
anything_else: और कुछ, कुछ और, aur kuch, kuch aur
empty: है, हैं, मुझे, मेरा, मेरी, ऑर्डर, करना, करो, दीजिए, हाँ, नहीं
