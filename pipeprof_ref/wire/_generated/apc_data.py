# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class ApcData(KaitaiStruct):
    """The file 0000000000 of an .apc folder, as gatord 7.8 and 9.7.2 write it. It is no part of the protocol, and only the frames that hold Arm NN's data are described."""
    def __init__(self, _io, _parent=None, _root=None):
        super(ApcData, self).__init__(_io)
        self._parent = _parent
        self._root = _root or self
        self._read()

    def _read(self):
        self.frames = []
        i = 0
        while not self._io.is_eof():
            self.frames.append(ApcData.Frame(self._io, self, self._root))
            i += 1



    def _fetch_instances(self):
        pass
        for i in range(len(self.frames)):
            pass
            self.frames[i]._fetch_instances()


    class Counters(KaitaiStruct):
        """Samples of the counters of any of gatord's drivers. No uid, pid or connection is kept."""
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.Counters, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._read()

        def _read(self):
            self.core = ApcData.Leb128(self._io, self, self._root)
            self.pairs = []
            i = 0
            while not self._io.is_eof():
                self.pairs.append(ApcData.Pair(self._io, self, self._root))
                i += 1



        def _fetch_instances(self):
            pass
            self.core._fetch_instances()
            for i in range(len(self.pairs)):
                pass
                self.pairs[i]._fetch_instances()



    class External(KaitaiStruct):
        """The bytes of one channel."""
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.External, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._read()

        def _read(self):
            self.channel = ApcData.Leb128(self._io, self, self._root)
            self.payload = self._io.read_bytes_full()


        def _fetch_instances(self):
            pass
            self.channel._fetch_instances()


    class Frame(KaitaiStruct):
        """A length, and that many bytes."""
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.Frame, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._read()

        def _read(self):
            self.len_body = self._io.read_u4le()
            self._raw_body = self._io.read_bytes(self.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = ApcData.FrameBody(_io__raw_body, self, self._root)


        def _fetch_instances(self):
            pass
            self.body._fetch_instances()


    class FrameBody(KaitaiStruct):
        """A frame's type, and what that type holds."""
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.FrameBody, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._read()

        def _read(self):
            self.frame_type = ApcData.Leb128(self._io, self, self._root)
            _on = self.frame_type.small_value
            if _on == 1:
                pass
                self.content = ApcData.Summary(self._io, self, self._root)
            elif _on == 10:
                pass
                self.content = ApcData.External(self._io, self, self._root)
            elif _on == 5:
                pass
                self.content = ApcData.Counters(self._io, self, self._root)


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
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.Leb128, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._read()

        def _read(self):
            self.groups = []
            i = 0
            while True:
                _ = self._io.read_u1()
                self.groups.append(_)
                if _ < 128:
                    break
                i += 1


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
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.Pair, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._read()

        def _read(self):
            self.key = ApcData.Leb128(self._io, self, self._root)
            self.value = ApcData.Leb128(self._io, self, self._root)


        def _fetch_instances(self):
            pass
            self.key._fetch_instances()
            self.value._fetch_instances()


    class Summary(KaitaiStruct):
        """When the capture began. It needn't be the first frame."""
        def __init__(self, _io, _parent=None, _root=None):
            super(ApcData.Summary, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._read()

        def _read(self):
            self.message = ApcData.Leb128(self._io, self, self._root)
            self.len_newlines = ApcData.Leb128(self._io, self, self._root)
            self.newlines = self._io.read_bytes(self.len_newlines.small_value)
            self.real_time = ApcData.Leb128(self._io, self, self._root)
            self.boot_time = ApcData.Leb128(self._io, self, self._root)
            self.monotonic_raw_time = ApcData.Leb128(self._io, self, self._root)
            self.rest = self._io.read_bytes_full()


        def _fetch_instances(self):
            pass
            self.message._fetch_instances()
            self.len_newlines._fetch_instances()
            self.real_time._fetch_instances()
            self.boot_time._fetch_instances()
            self.monotonic_raw_time._fetch_instances()



