# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class PerJobCounterSelection(KaitaiStruct):
    """The counters to sample around one job. The body may be empty. A target may ignore it or echo it
    (T-SEL-PER-JOB).
    """
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(PerJobCounterSelection, self).__init__(_io)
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
        if (not (self._io.is_eof())):
            pass
            self.object_id = self._io.read_u8le()

        self.uids = []
        i = 0
        while not self._io.is_eof():
            self.uids.append(self._io.read_u2le())
            i += 1


    def _read_be(self):
        if (not (self._io.is_eof())):
            pass
            self.object_id = self._io.read_u8be()

        self.uids = []
        i = 0
        while not self._io.is_eof():
            self.uids.append(self._io.read_u2be())
            i += 1



    def _fetch_instances(self):
        pass
        if (not (self._io.is_eof())):
            pass

        for i in range(len(self.uids)):
            pass



