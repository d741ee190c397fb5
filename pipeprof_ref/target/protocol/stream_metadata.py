"""Builds the stream metadata, and escapes strings to printable ASCII."""

import codecs
import sys
from pathlib import PurePath

from pipeprof_ref import wire
from pipeprof_ref.wire import PacketType

from .options import ProtocolOptions

MAX_SENT_BODY = 4 * 1024 * 1024 - wire.HEADER_SIZE
"""The longest body that the metadata announces (T-FRAME-LIMIT). Only a directory comes near it."""

_MAX_PROCESS_NAME = 60

# Looked up now, so that no call of the application's has to import the codec.
_escape = codecs.getencoder("unicode_escape")


def escaped(text: object, limit: int = wire.MAX_STRING_LENGTH) -> str:
    """`text` in printable ASCII, with Python's escapes for the rest, cut to `limit` characters."""
    return _escape(str(text))[0].decode("ascii")[:limit]


def metadata_for(options: ProtocolOptions, pid: int) -> wire.StreamMetadata:
    """The packet that opens a connection. Its default version is 1.0.0 (T-META-VERSION)."""
    process_name = options.process_name
    if process_name is None:
        process_name = PurePath(sys.argv[0]).name if sys.argv else ""
    return wire.StreamMetadata(
        pid=pid,  # T-META-PID
        info=escaped(options.info),
        hardware_version=escaped(options.hardware_version),
        software_version=escaped(options.software_version),
        process_name=escaped(process_name, _MAX_PROCESS_NAME),
        # T-META-TABLE, T-META-ENTRIES: the types of both directions. Listing the timeline's types
        # is how a target offers the timeline.
        packet_versions=tuple(
            wire.PacketVersion(each.word)
            for each in PacketType
            if options.offer_timeline or "timeline" not in each.label
        ),
        max_body_length=MAX_SENT_BODY,
    )
