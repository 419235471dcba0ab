"""Tax time, on a ledger whose figures can be worked out by hand."""

from decimal import Decimal

import pytest
from ledgers import USD, answer, paid, span, usd
from report_ledger import TODAY, numbers, rows, tables

from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ask.tax_law import term_of_tax_law
from beancount_rag.errors import ReportError
from beancount_rag.history.taught import Alias
from beancount_rag.reports.request import TaxRequest
from beancount_rag.store import Store


def test_income_is_by_source_on_either_basis(tax_year, reported):
    assert tax_year.title == "Tax time, 2025"
    assert "no tax advice" in tax_year.summary
    assert rows(tax_year, "income")["Consulting"] == [1600]
    cash = reported(TaxRequest(("income",), basis="cash"))
    assert rows(cash, "income")["Consulting"] == [400]
    assert rows(cash, "income", 1)["Ash Press"] == [400]


def test_taxes_go_by_the_year_in_the_accounts_name(tax_year, reported):
    assert rows(tax_year, "wages") == {"Income:Salary": [36000]}
    assert rows(tax_year, "wages", 1) == {"Expenses:Taxes:Y2025:Federal": numbers("7200 150 7350")}
    assert rows(tax_year, "wages", 2) == {"Assets:Bank:Checking": [28800]}
    quarter = reported(TaxRequest(("wages",), "2025-Q2"))
    assert rows(quarter, "wages", 1)["All"] == numbers("1800 250 2050")


def test_dividends_and_interest_are_apart(tax_year):
    assert rows(tax_year, "investments") == {"Income:Dividends": [25]}
    assert rows(tax_year, "investments", 1) == {"Income:Interest": [5]}


def test_each_lot_of_a_sale_has_its_own_term(tax_year):
    assert rows(tax_year, "sales") == {
        "A year or less": numbers("480 520 40"),
        "Over a year": numbers("1000 1300 300"),
        "All": numbers("1480 1820 340"),
    }
    units, acquired, sold, days, term, *_ = tables(tax_year, "sales")[1].rows[0].cells
    assert (units.amounts, days.count) == ({"FUND": Decimal(10)}, 683)
    assert (acquired, sold, term) == ("2024-02-01", "2025-12-15", "long")


def test_deductible_spending_lists_what_lacks_a_receipt(tax_year):
    assert rows(tax_year, "deductible")["All"] == [400]
    assert rows(tax_year, "deductible", 2) == {
        "Lamps": ["2025-06-09", "Expenses:Office", 45],
        "Bistro": ["2025-12-09", "Expenses:Food", 55],
    }


def test_what_is_deductible_can_be_taught_and_is_never_guessed(reported, studio):
    asked = TaxRequest(("deductible",))
    assert tables(reported(asked), "deductible") == []
    Store(studio).teach("deductible", Alias("accounts", ("Expenses:Office",)))
    assert rows(reported(asked), "deductible") == {"Expenses:Office": [345]}
    with pytest.raises(ReportError, match="The nearest is Expenses:Office"):
        reported(TaxRequest(deductible=("Expenses:Ofice",)))


def test_a_split_year_needs_its_country_or_the_ledgers_year_end(reported):
    year = reported(TaxRequest(("income",), "UK tax year 2024/25")).period
    assert year == span("2024-04-06", "2025-04-05")
    with pytest.raises(ReportError, match="On which day does"):
        reported(TaxRequest(period="2024/25"))


def test_a_question_of_tax_law_is_declined(studio_snapshot):
    found = Pipeline(studio_snapshot).answer(Request("Did I have any wash sales in 2025?", TODAY))
    assert (found.status, found.yes) == ("declined", None)
    assert "tax law" in found.text


def test_a_term_of_tax_law_passes_as_a_reason_or_where_the_ledger_uses_it(books_from):
    books = books_from(USD + paid("2025-01-01", "Income:Taxable", -5))
    assert term_of_tax_law("what tax bracket am I in?", books) == "tax bracket"
    assert term_of_tax_law("For my tax bracket, what did I earn?", books) is None
    assert term_of_tax_law("what was my taxable income?", books) is None


def test_a_receipt_is_metadata_or_a_document(books_from, tmp_path):
    (file := tmp_path / "a.pdf").touch()
    spent = "  Assets:Bank\n  Expenses:Office 1 USD\n"
    books = books_from(
        f'2025-01-01 * "on the posting"\n{spent}    scan: "a.JPG"\n'
        f'2025-01-02 * "linked" ^a\n{spent}2025-02-01 document Assets:Bank "{file}" ^a\n'
        f'2025-01-03 * "same day"\n{spent}2025-01-03 document Expenses:Office "{file}"\n'
        f'2025-01-04 * "statement"\n{spent}2025-01-04 document Assets:Bank "{file}"\n'
        f'2025-01-05 * "number"\n  invoice: "2025-7"\n  receipt: FALSE\n{spent}'
    )
    found = answer(books, "spending | where not documented | sum by narration")
    assert {row.label for row in found.rows} == {"statement", "number"}


def test_a_bill_that_a_member_paid_counts_as_paid(books):
    """
    2025-01-10 * "Printer" "Bill"
      Expenses:Print  80 USD
      Liabilities:Payable
    2025-02-10 * "Printer" "Paid by Kim"
      Liabilities:Payable  80 USD
      Liabilities:Kim
    """
    roles = dict.fromkeys(["Liabilities:Payable", "Liabilities:Kim"], "payable")
    assert answer(books, "paid in 2025-02 | sum", roles=roles).amounts == usd(80)
    assert answer(books, "paid | sum", roles=roles).amounts == usd(80)


def test_lots_that_are_spent_at_cost_have_no_gains(books):
    """
    option "operating_currency" "USD"
    2025-01-01 * "Buy"
      Assets:Wallet  1 ETH {10 USD}
      Assets:Wallet  1 ETH {30 USD}
      Assets:Bank
    2025-02-01 * "Fee"
      Assets:Wallet  -2 ETH {}
      Expenses:Fees
    """
    assert [row.amounts for row in answer(books, "sales | get gain").rows] == [usd(0), usd(0)]
