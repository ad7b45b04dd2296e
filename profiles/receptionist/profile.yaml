description: Answers a clinic's phone, books appointments and puts callers through
persona: Meera
languages: [en-IN]
greeting: Lakeside Clinic, this is {{ persona }}, an automated assistant. This call is recorded. How can I help?
outcomes: [booked]
transfer: {to: "sip:desk@127.0.0.1:5062", warm: true}  # Your front desk's number or SIP address.
policy: {tools: {find_slots: {read_only: true}, book: {confirm: {question: "Shall I book {slot} for {name}, {email}?"}}}}
analysis: {goal: The caller was helped or booked, fields: {reason: Why they rang, urgent: {type: boolean}}}
