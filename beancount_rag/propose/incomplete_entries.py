"""Reads a file of incomplete entries. Every line is in one block, and a bad one spoils no other."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from beancount.core import data

from beancount_rag.errors import DraftError
from beancount_rag.ledger import encodings
from beancount_rag.ledger.books import Books
from beancount_rag.propose.checking import cause, parse
from beancount_rag.propose.typed_text import ends_in_a_string, split_comment, with_typed_text

MAX_ENTRIES = 10_000

#: What Beancount passes over: comments, and org-mode's headings and settings.
_REMARK = re.compile(r'\s*(?:;|$)|\*+(?:\s+[^\s"]|\s*$)|#[+\s]|:\w+:')
_STARTS_AN_ENTRY = re.compile(r"\d+[-/.]\d|(?:push|pop)(?:tag|meta)\s|(?:option|plugin|include)\s")
_PUSH_OR_POP = re.compile(r"(push|pop)(tag|meta)\s+([^\s:;]+)")
_SETTING = re.compile(r"(option|plugin|include)\s")
_DATED = re.compile(r"\d{4}[-/]\d")


@dataclass(frozen=True)
class Block:
    """An entry's lines with the comments just above them, or else a run of comments."""

    #: The number of the entry's first line.
    lineno: int
    lines: Sequence[str]
    above: Sequence[str] = ()

    @property
    def text(self) -> str:
        """Its lines as they were typed."""
        return "\n".join([*self.above, *self.lines])

    @property
    def is_remark(self) -> bool:
        """Whether it is only comments."""
        return not self.lines


@dataclass(frozen=True)
class InputEntry:
    """A block as Beancount reads it. With neither `entry` nor `fault`, it is no entry."""

    block: Block
    entry: Any = None
    #: Why it cannot be used.
    fault: str | None = None


def _end_of_entry(lines: Sequence[str], start: int) -> int:
    """The index after the entry's last line. Postings after a gap are still its own."""
    end, in_string = start, False
    for at in range(start, len(lines)):
        line = lines[at]
        continues = in_string and not _STARTS_AN_ENTRY.match(line)
        if at == start or continues or (line[:1].isspace() and not _REMARK.match(line)):
            end = at + 1
            code = split_comment('"' * in_string + line)[0]
            in_string = ends_in_a_string(code)
        elif not _REMARK.match(line):
            break
        elif at == end and line[:1].isspace() and line.strip():
            end = at + 1
    return end


def _blocks(lines: Sequence[str]) -> Iterator[Block]:
    done = at = 0
    while at < len(lines):
        if _REMARK.match(lines[at]):
            at += 1
            continue
        first = at
        while first > done and lines[first - 1].startswith(";"):
            first -= 1
        if any(map(str.strip, lines[done:first])):
            yield Block(done + 1, (), lines[done:first])
        done = _end_of_entry(lines, at)
        yield Block(at + 1, lines[at:done], lines[first:at])
        at = done
    if any(map(str.strip, lines[done:])):
        yield Block(done + 1, (), lines[done:])


def read_blocks(content: bytes, name: str) -> list[Block]:
    """The file's blocks, in order. A DraftError if it is too long or not Beancount text at all."""
    try:
        text = encodings.decoded(content)
    except ValueError as error:
        raise DraftError(f"{name} is not UTF-8 text: {error}. Save it as UTF-8.") from error
    blocks = list(_blocks(re.split(r"\r\n?|\n", text)))
    heads = [block.lines[0] for block in blocks if not block.is_remark]
    if heads and not any(map(_DATED.match, heads)):
        raise DraftError(f"{name} holds no transactions in Beancount's syntax.")
    if len(heads) > MAX_ENTRIES:
        raise DraftError(
            f"There are {len(heads):,} entries. The limit is {MAX_ENTRIES:,}: split the file."
        )
    return blocks


class _Reader:
    """Parses blocks one by one, under the tags and metadata that earlier ones pushed."""

    def __init__(self, books: Books, name: str) -> None:
        self._books, self._name = books, name
        self._tags: list[str] = []
        self._meta: list[tuple[str, object]] = []

    def read(self, block: Block) -> InputEntry:
        if block.is_remark:
            return InputEntry(block)
        if setting := _SETTING.match(block.lines[0]):
            fault = f"The {setting[1]} at line {block.lineno} is not followed, and is no entry."
            return InputEntry(block, fault=fault)
        try:
            if stacked := _PUSH_OR_POP.match(block.lines[0]):
                self._push_or_pop(block, *stacked.groups())
                return InputEntry(block)
            return InputEntry(block, self._entry(block))
        except DraftError as error:
            fault = f"Beancount cannot read the entry at line {block.lineno}: {error}."
            return InputEntry(block, fault=fault)

    def _parsed(self, *lines: str) -> Any:
        entries, errors = parse("\n".join(lines), self._books, self._name)
        if errors or len(entries) != 1:
            raise DraftError(cause(errors[0]) if errors else "it is not one entry")
        return entries[0]

    def _push_or_pop(self, block: Block, verb: str, kind: str, key: str) -> None:
        keys = self._tags if kind == "tag" else [own for own, _ in self._meta]
        key = key.removeprefix("#")
        if verb == "push":
            pop = f"poptag #{key}" if kind == "tag" else f"popmeta {key}:"
            probe = self._parsed(*block.lines, '2000-01-01 * ""', pop)
            self._tags += probe.tags
            self._meta += [(key, probe.meta[key])] if kind == "meta" else []
        elif key not in keys or not all(map(_REMARK.match, block.lines[1:])):
            raise DraftError(f"it is not the end of a push{kind}")
        else:
            latest = len(keys) - 1 - keys[::-1].index(key)
            del (self._tags if kind == "tag" else self._meta)[latest]

    def _entry(self, block: Block) -> Any:
        entry = self._parsed(*block.lines)
        if hasattr(entry, "tags"):
            entry = entry._replace(tags=frozenset([*(entry.tags or ()), *self._tags]))
        if isinstance(entry, data.Transaction):
            entry = with_typed_text(entry, block.lines, block.above)
            entry = entry._replace(meta=dict(self._meta) | entry.meta)
        return entry._replace(meta=entry.meta | {"lineno": block.lineno})


def parse_blocks(blocks: Sequence[Block], books: Books, name: str) -> list[InputEntry]:
    """Parses each block. Pushed tags and metadata are put on the entries themselves."""
    return [*map(_Reader(books, name).read, blocks)]
