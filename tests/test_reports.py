"""Budgets, recurring payments, invoices and records, against values worked out by hand."""

from datetime import date

import pytest
from ledgers import USD, answer, having, held, paid, span, spending, table, usd

from beancount_rag.planning.plan import Report, Select

MAY = span("2025-05-01", "2025-05-31")


@pytest.fixture(scope="module")
def budgeted(books_from):
    return books_from(
        f"""{USD}
2025-01-01 price EUR 2 USD
2025-01-01 open Expenses:Travel:Air
2025-01-01 custom "budget" Expenses:Food "monthly" 100 USD
2025-01-01 custom "budget" Expenses:Food:Cafe "monthly" 50 USD
2025-01-01 custom "budget" Expenses:Travel "yearly" 600 USD
2025-01-01 custom "budget" Expenses:Travel "yearly" 200 EUR
2025-06-01 custom "budget" Expenses:Fun "monthly" 30 USD
2025-01-01 custom "budget" Expenses:Rent "monthly" 900
2026-01-01 custom "budget" Expenses:Food "monthly" 120 USD
"""
        + paid("2025-05-03", "Expenses:Food", 80)
        + paid("2025-05-04", "Expenses:Food:Cafe", 40)
        + paid("2025-05-05", "Expenses:Fun", 500)
        + paid("2025-02-05", "Expenses:Travel:Rail", "150 EUR")
        + paid("2025-06-05", "Expenses:Fun", 45)
    )


def test_a_budget_is_for_its_own_interval_or_the_one_asked(budgeted):
    def limit(under, detail=None, **fields):
        return answer(budgeted, Report(spending(budgeted, under, **fields), "budget", detail))[0]

    assert limit("Expenses:Fun").text == "The budget for Expenses:Fun in June 2025 is 30.00 USD."
    assert limit("Expenses:Travel").amounts == {"USD": 600, "EUR": 200}
    assert limit("Expenses:Food", "year").amounts == usd(1800)
    assert limit("Expenses:Food", "month", period=span("2026-01-01", "2026-12-31")).amounts == usd(
        170
    )
    assert limit("Expenses:Travel:Rail").text.endswith("under the budget for Expenses:Travel.")
    assert limit("Expenses:Fun", period=MAY).text.startswith("No budget was in force")


def test_a_parents_budget_includes_its_childrens(budgeted):
    result, _ = answer(
        budgeted, Report(spending(budgeted, "Expenses:Food", period=MAY), "budget-left")
    )
    assert (result.amounts, result.percent) == (usd(30), 80)
    assert table(result) == [("Expenses:Food:Cafe", usd(10)), ("Expenses:Food", usd(30))]


def test_spending_before_a_budget_began_does_not_break_it(budgeted):
    assert answer(budgeted, Report(spending(budgeted, period=MAY), "budget-check"))[0].yes is False


def test_budgets_in_two_currencies_are_one_allowance(budgeted):
    result, _ = answer(budgeted, Report(spending(budgeted, "Expenses:Travel"), "budget-left"))
    assert result.amounts == usd(600 + 400 - 300)


def test_a_foreign_budget_is_spent_at_each_days_price(books_from):
    books = books_from(
        f"{USD}2024-01-01 price EUR 1 USD\n2024-06-01 price EUR 0.5 USD\n"
        '2024-01-01 custom "budget" Expenses:Food "yearly" 250 EUR\n'
        + paid("2024-01-10", "Expenses:Food", 100)
        + paid("2024-07-10", "Expenses:Food", 100)
    )
    select = spending(books, period=span("2024-01-01", "2024-12-31"))
    result, _ = answer(books, Report(select, "budget-check"))
    assert (result.yes, result.amounts) == (True, {"EUR": -50})


def test_over_and_within_budget_are_opposites(budgeted):
    fun = spending(budgeted, "Expenses:Fun")
    assert answer(budgeted, Report(fun, "budget-check"))[0].text == (
        "Yes. Expenses:Fun in June 2025: 45.00 USD of a budget of 30.00 USD (150.00%),"
        " over by 15.00 USD."
    )
    assert answer(budgeted, Report(fun, "budget-check", "within"))[0].yes is False


@pytest.fixture(scope="module")
def habits(books_from):
    entries = [paid("2025-03-09", "Expenses:TV", -10, "Flix", "Refund")]
    for month in range(1, 7):
        entries += [
            paid(f"2025-0{month}-05", "Expenses:TV", 10 if month < 5 else 12, "Flix"),
            paid(f"2025-0{month}-01", "Expenses:Rent", 800, None, f"Rent {month}/2025"),
            paid(f"2024-0{month}-07", "Expenses:Gym", 30, "Gym"),
            paid(f"2025-0{month}-08", "Expenses:Food", 3**month, "Grocer"),
        ]
    return books_from(USD + "".join(entries))


def test_recurring_payments_are_steady_and_still_running(habits):
    result, _ = answer(habits, Report(spending(habits), "recurring"))
    assert table(result) == [("Expenses:Rent", usd(800)), ("Flix", usd(12))]
    assert result.amounts == usd(812)


def test_a_change_of_price(habits):
    result, _ = answer(habits, Report(spending(habits), "repriced"))
    assert result.text == "Flix went from 10.00 USD to 12.00 USD on 2025-05-05."
    june = spending(habits, period=span("2025-06-01", "2025-06-30"))
    assert answer(habits, Report(june, "repriced"))[0].yes is False


def test_what_is_due(habits):
    def due(first, last):
        result, _ = answer(habits, Report(spending(habits, period=span(first, last)), "due"))
        assert len(result.evidence) == len(result.rows)
        return [str(row.date) for row in result.rows]

    assert due(None, None) == ["2025-07-01", "2025-07-05"]
    assert due("2025-08-01", "2025-08-31") == ["2025-08-01", "2025-08-05"]
    assert due(None, "2025-07-02") == ["2025-07-01"]
    assert due("2025-06-11", "2025-06-30") == []


@pytest.fixture(scope="module")
def invoices(books_from):
    def booked(day, amount, payee, links):
        return paid(f"2025-{day}", "Assets:Receivable", amount, payee, marks=links)

    return books_from(
        USD
        + booked("01-01", 100, "Ash", "^a")
        + booked("01-02", 200, "Ash", "^b")
        + booked("02-01", -300, None, "^a ^b")
        + booked("03-01", 500, "Birch", "^c")
        + booked("04-01", -150, "Birch", "^c")
        + booked("04-02", 40, "Cedar", "^d")
        + booked("04-03", -45, "Cedar", "^d")
        + booked("05-01", 7, "Damson", "")
        + paid("2025-05-02", "Liabilities:Payable", -60, "Elm")
    )


def test_only_what_is_still_owed_is_unpaid(invoices):
    result, notes = answer(invoices, Report(held(invoices, "Assets:Receivable"), "unpaid"))
    assert result.text == "Unpaid: c (Birch, 350.00 USD)."
    assert notes == [
        "Entries without a link come to 7.00 USD, left out.",
        "d is overpaid by 5.00 USD.",
    ]


def test_a_payment_settles_its_invoice_whatever_its_payee(invoices):
    def unpaid(last):
        ash = held(invoices, "Assets:Receivable", having("payees", "Ash"), period=span(None, last))
        return answer(invoices, Report(ash, "unpaid"))[0]

    assert unpaid(None).yes is False
    assert table(unpaid("2025-01-31")) == [("a", usd(100)), ("b", usd(200))]


def test_without_links_whole_accounts_are_unpaid(invoices):
    result, _ = answer(invoices, Report(held(invoices, "Liabilities", sign=-1), "unpaid"))
    assert table(result) == [("Liabilities:Payable", usd(60))]


def test_the_latest_price_is_the_one_in_the_usual_currency(books):
    """
    option "operating_currency" "USD"
    2025-01-01 price GLD 100 USD
    2025-02-01 price GLD 110.125 USD
    2025-02-01 price GLD 95 EUR
    2026-01-01 price GLD 999 USD
    """

    def price(last=None, **settings):
        gold = held(books, "Assets", having("commodities", "GLD"), period=span(None, last))
        return answer(books, Report(gold, "price"), **settings)[0]

    assert price().text == "GLD was 110.125 USD on 2025-02-01."
    assert price("2025-01-31").amounts == usd(100)
    assert price(conversion="EUR").amounts == {"EUR": 95}
    assert price("2024-12-31").amounts is None


def test_a_field_is_read_from_the_posting_asked_about(books):
    """
    2025-01-01 * "Bytes" "Two gadgets"
      Expenses:Phone  300 USD
        warranty: 2026-01-01
      Expenses:Laptop  900 USD
        warranty: 2028-01-01
      Assets:Bank
        cheque: 114
    """
    laptop = spending(books, "Expenses:Laptop")
    assert answer(books, Report(laptop, "field", "warranty"))[0].date == date(2028, 1, 1)
    assert answer(books, Report(laptop, "field", "cheque"))[0].count == 114
    missing, _ = answer(books, Report(laptop, "field", "serial"))
    assert missing.text == "No transaction in Expenses:Laptop has “serial”."


def test_notes_and_documents_are_found_by_account_and_by_word(books_from, tmp_path):
    (tmp_path / "lease.pdf").touch()
    books = books_from(f"""
        2025-01-01 note Assets:Bank "Asked about the overdraft"
        2025-02-01 note Assets:Bank "New card ordered"
        2025-03-01 note Expenses:Rent "Landlord called"
        2025-03-02 document Expenses:Rent "{tmp_path}/lease.pdf"
    """)
    assert answer(books, Report(held(books), "notes"))[0].count == 2
    overdraft = held(books, "Assets", having("payees", "overdraft"))
    assert answer(books, Report(overdraft, "notes"))[0].date == date(2025, 1, 1)
    assert answer(books, Report(spending(books), "documents"))[0].name == "lease.pdf"
    assert answer(books, Report(held(books), "documents"))[0].yes is False


def test_an_event_holds_until_the_next_of_its_type(books):
    """
    2024-01-01 event "location" "Lyon"
    2024-06-01 event "employer" "Acme"
    2024-09-01 event "location" "Oslo"
    2030-01-01 event "location" "Lima"
    """

    def location(first=None, last=None):
        select = Select(frozenset(), period=span(first, last))
        return answer(books, Report(select, "events", "location"))[0].name

    assert location() == "Oslo"
    assert location("2024-07-01", "2024-07-31") == "Lyon"
    assert location("2024-08-01", "2024-09-30") == "Oslo"
    assert location("2023-01-01", "2023-12-31") is None


def test_a_subscription_that_stopped_says_when(books):
    """
    2025-01-05 * "Flix" ""
      Expenses:TV  10 USD
      Assets:Bank
    2025-02-05 * "Flix" ""
      Expenses:TV  10 USD
      Assets:Bank
    2025-03-05 * "Flix" ""
      Expenses:TV  10 USD
      Assets:Bank
    2025-06-09 * "Bakery" ""
      Expenses:Food  3 USD
      Assets:Bank
    """
    result, _ = answer(books, Report(spending(books), "recurring"))
    assert (result.yes, result.text) == (
        False,
        "No longer running: Flix was last paid on 2025-03-05.",
    )
