"""An answer, and its JSON."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from beancount_rag.query.result import Row
from beancount_rag.reflection import Citation, Json, Reflection, Status
from beancount_rag.text.money import Amounts
from router.mql import Mql
from router.paths import Route

if TYPE_CHECKING:
    from beancount_rag.ask.brief import Brief

#: Entries and rows in one answer. `entry_count` tells how many entries there are in all.
MAX_ENTRIES, MAX_ROWS = 200, 1000
#: How the note ends that tells of that limit. Whatever gives all the rows leaves it out.
ROWS_CUT = " rows are shown."


@dataclass(frozen=True)
class Sentence:
    """One sentence of the answer to an open question, with its reflection tokens."""

    text: str
    entries: Sequence[Citation]
    entry_count: int
    is_rel: float
    is_sup: str
    is_use: int


@dataclass(frozen=True)
class Interpretation:
    """How a question was read."""

    text: str
    measure: str
    #: What the rows are, if there are any: account, payee, entry, month and so on.
    group: str | None
    accounts: Sequence[str]
    payees: Sequence[str]
    tags: Sequence[str]
    first: datetime.date | None
    last: datetime.date | None
    #: The question's own words for its topic, where it has exactly one.
    phrase: str | None
    #: The query in its text form, before any of Fava's filters.
    query: str = ""


@dataclass(frozen=True)
class Clarification:
    """A short question to the user, and by number the label of each reading that answers it."""

    question: str
    options: Mapping[int, str]


@dataclass(frozen=True)
class Answer:
    """What a question or a query gets: the figure, its reading, its rows and its entries."""

    status: Status
    text: str
    reflection: Reflection
    reading: Interpretation | None = None
    #: The tree that ran, as JSON.
    query: Json | None = None
    amounts: Amounts | None = None
    count: int | Decimal | None = None
    percent: Decimal | None = None
    date: datetime.date | None = None
    yes: bool | None = None
    name: str | None = None
    rows: Sequence[Row] = ()
    entries: Sequence[Citation] = ()
    entry_count: int = 0
    route: Route | None = None
    #: The pipeline of the main selection, in Extended JSON.
    mql: Mql | None = None
    bql: str | None = None
    #: How the figures of that query differ from the answer's, if they do.
    bql_differs: str | None = None
    #: What each step of a question with several found.
    steps: Sequence[str] = ()
    #: Conversions, filters and gaps that bear on the figure.
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    #: The best readings, by the number under which each can be chosen.
    readings: Mapping[int, Interpretation] = field(default_factory=dict)
    clarification: Clarification | None = None
    #: Words of the question that bear on the answer and have no place in its query.
    unused: Sequence[str] = ()
    #: The number of the reading shown, and by number a name for each that holds on other days.
    choice: int = 0
    reading_keys: Sequence[str] = ()
    #: Whether it takes something from the questions before it.
    follows: bool = False
    #: The nearest names, where the topic is not in the ledger.
    nearest: Sequence[str] = ()
    #: Who read the question: the user does by a written query, a correction or a confirmation.
    read_by: Literal["parser", "llm", "user"] = "parser"
    #: Whether it was taken for a request for a report, or one that needs tax law. It then has no
    #: other reading, for an LLM or the review queue to find.
    is_request: bool = False
    #: The name of the LLM that read it, or why one that was asked gave no reading.
    llm_model: str | None = None
    llm_error: str | None = None
    ms: float = 0.0
    #: For an open question, a few sentences about its entries.
    prose: Sequence[Sentence] = ()
    #: What they are still to be written from.
    brief: Brief | None = field(default=None, repr=False, compare=False)

    #: Gives all the rows and entries, past the limits on those above.
    whole: Callable[[], tuple[Sequence[Row], Sequence[Citation]]] | None = field(
        default=None, repr=False, compare=False
    )

    def to_json(self) -> Json:
        """Plain values for `json.dumps`. Money is a decimal string, never a float."""
        return {
            "status": self.status,
            "text": self.text,
            "reading": _reading(self.reading) if self.reading else None,
            "read_by": self.read_by,
            "llm_model": self.llm_model,
            "llm_error": self.llm_error,
            "query": self.query,
            "amounts": _amounts(self.amounts) if self.amounts is not None else None,
            "count": _count(self.count),
            "percent": None if self.percent is None else f"{self.percent:f}",
            "date": _day(self.date),
            "yes": self.yes,
            "name": self.name,
            "rows": [
                {
                    "label": r.label,
                    "amounts": _amounts(r.amounts),
                    "count": _count(r.count),
                    "percent": None if r.percent is None else f"{r.percent:f}",
                    "text": r.text,
                    "date": _day(r.date),
                    "sides": {label: _amounts(own) for label, own in r.sides.items()},
                }
                for r in self.rows
            ],
            "entries": [*map(entry_json, self.entries)],
            "entry_count": self.entry_count,
            "prose": [
                vars(sentence)
                | {
                    "entries": [
                        {"filename": c.filename, "lineno": c.lineno} for c in sentence.entries
                    ]
                }
                for sentence in self.prose
            ],
            "reflection": dict(vars(self.reflection)),
            "route": self.route._asdict() if self.route else None,
            "mql": self.mql.stages if self.mql else None,
            "mql_collection": self.mql.collection if self.mql else None,
            "bql": self.bql,
            "bql_differs": self.bql_differs,
            "steps": list(self.steps),
            "notes": list(self.notes),
            "warnings": list(self.warnings),
            "readings": [{"choice": choice} | _reading(r) for choice, r in self.readings.items()],
            "clarification": self.clarification and _clarification(self.clarification),
            "unused": list(self.unused),
            "nearest": list(self.nearest),
            "report": None,
            "ms": round(self.ms, 1),
        }


def declined(text: str) -> Answer:
    """An answer that only says why there is none."""
    return Answer("declined", text, Reflection(False, None, "none", 1))


def doubted(answer: Answer, note: str) -> Answer:
    """The same answer, flagged for the reason in `note`."""
    if answer.status == "declined":
        return replace(answer, notes=[*answer.notes, note])
    reflection = replace(answer.reflection, is_use=min(answer.reflection.is_use, 3))
    return replace(answer, status="flagged", reflection=reflection, notes=[*answer.notes, note])


def _amounts(amounts: Amounts) -> dict[str, str]:
    return {currency: f"{number:f}" for currency, number in amounts.items()}


def _clarification(asked: Clarification) -> Json:
    options = [{"choice": choice, "label": label} for choice, label in asked.options.items()]
    return {"question": asked.question, "options": options}


def _count(count: int | Decimal | None) -> int | float | None:
    """A number of months may have a fraction. It is no money, so JSON's own numbers will do."""
    return float(count) if isinstance(count, Decimal) else count


def entry_json(citation: Citation) -> Json:
    """A cited entry as plain values."""
    entry = citation.entry
    postings = [
        {"account": p.account, "number": f"{p.units.number:f}", "currency": p.units.currency}
        for p in citation.postings
    ]
    return {
        "filename": citation.filename,
        "lineno": citation.lineno,
        "is_rel": citation.is_rel,
        "date": _day(entry.date),
        "payee": getattr(entry, "payee", None),
        "narration": getattr(entry, "narration", None),
        "postings": postings,
    }


def _day(day: datetime.date | None) -> str | None:
    return day.isoformat() if day else None


def _reading(reading: Interpretation) -> Json:
    return {
        "text": reading.text,
        "measure": reading.measure,
        "group": reading.group,
        "accounts": list(reading.accounts),
        "payees": list(reading.payees),
        "tags": list(reading.tags),
        "period": {"first": _day(reading.first), "last": _day(reading.last)},
        "phrase": reading.phrase,
        "query": reading.query,
    }
