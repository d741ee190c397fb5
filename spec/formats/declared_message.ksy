meta:
  id: declared_message
  title: A timeline message, as any directory declares it
  license: MIT
  ks-version: '0.11'
  imports:
    - padded_string
  endian:
    switch-on: big_endian
    cases:
      true: be
      false: le
doc: |
  Reads one message by the argument types of its declaration. This is how to read an old dialect,
  or to step over a kind of message that a target has added.
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
  - id: len_thread_id
    type: u1
    doc: The size of a thread id, 4 or 8, from the latest timeline directory.
  - id: argument_types
    type: str
    doc: The declaration's type letters.
seq:
  - id: declaration_id
    -orig-id: decl_id
    type: u4
    doc: The kind of message.
  - id: arguments
    type: argument(argument_types.substring(_index, _index + 1))
    repeat: expr
    repeat-expr: argument_types.length
    doc: One value for each letter.
types:
  argument:
    doc: One value. Exactly one of the fields is present.
    params:
      - id: letter
        type: str
        doc: Its type.
    seq:
      - id: word
        type: u4
        if: letter == "I" or (letter == "t" and _root.len_thread_id == 4)
        doc: A u32, or a short thread id.
      - id: long_word
        type: u8
        if: letter == "p" or letter == "@" or letter == "L" or (letter == "t" and _root.len_thread_id == 8)
        doc: A GUID, a time in nanoseconds, a u64, or a long thread id.
      - id: signed_word
        type: s4
        if: letter == "i"
        doc: A signed 32-bit number.
      - id: signed_long_word
        type: s8
        if: letter == "l"
        doc: A signed 64-bit number.
      - id: real
        type: f8
        if: letter == "F"
        doc: A floating-point number. No known target sends one, and its size is our reading.
      - id: text
        type: padded_string(_root.big_endian)
        if: letter == "s"
        doc: A string.
