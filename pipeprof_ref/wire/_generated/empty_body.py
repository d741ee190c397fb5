# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class EmptyBody(KaitaiStruct):
    """The host's connection_ack, request_counter_directory, activate_timeline and deactivate_timeline
    are a header alone.
    """
    def __init__(self, _io, _parent=None, _root=None):
        super(EmptyBody, self).__init__(_io)
        self._parent = _parent
        self._root = _root or self
        self._read()

    def _read(self):
        self.nothing = self._io.read_bytes_full()
        _ = self.nothing
        if not len(_) == 0:
            raise kaitaistruct.ValidationExprError(self.nothing, self._io, u"/seq/0")


    def _fetch_instances(self):
        pass


