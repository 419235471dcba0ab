"""Backtest the forecast on each LEDGER from many cut-off dates, against two baselines.

For each cut-off the ledger is built again from its entries up to that day, so the forecast cannot
see what follows. Only the accounts' roles, which say what is cash, come from the whole ledger.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import click
import numpy as np

from beancount_rag.assistant import Assistant, build_snapshot
from beancount_rag.ledger import files
from beancount_rag.ledger.books import Books
from beancount_rag.query.context import Context, Hits
from beancount_rag.query.mirror.recompute import cells_of
from beancount_rag.query.tree import Mentions
from beancount_rag.reports.forecast.gathering import outlook_of
from beancount_rag.reports.forecast.pool import Pool, pool_of
from beancount_rag.reports.forecast.projection import project
from beancount_rag.reports.request import ForecastRequest, ReportRequest, ReviewRequest
from beancount_rag.settings import Settings
from benchmarks.scale.ledger import LAST_DAY, write_ledger
from router.query import Cell, Query

HORIZONS = (30, 90)
_SIX_MONTHS = 183


@dataclass(frozen=True)
class _Entries:
    """Stands in for the mirror, which only checks sums."""

    books: Books

    def cells(self, query: Query) -> list[Cell]:
        return cells_of(query, self.books)


def _no_search(_: Mentions) -> Hits:
    raise AssertionError("A forecast searches no text.")


@dataclass(frozen=True)
class Trial:
    """One cut-off at one horizon: the errors of the forecast and the two baselines."""

    days: int
    errors: tuple[float, float, float]
    #: -1, 0 or 1 for a balance below, within or above the range.
    side: int


def _balances(
    books: Books, known: Books, pool: Pool, accounts: frozenset[str], days: Sequence[date]
) -> list[float]:
    """What the accounts really held on some days, at the prices known at the cut-off."""
    legs = books.legs.where(books.columns.account.among(accounts))
    units = legs.currencies
    found = (
        known.prices.latest(unit, pool.currency, pool.start, held=True) for unit in units.names
    )
    rates = [
        1 if u == pool.currency else r.number if r else 0
        for u, r in zip(units.names, found, strict=True)
    ]
    values, booked = legs.sizes * np.array(rates, float)[units.codes], books.columns.day[legs.ids]
    return [float(values[booked <= day.toordinal()].sum()) for day in days]


def trials(
    books: Books, roles: Mapping[str, str], names: Sequence[str], cut: date
) -> Iterator[Trial]:
    """A trial for each horizon, or none if the forecast has too little history."""
    known = Books([entry for entry in books.entries if entry.date <= cut], [], books.options)
    context = Context(known, _Entries(known), cut, roles, _no_search)
    accounts = books.with_children(names) if names else context.with_role("cash")
    if accounts.isdisjoint(known.legs_in):
        return
    pool = pool_of(names, None, context)
    outlook = outlook_of(pool, cut + timedelta(max(HORIZONS)), context)
    if outlook.since is None:
        return
    own = project(outlook, outlook.assumptions)
    days = [cut + timedelta(n) for n in (-_SIX_MONTHS, 0, *HORIZONS)]
    before, now, *later = _balances(books, known, pool, accounts, days)
    for length, real in zip(HORIZONS, later, strict=True):
        place = own.place(cut) + length
        guesses = float(own.line[place]), now, now + (now - before) * length / _SIX_MONTHS
        ours, stays, average = (abs(guess - real) for guess in guesses)
        side = (real > float(own.high[place]) + 0.01) - (real < float(own.low[place]) - 0.01)
        yield Trial(length, (ours, stays, average), side)


def _cut_offs(books: Books, step: int) -> list[date]:
    first = books.transactions[0].date + timedelta(_SIX_MONTHS)
    last = books.last_day(date.today()) - timedelta(max(HORIZONS))
    return [first + timedelta(n) for n in range(0, (last - first).days + 1, step)]


def _means(found: Sequence[Trial]) -> list[float]:
    return [fmean(own) for own in zip(*(trial.errors for trial in found), strict=True)]


def _held(found: Sequence[Trial]) -> str:
    below, within, above = (fmean(t.side == side for t in found) for side in (-1, 0, 1))
    return f"{within:.0%} ({below:.0%} below, {above:.0%} above)"


def _backtest(given: Sequence[str], step: int) -> None:
    click.echo("| Ledger | Cut-offs | Days | Forecast | Stays | Average | In range |")
    click.echo("|---|--:|--:|--:|--:|--:|---|")
    every: dict[int, list[list[Trial]]] = {days: [] for days in HORIZONS}
    for text in given:
        path, *names = text.split("=")
        books = files.load(Path(path).absolute()).books
        roles = build_snapshot(books, Settings(), most=0).accounts.roles({})
        cuts = _cut_offs(books, step)
        found = [trial for cut in cuts for trial in trials(books, roles, names, cut)]
        name = ", ".join([Path(path).name, *names])
        if not found:
            click.echo(f"| {name} | 0 of {len(cuts)} | | | | | |")
        for days in HORIZONS if found else ():
            every[days].append(own := [trial for trial in found if trial.days == days])
            errors = " | ".join(f"{error:,.0f}" for error in _means(own))
            click.echo(f"| {name} | {len(own)} of {len(cuts)} | {days} | {errors} | {_held(own)} |")
    for days, rows in every.items():
        if means := [own for own in map(_means, rows) if all(own)]:
            stays, average = (fmean(own[0] / own[n] for own in means) for n in (1, 2))
            click.echo(
                f"At {days} days, over the rows: {stays:.2f} of the error of staying, {average:.2f}"
                f" of that of the average; in range {_held([t for row in rows for t in row])}."
            )


def _time(size: int) -> None:
    """The first report of a ledger finds its series and invoices. Later ones reuse them."""
    with TemporaryDirectory() as folder:
        assistant = Assistant(write_ledger(Path(folder), size), wait=False)
        requests: dict[str, ReportRequest] = {
            "first forecast": ForecastRequest(),
            "90 days": ForecastRequest(),
            "runway, 730 days": ForecastRequest(question="runway"),
            "afford": ForecastRequest(amount=Decimal(3000), period="next month"),
            "baseline: the review": ReviewRequest(),
        }
        for name, request in requests.items():
            times = []
            for _ in range(1 if name.startswith("first") else 3):
                began = time.process_time()
                assistant.report(request, today=LAST_DAY)
                times.append(time.process_time() - began)
            click.echo(f"{name}: {median(times):.2f} s of CPU")


@click.command(help=f"{__doc__}\nWrite LEDGER=ACCOUNT to forecast one account, and not all cash.")
@click.argument("ledgers", nargs=-1, metavar="[LEDGER]...")
@click.option("--step", type=click.IntRange(1), default=13, help="Days between cut-offs.")
@click.option(
    "--time", "size", type=int, help="Time it on a generated ledger of this many entries."
)
def main(ledgers: tuple[str, ...], step: int, size: int | None) -> None:
    if ledgers:
        _backtest(ledgers, step)
    if size:
        _time(size)


if __name__ == "__main__":
    main()
