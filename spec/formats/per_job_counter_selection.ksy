meta:
  id: per_job_counter_selection
  title: Per-job counter selection (0/5)
  license: MIT
  ks-version: '0.11'
  endian:
    switch-on: big_endian
    cases:
      true: be
      false: le
doc: |
  The counters to sample around one job. The body may be empty. A target may ignore it or echo it
  (T-SEL-PER-JOB).
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
seq:
  - id: object_id
    type: u8
    if: not _io.eof
    doc: The job.
  - id: uids
    type: u2
    repeat: eos
    doc: The counters. No padding follows.
