"""What was wanted, as the request that a report takes."""

from __future__ import annotations

from datetime import date
from typing import Literal

from beancount_rag.query.intervals import YearEnd, when_of
from beancount_rag.reports.request import (
    ForecastRequest,
    ReportRequest,
    ReviewRequest,
    TaxRequest,
    UnreconciledRequest,
)
from beancount_rag.requests.wanted import Wanted
from beancount_rag.text.periods import Period

_SECTIONS = {"review": (), "statement": ("statement",), "closing": ("to-close",)}
_QUESTIONS: dict[str, Literal["due", "runway", "lowest", "afford", "balance"]] = {
    "due": "due",
    "bills": "due",
    "runway": "runway",
    "lowest": "lowest",
    "afford": "afford",
    "balance": "balance",
}


def _forecast(
    wanted: Wanted, accounts: tuple[str, ...], today: date, year_end: YearEnd
) -> ForecastRequest:
    period, days = wanted.period, None
    if period and wanted.kind == "afford" and not period.first:
        period = Period(period.last, period.last)  # "by June" is spent at its end
    elif period and period.first == today and period.last and wanted.kind != "afford":
        # Books that end long ago are forecast from their own last day, and "the next 30 days" too.
        length = (period.last - today).days + 1
        period, days = (None, length) if 1 < length <= 730 and today.day > 1 else (period, None)
    return ForecastRequest(
        question=_QUESTIONS.get(wanted.kind),
        days=days,
        period=period and when_of(period, year_end).value,
        amount=wanted.amount,
        currency=wanted.currency,
        accounts=accounts,
    )


def report_request(
    wanted: Wanted, accounts: tuple[str, ...], today: date, year_end: YearEnd
) -> ReportRequest:
    """`accounts` are those that its words for an account mean."""
    period, against = (
        own and when_of(own, year_end).value for own in (wanted.period, wanted.against)
    )
    if wanted.kind in _SECTIONS:
        return ReviewRequest(sections=_SECTIONS[wanted.kind], period=period, against=against)
    if wanted.kind == "tax":
        return TaxRequest(period=period, basis="cash" if wanted.is_cash_basis else "accrual")
    if wanted.kind == "unreconciled":
        return UnreconciledRequest(accounts=accounts)
    return _forecast(wanted, accounts, today, year_end)
