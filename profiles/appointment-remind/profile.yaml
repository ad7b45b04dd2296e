description: Reminds of an appointment a day ahead, and confirms, moves or cancels it
persona: Maya
languages: [en-IN, en-US, hi-IN]  # Hindi is in translations/.
outcomes: [confirmed, rescheduled, cancelled, callback, human]

payload:
  customer_name: {max_length: 120, example: Asha}
  business_name: {max_length: 120, example: Demo Clinic}
  appointment_at: {type: datetime, example: "+1d 10:30", description: Local time if it has no offset}
  open_slots:
    type: list
    of: datetime
    required: false
    example: ["+2d 11:00", "+3d 15:00", "+4d 17:30"]
    description: Times that may be offered instead

policy:
  tools:
    find_slots: {read_only: true}
    confirm_appointment:
      confirm: {flow_asks: true}
    move_appointment:
      confirm: {words: [move, reschedule]}
    cancel_appointment:
      confirm: true

lines:
  screener: This is {{ persona }}, an automated assistant from {{ business_name }}, with a reminder.

intents:
  reschedule:
    - reschedule
    - postpone
    - move it
    - move the appointment
    - move my appointment
    - change the time
    - change the day
    - change the date
    - another time
    - another day
    - different time
    - different day
    - other slots
    - new time
    - (can|could|may) (I|we) (come|make it|do it) * instead
    - I need to move tomorrow's appointment
    - can I come on Friday instead
    - is there anything in the evening
    - could we do it next week
  confirm: [I'll be there, I will be there, I'll come, I will come, I am coming, I can make it, see you then]
  cannot_come: [can't make it, won't make it, can't come, won't be able, not able to come, not coming]
  any_time: [any time, anytime, whenever, कभी भी, kabhi bhi]
  none_suits: [none of those, none of them, neither, none]
  what_time: [what time is it at, what time was it, when is it, when is my appointment, when was it]

fields:
  slot:
    type: choice
    choices_from: find_slots.slots
    ask: I have {{ choices.slot | listed("or") }}. Which suits you?
    again: Which would you like, {{ choices.slot | listed("or") }}?
  time: {type: datetime, optional: true, within_days: 2, ask: "When shall I call you back?"}

flow:
  give_up: human
  withhold: {fields: [appointment_at, open_slots], until: [reminder, offer, search, cancel]}
  anytime:
    wrong_number: human
    human: human
    reschedule: search
    cancel: cancel
    cannot_come: offer
    callback: call_back
    change: search
  answers:
    who: This is {{ persona }}, an automated assistant from {{ business_name }}, calling about your appointment.
    what_time: It's {{ appointment_at | when }}.

  steps:
    greeting:
      say: >-
        Hello {{ customer_name }}, this is {{ persona }} from {{ business_name }}.
        This is an automated reminder, and it's being recorded.
      ask: Do you have a minute?
      yes: reminder
      no: call_back

    reminder:
      say: Your appointment is {{ appointment_at | when }}.
      ask: Can you make it?
      about: confirm
      yes: confirm
      no: offer
      on: {callback: offer}  # Here "I'm busy then" is about the appointment.

    confirm:
      tool: confirm_appointment
      next: confirmed

    confirmed:
      say: Thank you, you're confirmed. See you then. Goodbye.
      end: true

    offer:
      ask: Would you like a different time?
      about: reschedule
      yes: search
      no: cancel

    search:
      tool: find_slots
      next: any_free

    any_free:
      branch: [{if: find_slots.slots, next: pick}]
      next: none_free

    pick:
      forget: [slot]
      collect: [slot]
      about: reschedule
      no: human
      on: {none_suits: human, not cancel: reminder, confirm: reminder}
      next: move

    move:
      tool: move_appointment
      confirm: Shall I move your appointment to {{ labels.slot }}?
      about: reschedule
      no: pick
      next: moved

    moved:
      say: Done. Your appointment is now {{ labels.slot }}. Goodbye.
      end: true

    none_free:
      say: I'm sorry, I have no other times to offer.
      next: human

    cancel:
      tool: cancel_appointment
      confirm: Do you want me to cancel your appointment {{ appointment_at | when }}?
      about: cancel
      no: keep
      next: cancelled

    cancelled:
      say: All right, your appointment is cancelled. Goodbye.
      end: true

    keep:
      say: All right, I won't cancel it.
      ask: Shall I confirm it for {{ appointment_at | when }}?
      about: confirm
      yes: confirm
      no: human

    call_back:
      forget: [time]
      collect: [time]
      on: {any_time: book_call}
      no: human
      next: book_call

    book_call:
      tool: request_callback
      next: booked

    booked:
      say: We'll call you back {{ result.time | when }}. Goodbye.
      end: true

    human:
      outcome: human
      say: Someone from {{ business_name }} will get in touch with you. Goodbye.
      end: true
