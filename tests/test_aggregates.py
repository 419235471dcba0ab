"""Sums, balances, averages and rankings, against values worked out by hand."""

from datetime import date
from decimal import Decimal

import pytest
from beancount_rag.planning.plan import Aggregate, Rank, Select
from ledgers import USD, answer, having, held, paid, span, spending, table, usd

from router.query import Bounds

YEAR = span("2024-01-01", "2024-12-31")


@pytest.fixture(scope="module")
def home(books_from):
    return books_from(
        USD
        + '2020-01-01 custom "fava-option" "fiscal-year-end" "03-31"\n'
        + paid("2024-01-01", "Income:Job", -1000, "Boss")
        + paid("2024-01-10", "Expenses:Food", 100, "Grocer")
        + paid("2024-03-31", "Expenses:Food:Cafe", 60, "Cafe", source="Liabilities:Card")
        + paid("2024-04-01", "Expenses:Food", -20, "Grocer", "Refund")
        + paid("2024-04-02", "Expenses:Foodstuff", 100, "Mill")
        + paid("2024-05-01", "Liabilities:Card", 60, "Bank")
        + paid("2025-06-02", "Expenses:Food", 30, "Grocer")
    )


@pytest.fixture(scope="module")
def abroad(books_from):
    return books_from(
        USD
        + "2024-01-01 price EUR 1.10 USD\n2024-02-01 price EUR 1.20 USD\n"
        + "2024-01-01 price USD 150 JPY\n2024-01-01 price CHF 2 EUR\n"
        + paid("2024-01-31", "Expenses:Hotel", "100 EUR")
        + paid("2024-02-01", "Expenses:Hotel", "100 EUR")
        + paid("2024-02-02", "Expenses:Sushi", "3000 JPY")
        + paid("2024-02-03", "Expenses:Taxi", "25 USD")
        + paid("2024-02-04", "Expenses:Fondue", "10 CHF")
        + paid("2024-02-05", "Expenses:Tea", "500 INR")
    )


@pytest.fixture(scope="module")
def broker(books_from):
    return books_from(
        USD
        + paid("2024-01-10", "Assets:Broker", "10 GLD {100 USD}")
        + paid("2024-02-10", "Assets:Broker", "10 GLD {120 USD}")
        + paid("2024-04-10", "Assets:Broker", "-4 GLD {100 USD}")
        + paid("2024-06-10", "Assets:Broker", "2 ART {500 USD}")
        + "2024-01-10 price GLD 100 USD\n2024-03-15 price GLD 150 USD\n"
        + "2024-04-30 price GLD 130 USD\n2030-01-01 price GLD 999 USD\n"
    )


def test_spending_is_net_of_refunds_and_leaves_out_transfers_and_lookalikes(home):
    result, _ = answer(home, Aggregate(spending(home, "Expenses:Food", period=YEAR)))
    assert result.text == "Spending on Expenses:Food in 2024: 140.00 USD."
    assert [entry.payee for entry in result.evidence] == ["Grocer", "Cafe", "Grocer"]
    assert answer(home, Aggregate(spending(home)))[0].amounts == usd(270)


def test_income_is_said_as_a_positive_number(home):
    select = Select(home.under("income"), sign=-1, noun="income")
    assert answer(home, Aggregate(select))[0].text == "Income over all time: 1,000.00 USD."


def test_the_account_paid_from_an_exclusion_and_a_threshold(home):
    card = having("accounts", "Liabilities:Card", counterpart=True)
    not_grocer = having("payees", "Grocer", negated=True)
    over_sixty = spending(home, bounds=Bounds(Decimal(60), low_open=True))
    assert answer(home, Aggregate(spending(home, "Expenses", card)))[0].amounts == usd(60)
    assert answer(home, Aggregate(spending(home, "Expenses", not_grocer)))[0].amounts == usd(160)
    assert answer(home, Aggregate(over_sixty))[0].amounts == usd(200)


def test_an_empty_period_is_zero_and_says_so(home):
    result, _ = answer(home, Aggregate(spending(home, period=span("2024-02-01", "2024-02-29"))))
    assert (result.text, result.amounts) == (
        "Spending in February 2024: nothing is recorded.",
        usd(0),
    )


def test_counts_are_of_transactions_or_of_distinct_groups(home):
    assert answer(home, Aggregate(spending(home), "count"))[0].count == 5
    result, _ = answer(home, Aggregate(spending(home), "count", "payee"))
    assert (result.count, result.text[-19:]) == (3, "5, across 3 payees.")


def test_a_trend_has_its_empty_months_and_fiscal_years_end_on_their_day(home):
    months = Aggregate(spending(home, period=span("2024-01-01", "2024-04-30")), "sum", "month")
    assert [row.amounts["USD"] for row in answer(home, months)[0].rows] == [100, 0, 60, 80]
    years = answer(home, Aggregate(spending(home), "sum", "fiscal year"))[0]
    assert table(years) == [("FY2024", usd(160)), ("FY2025", usd(80)), ("FY2026", usd(30))]


@pytest.mark.parametrize(
    ("first", "last", "per", "average", "over"),
    [
        ("2024-01-01", "2024-12-31", "month", "20", "12 months"),
        ("2024-01-01", "2024-12-31", "week", "4.62", "52 weeks"),
        ("2024-01-01", "2024-12-31", None, "60", "4 transactions"),
        ("2023-01-01", "2024-12-31", "month", "20", "12 months"),
        ("2025-01-01", "2025-12-31", "month", "5", "6 months"),
        ("2025-06-01", "2025-06-30", "day", "3", "10 days"),
        ("2024-01-01", "2024-01-31", "week", "22.58", "4.4 weeks"),
        ("2024-01-05", "2024-07-04", "month", "40", "6 months"),
        ("2024-04-01", "2025-03-31", "year", "80", "1 year"),
        ("2024-02-01", "2024-04-30", "quarter", "140", "1 quarter"),
    ],
)
def test_an_average_divides_by_the_time_that_the_books_cover(home, first, last, per, average, over):
    plan = Aggregate(spending(home, period=span(first, last)), "average", per)
    result, notes = answer(home, plan)
    assert (result.amounts, notes) == (usd(average), [f"Averaged over {over}."])


def test_a_balance_counts_everything_up_to_its_day(home):
    april = held(home, period=span("2024-04-01", "2024-04-30"))
    assert answer(home, Aggregate(april, "balance"))[0].text == "Balance on 2024-04-30: 820.00 USD."


def test_running_balances_start_from_the_opening_one(home):
    spring = held(home, period=span("2024-03-01", "2024-05-31"))
    months = answer(home, Aggregate(spring, "balance", "month"))[0]
    assert table(months) == [("2024-03", usd(900)), ("2024-04", usd(820)), ("2024-05", usd(760))]
    best_day = answer(home, Rank(Aggregate(spring, "balance", "day")))[0]
    assert (best_day.date, best_day.amounts) == (date(2024, 4, 1), usd(920))


def test_recent_weeks_of_an_old_account_are_all_there(books_from):
    books = books_from(paid("2010-01-01", "Assets:Pot", 5) + paid("2025-06-02", "Assets:Pot", 1))
    plan = Aggregate(held(books, "Assets:Pot", period=span("2025-05-19", None)), "balance", "week")
    assert [row.amounts["USD"] for row in answer(books, plan)[0].rows] == [5, 5, 6, 6]


def test_flows_convert_at_their_own_days_price_and_the_unpriced_stand_apart(abroad):
    result, notes = answer(abroad, Aggregate(spending(abroad)))
    assert result.amounts == {"USD": 110 + 120 + 20 + 25 + 24, "INR": 500}
    assert "INR has no price in USD for that time, so it is shown apart." in notes
    hotel = Aggregate(spending(abroad, "Expenses:Hotel"))
    assert answer(abroad, hotel)[0].amounts == {"EUR": 200}
    assert answer(abroad, hotel, conversion="USD")[0].amounts == usd(230)


def test_an_inverted_rate_leaves_no_residue(books_from):
    books = books_from(
        f"{USD}2024-01-01 price USD 150 JPY\n"
        + paid("2024-01-02", "Expenses:Tea", "300 JPY")
        + paid("2024-01-03", "Expenses:Tea", -2)
    )
    assert answer(books, Aggregate(spending(books)))[0].text.endswith(": 0.00 USD.")


def test_rankings_go_by_worth_even_when_shown_as_booked(abroad):
    priced = having("commodities", "INR", negated=True)
    plan = Rank(Aggregate(spending(abroad, "Expenses", priced), "sum", "account"))
    rows = answer(abroad, plan, conversion="units")[0].rows
    assert [row.label[9:] for row in rows] == ["Hotel", "Taxi", "Fondue", "Sushi"]


def test_what_has_no_price_is_not_the_cheapest(abroad):
    plan = Rank(Aggregate(spending(abroad), "sum", "account"), lowest=True)
    assert answer(abroad, plan)[0].name == "Expenses:Sushi"


def test_ties_are_named_and_a_refund_is_not_the_smallest_purchase(home):
    purchases = Aggregate(spending(home), "sum", "entry")
    assert answer(home, Rank(purchases))[1] == [
        "Grocer on 2024-01-10 and Mill on 2024-04-02 are tied."
    ]
    assert answer(home, Rank(purchases, lowest=True))[0].amounts == usd(30)


def test_a_ranking_names_its_leaders(home):
    result, _ = answer(home, Rank(Aggregate(spending(home, period=YEAR), "sum", "payee"), limit=2))
    assert result.text == (
        "The 2 payees with the highest spending in 2024: Mill (100.00 USD) and Grocer (80.00 USD)."
    )


def test_the_cheapest_month_may_not_be_over(home):
    result, notes = answer(home, Rank(Aggregate(spending(home), "sum", "month"), lowest=True))
    assert (result.name, notes) == ("2025-06", ["2025-06 is not over yet."])


@pytest.mark.parametrize(
    ("measure", "conversion", "expected"),
    [
        ("units", None, {"GLD": 16, "ART": 2}),
        ("cost", None, usd(6 * 100 + 10 * 120 + 2 * 500)),
        ("balance", None, {"USD": 16 * 130, "ART": 2}),
        ("balance", "at_cost", usd(2800)),
        ("gain", None, usd(16 * 130 - 1800)),
        ("gain", "units", usd(280)),
    ],
)
def test_holdings(broker, measure, conversion, expected):
    plan = Aggregate(held(broker, "Assets:Broker"), measure)
    assert answer(broker, plan, conversion=conversion)[0].amounts == expected


def test_without_a_price_there_is_no_gain_to_state(broker):
    plan = Aggregate(held(broker, "Assets:Broker", having("commodities", "ART")), "gain")
    result, notes = answer(broker, plan)
    assert result.amounts is None
    assert notes == ["ART has no price in USD for that time, so it is left out."]


def test_holdings_can_peak_in_a_month_without_transactions(broker):
    result, _ = answer(broker, Rank(Aggregate(held(broker, "Assets:Broker"), "balance", "month")))
    assert (result.name, result.amounts) == ("2024-03", usd(20 * 150))


def test_eighteen_decimals_survive(books_from):
    amount = "123456789.123456789012345678 ETH"
    books = books_from(paid("2024-01-01", "Expenses:Gas", amount) * 100)
    total = answer(books, Aggregate(spending(books)))[0].amounts
    assert total == {"ETH": Decimal("12345678912.3456789012345678")}
