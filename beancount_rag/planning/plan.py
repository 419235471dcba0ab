"""The plan: a small frozen expression tree that says what to compute."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from beancount_rag.text.periods import STEPS, Period
from router.query import Bounds, Condition, Key, Query

ALL_TIME = Period()
#: The measures of what is held on a day, which count everything up to it.
HELD = ("balance", "units", "cost", "gain")
FISCAL_YEAR = "fiscal year"
TIME_GROUPS = (*STEPS, FISCAL_YEAR)


@dataclass(frozen=True)
class Select:
    """A set of postings. `accounts` is spelled out in full: children are not implied."""

    accounts: frozenset[str]
    conditions: tuple[Condition, ...] = ()
    period: Period = ALL_TIME
    bounds: Bounds | None = None
    direction: int = 0
    #: Turns Beancount's signs into people's: income and debt are said as positive numbers.
    sign: int = 1
    #: What its sum is called: "spending", "income", "net worth".
    noun: str = "amount"

    def query(self, group: str | None = None) -> Query:
        accounts = Condition("accounts", frozenset[Key](self.accounts))
        first, last = self.period.first, self.period.last
        return Query((accounts, *self.conditions), first, last, self.direction, self.bounds, group)


@dataclass(frozen=True)
class Aggregate:
    """`measure` is sum, balance, count, average, units, cost or gain.

    `group` splits it into rows; for an average it is what to divide by.
    """

    select: Select
    measure: str = "sum"
    group: str | None = None


@dataclass(frozen=True)
class Rank:
    of: Aggregate
    lowest: bool = False
    limit: int | None = None


@dataclass(frozen=True)
class Pick:
    """Entries themselves. `which` is first, last, largest, exists or find."""

    select: Select
    which: str


@dataclass(frozen=True)
class Compare:
    """`how` is difference, more, less, share or why."""

    left: Aggregate
    right: Aggregate
    how: str


@dataclass(frozen=True)
class Report:
    """Something other than a sum of postings, such as prices, budgets or notes."""

    select: Select
    subject: str
    #: A metadata key, an event type, a budget's interval or which way a check goes.
    detail: str | None = None


@dataclass(frozen=True)
class Bind:
    """Runs `anchor`, and narrows `then` by what it `passes` on: its month, its tag, its payee."""

    anchor: Pick | Rank
    passes: str
    then: Plan


Plan = Aggregate | Rank | Pick | Compare | Report | Bind


def selects(plan: Plan) -> Iterator[Select]:
    """The selections that the answer is computed from, the main one first."""
    match plan:
        case Rank():
            yield plan.of.select
        case Compare():
            yield from (plan.left.select, plan.right.select)
        case Bind():
            yield from selects(plan.then)
        case _:
            yield plan.select


def edited(plan: Plan, edit: Callable[[Select], Select]) -> Plan:
    """The same plan with `edit` applied to each of those selections."""

    def inside(aggregate: Aggregate) -> Aggregate:
        return replace(aggregate, select=edit(aggregate.select))

    match plan:
        case Rank():
            return replace(plan, of=inside(plan.of))
        case Compare():
            return replace(plan, left=inside(plan.left), right=inside(plan.right))
        case Bind():
            return replace(plan, then=edited(plan.then, edit))
        case _:
            return replace(plan, select=edit(plan.select))


def group_of(plan: Plan) -> str | None:
    match plan:
        case Aggregate():
            return plan.group
        case Rank():
            return plan.of.group
        case Bind():
            return group_of(plan.then)
        case Pick():
            return "entry"
        case _:
            return None
