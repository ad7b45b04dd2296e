# `model` scripts the model's replies, so these need no key. Leave it out to test your real model.
- name: books
  caller: ["A table for four on the second of March at eight, for Asha"]
  model:
    - tools: [{name: book_table, arguments: {at: "2027-03-02T20:00", guests: 4, name: Asha}}]
    - Done, your table is booked.
  expect: {outcome: booked, says: [is booked]}

- name: too-many-guests
  caller: ["A table for forty on the second of March at eight, for Asha"]
  model:
    - tools: [{name: book_table, arguments: {at: "2027-03-02T20:00", guests: 40, name: Asha}}]
    - Sorry, a table seats twelve at most.
  expect: {outcome: null, changes: 0}
