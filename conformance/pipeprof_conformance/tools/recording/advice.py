"""What to tell the user when a recording goes wrong in one of the usual ways."""

import signal
from collections.abc import Sequence

from .recorder import Recorder
from .standard_error import StandardError

WHY_NO_TARGET = """The usual causes:
  - Profiling isn't enabled in the program (in Arm NN, m_EnableProfiling, without m_FileOnly).
  - It started first. Arm NN tries to connect only once, when its runtime is created.
  - It connects elsewhere. Arm NN ignores --address, and can't see into another container."""

_NO_BUFFERS = b"No free buffers left"
_BAD_LABEL = b"Error processing while sending TimelineBinaryPacket"
ARMNN_MESSAGES = (_NO_BUFFERS, _BAD_LABEL)
"""What Arm NN's exceptions say when its timeline fails."""

_ABORTED = (-signal.SIGABRT, 128 + signal.SIGABRT)  # The second is how a shell passes it on.
_CAUSE = (
    "it ran out of profiling buffers. It has 15, and its timeline can fill them faster than its "
    "own thread sends them, whatever the host does. To record anyway:"
)
_PAUSE = "  - Leave 5 ms or more between inferences, and keep a core free for that thread."
_COUNTERS_ONLY = "  - Give --no-timeline, which records the counters, and no time per layer."
_START_WITHOUT = "  - Turn m_TimelineEnabled off: the timeline is on until --no-timeline is obeyed."


def about_armnn(
    recorders: Sequence[Recorder], stderr: StandardError | None, status: int | None
) -> str:
    """Why Arm NN failed and what to do, if its timeline is the cause or may be. Otherwise empty.

    Only its standard error says so for certain. `stderr` is None if we didn't start it.
    """
    armnn = [each for each in recorders if each.is_armnn]
    if not armnn:
        return ""
    wants_timeline = armnn[0].wants_timeline
    cures = [_PAUSE, _COUNTERS_ONLY if wants_timeline else _START_WITHOUT]
    if stderr and _BAD_LABEL in stderr.found:
        return (
            "Arm NN couldn't put a name in its timeline, which happens if a layer's name isn't "
            "ASCII. Rename the layer, or give --no-timeline."
        )
    if stderr and _NO_BUFFERS in stderr.found:
        return "\n".join([f"Arm NN threw BufferExhaustion: {_CAUSE}", *cures])
    if stderr:
        may_have = stderr.is_empty and status in _ABORTED
    else:
        may_have = any(each.has_left_abruptly for each in armnn)
    if may_have and wants_timeline:
        return "\n".join([f"if Arm NN aborted with BufferExhaustion, {_CAUSE}", *cures])
    return ""
