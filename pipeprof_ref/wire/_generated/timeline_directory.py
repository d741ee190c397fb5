# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class TimelineDirectory(KaitaiStruct):
    """Declares the timeline's messages, which can't be read without it (T-TL-DIRECTORY-FIRST,
    T-TL-DECLARATIONS). Arm NN leaves off its last 4 bytes (T-TL-DIRECTORY-LENGTH), and a reader
    accepts both forms (H-TIMELINE).
    """
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(TimelineDirectory, self).__init__(_io)
        self._parent = _parent
        self._root = _root or self
        self.big_endian = big_endian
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
        self.stream_version = self._io.read_u1()
        self.len_guid = self._io.read_u1()
        self.len_thread_id = self._io.read_u1()
        self.num_declarations = self._io.read_u4le()
        self.declarations = []
        for i in range(self.num_declarations):
            self.declarations.append(TimelineDirectory.Declaration(self._io, self, self._root, self._is_le))


    def _read_be(self):
        self.stream_version = self._io.read_u1()
        self.len_guid = self._io.read_u1()
        self.len_thread_id = self._io.read_u1()
        self.num_declarations = self._io.read_u4be()
        self.declarations = []
        for i in range(self.num_declarations):
            self.declarations.append(TimelineDirectory.Declaration(self._io, self, self._root, self._is_le))



    def _fetch_instances(self):
        pass
        for i in range(len(self.declarations)):
            pass
            self.declarations[i]._fetch_instances()


    class ClippedString(KaitaiStruct):
        """A string, of which the end of the body may cut off up to 4 bytes."""
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineDirectory.ClippedString, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/clipped_string")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.len_terminated = self._io.read_u4le()
            if not self.len_terminated >= 1:
                raise kaitaistruct.ValidationLessThanError(1, self.len_terminated, self._io, u"/types/clipped_string/seq/0")
            self.padded = self._io.read_bytes((self._io.size() - self._io.pos() if self._io.size() - self._io.pos() < self.len_padded else self.len_padded))
            _ = self.padded
            if not self.len_padded - len(_) <= 4:
                raise kaitaistruct.ValidationExprError(self.padded, self._io, u"/types/clipped_string/seq/1")

        def _read_be(self):
            self.len_terminated = self._io.read_u4be()
            if not self.len_terminated >= 1:
                raise kaitaistruct.ValidationLessThanError(1, self.len_terminated, self._io, u"/types/clipped_string/seq/0")
            self.padded = self._io.read_bytes((self._io.size() - self._io.pos() if self._io.size() - self._io.pos() < self.len_padded else self.len_padded))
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
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(TimelineDirectory.Declaration, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/declaration")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.declaration_id = self._io.read_u4le()
            self.name = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.display_name = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.argument_types = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.argument_names = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)

        def _read_be(self):
            self.declaration_id = self._io.read_u4be()
            self.name = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.display_name = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.argument_types = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)
            self.argument_names = TimelineDirectory.ClippedString(self._io, self, self._root, self._is_le)


        def _fetch_instances(self):
            pass
            self.name._fetch_instances()
            self.display_name._fetch_instances()
            self.argument_types._fetch_instances()
            self.argument_names._fetch_instances()



