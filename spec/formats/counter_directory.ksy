meta:
  id: counter_directory
  title: Counter directory (0/2)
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
  All that the target can count. The target sends it in answer to the ack (T-ACK-DIRECTORY) and to
  each request (T-DIR-REQUEST). Every table, record and string lies within the body
  (T-DIR-LAYOUT), and records come in any order. A word with two halves is one u32: two u16 fields
  would be wrong in one of the byte orders.
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
seq:
  - id: device_count_word
    -orig-id: device_records_count
    type: u4
    doc: The number of devices in the upper half, and zero in the lower.
  - id: ofs_devices
    -orig-id: device_records_pointer_table_offset
    type: u4
    doc: Where the device table is, from the start of the body.
  - id: counter_set_count_word
    -orig-id: counter_set_count
    type: u4
    doc: The number of counter sets in the upper half, and zero in the lower.
  - id: ofs_counter_sets
    -orig-id: counter_set_pointer_table_offset
    type: u4
    doc: Where the counter set table is, from the start of the body.
  - id: category_count_word
    -orig-id: categories_count
    type: u4
    doc: The number of categories in the upper half, and zero in the lower.
  - id: ofs_categories
    -orig-id: categories_pointer_table_offset
    type: u4
    doc: Where the category table is, from the start of the body.
instances:
  num_devices:
    value: (device_count_word >> 16) & 0xffff
    doc: The number of devices.
  num_counter_sets:
    value: (counter_set_count_word >> 16) & 0xffff
    doc: The number of counter sets.
  num_categories:
    value: (category_count_word >> 16) & 0xffff
    doc: The number of categories.
  devices:
    pos: ofs_devices
    type: device_pointer(ofs_devices)
    repeat: expr
    repeat-expr: num_devices
    doc: The device table.
  counter_sets:
    pos: ofs_counter_sets
    type: counter_set_pointer(ofs_counter_sets)
    repeat: expr
    repeat-expr: num_counter_sets
    doc: The counter set table.
  categories:
    pos: ofs_categories
    type: category_pointer(ofs_categories)
    repeat: expr
    repeat-expr: num_categories
    doc: The category table.
types:
  # Each `origin` is a u8, so that adding an offset to it can't wrap round in C++.
  device_pointer:
    doc: An entry of a device table.
    params:
      - id: origin
        type: u8
        doc: Where in the body the table starts.
    seq:
      - id: ofs_record
        type: u4
        doc: Where the record is, from the start of the table.
    instances:
      record:
        pos: origin + ofs_record
        type: device(origin + ofs_record)
        doc: The device.
  device:
    doc: A piece of hardware that counters belong to.
    params:
      - id: origin
        type: u8
        doc: Where in the body the record starts.
    seq:
      - id: uid_cores_word
        type: u4
        doc: The uid in the upper half, and the number of cores in the lower.
      - id: ofs_name
        -orig-id: name_offset
        type: u4
        doc: Where the name is, from the start of the record.
    instances:
      uid:
        value: (uid_cores_word >> 16) & 0xffff
        doc: From 1, and distinct among devices (T-DIR-UID-UNIQUE).
      cores:
        value: uid_cores_word & 0xffff
        doc: How many cores the device has.
      name:
        pos: origin + ofs_name
        type: padded_string(_root.big_endian)
        doc: A non-empty string (T-DIR-STRINGS).
  counter_set_pointer:
    doc: An entry of a counter set table.
    params:
      - id: origin
        type: u8
        doc: Where in the body the table starts.
    seq:
      - id: ofs_record
        type: u4
        doc: Where the record is, from the start of the table.
    instances:
      record:
        pos: origin + ofs_record
        type: counter_set(origin + ofs_record)
        doc: The counter set.
  counter_set:
    doc: Counters that compete for the same hardware.
    params:
      - id: origin
        type: u8
        doc: Where in the body the record starts.
    seq:
      - id: uid_count_word
        type: u4
        doc: The uid in the upper half, and the set's limit in the lower.
      - id: ofs_name
        -orig-id: name_offset
        type: u4
        doc: Where the name is, from the start of the record.
    instances:
      uid:
        value: (uid_count_word >> 16) & 0xffff
        doc: From 1, and distinct among sets (T-DIR-UID-UNIQUE).
      count:
        value: uid_count_word & 0xffff
        doc: How many of the set's uids can be selected at once, or 0 for no limit (T-SEL-FILTER).
      name:
        pos: origin + ofs_name
        type: padded_string(_root.big_endian)
        doc: Letters, digits and `_` (T-DIR-STRINGS).
  category_pointer:
    doc: An entry of a category table.
    params:
      - id: origin
        type: u8
        doc: Where in the body the table starts.
    seq:
      - id: ofs_record
        type: u4
        doc: Where the record is, from the start of the table.
    instances:
      record:
        pos: origin + ofs_record
        type: category(origin + ofs_record)
        doc: The category.
  category:
    doc: A named group of counters.
    params:
      - id: origin
        type: u8
        doc: Where in the body the record starts.
    seq:
      - id: count_word
        type: u4
        doc: The number of counter records in the upper half, and zero in the lower.
      - id: ofs_counters
        -orig-id: event_pointer_table_offset
        type: u4
        doc: Where the counter table is, from the start of the record.
      - id: ofs_name
        -orig-id: name_offset
        type: u4
        doc: Where the name is, from the start of the record.
    instances:
      num_counters:
        value: (count_word >> 16) & 0xffff
        doc: The number of counter records, which may be 0.
      counters:
        pos: origin + ofs_counters
        type: counter_pointer(origin + ofs_counters)
        repeat: expr
        repeat-expr: num_counters
        doc: The counter table.
      name:
        pos: origin + ofs_name
        type: padded_string(_root.big_endian)
        doc: Letters, digits and `_` (T-DIR-STRINGS), distinct among categories (T-DIR-NAME-UNIQUE).
  counter_pointer:
    doc: An entry of a counter table.
    params:
      - id: origin
        type: u8
        doc: Where in the body the table starts.
    seq:
      - id: ofs_record
        type: u4
        doc: Where the record is, from the start of the table.
    instances:
      record:
        pos: origin + ofs_record
        type: counter(origin + ofs_record)
        doc: The counter.
  counter:
    -orig-id: event_record
    doc: A counter. One that has a value per core has one record, which covers a range of uids.
    params:
      - id: origin
        type: u8
        doc: Where in the body the record starts.
    seq:
      - id: uids_word
        type: u4
        doc: The last uid in the upper half, and the first in the lower.
      - id: device_set_word
        type: u4
        doc: The device's uid in the upper half, and the set's in the lower.
      - id: class_interpolation_word
        type: u4
        doc: The class in the upper half, and the interpolation in the lower.
      - id: multiplier
        type: f8
        doc: What a host multiplies values by. Finite and not zero (T-DIR-VALUES).
      - id: ofs_name
        -orig-id: name_offset
        type: u4
        doc: Where the name is, from the start of the record.
      - id: ofs_description
        -orig-id: description_offset
        type: u4
        doc: Where the description is, from the start of the record.
      - id: ofs_units
        -orig-id: units_offset
        type: u4
        doc: Where the name of the units is, from the start of the record. 0 for none.
    instances:
      uid:
        value: uids_word & 0xffff
        doc: The first uid. Ranges don't overlap (T-DIR-UID-UNIQUE).
      max_uid:
        value: (uids_word >> 16) & 0xffff
        doc: The last uid, which is not below the first (T-DIR-CORES).
      device_uid:
        value: (device_set_word >> 16) & 0xffff
        doc: A declared device, or 0 for none (T-DIR-REFERENCES).
      counter_set_uid:
        value: device_set_word & 0xffff
        doc: A declared counter set, or 0 for none (T-DIR-REFERENCES).
      counter_class:
        value: (class_interpolation_word >> 16) & 0xffff
        doc: 0 for the change since the last sample, 1 for an absolute value (T-DIR-VALUES).
      interpolation:
        value: class_interpolation_word & 0xffff
        doc: 0 for linear, 1 for step (T-DIR-VALUES).
      name:
        pos: origin + ofs_name
        type: padded_string(_root.big_endian)
        doc: A non-empty string (T-DIR-STRINGS), distinct in its category (T-DIR-NAME-UNIQUE).
      description:
        pos: origin + ofs_description
        type: padded_string(_root.big_endian)
        doc: A non-empty string (T-DIR-STRINGS).
      units:
        pos: origin + ofs_units
        type: padded_string(_root.big_endian)
        if: ofs_units != 0
        doc: Letters, digits and `_` (T-DIR-STRINGS).
