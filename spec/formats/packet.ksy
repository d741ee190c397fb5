meta:
  id: packet
  title: Any packet, from either end
  license: MIT
  ks-version: '0.11'
  imports:
    - packet_header
    - empty_body
    - stream_metadata
    - counter_directory
    - periodic_counter_selection
    - per_job_counter_selection
    - timeline_directory
    - timeline_messages
    - periodic_counter_capture
    - per_job_counter_capture
  endian:
    switch-on: big_endian
    cases:
      true: be
      false: le
doc: A header and the body that it announces. A stream or a capture file is packets end to end.
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
  - id: len_thread_id
    type: u1
    doc: The size of a thread id, 4 or 8, from the latest timeline directory.
seq:
  - id: header
    type: packet_header(big_endian)
    doc: The packet's type and length.
  - id: sequence_number
    type: u4
    if: header.len_sequence_number != 0
    doc: Never sent by a conforming target (T-FRAME-RESERVED).
  - id: body
    size: header.len_body
    type:
      switch-on: packet_type
      cases:
        packet_types::stream_metadata: stream_metadata(big_endian)
        packet_types::connection_ack: empty_body
        packet_types::counter_directory: counter_directory(big_endian)
        packet_types::request_counter_directory: empty_body
        packet_types::periodic_counter_selection: periodic_counter_selection(big_endian)
        packet_types::per_job_counter_selection: per_job_counter_selection(big_endian)
        packet_types::activate_timeline: empty_body
        packet_types::deactivate_timeline: empty_body
        packet_types::timeline_directory: timeline_directory(big_endian)
        packet_types::timeline_messages: timeline_messages(big_endian, len_thread_id)
        packet_types::periodic_counter_capture: periodic_counter_capture(big_endian)
        packet_types::per_job_counter_capture_before: per_job_counter_capture(big_endian)
        packet_types::per_job_counter_capture_after: per_job_counter_capture(big_endian)
    doc: A reader skips the body of a type that it doesn't know (T-READ-UNKNOWN, H-READ-UNKNOWN).
instances:
  packet_type:
    value: header.family * 0x400 + header.packet_id
    enum: packet_types
    doc: The family and the id together, which are the upper half of the type word.
enums:
  packet_types:
    0x000: stream_metadata
    0x001: connection_ack
    0x002: counter_directory
    0x003: request_counter_directory
    0x004: periodic_counter_selection
    0x005: per_job_counter_selection
    0x006: activate_timeline
    0x007: deactivate_timeline
    0x400: timeline_directory
    0x401: timeline_messages
    0xc00: periodic_counter_capture
    0xc08: per_job_counter_capture_before
    0xc09: per_job_counter_capture_after
