# How PINs are spoken of in Hindi. en/secrets.yaml explains each list.
secret: "ओटीपी, ओ टी पी, पासवर्ड, पासकोड, पास कोड, एमपिन, एम पिन, टीपिन, सीवीवी, सी वी वी,
  (यूपीआई|यू पी आई|एटीएम|ए टी एम|कार्ड|बैंक|खाते|अकाउंट|upi|atm|card|bank|khate|account) [का|की|वाला|ka|ki|wala] (पिन|pin) [कोड|code],
  (गुप्त|गोपनीय|सुरक्षा|सीक्रेट|सिक्योरिटी|सत्यापन|वेरिफ़िकेशन|gupt|gopniya|suraksha) (पिन|कोड|नंबर|संख्या|अंक|pin|code|number|sankhya)"
pin: "पिन, पीन"
postal_pin: "पिन कोड, पिनकोड, pin कोड, पिन code"
code: "कोड, (चार|छह|4|6) (अंक|अंकों)"
address: "पता, पते, एड्रेस, डाक, इलाका, इलाके, रोड, मार्ग, गली, नगर, कॉलोनी, सेक्टर, मकान, शहर, गाँव, ज़िला, डिलीवरी, पार्सल,
  pate, gali, marg, makan, shahar, gaon, ilaka, ilake"
link: "है, हैं, था, वो, वह, ये, यह, मेरा, मेरी, नंबर, और, नया, पुराना, नहीं, हाँ, जी, तो, शायद, रुकिए, रुको, लिखिए, लिखो, लीजिए, सुनिए, आया, लिखा, aaya, likha,
  एक (मिनट|सेकंड), hai, he, tha, wo, woh, ye, yeh, mera, meri, aur, naya, purana, nahi, haan, ji, shayad, ruko, rukiye,
  likho, likhiye, lijiye, suniye, ek (minute|second)"
asks: "बताइए, बताइये, बताएँ, बताओ, बता, बोलिए, बोलें, दीजिए, डालिए, डालें, दर्ज, दबाइए, दबाएँ, चाहिए, कृपया,
  bataiye, bataye, batayein, batao, bata, boliye, dijiye, daliye, chahiye, kripya"
finished: "सत्यापित हो, सही है, मिल गया, बदल (गया|दिया), (न|ना|मत) (बताएँ|बताइए|दें), sahi hai, mil gaya, mat bataiye"
again: "फिर, दोबारा, दोहरा, दोहराइए, सुन (रहे|रही|पा), बाकी, phir, dobara, baki"
