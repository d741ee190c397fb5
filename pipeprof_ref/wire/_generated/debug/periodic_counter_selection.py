# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO
import collections


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class PeriodicCounterSelection(KaitaiStruct):
    """From the host, the counters to sample and how often. From the target, the echo that says what it
    will sample (T-SEL-ECHO). An empty body counts as period 0.
    """
    SEQ_FIELDS = ["period", "uids"]
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(PeriodicCounterSelection, self).__init__(_io)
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
        if (not (self._io.is_eof())):
            pass
            self._debug['period']['start'] = self._io.pos()
            self.period = self._io.read_u4le()
            self._debug['period']['end'] = self._io.pos()

        self._debug['uids']['start'] = self._io.pos()
        self._debug['uids']['arr'] = []
        self.uids = []
        i = 0
        while not self._io.is_eof():
            self._debug['uids']['arr'].append({'start': self._io.pos()})
            self.uids.append(self._io.read_u2le())
            self._debug['uids']['arr'][len(self.uids) - 1]['end'] = self._io.pos()
            i += 1

        self._debug['uids']['end'] = self._io.pos()

    def _read_be(self):
        if (not (self._io.is_eof())):
            pass
            self._debug['period']['start'] = self._io.pos()
            self.period = self._io.read_u4be()
            self._debug['period']['end'] = self._io.pos()

        self._debug['uids']['start'] = self._io.pos()
        self._debug['uids']['arr'] = []
        self.uids = []
        i = 0
        while not self._io.is_eof():
            self._debug['uids']['arr'].append({'start': self._io.pos()})
            self.uids.append(self._io.read_u2be())
            self._debug['uids']['arr'][len(self.uids) - 1]['end'] = self._io.pos()
            i += 1

        self._debug['uids']['end'] = self._io.pos()


    def _fetch_instances(self):
        pass
        if (not (self._io.is_eof())):
            pass

        for i in range(len(self.uids)):
            pass



