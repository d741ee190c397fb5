"""Timeline messages with extreme fields, of further kinds, and in an unusual order."""

from msgspec.structs import replace

from pipeprof_conformance.host.capabilities import HostCapabilities
from pipeprof_conformance.host.directories import SIMPLE
from pipeprof_conformance.host.steps import SendDirectory, SendMessages, SendMetadata, Step
from pipeprof_ref.timeline import STATIC_GUID_BIT
from pipeprof_ref.wire import Event, Label, LinkType, Relationship

from .contents import MESSAGES, WITH_TIMELINE
from .registry import case

_TEXT = STATIC_GUID_BIT + 0x2000
_TOP = STATIC_GUID_BIT - 1
_WIDE = SendMessages(
    labels=(
        # The first three GUIDs differ only in one high bit, or only beyond a double's precision.
        Label(_TEXT, ""),
        Label(_TEXT + 1, '100%s of "it", %n'),
        Label(_TEXT + 2**32, "long " * 60 + "text"),
        Label(2**64 - 1, "the last GUID"),
    ),
    events=(
        Event(0, 0, 16),
        Event(2**32, 2**32 + 2**31 + 1, 2**32 + 16),
        Event(2**53 + 1, 2**63 + 1, 2**62 + 16),
        Event(2**64 - 1, 2**64 - 1, _TOP - 2),
    ),
    links=(
        Relationship(LinkType.RETENTION, 32, 0, 2**32, _TEXT + 1),
        Relationship(LinkType.DATA, 2**32 + 32, 2**62 + 1, 0),
        Relationship(LinkType.LABEL, 2**62 + 32, 2**32, _TEXT + 2**32, 2**64 - 1),
    ),
)


@case("H-TIMELINE")
def wide_messages(host: HostCapabilities) -> list[Step]:
    """Use every bit of GUIDs, times and thread ids, and each type of link: all must be read."""
    return [SendMetadata(thread_id_size=8), SendDirectory(SIMPLE), _WIDE]


@case("H-TIMELINE")
def high_short_thread_ids(host: HostCapabilities) -> list[Step]:
    """Use the top bit of 4-byte thread ids: they must be read as unsigned."""
    events = (Event(1000, 2**31 + 1, 16), Event(2000, 2**32 - 1, 32))
    return [WITH_TIMELINE, SendDirectory(SIMPLE), SendMessages(events=events)]


@case("H-TIMELINE-FURTHER")
def further_messages(host: HostCapabilities) -> list[Step]:
    """Declare four more kinds of message, and send them: the others must still be read."""
    return [WITH_TIMELINE, SendDirectory(SIMPLE), replace(MESSAGES, has_further=True)]


@case("H-TIMELINE-FURTHER")
def further_messages_with_long_thread_ids(host: HostCapabilities) -> list[Step]:
    """Send further messages, of which one holds an 8-byte thread id: the others must be read."""
    steps: list[Step] = [SendDirectory(SIMPLE), replace(MESSAGES, has_further=True)]
    return [SendMetadata(thread_id_size=8), *steps]


@case("H-TIMELINE-ORDER")
def declarations_after_use(host: HostCapabilities) -> list[Step]:
    """Send links before what they join, and then declare that twice: all must be read."""
    text, attribute = Label(_TEXT, "late"), Label(_TEXT + 1, "remark")
    link = Relationship(LinkType.LABEL, 8, 9, text.guid, attribute.guid)
    late = SendMessages((text, attribute), (Event(6_000_000_000, 41, 16),), (link,), True)
    # The ordinary messages come first, to show whether the host prints links at all.
    return [WITH_TIMELINE, SendDirectory(SIMPLE), MESSAGES, late]
