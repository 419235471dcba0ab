"""How a report is asked for. Periods are written as in a query: 2025-12, FY2025, last month."""

from __future__ import annotations

from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from beancount_rag.errors import ReportError


class _Request(
    Struct, frozen=True, tag_field="report", omit_defaults=True, forbid_unknown_fields=True
):
    #: The keys of the sections to show. None of them means all.
    sections: tuple[str, ...] = ()


class ReviewRequest(_Request, tag="review", frozen=True):
    """The period in review. Its section `statement` alone is an income statement."""

    #: By default Fava's time filter, or else the latest month of the books that is over.
    period: str | None = None
    #: By default the period before, and the same one a year earlier.
    against: str | None = None
    #: How many levels of accounts to show. By default as many as fit a page.
    depth: Annotated[int, Meta(ge=1, le=20)] | None = None


class TaxRequest(_Request, tag="tax", frozen=True):
    """Tax time."""

    #: 2025, FY2025 or a range of days. By default Fava's time filter, or else the last year.
    period: str | None = None
    basis: Literal["accrual", "cash"] = "accrual"
    #: Accounts, and tags with their #. By default what the user has taught as "deductible".
    deductible: tuple[str, ...] = ()


class ForecastRequest(_Request, tag="forecast", frozen=True):
    """The months ahead: an estimate of cash by day, with its assumptions."""

    #: What the summary answers: what is due, how long the money lasts, when it is lowest, whether
    #: `amount` can be spent, or what the balance will be. By default a little of each.
    question: Literal["due", "runway", "lowest", "afford", "balance"] | None = None
    #: How far to look. By default 30 days for what is due, two years for the runway, or else 90.
    days: Annotated[int, Meta(ge=1, le=730)] | None = None
    #: A day or a period, in place of `days`. An amount is spent on its first day, and a balance is
    #: taken on its last.
    period: str | None = None
    #: What is to be afforded, and its currency if that is not the forecast's.
    amount: Decimal | None = None
    currency: str | None = None
    #: The accounts to forecast together, each with its children. By default all cash.
    accounts: tuple[str, ...] = ()
    #: The keys of assumptions to leave out, and of those left out by default to count after all.
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    #: By key, the amount to assume instead, and the day on which to expect it or have it begin.
    change: tuple[tuple[str, Decimal], ...] = ()
    move: tuple[tuple[str, date], ...] = ()


class UnreconciledRequest(_Request, tag="unreconciled", frozen=True):
    """The entries that no balance assertion covers."""

    #: Each with its children. By default those that get statements.
    accounts: tuple[str, ...] = ()


ReportRequest = ReviewRequest | TaxRequest | ForecastRequest | UnreconciledRequest


def request_json(request: ReportRequest) -> dict[str, Any]:
    """Plain values for `json.dumps`."""
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(request))
    return plain


def read_request(given: object) -> ReportRequest:
    """The request in a JSON text, or in the values that one was decoded to."""
    try:
        request: ReportRequest = (
            msgspec.json.decode(given, type=ReportRequest)
            if isinstance(given, str)
            else msgspec.convert(given, ReportRequest)
        )
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ReportError(f"The request for a report is not valid: {error}.") from error
    return request
