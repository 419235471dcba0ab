"""A question as the page's URL states it. People keep and share these, so the names are stable."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from urllib.parse import parse_qsl

from werkzeug.datastructures import MultiDict

from beancount_rag.errors import CorrectionError
from beancount_rag.text.periods import Period


@dataclass(frozen=True)
class Corrected:
    """How the user has corrected a question's reading."""

    #: The key of the reading that the user picked.
    reading: str | None = None
    accounts: tuple[str, ...] = ()
    period: Period | None = None
    #: A whole query, as text or as JSON.
    query: str | None = None

    @classmethod
    def from_args(cls, args: MultiDict[str, str]) -> Corrected | None:
        """The correction in a URL's arguments, if there is one."""
        reading, period = args.get("reading") or None, args.get("period")
        accounts = tuple(filter(None, args.getlist("accounts")))
        query = args.get("query", "").strip() or None
        if not (reading or accounts or period or query):
            return None
        return cls(reading, accounts, _period(period) if period else None, query)


@dataclass(frozen=True)
class Asked:
    """A question, with those before it and the corrections of each."""

    question: str
    history: tuple[str, ...]
    corrected: Corrected | None
    #: How earlier questions were corrected, by their index in `history`.
    earlier: Mapping[int, Corrected]

    @classmethod
    def from_args(cls, args: MultiDict[str, str]) -> Asked:
        """The question in a URL's arguments."""
        queries = (MultiDict(parse_qsl(query)) for query in args.getlist("after_as"))
        earlier = {i: fix for i, fix in enumerate(map(Corrected.from_args, queries)) if fix}
        history = tuple(args.getlist("after"))
        return cls(args.get("q", ""), history, Corrected.from_args(args), earlier)


def _period(text: str) -> Period:
    try:
        first, last = (date.fromisoformat(day) if day else None for day in text.split(".."))
    except ValueError as error:
        raise CorrectionError(f"“{text}” is not a period like 2025-01-01..2025-03-31.") from error
    return Period(first, last)
