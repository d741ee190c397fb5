"""Any bytes, through the parsers and then `decode`, `summary` and `export`."""

import io
import json
import zlib
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from tempfile import NamedTemporaryFile

from rich.console import Console

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.tools import profiles
from pipeprof_conformance.tools.decoding import as_tree, decoded, entries_of
from pipeprof_ref import wire
from pipeprof_ref.stream import likely_byte_order
from tests.reference.stream.test_bulk import assert_same_in_bulk

from .streams import mutate_stream, streams


def seeds():
    return streams("target") + streams("host")


def mutate(data, random, mutate_bytes):
    sender = "target" if random.random() < 0.9 else "host"
    return mutate_stream(data, sender, random, mutate_bytes)


def run(data):
    """An input's checksum picks one of the checks, so that many more inputs are tried."""
    choice, check = divmod(zlib.crc32(data), 4)
    if check == 0:
        frame_and_annotate(data, 1 + choice % 200)
    elif check == 1:
        assert_same_in_bulk(data, 20 + choice % 900 if choice & 1 else None)
    else:
        with NamedTemporaryFile() as file:
            (path := Path(file.name)).write_bytes(data)
            if check == 2:
                decode(path, as_json=choice % 3 == 0, as_hex=choice % 5 == 0)
            else:
                summarise_and_export(path)


def frame_and_annotate(data, chunk):
    frames = frames_of(data, len(data) + 1)
    assert frames_of(data, chunk) == frames
    decoder = wire.Decoder()
    for frame in frames:
        with suppress(wire.ProtocolError):
            decoder.decode(frame)
        fields = wire.annotate(frame, decoder.timeline_directory)
        assert (fields[0].start, fields[-1].end) == (0, frame.end - frame.offset)
        assert all(first.end == second.start for first, second in pairwise(fields))


def frames_of(data, chunk):
    framer, frames = wire.Framer(likely_byte_order(data)), []
    with suppress(wire.ProtocolError):
        for start in range(0, len(data), chunk):
            for frame in framer.feed(data[start : start + chunk]):
                frames.append(frame)
    return frames


def decode(path, *, as_json, as_hex):
    with suppress(UsageError):
        for text in decoded(entries_of(path), in_json=as_json, in_hex=as_hex):
            assert_printable(text)
            if as_json:
                strict_json(text)
        assert_printable("\n".join(as_tree(entries_of(path))))


def summarise_and_export(path):
    with suppress(UsageError):
        runs = profiles.read_profiles(path)
        summary, shown = profiles.summarise(*runs, against=runs[:1]), io.StringIO()
        profiles.print_summary(summary, Console(file=shown, color_system=None))
        assert_printable(shown.getvalue())
        assert_printable(profiles.summary_csv(summary).replace("\r\n", "\n"))
        strict_json(profiles.summary_json(summary))
        strict_json("".join(profiles.trace_text(*runs)))


def assert_printable(text):
    """Nothing that a peer sent may act on a terminal."""
    assert text.replace("\n", "").isprintable(), [
        line for line in text.split("\n") if not line.isprintable()
    ]


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is no JSON")

    return json.loads(text, parse_constant=refuse)
