# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO
import collections


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class TimelineDirectory(KaitaiStruct):
    """Declares the timeline's messages, which can't be read without it (T-TL-DIRECTORY-FIRST,
    T-TL-DECLARATIONS). Arm NN leaves off its last 4 bytes (T-TL-DIRECTORY-LENGTH), and a reader
    accepts both forms (H-TIMELINE).
    """
    SEQ_FIELDS = ["stream_version", "len_guid", "len_thread_id", "num_declarations", "declarations"]
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(TimelineDirectory, self).__init__(_io)
        self._parent = _parent
        self._root = _root or self
        self.big_endian = big_endian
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
        self._debug['stream_version']['start'] = self._io.pos()
        self.stream_version = self._io.read_u1()
        self._debug['stream_version']['end'] = self._io.pos()
        self._debug['len_guid']['start'] = self._io.pos()
        self.len_guid = self._io.read_u1()
        self._debug['len_guid']['end'] = self._io.pos()
        self._debug['len_thread_id']['start'] = self._io.pos()
        self.len_thread_id = self._io.read_u1()
        self._debug['len_thread_id']['end'] = self._io.pos()
        self._debug['num_declarations']['start'] = self._io.pos()
        self.num_declarations = self._io.read_u4le()
        self._debug['num_declarations']['end'] = self._io.pos()
        self._debug['declarations']['start'] = self._io.pos()
        self._debug['declarations']['arr'] = []
        self.declarations = []
        for i in range(self.num_declarations):
            self._debug['declarations']['arr'].append({'start': self._io.pos()})
            _t_declarations = TimelineDirectory.Declaration(self._io, self, self._root, self._is_le)
            try:
                _t_declarations._read()
            finally:
                self.declarations.append(_t_declarations)
            self._debug['declarations']['arr'][i]['end'] = self._io.pos()

        self._debug['declarations']['end'] = self._io.pos()

    def _read_be(self):
        self._debug['stream_version']['start'] = self._io.pos()
        self.stream_version = self._io.read_u1()
        self._debug['stream_version']['end'] = self._io.pos()
        self._debug['len_guid']['start'] = self._io.pos()
        self.len_guid = self._io.read_u1()
        self._debug['len_guid']['end'] = self._io.pos()
        self._debug['len_thread_id']['start'] = self._io.pos()
        self.len_thread_id = self._io.read_u1()
        self._debug['len_thread_id']['end'] = self._io.pos()
        self._debug['num_declarations']['start'] = self._io.pos()
        self.num_declarations = self._io.read_u4be()
        self._debug['num_declarations']['end'] = self._io.pos()
        self._debug['declarations']['start'] = self._io.pos()
        self._debug['declarations']['arr'] = []
        self.declarations = []
        for i in range(self.num_declarations):
            self._debug['declarations']['arr'].append({'start': self._io.pos()})
            _t_declarations = TimelineDirectory.Declaration(self._io, self, self._root, self._is_le)
            try:
                _t_declarations._read()
            finally:
                self.declarations.append(_t_declarations)
            self._debug['declarations']['arr'][i]['end'] = self._io.pos()

        self._debug['declarations']['end'] = self._io.pos()


    def _fetch_instances(self):
        pass
        for i in range(len(self.declarations)):
            pass
            self.declarations[i]._fetch_instances()


    class ClippedString(KaitaiStruct):
        """A string, of which the end of the body may cut off up to 4 bytes."""
        SEQ_FIELDS = ["len_terminated", "padded"]
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineDirectory.ClippedString, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/clipped_string")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['len_terminated']['start'] = self._io.pos()
            self.len_terminated = self._io.read_u4le()
            self._debug['len_terminated']['end'] = self._io.pos()
            if not self.len_terminated >= 1:
                raise kaitaistruct.ValidationLessThanError(1, self.len_terminated, self._io, u"/types/clipped_string/seq/0")
            self._debug['padded']['start'] = self._io.pos()
            self.padded = self._io.read_bytes((self._io.size() - self._io.pos() if self._io.size() - self._io.pos() < self.len_padded else self.len_padded))
            self._debug['padded']['end'] = self._io.pos()
            _ = self.padded
            if not self.len_padded - len(_) <= 4:
                raise kaitaistruct.ValidationExprError(self.padded, self._io, u"/types/clipped_string/seq/1")

        def _read_be(self):
            self._debug['len_terminated']['start'] = self._io.pos()
            self.len_terminated = self._io.read_u4be()
            self._debug['len_terminated']['end'] = self._io.pos()
            if not self.len_terminated >= 1:
                raise kaitaistruct.ValidationLessThanError(1, self.len_terminated, self._io, u"/types/clipped_string/seq/0")
            self._debug['padded']['start'] = self._io.pos()
            self.padded = self._io.read_bytes((self._io.size() - self._io.pos() if self._io.size() - self._io.pos() < self.len_padded else self.len_padded))
            self._debug['padded']['end'] = self._io.pos()
            _ = self.padded
            if not self.len_padded - len(_) <= 4:
                raise kaitaistruct.ValidationExprError(self.padded, self._io, u"/types/clipped_string/seq/1")


        def _fetch_instances(self):
            pass

        @property
        def len_padded(self):
            """How many bytes the whole string has after its length."""
            if hasattr(self, '_m_len_padded'):
                return self._m_len_padded

            self._m_len_padded = (self.len_terminated + 3) - (self.len_terminated + 3) % 4
            return getattr(self, '_m_len_padded', None)


    class Declaration(KaitaiStruct):
        """One kind of message."""
        SEQ_FIELDS = ["declaration_id", "name", "display_name", "argument_types", "argument_names"]
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineDirectory.Declaration, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/declaration")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['declaration_id']['start'] = self._io.pos()
            self.declaration_id = self._io.read_u4le()
            self._debug['declaration_id']['end'] = self._io.pos()
            self._debug['name']['start'] = self._io.pos()
            self.name = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.name._read()
            self._debug['name']['end'] = self._io.pos()
            self._debug['display_name']['start'] = self._io.pos()
            self.display_name = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.display_name._read()
            self._debug['display_name']['end'] = self._io.pos()
            self._debug['argument_types']['start'] = self._io.pos()
            self.argument_types = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.argument_types._read()
            self._debug['argument_types']['end'] = self._io.pos()
            self._debug['argument_names']['start'] = self._io.pos()
            self.argument_names = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.argument_names._read()
            self._debug['argument_names']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['declaration_id']['start'] = self._io.pos()
            self.declaration_id = self._io.read_u4be()
            self._debug['declaration_id']['end'] = self._io.pos()
            self._debug['name']['start'] = self._io.pos()
            self.name = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.name._read()
            self._debug['name']['end'] = self._io.pos()
            self._debug['display_name']['start'] = self._io.pos()
            self.display_name = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.display_name._read()
            self._debug['display_name']['end'] = self._io.pos()
            self._debug['argument_types']['start'] = self._io.pos()
            self.argument_types = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.argument_types._read()
            self._debug['argument_types']['end'] = self._io.pos()
            self._debug['argument_names']['start'] = self._io.pos()
            self.argument_names = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.argument_names._read()
            self._debug['argument_names']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            self.name._fetch_instances()
            self.display_name._fetch_instances()
            self.argument_types._fetch_instances()
            self.argument_names._fetch_instances()



