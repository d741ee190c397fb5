meta:
  id: periodic_counter_selection
  title: Periodic counter selection (0/4)
  license: MIT
  ks-version: '0.11'
  endian:
    switch-on: big_endian
    cases:
      true: be
      false: le
doc: |
  From the host, the counters to sample and how often. From the target, the echo that says what it
  will sample (T-SEL-ECHO). An empty body counts as period 0.
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
seq:
  - id: period
    -orig-id: capturePeriod
    type: u4
    if: not _io.eof
    doc: Microseconds between samples (T-SEL-PERIOD). 0 stops capture (T-SEL-STOP).
  - id: uids
    -orig-id: selectedCounterIds
    type: u2
    repeat: eos
    doc: The counters (T-SEL-FILTER, T-SEL-DISTINCT). No padding follows.
