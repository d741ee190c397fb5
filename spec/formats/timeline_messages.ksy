meta:
  id: timeline_messages
  title: Timeline messages (1/1)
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
  Whole messages, end to end (T-TL-LAYOUT), as a conforming timeline directory declares them. They
  carry no length, so this parser stops at a further declared message (T-TL-DECLARATIONS), and gives
  the bytes from there on as `rest`. That message, or one that the directory declares in any other
  way, is read as a `declared_message`. An undeclared id makes the rest of the packet unreadable.
params:
  - id: big_endian
    type: bool
    doc: The byte order, which the magic number in the stream metadata reveals.
  - id: len_thread_id
    type: u1
    doc: The size of a thread id, 4 or 8, from the latest timeline directory.
seq:
  - id: messages
    type: message(big_endian, len_thread_id)
    repeat: eos
    doc: The messages.
types:
  message:
    doc: One message.
    params:
      - id: big_endian
        type: bool
        doc: The byte order.
      - id: len_thread_id
        type: u1
        doc: The size of a thread id.
    seq:
      - id: declaration_id
        -orig-id: decl_id
        type: u4
        doc: The kind of message.
      - id: arguments
        type:
          switch-on: declaration_id.as<s4>  # Java can't switch on the long that holds a u4.
          cases:
            0: label(big_endian)
            1: entity
            2: event_class
            3: relationship
            4: event(len_thread_id)
        doc: What one of the five specified kinds declares.
      - id: rest
        size-eos: true
        if: declaration_id > 4
        doc: |
          After any other id, the rest of the packet. Only the timeline directory says where this
          message ends, so a reader goes back to its id and reads it as a `declared_message`.
  label:
    -orig-id: declareLabel
    doc: Id 0 gives a text a GUID. Declaring it again with the same text is normal.
    params:
      - id: big_endian
        type: bool
        doc: The byte order.
    seq:
      - id: guid
        type: u8
        doc: Bit 63 is set (T-TL-GUID-RANGE). One GUID has one text (T-TL-GUID-UNIQUE).
      - id: text
        -orig-id: value
        type: padded_string(big_endian)
        doc: The text.
  entity:
    -orig-id: declareEntity
    doc: Id 1 declares a thing, such as a network or a layer. Declaring it again is normal.
    seq:
      - id: guid
        type: u8
        doc: Below 2^63 (T-TL-GUID-RANGE). 0 is a real entity.
  event_class:
    -orig-id: declareEventClass
    doc: Id 2 declares a kind of event.
    seq:
      - id: guid
        type: u8
        doc: Bit 63 is set (T-TL-GUID-RANGE), and it differs from the GUID of its name.
      - id: name_guid
        -orig-id: nameGuid
        type: u8
        doc: The label that names it (T-TL-REFERENCES).
  relationship:
    -orig-id: declareRelationship
    doc: Id 3 links two things.
    seq:
      - id: link_type
        -orig-id: relationshipType
        type: u4
        doc: 0 retention, 1 execution, 2 data, 3 label (T-TL-LAYOUT).
      - id: guid
        -orig-id: relationshipGuid
        type: u8
        doc: The link's own GUID, below 2^63 (T-TL-GUID-RANGE).
      - id: head
        -orig-id: headGuid
        type: u8
        doc: What the link is about (T-TL-REFERENCES).
      - id: tail
        -orig-id: tailGuid
        type: u8
        doc: What it links that to (T-TL-REFERENCES).
      - id: attribute
        -orig-id: attributeGuid
        type: u8
        doc: The label or event class that gives the link its meaning, or 0 for none.
  event:
    -orig-id: declareEvent
    doc: Id 4 declares a moment.
    params:
      - id: len_thread_id
        type: u1
        doc: The size of a thread id.
    seq:
      - id: timestamp
        type: u8
        doc: Nanoseconds of the clock that stamps the captures (T-TL-LIFETIME).
      - id: thread_id
        -orig-id: threadId
        type:
          switch-on: len_thread_id
          cases:
            4: u4
            8: u8
        doc: The thread on which it happened.
      - id: guid
        -orig-id: eventGuid
        type: u8
        doc: Below 2^63 (T-TL-GUID-RANGE).
