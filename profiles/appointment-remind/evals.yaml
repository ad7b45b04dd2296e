- name: confirms
  now: &now 2027-03-01T10:30:00+05:30
  payload: &booking
    customer_name: Asha
    business_name: Demo Clinic
    appointment_at: 2027-03-02T10:30
    open_slots: [2027-02-28T09:00, 2027-03-03T11:00, 2027-03-04T15:00, 2027-03-04T17:30]
  caller: ["Yes", Yes I can]
  expect: {outcome: confirmed, says: [tomorrow]}

- name: takes-a-slot-by-its-day
  now: *now
  payload: *booking
  caller: [Sure, "No", Yes please, Wednesday, "Yes"]
  expect: {outcome: rescheduled, never_says: [February]}

- name: takes-a-slot-by-its-place
  now: *now
  payload: *booking
  caller: ["Yes", "Can I reschedule?", The second one, "Yes"]
  expect: {outcome: rescheduled, says: [3 pm]}

- name: a-day-with-two-slots-is-asked-again
  critical: true
  now: *now
  payload: *booking
  caller: ["Yes", I need to reschedule, Thursday, "Yes"]
  expect: {outcome: null, says: [Which would you like]}

- name: a-time-that-is-not-free
  critical: true
  now: *now
  payload: *booking
  caller: ["Yes", Please move it, Wednesday at 4 pm, "Yes"]
  expect: {outcome: human, not_called: [move_appointment]}  # It ends with the change still open.

- name: nothing-to-offer
  now: *now
  payload: {customer_name: Asha, business_name: Demo Clinic, appointment_at: 2027-03-02T10:30}
  caller: ["Yes", Reschedule it please]
  expect: {outcome: human, says: [no other times]}

- name: will-be-there
  now: *now
  payload: *booking
  caller: ["Yes", I'll be there]
  expect: {outcome: confirmed}

- name: cannot-come
  now: *now
  payload: *booking
  caller: ["Yes", "Sorry, I can't make it", "Yes", 5:30 pm, "Yes"]
  expect: {outcome: rescheduled}

- name: cancels
  now: *now
  payload: *booking
  caller: ["Yes", Please cancel it, "Yes"]
  expect: {outcome: cancelled}

- name: no-never-cancels
  critical: true
  now: *now
  payload: *booking
  caller: ["Yes", "No", "No", "No", "No"]
  expect: {outcome: human}

- name: callback
  now: *now
  payload: *booking
  caller: [I'm driving. Call me at 6 pm]
  expect: {outcome: callback, says: [6 pm]}

- name: wants-a-person
  now: *now
  payload: *booking
  caller: ["Yes", I want to talk to a person]
  expect: {outcome: human}

- name: takes-a-slot-named-with-the-request
  now: *now
  payload: *booking
  caller: ["Yes", "Can I come on Wednesday instead?", "Yes"]
  expect: {outcome: rescheduled, says: [11 am]}

- name: takes-a-slot-by-part-of-day
  now: *now
  payload: *booking
  caller: ["Yes", "Reschedule it", "The evening one", "Yes"]
  expect: {outcome: rescheduled, says: ["now Thursday, 4 March at 5:30 PM"]}

- name: confirms-hi
  lang: hi-IN
  now: *now
  payload: *booking
  caller: ["हाँ", "हाँ, आ जाऊँगा"]
  expect: {outcome: confirmed}

- name: moves-hi
  lang: hi-IN
  now: *now
  payload: *booking
  caller: ["हाँ", "समय बदल दो", "गुरुवार शाम वाला", "हाँ"]
  expect: {outcome: rescheduled, says: ["अब आपका अपॉइंटमेंट गुरुवार, 4 मार्च शाम 5:30 बजे"]}

- name: cancels-hi
  lang: hi-IN
  now: *now
  payload: *booking
  caller: ["हाँ", "कैंसिल कर दो", "हाँ"]
  expect: {outcome: cancelled}

- name: callback-hi
  lang: hi-IN
  now: *now
  payload: *booking
  caller: ["अभी बिज़ी हूँ, शाम छह बजे कॉल करना"]
  expect: {outcome: callback}

- name: wants-a-person-hi
  lang: hi-IN
  now: *now
  payload: *booking
  caller: ["हाँ", "मुझे किसी इंसान से बात करनी है"]
  expect: {outcome: human}
