"""Runs the host cases in memory."""

from pipeprof_conformance.harness.memory_host import MemoryHost
from pipeprof_conformance.harness.performer import Bench
from pipeprof_conformance.harness.run import Run
from pipeprof_conformance.host.faults import ModifiedHost
from pipeprof_conformance.host.performer import HostPerformer
from pipeprof_conformance.host.running import run_host_cases
from pipeprof_conformance.host.search import search_host
from pipeprof_conformance.judging.transcript import Setting
from pipeprof_conformance.judging.verdicts import report_of
from pipeprof_conformance.model.requirements import ids_of
from pipeprof_ref.host import Session

ALL = set(ids_of("host"))


def specimen_of(part=Session):
    return ModifiedHost(part.__name__, "", frozenset(), part, can_be_driven=True)


def bench_of(modified, **setting):
    setting = Setting(role="host", **{"driven": modified.can_be_driven} | setting)
    return Bench(MemoryHost(modified.build, setting), HostPerformer)


def results_of(run):
    report = report_of([*run.judgements, run.remarks], "host", run.selected)
    return {each.id: each for each in report.requirements}


def in_memory(modified, examples=0, only=ALL, **setting):
    """The result for each requirement."""
    bench, run = bench_of(modified, **setting), Run("host", set(only), seed=1)
    host = run_host_cases(bench, run)
    if examples:
        search_host(bench, host, run, examples, shrink_seconds=2)
    return results_of(run)


def having(verdict, results):
    return {id_ for id_, each in results.items() if each.verdict == verdict}
