"""The report "The months ahead"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal, localcontext

from beancount.core import data
from msgspec import structs

from beancount_rag.errors import ReportError
from beancount_rag.query import tree
from beancount_rag.query.context import AS_BOOKED, AT_COST, Context
from beancount_rag.query.valuation import valued
from beancount_rag.query.view import View
from beancount_rag.reports.forecast import sections
from beancount_rag.reports.forecast.answers import TOO_LITTLE, Answers
from beancount_rag.reports.forecast.assumptions import Assumption
from beancount_rag.reports.forecast.changes import changed, checked
from beancount_rag.reports.forecast.due import Due, due_of, within
from beancount_rag.reports.forecast.gathering import Outlook, outlook_of
from beancount_rag.reports.forecast.headline import estimated, going_out
from beancount_rag.reports.forecast.horizon import Horizon, horizon_of
from beancount_rag.reports.forecast.movements import ZERO
from beancount_rag.reports.forecast.pool import Pool, pool_of
from beancount_rag.reports.forecast.projection import project
from beancount_rag.reports.report import Block, FavaLink, Note, Report, Section, Tile, Tiles
from beancount_rag.reports.request import ForecastRequest
from beancount_rag.reports.runner import Runner, chosen_sections
from beancount_rag.text.money import EXACT, to_cents
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted, listed

SECTIONS = ("balance", "due", "assumptions")
#: Books that are more days behind than this raise a doubt.
_BEHIND = 14
#: Unless asked for, payments are listed for so many days.
_LISTED = timedelta(30)


def _amount(request: ForecastRequest, pool: Pool, context: Context) -> Decimal | None:
    """What is to be afforded, in the pool's currency."""
    if request.amount is None:
        if request.question == "afford":
            raise ReportError("Say what amount is to be afforded.")
        return None
    amount, unit = checked(request.amount), request.currency or pool.currency
    value = valued({unit: amount}, pool.start, pool.currency, context.books, held=True).valued
    if pool.currency not in value:
        raise ReportError(f"The ledger has no price of {unit[:24]} in {pool.currency}.")
    return to_cents(value[pool.currency])


def _doubts(pool: Pool, horizon: Horizon, left: Sequence[Assumption], today: date) -> Iterator[str]:
    if horizon.now != today:
        yield f"The books end on {pool.start}, so this looks ahead from then, and not from today."
    elif (behind := (today - pool.start).days) > _BEHIND:
        yield f"The books end on {pool.start}. The {behind} days since then are estimated too."
    if unpriced := [unit for unit, n in pool.held.valued.items() if n and unit != pool.currency]:
        yield f"Left out, for want of a price in {pool.currency}: {listed(unpriced)}."
    for what, sign in (("owed to you", 1), ("that you owe", -1)):
        old = (one for one in left if one.kind == "invoice" and not one.is_dropped)
        if total := sum((abs(one.amount) for one in old if one.amount * sign > 0), ZERO):
            yield f"{to_cents(total):,f} {pool.currency} {what} is long overdue, and is left out."


def _lapses(assumptions: Sequence[Assumption]) -> Iterator[str]:
    """Those that the user has decided on raise no doubt."""
    lapsed = [one for one in assumptions if one.missed and not (one.is_changed or one.is_dropped)]
    if late := [one.name for one in lapsed if one.is_counted]:
        yield f"Late or not yet booked, and still expected: {listed(late)}."
    if stopped := [one.name for one in lapsed if not one.is_counted]:
        yield f"Left out, as the payments seem to have stopped: {listed(stopped)}."


def _summary(request: ForecastRequest, answers: Answers, amount: Decimal | None) -> str:
    if amount is not None:
        return answers.afford(amount)
    say = {"runway": answers.runway, "lowest": answers.lowest, "balance": answers.balance}
    return say.get(request.question or "", answers.overview)()


def _balance(
    request: ForecastRequest, outlook: Outlook, answers: Answers, now: Tile
) -> list[Block]:
    own, horizon, currency = answers.projection, answers.horizon, answers.currency
    last = horizon.end
    out = own.below_zero(own.line, horizon.now, last) if own.line[0] >= 0 else None
    if request.question == "runway" and out:
        last = min(last, max(out, horizon.first) + _LISTED)
    lowest = own.day(own.lowest(horizon.first, last))
    marks = [(out, "below zero")] if out else [(lowest, "lowest")] * (own.start < lowest < last)
    return [
        Tiles([now, *sections.estimates(own, horizon, last, currency)]),
        sections.chart(outlook, own, last, marks),
        sections.by_month(own, last, currency),
    ]


def _due(
    request: ForecastRequest, dues: Sequence[Due], horizon: Horizon, currency: str, context: Context
) -> Iterator[Block]:
    now, first, last = horizon.now, horizon.first, horizon.last
    if request.question != "due":
        last = min(horizon.end, first + _LISTED)
    if own := within(dues, first, last, now):
        yield sections.due_table(f"From {first} to {last}", own, currency, context)
    if first == now and (missed := [d for d in dues if d.day < now and not d.is_overdue]):
        yield sections.due_table("Expected by now, and not in the books", missed, currency, context)


def _pool(request: ForecastRequest, view: View, context: Context) -> Pool:
    """Fava's account filter can name the accounts, and its currency switch the currency."""
    known = context.books.with_children([view.account]) & context.with_role("cash")
    currency = None if view.conversion in (AS_BOOKED, AT_COST) else view.conversion
    return pool_of(request.accounts or [view.account] * bool(known), currency, context)


def _forecast(request: ForecastRequest, pool: Pool, runner: Runner, context: Context) -> Report:
    horizon, currency = horizon_of(request, pool.start, context), pool.currency
    amount = _amount(request, pool, context)
    outlook = outlook_of(pool, horizon.end, context)
    projection = project(outlook, changed(outlook.assumptions, request, pool.start))
    assumptions = projection.assumptions
    if amount is not None:
        projection = projection.less(amount, horizon.first)
    closed = {own.account for own in context.books.of_type(data.Close) if own.date <= pool.start}
    names = sorted(pool.accounts - closed or pool.accounts)
    is_all = context.with_role("cash") & context.books.legs_in.keys() == pool.accounts
    answers = Answers(projection, horizon, "cash" if is_all else listed(names), currency)
    dues = due_of(assumptions, outlook.routes)

    opening = runner.figure(tree.piped(pool.query, tree.Aggregate("sum")))
    now = Tile(f"In the books on {pool.start}", opening)
    summary, balance = TOO_LITTLE, list[Block]([Tiles([now])])
    if outlook.since:
        summary, balance = (
            _summary(request, answers, amount),
            _balance(request, outlook, answers, now),
        )
    is_spending = amount is not None
    top = estimated(request.question, answers, is_spending=is_spending) if outlook.since else None
    if request.question == "due" and amount is None:
        asked = within(dues, horizon.first, horizon.last, horizon.now)
        summary, top = answers.due(asked), going_out(asked, currency)
        runner.doubts |= {} if outlook.since else {TOO_LITTLE: None}
    if own := sum(one.is_changed or one.is_dropped for one in assumptions):
        summary += f" You have dropped or changed {counted(own, 'assumption')}."
    left = [one for one in assumptions if not one.is_counted]
    runner.doubts |= dict.fromkeys(_doubts(pool, horizon, left, context.today))
    runner.doubts |= dict.fromkeys(_lapses(assumptions))

    accounts = Note(f"The balance is that of {listed(names, 12)}.")
    assumed: list[Block] = [accounts, *sections.assumed(assumptions, currency, runner.context)]
    parts = [
        Section("balance", "Balance", balance, [FavaLink("Balance sheet", "balance_sheet")]),
        Section(
            "due", "Expected payments", [*_due(request, dues, horizon, currency, runner.context)]
        ),
        Section("assumptions", "Assumptions", assumed),
    ]
    parts[:2] = parts[1::-1] if request.question == "due" else parts[:2]
    period = Period(horizon.now, horizon.end)
    return replace(runner.report(request, "The months ahead", period, summary, parts), headline=top)


def forecast(request: ForecastRequest, runner: Runner) -> Report:
    """Its assumptions are shown whichever sections are asked for. Raises ReportError."""
    shown = (*chosen_sections(request, SECTIONS), "assumptions")
    view = runner.view
    with runner.context.with_new_log() as context, localcontext(EXACT):
        pool = _pool(request, view, context)
        # A balance of only some entries is no cash, so Fava's filters select no entries here.
        own = Runner(runner.context, View(conversion=pool.currency))
        own.doubts |= runner.doubts
        if view.filter or view.period:
            own.note("Fava's time filter and advanced filter do not apply to a forecast.")
        made = _forecast(structs.replace(request, sections=shown), pool, own, context)
    return replace(made, request=request)
