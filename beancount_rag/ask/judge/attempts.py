"""A candidate, run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from beancount_rag.ask.link.candidates import Candidate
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
    "rank": ("name",),
    "exists": ("yes", "evidence"),
    "find": ("evidence",),
    **dict.fromkeys(("first", "last"), ("date", "amounts")),
    **dict.fromkeys(
        ("total", "balance", "breakdown", "average", "units", "cost", "gain"), ("amounts", "rows")
    ),
    **dict.fromkeys(
        ("compare", "exceeds", "change", "share", "why"), ("amounts", "percent", "yes", "count")
    ),
}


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

    def _asked_for(self) -> tuple[str, ...]:
        top = last_step(self.query, tree.Top)
        usual = _ASKED_FOR.get(self.candidate.kind, ("amounts", "percent", "yes", "name", "rows"))
        return ("rows",) if top and top.count else usual

    def is_answered_by(self, other: Attempt) -> bool:
        """Whether someone who meant this reading would get what they asked for from the other."""
        mine, theirs = self.result, other.result
        if self.absent or other.absent:
            return (
                bool(self.absent)
                and not theirs.evidence
                and not any((theirs.amounts or {}).values())
            )
        if not mine.evidence and not theirs.evidence:
            return self.candidate.said.topic == other.candidate.said.topic
        for name in self._asked_for():
            wanted, got = getattr(mine, name), getattr(theirs, name)
            if name == "evidence":
                wanted, got = True, mine.evidence.is_same(theirs.evidence, self.books)
            elif name == "rows":
                wanted, got = ([(row.label, row.amounts) for row in rows] for rows in (wanted, got))
            if wanted not in (None, [], got):
                return False
        return True


def attempt(candidate: Candidate, context: Context, view: View) -> Attempt:
    """Runs a candidate's query under Fava's filters."""
    query, notes = applied(candidate.query, view)
    return Attempt(candidate, query, notes, run(query, context), context.books)
