"""The few lines about the books that the empty page opens with. Each part is a query's answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

from beancount_rag.ask.answer import Answer
from beancount_rag.ledger.books import Books
from beancount_rag.text.money import spoken
from beancount_rag.text.phrasing import counted
from fava_ext.incognito import Mask
from fava_ext.responses import Json

Run = Callable[[str], Answer]
#: Books that end longer ago than this do not tell what is due.
_STALE_DAYS = 60
_RECURRING = (
    'recurring | where active and root = "expenses" and not with root = "income"'
    " and due in next 30 days | sort due"
)


class Part(NamedTuple):
    text: str
    query: str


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


def _due(run: Run) -> Iterator[Part]:
    answer = run(_RECURRING)
    if answer.status == "answered" and answer.rows:
        payments = counted(len(answer.rows), "recurring payment")
        first = f"{answer.rows[0].label} around {answer.date}"
        yield Part(f"{payments}{', first' if answer.rows[1:] else ':'} {first}", _RECURRING)


def lines(run: Run, books: Books, today: date, mask: Mask) -> list[Json]:
    """Only those that have something to say."""
    owed = {
        words: f'invoices | where role = "{role}" and unpaid | get outstanding'
        for words, role in (("{} to receive", "receivable"), ("{} to pay", "payable"))
    }
    is_kept = (today - books.last_day(today)).days <= _STALE_DAYS
    found = [
        _month(run, books, today),
        ("Cash", [*_totals(run, {"{}": 'balances | where role = "cash" | sum by account'})]),
        ("Expected in 30 days", [*_due(run)] if is_kept else []),
        ("Unpaid", [*_totals(run, owed)]),
    ]
    return [
        {"title": title, "parts": [{"text": mask(text), "query": query} for text, query in parts]}
        for title, parts in found
        if parts
    ]
