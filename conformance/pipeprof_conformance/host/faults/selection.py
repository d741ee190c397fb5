"""Faults in how a host takes a target's answers to its selections."""

from collections.abc import Iterable
from dataclasses import replace

from pipeprof_ref import wire

from .parts import Rewriting
from .registry import fault
from .variants import JoinsCommands


@fault("H-ECHO")
class KeepsItsOwnPeriod(Rewriting):
    """Goes by the period that it asked for, and not by the echo's."""

    _period = 0

    def select(self, period: int, uids: Iterable[int] | None = None) -> None:
        self._period = period
        super().select(period, uids)

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        is_echo = isinstance(packet, wire.PeriodicCounterSelection)
        return (
            wire.PeriodicCounterSelection(self._period, self.selection.uids) if is_echo else packet
        )


@fault("H-ECHO")
class ReadsSamplesByPosition(Rewriting):
    """Takes a capture of all the echoed counters to list them by ascending uid."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        uids = sorted(self.selection.uids)
        if isinstance(packet, wire.PeriodicCounterCapture) and len(packet.samples) == len(uids):
            values = (each.value for each in packet.samples)
            return replace(packet, samples=tuple(map(wire.Sample, uids, values)))
        return packet


@fault("H-RACES")
class RefusesAnEarlyRound(Rewriting):
    """Hangs up on a sample of a counter that the latest echo lacks."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        samples = packet.samples if isinstance(packet, wire.PeriodicCounterCapture) else ()
        if {each.uid for each in samples}.difference(self.selection.uids):
            raise wire.ProtocolError("it sampled a counter that isn't selected")
        return packet


@fault("H-PER-JOB")
class RefusesPerJobCaptures(Rewriting):
    """Hangs up on a per-job capture, since it asked for none."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if isinstance(packet, wire.PerJobCounterCapture):
            raise wire.ProtocolError("it sent a per-job capture")
        return packet


@fault("H-PER-JOB")
class RefusesAPerJobEcho(Rewriting, JoinsCommands):
    """Selects per job, and hangs up on the echo, as GatordMock would."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if isinstance(packet, wire.PerJobCounterSelection):
            raise wire.ProtocolError("it sent a per-job selection")
        return packet


@fault("H-PER-JOB")
class CutsObjectIds(Rewriting):
    """Keeps the low half of a job's object id."""

    def rewrite(self, packet: wire.Packet) -> wire.Packet:
        if isinstance(packet, wire.PerJobCounterCapture):
            return replace(packet, object_id=packet.object_id % 2**32)
        return packet
