"""Which steps for a host put which requirement to the test, and how a script does without them.

A control leaves out a stressor, to see whether that is to blame. Later scripts leave out what is
known to fail, so that one fault doesn't hide the others.
"""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from .steps import (
    REPEAT,
    SendBulk,
    SendDirectory,
    SendMessages,
    SendMetadata,
    SendSamples,
    SendUnknown,
    SplitWrites,
    Step,
)


def without(
    steps: Sequence[Step], requirements: Collection[str], wholly: Collection[str]
) -> Iterator[Step]:
    """The steps without what tests these requirements.

    A simple directory and an ordinary timeline stay, unless their requirement is in `wholly` too.
    """
    for step in steps:
        is_left_out = False
        match step:
            case SendMetadata():
                if "H-BYTE-ORDER" in requirements:
                    step = replace(step, byte_order="little")
                if "H-META-REPEAT" in requirements:
                    step = replace(step, copies=1)
                if "H-TIMELINE" in requirements:
                    is_offered = step.thread_id_size and "H-TIMELINE" not in wholly
                    step = replace(step, thread_id_size=4 if is_offered else 0, is_short=False)
            case SendDirectory(directory):
                has_parts = directory.devices or directory.counter_sets
                is_simple = not has_parts and 0 < len(directory.by_uid()) == len(directory.counters)
                is_left_out = "H-DIRECTORY" in (wholly if is_simple else requirements)
            case SendSamples():
                is_left_out = "H-CAPTURE" in requirements
            case SendMessages():
                is_left_out = "H-TIMELINE" in wholly
            case SendBulk():
                is_left_out = "H-TIMELINE" in wholly or "H-DRAIN" in requirements
            case SplitWrites():
                is_left_out = "H-READ-SPLIT" in requirements
            case SendUnknown():
                is_left_out = "H-READ-UNKNOWN" in requirements
            case _:
                is_left_out = step == REPEAT and "H-META-REPEAT" in requirements
        if not is_left_out:
            yield step
