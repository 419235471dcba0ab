"""An intent's selections: its topic, narrowed by its period, exclusions and Fava's filters."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import date

from beancount_rag.execution.groups import FISCAL_YEAR, GRAINS
from beancount_rag.execution.recompute import matching_legs
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS
from beancount_rag.models.labels import COMPARE_KINDS, PICK_KINDS
from beancount_rag.planning.intent import Conditions, Intent
from beancount_rag.planning.plan import Aggregate, Select
from beancount_rag.planning.scopes import Scopes
from beancount_rag.text.periods import Period
from router.query import Bounds, Condition, Key

_HELD_SCOPES = ("worth", "assets", "debts", "receivable", "cash", "investments")


@dataclass(frozen=True)
class View:
    """What the user is looking at in Fava."""

    #: Applies where the question names no period of its own.
    period: Period | None = None
    #: The ids of the transactions that pass the other filters.
    transactions: frozenset[int] | None = None
    #: A currency, "units" or "at_cost".
    conversion: str | None = None
    #: Those other filters, in words.
    filters: str = ""


@dataclass
class Selector:
    intent: Intent
    scopes: Scopes
    today: date
    view: View = field(default_factory=View)

    def is_held(self, topic: Conditions) -> bool:
        intent, books = self.intent, self.scopes.snapshot.books
        if intent.kind in ("units", "cost", "gain", "price", "unpaid"):
            return True
        if intent.kind == "balance" and intent.scope == "receivable":
            return True
        if intent.kind in (*PICK_KINDS, "count") or self.scopes.names_only_flows(topic):
            return False
        named = {books.root(str(k)) for c in topic if c.source == "accounts" for k in c.keys}
        on_an_account = intent.scope == "any" and bool(named) and named <= set(BALANCE_ROOTS)
        on_a_day = all(period.first in (None, period.last) for period in intent.periods)
        over_time = intent.kind in ("breakdown", *COMPARE_KINDS) or (
            intent.kind == "total" and on_a_day
        )
        return (
            intent.kind == "balance"
            or intent.scope in _HELD_SCOPES
            or (on_an_account and over_time)
        )

    def _excluding(self, select: Select) -> Select:
        books = self.scopes.snapshot.books
        excluded = [condition for condition in self.intent.excluded if condition.keys]
        accounts, conditions = select.accounts, list(select.conditions)
        on_flows = accounts <= books.under(*FLOW_ROOTS)
        for condition in excluded:
            on_accounts = condition.source == "accounts"
            deducted = on_accounts and condition.keys <= books.under("expenses")
            if deducted and "income" in select.noun and "deducted" in self.intent.cues:
                # Income "less" some expenses: there is nothing to leave out, only to subtract.
                kept = (accounts & books.under("income")) | set(map(str, condition.keys))
                select = replace(select, accounts=kept, noun="net income")
                continue
            other_side = books.under(*(BALANCE_ROOTS if on_flows else FLOW_ROOTS))
            elsewhere = (
                on_accounts and condition.keys <= other_side and accounts.isdisjoint(other_side)
            )
            conditions.append(replace(condition, negated=True, counterpart=elsewhere))
        for period in self.intent.skipped:
            ids = frozenset[Key](
                i for i, entry in enumerate(books.transactions) if entry.date in period
            )
            conditions.append(Condition("transactions", ids, negated=True, words=str(period)))
        if self.view.transactions is not None:
            conditions.append(Condition("transactions", frozenset[Key](self.view.transactions)))
        return replace(select, conditions=tuple(conditions))

    def _until_today(self, period: Period) -> Period:
        """Entries after today count only when asked for. Without any, the period stays whole."""
        latest = self.scopes.snapshot.books.transactions[-1].date
        asked_for = period.first is not None and period.first > self.today
        if latest <= self.today or asked_for or (period.last or date.max) <= self.today:
            return period
        return Period(period.first, self.today)

    def select(
        self,
        topic: Conditions,
        period: Period | None,
        scope: str | None = None,
        *,
        over_time: bool = False,
    ) -> Select:
        intent = self.intent
        in_view = None if "all time" in intent.cues else self.view.period
        scope, period = scope or intent.scope, period or in_view or Period()
        if self.is_held(topic):
            select = self.scopes.held(scope, (*topic, *intent.paid), owed=intent.kind == "unpaid")
            asked_for = period.last and (period.first is None or period.first > self.today)
            last = period.last if asked_for else min(period.last or self.today, self.today)
            period = Period(period.first if over_time else None, last)
        else:
            entries = intent.kind in (*PICK_KINDS, "count")
            select = self.scopes.flow(scope, topic, intent.paid, intent.cues, entries=entries)
            if intent.kind in ("first", "last", "exists") and "paid" in intent.cues:
                select, period = self.scopes.settlement(
                    select, period, of_invoice="invoice" in intent.cues and intent.kind == "exists"
                )
            keeps_future = intent.kind in ("due", "budget", "budget-left", "budget-check")
            period = period if keeps_future else self._until_today(period)
        select = self._excluding(replace(select, period=period))
        if intent.bounds and not intent.bounds.exact:
            self._check_threshold(select, intent.bounds)
        return replace(select, bounds=intent.bounds)

    def _check_threshold(self, select: Select, bounds: Bounds) -> None:
        """Thresholds apply to amounts as booked, which misplaces some in another currency."""
        books = self.scopes.snapshot.books
        stated = self.intent.threshold_currency or books.currency
        legs = matching_legs(select.query(), books)
        for leg in legs.where(~legs.currencies.among({stated})):
            rate = books.prices.rate(leg.currency, stated, leg.date)
            sizes = sorted([abs(leg.number), abs(leg.number) * (rate or 1)])
            if sizes[0] != sizes[1] and any(
                sizes[0] <= n <= sizes[1] for _, n in bounds.comparisons()
            ):
                self.scopes.caveats.append(
                    f"Amounts in {leg.currency} were compared with the threshold unconverted."
                )
                return

    def aggregate(
        self,
        topic: Conditions,
        period: Period | None,
        scope: str | None = None,
        group: str | None = None,
    ) -> Aggregate:
        select = self.select(topic, period, scope, over_time=group in (*GRAINS, FISCAL_YEAR))
        counted = self.intent.by == "count"
        return Aggregate(
            select, "count" if counted else "balance" if self.is_held(topic) else "sum", group
        )
