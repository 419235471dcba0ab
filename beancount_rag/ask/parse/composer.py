"""Puts a parse together as a query."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from beancount_rag.ask.parse import lookups
from beancount_rag.ask.parse.comparisons import comparison
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ask.parse.scopes import Selection
from beancount_rag.ask.parse.selector import ZERO, Selector
from beancount_rag.ask.parse.subjects import subject_of
from beancount_rag.models.labels import COMPARE_KINDS
from beancount_rag.query import tree
from beancount_rag.query.intervals import INTERVALS, when_of
from beancount_rag.query.parts import leading_conditions, selecting, with_selections
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.sources.columns import STATED_WITHIN, stated_period
from beancount_rag.query.tree import Aggregate, Check, Column, Comparison, Expression, Query, Top
from beancount_rag.text.periods import STEPS, Period

_LOOKUPS = {
    "unpaid": lookups.unpaid,
    "price": lookups.price,
    "field": lookups.field,
    **dict.fromkeys(("budget", "budget-left", "budget-check"), lookups.budget),
    **dict.fromkeys(("recurring", "repriced", "due"), lookups.recurring),
    **dict.fromkeys(("notes", "documents", "events"), lookups.directives),
}
_PICKS: dict[str, tree.Step] = {
    "first": Aggregate("first"),
    "last": Aggregate("last"),
    "largest": Top(),
}
#: The most narrations that are read for the period that they state.
_MAX_READ = 200
_UNITS = Column("units")


class Composer(Selector):
    """Builds the whole query for a parse."""

    def key(self, default: str) -> Column:
        """The column that the question's grouping stands for in this ledger."""
        group = self.parse.group if self.parse.group != "none" else default
        year_end = self.scopes.lookup.books.fiscal_year_end
        if group == "year" and "fiscal" in self.parse.cues and year_end != (12, 31):
            return Column("fiscal_year")
        return Column({"entry": "transaction", "payee": "party"}.get(group, group))

    def _by_payee(self, selection: Selection) -> Selection:
        """Without a payee, the narration stands in only where that is the ledger's habit."""
        legs = self.scopes.lookup.legs(selection.conditions, selection.source)
        nameless = legs.where(legs.columns.payee.at(legs.ids).among({""})).transaction_ids
        is_rare = 0 < 2 * len(nameless) < len(legs.transaction_ids)
        return selection.plus(tree.Has(Column("payee"))) if is_rare else selection

    def _ranking(self, selection: Selection, period: Period | None) -> Query:
        parse, key = self.parse, self.key("entry")
        top = Top(parse.limit, lowest=parse.order == "least")
        if "moved" in parse.cues:
            self.scopes.caveats.append("This ranks by size, and not by change.")
        if key.name == "transaction" and not SOURCES[selection.source].is_state:
            return self.query(
                self.without_refunds(selection) if top.lowest else selection, period, top
            )
        totals = self.total(
            self._by_payee(selection) if key.name == "party" else selection, period, key
        )
        if top.lowest and key.name in INTERVALS and not SOURCES[selection.source].is_state:
            totals = tree.piped(totals, tree.Where(Comparison(">", Column("count"), ZERO)))
        return tree.piped(totals, top)

    def _count(self, selection: Selection, period: Period | None) -> Query:
        selection, key = self.without_refunds(selection), self.key("entry")
        if selection.source in ("buys", "sales") and "units" in self.parse.cues:
            return self.query(selection, period, Aggregate("sum", _UNITS))
        if key.name in INTERVALS:
            return self.query(selection, period, Aggregate("count", by=(key,)))
        if key.name == "transaction" and selection.source not in (
            "buys",
            "sales",
            "paid",
            "received",
        ):
            return self.query(selection, period, Aggregate("count"))
        return self.query(selection, period, Aggregate("distinct", key))

    def _average(self, selection: Selection, period: Period | None) -> Expression:
        key, cues = self.key("entry"), self.parse.cues
        measure: tree.Measure = "median" if "median" in cues else "mean"
        if selection.source in ("buys", "sales") and (
            "price" in cues or self.parse.kind == "price"
        ):
            paid, units = (
                self.query(selection, period, Aggregate("sum", of)) for of in (None, _UNITS)
            )
            return tree.Arithmetic("/", paid, units)
        if key.name == "transaction":
            return self.query(self.without_refunds(selection), period, Aggregate(measure))
        if key.name in INTERVALS and measure == "mean" and not SOURCES[selection.source].is_state:
            per: Any = key.name
            return self.query(selection, period, Aggregate("sum", per=per))
        return self.query(selection, period, Aggregate("sum", by=(key,)), Aggregate(measure))

    def _holding(self, selection: Selection, period: Period | None, column: str) -> Query:
        """Only what is held at cost has a cost or a gain, and cash is no "unit" beside shares."""
        parse, lookup = self.parse, self.scopes.lookup
        side = {"bought": "buys", "sold": "sales"}.get("".join(parse.cues & {"bought", "sold"}))
        if (
            side
            and self.scopes.is_traded(selection.conditions)
            and (side, column) != ("buys", "gain")
        ):
            return self.query(
                Selection(side, selection.conditions), period, Aggregate("sum", Column(column))
            )
        used = lookup.legs(selection.conditions, selection.source).currencies.used()
        if (lots := used & lookup.books.held_at_cost) and lots != used:
            selection = selection.plus(tree.named("commodity", sorted(lots)))
        held = Selection(
            selection.source if selection.source == "debts" else "balances", selection.conditions
        )
        return self.query(held, period, Aggregate("sum", Column(column)))

    def _is_paid(self, selection: Selection, period: Period | None) -> Query | None:
        """Whether one invoice has been paid, as against whether any money has come."""
        parse = self.parse
        names_one = "invoice" in parse.cues or any(
            subject_of(c) in ("link", "meta") for c in parse.topic
        )
        if "paid" not in parse.cues or not names_one or not parse.topic:
            return None
        scope = "debts" if selection.source == "paid" else parse.scope
        invoices = self.query(
            replace(self.scopes, doubts=set()).invoices(scope, parse.topic), period
        )
        if not len(self.scopes.lookup.rows(invoices)):
            return None
        return tree.piped(
            invoices, tree.Get(Column("outstanding")), Check("all", tree.Not(Column("unpaid")))
        )

    def _exists(self, selection: Selection, period: Period | None) -> Query:
        """A "bill for Q1", paid in April, belongs to Q1 and is no evidence of a bill for Q2."""
        plain, lookup = self.query(selection, period, Check("any")), self.scopes.lookup
        if not (period and period.first and period.last and period.grain in ("month", "quarter")):
            return plain
        around = Period(period.first - STATED_WITHIN, period.last + STATED_WITHIN)
        legs = lookup.rows(self.query(selection, around)).legs
        entries = (
            [lookup.books.transactions[i] for i in legs.transaction_ids.tolist()] if legs else []
        )
        stated = [(e.date, stated_period(e, lookup.context).period) for e in entries[:_MAX_READ]]
        grains = {own.grain for _, own in stated} - {"day"}
        moves = any((day in period) != own.overlaps(period) for day, own in stated)
        if not moves or len(entries) > _MAX_READ or not grains <= {"month", period.grain}:
            return plain
        covering = selection.plus(Comparison("in", Column("covers"), when_of(period)))
        return self.query(covering, around, Check("any"))

    def _asks_for_a_rate(self) -> bool:
        """What a payee who bills monthly costs a month is their latest bill."""
        parse = self.parse
        is_named = any(subject_of(condition) != "account" for condition in parse.topic)
        if (
            not is_named
            or parse.periods
            or parse.cues & {"monthly rate", "averaged"} != {"monthly rate"}
        ):
            return False
        selection = self.selection(parse.topic)
        legs = self.scopes.lookup.legs(selection.conditions, selection.source)
        days = np.unique(legs.columns.day[legs.ids])
        return len(days) > 2 and bool(26 <= np.median(np.diff(days)) <= 33)

    def _asks_for_units(self) -> bool:
        """A balance of silver is in ounces, unless the question speaks of worth or a currency."""
        parse = self.parse
        is_named = any(subject_of(condition) == "commodity" for condition in parse.topic)
        return (
            is_named
            and parse.scope in ("any", "cash")
            and not parse.currency
            and "worth" not in parse.cues
        )

    def _of_postings(self, selection: Selection, period: Period | None) -> Expression:
        parse = self.parse
        match parse.kind:
            case "average" | "breakdown" if self._asks_for_a_rate():
                return self.query(self.without_refunds(selection), period, _PICKS["last"])
            case "balance" if self._asks_for_units():
                return self.query(selection, period, Aggregate("sum", _UNITS))
            case "breakdown":
                return self.total(selection, period, self.key("account"))
            case "rank":
                return self._ranking(selection, period)
            case "count":
                return self._count(selection, period)
            case "average":
                return self._average(selection, period)
            case "units" | "cost" | "gain":
                return self._holding(selection, period, parse.kind)
            case "first" | "last":
                return self.query(self.without_refunds(selection), period, _PICKS[parse.kind])
            case "exists":
                return self._is_paid(selection, period) or self._exists(selection, period)
            case "find":
                is_one = parse.only and "trip" not in parse.cues
                return self.query(selection, period, *([_PICKS[str(parse.only)]] if is_one else []))
        return self.total(selection, period)

    def _single(self) -> Expression:
        parse, period = self.parse, next(iter(self.parse.periods), None)
        if parse.kind in COMPARE_KINDS:
            return comparison(self)
        is_owed = parse.scope in ("debts", "receivable") and "paid" not in parse.cues
        if parse.kind == "exists" and is_owed:
            return lookups.unpaid(self, period)
        if parse.kind == "price" and parse.cues & {"paid", "bought", "sold"}:
            # The price of the owner's own trades, and not that of the market.
            traded = Selection("sales" if "sold" in parse.cues else "buys", parse.topic)
            return self._average(traded, period)
        if parse.kind in _LOOKUPS:
            return _LOOKUPS[parse.kind](self, period)
        return self._of_postings(self.selection(parse.topic), period)

    def _first_step(self) -> Query:
        """The entry, or the dearest month or year, that a question of two steps starts from."""
        parse = self.parse
        # The dates of "in the most expensive month of 2024" bound both steps.
        is_dated = parse.periods and parse.bind not in ("after", "before", "payee")
        period = parse.periods[0] if is_dated else None
        finding = Parse(
            "find", "any" if parse.anchor else "spend", cues=parse.cues - {"paid", "received"}
        )
        if not parse.bind.startswith("peak-"):
            finder = Composer(finding, self.scopes)
            selection = finder.selection(parse.anchor)
            return finder.query(finder.without_refunds(selection), period, _PICKS[parse.pick])
        earns = "earned" in parse.cues and (parse.scope != "income" or "spent" not in parse.cues)
        scope, order = (
            "income" if earns and not parse.anchor else "any",
            "least" if "least" in parse.cues else "most",
        )
        finder = Composer(
            Parse("rank", scope, parse.bind.removeprefix("peak-"), order), self.scopes
        )
        return finder._ranking(finder.selection(parse.anchor), period)

    def _narrowed(self, query: Query, first: Query) -> Query:
        bind = self.parse.bind.removeprefix("peak-")
        if bind in ("tag", "payee"):
            test = Comparison("in", Column(bind), first)
        elif query.period is None or SOURCES[str(query.source)].is_state or bind in STEPS:
            period = first if self.parse.bind.startswith("peak-") else tree.Call(bind, (first,))
            is_state = SOURCES[str(query.source)].is_state and bind == "after"
            return Query(
                query.source, tree.Call("day", (first,)) if is_state else period, query.steps
            )
        else:
            test = Comparison("in", Column("date"), tree.Call(bind, (first,)))
        conditions, steps = leading_conditions(query)
        return selecting(str(query.source), query.period, [*conditions, test], *steps)

    def _caveats(self) -> None:
        parse, caveats = self.parse, self.scopes.caveats
        if "runner-up" in parse.cues:
            caveats.append("This is the first place, not a later one.")
        if parse.only and "trip" in parse.cues:
            caveats.append(f"These may be several trips, not the {parse.only} alone.")
        if "shifted" in parse.cues and parse.bind in STEPS:
            caveats.append(f"This is for that {parse.bind} itself, not one beside it.")
        if parse.skipped and (parse.kind == "average" or self.is_held(parse.topic)):
            caveats.append("An average or a balance cannot skip part of its period.")
        if "median" in parse.cues and parse.kind != "average":
            caveats.append("This is no median.")

    def composed(self) -> Expression:
        """The query, with no regard to Fava's filters."""
        self._caveats()
        whole = self._single()
        if self.parse.bind != "none":
            first = self._first_step()
            whole = with_selections(whole, lambda query: self._narrowed(query, first))
        return (
            tree.piped(whole, tree.Convert(self.parse.currency)) if self.parse.currency else whole
        )
