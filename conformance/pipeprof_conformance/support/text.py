"""Puts values into messages, and keeps a peer's text from acting on whatever shows it."""

from collections.abc import Sequence


def printable(text: str) -> str:
    """`text` with every control character, the newline too, written as an escape."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def printable_lines(text: str) -> str:
    """Like `printable`, but keep the newlines of a message of our own."""
    return "\n".join(map(printable, text.split("\n")))


def quoted(text: str, limit: int = 60) -> str:
    """A peer's text as it appears inside a message: in quotes, escaped, and not too long."""
    return ascii(text[:limit]) + ("..." if len(text) > limit else "")


def plural(count: int, noun: str, nouns: str = "") -> str:
    """Such as `1 case` or `2 cases`. `nouns` is the plural, if adding an s doesn't make it."""
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def numbers(values: Sequence[object], limit: int = 8) -> str:
    """A list that stays short, such as `[0, 1, 4]`."""
    more = f", and {len(values) - limit:,} more" if len(values) > limit else ""
    return f"[{', '.join(map(str, values[:limit]))}{more}]"


def seconds(nanoseconds: float) -> str:
    """A duration to three significant digits, such as `12.5 ms` or `1,200 s`."""
    rounded = float(f"{nanoseconds:.3g}")
    return f"{rounded / 1e9:,g} s" if rounded >= 1e9 else f"{rounded / 1e6:g} ms"


def quoted_apart(one: str, other: str, limit: int = 60) -> tuple[str, str]:
    """Two texts in quotes. Long ones are shown from a little before the place where they differ."""
    same = next(
        (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b),
        min(len(one), len(other)),
    )
    start = same - limit // 3 if same > 2 * limit // 3 and max(len(one), len(other)) > limit else 0
    first, second = ("..." * bool(start) + quoted(text[start:], limit) for text in (one, other))
    return first, second
