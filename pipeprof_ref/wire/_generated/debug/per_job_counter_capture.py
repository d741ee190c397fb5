# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO
import collections


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class PerJobCounterCapture(KaitaiStruct):
    """The values of the counters of a per-job selection."""
    SEQ_FIELDS = ["timestamp", "object_id", "samples"]
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(PerJobCounterCapture, self).__init__(_io)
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
        self._debug['timestamp']['start'] = self._io.pos()
        self.timestamp = self._io.read_u8le()
        self._debug['timestamp']['end'] = self._io.pos()
        self._debug['object_id']['start'] = self._io.pos()
        self.object_id = self._io.read_u8le()
        self._debug['object_id']['end'] = self._io.pos()
        self._debug['samples']['start'] = self._io.pos()
        self._debug['samples']['arr'] = []
        self.samples = []
        i = 0
        while not self._io.is_eof():
            self._debug['samples']['arr'].append({'start': self._io.pos()})
            _t_samples = PerJobCounterCapture.Sample(self._io, self, self._root, self._is_le)
            try:
                _t_samples._read()
            finally:
                self.samples.append(_t_samples)
            self._debug['samples']['arr'][len(self.samples) - 1]['end'] = self._io.pos()
            i += 1

        self._debug['samples']['end'] = self._io.pos()

    def _read_be(self):
        self._debug['timestamp']['start'] = self._io.pos()
        self.timestamp = self._io.read_u8be()
        self._debug['timestamp']['end'] = self._io.pos()
        self._debug['object_id']['start'] = self._io.pos()
        self.object_id = self._io.read_u8be()
        self._debug['object_id']['end'] = self._io.pos()
        self._debug['samples']['start'] = self._io.pos()
        self._debug['samples']['arr'] = []
        self.samples = []
        i = 0
        while not self._io.is_eof():
            self._debug['samples']['arr'].append({'start': self._io.pos()})
            _t_samples = PerJobCounterCapture.Sample(self._io, self, self._root, self._is_le)
            try:
                _t_samples._read()
            finally:
                self.samples.append(_t_samples)
            self._debug['samples']['arr'][len(self.samples) - 1]['end'] = self._io.pos()
            i += 1

        self._debug['samples']['end'] = self._io.pos()


    def _fetch_instances(self):
        pass
        for i in range(len(self.samples)):
            pass
            self.samples[i]._fetch_instances()


    class Sample(KaitaiStruct):
        """The value of one counter."""
        SEQ_FIELDS = ["uid", "value"]
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(PerJobCounterCapture.Sample, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/sample")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['uid']['start'] = self._io.pos()
            self.uid = self._io.read_u2le()
            self._debug['uid']['end'] = self._io.pos()
            self._debug['value']['start'] = self._io.pos()
            self.value = self._io.read_u4le()
            self._debug['value']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['uid']['start'] = self._io.pos()
            self.uid = self._io.read_u2be()
            self._debug['uid']['end'] = self._io.pos()
            self._debug['value']['start'] = self._io.pos()
            self.value = self._io.read_u4be()
            self._debug['value']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass



