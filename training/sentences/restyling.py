"""Rewrites a line as a hastier or a chattier writer would have it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from random import Random

from beancount_rag.models.parser import ASIDE, FRAME
from training.tagging.markup import Line, Part

#: Spans that say the same in any order, and the share of lines that get each change.
_LOOSE = frozenset(("who", "what", "amount", "when", "from"))
_SHUFFLED, _LED, _DATED, _CHATTED, _OTHER_ASIDE, _HASTY = 0.5, 0.4, 0.12, 0.2, 0.5, 0.25
_LEADS = {
    "en": {"who": "at, at, @", "what": "for", "from": "on, on the, on my, with, via, from the"},
    "de": {"who": "bei", "what": "für", "from": "mit, per, vom"},
    "fr": {"who": "chez", "what": "pour", "from": "par, avec"},
    "es": {"who": "en", "what": "de", "from": "con"},
}
_SPACE, _COMMA = Part(FRAME, " "), Part(FRAME, ", ")


class Restyling:
    """Draws on the days and the chatter of the lines that it is given."""

    def __init__(self, lines: Iterable[Line], random: Random) -> None:
        self._random = random
        self._days: dict[str, list[Part]] = defaultdict(list)
        #: By language, and whether they open a line, close it or neither.
        self._asides: dict[tuple[str, bool, bool], list[Part]] = defaultdict(list)
        for line in (line for line in lines if line.kind != "nothing"):
            for at, part in enumerate(line.parts):
                if part.tag == "when":
                    self._days[line.language].append(part)
                elif part.tag == ASIDE:
                    self._asides[self._place(line, at)].append(part)

    @staticmethod
    def _place(line: Line, at: int) -> tuple[str, bool, bool]:
        return line.language, at == 0, not any(p.text.strip(" .!。") for p in line.parts[at + 1 :])

    def _other_asides(self, line: Line) -> list[Part]:
        """Not in a line of which the chatter may be what says that nothing was paid."""
        parts, random = [*line.parts], self._random
        for at, part in enumerate(parts if line.kind != "nothing" else ()):
            place = self._place(line, at)
            if part.tag == ASIDE and any(place[1:]) and random.random() < _OTHER_ASIDE:
                parts[at] = random.choice(self._asides[place] or [part])
        return parts

    def _shuffled(self, parts: list[Part], language: str) -> list[Part]:
        """A line of bare spans in another order, some with a preposition."""
        spans = [part for part in parts if part.tag != FRAME or part.text.strip(" ,")]
        tags = {part.tag for part in spans}
        if len(tags) < len(spans) or not tags <= _LOOSE:
            return parts
        random, shuffled = self._random, list[Part]()
        for span in random.sample(spans, len(spans)):
            leads = _LEADS.get(language, {}).get(span.tag)
            if shuffled and leads and random.random() < _LED:
                shuffled.append(Part(FRAME, f" {random.choice(leads.split(', '))} "))
            elif shuffled:
                shuffled.append(random.choice([_SPACE, _SPACE, _COMMA]))
            shuffled.append(span)
        return shuffled

    def _with_day(self, parts: list[Part], language: str) -> list[Part]:
        if not self._days[language] or any(part.tag == "when" for part in parts):
            return parts
        day = self._random.choice(self._days[language])
        is_first = self._random.random() < 0.4 or parts[-1].tag in (FRAME, ASIDE)
        return [day, _SPACE, *parts] if is_first else [*parts, _SPACE, day]

    def _with_chatter(self, parts: list[Part], language: str) -> list[Part]:
        """A closing remark of another line, at a comma or at either end."""
        if not (remarks := self._asides[language, False, True]):
            return parts
        remark = self._random.choice(remarks)
        commas = [at + 1 for at, part in enumerate(parts) if part == _COMMA]
        at = self._random.choice([0, *commas, len(parts)])
        return (
            [*parts[:at], remark, _COMMA, *parts[at:]] if parts[at:] else [*parts, _COMMA, remark]
        )

    @staticmethod
    def _hasty(parts: list[Part]) -> list[Part]:
        """In lower case, without commas or apostrophes."""
        signs = {FRAME: r"[,:;'](?!\w)|'|\.$", ASIDE: r",(?!\d)|'"}
        bare = (Part(tag, re.sub(signs.get(tag, "'"), "", text).lower()) for tag, text in parts)
        return [part if part.text else _SPACE for part in bare]

    def of(self, line: Line) -> Line:
        """The line with some of the changes, or none."""
        random, parts = self._random.random, self._other_asides(line)
        if line.kind == "noted" and random() < _SHUFFLED:
            parts = self._shuffled(parts, line.language)
        if random() < _DATED:
            parts = self._with_day(parts, line.language)
        if random() < _CHATTED:
            parts = self._with_chatter(parts, line.language)
        return replace(line, parts=tuple(self._hasty(parts) if random() < _HASTY else parts))
