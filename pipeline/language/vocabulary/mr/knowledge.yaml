# Documents in Marathi. Model-written. en/knowledge.yaml explains each part.
lines:
  closest: याच्याशी मिळतीजुळती माहिती अशी आहे.
  end: याबद्दल एवढंच आहे.
  page: हे पान {page} वर आहे.
  which: आधी सांगा, कशाबद्दल.
question: प्रश्न
answer: उत्तर
common: आहे, आहेत, आणि, काय, मला, मी, माझा, माझी, माझे, तुम्ही, हे, ते, कसे, कसं
general: हवं, पाहिजे
go_on: पुढे
with_go_on: सांगा
