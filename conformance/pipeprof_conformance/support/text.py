"""Keeps a peer's text from acting on whatever shows it."""


def printable(text: str) -> str:
    """`text` with every control character, the newline too, written as an escape."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def printable_lines(text: str) -> str:
    """As `printable`, for a message of ours that has several lines."""
    return "\n".join(map(printable, text.split("\n")))


def quoted(text: str, limit: int = 60) -> str:
    """A peer's text as it appears inside a message: in quotes, escaped, and not too long."""
    return ascii(text[:limit]) + ("..." if len(text) > limit else "")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
