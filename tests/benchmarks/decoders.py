"""Times one decoder in a fresh process, and prints the bytes that it read and the seconds.

python -m tests.benchmarks.decoders kaitai|bulk FILE BYTES wall|cpu
"""

import sys
import time
from io import BytesIO
from pathlib import Path

from kaitaistruct import KaitaiStream

from pipeprof_ref.stream import read_stream
from pipeprof_ref.wire._generated.packet import Packet

CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}


def kaitai(data, size):
    """The generated parsers alone: no record is made of what they read, and nothing is kept."""
    stream = KaitaiStream(BytesIO(data))
    while stream.pos() < size:
        Packet(False, 4, stream)
    return stream.pos()


def bulk(data, _size):
    stream = read_stream(data)
    assert not (stream.flaws or stream.gaps or stream.refusal)
    return len(data)


if __name__ == "__main__":
    name, path, size, clock = sys.argv[1:]
    data = Path(path).read_bytes()
    start = CLOCKS[clock]()
    done = {"kaitai": kaitai, "bulk": bulk}[name](data, min(int(size), len(data)))
    print(done, CLOCKS[clock]() - start)
