"""The queries for questions about something other than postings: budgets, prices and so on."""

from __future__ import annotations

from beancount_rag.ask.parse.scopes import Selection
from beancount_rag.ask.parse.selector import ZERO, Selector
from beancount_rag.ask.parse.subjects import subject_of
from beancount_rag.query import tree
from beancount_rag.query.tree import Aggregate, Check, Column, Comparison, Expression, Get, Has
from beancount_rag.text.periods import STEPS, Period, period_of

LAST = Aggregate("last")


def unpaid(selector: Selector, period: Period | None) -> Expression:
    """What is outstanding of the unpaid or overdue invoices, or whether there are any."""
    parse = selector.parse
    selection = selector.excluding(
        selector.scopes.invoices(parse.scope, (*parse.topic, *parse.paid))
    )
    state = Column("overdue" if "overdue" in parse.cues else "unpaid")
    query = selector.query(
        selector.limited(selection).plus(state), period, Get(Column("outstanding"))
    )
    return tree.piped(query, Check("any")) if parse.kind == "exists" else query


def price(selector: Selector, period: Period | None) -> Expression:
    """The latest price of the commodities named, or else of those held."""
    topic, lookup = selector.parse.topic, selector.scopes.lookup
    named = [condition for condition in topic if subject_of(condition) == "commodity"]
    if not named:
        held = lookup.legs(topic, "balances").currencies.used() - {lookup.books.currency}
        named = [tree.named("commodity", sorted(held))] if held or not topic else [*topic[:1]]
    is_one = len(tree.names_in(named[0], "commodity") or ()) == 1
    step = LAST if is_one else Aggregate("last", by=(Column("commodity"),))
    return selector.query(
        Selection("prices", (*named,)), period and Period(None, period.last), step
    )


def budget(selector: Selector, period: Period | None) -> Expression:
    """A budget, what is left of it, or whether it was kept."""
    parse, scopes = selector.parse, selector.scopes
    flows, held, rest = scopes.partitioned(parse.topic)
    if any(not isinstance(condition, tree.About) for condition in rest):
        scopes.caveats.append("A budget is set for whole accounts, and for nothing narrower.")
    absent = (condition for condition in rest if isinstance(condition, tree.About))
    side = (
        ()
        if flows or held
        else (
            tree.named(
                "account",
                [
                    scopes.lookup.books.options[
                        "name_income" if parse.scope == "income" else "name_expenses"
                    ]
                ],
            ),
        )
    )
    excluded = (tree.Not(condition) for condition in parse.excluded if scopes.accounts(condition))
    selection, today = (
        Selection("budgets", (*flows, *held, *side, *absent, *excluded)),
        scopes.lookup.context.today,
    )
    day = max(min(period.last or today, today), period.first or today.min) if period else today
    rows = scopes.lookup.rows(selector.query(selection, period))
    if parse.group in STEPS:
        period = period_of(day, next(grain for grain in STEPS if grain == parse.group))
    elif (
        not (period and period.first) and (own := rows.column("period")) and len({*own.values}) > 1
    ):
        period = period_of(day, "month")
    if parse.kind == "budget-check":
        left = Column("left")
        within, over = (
            Check("all", Comparison(">=", left, ZERO)),
            Check("any", Comparison("<", left, ZERO)),
        )
        return selector.query(
            selection, period, Get(left), within if parse.order == "least" else over
        )
    figure = Column("budget" if parse.kind == "budget" else "left")
    by = (Column("account"),) if len(rows) > 1 else ()
    return selector.query(selection, period, Aggregate("sum", figure, by))


def recurring(selector: Selector, period: Period | None) -> Expression:
    """The recurring payments that are active, due or repriced."""
    parse, scopes = selector.parse, selector.scopes
    flows, held, rest = scopes.partitioned(parse.topic)
    is_named = flows or held or (rest and parse.scope == "any")
    side = (
        ()
        if is_named
        else (tree.named("root", ["income" if parse.scope == "income" else "expenses"]),)
    )
    wallets = (*parse.paid, *(held if flows or parse.scope == "spend" else ()))
    own = tuple(condition for condition in (*flows, *held, *rest) if condition not in wallets)
    selection = selector.limited(
        selector.excluding(Selection("recurring", (*side, *own, *map(tree.With, wallets))))
    )
    active = Column("active")
    if parse.kind == "repriced":
        when = selector.when(period)
        changed = (
            Has(Column("repriced")) if when is None else Comparison("in", Column("repriced"), when)
        )
        steps = Get(Column("rise")), tree.Sort(Column("repriced"), descending=True)
        return selector.query(selection.plus(changed), period, *steps)
    if parse.kind == "due":
        when = selector.when(period)
        due = active if when is None else Comparison("in", Column("due"), when)
        return selector.query(selection.plus(due), period, tree.Sort(Column("due")))
    if parse.group in STEPS:
        selection = selection.plus(tree.named("rhythm", [parse.group]))
    if any(subject_of(condition) != "account" for condition in rest):
        return selector.query(selection, period, Check("any", active))
    return selector.query(selection.plus(active), period, Get(Column("monthly")))


def directives(selector: Selector, period: Period | None) -> Expression:
    """Notes, documents or events, which are found by their words."""
    parse, scopes = selector.parse, selector.scopes
    named = [c for c in parse.topic if scopes.accounts(c) and parse.kind != "events"]
    conditions = [
        *named,
        *(tree.Mentions(words) for own, words in parse.phrases if own not in named),
    ]
    if parse.kind != "events":
        newest = tree.Sort(Column("date"), descending=True)
        return selector.query(Selection(parse.kind, (*conditions,)), period, newest)
    selection = Selection(
        "events", (*([tree.named("type", [parse.field])] if parse.field else []), *conditions)
    )
    if not period or not period.first or period.first == period.last:
        return selector.query(selection, period, tree.Sort(Column("date"), descending=True))
    # Over a period, what happened in it matters more than how things stood when it began.
    began = selection.plus(
        Comparison("in", Column("date"), selector.when(period) or tree.When("all time"))
    )
    return selector.query(
        began if len(scopes.lookup.rows(selector.query(began, period))) else selection, period
    )


def field(selector: Selector, period: Period | None) -> Expression:
    """A metadata value of the latest entry that has one."""
    parse = selector.parse
    value = tree.Call("meta", (tree.Text(parse.field or ""),))
    selection = selector.selection(parse.topic)
    if any(isinstance(c, Comparison) and c.left == value for c in parse.topic):
        return selector.query(selection, period)
    own = selector.query(selection.plus(Has(value)), period)
    if not len(selector.scopes.lookup.rows(own)):
        own = selector.query(Selection("transactions", (*selection.conditions, Has(value))), period)
    return tree.piped(own, Get(value), tree.Sort(Column("date"), descending=True))
