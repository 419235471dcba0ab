"""A question as the page's URL states it. People keep and share these, so the names are stable."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from werkzeug.datastructures import MultiDict

from beancount_rag.errors import CorrectionError
from beancount_rag.periods import Period


@dataclass(frozen=True)
class Asked:
    question: str
    history: tuple[str, ...]
    #: The key of the reading that the user picked.
    reading: str | None
    accounts: tuple[str, ...]
    period: Period | None

    @classmethod
    def from_args(cls, args: MultiDict[str, str]) -> Asked:
        period = args.get("period")
        return cls(
            args.get("q", ""),
            tuple(args.getlist("after")),
            args.get("reading") or None,
            tuple(filter(None, args.getlist("accounts"))),
            _period(period) if period else None,
        )


def _period(text: str) -> Period:
    try:
        first, last = (date.fromisoformat(day) if day else None for day in text.split(".."))
    except ValueError as error:
        raise CorrectionError(f"“{text}” is not a period like 2025-01-01..2025-03-31.") from error
    return Period(first, last)
