"""Runs the host cases in memory."""

from pipeprof_conformance.harness.memory_host import MemoryHost
from pipeprof_conformance.harness.performer import Bench
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.host.faults import Specimen
from pipeprof_conformance.host.performer import PlayingTarget
from pipeprof_conformance.host.running import run_host_cases
from pipeprof_conformance.host.search import search_host
from pipeprof_conformance.judging.transcript import Setting
from pipeprof_conformance.judging.verdicts import report_of
from pipeprof_conformance.model.requirements import ids_of
from pipeprof_ref.host import Session

ALL = set(ids_of("host"))


def specimen_of(part=Session):
    return Specimen(part.__name__, "", frozenset(), part, can_be_driven=True)


def bench_of(specimen, **setting):
    setting = Setting(role="host", **{"driven": specimen.can_be_driven} | setting)
    return Bench(MemoryHost(specimen.build, setting), PlayingTarget)


def results_of(run):
    report = report_of([*run.judgements, run.remarks], "host", run.selected)
    return {each.id: each for each in report.requirements}


def in_memory(specimen, examples=0, only=ALL, **setting):
    """The result for each requirement."""
    bench, run = bench_of(specimen, **setting), Run("host", set(only), seed=1)
    footing = run_host_cases(bench, run)
    if examples:
        search_host(bench, footing, run, examples, shrink_seconds=2)
    return results_of(run)


def having(verdict, results):
    return {id_ for id_, each in results.items() if each.verdict == verdict}
