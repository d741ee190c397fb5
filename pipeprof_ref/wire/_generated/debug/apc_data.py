# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO
import collections


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class ApcData(KaitaiStruct):
    """The file 0000000000 of an .apc folder, as gatord 7.8 and 9.7.2 write it. It is no part of the protocol, and only the frames that hold Arm NN's data are described."""
    SEQ_FIELDS = ["frames"]
    def __init__(self, _io, _parent=None, _root=None):
        super(ApcData, self).__init__(_io)
        self._parent = _parent
        self._root = _root or self
        self._debug = collections.defaultdict(dict)

    def _read(self):
        self._debug['frames']['start'] = self._io.pos()
        self._debug['frames']['arr'] = []
        self.frames = []
        i = 0
        while not self._io.is_eof():
            self._debug['frames']['arr'].append({'start': self._io.pos()})
            _t_frames = ApcData.Frame(self._io, self, self._root)
            try:
                _t_frames._read()
            finally:
                self.frames.append(_t_frames)
            self._debug['frames']['arr'][len(self.frames) - 1]['end'] = self._io.pos()
            i += 1

        self._debug['frames']['end'] = self._io.pos()


    def _fetch_instances(self):
        pass
        for i in range(len(self.frames)):
            pass
            self.frames[i]._fetch_instances()


    class Counters(KaitaiStruct):
        """Samples of the counters of any of gatord's drivers. No uid, pid or connection is kept."""
        SEQ_FIELDS = ["core", "pairs"]
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.Counters, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._debug = collections.defaultdict(dict)

        def _read(self):
            self._debug['core']['start'] = self._io.pos()
            self.core = ApcData.Leb128(self._io, self, self._root)
            self.core._read()
            self._debug['core']['end'] = self._io.pos()
            self._debug['pairs']['start'] = self._io.pos()
            self._debug['pairs']['arr'] = []
            self.pairs = []
            i = 0
            while not self._io.is_eof():
                self._debug['pairs']['arr'].append({'start': self._io.pos()})
                _t_pairs = ApcData.Pair(self._io, self, self._root)
                try:
                    _t_pairs._read()
                finally:
                    self.pairs.append(_t_pairs)
                self._debug['pairs']['arr'][len(self.pairs) - 1]['end'] = self._io.pos()
                i += 1

            self._debug['pairs']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            self.core._fetch_instances()
            for i in range(len(self.pairs)):
                pass
                self.pairs[i]._fetch_instances()



    class External(KaitaiStruct):
        """The bytes of one channel."""
        SEQ_FIELDS = ["channel", "payload"]
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.External, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._debug = collections.defaultdict(dict)

        def _read(self):
            self._debug['channel']['start'] = self._io.pos()
            self.channel = ApcData.Leb128(self._io, self, self._root)
            self.channel._read()
            self._debug['channel']['end'] = self._io.pos()
            self._debug['payload']['start'] = self._io.pos()
            self.payload = self._io.read_bytes_full()
            self._debug['payload']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            self.channel._fetch_instances()


    class Frame(KaitaiStruct):
        """A length, and that many bytes."""
        SEQ_FIELDS = ["len_body", "body"]
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.Frame, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._debug = collections.defaultdict(dict)

        def _read(self):
            self._debug['len_body']['start'] = self._io.pos()
            self.len_body = self._io.read_u4le()
            self._debug['len_body']['end'] = self._io.pos()
            self._debug['body']['start'] = self._io.pos()
            self._raw_body = self._io.read_bytes(self.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = ApcData.FrameBody(_io__raw_body, self, self._root)
            self.body._read()
            self._debug['body']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            self.body._fetch_instances()


    class FrameBody(KaitaiStruct):
        """A frame's type, and what that type holds."""
        SEQ_FIELDS = ["frame_type", "content"]
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.FrameBody, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._debug = collections.defaultdict(dict)

        def _read(self):
            self._debug['frame_type']['start'] = self._io.pos()
            self.frame_type = ApcData.Leb128(self._io, self, self._root)
            self.frame_type._read()
            self._debug['frame_type']['end'] = self._io.pos()
            self._debug['content']['start'] = self._io.pos()
            _on = self.frame_type.small_value
            if _on == 1:
                pass
                self.content = ApcData.Summary(self._io, self, self._root)
                self.content._read()
            elif _on == 10:
                pass
                self.content = ApcData.External(self._io, self, self._root)
                self.content._read()
            elif _on == 5:
                pass
                self.content = ApcData.Counters(self._io, self, self._root)
                self.content._read()
            self._debug['content']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            self.frame_type._fetch_instances()
            _on = self.frame_type.small_value
            if _on == 1:
                pass
                self.content._fetch_instances()
            elif _on == 10:
                pass
                self.content._fetch_instances()
            elif _on == 5:
                pass
                self.content._fetch_instances()


    class Leb128(KaitaiStruct):
        """A signed LEB128 number, of at most 10 bytes."""
        SEQ_FIELDS = ["groups"]
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.Leb128, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._debug = collections.defaultdict(dict)

        def _read(self):
            self._debug['groups']['start'] = self._io.pos()
            self._debug['groups']['arr'] = []
            self.groups = []
            i = 0
            while True:
                self._debug['groups']['arr'].append({'start': self._io.pos()})
                _ = self._io.read_u1()
                self.groups.append(_)
                self._debug['groups']['arr'][len(self.groups) - 1]['end'] = self._io.pos()
                if _ < 128:
                    break
                i += 1
            self._debug['groups']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            for i in range(len(self.groups)):
                pass


        @property
        def small_value(self):
            """The value, if it is from 0 to 63."""
            if hasattr(self, '_m_small_value'):
                return self._m_small_value

            self._m_small_value = self.groups[0]
            return getattr(self, '_m_small_value', None)


    class Pair(KaitaiStruct):
        """A key and its value."""
        SEQ_FIELDS = ["key", "value"]
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.Pair, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._debug = collections.defaultdict(dict)

        def _read(self):
            self._debug['key']['start'] = self._io.pos()
            self.key = ApcData.Leb128(self._io, self, self._root)
            self.key._read()
            self._debug['key']['end'] = self._io.pos()
            self._debug['value']['start'] = self._io.pos()
            self.value = ApcData.Leb128(self._io, self, self._root)
            self.value._read()
            self._debug['value']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            self.key._fetch_instances()
            self.value._fetch_instances()


    class Summary(KaitaiStruct):
        """When the capture began. It needn't be the first frame."""
        SEQ_FIELDS = ["message", "len_newlines", "newlines", "real_time", "boot_time", "monotonic_raw_time", "rest"]
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.Summary, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._debug = collections.defaultdict(dict)

        def _read(self):
            self._debug['message']['start'] = self._io.pos()
            self.message = ApcData.Leb128(self._io, self, self._root)
            self.message._read()
            self._debug['message']['end'] = self._io.pos()
            self._debug['len_newlines']['start'] = self._io.pos()
            self.len_newlines = ApcData.Leb128(self._io, self, self._root)
            self.len_newlines._read()
            self._debug['len_newlines']['end'] = self._io.pos()
            self._debug['newlines']['start'] = self._io.pos()
            self.newlines = self._io.read_bytes(self.len_newlines.small_value)
            self._debug['newlines']['end'] = self._io.pos()
            self._debug['real_time']['start'] = self._io.pos()
            self.real_time = ApcData.Leb128(self._io, self, self._root)
            self.real_time._read()
            self._debug['real_time']['end'] = self._io.pos()
            self._debug['boot_time']['start'] = self._io.pos()
            self.boot_time = ApcData.Leb128(self._io, self, self._root)
            self.boot_time._read()
            self._debug['boot_time']['end'] = self._io.pos()
            self._debug['monotonic_raw_time']['start'] = self._io.pos()
            self.monotonic_raw_time = ApcData.Leb128(self._io, self, self._root)
            self.monotonic_raw_time._read()
            self._debug['monotonic_raw_time']['end'] = self._io.pos()
            self._debug['rest']['start'] = self._io.pos()
            self.rest = self._io.read_bytes_full()
            self._debug['rest']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            self.message._fetch_instances()
            self.len_newlines._fetch_instances()
            self.real_time._fetch_instances()
            self.boot_time._fetch_instances()
            self.monotonic_raw_time._fetch_instances()



