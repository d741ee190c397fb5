"""Builds the stream metadata, and escapes strings to printable ASCII."""

import codecs
import os
import sys
from pathlib import PurePath

from pipeprof_ref.wire import (
    HEADER_SIZE,
    MAX_STRING_LENGTH,
    PacketType,
    PacketVersion,
    StreamMetadata,
)

from .options import Options

MAX_SENT_BODY = 4 * 1024 * 1024 - HEADER_SIZE
"""The longest body that the stream metadata announces. Only a counter directory comes near it."""

TIMELINE_PACKET_TYPES = frozenset(
    {
        PacketType.ACTIVATE_TIMELINE,
        PacketType.DEACTIVATE_TIMELINE,
        PacketType.TIMELINE_DIRECTORY,
        PacketType.TIMELINE_MESSAGES,
    }
)

_MAX_PROCESS_NAME = 60

# Its first use would import a module, which a fork or a signal handler could find half done.
_escape = codecs.getencoder("unicode_escape")


def as_text(name: object) -> str:
    return name if isinstance(name, str) else str(name)


def escaped(text: str, limit: int = MAX_STRING_LENGTH) -> str:
    """`text` in printable ASCII, with Python's escapes for the rest, cut to `limit` characters."""
    return _escape(as_text(text))[0].decode("ascii")[:limit]


def metadata_for(options: Options) -> StreamMetadata:
    process_name = options.process_name
    if process_name is None:
        process_name = PurePath(sys.argv[0]).name if sys.argv else ""
    return StreamMetadata(
        pid=os.getpid(),
        info=escaped(options.info),
        hardware_version=escaped(options.hardware_version),
        software_version=escaped(options.software_version),
        process_name=escaped(process_name, _MAX_PROCESS_NAME),
        packet_versions=tuple(
            PacketVersion(each.word)
            for each in PacketType
            if options.offer_timeline or each not in TIMELINE_PACKET_TYPES
        ),
        max_body_length=MAX_SENT_BODY,
    )
