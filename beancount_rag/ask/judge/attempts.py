"""A candidate, run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from beancount_rag.ask.link.candidates import Candidate
from beancount_rag.ask.parse.kinds import unconverted
from beancount_rag.ask.parse.leaves import subject_of
from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.parts import last_step
from beancount_rag.query.result import Result
from beancount_rag.query.run import run
from beancount_rag.query.view import View, applied

#: The fields of a result that someone who asks each kind of question is after.
_ASKED_FOR = {
    "count": ("count", "rows"),
    "rank": ("name", "amounts"),
    "exists": ("yes", "evidence"),
    "find": ("evidence",),
    **dict.fromkeys(("first", "last"), ("date", "amounts", "name", "count")),
    **dict.fromkeys(("exceeds", "share"), ("percent", "yes")),
}
#: The field that holds the value of each column that is no figure.
_OF_COLUMNS = {
    **dict.fromkeys(("payee", "party", "account"), "name"),
    **dict.fromkeys(("date", "due"), "date"),
}
_HEADLINE = ("amounts", "count", "percent", "yes", "rows")


@dataclass(frozen=True)
class Attempt:
    """A reading with its result."""

    candidate: Candidate
    #: The query that ran, which is the candidate's under Fava's filters, and what those did.
    query: tree.Expression
    view_notes: Sequence[str]
    result: Result
    books: Books

    @property
    def absent(self) -> list[str]:
        """The words that the query needs and the ledger lacks."""
        return list(dict.fromkeys(self.result.log.absent))

    def _of_one_row(self) -> list[str]:
        """The fields that tell all of a result with a single name, day or row."""
        result, step = self.result, last_step(self.query, (tree.Aggregate, tree.Get))
        is_plain = isinstance(unconverted(self.query), tree.Query) and result.yes is None
        if step is None or len(result.rows) > 1 or not is_plain:
            return []
        is_picked = isinstance(step, tree.Aggregate) and step.measure in ("first", "last")
        value = step.value if isinstance(step, tree.Get) else step.of if is_picked else None
        if isinstance(value, tree.Column) and value.name in _OF_COLUMNS:
            return [_OF_COLUMNS[value.name]]
        if result.rows and result.amounts:
            return ["amounts"] if isinstance(step, tree.Get) else ["name", "amounts"]
        return []

    @cached_property
    def _asked_for(self) -> list[str]:
        top, result = last_step(self.query, tree.Top), self.result
        if own := self._of_one_row():
            return own
        if top and (top.count or top.within):
            return ["rows"]
        usual = _ASKED_FOR.get(self.candidate.kind, _HEADLINE)
        # Beside money, a count is only that of the entries, and rows only list them.
        is_listing = self.candidate.kind in ("unpaid", "recurring", "compare") and result.amounts
        beside = {"count"} if result.amounts and "date" not in usual else set()
        beside |= {"rows"} if is_listing and len(result.rows) < 3 else set()
        own = [
            name
            for name in usual
            if name not in beside and getattr(result, name) not in (None, [], ())
        ]
        return own or ["text"]

    @cached_property
    def _subject(self) -> tuple[object, ...]:
        parts = tree.walk(self.query)
        return self.candidate.kind, {
            own for own in parts if subject_of(own) or isinstance(own, tree.When)
        }

    def _value(self, name: str) -> object:
        if name == "rows":
            return sorted(
                f"{row.label} {row.amounts or row.count} {row.percent}" for row in self.result.rows
            )
        return getattr(self.result, name)

    def is_answered_by(self, other: Attempt) -> bool:
        """Whether someone who meant this reading would get what they asked for from the other."""
        mine, theirs = self.result, other.result
        if self.absent or other.absent:
            is_blank = not theirs.evidence and not any((theirs.amounts or {}).values())
            return bool(self.absent) and (is_blank or bool(other.absent))
        if not mine.evidence and not theirs.evidence:
            return self._subject == other._subject
        return all(
            mine.evidence.is_same(theirs.evidence, self.books)
            if name == "evidence"
            else self._value(name) == other._value(name)
            for name in self._asked_for
        )


def attempt(candidate: Candidate, context: Context, view: View) -> Attempt:
    """Runs a candidate's query under Fava's filters."""
    query, notes = applied(candidate.query, view)
    return Attempt(candidate, query, notes, run(query, context), context.books)
