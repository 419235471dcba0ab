"""A small ledger with something for every part of the reports, and short ways to read them."""

from datetime import date
from decimal import Decimal

from ledgers import paid

from beancount_rag.reports.report import Figure, Table

TODAY = date(2026, 1, 10)
HOSTILE = "=cmd|<img src=x onerror=alert(1)>"
BANK, CARD = "Assets:Bank:Checking", "Liabilities:CreditCard"

_HEAD = """
option "title" "Studio"
option "operating_currency" "USD"
plugin "beancount.plugins.auto_accounts"

2025-01-01 custom "budget" Expenses:Food "monthly" 100.00 USD
2024-01-01 price EUR 1.10 USD
2025-12-20 price EUR 1.20 USD

2024-01-01 * "Opening balances"
  Assets:Bank:Checking  10000.00 USD
  Assets:Bank:Savings    1000.00 EUR
  Equity:Opening

2024-02-01 * "Broker" "Buy"
  Assets:Broker:Fund  10 FUND {100.00 USD}
  Assets:Bank:Checking

2025-03-01 * "Broker" "Buy"
  Assets:Broker:Fund  10 FUND {120.00 USD}
  Assets:Bank:Checking

2025-12-15 * "Broker" "Sell"
  Assets:Broker:Fund  -10 FUND {100.00 USD} @ 130.00 USD
  Assets:Broker:Fund   -4 FUND {120.00 USD} @ 130.00 USD
  Assets:Bank:Checking  1820.00 USD
  Income:CapitalGains

2025-09-10 * "Ash Press" "Covers" ^ash-1
  due: 2025-10-10
  Assets:Receivable  900.00 USD
  Income:Consulting

2025-10-20 * "Ash Press" "Part payment" ^ash-1
  Assets:Receivable  -400.00 USD
  Assets:Bank:Checking

2025-12-05 * "Birch Ltd" "Logo" ^birch-1
  due: 2026-01-05
  Assets:Receivable  700.00 USD
  Income:Consulting

2025-06-03 * "Desks" "Desk"
  receipt: "desk.pdf"
  Expenses:Office  300.00 USD
  Assets:Bank:Checking

2025-06-09 * "Lamps" "Lamp"
  receipt: "none"
  Expenses:Office  45.00 USD
  Assets:Bank:Checking

2025-04-15 * "IRS" "Balance due for 2024"
  Expenses:Taxes:Y2024:Federal  250.00 USD
  Assets:Bank:Checking

2026-01-08 * "IRS" "Last estimate for 2025"
  Expenses:Taxes:Y2025:Federal  150.00 USD
  Assets:Bank:Checking

2025-12-18 ! "Unknown shop" "What was this?"
  Expenses:Uncategorized  19.00 USD
  Liabilities:CreditCard

2025-12-01 balance Assets:Bank:Savings  1000.00 EUR
"""
_PAYSLIP = """
{month}-25 * "Northwind" "Pay"
  Income:Salary  -3000.00 USD
  Expenses:Taxes:Y{year}:Federal  600.00 USD
  Assets:Bank:Checking  2400.00 USD
  Assets:Vacation  8 HOURS
  Income:Vacation  -8 HOURS
"""


def _month(year, number):
    month = f"{year}-{number:02}"
    entries = [
        _PAYSLIP.format(month=month, year=year),
        paid(
            f"{month}-02", "Expenses:Rent", 1050 if month == "2025-12" else 1000, "Oak", source=BANK
        ),
        paid(f"{month}-12", "Expenses:Food:Groceries", 60 + number, "Greenleaf", source=BANK),
    ]
    if month >= "2025-10":
        entries.append(paid(f"{month}-07", "Expenses:Music", "9.00", "Tunes", source=CARD))
    if month <= "2025-10":
        entries.append(paid(f"{month}-28", "Expenses:Gym", "30.00", "Gym", source=BANK))
    return entries


LEDGER = "\n".join(
    [
        _HEAD,
        *(entry for year in (2024, 2025) for n in range(1, 13) for entry in _month(year, n)),
        paid(
            "2025-12-09", "Expenses:Food", "50.00 EUR", "Bistro", "", "#work", "Assets:Bank:Savings"
        ),
        paid("2025-12-11", "Expenses:Travel", "400.00", HOSTILE, source=BANK),
        # Without a payee, and alike but for their case.
        paid("2025-12-13", "Expenses:Travel", "70.00", None, "Taxi", source=BANK),
        paid("2025-12-14", "Expenses:Travel", "30.00", None, "taxi", source=BANK),
        paid("2025-06-30", "Income:Dividends", "-25.00", "Broker", source=BANK),
        paid("2025-06-30", "Income:Interest", "-5.00", "Bank", source=BANK),
    ]
)


def _plain(cell):
    if not isinstance(cell, Figure):
        return cell
    if cell.amounts is None:
        return next(v for v in (cell.count, cell.percent, cell.date, cell.text) if v is not None)
    return cell.amounts["USD"] if [*cell.amounts] == ["USD"] else cell.amounts


def tables(report, key):
    (section,) = (section for section in report.sections if section.key == key)
    return [block for block in section.blocks if isinstance(block, Table)]


def rows(report, key, place=0):
    """A table's rows by their labels. An amount in USD is a bare number."""
    return {row.label: [*map(_plain, row.cells)] for row in tables(report, key)[place].rows}


def numbers(text):
    return [*map(Decimal, text.split())]
