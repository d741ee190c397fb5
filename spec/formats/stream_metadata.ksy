meta:
  id: stream_metadata
  title: Stream metadata (0/0)
  license: MIT
  ks-version: '0.11'
  endian:
    switch-on: big_endian
    cases:
      true: be
      false: le
doc: |
  The target's first packet (T-META-FIRST), repeated until the host acknowledges it. Offsets count
  from the start of the body, so each is at least 40 (T-META-LAYOUT). Texts are NUL-terminated
  ASCII with no length and no padding, so the version table can be unaligned.
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
seq:
  - id: magic
    -orig-id: pipe_magic
    type: u4
    doc: 0x45495434, in the byte order of the whole connection (T-META-MAGIC).
  - id: version
    -orig-id: stream_metadata_version
    type: version_word
    doc: The protocol's version, 1.0.0 (T-META-VERSION).
  - id: max_len_body
    -orig-id: max_data_length
    type: u4
    doc: The longest body that the target will send (T-FRAME-MAX-LENGTH).
  - id: pid
    type: u4
    doc: The target's process id (T-META-PID).
  - id: ofs_info
    -orig-id: offset_info
    type: u4
    doc: Where the description of the target is.
  - id: ofs_hardware_version
    -orig-id: offset_hw_version
    type: u4
    doc: Where the hardware version is.
  - id: ofs_software_version
    -orig-id: offset_sw_version
    type: u4
    doc: Where the software version is.
  - id: ofs_process_name
    -orig-id: offset_process_name
    type: u4
    doc: Where the process name is.
  - id: ofs_version_table
    -orig-id: offset_packet_version_table
    type: u4
    doc: Where the version table is.
  - id: reserved
    type: u4
    doc: Zero (T-META-LAYOUT).
instances:
  info:
    pos: ofs_info
    terminator: 0
    if: ofs_info != 0
    doc: A description of the target. An empty text is a lone NUL; only old dialects use offset 0.
  hardware_version:
    pos: ofs_hardware_version
    terminator: 0
    if: ofs_hardware_version != 0
    doc: Free text about the hardware.
  software_version:
    pos: ofs_software_version
    terminator: 0
    if: ofs_software_version != 0
    doc: Free text about the software.
  process_name:
    pos: ofs_process_name
    terminator: 0
    if: ofs_process_name != 0
    doc: The name of the process, in at most 60 characters.
  version_table:
    pos: ofs_version_table
    type: version_list
    doc: Every packet type that the target sends, with its version (T-META-TABLE).
types:
  version_word:
    doc: A version, packed into one u32.
    seq:
      - id: word
        type: u4
        doc: Major in bits 22-31, minor in bits 12-21, patch in bits 0-11.
    instances:
      major:
        value: (word >> 22) & 0x3ff
        doc: The only part that a reader can rely on.
      minor:
        value: (word >> 12) & 0x3ff
        doc: The minor version.
      patch:
        value: word & 0xfff
        doc: The patch level.
  version_list:
    doc: The version table.
    seq:
      - id: count_word
        type: u4
        doc: The number of entries in the upper half, and zero in the lower.
      - id: entries
        type: version_entry
        repeat: expr
        repeat-expr: num_entries
        doc: Listing 1/0 and 1/1 here is how a target offers the timeline.
    instances:
      num_entries:
        value: (count_word >> 16) & 0xffff
        doc: The number of entries.
  version_entry:
    doc: One packet type and its version.
    seq:
      - id: type_word
        type: u4
        doc: The first word of that type's header.
      - id: version
        type: version_word
        doc: The major version is 1 (T-META-TABLE).
