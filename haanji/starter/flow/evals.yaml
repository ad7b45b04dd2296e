- name: books
  caller: [Yes please, Four, Tomorrow, "Yes"]
  expect: {outcome: booked, called: [{tool: book_table, with: {guests: 4}}]}

- name: corrects-the-day
  caller: ["Yes", Two, Tomorrow, "No, the day after tomorrow", "Yes"]
  expect: {outcome: booked, called: [{tool: book_table, times: 1}]}

- name: declines
  caller: [No thanks]
  expect: {outcome: declined, not_called: [book_table]}
