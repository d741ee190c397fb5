# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class PerJobCounterCapture(KaitaiStruct):
    """The values of the counters of a per-job selection."""
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(PerJobCounterCapture, self).__init__(_io)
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
        self.timestamp = self._io.read_u8le()
        self.object_id = self._io.read_u8le()
        self.samples = []
        i = 0
        while not self._io.is_eof():
            self.samples.append(PerJobCounterCapture.Sample(self._io, self, self._root, self._is_le))
            i += 1


    def _read_be(self):
        self.timestamp = self._io.read_u8be()
        self.object_id = self._io.read_u8be()
        self.samples = []
        i = 0
        while not self._io.is_eof():
            self.samples.append(PerJobCounterCapture.Sample(self._io, self, self._root, self._is_le))
            i += 1



    def _fetch_instances(self):
        pass
        for i in range(len(self.samples)):
            pass
            self.samples[i]._fetch_instances()


    class Sample(KaitaiStruct):
        """The value of one counter."""
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(PerJobCounterCapture.Sample, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/sample")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.uid = self._io.read_u2le()
            self.value = self._io.read_u4le()

        def _read_be(self):
            self.uid = self._io.read_u2be()
            self.value = self._io.read_u4be()


        def _fetch_instances(self):
            pass



