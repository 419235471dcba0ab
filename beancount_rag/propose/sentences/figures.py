"""Reads a span as a sum, a share or a count. Every word of it must be a part of that."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache

from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies

from beancount_rag.ledger.books import Books
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.sentences.cues import phrases
from beancount_rag.propose.sentences.replies import need_amount
from beancount_rag.propose.sentences.statement import Figure, Size
from beancount_rag.text.amounts import AmountMention, find_amounts
from beancount_rag.text.dates.money_words import ISO_CODES, MONEY_WORDS
from beancount_rag.text.dates.numbers import whole_number
from beancount_rag.text.dates.tokens import Lexicon, Sentence, fold, tokenise

_LEXICON = Lexicon(
    {
        **{key: words for key, words in MONEY_WORDS.items() if key.startswith("currency:")},
        "unit:0.01": "cent, cents, c, ¢, p, pence, ct, centimes, céntimos, centavos, rappen, 分",
        "unit:0.1": "毛, 角, 毛钱",
        "sum:5": "fiver",
        "sum:10": "tenner",
        "share:1/2": """half, halves, one half, 50/50, 50-50, fifty-fifty, ½, hälfte, halbe,
            halben, moitié, demi, mitad, medio, media, medias, 一半, 半, نصف, نصفش, نیم""",
        "share:1/3": "third, one third, drittel, tiers, tercio, 三分之一, یک سوم",
        "share:2/3": "two thirds, zwei drittel, deux tiers, dos tercios, 三分之二, دو سوم",
        "share:1/4": "quarter, one quarter, viertel, quart, cuarto, 四分之一, یک چهارم",
        "share:3/4": "three quarters, drei viertel, trois quarts, tres cuartos, 四分之三",
        "share:1": "all, everything, in full, whole, alles, tout, todo, 全部, همه",
        "share:2": "twice, double, zweimal, doppelte, doppelt, doble",
        "share:3": "thrice, triple, dreimal",
        "count:2": "couple, pair, both",
        "count:12": "dozen, dutzend, douzaine, docena",
        "percent": "%, percent, per cent, prozent, pour cent, por ciento, درصد",
        "times": "x, ×, times, mal, fois, veces, 次, بار",
        "article": """a, an, the, of, of it, of that, his, her, their, my, our, in, ein, eine, die,
            un, une, la, el""",
    }
)
_FRACTION = re.compile(r"(\d{1,3})/([1-9]\d{0,2})")
#: 12€50 and 25块5.
_SPLIT_CENTS = re.compile(r"(\d+) ?([€$£块元]|euros?) ?(\d\d$|(?<=[块元])\d$)")
_RATE = re.compile(r"(\D*?)(\d{0,9}[.,]?\d{1,9})([^\d/]*?)(?: ?(?:/|per |to the |pro )\D+)?")
_CODE = re.compile(r"[A-Za-z]{3,5}")


def money_words(text: str) -> list[tuple[int, int]]:
    """Where a text has a word or a sign for money."""
    return phrases(text, _LEXICON, "currency", "unit", "sum")


@cache
def _currency_names() -> dict[str, list[str]]:
    """The codes of today's currencies by their names and the last words of those: "baht"."""
    used = {
        c for land in get_global("territory_currencies") for c in get_territory_currencies(land)
    }
    found = defaultdict(set)
    for code in used:
        for locale in ("en", "de", "fr", "es", "zh", "fa"):
            for name in (fold(get_currency_name(code, count, locale)) for count in (1, 2)):
                for words in (name, name.split()[-1]):
                    found[words].add(code)
    return {words: sorted(codes) for words, codes in found.items()}


def _currency(words: str, books: Books) -> str | None:
    """The code that words name, or the words where they fit several. None if they name none."""
    sentence, code = Sentence(words, _LEXICON), words.upper()
    listed = [c for c, end in sentence.find(0, "currency") if end == len(sentence.words)]
    if code in books.commodities or (code in ISO_CODES and not listed):
        return code
    codes = listed[0].split() if listed else _currency_names().get(fold(words), [])
    for among in ([books.currency], books.commodities, codes):
        if len(fitting := [one for one in codes if one in among]) == 1:
            return fitting[0]
    return words if codes or (words.isupper() and _CODE.fullmatch(words)) else None


def _bare(said: str, *tags: str) -> str:
    """Without the phrases of these tags at either end."""
    sentence = Sentence(said, _LEXICON)
    at, end = 0, len(sentence.words)
    for tag in tags * 2:
        at = after if 0 < (after := sentence.past(at, tag)) < end else at
        end = before if (before := sentence.back(end, tag)) > at else end
    return said[slice(*sentence.span(at, end))] if at < end else said


def _named(said: str, tag: str) -> str | None:
    sentence = Sentence(said, _LEXICON)
    return next((value for value, end in sentence.find(0, tag) if end == len(sentence.words)), None)


def _number(words: str, is_continental: bool) -> AmountMention | None:
    """The number that these words are, whole. A currency makes the reader take any for a sum."""
    written = re.sub(r"^(?=[.,]\d)", "0", _named(words, "sum") or words)
    if re.match(r"\D+\d", written) or Sentence(written, _LEXICON).past(0, "currency"):
        return None  # it has a currency before it, which would be lost
    text = f"{written} {'EUR' if is_continental else 'USD'}"
    whole = (one for one in find_amounts(text) if (one.start, one.end) == (0, len(text)))
    return next((one for one in whole if one.low is not None and one.low == one.high), None)


def _cuts(words: str) -> Iterator[tuple[str, str, str]]:
    """Each way of having a currency before and after a number, the longest number first."""
    tokens = tokenise(words)
    for cut in range(min(len(tokens), 7)):
        for before in range(min(cut, 3) + 1):
            start, end = tokens[before].start, tokens[before - cut - 1].end
            yield words[:start].strip(), words[start:end], words[end:].strip()


def figure_of(said: str, sentence: str, books: Books) -> Figure:
    """The sum in these words, or MissingError. The sentence tells 1.234 from 1,234."""
    words = _SPLIT_CENTS.sub(r"\1.\3\2", re.sub(r"[.,]-+", "", said).lstrip(" =+-(").rstrip(" .,)"))
    for before, digits, after in (*_cuts(words), *_cuts(_bare(words, "article"))):
        unit = _named(after, "unit")
        # In "$20 CAD" the later one decides.
        codes = [_currency(part, books) for part in (before, "" if unit else after) if part]
        code = codes[-1] if codes else None
        is_continental = (code or books.currency) == "EUR" or Sentence(
            sentence, _LEXICON
        ).continental
        if None in codes or not (found := _number(digits, is_continental)) or found.low is None:
            continue
        if found.is_ambiguous and not before:
            choices = [f"{found.low * 1000:.0f} {code or ''}", f"{found.low}0 {code or ''}"]
            raise MissingError(need_amount(f"Is “{said}” in thousands?", map(str.strip, choices)))
        return Figure(found.low * Decimal(unit or 1), code)
    raise MissingError(need_amount(f"“{said}” is no amount in a known currency. How much was it?"))


def rate_of(said: str, books: Books) -> Figure:
    """The rate in these words, with its currency or without. Raises MissingError."""
    if found := _RATE.fullmatch(said):
        words = (found[1] + found[3]).strip()
        number, currency = Decimal(found[2].replace(",", ".")), words and _currency(words, books)
        if number and currency is not None:
            return Figure(number, currency or None)
    raise MissingError(
        need_amount(f"“{said}” is no rate. What did it come to?", (), books.currency)
    )


def share_of(said: str) -> Fraction | None:
    """The share that words such as "half", "2/3" or "15%" name."""
    words = _bare(said.strip(" +-"), "article")
    if named := _named(said, "share") or _named(words, "share"):
        return Fraction(named)
    if found := _FRACTION.fullmatch(words):
        return Fraction(int(found[1]), int(found[2]))
    number = _bare(words, "percent")
    return value / 100 if number != words and (value := _plain_number(number)) else None


def _plain_number(said: str) -> Fraction | None:
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", said):
        return Fraction(said.replace(",", ""))
    if re.fullmatch(r"\d{0,12}\.?\d{1,12}|\d{0,2},\d{1,12}|\d{1,12},\d{1,3}", said):
        return Fraction(said.replace(",", "."))
    sentence = Sentence(said, _LEXICON)
    number = whole_number(sentence, 0)
    return Fraction(number[0]) if number and number[1] == len(sentence.words) else None


def size_of(said: str, sentence: str, books: Books) -> Size:
    """The share or the sum in these words. Raises MissingError."""
    return share_of(said) or figure_of(said, sentence, books)


def count_of(said: str) -> tuple[Fraction, bool] | None:
    """How many or what share, and whether the words only number things."""
    if share := share_of(said):
        return share, False
    words = _bare(said, "article")
    number = _bare(words, "times")
    if named := _named(number, "count"):
        return Fraction(named), True
    if _named(said, "article") is not None:
        return Fraction(1), True
    value = _plain_number(number)
    return (value, number == words) if value else None
