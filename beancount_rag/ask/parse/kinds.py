"""What kind of question a query answers, in a word."""

from __future__ import annotations

from beancount_rag.query import tree
from beancount_rag.query.grouping import key_name
from beancount_rag.query.parts import last_step, selections
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.tree import Expression

_OF_SOURCES = {
    "invoices": "unpaid",
    "prices": "price",
    "budgets": "budget",
    **{name: name for name in ("recurring", "notes", "documents", "events")},
}
_OF_MEASURES = {"count": "count", "distinct": "count", "mean": "average", "median": "average"}
_OF_MEASURES |= {"first": "first", "last": "last", "min": "rank", "max": "rank"}
_GROUPS = {"party": "payee", "transaction": "entry", "fiscal_year": "fiscal year"}


def unconverted(node: Expression) -> Expression:
    """The tree inside any wrapper that only names a currency."""
    while isinstance(node, tree.Query) and not isinstance(node.source, str):
        if not all(isinstance(step, tree.Convert) for step in node.steps):
            break
        node = node.source
    return node


def _of_a_selection(node: Expression, source: str) -> str:
    step = last_step(node, (tree.Aggregate, tree.Top, tree.Check, tree.Get))
    match step:
        case tree.Top():
            return "rank"
        case tree.Check():
            return "exists"
        case tree.Get():
            return "field"
        case tree.Aggregate(measure, of, by, per):
            if per or measure != "sum":
                return "average" if per else _OF_MEASURES.get(measure, "total")
            if isinstance(of, tree.Column) and of.name in ("units", "cost", "gain"):
                return of.name
            return "breakdown" if by else "balance" if SOURCES[source].is_state else "total"
    return "find"


def kind_of(node: Expression) -> str:
    """Total, balance, rank, breakdown, compare and so on."""
    node, main = unconverted(node), next(selections(node), None)
    match node:
        case tree.Call("share"):
            return "share"
        case tree.Comparison():
            return "exceeds"
        case tree.Arithmetic("-", left) if kind_of(left) == "breakdown":
            return "why"
        case tree.Arithmetic("-") | tree.Sides() | tree.Call("growth"):
            return "compare"
    if main is None or main.source not in SOURCES or not isinstance(node, tree.Query):
        return "total"
    return _OF_SOURCES.get(str(main.source)) or _of_a_selection(node, str(main.source))


def group_of(node: Expression) -> str | None:
    """What a query's rows are: account, payee, entry, month and so on."""
    steps = (step for query in selections(node) for step in reversed(query.steps))
    keys = next((step.by for step in steps if isinstance(step, tree.Aggregate) and step.by), ())
    main = next(selections(node), None)
    if isinstance(unconverted(node), tree.Query) or kind_of(node) == "why":
        names = [*map(key_name, keys)] or [
            SOURCES[s].label for s in SOURCES if main and s == main.source
        ]
        return " / ".join(_GROUPS.get(name, name) for name in names) or None
    return None
