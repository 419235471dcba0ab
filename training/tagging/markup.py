"""Labelled lines, such as `spent | paid {who Lyft} {amount 12}`, under `## LANGUAGE` headings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from beancount_rag.models.parser import FRAME
from beancount_rag.text.normalise import normalise

LANGUAGES = ("en", "de", "fr", "es", "zh", "fa")
_SPAN = re.compile(r"\{(\S+) +([^{}]*[^{}\s]) *\}")


class Scheme(NamedTuple):
    """What a corpus may say of its lines and their words."""

    classes: tuple[str, ...]
    #: Without `frame`, which is the tag of every word outside the braces.
    tags: tuple[str, ...]
    #: The classes whose lines have no spans, and teach no tags.
    untagged: tuple[str, ...] = ()
    #: The classes whose frame stays unfamiliar, so that "not" in another is a doubt.
    negative: tuple[str, ...] = ()


class Part(NamedTuple):
    """A span, or the frame between two spans."""

    tag: str
    text: str


@dataclass(frozen=True)
class Line:
    """A sentence with its class, in the parts that make up its normalised text."""

    kind: str
    language: str
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)


def line_of(written: str, language: str, scheme: Scheme) -> Line:
    """Raises ValueError, saying what is wrong with the markup."""
    kind, _, marked = normalise(written).partition(" | ")
    if kind not in scheme.classes or not marked:
        raise ValueError("it does not begin with a class and ` | `")
    if language not in LANGUAGES:
        raise ValueError("it is under no `## LANGUAGE` heading")
    first, *rest = _SPAN.split(marked)
    parts = [Part(FRAME, first)]
    for tag, words, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if tag not in scheme.tags or kind in scheme.untagged:
            raise ValueError(f"“{tag}” is no tag of the class “{kind}”")
        parts += [Part(tag, words), Part(FRAME, after)]
    line = Line(kind, language, tuple(part for part in parts if part.text))
    if {*line.text} & {*"{}"}:
        raise ValueError("a brace is unmatched, or a span is empty or nested")
    return line


def written_lines(path: Path) -> Iterator[tuple[int, str, str]]:
    """The number, text and language of each line that is no heading or comment."""
    language = ""
    for number, written in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if written.startswith("## "):
            language = written[3:].strip()
        elif written.strip() and not written.startswith("# "):
            yield number, written, language


def read_lines(paths: Iterable[Path], scheme: Scheme) -> list[Line]:
    """Raises ValueError, which lists every faulty line."""
    lines, faults = [], []
    for path in paths:
        for number, written, language in written_lines(path):
            try:
                lines.append(line_of(written, language, scheme))
            except ValueError as fault:
                faults.append(f"{path.name}:{number}: {fault}: {written}")
    if faults:
        raise ValueError("\n".join(faults))
    return lines
