"""What was wanted, as the request that a report takes."""

from __future__ import annotations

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


def _forecast(wanted: Wanted, accounts: tuple[str, ...], year_end: YearEnd) -> ForecastRequest:
    period = wanted.period
    if period and wanted.kind == "afford" and not period.first:
        period = Period(period.last, period.last)  # "by June" is spent at its end
    return ForecastRequest(
        question=_QUESTIONS.get(wanted.kind),
        period=when_of(period, year_end).value if period else None,
        amount=wanted.amount,
        currency=wanted.currency,
        accounts=accounts,
    )


def report_request(wanted: Wanted, accounts: tuple[str, ...], year_end: YearEnd) -> ReportRequest:
    """The request for a report. `accounts` are those that its words for an account mean."""
    period, against = (
        when_of(own, year_end).value if own else None for own in (wanted.period, wanted.against)
    )
    if wanted.kind in _SECTIONS:
        return ReviewRequest(sections=_SECTIONS[wanted.kind], period=period, against=against)
    if wanted.kind == "tax":
        return TaxRequest(period=period, basis="cash" if wanted.is_cash_basis else "accrual")
    if wanted.kind == "unreconciled":
        return UnreconciledRequest(accounts=accounts)
    return _forecast(wanted, accounts, year_end)
