"""A vector, and the three verdicts."""

from dataclasses import dataclass, replace

from .writer import Built


@dataclass(frozen=True)
class Vector:
    name: str
    description: str
    packet: Built
    verdict: str
    requirement: str | None
    context: tuple[Built, ...]
    """What the same end sent before it."""
    sender: str

    @property
    def thread_id_size(self) -> int:
        values = (each.decoded or {} for each in reversed(self.context))
        return next((each["thread_id_size"] for each in values if "thread_id_size" in each), 4)


@dataclass(frozen=True)
class Scene:
    """Makes vectors that follow the same earlier packets."""

    context: tuple[Built, ...] = ()
    sender: str = "target"

    def after(self, *packets: Built) -> "Scene":
        return replace(self, context=self.context + packets)

    def valid(self, name: str, description: str, packet: Built) -> Vector:
        return Vector(name, description, packet, "valid", None, self.context, self.sender)

    def invalid(self, requirement: str, name: str, description: str, packet: Built) -> Vector:
        return Vector(name, description, packet, "invalid", requirement, self.context, self.sender)

    def tolerated(
        self, requirement: str | None, name: str, description: str, packet: Built
    ) -> Vector:
        vector = self.valid(name, description, packet)
        return replace(vector, verdict="tolerated", requirement=requirement)
