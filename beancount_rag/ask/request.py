"""A question with its circumstances, and the refusal to attempt one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from beancount_rag.ask.correction import Correction
from beancount_rag.query.json_form import to_json
from beancount_rag.query.tree import Expression
from beancount_rag.query.view import View
from router.paths import Route


class DeclinedError(Exception):
    """No attempt is made. The message says why."""


@dataclass(frozen=True)
class Request:
    """A question, with all that bears on how it is read."""

    question: str
    today: date
    history: Sequence[str] = ()
    view: View = field(default_factory=View)
    correction: Correction | None = None
    #: Takes the router's place.
    route: Route | None = None
    #: How earlier questions were corrected, by their index in `history`.
    earlier: Mapping[int, Correction] = field(default_factory=dict)

    @classmethod
    def of_query(cls, query: Expression, today: date, view: View | None = None) -> Request:
        """The request to run a query, without any question."""
        return cls("", today, view=view or View(), correction=Correction(query=to_json(query)))
