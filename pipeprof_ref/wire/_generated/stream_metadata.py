# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class StreamMetadata(KaitaiStruct):
    """The target's first packet (T-META-FIRST), repeated until the host acknowledges it. Offsets count
    from the start of the body, so each is at least 40 (T-META-LAYOUT). Texts are NUL-terminated
    ASCII with no length and no padding, so the version table can be unaligned.
    """
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(StreamMetadata, self).__init__(_io)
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
        self.magic = self._io.read_u4le()
        self.version = StreamMetadata.VersionWord(self._io, self, self._root, self._is_le)
        self.max_len_body = self._io.read_u4le()
        self.pid = self._io.read_u4le()
        self.ofs_info = self._io.read_u4le()
        self.ofs_hardware_version = self._io.read_u4le()
        self.ofs_software_version = self._io.read_u4le()
        self.ofs_process_name = self._io.read_u4le()
        self.ofs_version_table = self._io.read_u4le()
        self.reserved = self._io.read_u4le()

    def _read_be(self):
        self.magic = self._io.read_u4be()
        self.version = StreamMetadata.VersionWord(self._io, self, self._root, self._is_le)
        self.max_len_body = self._io.read_u4be()
        self.pid = self._io.read_u4be()
        self.ofs_info = self._io.read_u4be()
        self.ofs_hardware_version = self._io.read_u4be()
        self.ofs_software_version = self._io.read_u4be()
        self.ofs_process_name = self._io.read_u4be()
        self.ofs_version_table = self._io.read_u4be()
        self.reserved = self._io.read_u4be()


    def _fetch_instances(self):
        pass
        self.version._fetch_instances()
        _ = self.hardware_version
        if hasattr(self, '_m_hardware_version'):
            pass

        _ = self.info
        if hasattr(self, '_m_info'):
            pass

        _ = self.process_name
        if hasattr(self, '_m_process_name'):
            pass

        _ = self.software_version
        if hasattr(self, '_m_software_version'):
            pass

        _ = self.version_table
        if hasattr(self, '_m_version_table'):
            pass
            self._m_version_table._fetch_instances()


    class VersionEntry(KaitaiStruct):
        """One packet type and its version."""
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(StreamMetadata.VersionEntry, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/version_entry")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.type_word = self._io.read_u4le()
            self.version = StreamMetadata.VersionWord(self._io, self, self._root, self._is_le)

        def _read_be(self):
            self.type_word = self._io.read_u4be()
            self.version = StreamMetadata.VersionWord(self._io, self, self._root, self._is_le)


        def _fetch_instances(self):
            pass
            self.version._fetch_instances()


    class VersionList(KaitaiStruct):
        """The version table."""
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(StreamMetadata.VersionList, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/version_list")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.count_word = self._io.read_u4le()
            self.entries = []
            for i in range(self.num_entries):
                self.entries.append(StreamMetadata.VersionEntry(self._io, self, self._root, self._is_le))


        def _read_be(self):
            self.count_word = self._io.read_u4be()
            self.entries = []
            for i in range(self.num_entries):
                self.entries.append(StreamMetadata.VersionEntry(self._io, self, self._root, self._is_le))



        def _fetch_instances(self):
            pass
            for i in range(len(self.entries)):
                pass
                self.entries[i]._fetch_instances()


        @property
        def num_entries(self):
            """The number of entries."""
            if hasattr(self, '_m_num_entries'):
                return self._m_num_entries

            self._m_num_entries = self.count_word >> 16 & 65535
            return getattr(self, '_m_num_entries', None)


    class VersionWord(KaitaiStruct):
        """A version, packed into one u32."""
        def __init__(self, _io, _parent=None, _root=None, _is_le=None):
            super(StreamMetadata.VersionWord, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/version_word")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.word = self._io.read_u4le()

        def _read_be(self):
            self.word = self._io.read_u4be()


        def _fetch_instances(self):
            pass

        @property
        def major(self):
            """The only part that a reader can rely on."""
            if hasattr(self, '_m_major'):
                return self._m_major

            self._m_major = self.word >> 22 & 1023
            return getattr(self, '_m_major', None)

        @property
        def minor(self):
            """The minor version."""
            if hasattr(self, '_m_minor'):
                return self._m_minor

            self._m_minor = self.word >> 12 & 1023
            return getattr(self, '_m_minor', None)

        @property
        def patch(self):
            """The patch level."""
            if hasattr(self, '_m_patch'):
                return self._m_patch

            self._m_patch = self.word & 4095
            return getattr(self, '_m_patch', None)


    @property
    def hardware_version(self):
        """Free text about the hardware."""
        if hasattr(self, '_m_hardware_version'):
            return self._m_hardware_version

        if self.ofs_hardware_version != 0:
            pass
            _pos = self._io.pos()
            self._io.seek(self.ofs_hardware_version)
            if self._is_le:
                self._m_hardware_version = self._io.read_bytes_term(0, False, True, True)
            else:
                self._m_hardware_version = self._io.read_bytes_term(0, False, True, True)
            self._io.seek(_pos)

        return getattr(self, '_m_hardware_version', None)

    @property
    def info(self):
        """A description of the target. An empty text is a lone NUL; only old dialects use offset 0."""
        if hasattr(self, '_m_info'):
            return self._m_info

        if self.ofs_info != 0:
            pass
            _pos = self._io.pos()
            self._io.seek(self.ofs_info)
            if self._is_le:
                self._m_info = self._io.read_bytes_term(0, False, True, True)
            else:
                self._m_info = self._io.read_bytes_term(0, False, True, True)
            self._io.seek(_pos)

        return getattr(self, '_m_info', None)

    @property
    def process_name(self):
        """The name of the process, in at most 60 characters."""
        if hasattr(self, '_m_process_name'):
            return self._m_process_name

        if self.ofs_process_name != 0:
            pass
            _pos = self._io.pos()
            self._io.seek(self.ofs_process_name)
            if self._is_le:
                self._m_process_name = self._io.read_bytes_term(0, False, True, True)
            else:
                self._m_process_name = self._io.read_bytes_term(0, False, True, True)
            self._io.seek(_pos)

        return getattr(self, '_m_process_name', None)

    @property
    def software_version(self):
        """Free text about the software."""
        if hasattr(self, '_m_software_version'):
            return self._m_software_version

        if self.ofs_software_version != 0:
            pass
            _pos = self._io.pos()
            self._io.seek(self.ofs_software_version)
            if self._is_le:
                self._m_software_version = self._io.read_bytes_term(0, False, True, True)
            else:
                self._m_software_version = self._io.read_bytes_term(0, False, True, True)
            self._io.seek(_pos)

        return getattr(self, '_m_software_version', None)

    @property
    def version_table(self):
        """Every packet type that the target sends, with its version (T-META-TABLE)."""
        if hasattr(self, '_m_version_table'):
            return self._m_version_table

        _pos = self._io.pos()
        self._io.seek(self.ofs_version_table)
        if self._is_le:
            self._m_version_table = StreamMetadata.VersionList(self._io, self, self._root, self._is_le)
        else:
            self._m_version_table = StreamMetadata.VersionList(self._io, self, self._root, self._is_le)
        self._io.seek(_pos)
        return getattr(self, '_m_version_table', None)


