"""First questions to offer, made from the ledger's own accounts, payees, tags and dates."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ledger.books import Books, Root
from beancount_rag.ledger.legs import Leg

if TYPE_CHECKING:
    from beancount_rag.ask.answer import Interpretation

MAX_STARTERS = 8
#: Names tried for one kind of question before it is left out.
_TRIES = 3
#: A year with fewer months than this makes a poor trend, so the one before is used.
_LEAST_MONTHS = 3
_LONGEST_NAME = 40


@dataclass(frozen=True)
class Starter:
    """A question to offer, and the test of its reading."""

    question: str
    #: Whether a reading is the one that the question was written to get.
    is_meant: Callable[[Interpretation], bool]


def _commonest(names: Iterable[str | None]) -> list[str]:
    counts = Counter(name for name in names if name and len(name) <= _LONGEST_NAME)
    return [name for name, _ in counts.most_common(_TRIES)]


def _spoken(account: str) -> str:
    """Expenses:Food:EatingOut is "Eating Out"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-+", " ", account.rpartition(":")[2])


def _year(legs: Sequence[Leg]) -> int:
    """The latest year that has enough in it. Naming it keeps a starter good as time passes."""
    months = Counter(year for year, _ in {(leg.date.year, leg.date.month) for leg in legs})
    return max([year for year, count in months.items() if count >= _LEAST_MONTHS] or months)


def _plain(question: str, measure: str, group: str | None = None) -> list[Starter]:
    return [Starter(question, lambda reading: (reading.measure, reading.group) == (measure, group))]


def _about(template: str, source: str, measure: str, names: Iterable[str | None]) -> list[Starter]:
    def starter(name: str) -> Starter:
        return Starter(
            template.format(_spoken(name) if source == "accounts" else name),
            lambda reading: reading.measure == measure and name in getattr(reading, source),
        )

    return [starter(name) for name in _commonest(names)]


def _kinds(books: Books, today: date) -> Iterator[list[Starter]]:
    """Each kind of question, with its alternatives."""
    past = [leg for leg in books.legs if leg.date <= today]
    if not past:
        return
    year = _year(past)

    def legs(root: Root) -> list[Leg]:
        return [leg for leg in past if leg.date.year == year and books.root(leg.account) == root]

    spent = legs("expenses")
    accounts = (leg.account for leg in spent)
    yield _about(f"How much did I spend on {{}} in {year}?", "accounts", "total", accounts)
    yield _plain(f"Show my spending by month in {year}", "breakdown", "month")
    yield _plain(f"Break down my spending by category in {year}", "breakdown", "account")
    payees = (leg.transaction.payee for leg in spent)
    yield _about("When did I last pay {}?", "payees", "last", payees)
    tags = (tag for leg in spent for tag in sorted(leg.transaction.tags or ()))
    yield _about("How much did I spend on #{}?", "tags", "total", tags)
    yield _plain("What is my net worth?", "balance")
    if past[0].date.year < year:
        yield _plain(f"Compare my spending in {year} with {year - 1}", "compare")
    yield _plain(f"What were my 5 largest expenses in {year}?", "rank", "entry")
    held = (leg.account for leg in legs("assets"))
    yield _about("What is the balance of {}?", "accounts", "balance", held)
    yield _plain(f"What was my income in {year}?", "total")


def starter_questions(pipeline: Pipeline, today: date) -> list[str]:
    """Each has been asked, and was read as meant and answered, with entries to show."""

    def works(starter: Starter) -> bool:
        answer = pipeline.answer(Request(starter.question, today))
        is_answered = answer.status == "answered" and bool(answer.entries)
        return is_answered and answer.reading is not None and starter.is_meant(answer.reading)

    questions: list[str] = []
    for alternatives in _kinds(pipeline.snapshot.books, today):
        if len(questions) < MAX_STARTERS and (found := next(filter(works, alternatives), None)):
            questions.append(found.question)
    return questions
