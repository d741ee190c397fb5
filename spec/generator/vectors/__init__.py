"""The test vectors in `spec/vectors/`.

Nothing in this package uses `pipeprof_ref`. Each decoded value is stated here and its bytes are
written from it, so the vectors are a second opinion on the parsers.
"""

import json
from collections.abc import Iterable
from typing import Any

from .. import SPEC, Files
from . import captures, commands, directory, framing, metadata, recorded, timeline
from .vector import Vector
from .writer import Writer

FORMAT_VERSION = 1

_TOPICS = {
    "framing": framing.vectors,
    "metadata": metadata.vectors,
    "commands": commands.vectors,
    "counter-directory": directory.vectors,
    "captures": captures.vectors,
    "timeline-directory": timeline.directories,
    "timeline-messages": timeline.messages,
}


def generate() -> Files:
    files = {SPEC / "vectors/armnn-20.08.json": _file(recorded.vectors(), "little", "armnn-20.08")}
    for topic, vectors in _TOPICS.items():
        for order in ("little", "big"):
            text = _file(vectors(Writer(order)), order, "constructed")
            files[SPEC / f"vectors/{topic}.{order}.json"] = text
    return files


def _file(vectors: Iterable[Vector], byte_order: str, source: str) -> str:
    """JSON with a few lines for each vector, so that a change shows as a small diff."""
    names: dict[bytes, str] = {}
    entries = []
    for vector in vectors:
        context = [
            names.setdefault(each.data, f"{each.kind}-{len(names)}") for each in vector.context
        ]
        lines: list[dict[str, Any]] = [
            {"name": vector.name, "description": vector.description},
            {"verdict": vector.verdict, "requirement": vector.requirement},
            {"source": source, "sender": vector.sender, "byte_order": byte_order},
            {"context": context, "thread_id_size": vector.thread_id_size},
            {"bytes": vector.packet.data.hex()},
            {"decoded": vector.packet.decoded},
        ]
        entries.append("  {" + ",\n   ".join(json.dumps(line)[1:-1] for line in lines) + "}")
    packets = (f'  "{name}": "{data.hex()}"' for data, name in names.items())
    parts = [
        f'"$schema": "schema.json",\n "format_version": {FORMAT_VERSION}',
        '"context_packets": {\n' + ",\n".join(packets) + "\n }",
        '"vectors": [\n' + ",\n".join(entries) + "\n ]",
    ]
    return "{\n " + ",\n ".join(parts) + "\n}\n"
