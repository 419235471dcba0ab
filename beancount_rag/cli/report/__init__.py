"""The options and help of `beancount-rag report`."""

from __future__ import annotations

from typing import Any

import click

from beancount_rag.cli.report.forecast import forecast
from beancount_rag.cli.report.options import report_options, show


@click.group(short_help="Review a period, prepare for taxes, or look ahead.")
def report() -> None:
    """Reports on a ledger, as text, JSON, CSV or one HTML file. The ledger is never changed.

    Each figure comes of a query. JSON and HTML give that query, and the entries behind it.
    """


report.add_command(forecast)


@report.command(short_help="Income, spending, cash and loose ends of a period.")
@click.option(
    "--period",
    metavar="PERIOD",
    help="Such as 2025-12, 2025-Q4, FY2025 or 2025-01..2025-06.  [default: the last month]",
)
@click.option(
    "--against",
    metavar="PERIOD",
    help="Compare with this one.  [default: the period before, and a year earlier]",
)
@click.option("--depth", type=int, metavar="N", help="Show so many levels of accounts.")
@report_options
def review(*, period: str | None, against: str | None, depth: int | None, **common: Any) -> None:
    """Review a period of the Beancount file LEDGER.

    \b
      beancount-rag report review main.beancount --period 2025-12 --html december.html
      beancount-rag report review main.beancount --period FY2025 --section statement --csv
    """
    show({"report": "review", "period": period, "against": against, "depth": depth}, **common)


@report.command(short_help="A year's income, withholding, sales and deductible spending.")
@click.option(
    "--year",
    "--period",
    "period",
    metavar="YEAR",
    help="Such as 2025, FY2025, UK 2024/25 or a range of days.  [default: the last year]",
)
@click.option(
    "--basis",
    type=click.Choice(["accrual", "cash"]),
    default="accrual",
    show_default=True,
    help="Count an invoice when it is booked, or when it is paid.",
)
@click.option(
    "--deductible",
    multiple=True,
    metavar="NAME",
    help="An account or a #tag to total. Repeatable.  [default: the alias “deductible”]",
)
@report_options
def tax(*, period: str | None, basis: str, deductible: tuple[str, ...], **common: Any) -> None:
    """What the Beancount file LEDGER says of a tax year. It applies no tax rules.

    \b
      beancount-rag report tax main.beancount --year 2025 --basis cash --html 2025.html
      beancount-rag report tax main.beancount --deductible Expenses:Business --deductible '#work'
      beancount-rag report tax main.beancount --section sales --csv
    """
    show({"report": "tax", "period": period, "basis": basis, "deductible": deductible}, **common)
