"""The figure in a forecast's summary, for programs."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from beancount_rag.reports.forecast.answers import Answers, rounded
from beancount_rag.reports.forecast.due import Due
from beancount_rag.reports.forecast.movements import ZERO
from beancount_rag.reports.report import Figure, Headline

_DAYS_A_MONTH = Decimal("30.44")


def _on(place: int, answers: Answers) -> Figure:
    own = answers.projection
    return Figure(amounts={answers.currency: rounded(own.line[place])}, date=own.day(place))


def estimated(question: str | None, answers: Answers, *, is_spending: bool) -> Headline:
    """The balance and its day, or for the runway its months and its end.

    An amount that looks possible but tight has no yes or no.
    """
    own, horizon = answers.projection, answers.horizon
    if is_spending:
        place = own.lowest(horizon.first, horizon.end)
        is_safe = min(own.low[own.place(horizon.first) :]) >= 0
        return Headline(_on(place, answers), False if own.line[place] < 0 else is_safe or None)
    if question == "lowest":
        return Headline(_on(own.lowest(horizon.first, horizon.last), answers))
    if question != "runway":
        return Headline(_on(own.place(horizon.last), answers))
    if not (out := own.below_zero(own.line, horizon.now, horizon.last)):
        return Headline(Figure())
    months = round((out - horizon.now).days / _DAYS_A_MONTH, 1)
    return Headline(Figure(count=months, date=out))


def going_out(dues: Sequence[Due], currency: str) -> Headline:
    """What is expected to be paid from cash, and in how many payments."""
    amounts = [-due.amount for due in dues if due.is_cash and due.amount < 0]
    return Headline(Figure(amounts={currency: sum(amounts, ZERO)}, count=len(amounts)))
