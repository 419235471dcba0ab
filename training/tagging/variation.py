"""Makes more lines of a corpus, with spans from other lines and names from a ledger."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from beancount_rag.ask.parse.question import Question
from beancount_rag.models.parser import ASIDE, FRAME
from training.tagging.markup import Line, Part

#: What a ledger offers for a span of this line. The question is the line, on that ledger.
Offers = Callable[[Line, Question], Sequence[str]]

_LONG_WORD = re.compile(r"[A-Za-z]{5,}")
_SWAPPED, _FROM_LEDGER, _ASIDE, _TYPO, _RECASED = 0.55, 0.35, 0.12, 0.1, 0.3


@dataclass(frozen=True)
class Swaps:
    """Which spans may stand for one another, always within a language."""

    #: The tags whose spans are swapped among all lines, and only among those of a class.
    freely: Collection[str] = ()
    within_class: Collection[str] = ()
    from_ledger: Mapping[str, Offers] = field(default_factory=dict)


def _mistyped(text: str, random: Random) -> str:
    if not (words := [*_LONG_WORD.finditer(text)]):
        return text
    word = random.choice(words)
    at = random.randrange(word.start() + 1, word.end() - 1)
    slip = random.choice([text[at + 1], text[at + 1] + text[at], text[at] * 2 + text[at + 1]])
    return text[:at] + slip + text[at + 2 :]


class Variation:
    """Draws variants of the lines that it is given."""

    def __init__(self, lines: Iterable[Line], swaps: Swaps, random: Random) -> None:
        self._swaps, self._random = swaps, random
        self._spans: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._edges: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for line in lines:
            for part in line.parts:
                self._spans[self._pool(line, part.tag)].append(part.text)
            for is_first, part in ((True, line.parts[0]), (False, line.parts[-1])):
                if part.tag == ASIDE:
                    self._edges[line.language, is_first].append(part.text)

    def _pool(self, line: Line, tag: str) -> tuple[str, ...]:
        return line.language, tag, line.kind if tag in self._swaps.within_class else ""

    def _swapped(self, line: Line, part: Part, question: Question) -> Part:
        swaps, random = self._swaps, self._random
        offers = swaps.from_ledger.get(part.tag)
        if offers and random.random() < _FROM_LEDGER and (offered := offers(line, question)):
            return Part(part.tag, random.choice(offered))
        if part.tag in (*swaps.freely, *swaps.within_class) and random.random() < _SWAPPED:
            return Part(part.tag, random.choice(self._spans[self._pool(line, part.tag)]))
        return part

    def _with_aside(self, parts: list[Part], language: str) -> list[Part]:
        is_first = self._random.random() < 0.5
        asides = self._edges[language, is_first]
        if not asides or parts[0 if is_first else -1].tag == ASIDE:
            return parts
        aside = Part(ASIDE, self._random.choice(asides))
        joint = Part(FRAME, self._random.choice([", ", " "]))
        return [aside, joint, *parts] if is_first else [*parts, joint, aside]

    def of(self, line: Line, question: Question) -> Line:
        """A variant of a line. `question` has the ledger whose names it may take."""
        random = self._random
        parts = [self._swapped(line, part, question) for part in line.parts]
        if random.random() < _ASIDE:
            parts = self._with_aside(parts, line.language)
        if random.random() < _TYPO:
            at = random.randrange(len(parts))
            parts[at] = Part(parts[at].tag, _mistyped(parts[at].text, random))
        if random.random() < _RECASED:
            case = random.choices([str.lower, str.title, str.upper], [20, 2, 1])[0]
            parts = [Part(tag, case(text)) for tag, text in parts]
        return replace(line, parts=tuple(parts))
