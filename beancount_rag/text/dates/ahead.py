"""Reads words that are known to name a time to come: "Friday", "in 3 months", "the year"."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date

from beancount_rag.text.dates import find_dates
from beancount_rag.text.dates.numbers import whole_number
from beancount_rag.text.dates.tokens import Lexicon, Sentence
from beancount_rag.text.dates.vocabulary import LEXICON
from beancount_rag.text.periods import ONE_DAY, STEPS, Grain, Period, period_of
from beancount_rag.text.words import is_grammar

#: Words that fix a period relative to today. Without them "March" may be any March.
_ANCHORS = ("shift", "shift_after", "fixed", "rolling", "rolling_counted", "ago", "previous")
_ONWARDS = ("ahead", "following", "later")
_IDLE = ("now", "within", "article", "of", "during", "lead", "from", "one", "edge", "edge_after")
_OWN = Lexicon(
    {
        "idle": "rest, right, remainder, reste, resto, دیگر, 后, 之后, 以后, 剩下的, 内",
        "few": "few, several, paar, quelques, 几, 几个, چند",
        "each:month": "月",
        "each:year": """annual, yearly, jahresbericht, jahresrückblick, jahresabschluss,
            jahresübersicht, annuel, annuelle, anual, 年报, 年终, 年结, سالانه""",
        "each:quarter": "quarterly, quartalsbericht, trimestriel, trimestral, 季报, فصلی",
    }
)
_FEW = 3


def _tags(text: str) -> set[str]:
    return {tag for own in Sentence(text, LEXICON).starting.values() for tag in own}


def _grains(words: Sentence, own: Sentence, at: int) -> list[tuple[Grain, int]]:
    found = [*words.find(at, "unit"), *words.find(at, "units"), *own.find(at, "each")]
    return [(grain, end) for name, end in found for grain in STEPS if grain == name]


def grain_in(text: str) -> Grain | None:
    """The one unit of time that a text speaks of, as "year in review" and "annual report" do."""
    words, own = Sentence(text, LEXICON), Sentence(text, _OWN)
    found = {grain for at in range(len(words.words)) for grain, _ in _grains(words, own, at)}
    return found.pop() if len(found) == 1 else None


def _parts(text: str) -> Iterator[tuple[str, Grain | int | None]]:
    """Each word as a unit, a count, a step onwards or an unknown one. Idle words are left out."""
    words, own, at = Sentence(text, LEXICON), Sentence(text, _OWN), 0
    while at < len(words.words):
        steps = (*words.find(at, "shift"), *words.find(at, "shift_after"))
        onwards = [end for step, end in steps if step == "1"]
        onwards += filter(None, (words.past(at, tag) for tag in _ONWARDS))
        if grains := _grains(words, own, at):
            grain, at = grains[0]
            yield "unit", grain
        elif end := own.past(at, "idle"):
            at = end
        elif end := own.past(at, "few"):
            yield "count", _FEW
            at = end
        elif number := whole_number(words, at):
            count, at = number
            yield "count", count
        elif onwards:
            yield "onwards", None
            at = max(onwards)
        else:
            end = max(words.past(at, tag) for tag in _IDLE)
            if words.past(at, "one"):
                yield "count", 1
            elif not end and not is_grammar(words.word(at)):
                yield "unknown", None
            at = end or at + 1


def length_ahead(text: str, today: date) -> Period | None:
    """The days of "the next 3 months", or the day on which "3 months" or "the year" ends."""
    parts = [*_parts(text)]
    found = dict(parts)
    grain, count = found.get("unit"), found.get("count")
    if "unknown" in found or len(found) < len(parts):
        return None
    if not isinstance(grain, str):
        return Period(today, today) if not found and "now" in _tags(text) else None
    if isinstance(count, int):
        if not 0 < count < 1000:
            return None
        last = today + STEPS[grain] * count
        return Period(today, last - ONE_DAY) if "onwards" in found else Period(None, last)
    if "onwards" in found:
        return period_of(today + STEPS[grain], grain)
    return Period(None, period_of(today, grain).last)


def next_such(text: str, period: Period, today: date, year_end: tuple[int, int]) -> Period:
    """A period that was read as past, as the next one of its name. "Last March" stays past."""
    if (period.last or today) >= today or not _tags(text).isdisjoint(_ANCHORS):
        return period
    for step in (STEPS["week"], STEPS["month"], STEPS["year"]):
        for mention in find_dates(text, today + step, year_end)[:1]:
            if mention.period and (mention.period.last or today) >= today:
                return mention.period
    return period
