meta:
  id: packet_header
  title: Packet header
  license: MIT
  ks-version: '0.11'
  endian:
    switch-on: big_endian
    cases:
      true: be
      false: le
doc: |
  The eight bytes in front of every body, in both directions. Nothing is aligned or padded
  between packets.
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
seq:
  - id: type_word
    -orig-id: metadataIdentifier
    type: u4
    doc: The family in bits 26-31 and the id in bits 16-25. Bits 0-15 are zero (T-FRAME-RESERVED).
  - id: length_word
    -orig-id: dataLength
    type: u4
    doc: |
      The length of the body in bytes (T-FRAME-WHOLE). In family 1 only bits 0-23 are the length,
      and the others are zero (T-FRAME-RESERVED).
instances:
  family:
    value: (type_word >> 26) & 0x3f
    doc: 0 for control, 1 for the timeline, 3 for counter values (T-FRAME-KNOWN).
  packet_id:
    value: (type_word >> 16) & 0x3ff
    doc: The type within the family. In families 1 and 3, a 7-bit class above a 3-bit type.
  len_sequence_number:
    value: 'family == 1 and (length_word & 0x1000000) != 0 ? 4 : 0'
    doc: |
      In family 1, bit 24 of the length word puts a u32 between header and body. A sender keeps
      that bit zero (T-FRAME-RESERVED).
  len_body:
    value: 'family == 1 ? length_word & 0xffffff : length_word'
    doc: The length of the body in bytes.
