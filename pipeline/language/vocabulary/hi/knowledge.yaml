# Documents in Hindi. en/knowledge.yaml explains each part.
lines:
  closest: इससे मिलती-जुलती जानकारी यह है।
  end: इस बारे में इतना ही है।
  page: यह पेज {page} पर है।
  which: पहले बताइए कि किस बारे में।

stemmer: hindi
question: प्रश्न, सवाल, प्र
answer: उत्तर, जवाब
common: aap, hai, hain, ho, ji, ka, kaise, ke, ki, ko, kya, main, mein, mera, mujhe, se,
  आप, और, का, कि, की, के, कैसे, को, क्या, जी, तो, पर, भी, मुझे, में, मेरा, मेरी, मेरे, मैं, यह, से, हूँ, है, हैं, हो
general: chahiye, चाहिए
go_on: aage, आगे
with_go_on: batao, bataiye, बताओ, बताइए
