# Words whose full stop does not end a sentence.
short_forms: रु, रू, डॉ
before_numbers: नं
