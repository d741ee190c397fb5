"""Reads the declarations of Arm NN's counters from the two XML files of gatord's capture folder."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from pipeprof_conformance.support.errors import UsageError
from pipeprof_conformance.support.files import is_stream
from pipeprof_conformance.support.text import numbers, quoted

MAX_XML = 16 << 20
"""gatord's events.xml has up to 3 MB."""
MAX_TAGS = 200_000


@dataclass(frozen=True)
class ApcCounter:
    name: str
    """Unique within the folder."""
    title: str = ""
    """Its category, with its device and its counter set."""
    units: str | None = None
    is_delta: bool = False
    multiplier: float = 1.0


def declared_counters(folder: Path, warnings: list[str]) -> dict[int, ApcCounter]:
    """Arm NN's counters by their keys. Raises UsageError for XML that is past a limit."""
    captured = _root_of(folder / "captured.xml", "any samples of counters are left out", warnings)
    enabled = [] if captured is None else list(captured.iter("counter"))
    if not (enabled := [each for each in enabled if each.get("type", "").startswith("ArmNN_")]):
        return {}
    root = _root_of(folder / "events.xml", "counters have no units or totals", warnings)
    events = {
        (event.get("counter") or category.get("counter_set"), _integer(event.get("event"))): event
        for category in ([] if root is None else root.iter("category"))
        for event in category.iterfind("event")
    }
    counters, undeclared = {}, []
    for each in enabled:
        type_, number = each.attrib["type"], _integer(each.get("event"))
        event = events.get((type_ if number is None else type_.rstrip("0123456789"), number))
        undeclared += [quoted(type_)] * (event is None)
        if key := _integer(each.get("key")):
            counters[key] = ApcCounter(type_) if event is None else _counter_of(event, type_)
    if undeclared and root is not None:
        warnings.append(
            f"events.xml doesn't describe {numbers(undeclared)}, so such values are shown as sent."
        )
    uses = Counter(each.name for each in counters.values())
    return {
        key: each if uses[each.name] == 1 else replace(each, name=f"{each.name} ({each.title})")
        for key, each in counters.items()
    }


def _counter_of(event: Element, type_: str) -> ApcCounter:
    multiplier = float("nan")
    with suppress(ValueError):
        multiplier = float(event.get("multiplier", 1))
    is_delta = event.get("class", "delta") in ("delta", "incident")
    return ApcCounter(
        event.get("name", type_), event.get("title", ""), event.get("units"), is_delta, multiplier
    )


def _integer(text: str | None) -> int | None:
    with suppress(ValueError):
        return int(text or "", 0)
    return None


def _root_of(path: Path, consequence: str, warnings: list[str]) -> Element | None:
    """None, with a warning, if the file is absent or broken."""
    try:
        if is_stream(path):  # Opening a pipe could take for ever.
            raise UsageError(f"{path} is a pipe or a device, which gatord never writes")
        with path.open("rb") as file:
            if len(text := file.read(MAX_XML + 1)) > MAX_XML:
                raise UsageError(f"{path} has more than {MAX_XML:,} bytes, which is the limit")
        if text.count(b"<") > MAX_TAGS:
            raise UsageError(f"{path} has more than {MAX_TAGS:,} tags, which is the limit")
        root: Element = fromstring(text, forbid_dtd=True)
    except DefusedXmlException:
        raise UsageError(
            f"{path} has a DOCTYPE, which can make XML expand, and which gatord never writes"
        ) from None
    except OSError as error:
        warnings.append(f"{path.name} can't be read ({error.strerror}), so {consequence}.")
    except (ParseError, LookupError, ValueError) as error:
        warnings.append(f"{path.name} is cut off or isn't XML ({error}), so {consequence}.")
    else:
        return root
    return None
