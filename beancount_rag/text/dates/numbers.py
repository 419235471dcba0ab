"""Whole numbers written in words, in six languages."""

from __future__ import annotations

from beancount_rag.text.dates.tokens import Sentence, fold

_ONE_TO_NINETEEN = (
    """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""",
    """eins/ein/eine/einem/einen/einer zwei drei vier fünf/fuenf sechs sieben acht neun zehn elf
    zwölf/zwoelf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn""",
    "un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize",
    """uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince
    dieciséis diecisiete dieciocho diecinueve""",
    """یک دو سه چهار پنج شش/شیش هفت هشت نه ده یازده دوازده سیزده چهارده پانزده/پونزده
    شانزده/شونزده هفده/هیفده هجده/هیجده نوزده""",
)
_TENS_FROM_TWENTY = (
    "twenty thirty forty fifty sixty seventy eighty ninety",
    "zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig",
    "vingt trente quarante cinquante soixante",
    "veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa",
    "بیست سی چهل پنجاه شصت هفتاد هشتاد نود",
)
_HUNDREDS = (
    """cien/ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos
    ochocientos novecientos""",
    "یکصد دویست سیصد چهارصد پانصد/پونصد ششصد هفتصد هشتصد نهصد",
)
_MULTIPLIERS = {
    100: "hundred hundert cent cents صد",
    1000: "thousand tausend mille mil هزار",
    10**5: "lakh lakhs",
    10**6: "million millions millionen millón millones میلیون",
    10**7: "crore crores",
    10**9: "billion milliarde milliarden milliard milliards میلیارد",
}
_HAN_DIGITS = {char: at for at, char in enumerate("零一二三四五六七八九")} | {"两": 2, "\u3007": 0}
_HAN_MULTIPLIERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_JOINERS = ("-", "and", "et", "y", "und", "و")
_MOST_TOKENS = 16


def _counting(lists: tuple[str, ...], first: int, step: int) -> dict[str, int]:
    return {
        fold(word): first + at * step
        for words in lists
        for at, spellings in enumerate(words.split())
        for word in spellings.split("/")
    }


def _compounds() -> dict[str, int]:
    """German and Spanish write some numbers as one word."""
    german = _counting(_ONE_TO_NINETEEN[1:2], 1, 1)
    tens = _counting(_TENS_FROM_TWENTY[1:2], 20, 10)
    ones = {word: n for word, n in german.items() if n < 10}
    spanish = _counting(_ONE_TO_NINETEEN[3:4], 1, 1)
    small = german | tens | {f"{a}und{b}": m + n for a, m in ones.items() for b, n in tens.items()}
    hundreds = {
        f"{a}hundert{b}": m * 100 + n
        for a, m in (ones | {"": 1}).items()
        for b, n in (tens | {"": 0}).items()
        if a or b
    }
    round_hundreds = {word: n for word, n in hundreds.items() if n % 100 == 0}
    return (
        small
        | hundreds
        | {f"{word}tausend": n * 1000 for word, n in (small | hundreds | {"hundert": 100}).items()}
        | {f"zweitausend{word}": 2000 + n for word, n in small.items()}
        | {
            f"{a}tausend{b}": m * 1000 + n
            for a, m in (ones | {"": 1}).items()
            for b, n in round_hundreds.items()
        }
        | {f"veinti{word}": 20 + n for word, n in spanish.items() if n < 10}
    )


_VALUES = (
    _counting(_ONE_TO_NINETEEN, 1, 1)
    | _counting(_TENS_FROM_TWENTY, 20, 10)
    | _counting(_HUNDREDS, 100, 100)
    | _compounds()
)
MULTIPLIERS = {fold(word): n for n, words in _MULTIPLIERS.items() for word in words.split()}
NUMBER_WORDS = frozenset(_VALUES | MULTIPLIERS | _HAN_DIGITS | _HAN_MULTIPLIERS)


def whole_number(sentence: Sentence, at: int) -> tuple[int, int] | None:
    """The value and end of the number at token `at`, in digits or in words."""
    word = sentence.word(at)
    if word not in NUMBER_WORDS:
        value = sentence.digits(at, *range(1, 10))
        return None if value is None else (value, at + 1)
    return _han(sentence, at) if is_han_numeral(word) else _spelled(sentence, at)


def is_han_numeral(word: str) -> bool:
    """Whether a token is a Chinese digit or multiplier."""
    return word in _HAN_DIGITS or word in _HAN_MULTIPLIERS


def _spelled(sentence: Sentence, at: int) -> tuple[int, int] | None:
    total = group = 0
    room = 1000  # each word must be smaller than the place the one before it left free
    end = position = at
    before_joiner: tuple[int, int] | None = None
    while position < at + _MOST_TOKENS:
        word = sentence.word(position)
        size = MULTIPLIERS.get(word, 0) if position == end else 0
        if word in ("vingt", "vingts") and group % 100 == 4:
            group, room = group + 76, 20
        elif word in _VALUES and (_VALUES[word] < room or position == at):
            value = _VALUES[word]
            group += value
            room = 100 if value % 100 == 0 else 10 if value >= 20 or word == "dix" else 0
            room = 20 if word == "soixante" else room
        elif not size or (word == "cents" and not sentence.continental):
            break
        elif size == 100 and group < 20:
            group, room = (group or 1) * 100, 100
        elif size > 100 and total % (size * (100 if size == 1000 else 10)) == 0:
            total, group, room = total + (group or 1) * size, 0, 1000
        else:
            # "One hundred and two hundred" is two numbers.
            return before_joiner or (total + group, end)
        end = position = position + 1
        if sentence.word(end) in _JOINERS and (sentence.word(end) != "and" or room >= 100):
            position += 1
            before_joiner = before_joiner if sentence.word(end) == "-" else (total + group, end)
    return (total + group, end) if end > at else None


def _han(sentence: Sentence, at: int) -> tuple[int, int] | None:
    end = at
    while end < at + _MOST_TOKENS and is_han_numeral(sentence.word(end)):
        end += 1
    chars = sentence.words[at:end]
    if all(char in _HAN_DIGITS for char in chars):
        # Four digits spell a year; two, as in 两三, mean "two or three".
        spelled = int("".join(str(_HAN_DIGITS[char]) for char in chars))
        return (spelled, end) if len(chars) in (1, 4) else None
    if chars[0] not in _HAN_DIGITS and chars[0] != "十":
        return None
    total = group = digit = 0
    place = 1
    for char in chars:
        if char in _HAN_DIGITS:
            digit = _HAN_DIGITS[char]
            place = place if digit else 1
        elif (size := _HAN_MULTIPLIERS[char]) < 10**4:
            group, digit, place = group + (digit or 1) * size, 0, size // 10
        else:
            total, group, digit, place = total + (group + digit) * size, 0, 0, size // 10
    return total + group + digit * place, end  # 三千五 is 3500
