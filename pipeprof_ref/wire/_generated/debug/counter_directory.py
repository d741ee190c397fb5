# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO
from . import padded_string
import collections


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class CounterDirectory(KaitaiStruct):
    """All that the target can count. The target sends it in answer to the ack (T-ACK-DIRECTORY) and to
    each request (T-DIR-REQUEST). Every table, record and string lies within the body
    (T-DIR-LAYOUT), and records come in any order. A word with two halves is one u32: two u16 fields
    would be wrong in one of the byte orders.
    """
    SEQ_FIELDS = ["device_count_word", "ofs_devices", "counter_set_count_word", "ofs_counter_sets", "category_count_word", "ofs_categories"]
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(CounterDirectory, self).__init__(_io)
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
        self._debug['device_count_word']['start'] = self._io.pos()
        self.device_count_word = self._io.read_u4le()
        self._debug['device_count_word']['end'] = self._io.pos()
        self._debug['ofs_devices']['start'] = self._io.pos()
        self.ofs_devices = self._io.read_u4le()
        self._debug['ofs_devices']['end'] = self._io.pos()
        self._debug['counter_set_count_word']['start'] = self._io.pos()
        self.counter_set_count_word = self._io.read_u4le()
        self._debug['counter_set_count_word']['end'] = self._io.pos()
        self._debug['ofs_counter_sets']['start'] = self._io.pos()
        self.ofs_counter_sets = self._io.read_u4le()
        self._debug['ofs_counter_sets']['end'] = self._io.pos()
        self._debug['category_count_word']['start'] = self._io.pos()
        self.category_count_word = self._io.read_u4le()
        self._debug['category_count_word']['end'] = self._io.pos()
        self._debug['ofs_categories']['start'] = self._io.pos()
        self.ofs_categories = self._io.read_u4le()
        self._debug['ofs_categories']['end'] = self._io.pos()

    def _read_be(self):
        self._debug['device_count_word']['start'] = self._io.pos()
        self.device_count_word = self._io.read_u4be()
        self._debug['device_count_word']['end'] = self._io.pos()
        self._debug['ofs_devices']['start'] = self._io.pos()
        self.ofs_devices = self._io.read_u4be()
        self._debug['ofs_devices']['end'] = self._io.pos()
        self._debug['counter_set_count_word']['start'] = self._io.pos()
        self.counter_set_count_word = self._io.read_u4be()
        self._debug['counter_set_count_word']['end'] = self._io.pos()
        self._debug['ofs_counter_sets']['start'] = self._io.pos()
        self.ofs_counter_sets = self._io.read_u4be()
        self._debug['ofs_counter_sets']['end'] = self._io.pos()
        self._debug['category_count_word']['start'] = self._io.pos()
        self.category_count_word = self._io.read_u4be()
        self._debug['category_count_word']['end'] = self._io.pos()
        self._debug['ofs_categories']['start'] = self._io.pos()
        self.ofs_categories = self._io.read_u4be()
        self._debug['ofs_categories']['end'] = self._io.pos()


    def _fetch_instances(self):
        pass
        _ = self.categories
        if hasattr(self, '_m_categories'):
            pass
            for i in range(len(self._m_categories)):
                pass
                self._m_categories[i]._fetch_instances()


        _ = self.counter_sets
        if hasattr(self, '_m_counter_sets'):
            pass
            for i in range(len(self._m_counter_sets)):
                pass
                self._m_counter_sets[i]._fetch_instances()


        _ = self.devices
        if hasattr(self, '_m_devices'):
            pass
            for i in range(len(self._m_devices)):
                pass
                self._m_devices[i]._fetch_instances()



    class Category(KaitaiStruct):
        """A named group of counters."""
        SEQ_FIELDS = ["count_word", "ofs_counters", "ofs_name"]
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.Category, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/category")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['count_word']['start'] = self._io.pos()
            self.count_word = self._io.read_u4le()
            self._debug['count_word']['end'] = self._io.pos()
            self._debug['ofs_counters']['start'] = self._io.pos()
            self.ofs_counters = self._io.read_u4le()
            self._debug['ofs_counters']['end'] = self._io.pos()
            self._debug['ofs_name']['start'] = self._io.pos()
            self.ofs_name = self._io.read_u4le()
            self._debug['ofs_name']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['count_word']['start'] = self._io.pos()
            self.count_word = self._io.read_u4be()
            self._debug['count_word']['end'] = self._io.pos()
            self._debug['ofs_counters']['start'] = self._io.pos()
            self.ofs_counters = self._io.read_u4be()
            self._debug['ofs_counters']['end'] = self._io.pos()
            self._debug['ofs_name']['start'] = self._io.pos()
            self.ofs_name = self._io.read_u4be()
            self._debug['ofs_name']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            _ = self.counters
            if hasattr(self, '_m_counters'):
                pass
                for i in range(len(self._m_counters)):
                    pass
                    self._m_counters[i]._fetch_instances()


            _ = self.name
            if hasattr(self, '_m_name'):
                pass
                self._m_name._fetch_instances()


        @property
        def counters(self):
            """The counter table."""
            if hasattr(self, '_m_counters'):
                return self._m_counters

            _pos = self._io.pos()
            self._io.seek(self.origin + self.ofs_counters)
            self._debug['_m_counters']['start'] = self._io.pos()
            self._debug['_m_counters']['arr'] = []
            if self._is_le:
                self._m_counters = []
                for i in range(self.num_counters):
                    self._debug['_m_counters']['arr'].append({'start': self._io.pos()})
                    _t__m_counters = CounterDirectory.CounterPointer(self.origin + self.ofs_counters, self._io, self, self._root, self._is_le)
                    try:
                        _t__m_counters._read()
                    finally:
                        self._m_counters.append(_t__m_counters)
                    self._debug['_m_counters']['arr'][i]['end'] = self._io.pos()

            else:
                self._m_counters = []
                for i in range(self.num_counters):
                    self._debug['_m_counters']['arr'].append({'start': self._io.pos()})
                    _t__m_counters = CounterDirectory.CounterPointer(self.origin + self.ofs_counters, self._io, self, self._root, self._is_le)
                    try:
                        _t__m_counters._read()
                    finally:
                        self._m_counters.append(_t__m_counters)
                    self._debug['_m_counters']['arr'][i]['end'] = self._io.pos()

            self._debug['_m_counters']['end'] = self._io.pos()
            self._io.seek(_pos)
            return getattr(self, '_m_counters', None)

        @property
        def name(self):
            """Letters, digits and `_` (T-DIR-STRINGS), distinct among categories (T-DIR-NAME-UNIQUE)."""
            if hasattr(self, '_m_name'):
                return self._m_name

            _pos = self._io.pos()
            self._io.seek(self.origin + self.ofs_name)
            if self._is_le:
                self._debug['_m_name']['start'] = self._io.pos()
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
                self._m_name._read()
                self._debug['_m_name']['end'] = self._io.pos()
            else:
                self._debug['_m_name']['start'] = self._io.pos()
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
                self._m_name._read()
                self._debug['_m_name']['end'] = self._io.pos()
            self._io.seek(_pos)
            return getattr(self, '_m_name', None)

        @property
        def num_counters(self):
            """The number of counter records, which may be 0."""
            if hasattr(self, '_m_num_counters'):
                return self._m_num_counters

            self._m_num_counters = self.count_word >> 16 & 65535
            return getattr(self, '_m_num_counters', None)


    class CategoryPointer(KaitaiStruct):
        """An entry of a category table."""
        SEQ_FIELDS = ["ofs_record"]
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.CategoryPointer, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/category_pointer")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['ofs_record']['start'] = self._io.pos()
            self.ofs_record = self._io.read_u4le()
            self._debug['ofs_record']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['ofs_record']['start'] = self._io.pos()
            self.ofs_record = self._io.read_u4be()
            self._debug['ofs_record']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            _ = self.record
            if hasattr(self, '_m_record'):
                pass
                self._m_record._fetch_instances()


        @property
        def record(self):
            """The category."""
            if hasattr(self, '_m_record'):
                return self._m_record

            _pos = self._io.pos()
            self._io.seek(self.origin + self.ofs_record)
            if self._is_le:
                self._debug['_m_record']['start'] = self._io.pos()
                self._m_record = CounterDirectory.Category(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
                self._m_record._read()
                self._debug['_m_record']['end'] = self._io.pos()
            else:
                self._debug['_m_record']['start'] = self._io.pos()
                self._m_record = CounterDirectory.Category(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
                self._m_record._read()
                self._debug['_m_record']['end'] = self._io.pos()
            self._io.seek(_pos)
            return getattr(self, '_m_record', None)


    class Counter(KaitaiStruct):
        """A counter. One that has a value per core has one record, which covers a range of uids."""
        SEQ_FIELDS = ["uids_word", "device_set_word", "class_interpolation_word", "multiplier", "ofs_name", "ofs_description", "ofs_units"]
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.Counter, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/counter")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['uids_word']['start'] = self._io.pos()
            self.uids_word = self._io.read_u4le()
            self._debug['uids_word']['end'] = self._io.pos()
            self._debug['device_set_word']['start'] = self._io.pos()
            self.device_set_word = self._io.read_u4le()
            self._debug['device_set_word']['end'] = self._io.pos()
            self._debug['class_interpolation_word']['start'] = self._io.pos()
            self.class_interpolation_word = self._io.read_u4le()
            self._debug['class_interpolation_word']['end'] = self._io.pos()
            self._debug['multiplier']['start'] = self._io.pos()
            self.multiplier = self._io.read_f8le()
            self._debug['multiplier']['end'] = self._io.pos()
            self._debug['ofs_name']['start'] = self._io.pos()
            self.ofs_name = self._io.read_u4le()
            self._debug['ofs_name']['end'] = self._io.pos()
            self._debug['ofs_description']['start'] = self._io.pos()
            self.ofs_description = self._io.read_u4le()
            self._debug['ofs_description']['end'] = self._io.pos()
            self._debug['ofs_units']['start'] = self._io.pos()
            self.ofs_units = self._io.read_u4le()
            self._debug['ofs_units']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['uids_word']['start'] = self._io.pos()
            self.uids_word = self._io.read_u4be()
            self._debug['uids_word']['end'] = self._io.pos()
            self._debug['device_set_word']['start'] = self._io.pos()
            self.device_set_word = self._io.read_u4be()
            self._debug['device_set_word']['end'] = self._io.pos()
            self._debug['class_interpolation_word']['start'] = self._io.pos()
            self.class_interpolation_word = self._io.read_u4be()
            self._debug['class_interpolation_word']['end'] = self._io.pos()
            self._debug['multiplier']['start'] = self._io.pos()
            self.multiplier = self._io.read_f8be()
            self._debug['multiplier']['end'] = self._io.pos()
            self._debug['ofs_name']['start'] = self._io.pos()
            self.ofs_name = self._io.read_u4be()
            self._debug['ofs_name']['end'] = self._io.pos()
            self._debug['ofs_description']['start'] = self._io.pos()
            self.ofs_description = self._io.read_u4be()
            self._debug['ofs_description']['end'] = self._io.pos()
            self._debug['ofs_units']['start'] = self._io.pos()
            self.ofs_units = self._io.read_u4be()
            self._debug['ofs_units']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            _ = self.description
            if hasattr(self, '_m_description'):
                pass
                self._m_description._fetch_instances()

            _ = self.name
            if hasattr(self, '_m_name'):
                pass
                self._m_name._fetch_instances()

            _ = self.units
            if hasattr(self, '_m_units'):
                pass
                self._m_units._fetch_instances()


        @property
        def counter_class(self):
            """0 for the change since the last sample, 1 for an absolute value (T-DIR-VALUES)."""
            if hasattr(self, '_m_counter_class'):
                return self._m_counter_class

            self._m_counter_class = self.class_interpolation_word >> 16 & 65535
            return getattr(self, '_m_counter_class', None)

        @property
        def counter_set_uid(self):
            """A declared counter set, or 0 for none (T-DIR-REFERENCES)."""
            if hasattr(self, '_m_counter_set_uid'):
                return self._m_counter_set_uid

            self._m_counter_set_uid = self.device_set_word & 65535
            return getattr(self, '_m_counter_set_uid', None)

        @property
        def description(self):
            """A non-empty string (T-DIR-STRINGS)."""
            if hasattr(self, '_m_description'):
                return self._m_description

            _pos = self._io.pos()
            self._io.seek(self.origin + self.ofs_description)
            if self._is_le:
                self._debug['_m_description']['start'] = self._io.pos()
                self._m_description = padded_string.PaddedString(self._root.big_endian, self._io)
                self._m_description._read()
                self._debug['_m_description']['end'] = self._io.pos()
            else:
                self._debug['_m_description']['start'] = self._io.pos()
                self._m_description = padded_string.PaddedString(self._root.big_endian, self._io)
                self._m_description._read()
                self._debug['_m_description']['end'] = self._io.pos()
            self._io.seek(_pos)
            return getattr(self, '_m_description', None)

        @property
        def device_uid(self):
            """A declared device, or 0 for none (T-DIR-REFERENCES)."""
            if hasattr(self, '_m_device_uid'):
                return self._m_device_uid

            self._m_device_uid = self.device_set_word >> 16 & 65535
            return getattr(self, '_m_device_uid', None)

        @property
        def interpolation(self):
            """0 for linear, 1 for step (T-DIR-VALUES)."""
            if hasattr(self, '_m_interpolation'):
                return self._m_interpolation

            self._m_interpolation = self.class_interpolation_word & 65535
            return getattr(self, '_m_interpolation', None)

        @property
        def max_uid(self):
            """The last uid, which is not below the first (T-DIR-CORES)."""
            if hasattr(self, '_m_max_uid'):
                return self._m_max_uid

            self._m_max_uid = self.uids_word >> 16 & 65535
            return getattr(self, '_m_max_uid', None)

        @property
        def name(self):
            """A non-empty string (T-DIR-STRINGS), distinct in its category (T-DIR-NAME-UNIQUE)."""
            if hasattr(self, '_m_name'):
                return self._m_name

            _pos = self._io.pos()
            self._io.seek(self.origin + self.ofs_name)
            if self._is_le:
                self._debug['_m_name']['start'] = self._io.pos()
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
                self._m_name._read()
                self._debug['_m_name']['end'] = self._io.pos()
            else:
                self._debug['_m_name']['start'] = self._io.pos()
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
                self._m_name._read()
                self._debug['_m_name']['end'] = self._io.pos()
            self._io.seek(_pos)
            return getattr(self, '_m_name', None)

        @property
        def uid(self):
            """The first uid. Ranges don't overlap (T-DIR-UID-UNIQUE)."""
            if hasattr(self, '_m_uid'):
                return self._m_uid

            self._m_uid = self.uids_word & 65535
            return getattr(self, '_m_uid', None)

        @property
        def units(self):
            """Letters, digits and `_` (T-DIR-STRINGS)."""
            if hasattr(self, '_m_units'):
                return self._m_units

            if self.ofs_units != 0:
                pass
                _pos = self._io.pos()
                self._io.seek(self.origin + self.ofs_units)
                if self._is_le:
                    self._debug['_m_units']['start'] = self._io.pos()
                    self._m_units = padded_string.PaddedString(self._root.big_endian, self._io)
                    self._m_units._read()
                    self._debug['_m_units']['end'] = self._io.pos()
                else:
                    self._debug['_m_units']['start'] = self._io.pos()
                    self._m_units = padded_string.PaddedString(self._root.big_endian, self._io)
                    self._m_units._read()
                    self._debug['_m_units']['end'] = self._io.pos()
                self._io.seek(_pos)

            return getattr(self, '_m_units', None)


    class CounterPointer(KaitaiStruct):
        """An entry of a counter table."""
        SEQ_FIELDS = ["ofs_record"]
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.CounterPointer, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/counter_pointer")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['ofs_record']['start'] = self._io.pos()
            self.ofs_record = self._io.read_u4le()
            self._debug['ofs_record']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['ofs_record']['start'] = self._io.pos()
            self.ofs_record = self._io.read_u4be()
            self._debug['ofs_record']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            _ = self.record
            if hasattr(self, '_m_record'):
                pass
                self._m_record._fetch_instances()


        @property
        def record(self):
            """The counter."""
            if hasattr(self, '_m_record'):
                return self._m_record

            _pos = self._io.pos()
            self._io.seek(self.origin + self.ofs_record)
            if self._is_le:
                self._debug['_m_record']['start'] = self._io.pos()
                self._m_record = CounterDirectory.Counter(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
                self._m_record._read()
                self._debug['_m_record']['end'] = self._io.pos()
            else:
                self._debug['_m_record']['start'] = self._io.pos()
                self._m_record = CounterDirectory.Counter(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
                self._m_record._read()
                self._debug['_m_record']['end'] = self._io.pos()
            self._io.seek(_pos)
            return getattr(self, '_m_record', None)


    class CounterSet(KaitaiStruct):
        """Counters that compete for the same hardware."""
        SEQ_FIELDS = ["uid_count_word", "ofs_name"]
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.CounterSet, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/counter_set")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['uid_count_word']['start'] = self._io.pos()
            self.uid_count_word = self._io.read_u4le()
            self._debug['uid_count_word']['end'] = self._io.pos()
            self._debug['ofs_name']['start'] = self._io.pos()
            self.ofs_name = self._io.read_u4le()
            self._debug['ofs_name']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['uid_count_word']['start'] = self._io.pos()
            self.uid_count_word = self._io.read_u4be()
            self._debug['uid_count_word']['end'] = self._io.pos()
            self._debug['ofs_name']['start'] = self._io.pos()
            self.ofs_name = self._io.read_u4be()
            self._debug['ofs_name']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            _ = self.name
            if hasattr(self, '_m_name'):
                pass
                self._m_name._fetch_instances()


        @property
        def count(self):
            """How many of the set's uids can be selected at once, or 0 for no limit (T-SEL-FILTER)."""
            if hasattr(self, '_m_count'):
                return self._m_count

            self._m_count = self.uid_count_word & 65535
            return getattr(self, '_m_count', None)

        @property
        def name(self):
            """Letters, digits and `_` (T-DIR-STRINGS)."""
            if hasattr(self, '_m_name'):
                return self._m_name

            _pos = self._io.pos()
            self._io.seek(self.origin + self.ofs_name)
            if self._is_le:
                self._debug['_m_name']['start'] = self._io.pos()
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
                self._m_name._read()
                self._debug['_m_name']['end'] = self._io.pos()
            else:
                self._debug['_m_name']['start'] = self._io.pos()
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
                self._m_name._read()
                self._debug['_m_name']['end'] = self._io.pos()
            self._io.seek(_pos)
            return getattr(self, '_m_name', None)

        @property
        def uid(self):
            """From 1, and distinct among sets (T-DIR-UID-UNIQUE)."""
            if hasattr(self, '_m_uid'):
                return self._m_uid

            self._m_uid = self.uid_count_word >> 16 & 65535
            return getattr(self, '_m_uid', None)


    class CounterSetPointer(KaitaiStruct):
        """An entry of a counter set table."""
        SEQ_FIELDS = ["ofs_record"]
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.CounterSetPointer, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/counter_set_pointer")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['ofs_record']['start'] = self._io.pos()
            self.ofs_record = self._io.read_u4le()
            self._debug['ofs_record']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['ofs_record']['start'] = self._io.pos()
            self.ofs_record = self._io.read_u4be()
            self._debug['ofs_record']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            _ = self.record
            if hasattr(self, '_m_record'):
                pass
                self._m_record._fetch_instances()


        @property
        def record(self):
            """The counter set."""
            if hasattr(self, '_m_record'):
                return self._m_record

            _pos = self._io.pos()
            self._io.seek(self.origin + self.ofs_record)
            if self._is_le:
                self._debug['_m_record']['start'] = self._io.pos()
                self._m_record = CounterDirectory.CounterSet(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
                self._m_record._read()
                self._debug['_m_record']['end'] = self._io.pos()
            else:
                self._debug['_m_record']['start'] = self._io.pos()
                self._m_record = CounterDirectory.CounterSet(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
                self._m_record._read()
                self._debug['_m_record']['end'] = self._io.pos()
            self._io.seek(_pos)
            return getattr(self, '_m_record', None)


    class Device(KaitaiStruct):
        """A piece of hardware that counters belong to."""
        SEQ_FIELDS = ["uid_cores_word", "ofs_name"]
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.Device, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/device")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['uid_cores_word']['start'] = self._io.pos()
            self.uid_cores_word = self._io.read_u4le()
            self._debug['uid_cores_word']['end'] = self._io.pos()
            self._debug['ofs_name']['start'] = self._io.pos()
            self.ofs_name = self._io.read_u4le()
            self._debug['ofs_name']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['uid_cores_word']['start'] = self._io.pos()
            self.uid_cores_word = self._io.read_u4be()
            self._debug['uid_cores_word']['end'] = self._io.pos()
            self._debug['ofs_name']['start'] = self._io.pos()
            self.ofs_name = self._io.read_u4be()
            self._debug['ofs_name']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            _ = self.name
            if hasattr(self, '_m_name'):
                pass
                self._m_name._fetch_instances()


        @property
        def cores(self):
            """How many cores the device has."""
            if hasattr(self, '_m_cores'):
                return self._m_cores

            self._m_cores = self.uid_cores_word & 65535
            return getattr(self, '_m_cores', None)

        @property
        def name(self):
            """A non-empty string (T-DIR-STRINGS)."""
            if hasattr(self, '_m_name'):
                return self._m_name

            _pos = self._io.pos()
            self._io.seek(self.origin + self.ofs_name)
            if self._is_le:
                self._debug['_m_name']['start'] = self._io.pos()
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
                self._m_name._read()
                self._debug['_m_name']['end'] = self._io.pos()
            else:
                self._debug['_m_name']['start'] = self._io.pos()
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
                self._m_name._read()
                self._debug['_m_name']['end'] = self._io.pos()
            self._io.seek(_pos)
            return getattr(self, '_m_name', None)

        @property
        def uid(self):
            """From 1, and distinct among devices (T-DIR-UID-UNIQUE)."""
            if hasattr(self, '_m_uid'):
                return self._m_uid

            self._m_uid = self.uid_cores_word >> 16 & 65535
            return getattr(self, '_m_uid', None)


    class DevicePointer(KaitaiStruct):
        """An entry of a device table."""
        SEQ_FIELDS = ["ofs_record"]
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.DevicePointer, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._debug = collections.defaultdict(dict)

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/device_pointer")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self._debug['ofs_record']['start'] = self._io.pos()
            self.ofs_record = self._io.read_u4le()
            self._debug['ofs_record']['end'] = self._io.pos()

        def _read_be(self):
            self._debug['ofs_record']['start'] = self._io.pos()
            self.ofs_record = self._io.read_u4be()
            self._debug['ofs_record']['end'] = self._io.pos()


        def _fetch_instances(self):
            pass
            _ = self.record
            if hasattr(self, '_m_record'):
                pass
                self._m_record._fetch_instances()


        @property
        def record(self):
            """The device."""
            if hasattr(self, '_m_record'):
                return self._m_record

            _pos = self._io.pos()
            self._io.seek(self.origin + self.ofs_record)
            if self._is_le:
                self._debug['_m_record']['start'] = self._io.pos()
                self._m_record = CounterDirectory.Device(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
                self._m_record._read()
                self._debug['_m_record']['end'] = self._io.pos()
            else:
                self._debug['_m_record']['start'] = self._io.pos()
                self._m_record = CounterDirectory.Device(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
                self._m_record._read()
                self._debug['_m_record']['end'] = self._io.pos()
            self._io.seek(_pos)
            return getattr(self, '_m_record', None)


    @property
    def categories(self):
        """The category table."""
        if hasattr(self, '_m_categories'):
            return self._m_categories

        _pos = self._io.pos()
        self._io.seek(self.ofs_categories)
        self._debug['_m_categories']['start'] = self._io.pos()
        self._debug['_m_categories']['arr'] = []
        if self._is_le:
            self._m_categories = []
            for i in range(self.num_categories):
                self._debug['_m_categories']['arr'].append({'start': self._io.pos()})
                _t__m_categories = CounterDirectory.CategoryPointer(self.ofs_categories, self._io, self, self._root, self._is_le)
                try:
                    _t__m_categories._read()
                finally:
                    self._m_categories.append(_t__m_categories)
                self._debug['_m_categories']['arr'][i]['end'] = self._io.pos()

        else:
            self._m_categories = []
            for i in range(self.num_categories):
                self._debug['_m_categories']['arr'].append({'start': self._io.pos()})
                _t__m_categories = CounterDirectory.CategoryPointer(self.ofs_categories, self._io, self, self._root, self._is_le)
                try:
                    _t__m_categories._read()
                finally:
                    self._m_categories.append(_t__m_categories)
                self._debug['_m_categories']['arr'][i]['end'] = self._io.pos()

        self._debug['_m_categories']['end'] = self._io.pos()
        self._io.seek(_pos)
        return getattr(self, '_m_categories', None)

    @property
    def counter_sets(self):
        """The counter set table."""
        if hasattr(self, '_m_counter_sets'):
            return self._m_counter_sets

        _pos = self._io.pos()
        self._io.seek(self.ofs_counter_sets)
        self._debug['_m_counter_sets']['start'] = self._io.pos()
        self._debug['_m_counter_sets']['arr'] = []
        if self._is_le:
            self._m_counter_sets = []
            for i in range(self.num_counter_sets):
                self._debug['_m_counter_sets']['arr'].append({'start': self._io.pos()})
                _t__m_counter_sets = CounterDirectory.CounterSetPointer(self.ofs_counter_sets, self._io, self, self._root, self._is_le)
                try:
                    _t__m_counter_sets._read()
                finally:
                    self._m_counter_sets.append(_t__m_counter_sets)
                self._debug['_m_counter_sets']['arr'][i]['end'] = self._io.pos()

        else:
            self._m_counter_sets = []
            for i in range(self.num_counter_sets):
                self._debug['_m_counter_sets']['arr'].append({'start': self._io.pos()})
                _t__m_counter_sets = CounterDirectory.CounterSetPointer(self.ofs_counter_sets, self._io, self, self._root, self._is_le)
                try:
                    _t__m_counter_sets._read()
                finally:
                    self._m_counter_sets.append(_t__m_counter_sets)
                self._debug['_m_counter_sets']['arr'][i]['end'] = self._io.pos()

        self._debug['_m_counter_sets']['end'] = self._io.pos()
        self._io.seek(_pos)
        return getattr(self, '_m_counter_sets', None)

    @property
    def devices(self):
        """The device table."""
        if hasattr(self, '_m_devices'):
            return self._m_devices

        _pos = self._io.pos()
        self._io.seek(self.ofs_devices)
        self._debug['_m_devices']['start'] = self._io.pos()
        self._debug['_m_devices']['arr'] = []
        if self._is_le:
            self._m_devices = []
            for i in range(self.num_devices):
                self._debug['_m_devices']['arr'].append({'start': self._io.pos()})
                _t__m_devices = CounterDirectory.DevicePointer(self.ofs_devices, self._io, self, self._root, self._is_le)
                try:
                    _t__m_devices._read()
                finally:
                    self._m_devices.append(_t__m_devices)
                self._debug['_m_devices']['arr'][i]['end'] = self._io.pos()

        else:
            self._m_devices = []
            for i in range(self.num_devices):
                self._debug['_m_devices']['arr'].append({'start': self._io.pos()})
                _t__m_devices = CounterDirectory.DevicePointer(self.ofs_devices, self._io, self, self._root, self._is_le)
                try:
                    _t__m_devices._read()
                finally:
                    self._m_devices.append(_t__m_devices)
                self._debug['_m_devices']['arr'][i]['end'] = self._io.pos()

        self._debug['_m_devices']['end'] = self._io.pos()
        self._io.seek(_pos)
        return getattr(self, '_m_devices', None)

    @property
    def num_categories(self):
        """The number of categories."""
        if hasattr(self, '_m_num_categories'):
            return self._m_num_categories

        self._m_num_categories = self.category_count_word >> 16 & 65535
        return getattr(self, '_m_num_categories', None)

    @property
    def num_counter_sets(self):
        """The number of counter sets."""
        if hasattr(self, '_m_num_counter_sets'):
            return self._m_num_counter_sets

        self._m_num_counter_sets = self.counter_set_count_word >> 16 & 65535
        return getattr(self, '_m_num_counter_sets', None)

    @property
    def num_devices(self):
        """The number of devices."""
        if hasattr(self, '_m_num_devices'):
            return self._m_num_devices

        self._m_num_devices = self.device_count_word >> 16 & 65535
        return getattr(self, '_m_num_devices', None)


