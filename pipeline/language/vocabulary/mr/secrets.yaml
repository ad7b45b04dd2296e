# How PINs are spoken of in Marathi, beyond the words that it shares with Hindi. Model-written.
secret: "(यूपीआय|एटीएम|कार्डचा|बँकेचा|खात्याचा) पिन, गुप्त (क्रमांक|शब्द)"
address: "पत्ता, पत्त्याचा, पत्त्यावर, रस्ता, गल्ली, गाव, तालुका, जिल्हा"
link: "आहे, माझा, माझी, क्रमांक, आणि, नवीन, नाही, लिहा, थांबा, aahe, majha"
asks: "सांगा, टाका, दाबा, द्या"
finished: "बरोबर आहे, सांगू नका"
again: "पुन्हा, परत"
