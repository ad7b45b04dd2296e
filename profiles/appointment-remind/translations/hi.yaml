# appointment-remind in Hindi, under the keys of ../profile.yaml. Model-written, and not checked by a native speaker.

persona: माया

policy:
  tools:
    move_appointment:
      confirm:
        words: [बदल]

lines:
  screener: मैं {{ business_name }} से {{ persona }} हूँ, एक ऑटोमेटेड असिस्टेंट। एक बात याद दिलानी है।

intents:
  reschedule: [समय बदल दो, टाइम बदलना है, दिन बदल दो, तारीख़ बदल दो, किसी और दिन, कोई और समय, आगे बढ़ा दो, रीशेड्यूल, time badal do, time change kar do, kisi aur din, koi aur time]
  confirm: [आ जाऊँगा, आ जाऊँगी, आ जाएँगे, पहुँच जाऊँगा, पहुँच जाऊँगी, aa jaunga, aa jaungi, aa jayenge]
  cannot_come: [नहीं आ पाऊँगा, नहीं आ पाऊँगी, नहीं आ सकता, नहीं आ सकती, नहीं आ पाएँगे, nahi aa paunga, nahi aa paungi, nahi aa sakta]
  none_suits: [कोई भी नहीं, इनमें से कोई नहीं, koi bhi nahi]
  what_time: [कितने बजे है, कब है, kitne baje hai, kab hai]

fields:
  slot:
    ask: ये समय खाली हैं, {{ choices.slot | listed("या") }}। आपको कौन सा ठीक रहेगा?
    again: आपको कौन सा समय चाहिए, {{ choices.slot | listed("या") }}?
  time:
    ask: मैं आपको दोबारा कब कॉल करूँ?

flow:
  answers:
    who: मैं {{ business_name }} से {{ persona }} हूँ, एक ऑटोमेटेड असिस्टेंट। आपके अपॉइंटमेंट के बारे में कॉल किया है।
    what_time: आपका अपॉइंटमेंट {{ appointment_at | when }} है।
  steps:
    greeting:
      say: >-
        नमस्ते {{ customer_name }} जी, मैं {{ business_name }} से {{ persona }} बोल <रही|रहा> हूँ।
        यह याद दिलाने के लिए एक ऑटोमेटेड कॉल है, और रिकॉर्ड हो रही है।
      ask: क्या आपके पास एक मिनट है?
    reminder:
      say: आपका अपॉइंटमेंट {{ appointment_at | when }} है।
      ask: क्या आप आ पाएँगे?
    confirmed:
      say: धन्यवाद, आपका अपॉइंटमेंट पक्का है। नमस्ते।
    offer:
      ask: क्या आपको कोई और समय चाहिए?
    move:
      confirm: क्या मैं आपका अपॉइंटमेंट बदलकर {{ labels.slot }} कर दूँ?
    moved:
      say: हो गया। अब आपका अपॉइंटमेंट {{ labels.slot }} है। नमस्ते।
    none_free:
      say: माफ़ कीजिए, मेरे पास कोई और समय नहीं है।
    cancel:
      confirm: क्या मैं आपका {{ appointment_at | when }} का अपॉइंटमेंट कैंसिल कर दूँ?
    cancelled:
      say: ठीक है, आपका अपॉइंटमेंट कैंसिल हो गया है। नमस्ते।
    keep:
      say: ठीक है, मैं इसे कैंसिल नहीं <करूँगी|करूँगा>।
      ask: क्या मैं इसे {{ appointment_at | when }} के लिए कन्फ़र्म कर दूँ?
    booked:
      say: हम आपको {{ result.time | when }} कॉल करेंगे। नमस्ते।
    human:
      say: >-
        {{ business_name }} से कोई आपसे संपर्क करेगा। नमस्ते।
