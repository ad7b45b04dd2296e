# The action gateway. Model-written. en/gateway.yaml explains each part.
lines:
  blocked: माफ करा, हे शक्य नाही.
  failed: माफ करा, आमच्याकडे काही अडचण आली आणि हे पूर्ण झालं नाही.
  not_found: मला ते सापडलं नाही.
  not_accepted: माफ करा, ते स्वीकारलं गेलं नाही.
  not_in_trial: ही फक्त चाचणी आहे, म्हणून हे खरोखर केलेलं नाही.
  approval: यासाठी मंजुरी लागते, म्हणून मी ते पुढे पाठवलं आहे.
  question: कृपया {name} सांगा.
  again: माफ करा, मला समजलं नाही.
  declined: ठीक आहे, मी ते केलेलं नाही.
  confirmation_required: मी {action} करू का? कृपया हो किंवा नाही म्हणा.
  unknown_caller: माफ करा, हा नंबर आमच्याकडे नोंदलेला नाही, म्हणून हे शक्य नाही.
  duplicate_request: ही विनंती आधीच नोंदलेली आहे, म्हणून मी दुसरी केलेली नाही.
  extraction_failed: माफ करा, मला समजलं नाही. तुम्हाला काय हवं आहे?
  identity_required: आधी मला तुमची ओळख तपासावी लागेल.
  identity_failed: हे आमच्या नोंदीशी जुळत नाही.
  identity_locked: खूप वेळा चुकीची माहिती दिली गेली आहे, म्हणून आत्ता ओळख तपासता येणार नाही.

why: कारण, कशामुळे
ambiguous: नाही, नको, किंवा
yes_or_no: हो किंवा नाही
anything_else: आणखी काही
empty: आहे, मला, माझी, माझा, करा, नाही
