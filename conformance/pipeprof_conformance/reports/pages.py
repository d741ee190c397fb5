"""Fills in an HTML template, giving one file that can load and run nothing but what it holds."""

import re
from base64 import b64encode
from collections.abc import Container
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from pipeprof_conformance.support.text import plural, printable

from .wording import sentence

_TEMPLATES = Path(__file__).parent / "templates"


def render_page(template: str, stylesheet: str, **values: object) -> str:
    style = "".join(map(_source, ("page.css", stylesheet)))
    script = _source("filter.js")
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = _environment().get_template(template)
    return page.render(values, policy=Markup(policy), style=Markup(style), script=Markup(script))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_without_controls,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        plural=plural,
        sentence=sentence,
        prose=_prose,
        linked=_linked,
        words=_words,
        breakable=_breakable,
        number="{:,}".format,
    )
    return environment


def _source(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _without_controls(value: object) -> object:
    """Autoescaping leaves control characters alone, so every value passes through here first."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _prose(text: str) -> Markup:
    """Our own text, with its `code` marked up."""
    parts = enumerate(map(escape, printable(text).split("`")))
    return Markup().join(Markup("<code>%s</code>") % each if n % 2 else each for n, each in parts)


def _linked(text: Markup, ids: Container[str]) -> Markup:
    """Escaped text, in which each of these ids leads to its requirement on the page."""

    def link(found: re.Match[str]) -> str:
        id_ = found[0]
        if id_ in ids:
            return f'<a class="id" href="#{id_}">{id_}</a>'
        return f'<span class="id">{id_}</span>'

    return Markup(re.sub(r"\b[TH](?:-[A-Z]+)+\b", link, text))


def _breakable(path: str) -> Markup:
    """A field's path, which may wrap at its dots."""
    return Markup("<wbr>.").join(printable(path).split("."))


def _words(name: str) -> str:
    return name.replace("_", " ")
