# yaml-language-server: $schema=profile.schema.json
description: Books a restaurant table
persona: Sam
languages: [en-IN]
outcomes: [booked, declined]

payload:  # What each call brings. `haanji chat` uses the examples.
  customer_name: {example: Asha}

fields:  # What the caller can be asked for.
  guests: {type: number, minimum: 1, maximum: 12, ask: "For how many people?"}
  day: {type: date, within_days: 30, ask: "For which day?"}

flow:
  steps:
    greeting:
      say: Hello {{ customer_name }}, this is {{ persona }}. This is an automated, recorded call.
      ask: Would you like to book a table?
      yes: details
      no: declined

    details:
      collect: [guests, day]
      confirm: A table for {{ guests }}, {{ day | when }}. Is that right?
      next: book

    book:
      tool: book_table  # In tools.py. Its arguments are the fields of the same names.
      next: booked

    booked:
      say: Your table is booked. Goodbye!
      end: true

    declined:
      outcome: declined
      say: No problem. Goodbye!
      end: true
