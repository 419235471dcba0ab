"""Plans as sentences, so that people can see how their question was read."""

from __future__ import annotations

from collections.abc import Sequence

from beancount_rag.ledger.books import Books
from beancount_rag.planning.plan import Aggregate, Bind, Compare, Pick, Plan, Rank, Report, Select
from router.query import Bounds, Condition

_MEASURES = {"units": "units held", "cost": "cost basis", "gain": "unrealised gain"}
_PICKS = {
    "first": "the first transaction",
    "last": "the latest transaction",
    "largest": "the largest transaction",
    "exists": "whether there is a transaction",
    "find": "the transactions",
}
_COMPARISONS = {
    "difference": "{} compared with {}",
    "more": "whether {} is more than {}",
    "less": "whether {} is less than {}",
    "share": "{} as a share of {}",
    "why": "what sets {} apart from {}",
}
_SUBJECTS = {
    "price": "the latest price",
    "unpaid": "unsettled invoices and bills",
    "budget": "the budget",
    "budget-left": "what is left of the budget",
    "budget-check": "spending against the budget",
    "recurring": "recurring payments",
    "repriced": "price changes of recurring payments",
    "due": "the next recurring payments",
    "field": "the metadata",
}
_OPERATORS = {">": "over", ">=": "at least", "<": "under", "<=": "at most"}


def listed(names: Sequence[str], most: int = 4) -> str:
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _condition(condition: Condition, books: Books) -> str:
    names = sorted(map(str, condition.keys))
    match condition.source:
        case "accounts":
            accounts = listed(books.abridged(names))
            text = f"booked against {accounts}" if condition.counterpart else f"in {accounts}"
        case "payees":
            text = f"with payee {listed(names)}"
        case "tags":
            text = f"tagged {listed([f'#{name}' for name in names])}"
        case "links":
            text = f"linked {listed([f'^{name}' for name in names])}"
        case "commodities":
            text = f"in {listed(names)}"
        case "metadata":
            text = f"with {listed(names)}"
        case _:
            text = f"matching “{condition.words}”"
    return f"not {text}" if condition.negated else text


def _bounds(bounds: Bounds) -> str:
    if bounds.exact:
        return f"of exactly {bounds.low:f}"
    return " and ".join(f"{_OPERATORS[op]} {limit:f}" for op, limit in bounds.comparisons())


def describe_topic(select: Select, books: Books) -> str:
    """Everything about a selection but its period. Whole roots go without saying."""
    accounts = books.abridged(select.accounts)
    parts = [f"in {listed(accounts)}"] if any(":" in name for name in accounts) else []
    parts += [_condition(condition, books) for condition in select.conditions if condition.words]
    if select.bounds:
        parts.append(_bounds(select.bounds))
    return " ".join(parts)


def describe_select(head: str, select: Select, books: Books) -> str:
    return " ".join(filter(None, [head, describe_topic(select, books), str(select.period)]))


def _aggregate(plan: Aggregate, books: Books) -> str:
    noun = plan.select.noun
    group = "transaction" if plan.group == "entry" else plan.group
    if plan.measure == "average":
        return describe_select(f"average {noun} per {group}", plan.select, books)
    head = "number of transactions" if plan.measure == "count" else _MEASURES.get(plan.measure, noun)
    return describe_select(f"{head} by {group}" if group else head, plan.select, books)


def describe(plan: Plan, books: Books) -> str:
    match plan:
        case Aggregate():
            return _aggregate(plan, books)
        case Rank():
            end = f"{'lowest' if plan.lowest else 'highest'} {plan.limit or ''}".strip()
            return f"the {end} {_aggregate(plan.of, books)}"
        case Pick():
            return describe_select(_PICKS[plan.which], plan.select, books)
        case Compare():
            sides = _aggregate(plan.left, books), _aggregate(plan.right, books)
            return _COMPARISONS[plan.how].format(*sides)
        case Report():
            head = _SUBJECTS.get(plan.subject, plan.subject)
            detailed = f"{head} ({plan.detail})" if plan.detail else head
            return describe_select(detailed, plan.select, books)
        case Bind():
            then = describe(plan.then, books).removesuffix(" over all time")
            how = plan.passes if plan.passes in ("after", "before") else f"for the {plan.passes} of"
            return f"{then}, {how} {describe(plan.anchor, books)}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
