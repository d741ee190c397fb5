"""The specification's sources and chapters are complete, current and consistent."""

import re
from dataclasses import astuple

import pytest

from pipeprof_ref import timeline, wire
from spec.generator import SPEC, chapters, parsers, requirements, tables, trace, vectors

PAGES = sorted([*SPEC.glob("*.md"), *SPEC.glob("vectors/*.md")])


def undocumented(record, path):
    if not record.get("doc", "").strip():
        yield path
    for field in [*record.get("params", []), *record.get("seq", [])]:
        yield from undocumented(field, f"{path}.{field['id']}")
    for name, part in (record.get("instances", {}) | record.get("types", {})).items():
        yield from undocumented(part, f"{path}.{name}")


def anchors(page):
    titles = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("name", parsers.formats())
def test_every_type_and_field_has_a_doc(name):
    assert list(undocumented(parsers.formats()[name], name)) == []


def test_every_requirement_is_fully_stated():
    for name, each in requirements.by_id().items():
        assert list(each) == requirements.FIELDS, name
        assert each["role"] == {"T": "target", "H": "host"}[name[0]], name
        assert each["level"] in each["wording"], name
        assert each["level"] == "MUST" or "MUST" not in each["wording"], name
        assert 0 < len(each["summary"]) <= 70 and each["reason"], name


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda new: new.pop("known"), "H-NEW: it lacks known"),
        (lambda new: new.pop("id"), "entry 2: it lacks id"),
        (lambda new: new.update(id="H-ACK"), "H-ACK: its id is taken"),
        (lambda new: new.update(needs="socket"), "H-NEW: its needs is 'socket', .* file, live"),
        (lambda new: new.update(chapter="Host"), "H-NEW: no page in spec/ has the title 'Host'"),
    ],
)
def test_a_slip_in_a_new_requirement_is_named(slip, message):
    old = requirements.by_id()["H-ACK"]
    new = old | {"id": "H-NEW"}
    assert list(requirements.checked([old, new])) == ["H-ACK", "H-NEW"]
    slip(new)
    with pytest.raises(SystemExit, match=message):
        requirements.checked([old, new])


def test_a_rule_under_a_mistyped_id_is_named(monkeypatch):
    monkeypatch.setattr(trace.rules, "RULES", [*trace.rules.RULES, ("T-META-VERSON", print)])
    with pytest.raises(SystemExit, match=r"^T-META-VERSON is named in the code"):
        trace.generate()


def test_every_requirement_is_worded_in_its_chapter():
    for name, each in requirements.by_id().items():
        text = (SPEC / requirements.file_of(each["chapter"])).read_text()
        assert text.startswith(f"# {each['chapter']}\n")
        assert f"### {name}\n\n{each['wording']}\n" in text


def test_every_cited_requirement_exists():
    sources = [*PAGES, *SPEC.glob("*.yaml"), *SPEC.glob("formats/*"), *SPEC.glob("vectors/*.json")]
    without_globs = (re.sub(r"[A-Z-]+-\*", "", path.read_text()) for path in sources)
    cited = {name for text in without_globs for name in requirements.ID.findall(text)}
    assert cited == set(requirements.by_id())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(SPEC)))
def test_every_link_resolves(page):
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_written_tables_agree_with_the_reference():
    framing = (SPEC / "transport-and-framing.md").read_text()
    for each in wire.PacketType:
        assert f"| {each.family}/{each.packet_id} | `{each.word:#010x}` | `{each.label}`" in framing
    packets = (SPEC / "timeline-packets.md").read_text()
    for number, *texts in map(astuple, wire.SPECIFIED_DECLARATIONS):
        assert f"| {number} | `{'` | `'.join(texts)}` |" in packets
    section = (SPEC / "timeline.md").read_text().split("## The well-known labels")[1].split("##")[0]
    assert set(re.findall(r"`(\w+)`", section)) == set(timeline.WELL_KNOWN_LABELS)


def test_the_index_links_to_every_chapter():
    index = (SPEC / "README.md").read_text()
    assert {page.name for page in SPEC.glob("*.md") if f"({page.name})" not in index} == {
        "README.md"
    }


@pytest.mark.parametrize("step", [tables, vectors, chapters], ids=lambda step: step.__name__)
def test_generated_files_are_current(step):
    assert [path.name for path, text in step.generate().items() if path.read_text() != text] == []


def test_an_edit_inside_a_region_is_undone_and_one_outside_is_kept():
    text = (SPEC / "stream-metadata.md").read_text()
    inside = text.replace("| 12 | `pid` |", "| 13 | `pid` |")
    assert inside != text
    assert chapters.fill(inside + "More.\n") == text + "More.\n"


def test_no_vector_file_is_left_over():
    assert set(SPEC.glob("vectors/*.json")) - set(vectors.generate()) == {
        SPEC / "vectors/schema.json"
    }
