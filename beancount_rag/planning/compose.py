"""From an intent to a plan."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from beancount_rag.execution.groups import FISCAL_YEAR, GRAINS
from beancount_rag.execution.recompute import matching_legs
from beancount_rag.models.labels import COMPARE_KINDS
from beancount_rag.planning.intent import Intent
from beancount_rag.planning.plan import Aggregate, Bind, Pick, Plan, Rank, Report, Select
from beancount_rag.planning.selector import Selector
from beancount_rag.planning.sides import comparison
from beancount_rag.text.periods import Period
from router.query import Condition, Key, Query


class Composer(Selector):
    def _group(self, default: str) -> str:
        group = self.intent.group if self.intent.group != "none" else default
        year_end = self.scopes.snapshot.books.fiscal_year_end
        fiscal = "fiscal" in self.intent.cues and year_end != (12, 31)
        return FISCAL_YEAR if group == "year" and fiscal else group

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
        return Report(
            self.select(intent.topic, period, scope, over_time=kind == "unpaid"), kind, detail
        )

    def _single(self) -> Plan:
        intent = self.intent
        kind, topic = intent.kind, intent.topic
        period = intent.periods[0] if intent.periods else None
        match kind:
            case "average" | "breakdown" if self._asks_for_a_rate():
                return Pick(self.select(topic, period), "last")
            case "exists" if intent.scope in ("debts", "receivable") and "paid" not in intent.cues:
                return replace(self, intent=replace(intent, kind="unpaid"))._report(period)
            case "balance" if self._asks_for_units():
                return Aggregate(self.select(topic, period), "units")
            case "field" if any(
                c.source == "metadata" and str(min(c.keys)).startswith(f"{intent.field}:")
                for c in topic
            ):
                return Pick(self.select(topic, period), "find")
            case "total" | "balance":
                return self.aggregate(topic, period)
            case "breakdown":
                return self.aggregate(topic, period, group=self._group("account"))
            case "rank":
                ranked = self.aggregate(topic, period, group=self._group("entry"))
                return Rank(ranked, intent.order == "least", intent.limit)
            case "count":
                group = None if intent.group in ("none", "entry") else self._group("")
                return Aggregate(self.select(topic, period), "count", group)
            case "average":
                return Aggregate(self.select(topic, period), "average", self._group("entry"))
            case "units" | "cost" | "gain":
                return Aggregate(self._holdings(self.select(topic, period)), kind)
            case "find" if intent.only and "trip" not in intent.cues:
                return Pick(self.select(topic, period), intent.only)
            case "first" | "last" | "exists" | "find":
                return Pick(self.select(topic, period), kind)
        return comparison(self) if kind in COMPARE_KINDS else self._report(period)

    def _asks_for_a_rate(self) -> bool:
        """What a payee who bills monthly costs a month is their latest bill."""
        intent = self.intent
        named = any(condition.source != "accounts" for condition in intent.topic)
        if (
            not named
            or intent.periods
            or intent.cues & {"monthly rate", "averaged"} != {"monthly rate"}
        ):
            return False
        legs = matching_legs(self.select(intent.topic, None).query(), self.scopes.snapshot.books)
        days = np.unique(legs.columns.day[legs.ids])
        return len(days) > 2 and bool(26 <= np.median(np.diff(days)) <= 33)

    def _asks_for_units(self) -> bool:
        """A balance of silver is in ounces, unless the question speaks of worth or a currency."""
        intent = self.intent
        named = any(condition.source == "commodities" for condition in intent.topic)
        return (
            named
            and intent.scope in ("any", "cash")
            and intent.currency is None
            and "worth" not in intent.cues
        )

    def _holdings(self, select: Select) -> Select:
        """Only what is held at cost has a cost or a gain, and cash is no "unit" beside shares."""
        books = self.scopes.snapshot.books
        currencies = matching_legs(Query(select.query().conditions), books).currencies.used()
        lots = currencies & books.held_at_cost
        if not lots or lots == currencies:
            return select
        return replace(
            select, conditions=(*select.conditions, Condition("commodities", frozenset[Key](lots)))
        )

    def plan(self) -> Plan:
        intent = self.intent
        if "runner-up" in intent.cues:
            self.scopes.caveats.append("This is the first place, not a later one.")
        if intent.only and "trip" in intent.cues:
            self.scopes.caveats.append(f"These may be several trips, not the {intent.only} alone.")
        if "shifted" in intent.cues and intent.bind in GRAINS:
            self.scopes.caveats.append(f"This is for that {intent.bind} itself, not one beside it.")
        if intent.skipped and (intent.kind == "average" or self.is_held(intent.topic)):
            self.scopes.caveats.append("An average or a balance cannot skip part of its period.")
        if intent.bind == "none":
            return self._single()
        # The dates of "in the most expensive month of 2024" bound both steps.
        period = (
            intent.periods[0] if intent.periods and intent.bind not in ("after", "before") else None
        )
        finder = Composer(
            Intent("find", "any" if intent.anchor else "spend", cues=intent.cues - {"paid"}),
            self.scopes,
            self.today,
            self.view,
        )
        if intent.bind.startswith("peak-"):
            grain = intent.bind.removeprefix("peak-")
            earning = "earned" in intent.cues and (
                intent.scope != "income" or "spent" not in intent.cues
            )
            finder.intent = Intent("rank", "income" if earning and not intent.anchor else "any")
            ranked = Aggregate(finder.select(intent.anchor, period), "sum", grain)
            anchor = Rank(ranked, lowest="least" in intent.cues)
            return Bind(anchor, grain, self._single())
        period = None if intent.bind == "payee" else period
        return Bind(
            Pick(finder.select(intent.anchor, period), intent.pick), intent.bind, self._single()
        )
