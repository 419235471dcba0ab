"""Fits a linked query to the way in which this ledger is kept."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from typing import Any

from beancount.core.account import leaf
from msgspec import structs

from beancount_rag.ask.link.billings import of_billings
from beancount_rag.ask.link.coins import in_coins, is_only_worth
from beancount_rag.ask.link.lookup import Lookup
from beancount_rag.ask.link.sides import on_its_side
from beancount_rag.ask.link.tax_years import by_its_accounts
from beancount_rag.ask.parse.leaves import subject_of
from beancount_rag.query import tree
from beancount_rag.query.intervals import INTERVALS, resolved, when_of
from beancount_rag.query.parts import leading_conditions, selecting
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.sources.columns import STATED_WITHIN, stated_period
from beancount_rag.query.tree import Aggregate, Column, Comparison, Expression, Query
from beancount_rag.text.periods import Period

_PAYEE, _ZERO = Column("payee"), tree.Number(Decimal(0))
_SIGNS = {"spending": 1, "paid": 1, "income": -1, "received": -1}
_OWED = ("receivable", "payable")
#: The most narrations that are read for the period that they state.
_MAX_READ = 200
WITH_TRADES = "This also counts what was bought within the account."
NO_OVERLAP = "No entry has all that was named, so one of the names may be misread."
NOT_IN_UNITS = "This is what it was worth, and not the number of units that were paid."
BY_DATE = "This goes by the day of payment. For the accounts of that year, say “tax year”."


def _on(query: Query, *conditions: Expression) -> Query:
    own, steps = leading_conditions(query)
    return selecting(str(query.source), query.period, [*own, *conditions], *steps)


def _rows_of(query: Query) -> Query:
    """Its rows of all time, as far as names select them."""
    conditions = leading_conditions(query)[0]
    plain = [c for c in conditions if not any(isinstance(part, Query) for part in tree.walk(c))]
    return selecting(str(query.source), None, plain)


@dataclass
class Shaper:
    """Shapes the queries of one reading, and notes the liberties that it took."""

    lookup: Lookup
    #: The accounts that each stand for one donor, client or member.
    party_accounts: frozenset[str]
    #: Whether the question speaks of a tax year.
    is_tax_year: bool = False
    #: Whether it speaks of clients or of invoicing.
    is_of_billings: bool = False
    is_off_side: bool = False
    caveats: list[str] = field(default_factory=list)
    _party: Column | None = field(default=None, repr=False)

    def _without_refunds(self, query: Query) -> Query:
        """A refund is no purchase to count, average or pick, unless it is asked for."""
        conditions, (step, *_) = leading_conditions(query)[0], (*leading_conditions(query)[1], None)
        picks = isinstance(step, Aggregate) and step.measure not in ("sum", "max")
        if query.source not in _SIGNS or not (
            picks or (isinstance(step, tree.Top) and step.lowest)
        ):
            return query
        if any("amount" in tree.columns_in(condition) for condition in conditions):
            return query
        legs = self.lookup.rows(_rows_of(query)).legs
        back = _SIGNS[str(query.source)] * legs.sizes < 0 if legs else None
        if back is None or not back.any() or back.all():
            return query
        return _on(query, Comparison(">", Column("amount"), _ZERO))

    def _of_lots(self, query: Query) -> Query:
        """Only what is held at cost has a cost or a gain, and cash is no unit beside shares."""
        columns = {name for step in query.steps[-1:] for name in tree.columns_in(step)}
        if query.source != "balances" or columns.isdisjoint(("units", "cost", "gain")):
            return query
        legs = self.lookup.rows(_rows_of(query)).legs
        used = legs.currencies.used() if legs else set()
        lots = used & self.lookup.books.held_at_cost
        return _on(query, tree.named("commodity", sorted(lots))) if lots and lots != used else query

    def _covering(self, query: Query) -> Query:
        """A "bill for Q1", paid in April, belongs to Q1 and is no evidence of a bill for Q2."""
        context, (conditions, steps) = self.lookup.context, leading_conditions(query)
        is_asked = steps == (tree.Check("any"),) and query.source in (*_SIGNS, "transactions")
        if not is_asked or not isinstance(query.period, tree.When):
            return query
        period = resolved(query.period, context.today, context.books.fiscal_year_end).period
        if not (period.first and period.last and period.grain in ("month", "quarter")):
            return query
        around = when_of(Period(period.first - STATED_WITHIN, period.last + STATED_WITHIN))
        legs = self.lookup.rows(selecting(str(query.source), around, conditions)).legs
        entries = (
            [context.books.transactions[i] for i in legs.transaction_ids.tolist()] if legs else []
        )
        stated = [(e.date, stated_period(e, context).period) for e in entries[:_MAX_READ]]
        grains = {own.grain for _, own in stated} - {"day"}
        moves = any((day in period) != own.overlaps(period) for day, own in stated)
        if not moves or len(entries) > _MAX_READ or not grains <= {"month", period.grain}:
            return query
        covers = Comparison("in", Column("covers"), query.period)
        return selecting(str(query.source), around, [*conditions, covers], *steps)

    def _party_of(self, query: Query) -> Column:
        """Payees, a sub-account for each party, or else the bank's text: what these rows use."""
        legs = self.lookup.rows(_rows_of(query)).legs
        if not legs:
            return _PAYEE
        nameless = legs.columns.payee.at(legs.ids).among({""})
        if 2 * nameless.sum() <= len(legs):
            return _PAYEE
        is_by_account = 2 * legs.accounts.among(self.party_accounts).sum() > len(legs)
        return Column("account" if is_by_account else "party")

    def _with_party(self, query: Query, part: Any) -> Any:
        if part == _PAYEE:
            # The sides of a comparison must be grouped alike.
            self._party = self._party or self._party_of(query)
            return self._party
        is_apart = subject_of(part) or isinstance(part, Query | tree.Has)
        return part if is_apart else tree.with_children(part, partial(self._with_party, query))

    def _by_party(self, query: Query) -> Query:
        steps = (self._with_party(query, step) for step in query.steps)
        return Query(query.source, query.period, tuple(steps))

    def _past_accounts(self, query: Query) -> Query:
        """One account, or one for each currency, is no breakdown, so payees are meant."""
        grouping = (step for step in query.steps if isinstance(step, Aggregate))
        step = next((own for own in grouping if own.by == (Column("account"),)), None)
        conditions, books = leading_conditions(query)[0], self.lookup.books
        if not step or not conditions or query.source not in (*_SIGNS, "balances", "debts"):
            return query
        legs = self.lookup.legs(filter(self.lookup.roots, conditions))
        used, is_flow = legs.accounts.used(), query.source in _SIGNS
        leaves = {leaf(account) for account in used}
        is_by_currency = {books.currency} < leaves <= {books.currency, *books.commodities}
        is_shared = is_flow or self.lookup.context.roles.get(min(used, default="")) in _OWED
        is_one = len(used) == 1 and is_shared and len(legs.columns.payee.at(legs.ids).used()) > 1
        if not is_one and not (is_flow and is_by_currency):
            return query
        steps = (structs.replace(step, by=(_PAYEE,)) if own is step else own for own in query.steps)
        return Query(query.source, query.period, tuple(steps))

    def _of_used_periods(self, query: Query) -> Query:
        """The cheapest month is one in which something was bought."""
        *before, last = query.steps or [None]
        is_lowest = isinstance(last, tree.Top) and last.lowest and before
        totals = before[-1] if is_lowest else None
        keys = totals.by if isinstance(totals, Aggregate) and totals.measure == "sum" else ()
        if (
            query.source not in _SIGNS
            or keys[1:]
            or not tree.columns_in(tree.OneOf(keys)) & {*INTERVALS}
        ):
            return query
        used = tree.Where(Comparison(">", Column("count"), _ZERO))
        return Query(query.source, query.period, (*query.steps[:-1], used, query.steps[-1]))

    def _paid_in(self, query: Query) -> Query:
        """A refund to a card repays nothing, and a trade within an account pays nothing into it."""
        conditions, steps = leading_conditions(query)
        account = next(filter(self.lookup.roots, conditions), None)
        if query.source != "inflows" or steps != (Aggregate("sum"),) or account is None:
            return query
        assets, every = tree.named("root", ["assets"]), self.lookup.rows(_rows_of(query)).legs
        if self.lookup.roots(account) == {"liabilities"} and len(conditions) == 1:
            paid = _on(query, tree.With(assets))
            own = self.lookup.rows(_rows_of(paid)).legs
            return paid if every and own and len(own) < len(every) else query
        if not every or not 0 < len(every.lots) < len(every):
            return query
        paid = _on(query, tree.With(tree.all_of([assets, tree.Not(account)])))
        own = self.lookup.rows(_rows_of(paid)).legs
        if own and not own.lots:
            return paid
        self.caveats.append(WITH_TRADES)
        return query

    def _of_a_tax_year(self, query: Query) -> Query:
        by_account = by_its_accounts(query, self.lookup)
        if by_account and not self.is_tax_year:
            self.caveats.append(BY_DATE)
        return by_account if by_account and self.is_tax_year else query

    def _check_overlap(self, query: Query) -> None:
        """Names that no entry has together are more likely misread than a true "nothing"."""
        conditions, steps = leading_conditions(query)
        inner = (c.condition if isinstance(c, tree.Not) else c for c in conditions)
        named = [own for own, bare in zip(conditions, inner, strict=True) if subject_of(bare)]
        is_asked = any(isinstance(step, tree.Check) for step in steps)
        if named[1:] and not is_asked and not self.lookup.legs(named):
            self.caveats.append(NO_OVERLAP)

    def _selection(self, query: Any) -> Any:
        if not isinstance(query, Query) or query.source not in SOURCES:
            return query
        if "tag" not in SOURCES[str(query.source)].fields:
            return query
        conditions, steps = leading_conditions(query)
        side = on_its_side(str(query.source), tuple(conditions), self.lookup)
        self.is_off_side |= side.is_off
        query = selecting(side.source, query.period, [*side.conditions], *steps)
        query = of_billings(query, self.lookup) if self.is_of_billings else query
        self._check_overlap(query)
        query = in_coins(query, self.lookup)
        self.caveats += [NOT_IN_UNITS] * is_only_worth(query, self.lookup)
        query = self._of_used_periods(self._covering(self._of_lots(self._without_refunds(query))))
        return self._by_party(self._past_accounts(self._of_a_tax_year(self._paid_in(query))))

    def shaped(self, query: Expression) -> Expression:
        """The query, fitted to this ledger. Raises QueryError for one that is not valid."""
        return tree.rewritten(query, self._selection)
