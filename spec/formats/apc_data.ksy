meta:
  id: apc_data
  title: The data file of gatord's capture folder
  license: MIT
  ks-version: '0.11'
  endian: le
doc: >-
  The file 0000000000 of an .apc folder, as gatord 7.8 and 9.7.2 write it. It is no part of the
  protocol, and only the frames that hold Arm NN's data are described.
seq:
  - id: frames
    type: frame
    repeat: eos
    doc: Frames end to end.
types:
  frame:
    doc: A length, and that many bytes.
    seq:
      - id: len_body
        type: u4
        doc: It doesn't count itself.
      - id: body
        size: len_body
        type: frame_body
        doc: A reader skips a frame of another type by its length.
  frame_body:
    doc: A frame's type, and what that type holds.
    seq:
      - id: frame_type
        type: leb128
        doc: 1 for the summary, 5 for counters, and 10 for an external source such as Arm NN.
      - id: content
        type:
          switch-on: frame_type.small_value
          cases:
            1: summary
            5: counters
            10: external
        doc: Absent for any other type.
  summary:
    doc: When the capture began. It needn't be the first frame.
    seq:
      - id: message
        type: leb128
        doc: 1 for the summary itself, which the other fields describe.
      - id: len_newlines
        type: leb128
        doc: The length of the next field.
      - id: newlines
        size: len_newlines.small_value
        doc: The digits 1 to 5, with each kind of line break between them.
      - id: real_time
        type: leb128
        doc: The capture's start in nanoseconds, by the real-time clock.
      - id: boot_time
        type: leb128
        doc: The same by the boot clock.
      - id: monotonic_raw_time
        type: leb128
        doc: The same by CLOCK_MONOTONIC_RAW. The times of samples count from here.
      - id: rest
        size-eos: true
        doc: From protocol 910 the same by CLOCK_MONOTONIC, and then pairs of texts, with the host's name.
  counters:
    doc: Samples of the counters of any of gatord's drivers. No uid, pid or connection is kept.
    seq:
      - id: core
        type: leb128
        doc: The core of the samples that follow. For Arm NN, it is the uid less the counter's first uid.
      - id: pairs
        type: pair
        repeat: eos
        doc: Samples, and the changes of time and core between them.
  pair:
    doc: A key and its value.
    seq:
      - id: key
        type: leb128
        doc: 0 sets the time, 1 the thread and 2 the core. Any other is a counter's key in captured.xml.
      - id: value
        type: leb128
        doc: A sample is as it was sent, with no multiplier.
  external:
    doc: The bytes of one channel.
    seq:
      - id: channel
        type: leb128
        doc: Arm NN's connection n has the channel -2 - n.
      - id: payload
        size-eos: true
        doc: >-
          A channel's first frame has "ARMNN_V1" and a line feed. Each later one is a whole packet
          from the target, which is its stream metadata, a timeline directory or timeline messages.
  leb128:
    doc: A signed LEB128 number, of at most 10 bytes.
    seq:
      - id: groups
        type: u1
        repeat: until
        repeat-until: _ < 0x80
        doc: Seven bits each, the lowest first. Bit 6 of the last is the sign.
    instances:
      small_value:
        value: groups[0]
        doc: The value, if it is from 0 to 63.
