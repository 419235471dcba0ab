"""The few lines about the books that the empty page opens with."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

from beancount_rag.ask.answer import Answer
from beancount_rag.ledger.books import Books
from beancount_rag.reports.forecast.answers import rounded
from beancount_rag.text.money import spoken
from beancount_rag.text.phrasing import counted
from fava_ext.incognito import Mask
from fava_ext.responses import Json

Run = Callable[[str], Answer]
#: Books that end longer ago than this do not tell what is due.
_STALE_DAYS = 60
_DUE = "What is due in the next 30 days?"


class Part(NamedTuple):
    """Some words, and the query or the question that they open."""

    text: str
    query: str | None = None
    q: str | None = None


def _totals(run: Run, queries: dict[str, str]) -> Iterator[Part]:
    """A doubtful figure is for the page that explains its doubt."""
    for words, query in queries.items():
        answer = run(query)
        if answer.status == "answered" and answer.amounts and any(answer.amounts.values()):
            yield Part(words.format(spoken(answer.amounts)), query)


def _month(run: Run, books: Books, today: date) -> tuple[str, list[Part]]:
    """This month, or the last one that the books tell of."""
    last = books.last_day(today)
    is_now = (last.year, last.month) == (today.year, today.month)
    period = "this month" if is_now else last.isoformat()[:7]
    sides = {"{} earned": "income", "{} spent": "spending"}
    queries = {words: f"{source} in {period} | sum by account" for words, source in sides.items()}
    title = f"{last:%B} so far" if is_now else f"{last:%B %Y}, the last month booked"
    return title, [*_totals(run, queries)]


def _due(ask: Run) -> Iterator[Part]:
    """The forecast's, whose payments each open to the entries that they rest on."""
    answer = ask(_DUE)
    if answer.status != "declined" and answer.amounts and isinstance(answer.count, int):
        about = spoken({unit: rounded(number) for unit, number in answer.amounts.items()})
        payments = counted(answer.count, "payment")
        yield from [Part(f"about {about} to go out, in {payments}", q=_DUE)] * (answer.count > 0)


def lines(run: Run, ask: Run, books: Books, today: date, mask: Mask) -> list[Json]:
    """The lines that have something to say. `run` takes a query, and `ask` a question."""
    owed = {
        words: f'invoices | where role = "{role}" and unpaid | get outstanding'
        for words, role in (("{} to receive", "receivable"), ("{} to pay", "payable"))
    }
    is_kept = (today - books.last_day(today)).days <= _STALE_DAYS
    found = [
        _month(run, books, today),
        ("Cash", [*_totals(run, {"{}": 'balances | where role = "cash" | sum by account'})]),
        ("Expected in 30 days", [*_due(ask)] if is_kept else []),
        ("Unpaid", [*_totals(run, owed)]),
    ]
    return [
        {"title": title, "parts": [part._replace(text=mask(part.text))._asdict() for part in parts]}
        for title, parts in found
        if parts
    ]
