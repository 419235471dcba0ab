"""A candidate, carried out."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal

from beancount_rag.execution.evidence import are_same
from beancount_rag.execution.execute import execute
from beancount_rag.execution.result import Result
from beancount_rag.execution.run import Run
from beancount_rag.planning.candidates import Candidate, Planner
from beancount_rag.planning.plan import Aggregate, Compare, Pick, Plan, Rank


@dataclass(frozen=True)
class Attempt:
    candidate: Candidate
    #: The plan with any earlier step filled in.
    plan: Plan
    result: Result
    run: Run

    @property
    def absent(self) -> list[str]:
        """The words that the plan needs and the ledger lacks."""
        intent = self.candidate.intent
        needed = (*intent.topic, *intent.paid, *intent.versus, *intent.anchor)
        reads_words = intent.kind in ("notes", "documents", "events")
        return [c.words for c in needed if not c.keys and not reads_words]

    def _asked_for(self) -> tuple[str, ...]:
        match self.plan:
            case Aggregate(measure="count"):
                return "count", "rows"
            case Aggregate():
                return "amounts", "rows"
            case Rank():
                return ("rows",) if self.plan.limit else ("name",)
            case Pick(which="exists"):
                return "yes", "evidence"
            case Pick(which="find"):
                return ("evidence",)
            case Pick():
                return "date", "amounts"
            case Compare():
                return "amounts", "percent", "yes", "count"
        return "amounts", "percent", "yes", "name", "rows"

    def is_answered_by(self, other: Attempt) -> bool:
        """Whether someone who meant this reading would get what they asked for from the other."""
        if self.absent or other.absent:
            return bool(self.absent) and _is_blank(other.result)
        mine, theirs = self.result, other.result
        if not mine.evidence and not theirs.evidence:
            return self.candidate.intent.topic == other.candidate.intent.topic
        for name in self._asked_for():
            wanted, got = getattr(mine, name), getattr(theirs, name)
            if name == "evidence":
                wanted, got = True, are_same(mine.evidence, theirs.evidence)
            elif name == "rows":
                wanted, got = ([(row.label, row.amounts) for row in rows] for rows in (wanted, got))
            if wanted not in (None, [], got):
                return False
        return True


def _is_blank(result: Result) -> bool:
    return not result.evidence and not any((result.amounts or {"": Decimal(0)}).values())


def attempt(candidate: Candidate, planner: Planner) -> Attempt:
    snapshot = planner.understanding.linker.snapshot
    run = Run(
        snapshot.books,
        snapshot.mirror,
        planner.today,
        candidate.intent.currency or planner.view.conversion,
        snapshot.names.spellings,
        {entry: score for link in candidate.links for entry, score in link.relevance.items()},
        planner.tallies,
    )
    return Attempt(candidate, *execute(candidate.plan, run), run)
