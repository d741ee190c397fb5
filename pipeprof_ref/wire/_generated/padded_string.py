# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class PaddedString(KaitaiStruct):
    """The text format of the counter directory and the timeline. It fills whole 32-bit words."""
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(PaddedString, self).__init__(_io)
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
        self.len_terminated = self._io.read_u4le()
        if not self.len_terminated >= 1:
            raise kaitaistruct.ValidationLessThanError(1, self.len_terminated, self._io, u"/seq/0")
        self.characters = self._io.read_bytes(self.len_terminated - 1)
        self.padding = self._io.read_bytes(4 - (self.len_terminated - 1) % 4)
        _ = self.padding
        if not KaitaiStream.byte_array_max(_) == 0:
            raise kaitaistruct.ValidationExprError(self.padding, self._io, u"/seq/2")

    def _read_be(self):
        self.len_terminated = self._io.read_u4be()
        if not self.len_terminated >= 1:
            raise kaitaistruct.ValidationLessThanError(1, self.len_terminated, self._io, u"/seq/0")
        self.characters = self._io.read_bytes(self.len_terminated - 1)
        self.padding = self._io.read_bytes(4 - (self.len_terminated - 1) % 4)
        _ = self.padding
        if not KaitaiStream.byte_array_max(_) == 0:
            raise kaitaistruct.ValidationExprError(self.padding, self._io, u"/seq/2")


    def _fetch_instances(self):
        pass


