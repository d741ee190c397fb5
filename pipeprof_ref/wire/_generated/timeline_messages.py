# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO
from . import padded_string


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class TimelineMessages(KaitaiStruct):
    """Whole messages, end to end (T-TL-LAYOUT), as a conforming timeline directory declares them. They
    carry no length, so this parser stops at a further declared message (T-TL-DECLARATIONS), and gives
    the bytes from there on as `rest`. That message, or one that the directory declares in any other
    way, is read as a `declared_message`. An undeclared id makes the rest of the packet unreadable.
    """
    def __init__(self, big_endian, len_thread_id, _io, _parent=None, _root=None):
        super(TimelineMessages, self).__init__(_io)
        self._parent = _parent
        self._root = _root or self
        self.big_endian = big_endian
        self.len_thread_id = len_thread_id
        self._read()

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
        self.messages = []
        i = 0
        while not self._io.is_eof():
            self.messages.append(TimelineMessages.Message(self.big_endian, self.len_thread_id, self._io, self, self._root, self._is_le))
            i += 1


    def _read_be(self):
        self.messages = []
        i = 0
        while not self._io.is_eof():
            self.messages.append(TimelineMessages.Message(self.big_endian, self.len_thread_id, self._io, self, self._root, self._is_le))
            i += 1



    def _fetch_instances(self):
        pass
        for i in range(len(self.messages)):
            pass
            self.messages[i]._fetch_instances()


    class Entity(KaitaiStruct):
        """Id 1 declares a thing, such as a network or a layer. Declaring it again is normal."""
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.Entity, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/entity")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.guid = self._io.read_u8le()

        def _read_be(self):
            self.guid = self._io.read_u8be()


        def _fetch_instances(self):
            pass


    class Event(KaitaiStruct):
        """Id 4 declares a moment."""
        def __init__(self, len_thread_id, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.Event, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.len_thread_id = len_thread_id
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/event")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.timestamp = self._io.read_u8le()
            _on = self.len_thread_id
            if _on == 4:
                pass
                self.thread_id = self._io.read_u4le()
            elif _on == 8:
                pass
                self.thread_id = self._io.read_u8le()
            self.guid = self._io.read_u8le()

        def _read_be(self):
            self.timestamp = self._io.read_u8be()
            _on = self.len_thread_id
            if _on == 4:
                pass
                self.thread_id = self._io.read_u4be()
            elif _on == 8:
                pass
                self.thread_id = self._io.read_u8be()
            self.guid = self._io.read_u8be()


        def _fetch_instances(self):
            pass
            _on = self.len_thread_id
            if _on == 4:
                pass
            elif _on == 8:
                pass


    class EventClass(KaitaiStruct):
        """Id 2 declares a kind of event."""
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.EventClass, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/event_class")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.guid = self._io.read_u8le()
            self.name_guid = self._io.read_u8le()

        def _read_be(self):
            self.guid = self._io.read_u8be()
            self.name_guid = self._io.read_u8be()


        def _fetch_instances(self):
            pass


    class Label(KaitaiStruct):
        """Id 0 gives a text a GUID. Declaring it again with the same text is normal."""
        def __init__(self, big_endian, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.Label, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.big_endian = big_endian
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/label")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.guid = self._io.read_u8le()
            self.text = padded_string.PaddedString(self.big_endian, self._io)

        def _read_be(self):
            self.guid = self._io.read_u8be()
            self.text = padded_string.PaddedString(self.big_endian, self._io)


        def _fetch_instances(self):
            pass
            self.text._fetch_instances()


    class Message(KaitaiStruct):
        """One message."""
        def __init__(self, big_endian, len_thread_id, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.Message, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.big_endian = big_endian
            self.len_thread_id = len_thread_id
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/message")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.declaration_id = self._io.read_u4le()
            _on = self.declaration_id
            if _on == 0:
                pass
                self.arguments = TimelineMessages.Label(self.big_endian, self._io, self, self._root, self._is_le)
            elif _on == 1:
                pass
                self.arguments = TimelineMessages.Entity(self._io, self, self._root, self._is_le)
            elif _on == 2:
                pass
                self.arguments = TimelineMessages.EventClass(self._io, self, self._root, self._is_le)
            elif _on == 3:
                pass
                self.arguments = TimelineMessages.Relationship(self._io, self, self._root, self._is_le)
            elif _on == 4:
                pass
                self.arguments = TimelineMessages.Event(self.len_thread_id, self._io, self, self._root, self._is_le)
            if self.declaration_id > 4:
                pass
                self.rest = self._io.read_bytes_full()


        def _read_be(self):
            self.declaration_id = self._io.read_u4be()
            _on = self.declaration_id
            if _on == 0:
                pass
                self.arguments = TimelineMessages.Label(self.big_endian, self._io, self, self._root, self._is_le)
            elif _on == 1:
                pass
                self.arguments = TimelineMessages.Entity(self._io, self, self._root, self._is_le)
            elif _on == 2:
                pass
                self.arguments = TimelineMessages.EventClass(self._io, self, self._root, self._is_le)
            elif _on == 3:
                pass
                self.arguments = TimelineMessages.Relationship(self._io, self, self._root, self._is_le)
            elif _on == 4:
                pass
                self.arguments = TimelineMessages.Event(self.len_thread_id, self._io, self, self._root, self._is_le)
            if self.declaration_id > 4:
                pass
                self.rest = self._io.read_bytes_full()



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
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineMessages.Relationship, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/relationship")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.link_type = self._io.read_u4le()
            self.guid = self._io.read_u8le()
            self.head = self._io.read_u8le()
            self.tail = self._io.read_u8le()
            self.attribute = self._io.read_u8le()

        def _read_be(self):
            self.link_type = self._io.read_u4be()
            self.guid = self._io.read_u8be()
            self.head = self._io.read_u8be()
            self.tail = self._io.read_u8be()
            self.attribute = self._io.read_u8be()


        def _fetch_instances(self):
            pass



