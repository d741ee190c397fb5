"""The JSON Schema of `--json`, derived from the records that are written."""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise

import msgspec

from pipeprof_conformance.judging import provenance, report

from . import ROOT, Files


def generate() -> Files:
    derived = msgspec.json.schema(report.Report)
    records = derived["$defs"]
    for record, field, description in _field_docstrings():
        records[record]["properties"][field]["description"] = description
    records["Report"]["anyOf"] = [
        {"properties": {"role": {"const": role}, "schema": {"const": version}}}
        | ({"required": ["role"]} if role != "target" else {})
        for role, version in report.SCHEMA_VERSIONS.items()
    ]
    records["Report"]["required"].insert(0, "schema")
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A pipeprof report",
        "description": "Releases may add fields and requirement ids. Other changes raise `schema`.",
        **derived,
    }
    return {ROOT / "docs/report.schema.json": json.dumps(schema, indent=2) + "\n"}


def _field_docstrings() -> Iterator[tuple[str, str, str]]:
    """Python drops the string after a field, so it has to be read from the source."""
    for record in ast.parse(inspect.getsource(report) + inspect.getsource(provenance)).body:
        if isinstance(record, ast.ClassDef):
            for pair in pairwise(record.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(field)), ast.Expr(ast.Constant(str(text))):
                        yield record.name, field, text
