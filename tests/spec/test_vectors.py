"""The vectors fit their schema, cover the protocol, and agree with the Python decoder."""

import dataclasses
import json
import math
import re

import jsonschema
import pytest

from pipeprof_ref import wire
from spec.generator import requirements
from tests.spec.vectors import FILES, FOLDER, VECTORS
from tests.support import ROOT

WIDE = {"timestamp", "object_id", "thread_id", "guid", "name_guid", "head", "tail", "attribute"}
WIDE |= {"arguments"}


def plain(value, name=""):
    """A decoded record in the vectors' JSON form."""
    if isinstance(value, wire.PacketVersion):
        header = wire.Header(value.type_word, 0)
        return {"family": header.family, "id": header.packet_id, "version": list(value.version)}
    if isinstance(value, wire.RawPacket):
        return {"family": value.family, "id": value.packet_id, "body": value.body.hex()}
    if isinstance(value, wire.Sample):
        return value._asdict()
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name != "old_dialect"]
        fields = {name: plain(getattr(value, name), name) for name in names}
        if name == "messages":
            fields["kind"] = re.sub(r"\B([A-Z])", r"_\1", type(value).__name__).lower()
        return fields
    if isinstance(value, tuple):
        return [plain(item, name) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return str(value) if name in WIDE and value is not None else value


def declared(vector):
    """The declarations of the last timeline directory before it, or else the specified ones."""
    frames = wire.Framer(vector["byte_order"]).feed(vector["before"])
    found = [each for each in frames if each.header.label == "timeline_directory"]
    return wire.decode(found[-1]).declarations if found else wire.SPECIFIED_DECLARATIONS


def decoded(vector):
    frames = list(wire.Framer(vector["byte_order"]).feed(bytes.fromhex(vector["bytes"])))
    if not frames:
        return None
    (frame,) = frames
    try:
        packet = wire.decode(
            frame, wire.TimelineDirectory(vector["thread_id_size"], declared(vector))
        )
    except wire.MalformedPacket:
        return None
    return {"type": "unknown" if frame.header.packet_type is None else frame.header.label} | plain(
        packet
    )


@pytest.mark.parametrize("name", VECTORS)
def test_the_python_decoder_gives_the_stated_value(name):
    assert decoded(VECTORS[name]) == VECTORS[name]["decoded"]


@pytest.mark.parametrize("name", FILES)
def test_each_file_fits_the_schema(name):
    validator = jsonschema.Draft202012Validator(json.loads((FOLDER / "schema.json").read_text()))
    assert [error.message for error in validator.iter_errors(FILES[name])] == []


def test_names_are_unique_and_there_are_enough_cases():
    assert len(VECTORS) == sum(len(file["vectors"]) for file in FILES.values())
    assert sum(each["byte_order"] == "little" for each in VECTORS.values()) >= 150


@pytest.mark.parametrize("byte_order", ["little", "big"])
def test_every_packet_type_has_a_valid_vector(byte_order):
    covered = {
        wire.Header.read(bytes.fromhex(each["bytes"]), byte_order).packet_type
        for each in VECTORS.values()
        if (each["verdict"], each["byte_order"]) == ("valid", byte_order)
    }
    assert covered == set(wire.PacketType)


def test_every_requirement_that_a_file_can_show_is_broken_by_a_vector():
    wanted = {name for name, each in requirements.by_id().items() if each["needs"] == "file"}
    wanted -= {"T-FRAME-LARGE", "T-FRAME-LIMIT"}  # Megabytes each: see test_gatord_limits.py.
    assert wanted <= {each["requirement"] for each in VECTORS.values()}


def test_invalid_vectors_break_a_must_and_tolerated_ones_a_should():
    found = {
        (each["verdict"], requirements.by_id()[each["requirement"]]["level"])
        for each in VECTORS.values()
        if each["requirement"]
    }
    assert found == {("invalid", "MUST"), ("tolerated", "SHOULD")}


def test_recorded_vectors_are_in_the_recordings():
    recordings = b"".join(
        path.read_bytes() for path in ROOT.glob("tests/fixtures/armnn-*.target.bin")
    )
    recorded = [each for each in VECTORS.values() if each["source"] != "constructed"]
    assert sum(each["verdict"] == "valid" for each in recorded) >= 10
    assert all(bytes.fromhex(each["bytes"]) in recordings for each in recorded)
