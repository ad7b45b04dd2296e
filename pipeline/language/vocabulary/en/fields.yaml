# Words that shape a dictated or corrected value. docs/languages.md explains the sections.
lead_in: "[my|the|his|her] [new|full|correct|right] (name|email|e mail|mail|address) [id|address] (is|should be|will be),
  (its|it is|thats|that is|this is|im|i am|myself), (send|deliver|ship) [it|this|the order|the parcel] (to|at),
  (change|update) [the|my] address to, you can call me, use, (spelled|spelt), [ill|i will|let me] spell (it|that)"
filler: "change, changed, update, correct, make, write, put, note, add, should be, must be, has to be, i said, i mean,
  i meant, number, no $, something, anything, one thing, a thing, wrong, incorrect, mistake, different, new, old, instead,
  like, here, speaking, all (lowercase|lower case|small), one word, no spaces, want, need"
instead_of: instead of, rather than, in place of
at: at, at the rate [of], at sign
dot: dot, period, full stop, point
underscore: underscore, under score
dash: dash, hyphen
plus: plus
space: space
as_in: as in, for, like in
first: "(starts|begins|starting) with, first, [my|the] first name [is|should be]"
last: "(ends|ending) (with|in), last, [my|the] (last name|surname) [is|should be], at the end"
house: flat, house, apartment, door, room, plot, shop
earliest: earliest, earlier, soonest, sooner, first available
latest: latest, later one
pronoun: one, ones
position: option, number, choice, slot
letters: {z: "zed, zee", w: double (u|you)}
