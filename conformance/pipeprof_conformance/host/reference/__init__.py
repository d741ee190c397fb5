"""What the reference host does with each target, and prints. The planted faults build on it."""

from collections.abc import Callable, Sequence

from pipeprof_ref.host import Observer, Profiler, Session
from pipeprof_ref.wire import Packet

from .command_file import CommandFileRunner, CommandLine, read_command_file
from .printing import driven_lines, echo_lines, progress_lines

__all__ = ["CommandLine", "host_observer", "read_command_file"]


def host_observer(
    steps: Sequence[CommandLine] | None = None,
    *,
    driven: bool = False,
    echo: bool = False,
    show: Callable[[str], object],
) -> Observer:
    """Runs `steps` against one target, or else profiles all that it has, and shows what comes."""
    views = [driven_lines if driven else progress_lines, *([echo_lines] if echo else [])]

    def consume(session: Session, packet: Packet) -> None:
        if lines := [line for view in views for line in view(packet)]:
            show("\n".join(lines))

    return Profiler(consume) if steps is None else CommandFileRunner(steps, consume)
