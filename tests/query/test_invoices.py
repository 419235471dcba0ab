"""Invoices, bills, and income and spending on a cash basis."""

from datetime import date

import pytest
from ledgers import USD, answer, paid, table, usd

ROLES = {
    "Assets:Receivable": "receivable",
    "Liabilities:Payable": "payable",
    "Liabilities:Members": "payable",
    "Liabilities:VAT": "tax",
    "Assets:InputVAT": "tax",
}


def ask(books, query):
    return answer(books, query, roles=ROLES)


@pytest.fixture(scope="module")
def linked(books_from):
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


def test_only_what_is_still_owed_is_unpaid(linked):
    result = ask(linked, "invoices | where Assets and unpaid | get outstanding")
    assert table(result) == [("c", usd(350)), ("Assets:Receivable", usd(7))]
    assert result.amounts == usd(357)
    assert (
        "5.00 USD paid on 2025-04-03 to Assets:Receivable matches no invoice." in result.log.notes
    )


def test_a_payment_settles_its_invoice_whatever_its_payee(linked):
    assert ask(linked, 'invoices | where payee = "Ash" | any unpaid').yes is False
    before = ask(linked, 'invoices on 2025-01-31 | where payee = "Ash" and unpaid')
    assert table(before) == [("a", usd(100)), ("b", usd(200))]


def test_a_bill_needs_no_link(linked):
    assert ask(linked, "invoices | where Liabilities | sum outstanding").amounts == usd(60)


def test_what_is_owed_both_ways_has_no_total(linked):
    listed = ask(linked, "invoices | where unpaid | get outstanding")
    assert (listed.count, listed.amounts, listed.log.doubts) == (3, None, {})
    by_side = ask(linked, "invoices | sum outstanding by root")
    assert (by_side.amounts, by_side.log.doubts) == (None, {})
    assert table(by_side) == [("assets", usd(357)), ("liabilities", usd(60))]
    assert ask(linked, "invoices | sum outstanding").log.doubts
    assert ask(linked, "(invoices | sum outstanding) > 100").log.doubts


@pytest.fixture(scope="module")
def trading(books_from):
    return books_from("""
        option "operating_currency" "USD"
        2024-12-10 * "Ash" "Logo" ^a
          due: 2025-01-10
          Assets:Receivable  1190 USD
          Income:Design  -1000 USD
          Liabilities:VAT  -190 USD
        2025-01-20 * "Ash" "" ^a
          Assets:Bank  1190 USD
          Assets:Receivable
        2025-02-01 * "Birch" "Poster" ^b
          due: 2025-03-01
          Assets:Receivable  500 USD
          Income:Design
        2025-03-05 * "Birch" "" ^b
          Assets:Bank  200 USD
          Assets:Receivable
        2025-03-10 * "Cedar" "Flyer" ^c
          due: 2025-04-10
          Assets:Receivable  400 USD
          Income:Design
        2025-05-20 * "Cedar" "Written off" ^c
          Expenses:BadDebt  400 USD
          Assets:Receivable
        2025-06-01 * "Damson" "Menu" ^d
          due: 2025-07-01
          Assets:Receivable  250 USD
          Income:Design
        2025-06-02 * "Elm" "Sketch, paid on the spot"
          Assets:Bank  36 USD
          Liabilities:VAT  -6 USD
          Income:Design
        2025-04-01 * "Printer" "Bill" ^p
          Expenses:Print  100 USD
          Assets:InputVAT  19 USD
          Liabilities:Payable
        2025-05-01 * "Printer" "" ^p
          Liabilities:Payable  119 USD
          Assets:Bank
        2025-06-03 * "Printer" "Bill" ^q
          Expenses:Print  70 USD
          Liabilities:Payable
        2025-03-03 * "Taxi" "Paid by Fern"
          Expenses:Travel  25 USD
          Liabilities:Members
        2025-03-04 * "Rail" "Paid by Fern"
          Expenses:Travel  60 USD
          Liabilities:Members
        2025-05-04 * "Fern" "Repaid in part"
          Liabilities:Members  25 USD
          Assets:Bank
    """)


@pytest.mark.parametrize(
    ("query", "number"),
    [
        # Invoiced in one year and paid in the next. The VAT is money, but no income.
        ("income in 2024", 1000),
        ("received in 2024", 0),
        ('received in 2025 | where payee = "Ash"', 1190),
        ('received in 2025 | where payee = "Ash" and Income', 1000),
        # Part-paid, written off, not yet paid, and never invoiced.
        ('received | where payee = "Birch"', 200),
        ('received | where payee = "Cedar"', 0),
        ('received | where payee = "Damson"', 0),
        ('received | where payee = "Elm"', 36),
        ("received in 2025", 1426),
        ("received in 2025 | where Income", 1230),
        ("paid | where Expenses:BadDebt", 0),
        # One bill of two is paid, a month after it was booked.
        ("spending | where Expenses:Print", 170),
        ("paid in 2025-04 | where Expenses:Print", 0),
        ("paid in 2025-05 | where Expenses:Print", 100),
        ('paid | where payee = "Printer"', 119),
        # What a member paid out of pocket is paid at once, and not again when it is repaid.
        ("paid in 2025-03 | where Expenses:Travel", 85),
        ("paid | where Expenses:Travel", 85),
    ],
)
def test_paid_and_received_are_money_that_moved(trading, query, number):
    assert ask(trading, f"{query} | sum").amounts == usd(number)


def test_a_refund_to_a_members_pocket_lowers_what_was_paid(books_from):
    spent = [("01", "Taxi", 25), ("02", "Rail", 60), ("03", "Inn", 40), ("04", "Rail", -10)]
    entries = (
        paid(f"2025-03-{day}", "Expenses:Travel", amount, shop, source="Liabilities:Payable:Fern")
        for day, shop, amount in spent
    )
    repaid = paid("2025-04-01", "Liabilities:Payable:Fern", 115, "Fern")
    assert ask(books_from("".join(entries) + repaid), "paid | sum").amounts == usd(115)


def test_a_payment_is_dated_and_cited_by_the_entry_that_moved_the_money(trading):
    result = ask(trading, 'received | where payee = "Ash" | last')
    assert result.date == date(2025, 1, 20)
    assert [leg.date for leg in result.evidence.legs(trading)] == [date(2025, 1, 20)]


def test_the_vat_in_money_received_is_named(trading):
    notes = ask(trading, "received | sum").log.notes
    assert "This includes 196.00 USD booked to Liabilities:VAT." in notes


def test_a_part_paid_invoice_is_not_paid(trading):
    result = ask(trading, "invoices | where ^b | all not unpaid")
    assert result.text == "No: b (Birch, 300.00 USD of 500.00 USD outstanding, due 2025-03-01)."


def test_a_write_off_is_told_from_a_payment(trading):
    assert "400.00 USD written off" in ask(trading, "invoices | where ^c | all not unpaid").text
    assert ask(trading, "invoices | where Assets | sum written_off").amounts == usd(400)


def test_unpaid_is_not_overdue(trading):
    unpaid = ask(trading, "invoices | where Assets and unpaid | get outstanding")
    overdue = ask(trading, "invoices | where Assets and overdue | get outstanding")
    assert table(unpaid) == [("b", usd(300)), ("d", usd(250))]
    assert (table(overdue), overdue.log.doubts) == ([("b", usd(300))], {})


def test_a_bill_without_a_due_date_may_be_overdue(trading):
    assert ask(trading, "invoices | where Liabilities:Payable | any overdue").log.doubts


def test_days_run_until_an_invoice_is_settled(trading):
    assert ask(trading, "invoices | where ^a | get age").count == 41
    assert ask(trading, "invoices | where ^a | get days_late").count == 10
    assert ask(trading, "invoices | where ^b | get days_late").count == 101
