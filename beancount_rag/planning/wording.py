"""Plans as sentences, so that people can see how their question was read."""

from __future__ import annotations

from beancount_rag.ledger.books import Books
from beancount_rag.planning.plan import (
    ALL_TIME,
    HELD,
    TIME_GROUPS,
    Aggregate,
    Bind,
    Compare,
    Pick,
    Plan,
    Rank,
    Report,
    Select,
)
from beancount_rag.text.phrasing import counted, joined, listed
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
_SIDES = {"money in": "into", "money out": "out of"}
_PREPOSITIONS = {
    "spending": "on",
    "income": "from",
    "money in": "to",
    "money out": "of",
    "balance": "of",
    "amount owed": "on",
}
_OPERATORS = {">": "over", ">=": "at least", "<": "under", "<=": "at most"}


def _condition(condition: Condition, books: Books) -> str:
    names = sorted(str(key).strip() or "(none)" for key in condition.keys)
    match condition.source if names else None:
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
    if not condition.negated:
        return text
    return text.replace("with", "without", 1) if text.startswith("with ") else f"not {text}"


def _bounds(bounds: Bounds) -> str:
    if bounds.exact:
        return f"of exactly {bounds.low:f}"
    return " and ".join(f"{_OPERATORS[op]} {limit:f}" for op, limit in bounds.comparisons())


def describe_topic(select: Select, books: Books, *, roots: bool = False) -> str:
    """Everything about a selection but its period. Whole roots are named only with `roots`."""
    accounts = books.abridged(select.accounts)
    said = [condition for condition in select.conditions if condition.words]
    parts = [_condition(condition, books) for condition in said]
    implied = not roots or len(select.accounts) == len(books.accounts)
    if any(":" in name for name in accounts) or (accounts and not implied):
        preposition = (_SIDES if roots else _PREPOSITIONS).get(select.noun, "in")
        parts.insert(0, f"{preposition} {listed(accounts)}")
    return joined(*parts, _bounds(select.bounds) if select.bounds else "")


def describe_entries(head: str, select: Select, books: Books) -> str:
    """For transactions themselves, where no period goes without saying."""
    period = "" if select.period == ALL_TIME else str(select.period)
    return joined(head, describe_topic(select, books, roots=True), period)


def describe_period(plan: Aggregate) -> str:
    period = plan.select.period
    if plan.measure not in HELD or plan.group in TIME_GROUPS:
        return str(period)
    return f"on {period.last}" if period.last else "today"


def _aggregate(plan: Aggregate, books: Books, extreme: str | None = None) -> str:
    is_count = plan.measure == "count"
    topic = describe_topic(plan.select, books, roots=is_count)
    group = "transaction" if plan.group == "entry" else plan.group
    noun = "number of transactions" if is_count else _MEASURES.get(plan.measure, plan.select.noun)
    if plan.measure == "average":
        head = f"average {noun} per {group or 'transaction'}"
    elif extreme:
        head = f"{extreme} {'transactions' if is_count else noun}"
    else:
        head = f"{noun} by {group}" if group else noun
    return joined(head, topic, describe_period(plan))


def _rank(plan: Rank, books: Books) -> str:
    group = "transaction" if plan.of.group == "entry" else plan.of.group or "account"
    which = counted(plan.limit, group) if plan.limit and plan.limit > 1 else group
    ends = ("most", "fewest") if plan.of.measure == "count" else ("highest", "lowest")
    return _aggregate(plan.of, books, f"the {which} with the {ends[plan.lowest]}")


def describe(plan: Plan, books: Books) -> str:
    match plan:
        case Aggregate():
            return _aggregate(plan, books)
        case Rank():
            return _rank(plan, books)
        case Pick():
            return describe_entries(_PICKS[plan.which], plan.select, books)
        case Compare():
            sides = _aggregate(plan.left, books), _aggregate(plan.right, books)
            return _COMPARISONS[plan.how].format(*sides)
        case Report():
            head = _SUBJECTS.get(plan.subject, plan.subject)
            period = "" if plan.select.period == ALL_TIME else str(plan.select.period)
            detail = f"({plan.detail})" if plan.detail else ""
            return joined(head, detail, describe_topic(plan.select, books), period)
        case Bind():
            then = describe(plan.then, books).removesuffix(f" {ALL_TIME}")
            how = plan.passes if plan.passes in ("after", "before") else f"for the {plan.passes} of"
            return f"{then}, {how} {describe(plan.anchor, books)}"
