"""The search for what would explain a balance that is off."""

import random
from datetime import date
from decimal import Decimal

import pytest
from beancount import loader
from ledgers import paid

from beancount_rag.history.proof.explanations import explanations, in_words, likeliest
from beancount_rag.history.proof.proved import Proof
from beancount_rag.history.proof.slips import slip_of
from beancount_rag.ledger.books import Books

DAY = date(2025, 4, 1)
USUAL = [
    *(paid(f"2025-0{m}-03", "Expenses:Rent", "538.90", "Landlord") for m in (1, 2, 3)),
    *(paid(f"2025-0{m}-12", "Expenses:Gym", "27.50", "Gym") for m in (1, 2)),
    paid("2025-01-09", "Expenses:Food", "58.02", "Grocer"),
    paid("2025-02-09", "Expenses:Food", "70.33", "Grocer"),
]


def search(books_from, excess, *entries):
    books = books_from("".join([*USUAL, *entries]))
    return explanations(books, "Assets:Bank", "USD", DAY, Decimal(excess), date(2025, 3, 1))


def food(day, amount, payee="Grocer", **more):
    return paid(f"2025-{day}", "Expenses:Food", amount, payee, **more)


def test_of_two_rivals_the_entry_that_is_unusual_comes_first(books_from):
    found = search(books_from, "45.00", food("03-02", "16.14"))
    assert [(one.legs[0].number, one.number) for one in found if one.legs] == [
        (Decimal("-16.14"), Decimal("-61.14")),
        (Decimal("-538.90"), Decimal("-583.90")),
    ]
    assert found[0].chance > 20 * found[-1].chance
    assert sum(one.chance for one in found) < 1


def test_rivals_that_nothing_tells_apart_are_all_told(books_from):
    entries = food("03-05", "16.14", "Kiosk"), food("03-06", "127.30", "Cellar")
    text = in_words(likeliest(search(books_from, "45.00", *entries)))
    assert "should be 61.14" in text
    assert "should be 172.30" in text


@pytest.mark.parametrize(
    ("excess", "entries", "cause", "days"),
    [
        ("-44.10", [food("03-10", "44.10"), food("03-11", "44.10")], "twice", [11]),
        ("-44.10", [food("03-10", "44.10")], "extra", [10]),
        ("-44.10", [food("03-31", "44.10")], "outstanding", [31]),
        ("-50.15", [food("03-29", "44.10"), food("03-31", "6.05")], "outstanding", [29, 31]),
        ("44.10", [food("04-02", "44.10")], "late", [2]),
        ("44.10", [food("03-10", "44.10", source="Assets:Cash")], "elsewhere", [10]),
        ("88.20", [food("03-10", "-44.10")], "mistyped", [10]),
        ("-396.90", [food("03-10", "441.00")], "mistyped", [10]),
        ("27.50", [], "missing", [12]),
        ("270.00", [food("01-20", "-2213.05")], "misstated", []),
    ],
)
def test_each_cause(books_from, excess, entries, cause, days):
    best = search(books_from, excess, *entries)[0]
    assert (best.cause, [leg.date.day for leg in best.legs]) == (cause, days)


def test_what_another_account_proves_is_an_unlikely_cause(books_from):
    entries = [
        paid("2025-03-20", "Assets:Savings", "16.14", "Bank"),
        food("03-05", "127.30", "Cellar"),
        "2025-03-25 balance Assets:Savings 16.14 USD\n",
    ]
    assert search(books_from, "45.00", *entries)[0].number == Decimal("-172.30")


def test_a_pad_proves_nothing_and_a_difference_that_stays_does():
    text = (
        'plugin "beancount.plugins.auto_accounts"\n'
        "2025-01-01 pad Assets:Bank Equity:Opening\n2025-02-01 balance Assets:Bank 100.00 USD\n"
        "2025-03-01 balance Assets:Bank 91.00 USD\n2025-04-01 balance Assets:Bank 81.00 USD\n"
        + "".join(food(f"0{month}-10", "10.00") for month in (1, 2, 3, 4))
    )
    books = Books(*loader.load_string(text))
    legs = [leg for leg in books.legs_in["Assets:Bank"] if leg.number == -10]
    assert [Proof(books).proves(leg) for leg in legs] == [False, False, True, False]


def test_every_swap_of_two_digits_is_a_slip_and_few_other_numbers_are():
    chance = random.Random(1)
    for _ in range(200):
        digits, at = list(str(chance.randint(10000, 99999))), chance.randrange(1, 4)
        true = Decimal("".join(digits)).scaleb(-2)
        digits[at], digits[at + 1] = digits[at + 1], digits[at]
        typed = Decimal("".join(digits)).scaleb(-2)
        assert typed == true or slip_of(typed, true).words == "two digits swapped"
    pairs = ([Decimal(chance.randint(1000, 99999)) / 100 for _ in "ab"] for _ in range(500))
    assert sum(bool(slip_of(*pair)) for pair in pairs) <= 3
