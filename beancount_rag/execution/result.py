"""What carrying out a plan yields."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from beancount_rag.text.money import Amounts


@dataclass(frozen=True)
class Row:
    """One line of a breakdown, ranking or trend."""

    label: str
    amounts: Amounts
    count: int | None = None
    date: datetime.date | None = None


@dataclass(frozen=True)
class Result:
    text: str
    amounts: Amounts | None = None
    count: int | None = None
    percent: Decimal | None = None
    date: datetime.date | None = None
    yes: bool | None = None
    name: str | None = None
    rows: Sequence[Row] = ()
    #: The Beancount entries behind it, best first.
    evidence: Sequence[Any] = ()
    #: What each earlier step of a plan found.
    steps: Sequence[str] = ()
