"""The few pieces of Markdown that the generated regions share."""

from collections.abc import Iterable, Sequence


def one_line(text: str) -> str:
    return " ".join(text.split())


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(titles), "|" + "---|" * len(titles), *map(line, rows)])


def fenced(lines: Iterable[str], language: str = "text") -> str:
    return "\n".join([f"```{language}", *(line.rstrip() for line in lines), "```"])
