"""A question as the parser is trained on it, in plain values."""

from __future__ import annotations

from typing import NamedTuple


class Word(NamedTuple):
    """One word, with what is known of it and the tag that it should get."""

    tokens: tuple[int, ...]
    #: A byte for each of `HINTS`.
    hints: bytes
    tag: str
    #: The tokens of the same word with a typo, if it is long enough for one.
    mistyped: tuple[int, ...] = ()


class Step(NamedTuple):
    """An action, and for a slot its first and last word, or its place in the query before."""

    action: str
    first: int | None = None
    last: int | None = None
    is_kept: bool = False
    #: Slots of one sort can take each other's words.
    sort: str = ""


class Example(NamedTuple):
    """A question and its outline."""

    #: The first stands for the question as a whole.
    words: tuple[Word, ...]
    steps: tuple[Step, ...]
    #: The actions of the query before it, each with its hints.
    earlier: tuple[tuple[str, bytes], ...]
    #: The same of its own query, for the questions after it.
    own: tuple[tuple[str, bytes], ...]
    follows: bool
    #: An index of `FOCUSES`.
    focus: int
    #: Questions of one pool are in one language.
    pool: str
    ledger: str
