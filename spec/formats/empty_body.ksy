meta:
  id: empty_body
  title: Commands without a body (0/1, 0/3, 0/6, 0/7)
  license: MIT
  ks-version: '0.11'
doc: |
  The host's connection_ack, request_counter_directory, activate_timeline and deactivate_timeline
  are a header alone.
seq:
  - id: nothing
    size-eos: true
    valid:
      expr: _.size == 0
    doc: The body has no bytes (H-COMMANDS).
