meta:
  id: padded_string
  title: String
  license: MIT
  ks-version: '0.11'
  endian:
    switch-on: big_endian
    cases:
      true: be
      false: le
doc: The text format of the counter directory and the timeline. It fills whole 32-bit words.
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
seq:
  - id: len_terminated
    type: u4
    valid:
      min: 1
    doc: The number of characters, plus one for the closing NUL.
  - id: characters
    size: len_terminated - 1
    doc: 7-bit ASCII without NUL (T-DIR-STRINGS, T-TL-LAYOUT).
  - id: padding
    size: 4 - (len_terminated - 1) % 4
    valid:
      expr: _.max == 0
    doc: The closing NUL, then zeros up to a multiple of 4 bytes.
