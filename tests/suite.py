"""Runs the suite on subjects in memory, and judges transcripts."""

import os
import re
from importlib import import_module

from pipeprof_conformance.harness.memory_host import MemoryHost
from pipeprof_conformance.harness.memory_target import MemoryTarget
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.host import suite as host
from pipeprof_conformance.host.faults import ModifiedHost
from pipeprof_conformance.judging.judgement import Trial
from pipeprof_conformance.judging.results import report_of
from pipeprof_conformance.judging.transcript import Setting
from pipeprof_conformance.library.checking import judge
from pipeprof_conformance.model.requirements import requirement_ids
from pipeprof_conformance.model.thresholds import EXAMPLES
from pipeprof_conformance.target import suite as target
from pipeprof_conformance.target.reference import build_reference
from pipeprof_ref.host import Session

TARGET_IDS, HOST_IDS = set(requirement_ids("target")), set(requirement_ids("host"))
REFERENCE_HOST = ModifiedHost(Session)
EVERY_CASE = bool(os.environ.get("EVERY_CASE"))
"""`make soak` sets it. Otherwise the planted faults share the cases out, to save time."""
SLOWEST = {"long-bodies", "report-above-a-mebibyte", "busy-target"}
"""These cases take a third of a run in memory, so they aren't shared out."""
SHOWN_ONLY_IN = {
    "reserved-bit-in-a-burst": "burst",
    "reserved-bit-in-a-large-network": "large-network",
    "reserved-bit-for-a-slow-host": "slow-host",
    "reserved-bit-after-many-unloads": "many-unloads",
    "reports-255-inferences": "slow-host",
    "second-ack-restarts-the-timeline": "commands-during-the-timeline",
    "floor-only-in-the-echo": "period-below-the-floor",
    "deaf-after-a-second-activation": "repeated-activation",
    "knows-targets-by-pid": "beside-a-quiet-target",
}
"""The faults that only a case with other aims brings out, each with that case."""


def target_run(build=build_reference, only=TARGET_IDS, **setting):
    """A run that hasn't begun. A target in memory always does the same, so it has no races."""
    run = Run(target.SUITE, MemoryTarget(build, Setting(**{"driven": True} | setting)), set(only))
    run.capabilities.race_tries = 1
    return run


def host_run(modified=REFERENCE_HOST, only=HOST_IDS, **setting):
    setting = Setting(role="host", **{"driven": modified.can_be_driven} | setting)
    return Run(host.SUITE, MemoryHost(modified.build, setting), set(only))


def probed(run):
    run.run_cases([case for case in run.suite.cases if case.is_probe])
    return run


def search_for(run):
    return import_module(f"pipeprof_conformance.{run.subject.setting.role}.search").search_for(run)


def searched(run, examples=EXAMPLES, shrink_seconds=3600, *, named="", seed=1):
    """The run after the generated scripts, or those whose names match the pattern `named`."""
    if found := search_for(run):
        scripts = [each for each in found.scripts(seed, examples) if re.search(named, each.name)]
        run.scripts_to_come, run.examples_planned = iter(scripts), len(scripts)
        found.explore(run, shrink_seconds)
    return run


def completed(run, examples=0, shrink_seconds=2):
    """The report after the scripted cases, and so many generated scripts."""
    run.run_cases(run.cases_for_selected())
    return (searched(run, examples, shrink_seconds) if examples else run).report()


def share(run, every, turn, aims=frozenset(), named=None):
    """The probes, the cases with these aims, the one `named`, and one in `every` of the others, by `turn`."""
    return [
        case
        for number, case in enumerate(run.suite.cases, turn)
        if case.is_probe
        or case.name == named
        or not aims.isdisjoint(case.aims)
        or (number % every == 0 and case.name not in SLOWEST)
    ]


def report_on_fault(run, fault, expected, turn):
    """The report after the cases that aim at `expected`, and a twentieth of the others."""
    if EVERY_CASE:
        return completed(run)
    run.run_cases(share(run, 20, turn, expected, SHOWN_ONLY_IN.get(fault.name)))
    return run.report()


def checked(transcript):
    """The report that `check` gives."""
    role = transcript.setting.role
    return report_of([Trial.of(judge(transcript))], role, requirement_ids(role), is_live=False)


def result(report, id_):
    return next(each for each in report.requirements if each.id == id_)


def having(report, *verdicts):
    """The ids with these verdicts, each with its first words, for a failing test to show."""
    return {
        each.id: each.findings[0].message if each.findings else each.note
        for each in report.requirements
        if each.verdict in verdicts
    }


def violated(report):
    return set(having(report, "violated"))
