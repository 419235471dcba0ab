"""What a change would do to a file, line by line, with the rest of each entry for context."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from beancount_rag.errors import StaleError, WriteError
from beancount_rag.ledger.source import Change, SourceFile, checksum
from beancount_rag.review.entry_text import span
from beancount_rag.review.finding import Place

#: At most this many unchanged lines stand on either side of a changed one.
CONTEXT = 12
MAX_EXCERPT = 60


@dataclass(frozen=True)
class Line:
    """A line of a diff."""

    sign: Literal[" ", "-", "+"]
    text: str
    #: In the file as it is. An added line has none.
    lineno: int | None


@dataclass(frozen=True)
class Hunk:
    """Adjacent lines of one file."""

    filename: str
    lines: tuple[Line, ...]


def marked(change: Change) -> list[Line]:
    """The whole file, with what goes and what comes."""
    source = SourceFile(change.file)
    if checksum(source.content) != change.before:
        raise StaleError(f"{source.path.name} has changed meanwhile.")
    lines = [Line(" ", text, number) for number, text in enumerate(source.lines, 1)]
    found: list[Line] = []
    done = 0
    for edit in map(source.line_edit, change.splices):
        first, stop = edit.lineno - 1, edit.lineno - 1 + edit.count
        found += lines[done:first]
        found += [Line("-", line.text, line.lineno) for line in lines[first:stop]]
        found += [Line("+", text, None) for text in edit.lines]
        done = stop
    return found + lines[done:]


def _continues(line: Line) -> bool:
    return line.text[:1] in (" ", "\t") and bool(line.text.strip())


def _entry_around(lines: Sequence[Line], index: int) -> range:
    first, stop = index, index + 1
    while first > max(index - CONTEXT, 0) and _continues(lines[first]):
        first -= 1
    while stop < min(index + CONTEXT + 1, len(lines)) and _continues(lines[stop]):
        stop += 1
    return range(first, stop)


def hunks(changes: Sequence[Change]) -> list[Hunk]:
    """The changed lines, each within the rest of its entry."""
    found = []
    for change in changes:
        lines = marked(change)
        changed = (index for index, line in enumerate(lines) if line.sign != " ")
        shown = {near for index in changed for near in _entry_around(lines, index)}
        starts = sorted(index for index in shown if index - 1 not in shown)
        stops = sorted(index + 1 for index in shown if index + 1 not in shown)
        found += [Hunk(change.file, tuple(lines[a:b])) for a, b in zip(starts, stops, strict=True)]
    return found


def excerpt(place: Place) -> Hunk | None:
    """The entry's own lines, if a file that can be read has them."""
    try:
        lines = SourceFile(place.filename).lines
    except WriteError:
        return None
    own = span(lines, place.lineno - 1)[:MAX_EXCERPT] if place.lineno > 0 else ()
    return Hunk(place.filename, tuple(Line(" ", lines[i], i + 1) for i in own)) if own else None


def fingerprint(changes: Sequence[Change]) -> str:
    """Ties the user's yes to the very diff that they saw."""
    parts = [(Path(change.file).name, change.before, change.after) for change in changes]
    return checksum(repr(parts).encode(errors="replace"))[:16]
