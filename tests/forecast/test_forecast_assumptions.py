"""What a forecast expects of cards, invoices, currencies and irregular money."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest
from ahead import BANK, CARD, PAY, ROLES, SAVINGS, STEADY, Forecast, invoice, monthly, opened
from ledgers import USD, paid

from beancount_rag.query.run import run
from beancount_rag.query.tree import Aggregate, piped
from benchmarks.forecast import trials


def test_pay_comes_net_and_its_taxes_are_no_bills(books_from):
    made = Forecast(books_from(STEADY))
    assert {key: made.amount(key) for key in made.assumptions} == {"acme": 1000, "landlord": -1000}
    assert [made.on(day) for day in ("2025-07-02", "2025-07-03", "2025-07-28")] == [
        2000,
        1000,
        2000,
    ]


def test_a_card_takes_cash_when_it_is_paid(books_from):
    prices = {month: 10 * month for month in range(1, 7)}
    charges = monthly(8, "Expenses:TV", 15, "Flix", source=CARD) + "".join(
        paid(f"2025-0{m}-18", f"Expenses:Odd{m}", n, f"Shop {m}", source=CARD)
        for m, n in prices.items()
    )
    payments = "".join(paid(f"2025-0{m + 1}-05", CARD, prices[m] + 15, "Visa") for m in range(1, 6))
    books = books_from(STEADY + charges + payments)
    made = Forecast(books, drop=["other-spending"])
    days = ("2025-07-05", "2025-07-08", "2025-08-05")
    assert [*map(made.change, days)] == [-75, 0, -15]
    assert ("Flix", "2025-07-08", -15) in made.due
    assert Forecast(books, drop=["other-spending", "flix"]).change("2025-08-05") == 0
    assert "about 1,080 USD is expected to go out" in Forecast(books, question="due").summary


def test_a_transfer_counts_only_where_it_leaves_the_accounts(books_from):
    books = books_from(STEADY + monthly(10, SAVINGS, 200, None, narration="Saving"))
    assert Forecast(books).change("2025-07-10") == 0
    assert Forecast(books, accounts=[BANK]).change("2025-07-10") == -200
    assert Forecast(books, accounts=[SAVINGS]).on("2025-08-31") == 1600


def test_invoices_come_as_late_as_before_and_old_ones_not_at_all(books_from):
    entries = invoice("2025-06-20", 700, "new", "2025-07-10")
    entries += invoice("2025-01-05", 300, "old", "2025-01-20")
    for day, link in (("2025-02-0", "a"), ("2025-04-0", "b")):
        entries += invoice(f"{day}1", len(day) * ord(link), link, f"{day}4")
        entries += paid(f"{day}9", "Assets:Owed", -len(day) * ord(link), "Client", marks=f"^{link}")
    books, rest = books_from(STEADY + entries), {"drop": ["other-income"]}
    made = Forecast(books, **rest)
    assert made.change("2025-07-15") == 700
    assert made.on("2025-08-31") - made.on("2025-06-30") == 700
    assert "300.00 USD owed to you is long overdue" in made.doubts
    assert Forecast(books, move=[["client-old", "2025-08-20"]], **rest).change("2025-08-20") == 300


def test_an_entry_dated_ahead_takes_the_place_of_the_usual_one(books_from):
    ahead = paid("2025-07-01", "Expenses:Rent", 1100, "Landlord")
    made = Forecast(books_from(STEADY + ahead + paid("2025-08-15", "Expenses:Trip", 400, "Inn")))
    days = ("2025-07-01", "2025-07-03", "2025-08-03", "2025-08-15")
    assert [*map(made.change, days)] == [-1100, 0, -1000, -400]


def test_what_has_ended_is_not_expected_and_a_successor_is(books_from):
    entries = monthly(3, "Expenses:Rent", 1000, "Landlord", range(1, 6))
    entries += paid("2025-06-03", "Expenses:Rent", 1200, "Flats")
    entries += monthly(9, "Expenses:Gym", 30, "Gym", range(1, 4))
    made = Forecast(books_from(opened(9000) + PAY + entries))
    assert {key: made.amount(key) for key in made.assumptions} == {"acme": 1000, "flats": -1200}


@pytest.mark.parametrize("missed", [1, 2])
def test_a_late_bill_is_still_expected_and_can_be_dropped(books_from, missed):
    rent = monthly(3, "Expenses:Rent", 1000, "Landlord", range(1, 7 - missed))
    books = books_from(opened(2000) + PAY + rent)
    made = Forecast(books, amount="1500")
    assert "It is late" in made.assumptions["landlord"].text
    assert "still expected: Landlord" in made.doubts
    assert "does not look affordable" in made.summary
    made = Forecast(books)
    # The books end on 28 June.
    assert (made.change("2025-06-29"), made.change("2025-07-03")) == (-1000 * missed, -1000)
    dropped = Forecast(books, drop=["landlord"])
    assert dropped.on("2025-07-27") == dropped.on("2025-06-28")
    assert "Landlord" not in dropped.doubts


def test_stopped_income_and_a_lapsed_new_bill_are_named_and_left_out(books_from):
    entries = monthly(5, "Income:Lodger", -400, "Lodger", range(1, 6))
    entries += monthly(9, "Expenses:Gym", 30, "Gym", range(3, 6))
    books = books_from(STEADY + entries)
    made = Forecast(books)
    assert "stopped: Lodger and Gym" in made.doubts
    assert all(made.assumptions[key].is_dropped for key in ("lodger", "gym"))
    assert made.on("2025-07-31") == made.on("2025-06-30")
    kept = Forecast(books, keep=["lodger"])
    assert (kept.change("2025-06-29"), kept.change("2025-07-05")) == (0, 400)


def test_a_paid_off_loan_and_a_closed_account_are_not_late(books_from):
    entries = paid("2025-01-01", "Assets:Car", 1000, source="Liabilities:Loan")
    entries += monthly(5, "Liabilities:Loan", 200, "Lender", range(1, 6))
    entries += monthly(9, "Expenses:Gym", 30, "Gym", range(1, 6))
    made = Forecast(books_from(f"{STEADY}{entries}2025-05-31 close Expenses:Gym\n"))
    assert {"lender", "gym"}.isdisjoint(made.assumptions)


def test_currencies_are_valued_and_never_added(books_from):
    euro = paid("2025-01-01", "Assets:Euro", "100 EUR", source="Equity:Opening")
    assert "want of a price in USD: EUR" in Forecast(books_from(STEADY + euro)).doubts
    priced = books_from(f"{STEADY}{euro}2025-06-01 price EUR 1.20 USD\n")
    assert Forecast(priced).on("2025-07-01") == 2120
    assert Forecast(priced, accounts=["Assets:Euro"]).report.currency == "EUR"
    assert "spending 120.00 USD" in Forecast(priced, amount="100", currency="EUR").summary


def test_a_rare_large_gift_is_not_expected_again_unless_kept(books_from):
    gift = paid("2025-02-10", "Income:Gifts", -90000, "Aunt")
    books = books_from(STEADY + gift)
    made = Forecast(books, days=365)
    assert made.assumptions["aunt"].is_dropped
    assert made.on("2026-06-30") == made.on("2025-06-30")
    assert Forecast(books, days=365, keep=["aunt"]).change("2026-02-10") == 90000


def test_irregular_transfers_out_stop_before_the_money_does(books_from):
    moves = [("01-20", 900), ("02-11", 1500), ("05-09", 700), ("05-20", 1400)]
    entries = "".join(paid(f"2025-{day}", SAVINGS, n, None, "Saving") for day, n in moves)
    made = Forecast(books_from(STEADY + opened(5000) + entries), accounts=[BANK], days=365)
    assert made.on("2026-06-30") >= 1000


def test_seasons_are_followed_where_they_repeat(books_from):
    random, entries = Random(1), [opened(1000, "2023-07-01")]
    for day in (date(2023, 7, 1) + timedelta(n) for n in range(731)):
        if random.random() < 0.4:
            size = random.randint(1, 200) * (10 if day.month in (7, 8) else 1)
            entries.append(paid(day, "Income:Ice", -size, f"Guest {size}"))
    made = Forecast(books_from("".join(entries)), days=180)
    assert made.change("2025-08-10") > 3 * made.change("2025-11-10") > 0


def shopping(seed, days):
    """Books of pay, rent, a card and purchases at random, from 2023 on."""
    random, entries, owed = Random(seed), [opened(9000, "2023-01-01")], 0
    for day in (date(2023, 1, 1) + timedelta(n) for n in range(days)):
        if day.day == 3:
            entries += [paid(day, "Expenses:Rent", 900, "Landlord"), paid(day, CARD, owed, "Visa")]
            owed = 0
        if day.day == 25:
            entries.append(paid(day, "Income:Pay", -2500, "Acme"))
        if random.random() < 0.5:
            size, source = int(random.expovariate(1 / 60)) + 1, random.choice([BANK, CARD])
            entries.append(paid(day, "Expenses:Food", size, f"Shop {size % 3}", source=source))
            owed += size * (source == CARD)
    return "".join(entries)


@pytest.fixture(scope="module")
def shopper(books_from):
    return books_from(shopping(1, 1000))


def test_each_assumption_opens_to_the_entries_that_it_rests_on(shopper):
    made = Forecast(shopper, today=date(2025, 9, 26))

    def total(key):
        result = run(piped(made.assumptions[key].figure.query, Aggregate("sum")), made.context)
        assert result.evidence.is_same(made.assumptions[key].figure.cite(), shopper)
        return result.amounts["USD"]

    assert total("landlord") == 6 * made.amount("landlord")
    assert total("liabilities-visa") == made.amount("liabilities-visa")
    assert round(total("other-spending") * Decimal("30.4375") / 365, 2) == made.amount(
        "other-spending"
    )


def test_a_margin_of_caution_never_makes_a_deficit(shopper):
    made = Forecast(shopper, today=date(2025, 9, 26))
    assert -300 < made.amount("margin-of-caution") < 0
    jobless = Forecast(shopper, today=date(2025, 9, 26), drop=["acme"])
    assert jobless.amount("margin-of-caution") == 0


def test_in_a_backtest_it_beats_both_baselines_and_the_range_holds(shopper):
    cuts = [date(2023, 9, 1) + timedelta(17 * n) for n in range(38)]
    found = [trial for cut in cuts for trial in trials(shopper, ROLES, [], cut)]
    ours, stays, average = map(sum, zip(*(trial.errors for trial in found), strict=True))
    assert ours < min(stays, average)
    assert 0.65 < sum(trial.side == 0 for trial in found) / len(found) < 0.97


def test_a_backtest_sees_nothing_after_its_cut_off(books_from):
    later = paid("2025-07-05", "Expenses:Trip", 400)
    (month, _) = trials(books_from(USD + STEADY + later), ROLES, [], date(2025, 6, 30))
    # The rent and the pay that it expects cancel out, and the trip is a surprise.
    assert (month.errors[0], month.side) == (400, -1)
