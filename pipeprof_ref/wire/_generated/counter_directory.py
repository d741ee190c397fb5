# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO
from . import padded_string


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class CounterDirectory(KaitaiStruct):
    """All that the target can count. The target sends it in answer to the ack (T-ACK-DIRECTORY) and to
    each request (T-DIR-REQUEST). Every table, record and string lies within the body
    (T-DIR-LAYOUT), and records come in any order. A word with two halves is one u32: two u16 fields
    would be wrong in one of the byte orders.
    """
    def __init__(self, big_endian, _io, _parent=None, _root=None):
        super(CounterDirectory, self).__init__(_io)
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
        self.device_count_word = self._io.read_u4le()
        self.ofs_devices = self._io.read_u4le()
        self.counter_set_count_word = self._io.read_u4le()
        self.ofs_counter_sets = self._io.read_u4le()
        self.category_count_word = self._io.read_u4le()
        self.ofs_categories = self._io.read_u4le()

    def _read_be(self):
        self.device_count_word = self._io.read_u4be()
        self.ofs_devices = self._io.read_u4be()
        self.counter_set_count_word = self._io.read_u4be()
        self.ofs_counter_sets = self._io.read_u4be()
        self.category_count_word = self._io.read_u4be()
        self.ofs_categories = self._io.read_u4be()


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
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.Category, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/category")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.count_word = self._io.read_u4le()
            self.ofs_counters = self._io.read_u4le()
            self.ofs_name = self._io.read_u4le()

        def _read_be(self):
            self.count_word = self._io.read_u4be()
            self.ofs_counters = self._io.read_u4be()
            self.ofs_name = self._io.read_u4be()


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
            if self._is_le:
                self._m_counters = []
                for i in range(self.num_counters):
                    self._m_counters.append(CounterDirectory.CounterPointer(self.origin + self.ofs_counters, self._io, self, self._root, self._is_le))

            else:
                self._m_counters = []
                for i in range(self.num_counters):
                    self._m_counters.append(CounterDirectory.CounterPointer(self.origin + self.ofs_counters, self._io, self, self._root, self._is_le))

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
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
            else:
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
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
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.CategoryPointer, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/category_pointer")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.ofs_record = self._io.read_u4le()

        def _read_be(self):
            self.ofs_record = self._io.read_u4be()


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
                self._m_record = CounterDirectory.Category(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
            else:
                self._m_record = CounterDirectory.Category(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
            self._io.seek(_pos)
            return getattr(self, '_m_record', None)


    class Counter(KaitaiStruct):
        """A counter. One that has a value per core has one record, which covers a range of uids."""
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.Counter, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/counter")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.uids_word = self._io.read_u4le()
            self.device_set_word = self._io.read_u4le()
            self.class_interpolation_word = self._io.read_u4le()
            self.multiplier = self._io.read_f8le()
            self.ofs_name = self._io.read_u4le()
            self.ofs_description = self._io.read_u4le()
            self.ofs_units = self._io.read_u4le()

        def _read_be(self):
            self.uids_word = self._io.read_u4be()
            self.device_set_word = self._io.read_u4be()
            self.class_interpolation_word = self._io.read_u4be()
            self.multiplier = self._io.read_f8be()
            self.ofs_name = self._io.read_u4be()
            self.ofs_description = self._io.read_u4be()
            self.ofs_units = self._io.read_u4be()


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
                self._m_description = padded_string.PaddedString(self._root.big_endian, self._io)
            else:
                self._m_description = padded_string.PaddedString(self._root.big_endian, self._io)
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
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
            else:
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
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
                    self._m_units = padded_string.PaddedString(self._root.big_endian, self._io)
                else:
                    self._m_units = padded_string.PaddedString(self._root.big_endian, self._io)
                self._io.seek(_pos)

            return getattr(self, '_m_units', None)


    class CounterPointer(KaitaiStruct):
        """An entry of a counter table."""
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.CounterPointer, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/counter_pointer")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.ofs_record = self._io.read_u4le()

        def _read_be(self):
            self.ofs_record = self._io.read_u4be()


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
                self._m_record = CounterDirectory.Counter(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
            else:
                self._m_record = CounterDirectory.Counter(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
            self._io.seek(_pos)
            return getattr(self, '_m_record', None)


    class CounterSet(KaitaiStruct):
        """Counters that compete for the same hardware."""
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.CounterSet, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/counter_set")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.uid_count_word = self._io.read_u4le()
            self.ofs_name = self._io.read_u4le()

        def _read_be(self):
            self.uid_count_word = self._io.read_u4be()
            self.ofs_name = self._io.read_u4be()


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
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
            else:
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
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
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.CounterSetPointer, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/counter_set_pointer")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.ofs_record = self._io.read_u4le()

        def _read_be(self):
            self.ofs_record = self._io.read_u4be()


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
                self._m_record = CounterDirectory.CounterSet(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
            else:
                self._m_record = CounterDirectory.CounterSet(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
            self._io.seek(_pos)
            return getattr(self, '_m_record', None)


    class Device(KaitaiStruct):
        """A piece of hardware that counters belong to."""
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.Device, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/device")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.uid_cores_word = self._io.read_u4le()
            self.ofs_name = self._io.read_u4le()

        def _read_be(self):
            self.uid_cores_word = self._io.read_u4be()
            self.ofs_name = self._io.read_u4be()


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
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
            else:
                self._m_name = padded_string.PaddedString(self._root.big_endian, self._io)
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
        def __init__(self, origin, _io, _parent=None, _root=None, _is_le=None):
            super(CounterDirectory.DevicePointer, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.origin = origin
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/device_pointer")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            self.ofs_record = self._io.read_u4le()

        def _read_be(self):
            self.ofs_record = self._io.read_u4be()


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
                self._m_record = CounterDirectory.Device(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
            else:
                self._m_record = CounterDirectory.Device(self.origin + self.ofs_record, self._io, self, self._root, self._is_le)
            self._io.seek(_pos)
            return getattr(self, '_m_record', None)


    @property
    def categories(self):
        """The category table."""
        if hasattr(self, '_m_categories'):
            return self._m_categories

        _pos = self._io.pos()
        self._io.seek(self.ofs_categories)
        if self._is_le:
            self._m_categories = []
            for i in range(self.num_categories):
                self._m_categories.append(CounterDirectory.CategoryPointer(self.ofs_categories, self._io, self, self._root, self._is_le))

        else:
            self._m_categories = []
            for i in range(self.num_categories):
                self._m_categories.append(CounterDirectory.CategoryPointer(self.ofs_categories, self._io, self, self._root, self._is_le))

        self._io.seek(_pos)
        return getattr(self, '_m_categories', None)

    @property
    def counter_sets(self):
        """The counter set table."""
        if hasattr(self, '_m_counter_sets'):
            return self._m_counter_sets

        _pos = self._io.pos()
        self._io.seek(self.ofs_counter_sets)
        if self._is_le:
            self._m_counter_sets = []
            for i in range(self.num_counter_sets):
                self._m_counter_sets.append(CounterDirectory.CounterSetPointer(self.ofs_counter_sets, self._io, self, self._root, self._is_le))

        else:
            self._m_counter_sets = []
            for i in range(self.num_counter_sets):
                self._m_counter_sets.append(CounterDirectory.CounterSetPointer(self.ofs_counter_sets, self._io, self, self._root, self._is_le))

        self._io.seek(_pos)
        return getattr(self, '_m_counter_sets', None)

    @property
    def devices(self):
        """The device table."""
        if hasattr(self, '_m_devices'):
            return self._m_devices

        _pos = self._io.pos()
        self._io.seek(self.ofs_devices)
        if self._is_le:
            self._m_devices = []
            for i in range(self.num_devices):
                self._m_devices.append(CounterDirectory.DevicePointer(self.ofs_devices, self._io, self, self._root, self._is_le))

        else:
            self._m_devices = []
            for i in range(self.num_devices):
                self._m_devices.append(CounterDirectory.DevicePointer(self.ofs_devices, self._io, self, self._root, self._is_le))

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


