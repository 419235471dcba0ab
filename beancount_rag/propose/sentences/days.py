"""Reads a span as the day of a transaction. Every word of it must be a part of that."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from beancount_rag.propose.draft import MissingError, Need
from beancount_rag.propose.sentences.cues import phrases
from beancount_rag.propose.sentences.replies import need_day
from beancount_rag.text.dates import DateMention, find_dates
from beancount_rag.text.dates.names import NAMES
from beancount_rag.text.dates.tokens import Lexicon, Sentence

_SHORT_WEEKDAYS = ("mon", "tue, tues", "wed, weds", "thu, thur, thurs", "fri", "sat", "sun")
#: What the date reader leaves alone in a question, where these words are seldom a date.
_LEXICON = Lexicon(
    {
        **{key: words for key, words in NAMES.items() if key.startswith("weekday:")},
        **{f"short:{day}": words for day, words in enumerate(_SHORT_WEEKDAYS)},
        "short for:yesterday": "yday, y'day, yest, ystrdy, yesterdy, yst, yda, last nite",
        "short for:today": "tdy, 2day, tonite",
        "short for:new year's eve": "nye",
        "short for:days ago": "nights ago, days back, d ago",
        "hour": """morning, morn, afternoon, arvo, evening, eve, night, noon, lunchtime, lunch,
            midday, midnight, am, pm, just now, now, just, right now, earlier, early, late,
            a moment ago, an hour ago, heute morgen, früh, vormittag, mittag, nachmittag, abend,
            nacht, eben,
            gerade, vorhin, matin, midi, après-midi, soir, tout à l'heure, esta mañana,
            por la mañana, tarde, noche, mediodía, ahora, hace un rato, 今早, 今晚, 早上, 上午,
            中午, 下午, 晚上, 刚才, 刚刚, 刚, صبح, ظهر, عصر, شب, الان""",
        "link": """on, at, in, the, this, this past, past, as of, dated, back, from, of, ce, cet,
            le, esta, este, el, por la, al, a, diesen, در, روز, 这, 本""",
    }
)
_CLOCK = re.compile(
    r"\b(?:at |um |à )?\d{1,2}(?::\d\d ?(?:[ap]m)?| ?[ap]m| ?uhr|h\d\d)(?!\w)"
    r"|[\d一二两三四五六七八九十]{1,3}点[半多钟]?",
    re.I,
)
_DOTTED = re.compile(r"(?<![\d.])(\d{1,2})\.(\d{1,2})\.?(?![\d.])")
#: Of two readings of 01/02, one within `_LATELY` days wins over one that is `_LONG_AGO` before it.
_LATELY, _LONG_AGO = 35, 75
#: A day without a year that falls further back than this may be meant for the days ahead.
_NEARLY_A_YEAR = 300


def day_words(text: str) -> list[tuple[int, int]]:
    """Where a text has a weekday or a short word for a day."""
    return phrases(text, _LEXICON, "weekday", "short", "short for")


def _written_out(said: str, today: date) -> str:
    def dotted(found: re.Match[str]) -> str:
        is_past = (int(found[2]), int(found[1])) <= (today.month, today.day + 7)
        return f"{today.year - (not is_past)}-{found[2]:0>2}-{found[1]:0>2}"

    text = _DOTTED.sub(dotted, _CLOCK.sub("", said)).strip(" ,")
    sentence = Sentence(text, _LEXICON)
    for at in sorted(sentence.starting, reverse=True):
        weekdays = [(NAMES[f"weekday:{day}"], end) for day, end in sentence.find(at, "short")]
        for words, end in [*sentence.find(at, "short for"), *weekdays][:1]:
            start, stop = sentence.span(at, end)
            text = f"{text[:start]} {words.partition(',')[0]} {text[stop:]}"
    return " ".join(text.split())


def _is_a_day(mention: DateMention) -> bool:
    return mention.period is not None and mention.period.first == mention.period.last


def _mention(text: str, today: date) -> tuple[DateMention | None, str]:
    """The date in some words, and the rest. It is read with "on", which says that it is one."""
    sentence = Sentence(text, _LEXICON)
    start = sentence.skip(0, "link")
    bare = text[sentence.tokens[start].start :] if start < len(sentence.words) else text
    # "Oct 25" would be read as a month of 2025.
    bare = re.sub(r"^([^\W\d]+\.? \d\d)$", r"\1th", bare)
    text = re.sub(r"(?i)^(\w+day,?) (?=\d+/\d)", r"\1 on ", text)  # "Sunday 3/15"
    tries = [text, f"on {text}", f"on {bare}", f"on the {bare}"]
    tries += [f"on {found[0]}" for found in re.finditer(r"the \d+\w*", text) if found.start()]
    read = [
        (mention, f"{own[: mention.start]} {own[mention.end :]}")
        for own in tries[:4]
        for mention in find_dates(own, today)[:1]
    ]
    for own in tries[4:]:
        read += [(mention, text.replace(own[3:], " ")) for mention in find_dates(own, today)[:1]]
    ranked = sorted(read, key=lambda one: (not _is_a_day(one[0]), len(one[1].split())))
    return ranked[0] if ranked else (None, text)


def _weekday(rest: str, said: str) -> int | None:
    """The weekday among words that are otherwise no more than a time of day."""
    sentence, at, weekday = Sentence(rest, _LEXICON), 0, None
    while at < len(sentence.words):
        ends = [sentence.past(at, tag) for tag in ("weekday", "hour", "link")]
        if not any(ends) and sentence.word(at).isalnum():
            raise MissingError(need_day(f"“{said}” is no date. Which day was it?"))
        weekday = int(sentence.find(at, "weekday")[0][0]) if ends[0] else weekday
        at = max(*ends, at + 1)
    return weekday


def _day_of(said: str, today: date) -> tuple[date | None, Need | None]:
    """No day for a mere time of day."""
    mention, rest = _mention(_written_out(said, today), today)
    try:
        weekday = _weekday(rest, said)
    except MissingError as error:
        if mention and mention.period and _is_a_day(mention):
            return mention.period.first, replace(error.need, question=f"Which day is “{said}”?")
        raise
    if mention is None:
        return None if weekday is None else today - timedelta((today.weekday() - weekday) % 7), None
    period = mention.period
    if period is None:
        raise MissingError(need_day(f"“{said}” is no date. Which day was it?"))
    if period.first is None or period.first != period.last:
        return min(period.last or today, today), need_day(f"Which day was it, {said}?")
    days = [period.first, *(own.first for own in mention.alternatives if own.first)]
    days = [day for day in days if day.weekday() == weekday] or days
    ages = sorted(((today - day).days, day) for day in days)
    if 0 <= ages[0][0] <= _LATELY and all(age - ages[0][0] > _LONG_AGO for age, _ in ages[1:]):
        days = [ages[0][1]]
    day = days[0]
    if days[1:] or weekday not in (None, day.weekday()):
        return day, need_day(f"Which day is “{said}”?", days)
    if not mention.year_given and (today - day).days > _NEARLY_A_YEAR:
        return day, need_day(f"Which year is “{said}” in?", [day, day + relativedelta(years=1)])
    return day, None


def _is_a_month(said: str, today: date) -> bool:
    period = getattr(_mention(said, today)[0], "period", None)
    return bool(
        period and period.first and period.last and 27 <= (period.last - period.first).days < 31
    )


def has_a_day(spans: Sequence[str], today: date) -> bool:
    """Whether these dates are more than a time of day. Raises MissingError."""
    return any(_day_of(said, today)[0] for said in spans)


def names_a_day(said: str, today: date) -> bool:
    """Whether words that were not taken for a date have one, and it is not today."""
    text = _written_out(said, today)
    mention, sentence = _mention(text, today)[0], Sentence(text, _LEXICON)
    if mention and mention.period and _is_a_day(mention):
        return mention.period.first != today
    return any(sentence.past(at, "weekday") for at in sentence.starting)


def day_of(spans: Sequence[str], today: date) -> tuple[date, list[Need]]:
    """The day that these words name, today if none, and what to ask about it."""
    # In "March rent, paid on the 2nd" the month is what was paid for.
    spans = [said for said in spans if not _is_a_month(said, today)] or spans
    read = [_day_of(said, today) for said in spans]
    days = [*dict.fromkeys(day for day, _ in read if day)] or [today]
    if days[1:]:
        return days[0], [need_day("It names several days. Which one is the entry's?", days)]
    return days[0], [need for _, need in read if need][:1]
