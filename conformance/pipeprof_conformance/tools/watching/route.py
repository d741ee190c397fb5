"""Where `watch` waits for targets, and where it finds their host."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from socket import socket

from pipeprof_conformance.harness.address import parse_address
from pipeprof_conformance.harness.link import StartError
from pipeprof_conformance.harness.listening import listen
from pipeprof_conformance.harness.program import NoNamespace, ProcessTree
from pipeprof_conformance.support.errors import UsageError
from pipeprof_ref.transport import DEFAULT_ADDRESS, Address, AddressError

_WITHOUT_A_NAMESPACE = (
    "Without a namespace, the two ends need different addresses: have the host listen elsewhere "
    "and give that as --to, or have the target connect elsewhere and give that as --address."
)


@dataclass(frozen=True)
class Route:
    address: Address
    """Where the targets connect."""
    to: Address
    """Where the host listens."""
    command: Sequence[str]
    is_private: bool
    """Whether the command is to have a network namespace of its own."""

    @classmethod
    def parse(cls, address: str | None, to: str | None, command: Sequence[str]) -> "Route":
        """Raises UsageError."""
        ours = parse_address(address)
        try:
            theirs = Address.parse(DEFAULT_ADDRESS if to is None else to)
        except AddressError as error:
            raise UsageError(f"--to: {error}") from None
        can_be_private = bool(command) and ours.kind != "path"
        if ours == theirs and not can_be_private:
            advice = "Give the COMMAND that starts the target, after `--`. " * (ours.kind != "path")
            raise UsageError(
                f"watch can't listen at {ours}, since its host does.\n{advice}{_WITHOUT_A_NAMESPACE}"
            )
        # The protocol's own name is the whole machine's, and another host may well have it.
        is_wanted = ours == theirs or ours == Address.parse(DEFAULT_ADDRESS)
        return cls(ours, theirs, command, can_be_private and is_wanted)

    def open(self, resources: ExitStack) -> tuple[socket, ProcessTree | None]:
        """Listen, and start the command if there is one. Raises UsageError."""
        try:
            if self.is_private and (program := self._start_in_private()):
                assert program.listener
                return program.listener, resources.enter_context(program)
            listener = resources.enter_context(listen(self.address))
            if not self.command:
                return listener, None
            return listener, resources.enter_context(ProcessTree(self.command, self.address))
        except StartError as error:
            raise UsageError(str(error)) from None

    def _start_in_private(self) -> ProcessTree | None:
        try:
            return ProcessTree(self.command, self.address, private=True)
        except NoNamespace as error:
            if self.address == self.to:
                raise UsageError(f"{error}.\n{_WITHOUT_A_NAMESPACE}") from None
        return None
