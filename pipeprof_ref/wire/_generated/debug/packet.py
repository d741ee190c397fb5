# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO
from . import counter_directory
from . import empty_body
from . import packet_header
from . import per_job_counter_capture
from . import per_job_counter_selection
from . import periodic_counter_capture
from . import periodic_counter_selection
from . import stream_metadata
from . import timeline_directory
from . import timeline_messages
from enum import IntEnum
import collections


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class Packet(KaitaiStruct):
    """A header and the body that it announces. A stream or a capture file is packets end to end."""

    class PacketTypes(IntEnum):
        stream_metadata = 0
        connection_ack = 1
        counter_directory = 2
        request_counter_directory = 3
        periodic_counter_selection = 4
        per_job_counter_selection = 5
        activate_timeline = 6
        deactivate_timeline = 7
        timeline_directory = 1024
        timeline_messages = 1025
        periodic_counter_capture = 3072
        per_job_counter_capture_before = 3080
        per_job_counter_capture_after = 3081
    SEQ_FIELDS = ["header", "sequence_number", "body"]
    def __init__(self, big_endian, len_thread_id, _io, _parent=None, _root=None):
        super(Packet, self).__init__(_io)
        self._parent = _parent
        self._root = _root or self
        self.big_endian = big_endian
        self.len_thread_id = len_thread_id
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
        self._debug['header']['start'] = self._io.pos()
        self.header = packet_header.PacketHeader(self.big_endian, self._io)
        self.header._read()
        self._debug['header']['end'] = self._io.pos()
        if self.header.len_sequence_number != 0:
            pass
            self._debug['sequence_number']['start'] = self._io.pos()
            self.sequence_number = self._io.read_u4le()
            self._debug['sequence_number']['end'] = self._io.pos()

        self._debug['body']['start'] = self._io.pos()
        _on = self.packet_type
        if _on == Packet.PacketTypes.activate_timeline:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = empty_body.EmptyBody(_io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.connection_ack:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = empty_body.EmptyBody(_io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.counter_directory:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = counter_directory.CounterDirectory(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.deactivate_timeline:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = empty_body.EmptyBody(_io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.per_job_counter_capture_after:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = per_job_counter_capture.PerJobCounterCapture(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.per_job_counter_capture_before:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = per_job_counter_capture.PerJobCounterCapture(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.per_job_counter_selection:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = per_job_counter_selection.PerJobCounterSelection(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.periodic_counter_capture:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = periodic_counter_capture.PeriodicCounterCapture(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.periodic_counter_selection:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = periodic_counter_selection.PeriodicCounterSelection(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.request_counter_directory:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = empty_body.EmptyBody(_io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.stream_metadata:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = stream_metadata.StreamMetadata(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.timeline_directory:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = timeline_directory.TimelineDirectory(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.timeline_messages:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = timeline_messages.TimelineMessages(self.big_endian, self.len_thread_id, _io__raw_body)
            self.body._read()
        else:
            pass
            self.body = self._io.read_bytes(self.header.len_body)
        self._debug['body']['end'] = self._io.pos()

    def _read_be(self):
        self._debug['header']['start'] = self._io.pos()
        self.header = packet_header.PacketHeader(self.big_endian, self._io)
        self.header._read()
        self._debug['header']['end'] = self._io.pos()
        if self.header.len_sequence_number != 0:
            pass
            self._debug['sequence_number']['start'] = self._io.pos()
            self.sequence_number = self._io.read_u4be()
            self._debug['sequence_number']['end'] = self._io.pos()

        self._debug['body']['start'] = self._io.pos()
        _on = self.packet_type
        if _on == Packet.PacketTypes.activate_timeline:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = empty_body.EmptyBody(_io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.connection_ack:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = empty_body.EmptyBody(_io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.counter_directory:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = counter_directory.CounterDirectory(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.deactivate_timeline:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = empty_body.EmptyBody(_io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.per_job_counter_capture_after:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = per_job_counter_capture.PerJobCounterCapture(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.per_job_counter_capture_before:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = per_job_counter_capture.PerJobCounterCapture(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.per_job_counter_selection:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = per_job_counter_selection.PerJobCounterSelection(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.periodic_counter_capture:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = periodic_counter_capture.PeriodicCounterCapture(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.periodic_counter_selection:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = periodic_counter_selection.PeriodicCounterSelection(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.request_counter_directory:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = empty_body.EmptyBody(_io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.stream_metadata:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = stream_metadata.StreamMetadata(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.timeline_directory:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = timeline_directory.TimelineDirectory(self.big_endian, _io__raw_body)
            self.body._read()
        elif _on == Packet.PacketTypes.timeline_messages:
            pass
            self._raw_body = self._io.read_bytes(self.header.len_body)
            _io__raw_body = KaitaiStream(BytesIO(self._raw_body))
            self.body = timeline_messages.TimelineMessages(self.big_endian, self.len_thread_id, _io__raw_body)
            self.body._read()
        else:
            pass
            self.body = self._io.read_bytes(self.header.len_body)
        self._debug['body']['end'] = self._io.pos()


    def _fetch_instances(self):
        pass
        self.header._fetch_instances()
        if self.header.len_sequence_number != 0:
            pass

        _on = self.packet_type
        if _on == Packet.PacketTypes.activate_timeline:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.connection_ack:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.counter_directory:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.deactivate_timeline:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.per_job_counter_capture_after:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.per_job_counter_capture_before:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.per_job_counter_selection:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.periodic_counter_capture:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.periodic_counter_selection:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.request_counter_directory:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.stream_metadata:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.timeline_directory:
            pass
            self.body._fetch_instances()
        elif _on == Packet.PacketTypes.timeline_messages:
            pass
            self.body._fetch_instances()
        else:
            pass

    @property
    def packet_type(self):
        """The family and the id together, which are the upper half of the type word."""
        if hasattr(self, '_m_packet_type'):
            return self._m_packet_type

        self._m_packet_type = KaitaiStream.resolve_enum(Packet.PacketTypes, self.header.family * 1024 + self.header.packet_id)
        return getattr(self, '_m_packet_type', None)


