"""Small reports, made as a run makes them."""

import msgspec

from pipeprof_conformance.judging.conclusion import conclude
from pipeprof_conformance.judging.provenance import FileDigest, Metadata, Provenance
from pipeprof_conformance.judging.report import DumpLine, ExchangeLine, Finding, Report, Result
from pipeprof_conformance.judging.statement import with_statement
from pipeprof_conformance.model.requirements import REQUIREMENTS
from tests.fixtures import FIXTURES

LATE = FIXTURES / "armnn-20.08-late-activation.target.bin"
"""Violates T-TL-ONE-PARENT, a MUST, and T-TL-DIRECTORY-LENGTH, a SHOULD."""

HOSTILE = '</pre></title><img src=x onerror="alert(1)">]]>&amp; [bold]|*x*\x00\x1b[2J\u202e\ufffe'
ESCAPED = HOSTILE.encode("unicode_escape").decode()


def result(id_, verdict, **more):
    if verdict == "violated":
        more = {"findings": (Finding("it broke"),), "violations": 1} | more
    applied = int(verdict in ("held", "violated"))
    return Result(id_, REQUIREMENTS[id_].level, verdict, applied, **more)


def report(*results, strict=False, required=(), **more):
    return conclude(
        with_statement(Report(requirements=results, **more)), strict=strict, required=required
    )


def hostile_report():
    """Has markup and control characters wherever a peer or a user supplies the text."""
    finding = Finding(
        HOSTILE,
        case=HOSTILE,
        exchange=(ExchangeLine("target", HOSTILE, 0), ExchangeLine("adapter", f"says: {HOSTILE}")),
        dump=(DumpLine(0, HOSTILE, HOSTILE, HOSTILE, marked=True),),
        stderr=HOSTILE,
        steps=(f"tell `{HOSTILE}`",),
        replay=HOSTILE,
    )
    return report(
        result("T-HANGUP", "violated", findings=(finding,)),
        result("T-READ-SPLIT", "violated", baseline="known", baseline_reason=HOSTILE),
        result("T-ACK-WAIT", "inconclusive", note=HOSTILE),
        subject=HOSTILE,
        software=HOSTILE,
        problems=(HOSTILE,),
        run=Provenance(
            started="2027-01-02T03:04:05Z",
            options={"only": [HOSTILE]},
            command=(HOSTILE,),
            files=(FileDigest(HOSTILE, ""),),
            metadata=Metadata(*[HOSTILE] * 5),
        ),
    )


def saved(path, made):
    path.write_bytes(msgspec.json.encode(made))
    return path


def has_no_controls(text):
    return text.replace("\n", "").isprintable()
