# Documents in Tamil. Model-written. en/knowledge.yaml explains each part.
lines:
  closest: இதற்கு நெருக்கமான தகவல் இது.
  end: இதைப் பற்றி அவ்வளவுதான்.
  page: இது பக்கம் {page} இல் உள்ளது.
  which: எதைப் பற்றி என்று முதலில் சொல்லுங்கள்.
stemmer: tamil
question: கேள்வி
answer: பதில்
common: நான், எனக்கு, என், நீங்கள், இது, அது, இந்த, என்ன, எப்படி, மற்றும், ஒரு
general: வேண்டும்
go_on: அடுத்து
with_go_on: சொல்லுங்கள், சொல்லுங்க
