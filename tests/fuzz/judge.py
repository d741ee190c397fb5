"""Any capture or transcript, through `pipeprof check` and every form of its report.

An input is the file, and then perhaps `HOST_FILE` and the host's capture.
"""

import base64
import io
import json
import zlib
from contextlib import redirect_stderr, redirect_stdout, suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args
from xml.etree import ElementTree

import msgspec
import typer

from pipeprof_conformance.cli.judging import check
from pipeprof_conformance.cli.reporting import ReportFlags
from pipeprof_conformance.host.faults import HOST_FAULTS
from pipeprof_conformance.judging import transcript as transcripts
from pipeprof_conformance.judging.inputs import is_transcript
from pipeprof_conformance.model.requirements import REQUIREMENTS, requirement_ids
from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.target.faults import TARGET_FAULTS
from pipeprof_conformance.target.reference import build_reference
from pipeprof_ref.stream import likely_byte_order
from tests.suite import REFERENCE_HOST, host_run, target_run

from .parsers import assert_printable, decode, strict_json, summarise_and_export
from .streams import mutate_stream, rearrange, streams

HOST_FILE = b"\n--host-file\n"
LARGEST_SEED = 20_000

NUMBERS = (0, 1, 2, -1, -11, 139, 255, 10**9, 4 * 10**9, 2**32, 2**62 - 1, 2**64, -(2**64), 10**400)
TEXTS = (
    *("", " ", "ok", "error", "error x", "unsupported", "\x1b[2J\0\n\ufffe", "]]></script>"),
    *("load 2", "load 99", "load 99\x1b", "load", "infer 1", "infer 9999999999999999999", "unload"),
    *(
        "add 5 1",
        "add 99 1",
        "add",
        "set 6 4294967296",
        "set 99999 \u0663",
        "disconnect",
        "delay 1 1",
    ),
    *("counter 1", "sample 1 2", "label 1 \x1b", "event -1 2", "traits 1 2 3 4 5"),
)


def live_transcripts(role, modified):
    """What the reference does in each case, or the cases in which a planted fault shows."""
    violates = modified.violates if modified else None
    only = violates or requirement_ids(role)
    if role == "target":
        run = target_run(modified.build if modified else build_reference, only)
    else:
        run = host_run(modified, only)
    run.run_cases(run.cases_for_selected())
    firsts = (trial.tries[0] for trial in run.trials)
    return [each.transcript for each in firsts if not violates or each.broken]


def inputs_from(recorded):
    found = []
    for each in recorded:
        found.append(msgspec.json.Encoder().encode_lines([each.setting, *each.events]))
        if each.setting.role == "target":
            sent = (each.writes(sender, 0) for sender in ("target", "host"))
            found.append(HOST_FILE.join(b"".join(write.data for write in side) for side in sent))
    return [each for each in found if len(each) < LARGEST_SEED]


def seeds():
    pairs = zip(streams("target")[:3], streams("host"), strict=False)
    return [
        *streams("target")[::3],
        *map(HOST_FILE.join, pairs),
        *inputs_from(live_transcripts("target", None)),
        *inputs_from(live_transcripts("host", REFERENCE_HOST)),
    ]


def slow_seeds():
    for role, faults in (("target", TARGET_FAULTS), ("host", HOST_FAULTS)):
        for fault in faults.values():
            yield from inputs_from(live_transcripts(role, fault)[:1])[:1]


def run(data):
    choice = zlib.crc32(data)
    first, _, second = data.partition(HOST_FILE)
    with TemporaryDirectory() as folder:
        file, host_file, json, junit, html = (
            Path(folder, name) for name in ["file", "host", "a", "b", "c"]
        )
        file.write_bytes(first)
        host_file.write_bytes(second)
        options = ReportFlags(json=json, junit=junit, html=html if choice % 4 == 0 else None)
        shown = io.StringIO()
        with redirect_stdout(shown), redirect_stderr(shown), suppress(UsageError):
            try:
                check.__wrapped__(file, options, host_file if second else None)
            except typer.Exit as ending:
                assert strict_json(options.json.read_text())["exit_status"] == ending.exit_code
                ElementTree.parse(options.junit)
        assert_printable(shown.getvalue())
        if is_transcript(first) and choice % 8 == 1:
            decode(file, as_json=choice % 3 == 0, as_hex=False)
            summarise_and_export(file)


def mutate(data, random, mutate_bytes):
    if not is_transcript(data):
        target, _, host = data.partition(HOST_FILE)
        if random.random() < (0.5 if host else 0.05):
            host = mutate_stream(host, "host", random, mutate_bytes, likely_byte_order(target))
        else:
            target = mutate_stream(target, "target", random, mutate_bytes)
        return target + HOST_FILE + host
    try:
        transcript = transcripts.Transcript.parse(data, "the input")
    except UsageError:
        return mutate_bytes(data)
    way = random.random()
    if way < 0.03:
        return random.choice([mutate_bytes(data), data[: random.randrange(len(data))]])
    setting, *events = msgspec.to_builtins([transcript.setting, *transcript.events])
    # Times are held as intervals, so that events stay in order wherever they are moved.
    for earlier, event in reversed(list(pairwise(events))):
        event["time"] -= earlier["time"]
    if way < 0.1:
        _change_a_field(setting, transcripts.Setting, random)
    elif way < 0.25:
        rearrange(events, random)
    elif way < 0.45 or not events:
        place = random.choice(
            [len(events), max(len(events) - 1, 0), random.randint(0, len(events))]
        )
        events.insert(place, _new_event(random))
    elif way < 0.55:
        random.choice(events)["time"] = random.choice(
            [0, 1, 10**7, 10**9, 4 * 10**9, 10**12, 2**61]
        )
    elif way < 0.65:
        event = random.choice(events)
        _change_a_field(event, _KINDS[event["event"]], random)
    else:
        _change_a_write(events, random, mutate_bytes)
    time = -1
    for index, event in enumerate(events):
        time += max(event["time"] + (not index), 1)
        events[index] = event | {"time": time}
    return "".join(json.dumps(each) + "\n" for each in (setting, *events)).encode()


_KINDS = {kind.__name__.lower(): kind for kind in get_args(transcripts.Event)}


def _value(field, random):
    if field.name == "connection":
        return random.choice([0, 0, 0, 1, 1, 2, -1, 2**64])
    if field.name == "aims":
        return [random.choice([*REQUIREMENTS, *TEXTS])]
    choices = {
        bool: [True, False],
        int: NUMBERS,
        float: [1e-300, 0.01, 1000],
        str: TEXTS,
        bytes: ["", "AAAA"],
        tuple[int, ...]: [[], [random.choice(NUMBERS)]],
    }
    return random.choice(choices.get(field.type) or get_args(field.type))


def _fields(kind):
    fixed = ("time", "format", "version")
    return [field for field in msgspec.structs.fields(kind) if field.name not in fixed]


def _change_a_field(record, kind, random):
    if fields := _fields(kind):
        field = random.choice(fields)
        record[field.name] = _value(field, random)


def _new_event(random):
    name = random.choice(list(_KINDS))
    fields = [each for each in _fields(_KINDS[name]) if each.required or random.random() < 0.5]
    values = {field.name: _value(field, random) for field in fields}
    return {"event": name, "time": random.choice([1, 10**6, 4 * 10**9]), **values}


def _change_a_write(events, random, mutate_bytes):
    """Damage one write's bytes, or split it in two."""
    if not (writes := [index for index, each in enumerate(events) if each["event"] == "wrote"]):
        return
    order = likely_byte_order(base64.b64decode(events[writes[0]]["data"]))
    event = events[index := random.choice(writes)]
    data = base64.b64decode(event["data"])
    if random.random() < 0.15:
        cut = random.randint(0, len(data))
        parts = [data[:cut], data[cut:]]
    else:
        parts = [mutate_stream(data, event["sender"], random, mutate_bytes, order)]
    events[index : index + 1] = [
        event | {"data": base64.b64encode(each).decode()} for each in parts
    ]
