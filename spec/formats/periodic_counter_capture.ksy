meta:
  id: periodic_counter_capture
  title: Periodic counter capture (3/0)
  license: MIT
  ks-version: '0.11'
  endian:
    switch-on: big_endian
    cases:
      true: be
      false: le
doc: The values of some or all of the selected counters at one time.
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
seq:
  - id: timestamp
    type: u8
    doc: Nanoseconds of a monotonic clock (T-CAP-CLOCK), in order for each counter (T-CAP-ORDER).
  - id: samples
    type: sample
    repeat: eos
    doc: The values, 6 bytes each, with no padding (T-CAP-LAYOUT).
types:
  sample:
    doc: The value of one counter.
    seq:
      - id: uid
        type: u2
        doc: A selected counter (T-CAP-SELECTED).
      - id: value
        type: u4
        doc: The change since the last sample (T-CAP-DELTA) or the current value (T-CAP-ABSOLUTE).
