"""The amount reader, against model-written phrases and generated text."""

from __future__ import annotations

from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beancount_rag.text.amounts import AmountMention, find_amounts, read_count, read_currency
from beancount_rag.text.normalise import normalise

CURRENCIES = ("USD", "EUR", "TWD", "VBMPX", "COST")

# Each line is `interval currency = phrase | phrase`; a round bracket is an open end.
PHRASES = """
(50,] - = over 50 | more than 50 | >50 | über 50 | plus de 50 | más de 50 | 超过50 | بیش از ۵۰
(50,] EUR = above €50 | mehr als 50 Euro | over fifty euros | 超過五十歐元
(50,] - = over $50 | بیش از 50 دلار | over $50/month
[50,] - = at least 50 | 50+ | 50 or more | >= 50 | mindestens 50 | no less than 50
[500,] TWD = 500元以上 | NT$500 or more
[,20) USD = under 20 USD | less than usd 20 | moins de 20 usd | 低于20美元
[,2000] - = up to 2k | at most 2,000 | höchstens 2.000 | 不超过两千
[50,100] - = between 50 and 100 | from 50 to 100 | $50-$100 | 50到100之间 | بین ۵۰ تا ۱۰۰
[50,100] EUR = zwischen 50 und 100 € | entre 50 et 100 euros | 50-100 EUR
[100,200] - = between one hundred and two hundred dollars
[50,500] - = between fifty and five hundred
[2000,5000] - = between 2 and 5k | between two thousand and five thousand
[90,110] - = about 100 | environ 100 | 100左右 | حدود ۱۰۰
[137.80,137.80] - = 137.80 | exactly 137.80 | $137.80 | 137,80
[1234.56,1234.56] - = 1,234.56 | 1 234,56 | 1'234.56 | ۱٬۲۳۴٫۵۶
[1234.56,1234.56] EUR = 1.234,56 € | 1 234,56 euros | EUR 1234.56
[1500000,1500000] EUR = €1.5m | 1,5 Mio Euro | 1.500.000 €
[30000,30000] - = 3万 | 30k | 30 هزار
[35000,35000] TWD = 3万5元 | 三万五千元 | 3.5萬台幣
[200,200] - = two hundred dollars | zweihundert Dollar | doscientos dólares | دویست دلار
[97,97] EUR = quatre-vingt-dix-sept euros | siebenundneunzig Euro | noventa y siete euros
[1.234,1.234] VBMPX = 1.234 VBMPX
[5,5] GBP = £5 | five quid
[5000,5000] - = 5 grand | five grand | five k | 5k | fünftausend
(1000,] - = over a grand
[100000,100000] - = 10万 | one lakh | hunderttausend | cent mille | cien mil | صد هزار
[150000,150000] - = 1.5 lakh | one lakh fifty thousand
[500000,500000] - = half a million | eine halbe Million | un demi-million
[500000,500000] - = medio millón | نیم میلیون
[1500000,1500000] - = one and a half million | un millón y medio | یک و نیم میلیون
[2000000,2000000] - = 2 میلیون | two million
[2500,2500] EUR = zweitausendfünfhundert Euro | two and a half thousand euros
"""
ROWS = [
    (text, line.partition(" = ")[0])
    for line in PHRASES.strip().splitlines()
    for text in line.partition(" = ")[2].split(" | ")
]
NO_AMOUNT = """401k | my 401(k) | N26 | 7-Eleven | 3D | 1Password | 2025-015 | 9f3a77c1 | 1.5m
spend more than last year | more than once | more than 3 times | over 20% | which one | #trip-2024
invoice 4711 | at 10:30 | 一共多少 | 一块吃饭 | S&P 500
a grand total | un grand café | one grand piano | half a year | thanks a million | two grand prix"""


def described(found: AmountMention) -> tuple[object, ...]:
    return found.low_open, found.low, found.high, found.high_open, found.currency


@pytest.mark.parametrize(("text", "expected"), ROWS)
def test_a_phrase_is_one_amount(text: str, expected: str) -> None:
    interval, currency = expected.split()
    low, high = (Decimal(end) if end else None for end in interval[1:-1].split(","))
    text = normalise(text)
    [found] = find_amounts(text, currencies=CURRENCIES)
    code = None if currency == "-" else currency
    assert described(found) == (interval[0] == "(", low, high, interval[-1] == ")", code)
    assert (found.start, found.end, found.bare) == (0, len(text.removesuffix("/month")), False)


@pytest.mark.parametrize("text", NO_AMOUNT.replace("\n", " | ").split(" | "))
def test_lookalikes_are_not_amounts(text: str) -> None:
    assert find_amounts(text, currencies=CURRENCIES) == []


@pytest.mark.parametrize("text", ["top 5 payees", "top 5 401k payments", "the 5 cost centres"])
def test_a_small_integer_is_bare(text: str) -> None:
    found = find_amounts(text, currencies=CURRENCIES)
    assert [(one.low, one.bare) for one in found] == [(5, True)]


def test_a_dollar_is_the_ledgers_only_dollar() -> None:
    assert find_amounts("$5", currencies=["CAD", "EUR"])[0].currency == "CAD"


def test_dates_are_skipped() -> None:
    [found] = find_amounts("in 2024 over 50", taken=[(0, 7)])
    assert (found.start, found.low) == (8, 50)


@pytest.mark.parametrize(
    ("words", "count"),
    [
        *[(words, 5) for words in ("5", "five", "fünf", "cinq", "cinco", "پنج")],
        ("前三", 3),
        ("top-10", 10),
        ("twenty-five", 25),
        ("二十", 20),
        ("largest", None),
        ("2.5", None),
    ],
)
def test_read_count(words: str, count: int | None) -> None:
    assert read_count(words) == count


@pytest.mark.parametrize(
    ("words", "code"),
    [
        *[(words, "EUR") for words in ("euros", "€", "in Euro", "یورو")],
        *[(words, "USD") for words in ("usd", "美元", "US dollars")],
        ("台幣", "TWD"),
        ("vbmpx", "VBMPX"),
        ("dollars", None),  # both USD and TWD fit
        ("yen", None),
    ],
)
def test_read_currency(words: str, code: str | None) -> None:
    assert read_currency(words, CURRENCIES) == code


WORDS = sorted({word for text, _ in ROWS for word in text.split()})
FRAGMENTS = st.sampled_from(WORDS) | st.text("0123456789.,' ", max_size=12) | st.text(max_size=3)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(FRAGMENTS, max_size=8), st.sampled_from([" ", "", "-"]))
def test_any_text_gives_ordered_spans_and_bounds(fragments: list[str], joiner: str) -> None:
    text = normalise(joiner.join(fragments))
    found = find_amounts(text, currencies=CURRENCIES)
    assert all(0 <= one.start < one.end <= len(text) for one in found)
    assert all(left.end <= right.start for left, right in pairwise(found))
    assert all(one.low is None or one.high is None or one.low <= one.high for one in found)
    assert read_currency(text, CURRENCIES) in (None, *CURRENCIES)
    assert (read_count(text) or 0) >= 0


@pytest.mark.parametrize(
    ("text", "high"),
    [("uber 12.40", "12.40"), ("paid Max 30.00", "30"), ("ausgaben uber 50", None)],
)
def test_a_name_before_an_amount_is_no_limit(text, high):
    (mention,) = find_amounts(text)
    assert mention.high == (high and Decimal(high))
