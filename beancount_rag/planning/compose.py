"""From an intent to a plan."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import date

from beancount_rag.execution.groups import FISCAL_YEAR, GRAINS
from beancount_rag.execution.recompute import matching_legs
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS
from beancount_rag.periods import Period, period_of
from beancount_rag.planning.intent import Conditions, Intent
from beancount_rag.planning.plan import Aggregate, Bind, Compare, Pick, Plan, Rank, Report, Select
from beancount_rag.planning.scopes import Scopes
from beancount_rag.reading.labels import COMPARE_KINDS, PICK_KINDS
from router.query import Condition, Key, Query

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
class Composer:
    intent: Intent
    scopes: Scopes
    today: date
    view: View = field(default_factory=View)

    def _is_held(self, topic: Conditions) -> bool:
        intent, books = self.intent, self.scopes.snapshot.books
        if intent.kind in ("units", "cost", "gain", "price", "unpaid"):
            return True
        if intent.kind in (*PICK_KINDS, "count") or self.scopes.names_only_flows(topic):
            return False
        named = {books.root(str(k)) for c in topic if c.source == "accounts" for k in c.keys}
        on_an_account = intent.scope == "any" and bool(named) and named <= set(BALANCE_ROOTS)
        on_a_day = all(period.first in (None, period.last) for period in intent.periods)
        over_time = intent.kind in ("breakdown", *COMPARE_KINDS) or (intent.kind == "total" and on_a_day)
        return intent.kind == "balance" or intent.scope in _HELD_SCOPES or (on_an_account and over_time)

    def _excluding(self, select: Select) -> Select:
        books = self.scopes.snapshot.books
        excluded = [condition for condition in self.intent.excluded if condition.keys]
        accounts, conditions = select.accounts, list(select.conditions)
        on_flows = accounts <= books.under(*FLOW_ROOTS)
        for condition in excluded:
            if select.noun == "income" and condition.source == "accounts" and condition.keys <= books.under("expenses"):
                # Income "less" some expenses: there is nothing to leave out, only to subtract.
                select = replace(select, accounts=accounts | set(map(str, condition.keys)), noun="net income")
                continue
            elsewhere = condition.source == "accounts" and condition.keys <= books.under(*BALANCE_ROOTS) and on_flows
            conditions.append(replace(condition, negated=True, counterpart=elsewhere))
        for period in self.intent.skipped:
            ids = frozenset[Key](i for i, entry in enumerate(books.transactions) if entry.date in period)
            conditions.append(Condition("transactions", ids, negated=True, words=str(period)))
        if self.view.transactions is not None:
            conditions.append(Condition("transactions", frozenset[Key](self.view.transactions)))
        return replace(select, conditions=tuple(conditions))

    def _until_today(self, period: Period) -> Period:
        """Entries after today count only when asked for. The period keeps its name if there are none."""
        latest = self.scopes.snapshot.books.transactions[-1].date
        asked_for = period.first is not None and period.first > self.today
        if latest <= self.today or asked_for or (period.last or date.max) <= self.today:
            return period
        return Period(period.first, self.today)

    def select(self, topic: Conditions, period: Period | None, scope: str | None = None, *, over_time: bool = False) -> Select:
        intent = self.intent
        scope, period = scope or intent.scope, period or self.view.period or Period()
        if self._is_held(topic):
            select = self.scopes.held(scope, (*topic, *intent.paid), owed=intent.kind == "unpaid")
            asked_for = period.last and (period.first is None or period.first > self.today)
            last = period.last if asked_for else min(period.last or self.today, self.today)
            period = Period(period.first if over_time else None, last)
        else:
            entries = intent.kind in (*PICK_KINDS, "count")
            select = self.scopes.flow(scope, topic, intent.paid, intent.cues, entries=entries)
            if intent.kind in ("first", "last", "exists") and "paid" in intent.cues:
                select, period = self.scopes.settlement(select, period, of_invoice="invoice" in intent.cues and intent.kind == "exists")
            keeps_future = intent.kind in ("due", "budget", "budget-left", "budget-check")
            period = period if keeps_future else self._until_today(period)
        return self._excluding(replace(select, period=period, bounds=intent.bounds))

    def _group(self, default: str) -> str:
        group = self.intent.group if self.intent.group != "none" else default
        fiscal = "fiscal" in self.intent.cues and self.scopes.snapshot.books.fiscal_year_end != (12, 31)
        return FISCAL_YEAR if group == "year" and fiscal else group

    def _aggregate(self, topic: Conditions, period: Period | None, scope: str | None = None, group: str | None = None) -> Aggregate:
        select = self.select(topic, period, scope, over_time=group in (*GRAINS, FISCAL_YEAR))
        counted = self.intent.by == "count"
        return Aggregate(select, "count" if counted else "balance" if self._is_held(topic) else "sum", group)

    def _other_topic(self) -> Conditions:
        """ "Taxis in Rome vs Paris" compares taxis on both sides; a share's whole stands alone."""
        intent = self.intent
        replaced = {condition.source for condition in intent.versus}
        kept = tuple(c for c in intent.topic if c.source not in replaced)
        return (*kept, *intent.versus) if len(kept) < len(intent.topic) and intent.kind != "share" else intent.versus

    def _share(self, period: Period | None) -> Compare:
        intent = self.intent
        part = self._aggregate(intent.topic, period)
        if intent.versus:
            whole = self._aggregate(intent.versus, period, "any")
            narrowed = replace(part.select, accounts=part.select.accounts & whole.select.accounts)
            is_subset = part.select.conditions and narrowed.accounts
            if is_subset:
                conditions = tuple(dict.fromkeys(narrowed.conditions + whole.select.conditions))
                part = replace(part, select=replace(narrowed, conditions=conditions))
        else:
            sides = {"spending": "spend", "income": "income", "net income": "income"}
            held = "assets" if intent.scope == "any" else intent.scope
            scope = sides.get(part.select.noun, held) if intent.whole == "same" else intent.whole
            whole = Composer(replace(intent, paid=(), bounds=None), self.scopes, self.today, self.view)._aggregate((), period, scope)
            if part.measure == "balance":
                whole = replace(whole, measure="balance")
        return Compare(part, whole, "share")

    def _compare(self) -> Compare:
        intent = self.intent
        periods = list(intent.periods)
        first = periods[0] if periods else self.view.period
        if intent.kind == "share":
            return self._share(first)
        how = {"exceeds": "more" if intent.order == "most" else "less", "why": "why"}.get(intent.kind, "difference")
        if intent.versus or intent.whole != "same":
            other = periods[1] if periods[1:] else first
            scope = None if intent.whole == "same" else intent.whole
            return Compare(self._aggregate(intent.topic, first), self._aggregate(self._other_topic(), other, scope), how)
        if len(periods) < 2 and intent.scope == "net" and intent.kind == "exceeds":
            return Compare(self._aggregate(intent.topic, first, "income"), self._aggregate(intent.topic, first, "spend"), how)
        if len(periods) < 2:
            periods = self._and_the_one_before(first)
        if intent.kind == "change":
            periods.sort(key=lambda period: period.last or date.max, reverse=True)
        left, right = (self._aggregate(intent.topic, period) for period in periods)
        return Compare(left, right, how)

    def _and_the_one_before(self, period: Period | None) -> list[Period]:
        if self.intent.kind in ("compare", "exceeds") or period is None:
            self.scopes.doubts.add("one side assumed")
        period = period or period_of(self.today, "year")
        if period.first is None or period.last is None:
            if not self._is_held(self.intent.topic):
                self.scopes.doubts.add("one side assumed")
            period = Period(period.first or period.last, self.today)
        return [period, period.earlier()]

    def _report(self, period: Period | None) -> Report:
        intent = self.intent
        kind, books = intent.kind, self.scopes.snapshot.books
        if kind in ("notes", "documents", "events"):
            named = [c for c in intent.topic if c.source == "accounts" and kind != "events"]
            accounts = frozenset(str(key) for condition in named for key in condition.keys)
            rest = tuple(condition for condition in intent.topic if condition not in named)
            select = Select(accounts or frozenset(books.accounts), rest, period or Period())
            return Report(select, kind, intent.field if kind == "events" else None)
        scope = intent.scope
        if kind in ("recurring", "repriced", "due") and scope == "any" and not intent.topic:
            scope = "spend"
        detail = {
            "field": intent.field,
            "budget-check": "within" if intent.order == "least" else None,
        }.get(kind, intent.group if intent.group in GRAINS else None)
        return Report(self.select(intent.topic, period, scope, over_time=kind == "unpaid"), kind, detail)

    def _single(self) -> Plan:
        intent = self.intent
        kind, topic = intent.kind, intent.topic
        period = intent.periods[0] if intent.periods else None
        match kind:
            case "balance" if self._asks_for_units():
                return Aggregate(self.select(topic, period), "units")
            case "field" if any(c.source == "metadata" and str(min(c.keys)).startswith(f"{intent.field}:") for c in topic):
                return Pick(self.select(topic, period), "find")
            case "total" | "balance":
                return self._aggregate(topic, period)
            case "breakdown":
                return self._aggregate(topic, period, group=self._group("account"))
            case "rank":
                ranked = self._aggregate(topic, period, group=self._group("entry"))
                return Rank(ranked, intent.order == "least", intent.limit)
            case "count":
                group = None if intent.group in ("none", "entry") else self._group("")
                return Aggregate(self.select(topic, period), "count", group)
            case "average":
                return Aggregate(self.select(topic, period), "average", self._group("entry"))
            case "units" | "cost" | "gain":
                return Aggregate(self._holdings(self.select(topic, period)), kind)
            case "first" | "last" | "exists" | "find":
                return Pick(self.select(topic, period), kind)
        return self._compare() if kind in COMPARE_KINDS else self._report(period)

    def _asks_for_units(self) -> bool:
        """ "How much silver do I have" wants ounces, unless it speaks of worth or a currency."""
        intent = self.intent
        named = any(condition.source == "commodities" for condition in intent.topic)
        return named and intent.scope in ("any", "cash") and intent.currency is None

    def _holdings(self, select: Select) -> Select:
        """Only what is held at cost has a cost or a gain, and cash is no "unit" beside shares."""
        books = self.scopes.snapshot.books
        currencies = {leg.currency for leg in matching_legs(Query(select.query().conditions), books)}
        lots = currencies & books.held_at_cost
        if not lots or lots == currencies:
            return select
        return replace(select, conditions=(*select.conditions, Condition("commodities", frozenset[Key](lots))))

    def plan(self) -> Plan:
        intent = self.intent
        if intent.bind == "none":
            return self._single()
        # The dates of "in the most expensive month of 2024" bound both steps.
        period = intent.periods[0] if intent.periods and intent.bind not in ("after", "before") else None
        finder = Composer(Intent("find", "any" if intent.anchor else "spend", cues=intent.cues - {"paid"}), self.scopes, self.today, self.view)
        if intent.bind.startswith("peak-"):
            grain = intent.bind.removeprefix("peak-")
            finder.intent = Intent("rank")
            anchor = Rank(Aggregate(finder.select(intent.anchor, period), "sum", grain))
            return Bind(anchor, grain, self._single())
        period = None if intent.bind == "payee" else period
        return Bind(Pick(finder.select(intent.anchor, period), intent.pick), intent.bind, self._single())
