"""A ledger file as lines of text, and changes to it that leave every other byte alone."""

from __future__ import annotations

import codecs
import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from beancount.utils.encryption import is_encrypted_file

from beancount_rag.errors import WriteError
from beancount_rag.ledger.encodings import encoding_of

_MARKS = {
    codecs.BOM_UTF8: None,
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Beancount counts lines by line feeds alone.
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def checksum(content: bytes) -> str:
    """The SHA-256 of a file's content, in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class LineEdit:
    """Lines, without their ends, in place of `count` lines from `lineno` on. 0 inserts there."""

    lineno: int
    count: int
    lines: Sequence[str]


@dataclass(frozen=True)
class Splice:
    """At this byte offset `old` becomes `new`. Both are bytes, spelt as Latin-1."""

    offset: int
    old: str
    new: str


@dataclass(frozen=True)
class Change:
    """A change to one file, from the content with one checksum to that with another."""

    file: str
    before: str
    after: str
    splices: tuple[Splice, ...]

    def applied(self, content: bytes) -> bytes:
        """The content with this change made."""
        return _spliced(content, self.splices)

    def reversed(self) -> Change:
        """The change that takes this one back."""
        splices, shift = [], 0
        for splice in self.splices:
            splices.append(Splice(splice.offset + shift, splice.new, splice.old))
            shift += len(splice.new) - len(splice.old)
        return Change(self.file, self.after, self.before, tuple(splices))


def _spliced(content: bytes, splices: Sequence[Splice]) -> bytes:
    parts, done = [], 0
    for splice in splices:
        parts += [content[done : splice.offset], splice.new.encode("latin-1", "replace")]
        done = splice.offset + len(splice.old)
    return b"".join([*parts, content[done:]])


def read_bytes(file: Path) -> bytes:
    """A file's content. Raises WriteError."""
    try:
        return file.read_bytes()
    except OSError as error:
        raise WriteError(f"Cannot read {file}: {error.strerror}.") from error


def _codec_of(content: bytes) -> str:
    """As it is loaded. What cannot be decoded is left to Beancount, which reads UTF-8."""
    try:
        return encoding_of(content)
    except ValueError:
        return "utf-8"


class SourceFile:
    """One file as it was when read. `lines[0]` is line 1, without its end."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.content = read_bytes(self.path)
        if is_encrypted_file(self.path):
            raise WriteError(f"{self.path.name} is encrypted, so it cannot be edited from here.")
        self._mark = next((mark for mark in _MARKS if self.content.startswith(mark)), b"")
        body, wide = self.content[len(self._mark) :], _MARKS.get(self._mark)
        carrier = wide or "latin-1"
        try:
            self._raw = [line.encode(carrier) for line in _LINE.findall(body.decode(carrier))]
        except UnicodeError as error:
            raise WriteError(f"{self.path.name} is damaged: it is not valid UTF-16.") from error
        self._offsets = list(accumulate(map(len, self._raw), initial=len(self._mark)))
        self._codec = wide or ("utf-8" if self._mark else _codec_of(body))
        whole = [line.decode(self._codec, "surrogateescape") for line in self._raw]
        self.lines = [line.removesuffix("\n").removesuffix("\r") for line in whole]
        self._ends = [line[len(bare) :] for line, bare in zip(whole, self.lines, strict=True)]

    def _encoded(self, text: str) -> bytes:
        try:
            return text.encode(self._codec, "surrogateescape")
        except UnicodeEncodeError as error:
            raise WriteError(
                f"{self.path.name} has an encoding without “{text[error.start]}”: save it as UTF-8."
            ) from error

    def _splice(self, edit: LineEdit) -> Splice:
        first, stop = edit.lineno - 1, edit.lineno - 1 + edit.count
        if not 0 <= first <= stop <= len(self.lines):
            raise WriteError(f"{self.path.name} has no line {edit.lineno}.")
        nearest = [*self._ends[first:stop], *self._ends[max(first - 2, 0) : first + 1]]
        usual = next((end for end in nearest if end.endswith("\n")), "\n")
        is_unended = first == len(self.lines) > 0 and not self._ends[-1].endswith("\n")
        new = [self._encoded(usual)] if is_unended and edit.lines else []
        for index, line in enumerate(edit.lines, first):
            # A line that takes another's place takes its end too.
            end = self._ends[index] if index < stop else usual
            is_last = index == first + len(edit.lines) - 1
            new.append(self._encoded(line + (end if is_last or "\n" in end else usual)))
        old = b"".join(self._raw[first:stop])
        return Splice(self._offsets[first], old.decode("latin-1"), b"".join(new).decode("latin-1"))

    def line_edit(self, splice: Splice) -> LineEdit:
        """The edit that one of this file's splices stands for."""
        first, stop = (bisect_left(self._offsets, splice.offset + n) for n in (0, len(splice.old)))
        added = splice.new.encode("latin-1").decode(self._codec, "replace")
        lines = [line.rstrip("\r\n") for line in _LINE.findall(added)]
        is_unended = first == len(self.lines) > 0 and not self._ends[-1].endswith("\n")
        return LineEdit(first + 1, stop - first, lines[is_unended:])

    def change(self, edits: Iterable[LineEdit]) -> Change:
        """The change that these edits make. Line numbers are those of the file as read."""
        splices: list[Splice] = []
        for splice in sorted(map(self._splice, edits), key=lambda s: (s.offset, len(s.old))):
            if splices and splice.offset < splices[-1].offset + len(splices[-1].old):
                raise WriteError("Two of these changes are to the same lines. Make one at a time.")
            splices.append(splice)
        after = checksum(_spliced(self.content, splices))
        return Change(str(self.path), checksum(self.content), after, tuple(splices))
