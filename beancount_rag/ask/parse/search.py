"""A beam search for the likeliest outlines, among those that the grammar allows."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from beancount_rag.ask.parse.actions import START, Action, Pending, Slot, following
from beancount_rag.ask.parse.periods import PERIOD_SLOTS
from beancount_rag.models.parser import (
    BEGIN,
    MAX_ACTIONS,
    MAX_SPAN,
    SPECIAL,
    ParserModel,
    Reading,
    Step,
)
from beancount_rag.models.runtime import Floats

BEAM = 8
#: The choices that are tried at one step of one outline.
_ACTIONS, _SPANS = 4, 3
#: An outline is given up once it is this much less likely than another, as a logarithm.
_HOPELESS = math.log(3000)


@dataclass(frozen=True)
class Outline:
    """A sequence of actions, which may not be finished."""

    actions: tuple[Action, ...]
    pending: Pending
    #: Logarithms: of its probability, and of that of its least likely action.
    score: float = 0.0
    weakest: float = 0.0
    #: Its last action as the model numbers it, with the places of its slot.
    taken: tuple[int, int, int] = (0, 0, 0)

    @property
    def slots(self) -> list[Slot]:
        """Each once, in the order written."""
        return [*dict.fromkeys(slot for _, slot in self.actions if slot)]

    @property
    def is_unsayable(self) -> bool:
        """Whether it says that the language cannot say the question."""
        return any(slot.kind == "cannot" for slot in self.slots)


@lru_cache(maxsize=4096)
def _allowed(awaited: str, names: tuple[str, ...]) -> Floats:
    """0 for each action that can come next, and minus infinity for the rest."""
    can = [name not in SPECIAL and following((awaited,), name) is not None for name in names]
    return np.where(can, 0, -np.inf).astype(np.float32)


class _Spans:
    """The spans that a slot can point at: some words, all of them, or a slot of the last query."""

    def __init__(self, reading: Reading, earlier: Sequence[str]) -> None:
        count = len(reading.places)
        self._earlier, self._words = earlier, count - len(earlier)
        firsts, lengths = np.arange(count)[:, None], np.arange(MAX_SPAN)
        is_span = ((firsts > 0) & (firsts + lengths < self._words)) | (lengths == 0)
        self._firsts, own = np.nonzero(is_span)
        self._lasts, self._scores = self._firsts + own, reading.spans[is_span]

    def _slot(self, kind: str, first: int, last: int) -> Slot | None:
        if first < self._words:
            return Slot(kind, first - 1, last - 1) if first or kind == "topic" else None
        place = first - self._words
        is_like = self._earlier[place] == f"slot:{'period' if kind in PERIOD_SLOTS else kind}"
        return Slot(kind, place, place, is_kept=True) if is_like else None

    def likeliest(
        self, kind: str, firsts: Floats, lasts: Floats
    ) -> Iterator[tuple[Slot, int, int, float]]:
        """Each with its places and its log-probability."""
        scores = firsts[self._firsts] + lasts[self._lasts] + self._scores
        scores -= np.logaddexp.reduce(scores)
        for best in np.argsort(-scores)[:_SPANS]:
            first, last = int(self._firsts[best]), int(self._lasts[best])
            if slot := self._slot(kind, first, last):
                yield slot, first, last, float(scores[best])


def _longer(
    outline: Outline, row: int, step: Step, spans: _Spans, names: tuple[str, ...]
) -> Iterator[Outline]:
    scores = step.actions[row] + _allowed(outline.pending[-1], names)
    for number in np.argsort(-scores)[:_ACTIONS].tolist():
        name, score = names[number], float(scores[number])
        if score < -_HOPELESS or (pending := following(outline.pending, name)) is None:
            break
        kind, _, word = name.partition(":")
        ways: Sequence[tuple[Slot | None, int, int, float]] = [(None, 0, 0, 0.0)]
        if kind == "slot":
            ways = [*spans.likeliest(word, step.firsts[row], step.lasts[row])]
        for slot, first, last, own in ways:
            actions, weakest = (*outline.actions, Action(name, slot)), min(outline.weakest, score)
            yield Outline(
                actions, pending, outline.score + score + own, weakest, (number, first, last)
            )


def outlines(model: ParserModel, reading: Reading, earlier: Sequence[str]) -> list[Outline]:
    """The finished outlines, likeliest first. `earlier` are the actions of the query before."""
    names, spans, state = tuple(model.actions), _Spans(reading, earlier), reading.state
    live, done = [Outline((), START, taken=(model.numbers[BEGIN], 0, 0))], list[Outline]()
    for _ in range(MAX_ACTIONS):
        step = model.step(reading, np.array([own.taken for own in live], np.int64), state)
        longer = [
            (new, row)
            for row, own in enumerate(live)
            for new in _longer(own, row, step, spans, names)
        ]
        longer.sort(key=lambda pair: -pair[0].score)
        done += [new for new, _ in longer[: 2 * BEAM] if not new.pending]
        done.sort(key=lambda outline: -outline.score)
        best = max((own.score for own in (*done, *(new for new, _ in longer))), default=0)
        least = max(best - _HOPELESS, done[BEAM - 1].score if done[BEAM - 1 :] else -math.inf)
        kept = [(new, row) for new, row in longer if new.pending and new.score > least][:BEAM]
        if not kept:
            break
        live, state = [new for new, _ in kept], step.state[:, [row for _, row in kept]]
    return [own for own in done[:BEAM] if own.score > done[0].score - _HOPELESS]
