"""What running a query yields."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from beancount_rag.query.context import Log
from beancount_rag.query.evidence import Evidence
from beancount_rag.text.money import Amounts


@dataclass(frozen=True)
class Row:
    """One line of a breakdown, ranking, trend or list."""

    label: str
    amounts: Amounts
    #: Its figure if that is a number, or else the number of its transactions.
    count: int | Decimal | None = None
    date: datetime.date | None = None
    percent: Decimal | None = None
    #: Its figure, if that is a name or a text.
    text: str | None = None
    #: By their labels, the two figures that its own comes of: two months, or income and expenses.
    sides: Mapping[str, Amounts] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    """The headline in every form that applies, the rows, and the entries behind them."""

    text: str
    amounts: Amounts | None = None
    count: int | Decimal | None = None
    percent: Decimal | None = None
    date: datetime.date | None = None
    yes: bool | None = None
    name: str | None = None
    rows: Sequence[Row] = ()
    evidence: Evidence = field(default_factory=Evidence)
    #: What each inner query found, and then the whole.
    steps: Sequence[str] = ()
    log: Log = field(default_factory=Log)
