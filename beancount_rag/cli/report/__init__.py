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
