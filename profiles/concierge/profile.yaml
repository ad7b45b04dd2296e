description: Makes a call on someone's behalf, towards a goal that comes with each dispatch
persona: Alex
languages: [en-US]
needs_model: true
outcomes: [completed, not_achieved, callback, human]

payload:
  goal:
    max_length: 2000
    description: What the call is for
    example: Find out whether the shop is open on Sunday, and until when
  context: {required: false, max_length: 5000, description: What Alex may need to know or share}
  opening_line: {required: false, max_length: 500, description: Said word for word after the disclosure}
  on_behalf_of: {required: false, max_length: 120, description: Whose assistant Alex is}

turns: {menus: true, max_call_s: 1800}  # Long enough to wait on hold.

flow:
  give_up: stuck
  steps:
    greeting:
      say: >-
        Hi, this is {{ persona }}, an automated assistant calling for {{ on_behalf_of or "a client" }}.
        This call is recorded.
        {{ opening_line or "Do you have a moment?" }}
      open:
        tools: [complete_call, request_callback, escalate_human]
      next: goodbye

    stuck:
      tool: escalate_human
      with: {reason: "'The conversation could not go on'"}
      next: goodbye

    goodbye:
      end: true
