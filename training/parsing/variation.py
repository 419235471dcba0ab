"""New questions from the corpus's own: other names and dates, other asides, typos, follow-ups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from beancount_rag.models.parser import ASIDE, HINTS, MAX_SPAN
from training.parsing.example import Example, Step, Word

Words = tuple[Word, ...]

_NAME_HINTS = HINTS.index("date")
#: In large books almost any word is in some narration or payee.
_CROWDED = [HINTS.index(name) for name in ("narrations", "payees", "payers", "billed", "metadata")]
_LONGEST = 64
_TOTALS = ("step:sum", "step:count", "step:mean", "step:median")


def _spliced(example: Example, first: int, end: int, words: Words) -> Example:
    """With these words in place of those from `first` up to `end`."""
    shift = len(words) - (end - first)

    def moved(step: Step) -> Step:
        if step.first is None or step.last is None or step.is_kept or step.last < first:
            return step
        return step._replace(first=step.first + shift * (step.first >= end), last=step.last + shift)

    own = (*example.words[:first], *words, *example.words[end:])
    return example._replace(words=own, steps=tuple(map(moved, example.steps)))


def _asides(example: Example) -> tuple[int, int]:
    """Where its opening aside ends and its closing one begins, signs included."""
    words = example.words
    opening = next((i for i in range(1, len(words)) if words[i].tag != ASIDE), 1)
    closing = next((i for i in range(len(words) - 1, 0, -1) if words[i - 1].tag != ASIDE), 1)
    is_signed = (
        words[opening].tag == "frame"
        and not words[opening].mistyped
        and len(words[opening].tokens) == 1
        and words[opening].tokens[0] in _SIGNS
    )
    closing += words[closing].tag != ASIDE
    return opening + (opening > 1 and is_signed), max(closing, opening)


#: The encoder's tokens for , . : - ? and !
_SIGNS = (4, 5, 12, 20, 32, 38)


def _as_kept(example: Example) -> list[Step] | None:
    """Its steps as a follow-up that changes nothing would have them."""
    if len(example.own) != len(example.steps) + 1 or example.follows:
        return None
    places: dict[Step, int] = {}
    steps = []
    for place, (step, (name, _)) in enumerate(zip(example.steps, example.own[1:], strict=True), 1):
        if name.partition(":")[0] != step.action.partition(":")[0] or name == "slot:cannot":
            return None
        at = places.setdefault(step, place)
        steps.append(step if step.first is None else Step(name, at, at, True, step.sort))
    return steps


def _edit(example: Example) -> tuple[str, tuple[Step, ...]] | None:
    """What a follow-up does to any query of its source: a slot replaced, or some steps added."""
    before, steps = [name for name, _ in example.earlier[1:]], example.steps
    names, said = [step.action for step in steps], [s for s in steps if s.first and not s.is_kept]
    if names == before and len({*said}) == 1 and said[0].sort:
        return "replace", (said[0],)
    added = len(names) - len(before)
    for at in range(1, len(before)) if 0 < added < 6 else ():
        run = steps[at : at + added]
        is_clause = run[0].action in ("clause:during/1", "step:where/1", "clause:by/1")
        if is_clause and names[:at] + names[at + added :] == before and {*said} <= {*run}:
            return None if any(step.is_kept for step in run) else ("add", run)
    return None


def _added(side: list[Step], run: tuple[Step, ...]) -> list[Step] | None:
    names, clause = [step.action for step in side], run[0].action
    after = (i for i, name in enumerate(names) if name.startswith(("step:", "end:")))
    measure = next(i for i in after if names[i] != "step:where/1")
    if clause == "step:where/1":
        sorts = {step.sort for step in run if step.action == "slot:topic"}
        is_rival = len(run) == 2 and any(step.sort in sorts for step in side)
        has_like = any(name in names for name, *_ in run[1:] if name.startswith("column:"))
        return None if is_rival or has_like else [*side[:measure], *run, *side[measure:]]
    if clause == "clause:by/1":
        is_total = names[measure + 1 :] == ["end:"] and names[measure] in _TOTALS
        return [*side[:-1], *run, side[-1]] if is_total else None
    return None if clause in names else [side[0], *run, *side[1:]]


def _edited(kept: list[Step], how: str, run: tuple[Step, ...]) -> list[Step] | None:
    """An earlier query's steps after an edit, which holds for each of its sides."""
    if how == "replace":
        like = {step for step in kept if step.action == run[0].action}
        is_alike = len(like) == 1 and (
            run[0].action != "slot:topic" or min(like).sort == run[0].sort
        )
        return [run[0] if step in like else step for step in kept] if is_alike else None
    steps, side = list[Step](), list[Step]()
    for step in kept:
        is_opening = step.action.startswith("from:")
        if side and is_opening:
            return None
        (side if side or is_opening else steps).append(step)
        if step.action == "end:":
            if (edited := _added(side, run)) is None:
                return None
            steps, side = steps + edited, []
    return steps


def _source(example: Example) -> str:
    return next((step.action for step in example.steps if step.action.startswith("from:")), "")


class Variation:
    """Draws variations of examples, from the words of all of them."""

    def __init__(self, examples: Sequence[Example], random: Random) -> None:
        self.examples, self.random = examples, random
        self._fillers: dict[tuple[str, str], list[Words]] = defaultdict(list)
        self._queries: dict[str, list[tuple[Example, list[Step]]]] = defaultdict(list)
        for example in examples:
            words, (opening, closing) = example.words, _asides(example)
            for step in example.steps:
                if step.sort and step.first and step.last:
                    self._fillers[example.pool, step.sort].append(words[step.first : step.last + 1])
            if not example.follows and example.steps[0].action != "slot:cannot":
                self._fillers[example.pool, "opening"] += [words[1:opening]] * (opening > 1)
                self._fillers[example.pool, "closing"] += [words[closing:]] * (closing < len(words))
            if kept := _as_kept(example):
                self._queries[_source(example)].append((example, kept))

    def _with_other_slots(self, example: Example) -> Example:
        ends = {(step.first, step.last): step.sort for step in example.steps if step.sort}
        every = {(s.first, s.last) for s in example.steps if s.first and not s.is_kept}
        for (first, last), sort in sorted(ends.items(), reverse=True):
            assert first is not None
            assert last is not None
            overlaps = sum((a or 0) <= last and first <= (b or 0) for a, b in every)
            fillers = self._fillers[example.pool, sort]
            if fillers and overlaps == 1 and self.random.random() < 0.6:
                example = _spliced(example, first, last + 1, self.random.choice(fillers))
        return example

    def _with_other_asides(self, example: Example) -> Example:
        (opening, closing), random = _asides(example), self.random
        ends = [step.last for step in example.steps if step.last and not step.is_kept]
        starts = [step.first for step in example.steps if step.first and not step.is_kept]
        if max(ends, default=0) >= closing or min(starts, default=opening) < opening:
            return example
        for name, first, end in ("closing", closing, len(example.words)), ("opening", 1, opening):
            fillers = self._fillers[example.pool, name]
            # An aside may be all that says what "it" or "there" is, but then a slot is in it.
            if fillers and random.random() < (0.5 if first < end else 0.12):
                words = random.choice(fillers) if random.random() < 0.7 else ()
                if 1 < len(example.words) + len(words) - (end - first) <= _LONGEST:
                    example = _spliced(example, first, end, words)
        return example

    def _after_another(self, example: Example) -> Example:
        edit = _edit(example)
        # Another period suits a query on any source.
        is_dated = edit and edit[1][-1].action == "slot:period" and len(edit[1]) < 3
        like = self.random.choice(self.examples) if is_dated else example
        queries = self._queries[_source(like)]
        for other, kept in self.random.choices(queries, k=8) if edit and queries else ():
            if edit and (steps := _edited(kept, *edit)):
                own = tuple(step._replace(sort="") if step.is_kept else step for step in steps)
                return example._replace(steps=own, earlier=other.own)
        return example

    def _roughened(self, example: Example) -> Example:
        chance = self.random.random
        is_lower, is_crowded, is_blind = chance() < 0.25, chance() < 0.35, chance() < 0.12
        is_hasty, words = chance() < 0.2, [example.words[0]]
        for word in example.words[1:]:
            hints = bytearray(word.hints)
            if is_blind and chance() < 0.6:
                hints[:_NAME_HINTS] = bytes(_NAME_HINTS)
            for place in _CROWDED if is_crowded and word.mistyped else ():
                hints[place] |= 255 * (chance() < (0.5 if place == _CROWDED[0] else 0.12))
            if is_lower:
                hints[-2:] = bytes(2)
            is_mistyped = is_hasty and word.mistyped and chance() < 0.15
            tokens = word.mistyped if is_mistyped else word.tokens
            words.append(Word(tokens, bytes(hints), word.tag))
        ends = [step.last for step in example.steps if step.last and not step.is_kept]
        is_bare = words[-1].tokens[-1] in _SIGNS and max(ends, default=1) < len(words) - 1
        return example._replace(words=tuple(words[: -1 if is_bare and chance() < 0.4 else None]))

    def of(self, index: int) -> Example:
        """A variation of one example."""
        example, random = self.examples[index], self.random
        if example.follows and random.random() < 0.6:
            example = self._after_another(example)
        if random.random() < 0.55:
            example = self._with_other_slots(example)
        example = self._with_other_asides(example)
        if not example.follows and random.random() < 0.3:
            other = self.examples[
                index - 1 if random.random() < 0.7 else random.randrange(index + 1)
            ]
            example = example._replace(earlier=other.own)
        elif example.follows and random.random() < 0.08:
            # With nothing before it, it has no outline, and must still be told for what it is.
            example = example._replace(earlier=example.earlier[:1], steps=())
        assert all((s.last or 0) - (s.first or 0) < MAX_SPAN for s in example.steps)
        return self._roughened(example)
