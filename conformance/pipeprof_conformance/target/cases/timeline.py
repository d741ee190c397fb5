"""The timeline."""

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    Ack,
    Activate,
    Await,
    Deactivate,
    Do,
    Step,
    Tell,
    Wait,
    send,
)

from .registry import case


def _on(target: TargetCapabilities) -> list[Step]:
    return [send(Activate()), target.barrier]


def _off(target: TargetCapabilities) -> list[Step]:
    return [send(Deactivate()), target.barrier]


def _start(target: TargetCapabilities) -> list[Step]:
    """An application can have the timeline on from the ack, so every case first turns it off."""
    return [send(Ack()), *_off(target)]


@case(
    """T-TL-ACTIVATE T-TL-DIRECTORY-FIRST T-TL-DIRECTORY-LENGTH T-TL-DECLARATIONS T-TL-LAYOUT
    T-TL-REFERENCES T-TL-GUID-UNIQUE T-TL-GUID-RANGE T-DIALECT T-META-TABLE""",
    "timeline",
    harmless=True,
)
def activation(target: TargetCapabilities) -> list[Step]:
    """Turn the timeline on twice over: the directory and the labels must come each time."""
    return [*_start(target), *_on(target), Wait(200), *_off(target), *_on(target)]


@case("T-TL-ACTIVATE-REPEAT", "timeline", harmless=True)
def repeated_activation(target: TargetCapabilities) -> list[Step]:
    """Activate while on: nothing must come of it."""
    return [*_start(target), *_on(target), *_on(target)]


@case(
    "T-TL-COMPLETE T-TL-LIFETIME T-TL-LAYOUT T-TL-REFERENCES T-TL-GUID-UNIQUE T-TL-GUID-RANGE",
    "timeline",
    "adapter",
)
def inferences(target: TargetCapabilities) -> list[Step]:
    """Run inferences on two networks, during capture too: each must be reported whole."""
    first = (Tell("load 3"), Tell("infer 4"))
    return [
        *_start(target),
        *_on(target),
        *first,
        send(target.everything),
        Tell("load 1"),
        Tell("infer 3"),
    ]


@case("T-TL-STRUCTURE T-TL-ONE-PARENT", "timeline", "adapter")
def networks_loaded_earlier(target: TargetCapabilities) -> list[Step]:
    """Activate with two networks loaded, twice over: both must be reported each time."""
    once = (*_on(target), Tell("infer 1"), *_off(target))
    return [*_start(target), Tell("load 4"), Tell("load 2"), *once, *once]


@case("T-TL-DEACTIVATE", "timeline", "adapter")
def deactivation(target: TargetCapabilities) -> list[Step]:
    """Run inferences while off, and turn on again: those must never be reported."""
    before = (*_start(target), *_on(target), Tell("load 1"), Tell("infer 1"), *_off(target))
    return [*before, Tell("infer 3"), *_on(target), Tell("infer 1")]


@case("T-TL-STRUCTURE-LARGE", "timeline", "adapter")
def large_network(target: TargetCapabilities) -> list[Step]:
    """Activate with a network of 100 layers loaded, twice over: all of it must be reported."""
    again = [] if "T-TL-DEACTIVATE" in target.violated else [*_off(target), *_on(target)]
    return [*_start(target), Tell("load 100"), *_on(target), *again]


@case("T-TL-UNLOAD", "timeline", "adapter")
def many_unloads(target: TargetCapabilities) -> list[Step]:
    """Load and unload 20 networks: the end of each must be reported."""
    return [*_start(target), *_on(target), *[Tell("load 1"), Tell("unload")] * 20]


@case("T-SLOW-HOST", "timeline", "adapter")
def slow_host(target: TargetCapabilities) -> list[Step]:
    """Stop reading for 2 s of inferences: none must be lost."""
    pause = (
        Do("stop reading"),
        Tell("infer 300", "go_on"),
        Wait(2010, scaled=True),
        Do("read again"),
    )
    return [*_start(target), *_on(target), Tell("load 5"), *pause, Await("answers")]
