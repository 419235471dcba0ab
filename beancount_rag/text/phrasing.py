"""Small parts of English sentences."""

from __future__ import annotations

from collections.abc import Sequence


def series(names: Sequence[str], conjunction: str, most: int | None = None) -> str:
    """The names as "a, b or c". Past `most`, the rest are only counted."""
    if most is not None and len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def listed(names: Sequence[str], most: int = 4) -> str:
    """The names as "a, b and c", or "a, b, c and 5 more" if there are over `most`."""
    return series(names, "and", most)


def joined(*parts: str) -> str:
    """The parts that are not empty, with spaces between them."""
    return " ".join(filter(None, parts))


def plural(noun: str) -> str:
    """The plural of a regular noun."""
    return f"{noun[:-1]}ies" if noun.endswith("y") and noun[-2:-1] not in "aeiou" else f"{noun}s"


def counted(number: int, noun: str) -> str:
    """The number and its noun: "1 payee", "1,200 payees"."""
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def sentence(text: str) -> str:
    """The text with a capital first letter."""
    return text[:1].upper() + text[1:]


def shortened(text: str, most: int) -> str:
    """The text, cut to `most` characters with an ellipsis if it is longer."""
    return text if len(text) <= most else f"{text[: most - 1]}…"
