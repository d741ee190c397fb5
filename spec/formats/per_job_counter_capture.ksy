meta:
  id: per_job_counter_capture
  title: Per-job counter capture (3/8 before the job, 3/9 after it)
  license: MIT
  ks-version: '0.11'
  endian:
    switch-on: big_endian
    cases:
      true: be
      false: le
doc: The values of the counters of a per-job selection.
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
seq:
  - id: timestamp
    type: u8
    doc: Nanoseconds of a monotonic clock.
  - id: object_id
    type: u8
    doc: The job.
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
        doc: A counter of the per-job selection.
      - id: value
        type: u4
        doc: The value.
