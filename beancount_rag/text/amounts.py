"""Finds the amounts of money in a question, and reads counts and currency names."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from beancount_rag.text.dates.money_words import ISO_CODES, MONEY_WORDS
from beancount_rag.text.dates.numbers import MULTIPLIERS, is_han_numeral, whole_number
from beancount_rag.text.dates.tokens import Lexicon, Sentence

_LEXICON = Lexicon(
    MONEY_WORDS
    | {
        "between": "between, zwischen, entre, بین, 介于",
        "from": "from, von, de, desde, 在, 从, از",
        "and": "and, &, und, et, y, 和, 与, و",
        "to": "to, -, bis, à, hasta, 到, 至, تا",
        "range_end": "之间",
        "half": "half a, half, eine halbe, halbe, un demi-, un demi, demi-, medio, نیم",
        "and_a_half": "and a half, et demi, y medio, و نیم",
        "grand_name": "grand total, grand totals, grand prix, grand hotel, grand slam",
        # After "a grand" comes one of these, and after the adjective a noun.
        "after_grand": "on, for, in, to, at, a, per, or, and, each, last, this, from, of",
        "name": """401k, 401(k), 401 k, 403b, 403(b), 457b, 457(b), 7 eleven, s&p 500, office 365,
            microsoft 365, forever 21, 1&1""",
    }
)
_DIGITS = re.compile(
    r"(?:[0-9]{1,2}(?:,[0-9]{2}){1,5}(?=,[0-9]{3}(?![0-9]))|[0-9]{1,3})"  # 1,23,456 is Indian
    r"(?P<group>[,.' ])[0-9]{3}(?:(?P=group)[0-9]{3}){0,4}(?![0-9])"
    r"(?:(?!(?P=group))[.,][0-9]{1,18})?|[0-9]{1,15}(?:[.,][0-9]{1,18})?"
)
_SCALES = MULTIPLIERS | {"k": 1000, "grand": 1000, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_SCALES_WITH_CURRENCY = {"m": 10**6, "mio": 10**6, "bn": 10**9}
_RATE_UNITS = ("day", "week", "month", "mo", "year", "yr", "monat", "mois", "mes")
_HALF = Decimal("0.5")
_ABOUT = Decimal("0.1")
_LARGEST_BARE = 100


@dataclass(frozen=True)
class AmountMention:
    """An amount, or a range of them, and where the text states it."""

    start: int
    end: int
    low: Decimal | None
    high: Decimal | None
    low_open: bool = False
    high_open: bool = False
    currency: str | None = None
    #: It is written like 1.234, which may be a thousand times what it is taken for.
    is_ambiguous: bool = False
    bare: bool = False  # only a small integer, which may as well be the 5 of "top 5"


@dataclass(frozen=True)
class _Figure:
    """One number with the currency written next to it."""

    end: int
    value: Decimal
    codes: tuple[str, ...]
    scale: int = 1
    spelled: bool = False
    plain_integer: bool = False
    is_ambiguous: bool = False


def find_amounts(
    text: str, taken: Sequence[tuple[int, int]] = (), currencies: Collection[str] = ()
) -> list[AmountMention]:
    """The amounts in normalised `text`, left to right, outside the `taken` spans."""
    for start, end in taken:
        text = text[:start] + "\0" * len(text[start:end]) + text[max(start, end) :]
    reader = _Reader(Sentence(text, _LEXICON), currencies)
    mentions: list[AmountMention] = []
    at = 0
    while at < len(reader.sentence.words):
        if found := reader.range(at) or reader.single(at):
            mention, at = found
            mentions.append(mention)
        else:
            at = reader.sentence.past(at, "name") or at + 1
    return mentions


def read_count(words: str) -> int | None:
    """The whole number in a few words such as "five", "top-10" or "前三"."""
    sentence = Sentence(words, _LEXICON)
    if re.search(r"[0-9][.,][0-9]", words):
        return None
    numbers = (whole_number(sentence, at) for at in range(len(sentence.words)))
    return next((number[0] for number in numbers if number), None)


def read_currency(words: str, currencies: Collection[str]) -> str | None:
    """The one of `currencies` that `words` name; None if they fit none, or several."""
    if words.strip() in currencies:
        return words.strip()
    reader = _Reader(Sentence(words, _LEXICON), currencies)
    for at in range(len(reader.sentence.words)):
        if codes := reader.currency(at, any_case=True)[0]:
            fitting = [code for code in codes if code in currencies]
            return fitting[0] if len(fitting) == 1 else None
    return None


class _Reader:
    def __init__(self, sentence: Sentence, currencies: Collection[str]) -> None:
        self.sentence = sentence
        self.currencies = currencies

    def currency(self, at: int, any_case: bool = False) -> tuple[tuple[str, ...], int]:
        """The codes that the words at `at` can stand for, and where they end."""
        sentence = self.sentence
        if not sentence.word(at):
            return (), at
        written = sentence.text[slice(*sentence.span(at, at + 1))]
        names = sentence.find(at, "currency") or sentence.find(at, "code")
        # In lower case, a ticker such as COST or ALL is more likely the everyday word.
        known = any_case or names or written.upper() in ISO_CODES
        code = written.upper() if known else written
        if code in self.currencies and not (names and names[0][1] > at + 1):
            return (code,), at + 1
        if names:
            return tuple(names[0][0].split()), names[0][1]
        return ((written,), at + 1) if written in ISO_CODES - {"TOP", "ALL"} else ((), at)

    def single(self, at: int) -> tuple[AmountMention, int] | None:
        sentence = self.sentence
        limit, start = next(iter(sentence.find(at, "limit")), ("", at))
        if limit and self._is_a_name(at):
            return None
        figure = self._figure(start)
        if not figure or not (limit or self._opens(at)):
            return None
        end = figure.end
        for after, stop in sentence.find(end, "limit_after")[:1]:
            if not self._figure(stop) or after != ">=" or sentence.word(end) != "+":
                codes, end = ((), stop) if figure.codes else self.currency(stop)
                limit, figure = limit or after, replace(figure, codes=figure.codes or codes)
        if not self._closes(end):
            return None
        small = figure.plain_integer and figure.value <= _LARGEST_BARE
        bare = small and not limit and not figure.codes
        if not figure.codes:
            # "One" and "once" are rarely money unless a currency says so.
            alone = at == 0 and end == len(sentence.words) and figure.value > _LARGEST_BARE
            if figure.spelled and not (alone or (limit and figure.value >= 20)):
                return None
            counts = sentence.past(end, "counted") and (not bare or sentence.follows(at, "limit"))
            if counts or sentence.follows(at, "label"):
                return None
        value = figure.value
        margin = value * _ABOUT if limit == "~" else 0
        mention = AmountMention(
            *sentence.span(at, end),
            low=None if limit.startswith("<") else value - margin,
            high=None if limit.startswith(">") else value + margin,
            low_open=limit == ">",
            high_open=limit == "<",
            currency=self._one_of(figure.codes),
            is_ambiguous=figure.is_ambiguous,
            bare=bare,
        )
        return mention, end

    def range(self, at: int) -> tuple[AmountMention, int] | None:
        sentence = self.sentence
        start = sentence.past(at, "between") or sentence.skip(at, "from")
        low = self._figure(start)
        if not low or not self._opens(at):
            return None
        joined = sentence.past(low.end, "to")
        second = joined or sentence.past(low.end, "and")
        high = self._figure(second) if second else None
        if not high:
            return None
        end = sentence.skip(high.end, "range_end")
        if not (joined or end > high.end or sentence.follows(start, "between")):
            return None
        codes = high.codes or low.codes
        if not codes:
            hyphenated = start == at and sentence.word(low.end) == "-" and high.scale == 1
            if hyphenated or sentence.past(end, "counted") or (low.spelled and high.value < 20):
                return None
        differ = low.codes and high.codes and set(low.codes).isdisjoint(high.codes)
        if differ or not self._closes(end):
            return None
        least = low.value
        if low.scale == 1 and least * high.scale <= high.value:
            least *= high.scale  # "2 to 3k"
        least, most = sorted((least, high.value))
        span, currency = sentence.span(at, end), self._one_of(codes)
        is_ambiguous = low.is_ambiguous or high.is_ambiguous
        return AmountMention(*span, least, most, currency=currency, is_ambiguous=is_ambiguous), end

    def _is_a_name(self, at: int) -> bool:
        """Uber is not "über", nor Max "max"."""
        sentence = self.sentence
        said = sentence.text[slice(*sentence.span(at, at + 1))]
        return said in ("Max", "Uber", "UBER") or (said == "uber" and not sentence.continental)

    def _opens(self, at: int) -> bool:
        words = self.sentence.word(at - 1), self.sentence.word(at)
        return self.sentence.opens(at) and not all(map(is_han_numeral, words))

    def _figure(self, at: int) -> _Figure | None:
        sentence = self.sentence
        codes, start = self.currency(at)
        if not codes and sentence.past(start, "name"):
            return None
        if scaled := self._scaled_words(start, codes):
            return scaled
        if sentence.word(start) == "a" and sentence.word(start + 1) in MULTIPLIERS:
            start += 1
        if not sentence.word(start):
            return None
        digits = _DIGITS.match(sentence.text, sentence.tokens[start].start)
        if digits is None:
            return self._spelled(start, codes)
        end = self._token_after(start, digits.end())
        if digits["group"] == " " and not self._is_spaced_number(at, end, digits[0], codes):
            digits = _DIGITS.match(sentence.text, *sentence.span(start, start + 1)) or digits
            end = start + 1
        if end == start or sentence.tokens[end - 1].end != digits.end():
            return None
        word, scale = sentence.word(end), 1
        if word in _SCALES and not word.startswith("cent"):
            scale, end = _SCALES[word], end + 1
            if word in ("百", "千") and sentence.word(end) == "万":
                scale, end = scale * 10**4, end + 1
        elif word in _SCALES_WITH_CURRENCY and (codes or self.currency(end + 1)[0]):
            scale, end = _SCALES_WITH_CURRENCY[word], end + 1
        rest = sentence.digits(end, 1) if word in ("千", "万") else None
        if rest is not None:  # 3万5 is 35000
            end += 1 + (sentence.word(end + 1) in ("千", "百"))
        after, stop = self.currency(end)
        if after and (not codes or set(after) < set(codes)):
            codes, end = after, stop
        written = digits[0]
        if not codes and re.match(r"0[0-9]|[0-9]{8}", written):
            return None
        dot_groups = sentence.continental or codes == ("EUR",) or written.endswith("000")
        value = _decimal(written, digits["group"], dot_groups) * scale + (rest or 0) * scale // 10
        is_plain = written.isdigit() and scale == 1
        is_ambiguous = not dot_groups and bool(re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written))
        return _Figure(end, value, codes, scale, plain_integer=is_plain, is_ambiguous=is_ambiguous)

    def _token_after(self, at: int, offset: int) -> int:
        tokens = self.sentence.tokens
        while at < len(tokens) and tokens[at].end <= offset:
            at += 1
        return at

    def _is_spaced_number(self, at: int, end: int, written: str, codes: tuple[str, ...]) -> bool:
        """Whether "5 100" is one number rather than two."""
        sentence = self.sentence
        if sentence.word(at - 1) == "top":
            return False
        if self.currency(end)[0] or "," in written or written.endswith("000"):
            return True
        return sentence.closes(end) and bool(codes or sentence.follows(at, "limit"))

    def _closes(self, end: int) -> bool:
        sentence = self.sentence
        rate = sentence.word(end) == "/" and sentence.word(end + 1) in _RATE_UNITS
        return rate or sentence.closes(end)

    def _scaled_words(self, at: int, codes: tuple[str, ...]) -> _Figure | None:
        """Five grand, one lakh, half a million, two and a half thousand."""
        sentence = self.sentence
        number = (1, at + 1) if sentence.word(at) == "a" else whole_number(sentence, at)
        value, end = (Decimal(number[0]), number[1]) if number else (Decimal(0), at)
        half = sentence.past(end, "and_a_half") if number else 0
        if opening := sentence.past(at, "half"):
            value, half = Decimal(0), opening
        word = sentence.word(half or end)
        if half and word in _SCALES and _SCALES[word] >= 1000:
            value, end = (value + _HALF) * _SCALES[word], half + 1
        elif not number or sentence.word(at).isdigit():
            return None
        elif word in ("grand", "k") and self._is_thousands(at, end):
            value, end = value * 1000, end + 1
        elif (size := MULTIPLIERS.get(sentence.word(end - 1), 0)) < 10**5 or end == at + 1:
            return None
        elif stop := sentence.past(end, "and_a_half"):  # un millón y medio
            value, end = value + size * _HALF, stop
        elif not sentence.word(end - 1).startswith(("lakh", "crore")):
            return None
        after, end = self.currency(end)
        return _Figure(end, value, after or codes)

    def _is_thousands(self, at: int, end: int) -> bool:
        """Not "a grand total", nor "un grand café"."""
        sentence = self.sentence
        following = sentence.word(end + 1)
        if sentence.word(at) in ("un", "une") or sentence.words[at : end + 1] == ["a", "k"]:
            return False
        if sentence.past(end, "grand_name"):
            return False
        ends = following in ("", "?", ".", ",", "!") or sentence.past(end + 1, "after_grand")
        return bool(ends) or sentence.word(at) not in ("a", "one")

    def _spelled(self, at: int, codes: tuple[str, ...]) -> _Figure | None:
        sentence = self.sentence
        number = whole_number(sentence, at)
        # 一块 is also "together", and in "in euros one pays" the currency is not the number's.
        if not number or (codes and not is_han_numeral(sentence.word(at))):
            return None
        value, end = number
        after, end = self.currency(end)
        if sentence.words[at:end] == ["一", "块"]:
            return None
        return _Figure(end, Decimal(value), after or codes, spelled=True)

    def _one_of(self, codes: tuple[str, ...]) -> str | None:
        fitting = codes if len(codes) == 1 else [code for code in codes if code in self.currencies]
        return fitting[0] if len(fitting) == 1 else None


def _decimal(written: str, group: str | None, dot_groups: bool) -> Decimal:
    """The value of digits whose thousands may be set apart by `group`."""
    lone = group is not None and len(re.findall(r"[^0-9]", written)) == 1
    fraction = lone and (written[0] == "0" or (group == "." and not dot_groups))
    if group and not (fraction and group in ".,"):
        written = written.replace(group, "")
    return Decimal(written.replace(",", "."))
