"""The matcher that reconciling and imports share."""

import random
from datetime import date, timedelta
from decimal import Decimal
from itertools import permutations

import pytest
from beancount import loader

from beancount_rag.history.matching.assignment import heaviest
from beancount_rag.history.matching.movements import Movement, movement_of
from beancount_rag.history.matching.pairs import match
from beancount_rag.history.matching.sums import match_sums
from beancount_rag.history.matching.wording import AGREEING, agreement
from beancount_rag.ledger.books import Books


def moved(day, number, text="", **more):
    return Movement(date(2025, 3, 1) + timedelta(day), Decimal(number), text, **more)


def places(*arguments, **options):
    return [(pair.row, pair.booked) for pair in match(*arguments, **options)]


@pytest.mark.parametrize(
    ("bank", "payee", "narration", "agrees"),
    [
        ("SQ *BLUE BOTTLE 0423 OAKLAND CA", "Blue Bottle", "Coffee", True),
        ("AMZN MKTP US*2K4LT0Y92", "Amazon", "Cables", True),
        ("NETFLIX.COM 866-579-7172", "", "Netflix", True),
        ("KARTENZAHLUNG BAECKEREI MUELLER", "Bäckerei Müller", "", True),
        ("支付宝-星巴克咖啡", "星巴克", "拿铁", True),
        ("SQ *H&M OAKLAND CA", "H&M", "Shirt", True),
        ("CHECK 7024", "", "CHECK 7024", True),
        ("CHECK 7024", "", "CHECK 7025", False),
        ("HULU 877-824-4858", "Netflix", "Streaming", False),
        ("BLUE BOTTLE COFFEE", "Philz Coffee", "Coffee", False),
    ],
)
def test_words_agree_where_they_name_one_party(bank, payee, narration, agrees):
    found = agreement(moved(0, 1, bank), moved(0, 1, narration, payee=payee))
    assert (found >= AGREEING) == agrees


def test_the_words_decide_between_equal_amounts_and_can_be_required():
    rows = [moved(1, "-9.99", "HULU 877"), moved(3, "-9.99", "NETFLIX.COM")]
    booked = [moved(1, "-9.99", payee="Netflix")]
    assert places(rows, booked) == [(1, 0)]
    assert places(rows[:1], booked) == [(0, 0)]
    assert places(rows[:1], booked, least_agreement=AGREEING) == []
    assert places(rows, booked, accept=lambda pair: pair.delay == 0) == [(0, 0)]


def test_a_daily_fare_matches_in_order_across_the_delay():
    booked = [moved(day, "-2.75", "Metro") for day in range(60)]
    rows = [moved(day + 3, "-2.75", "METRO 0042") for day in range(60)]
    assert places(rows, booked) == [(day, day) for day in range(60)]


def test_in_a_crowd_of_equal_amounts_the_one_that_is_not_booked_is_left():
    names = [f"Donor {1000 + number}" for number in range(100)]
    rows = [moved(2, 5, name.upper()) for name in names]
    booked = [moved(0, 5, payee=name) for name in reversed(names) if name != "Donor 1050"]
    assert {*range(100)} - {row for row, _ in places(rows, booked)} == {50}
    assert len(match([moved(2, 5)] * 100, [moved(0, 5)] * 100)) == 100


def test_ids_decide_but_a_transfer_may_have_the_other_banks():
    entries, errors, options = loader.load_string("""
2025-03-01 * "Lyft"
  bank-id: "TX1"
  Assets:Bank  -12.40 USD
  Expenses:Taxi
2025-03-01 * "Card payment"
  bank-id: "CARD7"
  Assets:Bank  -50.00 USD
  Liabilities:Card
""")
    books = Books(entries, errors, options)
    booked = [movement_of(entry, entry.postings[0], books) for entry in entries]

    def row(day, number, bank_id):
        return [moved(day, number, "LYFT", currency="USD", ids={"bank-id": bank_id})]

    assert places(row(0, "-12.40", "TX2"), booked) == []
    assert places(row(20, "-12.4", "TX1"), booked) == [(0, 0)]
    assert places(row(1, "-50", "TX3"), booked) == [(0, 1)]


def test_a_deposit_matches_its_cheques():
    parts = [moved(0, "40.10", "Ann"), moved(1, "-7"), moved(1, "25", "Bo"), moved(1, "3", "Cy")]
    assert match_sums([moved(2, "65.10", "DEPOSIT")] * 2, parts) == {0: (0, 2)}
    assert match_sums([moved(2, "65.10", "DEPOSIT")], parts, loose=False) == {}


def test_no_matching_is_heavier_than_the_one_found():
    chance = random.Random(1)
    for _ in range(60):
        weights = {
            row: {column: chance.randint(1, 9) for column in range(5) if chance.random() < 0.5}
            for row in range(5)
        }
        found = heaviest(weights)
        best = max(
            sum(weights[row].get(column, 0) for row, column in enumerate(order))
            for order in permutations(range(5))
        )
        assert len(set(found.values())) == len(found)
        assert sum(weights[row][column] for row, column in found.items()) == best
