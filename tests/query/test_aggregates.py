"""Sums, balances, averages and rankings, against values worked out by hand."""

from datetime import date
from decimal import Decimal

import pytest
from ledgers import USD, answer, paid, table, usd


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
    result = answer(home, "spending in 2024 | where Expenses:Food | sum")
    assert result.text == "Spending on Expenses:Food in 2024: 140.00 USD."
    cited = result.evidence.citations(home, {})
    assert [one.entry.payee for one in cited] == ["Grocer", "Cafe", "Grocer"]
    assert answer(home, "spending | sum").amounts == usd(270)


def test_income_is_said_as_a_positive_number(home):
    assert answer(home, "income | sum").text == "Income over all time: 1,000.00 USD."


@pytest.mark.parametrize(
    ("condition", "total"),
    [("with Liabilities:Card", 60), ('payee != "Grocer"', 160), ("amount > 60", 200)],
)
def test_the_account_paid_from_an_exclusion_and_a_threshold(home, condition, total):
    assert answer(home, f"spending | where {condition} | sum").amounts == usd(total)


def test_an_empty_period_is_zero_and_says_so(home):
    result = answer(home, "spending in 2024-02 | sum")
    assert result.text == "Spending in February 2024: nothing is recorded."
    assert result.amounts == usd(0)


def test_counts_are_of_transactions_or_of_distinct_values(home):
    assert answer(home, "spending | count").count == 5
    assert answer(home, "spending | distinct payee").count == 3


def test_a_trend_has_its_empty_months_and_fiscal_years_end_on_their_day(home):
    months = answer(home, "spending in 2024-01..2024-04 | sum by month")
    assert [row.amounts["USD"] for row in months.rows] == [100, 0, 60, 80]
    years = answer(home, "spending | sum by fiscal_year")
    assert table(years) == [("FY2024", usd(160)), ("FY2025", usd(80)), ("FY2026", usd(30))]


@pytest.mark.parametrize(
    ("period", "measure", "average", "over"),
    [
        ("2024", "sum per month", "20", "12 months"),
        ("2024", "sum per week", "4.62", "52 weeks"),
        ("2024", "mean", "60", "4 transactions"),
        ("2023..2024", "sum per month", "20", "12 months"),
        ("2025", "sum per month", "0", "5 months"),
        ("2025-06", "sum per day", "3", "10 days"),
        ("2024-01", "sum per week", "22.58", "4.4 weeks"),
        ("2024-01-05..2024-07-04", "sum per month", "40", "6 months"),
        ("2024-04..2025-03", "sum per year", "80", "1 year"),
        ("2024-02..2024-04", "sum per quarter", "140", "1 quarter"),
    ],
)
def test_an_average_divides_by_the_time_that_the_books_cover(home, period, measure, average, over):
    result = answer(home, f"spending in {period} | {measure}")
    assert result.amounts == usd(average)
    assert f"Averaged over {over}." in result.log.notes


def test_a_balance_counts_everything_up_to_its_day(home):
    assert answer(home, "balances in 2024-04 | where Assets | sum").amounts == usd(820)


def test_running_balances_start_from_the_opening_one(home):
    spring = "balances in 2024-03..2024-05 | where Assets"
    months = answer(home, f"{spring} | sum by month")
    assert table(months) == [("2024-03", usd(900)), ("2024-04", usd(820)), ("2024-05", usd(760))]
    best_day = answer(home, f"{spring} | sum by day | top")
    assert (best_day.date, best_day.amounts) == (date(2024, 4, 1), usd(920))


def test_a_debt_that_is_paid_off_is_none(home):
    assert answer(home, "debts on 2024-04-30 | any").yes is True
    assert answer(home, "debts | any").yes is False


def test_recent_weeks_of_an_old_account_are_all_there(books_from):
    books = books_from(paid("2010-01-01", "Assets:Pot", 5) + paid("2025-06-02", "Assets:Pot", 1))
    weeks = answer(books, "balances in 2025-05-19.. | where Assets:Pot | sum by week")
    assert [row.amounts["USD"] for row in weeks.rows] == [5, 5, 6, 6]


def test_flows_convert_at_their_own_days_price_and_the_unpriced_stand_apart(abroad):
    result = answer(abroad, "spending | sum")
    assert result.amounts == {"USD": 110 + 120 + 20 + 25 + 24, "INR": 500}
    assert "INR has no price in USD for that time, so it is shown apart." in result.log.notes
    hotel = "spending | where Expenses:Hotel | sum"
    assert answer(abroad, hotel).amounts == {"EUR": 200}
    assert answer(abroad, f"{hotel} | in USD").amounts == usd(230)


def test_an_inverted_rate_leaves_no_residue(books_from):
    books = books_from(
        f"{USD}2024-01-01 price USD 150 JPY\n"
        + paid("2024-01-02", "Expenses:Tea", "300 JPY")
        + paid("2024-01-03", "Expenses:Tea", -2)
    )
    assert answer(books, "spending | sum").text.endswith(": 0.00 USD.")


def test_rankings_go_by_worth_even_when_shown_as_booked(abroad):
    ranked = answer(abroad, "spending | where commodity != INR | sum by account | top | in units")
    assert [row.label[9:] for row in ranked.rows] == ["Hotel", "Taxi", "Fondue", "Sushi"]


def test_what_has_no_price_is_not_the_cheapest_and_leaves_a_doubt(abroad):
    result = answer(abroad, "spending | sum by account | bottom")
    assert result.name == "Expenses:Sushi"
    assert any("INR" in doubt for doubt in result.log.doubts)


def test_a_rhythm_that_does_not_exist_is_doubted(home):
    doubts = answer(home, 'recurring | where rhythm = "monthly"').log.doubts
    assert [*doubts] == ["The ledger has no rhythm “monthly”. The nearest is “month”."]


def test_ties_are_named(home):
    notes = answer(home, "spending | top").log.notes
    assert [*notes] == ["Grocer and Mill are tied."]


def test_a_ranking_names_its_leaders(home):
    result = answer(home, "spending in 2024 | sum by payee | top 2")
    assert result.text.endswith("in 2024: Mill (100.00 USD) and Grocer (80.00 USD).")


@pytest.mark.parametrize(("per", "average"), [("year", 12000), ("quarter", 3000), ("month", 1000)])
def test_an_average_leaves_out_a_period_that_began_yesterday(books_from, per, average):
    days = [*(date(2025, month, 1) for month in range(1, 13)), date(2026, 1, 1)]
    books = books_from(USD + "".join(paid(day, "Expenses:Rent", 1000) for day in days))
    assert answer(books, f"spending | sum per {per}", date(2026, 1, 2)).amounts == usd(average)


def test_a_trend_of_value_follows_prices_past_the_last_transaction(books_from):
    bought = paid("2025-01-02", "Assets:Broker", "10 VTI {100 USD}", source="Equity:Opening")
    books = books_from(f"{USD}{bought}2025-03-31 price VTI 110 USD\n2025-12-31 price VTI 200 USD\n")
    trend = answer(books, "balances in 2025 | sum by quarter", date(2026, 1, 15))
    assert [row.amounts for row in trend.rows] == [*map(usd, (1100, 1100, 1100, 2000))]


def test_a_month_that_has_only_begun_is_not_the_cheapest(books_from):
    days = {"2025-04-03": 50, "2025-05-03": 40, "2025-06-03": 1}
    books = books_from(USD + "".join(paid(day, "Expenses:Food", n) for day, n in days.items()))
    result = answer(books, "spending | sum by month | bottom")
    assert result.name == "2025-05"
    assert any("2025-06" in note for note in result.log.notes)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("sum units", {"GLD": 16, "ART": 2}),
        ("sum cost", usd(6 * 100 + 10 * 120 + 2 * 500)),
        ("sum", usd(16 * 130 + 2 * 500)),
        ("sum | in cost", usd(2800)),
        ("sum gain", usd(16 * 130 - 1800)),
        ("sum gain | in units", usd(280)),
    ],
)
def test_holdings(broker, steps, expected):
    assert answer(broker, f"balances | where Assets:Broker | {steps}").amounts == expected


def test_holdings_can_peak_in_a_month_without_transactions(broker):
    result = answer(broker, "balances | where commodity = GLD | sum by month | top")
    assert (result.name, result.amounts) == ("2024-03", usd(20 * 150))


def test_evidence_is_the_postings_that_were_counted(books):
    """
    2024-01-31 * "Boss" "Pay"
      Income:Job  -1000 USD
      Expenses:Tax  200 USD
      Assets:Bank
    """
    (cited,) = answer(books, "spending | where Expenses:Tax | sum").evidence.citations(books, {})
    assert [posting.account for posting in cited.postings] == ["Expenses:Tax"]


def test_eighteen_decimals_survive(books_from):
    amount = "123456789.123456789012345678 ETH"
    books = books_from(paid("2024-01-01", "Expenses:Gas", amount) * 100)
    total = answer(books, "spending | sum").amounts
    assert total == {"ETH": Decimal("12345678912.3456789012345678")}
