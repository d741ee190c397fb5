# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO
from . import padded_string
import collections


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class TimelineMessages(KaitaiStruct):
    """Whole messages, end to end (T-TL-LAYOUT), as a conforming timeline directory declares them. They
    carry no length, so this parser stops at a further declared message (T-TL-DECLARATIONS), and gives
    the bytes from there on as `rest`. That message, or one that the directory declares in any other
    way, is read as a `declared_message`. An undeclared id makes the rest of the packet unreadable.
    """
    SEQ_FIELDS = ["messages"]
    def __init__(self, big_endian, len_thread_id, _io, _parent=None, _root=None):
        super(TimelineMessages, self).__init__(_io)
        self._parent = _parent
        self._root = _root or self
        self.big_endian = big_endian
        self.len_thread_id = len_thread_id
        self._debug = collections.defaultdict(dict)

    def _read(self):
        _on = self.big_endian
        if _on == True:
            pass
            self._is_le = False
        elif _on == False:
            pass
            self._is_le = True
        if not hasattr(self, '_is_le'):
            raise kaitaistruct.UndecidedEndiannessError("/")
        elif self._is_le == True:
            self._read_le()
        elif self._is_le == False:
            self._read_be()

    def _read_le(self):
        self._debug['messages']['start'] = self._io.pos()
        self._debug['messages']['arr'] = []
        self.messages = []
        i = 0
        while not self._io.is_eof():
            self._debug['messages']['arr'].append({'start': self._io.pos()})
            _t_messages = TimelineMessages.Message(self.big_endian, self.len_thread_id, self._io, self, self._root, self._is_le)
            try:
                _t_messages._read()
            finally:
                self.messages.append(_t_messages)
            self._debug['messages']['arr'][len(self.messages) - 1]['end'] = self._io.pos()
            i += 1

        self._debug['messages']['end'] = self._io.pos()

    def _read_be(self):
        self._debug['messages']['start'] = self._io.pos()
        self._debug['messages']['arr'] = []
        self.messages = []
        i = 0
        while not self._io.is_eof():
            self._debug['messages']['arr'].append({'start': self._io.pos()})
            _t_messages = TimelineMessages.Message(self.big_endian, self.len_thread_id, self._io, self, self._root, self._is_le)
            try:
                _t_messages._read()
            finally:
                self.messages.append(_t_messages)
            self._debug['messages']['arr'][len(self.messages) - 1]['end'] = self._io.pos()
            i += 1

        self._debug['messages']['end'] = self._io.pos()


    def _fetch_instances(self):
        pass
        for i in range(len(self.messages)):
            pass
            self.messages[i]._fetch_instances()


    class Entity(KaitaiStruct):
        """Id 1 declares a thing, such as a network or a layer. Declaring it again is normal."""
        SEQ_FIELDS = ["guid"]
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.Entity, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/entity")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['guid']['start'] = self._io.pos()
            self.guid = self._io.read_u8le()
            self._debug['guid']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['guid']['start'] = self._io.pos()
            self.guid = self._io.read_u8be()
            self._debug['guid']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass


    class Event(KaitaiStruct):
        """Id 4 declares a moment."""
        SEQ_FIELDS = ["timestamp", "thread_id", "guid"]
        def __init__(self, len_thread_id, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.Event, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.len_thread_id = len_thread_id
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/event")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['timestamp']['start'] = self._io.pos()
            self.timestamp = self._io.read_u8le()
            self._debug['timestamp']['end'] = self._io.pos()
            self._debug['thread_id']['start'] = self._io.pos()
            _on = self.len_thread_id
            if _on == 4:
                pass
                self.thread_id = self._io.read_u4le()
            elif _on == 8:
                pass
                self.thread_id = self._io.read_u8le()
            self._debug['thread_id']['end'] = self._io.pos()
            self._debug['guid']['start'] = self._io.pos()
            self.guid = self._io.read_u8le()
            self._debug['guid']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['timestamp']['start'] = self._io.pos()
            self.timestamp = self._io.read_u8be()
            self._debug['timestamp']['end'] = self._io.pos()
            self._debug['thread_id']['start'] = self._io.pos()
            _on = self.len_thread_id
            if _on == 4:
                pass
                self.thread_id = self._io.read_u4be()
            elif _on == 8:
                pass
                self.thread_id = self._io.read_u8be()
            self._debug['thread_id']['end'] = self._io.pos()
            self._debug['guid']['start'] = self._io.pos()
            self.guid = self._io.read_u8be()
            self._debug['guid']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            _on = self.len_thread_id
            if _on == 4:
                pass
            elif _on == 8:
                pass


    class EventClass(KaitaiStruct):
        """Id 2 declares a kind of event."""
        SEQ_FIELDS = ["guid", "name_guid"]
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.EventClass, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/event_class")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['guid']['start'] = self._io.pos()
            self.guid = self._io.read_u8le()
            self._debug['guid']['end'] = self._io.pos()
            self._debug['name_guid']['start'] = self._io.pos()
            self.name_guid = self._io.read_u8le()
            self._debug['name_guid']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['guid']['start'] = self._io.pos()
            self.guid = self._io.read_u8be()
            self._debug['guid']['end'] = self._io.pos()
            self._debug['name_guid']['start'] = self._io.pos()
            self.name_guid = self._io.read_u8be()
            self._debug['name_guid']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass


    class Label(KaitaiStruct):
        """Id 0 gives a text a GUID. Declaring it again with the same text is normal."""
        SEQ_FIELDS = ["guid", "text"]
        def __init__(self, big_endian, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.Label, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.big_endian = big_endian
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/label")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['guid']['start'] = self._io.pos()
            self.guid = self._io.read_u8le()
            self._debug['guid']['end'] = self._io.pos()
            self._debug['text']['start'] = self._io.pos()
            self.text = padded_string.PaddedString(self.big_endian, self._io)
            self.text._read()
            self._debug['text']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['guid']['start'] = self._io.pos()
            self.guid = self._io.read_u8be()
            self._debug['guid']['end'] = self._io.pos()
            self._debug['text']['start'] = self._io.pos()
            self.text = padded_string.PaddedString(self.big_endian, self._io)
            self.text._read()
            self._debug['text']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            self.text._fetch_instances()


    class Message(KaitaiStruct):
        """One message."""
        SEQ_FIELDS = ["declaration_id", "arguments", "rest"]
        def __init__(self, big_endian, len_thread_id, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.Message, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.big_endian = big_endian
            self.len_thread_id = len_thread_id
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/message")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['declaration_id']['start'] = self._io.pos()
            self.declaration_id = self._io.read_u4le()
            self._debug['declaration_id']['end'] = self._io.pos()
            self._debug['arguments']['start'] = self._io.pos()
            _on = self.declaration_id
            if _on == 0:
                pass
                self.arguments = TimelineMessages.Label(self.big_endian, self._io, self, self._root, self._is_le)
                self.arguments._read()
            elif _on == 1:
                pass
                self.arguments = TimelineMessages.Entity(self._io, self, self._root, self._is_le)
                self.arguments._read()
            elif _on == 2:
                pass
                self.arguments = TimelineMessages.EventClass(self._io, self, self._root, self._is_le)
                self.arguments._read()
            elif _on == 3:
                pass
                self.arguments = TimelineMessages.Relationship(self._io, self, self._root, self._is_le)
                self.arguments._read()
            elif _on == 4:
                pass
                self.arguments = TimelineMessages.Event(self.len_thread_id, self._io, self, self._root, self._is_le)
                self.arguments._read()
            self._debug['arguments']['end'] = self._io.pos()
            if self.declaration_id > 4:
                pass
                self._debug['rest']['start'] = self._io.pos()
                self.rest = self._io.read_bytes_full()
                self._debug['rest']['end'] = self._io.pos()


        def _read_be(self):
            self._debug['declaration_id']['start'] = self._io.pos()
            self.declaration_id = self._io.read_u4be()
            self._debug['declaration_id']['end'] = self._io.pos()
            self._debug['arguments']['start'] = self._io.pos()
            _on = self.declaration_id
            if _on == 0:
                pass
                self.arguments = TimelineMessages.Label(self.big_endian, self._io, self, self._root, self._is_le)
                self.arguments._read()
            elif _on == 1:
                pass
                self.arguments = TimelineMessages.Entity(self._io, self, self._root, self._is_le)
                self.arguments._read()
            elif _on == 2:
                pass
                self.arguments = TimelineMessages.EventClass(self._io, self, self._root, self._is_le)
                self.arguments._read()
            elif _on == 3:
                pass
                self.arguments = TimelineMessages.Relationship(self._io, self, self._root, self._is_le)
                self.arguments._read()
            elif _on == 4:
                pass
                self.arguments = TimelineMessages.Event(self.len_thread_id, self._io, self, self._root, self._is_le)
                self.arguments._read()
            self._debug['arguments']['end'] = self._io.pos()
            if self.declaration_id > 4:
                pass
                self._debug['rest']['start'] = self._io.pos()
                self.rest = self._io.read_bytes_full()
                self._debug['rest']['end'] = self._io.pos()



        def _fetch_instances(self):
            pass
            _on = self.declaration_id
            if _on == 0:
                pass
                self.arguments._fetch_instances()
            elif _on == 1:
                pass
                self.arguments._fetch_instances()
            elif _on == 2:
                pass
                self.arguments._fetch_instances()
            elif _on == 3:
                pass
                self.arguments._fetch_instances()
            elif _on == 4:
                pass
                self.arguments._fetch_instances()
            if self.declaration_id > 4:
                pass



    class Relationship(KaitaiStruct):
        """Id 3 links two things."""
        SEQ_FIELDS = ["link_type", "guid", "head", "tail", "attribute"]
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.Relationship, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/relationship")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['link_type']['start'] = self._io.pos()
            self.link_type = self._io.read_u4le()
            self._debug['link_type']['end'] = self._io.pos()
            self._debug['guid']['start'] = self._io.pos()
            self.guid = self._io.read_u8le()
            self._debug['guid']['end'] = self._io.pos()
            self._debug['head']['start'] = self._io.pos()
            self.head = self._io.read_u8le()
            self._debug['head']['end'] = self._io.pos()
            self._debug['tail']['start'] = self._io.pos()
            self.tail = self._io.read_u8le()
            self._debug['tail']['end'] = self._io.pos()
            self._debug['attribute']['start'] = self._io.pos()
            self.attribute = self._io.read_u8le()
            self._debug['attribute']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['link_type']['start'] = self._io.pos()
            self.link_type = self._io.read_u4be()
            self._debug['link_type']['end'] = self._io.pos()
            self._debug['guid']['start'] = self._io.pos()
            self.guid = self._io.read_u8be()
            self._debug['guid']['end'] = self._io.pos()
            self._debug['head']['start'] = self._io.pos()
            self.head = self._io.read_u8be()
            self._debug['head']['end'] = self._io.pos()
            self._debug['tail']['start'] = self._io.pos()
            self.tail = self._io.read_u8be()
            self._debug['tail']['end'] = self._io.pos()
            self._debug['attribute']['start'] = self._io.pos()
            self.attribute = self._io.read_u8be()
            self._debug['attribute']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass



