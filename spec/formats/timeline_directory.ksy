meta:
  id: timeline_directory
  title: Timeline directory (1/0)
  license: MIT
  ks-version: '0.11'
  endian:
    switch-on: big_endian
    cases:
      true: be
      false: le
doc: |
  Declares the timeline's messages, which can't be read without it (T-TL-DIRECTORY-FIRST,
  T-TL-DECLARATIONS). Arm NN leaves off its last 4 bytes (T-TL-DIRECTORY-LENGTH), and a reader
  accepts both forms (H-TIMELINE).
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
seq:
  - id: stream_version
    type: u1
    doc: Always 4.
  - id: len_guid
    -orig-id: pointerBytes
    type: u1
    doc: The size of a GUID, always 8.
  - id: len_thread_id
    -orig-id: threadIdBytes
    type: u1
    doc: The size of a thread id, 4 or 8.
  - id: num_declarations
    type: u4
    doc: The number of declarations. This word and all after it are unaligned.
  - id: declarations
    type: declaration
    repeat: expr
    repeat-expr: num_declarations
    doc: The kinds of message.
types:
  declaration:
    doc: One kind of message.
    seq:
      - id: declaration_id
        -orig-id: decl_id
        type: u4
        doc: The number that starts each message of this kind.
      - id: name
        -orig-id: decl_name
        type: clipped_string
        doc: The message's name, such as `declareLabel`.
      - id: display_name
        -orig-id: ui_name
        type: clipped_string
        doc: Its name for people.
      - id: argument_types
        -orig-id: arg_types
        type: clipped_string
        doc: One letter for each argument.
      - id: argument_names
        -orig-id: arg_names
        type: clipped_string
        doc: The arguments' names, separated by commas.
  clipped_string:
    doc: A string, of which the end of the body may cut off up to 4 bytes.
    seq:
      - id: len_terminated
        type: u4
        valid:
          min: 1
        doc: The number of characters, plus one for the closing NUL.
      - id: padded
        size: '_io.size - _io.pos < len_padded ? _io.size - _io.pos : len_padded'
        valid:
          expr: len_padded - _.size <= 4
        doc: The characters, the closing NUL, then zeros up to a multiple of 4 bytes.
    instances:
      len_padded:
        value: len_terminated + 3 - (len_terminated + 3) % 4
        doc: How many bytes the whole string has after its length.
