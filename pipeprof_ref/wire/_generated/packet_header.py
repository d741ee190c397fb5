# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class PacketHeader(KaitaiStruct):
    """The eight bytes in front of every body, in both directions. Nothing is aligned or padded
    between packets.
    """
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(PacketHeader, self).__init__(_io)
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
        self.type_word = self._io.read_u4le()
        self.length_word = self._io.read_u4le()

    def _read_be(self):
        self.type_word = self._io.read_u4be()
        self.length_word = self._io.read_u4be()


    def _fetch_instances(self):
        pass

    @property
    def family(self):
        """0 for control, 1 for the timeline, 3 for counter values (T-FRAME-KNOWN)."""
        if hasattr(self, '_m_family'):
            return self._m_family

        self._m_family = self.type_word >> 26 & 63
        return getattr(self, '_m_family', None)

    @property
    def len_body(self):
        """The length of the body in bytes."""
        if hasattr(self, '_m_len_body'):
            return self._m_len_body

        self._m_len_body = (self.length_word & 16777215 if self.family == 1 else self.length_word)
        return getattr(self, '_m_len_body', None)

    @property
    def len_sequence_number(self):
        """In family 1, bit 24 of the length word puts a u32 between header and body. A sender keeps
        that bit zero (T-FRAME-RESERVED).
        """
        if hasattr(self, '_m_len_sequence_number'):
            return self._m_len_sequence_number

        self._m_len_sequence_number = (4 if  ((self.family == 1) and (self.length_word & 16777216 != 0))  else 0)
        return getattr(self, '_m_len_sequence_number', None)

    @property
    def packet_id(self):
        """The type within the family. In families 1 and 3, a 7-bit class above a 3-bit type."""
        if hasattr(self, '_m_packet_id'):
            return self._m_packet_id

        self._m_packet_id = self.type_word >> 16 & 1023
        return getattr(self, '_m_packet_id', None)


