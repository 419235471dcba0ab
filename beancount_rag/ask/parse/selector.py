"""A parse's selections: its topic, narrowed by its period, exclusions and thresholds."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal

from beancount_rag.ask.parse.parse import Filters, Parse
from beancount_rag.ask.parse.scopes import Scopes, Selection
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS
from beancount_rag.models.labels import COMPARE_KINDS, PICK_KINDS
from beancount_rag.query import tree
from beancount_rag.query.intervals import when_of
from beancount_rag.query.parts import selecting
from beancount_rag.query.tree import Aggregate, Column, Comparison, Expression, Query, Step
from beancount_rag.text.periods import Period

_HELD_SCOPES = ("worth", "assets", "debts", "receivable", "cash", "investments")
_OF_FLOWS = ("spending", "income", "profit", "paid", "received")
AMOUNT, ZERO = Column("amount"), tree.Number(Decimal(0))


@dataclass
class Selector:
    """Builds the queries on sources that a parse calls for."""

    parse: Parse
    scopes: Scopes
    #: The period of Fava's time filter, for a comparison that names none.
    in_view: Period | None = None

    def is_held(self, topic: Filters) -> bool:
        """Whether the question is about what is held on a day, and not about flows."""
        parse = self.parse
        if parse.kind in ("units", "cost", "gain", "price", "unpaid"):
            return True
        if parse.kind == "balance" and parse.scope == "receivable":
            return True
        flows, held, _ = self.scopes.partitioned(topic)
        if parse.kind in (*PICK_KINDS, "count") or (flows and not held):
            return False
        roots = {root for condition in topic for root in self.scopes.roots(condition)}
        on_an_account = parse.scope == "any" and bool(roots) and roots <= {*BALANCE_ROOTS}
        on_a_day = all(period.first in (None, period.last) for period in parse.periods)
        over_time = parse.kind in ("breakdown", *COMPARE_KINDS) or (
            parse.kind == "total" and on_a_day
        )
        return (
            parse.kind == "balance" or parse.scope in _HELD_SCOPES or (on_an_account and over_time)
        )

    def when(self, period: Period | None) -> Expression | None:
        """A query's period: this one, or else what the question implies."""
        if period is None:
            return (
                tree.When("all time") if "all time" in self.parse.cues else self.parse.found_period
            )
        return when_of(period, self.scopes.lookup.books.fiscal_year_end)

    def _deducting(self, selection: Selection, expenses: Expression) -> Selection:
        """Income "less" some expenses: there is nothing to leave out, only to subtract."""
        flows, _, rest = self.scopes.partitioned(selection.conditions)
        earned = [c for c in flows if self.scopes.roots(c) == {"income"}]
        income = tree.all_of(earned or [tree.named("root", ["income"])])
        return Selection("profit", (tree.Or((income, expenses)), *rest))

    def excluding(self, selection: Selection) -> Selection:
        """Without what the question leaves out."""
        for condition in self.parse.excluded:
            roots = self.scopes.roots(condition)
            is_income = selection.source in ("income", "profit")
            if roots == {"expenses"} and is_income and "deducted" in self.parse.cues:
                selection = self._deducting(selection, condition)
            elif not any(isinstance(part, tree.About) for part in tree.walk(condition)):
                other_side = BALANCE_ROOTS if selection.source in _OF_FLOWS else FLOW_ROOTS
                is_beside = roots and roots <= {*other_side} and selection.source != "transactions"
                selection = selection.plus(
                    tree.Not(tree.With(condition) if is_beside else condition)
                )
        skipped = (Comparison("in", Column("date"), when_of(own)) for own in self.parse.skipped)
        return selection.plus(*map(tree.Not, skipped))

    def limited(self, selection: Selection) -> Selection:
        """With the thresholds. On an account's own postings they hold for either sign."""
        tests: list[Expression] = []
        for test in self.parse.thresholds:
            if (
                isinstance(test, Comparison)
                and test.left == AMOUNT
                and isinstance(test.right, tree.Number)
            ):
                left = (
                    tree.Call("abs", (AMOUNT,))
                    if selection.source in ("postings", "profit")
                    else AMOUNT
                )
                size = Comparison("=", Column("size"), tree.Number(test.right.value))
                test = Comparison(test.operator, left, test.right)
                has_size = selection.source not in ("paid", "received", "buys", "sales", "invoices")
                test = tree.Or((test, size)) if test.operator == "=" and has_size else test
            tests.append(test)
        return selection.plus(*tests)

    def selection(self, topic: Filters, scope: str | None = None) -> Selection:
        """The source and the conditions for a topic, with exclusions and thresholds."""
        parse, scopes, scope = self.parse, self.scopes, scope or self.parse.scope
        if self.is_held(topic):
            selection = scopes.held(scope, (*topic, *parse.paid))
        else:
            entries = parse.kind in (*PICK_KINDS, "count")
            selection = scopes.flow(scope, topic, parse.paid, parse.cues, entries=entries)
            selection = scopes.on_a_cash_basis(selection, parse.cues)
        return self.limited(self.excluding(selection))

    def without_refunds(self, selection: Selection) -> Selection:
        """The selection without refunds, unless those are all that it has."""
        if selection.source not in ("spending", "income", "paid", "received"):
            return selection
        lookup, positive = self.scopes.lookup, selection.plus(Comparison(">", AMOUNT, ZERO))
        legs = lookup.legs(selection.conditions, selection.source)
        if not (legs.sizes * (-1 if selection.source in ("income", "received") else 1) < 0).any():
            return selection
        kept = lookup.legs(positive.conditions, selection.source)
        return positive if 0 < len(kept) < len(legs) else selection

    def query(self, selection: Selection, period: Period | None, *steps: Step) -> Query:
        """A query on a selection in a period."""
        return selecting(selection.source, self.when(period), [*selection.conditions], *steps)

    def total(self, selection: Selection, period: Period | None, *by: Expression) -> Query:
        """The sum, or the number of transactions if the question goes by that."""
        measure: tree.Measure = "count" if self.parse.by == "count" else "sum"
        return self.query(selection, period, Aggregate(measure, by=by))
