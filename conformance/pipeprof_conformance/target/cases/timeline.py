"""The cases for the timeline."""

from random import Random

from pipeprof_conformance.target.capabilities import TargetCapabilities
from pipeprof_conformance.target.steps import (
    EXIT,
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

_PAUSE = Wait(120)
"""A wait between two actions, so that the times of their events must differ on any clock."""

_EXIT_SOON = (Wait(200), EXIT)
"""What hasn't come by an exit is lost, which spares waiting out its deadline."""

_DIAMOND = "build in stem:0 left:1 right_a:1 right_b:3 join:2,4 out:5"
_TWO_WAYS = f"build x y sum:0,1 {'long_name_' * 7}:2 first:2 second:3"

_UNSORTED = "build in block:0 skip:1,0 early_out:2 late_in join:4,2 tail:5 out:6"
"""A join with the first layer, inputs in descending order, and an output and an input midway."""

_ALIKE = "build conv_1 Conv_1:0 conv_2:1 1_conv:2 vonc_1:3 conv_1:4 c:5 layer:6,6 name:7 type:8"
"""Layer names that a weak hash confuses, a repeated name, and names that are well-known labels."""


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


@case("T-TL-CLOCK T-CAP-TIME", "timeline", "counters", harmless=True)
def timeline_during_capture(target: TargetCapabilities) -> list[Step]:
    """Watch events and samples together: whatever the program runs must be on one clock."""
    work: list[Step] = [Await("samples", 16)]
    if target.setting.driven:
        work = [Tell("load 1"), *(Tell("infer 1"), Await("samples", 4)) * 4]
    return [*_start(target), send(target.everything), Await("samples"), *_on(target), *work]


@case(
    """T-TL-LOAD T-TL-COMPLETE T-TL-ACCURATE T-TL-LAYOUT T-TL-REFERENCES T-TL-GUID-UNIQUE
    T-TL-GUID-RANGE T-TL-LINKS T-TL-SINGLE T-TL-PARTS T-TL-CYCLE T-TL-PROCESS T-TL-LIFETIME
    T-TL-NESTING T-TL-ORDER T-TL-TIME""",
    "timeline",
    "adapter",
)
def inferences(target: TargetCapabilities) -> list[Step]:
    """Run inferences on three networks, during capture too: each must be reported as it ran."""
    first = (Tell("load 3"), _PAUSE, Tell("infer 4"), _PAUSE, Tell("infer 1"))
    second = (send(target.everything), Tell("load 1"), Tell("infer 3"), _PAUSE)
    return [*_start(target), *_on(target), *first, *second, Tell("load 10"), Tell("infer 2")]


@case("T-TL-TIME", "timeline", "adapter")
def inferences_seconds_apart(target: TargetCapabilities) -> list[Step]:
    """Run inferences for over a second, so that any clock's seconds field changes: times must follow."""
    return [*_start(target), *_on(target), Tell("load 2"), *(Wait(300), Tell("infer 1")) * 4]


@case("T-TL-TIME", "timeline", "adapter")
def slow_workloads(target: TargetCapabilities) -> list[Step]:
    """Have each workload take 30 ms: its execution must last that long."""
    return [*_start(target), *_on(target), Tell("load 2"), _PAUSE, Tell("spend 30")]


@case("T-TL-LOAD T-TL-STRUCTURE T-TL-ORDER", "timeline", "adapter")
def branched_networks(target: TargetCapabilities) -> list[Step]:
    """Load networks that fork and join, before and after activation: each link must be in place."""
    earlier = (Tell(_DIAMOND), *_on(target), Tell("infer 2"))
    return [*_start(target), *earlier, Tell(_TWO_WAYS), Tell("infer 2")]


@case("T-TL-LOAD T-TL-COMPLETE", "timeline", "adapter")
def unusual_networks(target: TargetCapabilities) -> list[Step]:
    """Load layers with names much alike, in an unusual order, or none: each must be as it is."""
    long_names = f"build {'block_' * 11}a {'block_' * 11}b:0 out:1"
    lines = ("load 0", "infer 1", _ALIKE, "infer 1", _UNSORTED, "infer 1", long_names)
    return [*_start(target), *_on(target), *(Tell(line, "try") for line in lines)]


@case("T-TL-SINGLE", "timeline", "adapter")
def one_model_loaded_twice(target: TargetCapabilities) -> list[Step]:
    """Load a model, and load it again: each network must have layers of its own."""
    twice = [Tell(line, "try") for line in ("load 1", "infer 1", "reload", "infer 1")]
    return [*_start(target), *twice, *_on(target), *twice]


@case("T-TL-ACCURATE T-TL-STRUCTURE", "timeline", "adapter")
def work_on_both_sides_of_activation(target: TargetCapabilities) -> list[Step]:
    """Load, run and unload while on and while off: only what is due must come, and on its network."""
    off = (Tell("load 2"), Tell("infer 1"), Tell("load 5"), Tell("infer 2"), Tell("unload"))
    on = (Tell("infer 3"), Tell("load 1"), Tell("infer 1"), Tell("load 3"), Tell("infer 2"))
    off_again = (Tell("infer 1"), Tell("unload"), Tell("infer 1"), _PAUSE)
    first = (*_start(target), *off, *_on(target), *on)
    return [*first, *_off(target), *off_again, *_on(target), Tell("infer 2")]


@case("T-TL-ACCURATE", "timeline", "adapter")
def unloads_among_other_networks(target: TargetCapabilities) -> list[Step]:
    """Unload the newest of three networks, and then the next: each end must be the right one's."""
    loads = (Tell("load 4"), Tell("load 1"), *_on(target), Tell("load 2"), Tell("infer 1"), _PAUSE)
    unloads = (Tell("unload"), Tell("infer 2"), _PAUSE, Tell("unload"), Tell("infer 3"))
    return [*_start(target), *loads, *unloads, Tell("load 3"), Tell("infer 1")]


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


@case("T-TL-STRUCTURE-LARGE T-SURVIVE", "timeline", "adapter")
def large_network(target: TargetCapabilities) -> list[Step]:
    """Activate with a network of 100 layers loaded, twice over: all of it must be reported."""
    again = [] if "T-TL-DEACTIVATE" in target.violated else [*_off(target), *_on(target)]
    return [*_start(target), Tell("load 100"), *_on(target), *again, Tell("infer 1", "try")]


@case("T-TL-COMPLETE T-TL-ACCURATE T-TL-GUID-UNIQUE T-SURVIVE", "timeline", "adapter")
def more_layers_than_a_byte_counts(target: TargetCapabilities) -> list[Step]:
    """Load 300 layers with the timeline on, and run them: each execution must be its own layer's."""
    return [*_start(target), *_on(target), Tell("load 300", "try"), Tell("infer 1", "try")]


@case("T-TL-STRUCTURE-LARGE T-SURVIVE", "timeline", "adapter")
def many_networks(target: TargetCapabilities) -> list[Step]:
    """Load 25 networks, whose names fill packets unevenly, and activate anew: all must be reported."""
    lengths = Random(1)
    builds = (
        "build in " + " ".join(f"{'n' * lengths.randint(1, 40)}:{n}" for n in range(11))
        for _ in range(24)
    )
    loads = [Tell(line, "try") for line in ("load 100", *builds)]
    again = [] if "T-TL-DEACTIVATE" in target.violated else [*_off(target), *_on(target)]
    return [*_start(target), *_on(target), *loads, *again, Tell("infer 1", "try")]


@case("T-FRAME-LARGE T-SURVIVE", "timeline", "adapter")
def report_above_a_mebibyte(target: TargetCapabilities) -> list[Step]:
    """Load 3,500 layers with the timeline on: their report must be split into packets."""
    return [*_start(target), *_on(target), Tell("load 3500", "try")]


@case("T-TL-UNLOAD T-SURVIVE", "timeline", "adapter")
def many_unloads(target: TargetCapabilities) -> list[Step]:
    """Load and unload 20 networks: the end of each must be reported."""
    return [*_start(target), *_on(target), *[Tell("load 1"), Tell("unload")] * 20, *_EXIT_SOON]


@case("T-SLOW-HOST T-SURVIVE", "timeline", "adapter")
def slow_host(target: TargetCapabilities) -> list[Step]:
    """Stop reading for 2 s of inferences: none must be lost."""
    pause = (
        Do("stop reading"),
        Tell("infer 300", "go_on"),
        Wait(int(2200 * max(target.setting.time_scale, 1))),
        Do("read again"),
    )
    return [
        *_start(target),
        *_on(target),
        Tell("load 5"),
        target.barrier,
        *pause,
        Await("answers"),
        *_EXIT_SOON,
    ]
