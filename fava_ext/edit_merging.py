"""Carries what the owner typed into a draft over to the draft that follows a reply."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

#: A line break or a word, each with the spaces after it.
_PIECE = re.compile(r"(?:\n|\S+)[^\S\n]*")


class _Edit(NamedTuple):
    """These pieces stand in place of the first draft's, from `start` to before `end`."""

    start: int
    end: int
    pieces: Sequence[str]

    def overlaps(self, other: _Edit) -> bool:
        return (self.start < other.end and other.start < self.end) or self[:2] == other[:2]


def _edits(before: Sequence[str], after: Sequence[str]) -> Iterator[_Edit]:
    words = ([piece.strip() or piece[:2] for piece in pieces] for pieces in (before, after))
    matcher = SequenceMatcher(None, next(words), next(words), autojunk=False)
    for how, start, end, first, last in matcher.get_opcodes():
        if how != "equal" and end - start == last - first:
            yield from (
                _Edit(start + n, start + n + 1, [after[first + n]]) for n in range(end - start)
            )
        elif how != "equal":
            yield _Edit(start, end, after[first:last])


def merged(first: str, edited: str, second: str) -> str:
    """The second draft, with the edits made to the first. Where both differ, the reply wins."""
    base, mine, theirs = (_PIECE.findall(f"{text.strip()}\n") for text in (first, edited, second))
    replied = [*_edits(base, theirs)]
    typed = [edit for edit in _edits(base, mine) if not any(map(edit.overlaps, replied))]
    for edit in sorted([*replied, *typed], reverse=True):
        base[edit.start : edit.end] = edit.pieces
    # A word that ended its line may now have another after it.
    spaced = (piece if piece[-1].isspace() else f"{piece} " for piece in base)
    return "\n".join(line.rstrip() for line in "".join(spaced).rstrip().split("\n"))
