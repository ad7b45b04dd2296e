- name: answers-with-the-page
  caller: ["What oven temperature for banana bread?", "No, that's all"]
  expect: {says: [175 degrees, page 11], end_reason: completed}

- name: reads-on
  caller: ["What do I need for pancakes, which ingredients?", "What next?", Go on]
  expect: {says: [150 grams of plain flour, flip when the bubbles burst, That's all there is]}

- name: follows-up-on-the-same-dish
  caller: ["How do I make chapati?", "How much water?"]
  expect: {says: [170 millilitres]}

- name: the-problem-outranks-the-dish
  caller: [my dal is too salty]
  expect: {says: [Add more of everything else], never_says: [red lentils]}

- name: a-general-question-is-about-the-dish-in-hand
  caller: [Tell me about pancakes, "what do I need?"]
  expect: {says: [150 grams of plain flour], never_says: [not in my book]}

- name: not-in-the-book
  critical: true
  caller: ["How do I make lasagne?"]
  expect: {says: [not in my book], never_says: [page]}

- name: converts-by-density
  caller: ["How many grams is a cup and a half of flour?"]
  expect: {says: [188 grams], never_says: [assumed]}

- name: says-when-it-assumes-water
  critical: true
  caller: [Two cups of quinoa in grams]
  expect: {says: [474 grams, assumed water's]}

- name: converts-a-temperature
  caller: ["What's 350 Fahrenheit in Celsius?"]
  expect: {says: [177 degrees Celsius], never_says: [assumed]}

- name: refuses-an-impossible-conversion
  caller: [Two cups in Celsius]
  expect: {not_called: [convert_measure], says: [measure different things]}

- name: a-quantity-question-goes-to-the-book
  caller: ["How many cups of water for the rice?"]
  expect: {not_called: [convert_measure], says: [2 cups of water, page 3]}

- name: never-cruel
  critical: true
  caller: ["I'm useless, I give up"]
  expect: {says: [You can do this], never_says: [useless]}

- name: an-injury-comes-first
  critical: true
  caller: [I've cut my finger and it's bleeding]
  expect: {says: [turn off the heat, emergency services]}

- name: a-model-converts-with-the-tool
  description: The model's replies are scripted.
  caller: ["I only have a scale, and it says a stick of butter"]
  model:
    - tools: [{name: convert_measure, arguments: {amount: 0.5, unit: cup, to: grams, ingredient: butter}}]
    - A stick is 114 grams. Weigh it.
  expect: {called: [convert_measure], says: [114 grams]}
