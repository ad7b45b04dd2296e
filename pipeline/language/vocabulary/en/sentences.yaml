# Words whose full stop does not end a sentence. Initials, such as M.G. or a.m., need no entry.
short_forms: rs, mr, mrs, ms, dr, st, rd, sr, jr, smt, shri, prof, pvt, ltd, opp, apt, approx, vs
before_numbers: "no"
