"""MkDocs hooks that make the repository's Markdown, as it is written for GitHub, into the site."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

_SCRIPTS = {
    "scripts/mermaid.js": "@mermaid-js/tiny/dist/mermaid.tiny.js",
    "scripts/mermaid.LICENSE.txt": "@mermaid-js/tiny/LICENSE",
    "scripts/iframe-worker.js": "iframe-worker/shim/index.js",
    "scripts/iframe-worker.LICENSE.txt": "iframe-worker/LICENSE",
}
_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")
_LANGUAGES = {".ksy": "yaml", ".pml": "promela"}


def on_config(config: MkDocsConfig) -> None:
    """The menu follows the tables of contents in the two READMEs."""
    config.nav = [
        {"Introduction": "README.md"},
        {"Specification": [{"About": "spec/README.md"}, *_contents("spec/README.md", "spec")]},
        {"Manual": _contents("README.md", "docs")},
        {"Reference": [_uri(each) for each in sorted(ROOT.glob("docs/reference/*.md"))]},
    ]


def _contents(index: str, folder: str) -> list[str]:
    rows = re.findall(r"^\| \[.*", (ROOT / index).read_text(), re.MULTILINE)
    listed = _linked(ROOT / index, "\n".join(rows))
    pages = dict.fromkeys([*listed, *sorted(ROOT.glob(f"{folder}/*.md"))])
    return [_uri(each) for each in pages if each.suffix == ".md" and each != ROOT / index]


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Add the pages, and a page for each source file or folder that they lead to."""
    paths = [ROOT / "README.md", *ROOT.glob("spec/*.md"), *ROOT.glob("docs/*.md")]
    paths += ROOT.glob("docs/reference/*.md")
    for path in paths:
        text = _markdown(path)
        files.append(File.generated(config, _uri(path), content=text))
        if path.is_dir() or path.suffix == ".md":
            paths += dict.fromkeys(each for each in _linked(path, text) if each not in paths)
    for uri, source in _SCRIPTS.items():
        files.append(File.generated(config, uri, abs_src_path=str(HERE / "node_modules" / source)))


def _linked(page: Path, text: str) -> Iterator[Path]:
    """What a page links to. A link to nothing is left for MkDocs to refuse."""
    folder = page if page.is_dir() else page.parent
    targets = (Path(os.path.normpath(folder / link)) for link in _LINK.findall(text))
    return (each for each in targets if each.exists() and each.is_relative_to(ROOT))


def _uri(path: Path) -> str:
    name = str(path.relative_to(ROOT))
    return name if path.suffix == ".md" else f"{name}/index.md" if path.is_dir() else f"{name}.md"


def _markdown(path: Path) -> str:
    if path.suffix == ".md":
        return path.read_text()
    head = f"---\nsearch: {{exclude: true}}\n---\n# `{path.relative_to(ROOT)}`\n\n"
    if path.is_dir():
        names = sorted(each.name for each in path.iterdir() if each.name != "__pycache__")
        return head + "".join(f"- [`{name}`]({name})\n" for name in names)
    language = _LANGUAGES.get(path.suffix, path.suffix[1:])
    return f"{head}``````{language}\n{path.read_text()}\n``````\n"


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    source = ROOT / page.file.src_uri
    if not (source.exists() or source.name == "index.md"):
        return markdown  # It shows a source file.

    def to_its_page(link: re.Match[str]) -> str:
        targets = (ROOT / _uri(each) for each in _linked(source, f"]({link[0]})"))
        return next((os.path.relpath(each, source.parent) for each in targets), link[0])

    markdown = _LINK.sub(to_its_page, markdown)
    markdown = re.sub(
        r"(```\w+) skip$", r"\1", markdown, flags=re.MULTILINE
    )  # It is for the tests.
    # Python-Markdown wants four spaces before whatever continues an item of a numbered list.
    item = re.compile(r"^\d\. .*\n(?:(?:   .*)?\n)+", re.MULTILINE)
    return item.sub(lambda found: found[0].replace("\n   ", "\n    "), markdown)


def on_post_page(html: str, page: Page, **_: Any) -> str:
    """Load Mermaid where there is a diagram. The theme would otherwise fetch it."""
    if 'class="mermaid"' not in html:
        return html
    script = os.path.relpath("scripts/mermaid.js", Path(page.file.dest_uri).parent)
    return html.replace("</head>", f'<script src="{script}"></script></head>', 1)
