"""The parser's two exported graphs: one reads a question, and one takes a step of its outline."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beancount_rag.models.runtime import Floats, session_of

Ids = NDArray[np.int64]

MAX_TOKENS = 400
#: The most words of a slot, and the most actions of an outline.
MAX_SPAN, MAX_ACTIONS = 24, 96
#: What is known of a word before it is read: which names have it, and what it looks like.
HINTS = (
    *("assets", "liabilities", "equity", "income", "expenses"),
    *("payees", "tags", "links", "metadata", "commodities"),
    *("payers", "billed", "narrations", "fields", "events"),
    *("date", "amount", "capitalised", "capitals"),
)
#: What an open question is after: what something was for, what became of it, or its outline.
FOCUSES = ("none", "purpose", "story", "summary")
#: The tags of words that call for no action. Any other tag is the action that a word calls for.
FRAME, ASIDE = "frame", "aside"
#: Stands before every sequence of actions, and for an action that training never showed.
BEGIN, UNKNOWN = "begin", "unknown"
SPECIAL = (FRAME, ASIDE, BEGIN, UNKNOWN)


class Reading(NamedTuple):
    """What the parser makes of the words, before it writes anything.

    A place is the question as a whole, then each word, then each action of the query before.
    """

    #: Probabilities: of each word's tag, of each focus, and that it leans on an earlier question.
    tags: Floats
    focuses: Floats
    follows: Floats
    #: By place and length: how much the words look like one phrase.
    spans: Floats
    #: What the steps attend to.
    places: Floats
    keys: Floats
    values: Floats
    #: The state before the first step.
    state: Floats


class Step(NamedTuple):
    """For each outline under way: log-probabilities of its next action, and of a slot's ends."""

    actions: Floats
    firsts: Floats
    lasts: Floats
    state: Floats


@dataclass(frozen=True)
class Vocabulary:
    """The names of the actions and tags, and the words that often stand outside a slot."""

    actions: list[str]
    familiar: list[str]

    def save(self, folder: Path) -> None:
        """Writes parser.json into the folder."""
        text = json.dumps({"hints": HINTS, **vars(self)}, ensure_ascii=False, indent=0)
        (folder / "parser.json").write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Vocabulary:
        """Reads parser.json. Raises ValueError if it was trained on other hints."""
        listed = json.loads((folder / "parser.json").read_bytes())
        if tuple(listed.pop("hints")) != HINTS:
            raise ValueError("the parser was trained on other hints")
        return cls(**listed)


class ParserModel:
    """Runs the parser on ONNX Runtime."""

    def __init__(self, folder: Path, threads: int = 0) -> None:
        vocabulary = Vocabulary.load(folder)
        self.actions, self.familiar = vocabulary.actions, frozenset(vocabulary.familiar)
        self.numbers = {name: number for number, name in enumerate(self.actions)}
        self._reader = session_of(folder / "parser-reader.onnx", threads)
        self._writer = session_of(folder / "parser-writer.onnx", threads=1)

    def read(
        self, vectors: Floats, sizes: Sequence[int], hints: Floats, earlier: Sequence[str]
    ) -> Reading:
        """`sizes` are the tokens of each word, and `hints` has a row for each place."""
        owners = np.repeat(np.eye(len(sizes), dtype=np.float32), sizes, axis=1)
        numbers = [self.numbers.get(name, self.numbers[UNKNOWN]) for name in earlier]
        given = {"vectors": vectors, "owners": owners, "earlier": np.array(numbers, np.int64)}
        given |= {"hints": hints[: len(sizes)], "earlier_hints": hints[len(sizes) :]}
        return Reading(*self._reader.run(None, given))

    def step(self, reading: Reading, taken: Ids, state: Floats) -> Step:
        """`taken` has a row for each outline: its last action, and the ends of that one's slot."""
        given = {name: getattr(reading, name) for name in ("places", "keys", "values")}
        return Step(*self._writer.run(None, given | {"taken": taken, "state": state}))
