"""python -m benchmarks.reports agree LEDGER..., or python -m benchmarks.reports time."""

from __future__ import annotations

import tempfile
import time
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median

import click
from fava.core import FavaLedger

from beancount_rag.assistant import build_snapshot
from beancount_rag.ledger import files
from beancount_rag.reports.making import make_report
from beancount_rag.reports.render.html import to_page
from beancount_rag.reports.request import ReportRequest, ReviewRequest, TaxRequest
from beancount_rag.review.queue import Queue
from beancount_rag.settings import Settings
from beancount_rag.text.money import spoken
from benchmarks.reports.agreement import Pair, Peers
from benchmarks.scale.ledger import write_ledger

_TIMED: dict[str, ReportRequest] = {
    "review of a month": ReviewRequest(period="last month"),
    "review of a year": ReviewRequest(period="last year"),
    "tax time, accrual": TaxRequest(period="last year", deductible=("Expenses:Health",)),
    "tax time, cash": TaxRequest(period="last year", basis="cash", deductible=("Expenses:Health",)),
}


def _show(pairs: list[Pair]) -> None:
    for pair in pairs[:10]:
        click.echo(f"  {pair.what}: {spoken(pair.ours)}; {pair.peer}: {spoken(pair.theirs)}")


@click.group()
def main() -> None:
    """The reports against Fava and beanquery, and their speed."""


@main.command()
@click.argument("ledgers", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--months", default=12, help="The latest months with entries to review.")
def agree(ledgers: tuple[Path, ...], months: int) -> None:
    """Compare the figures of every year, and of the latest months.

    Exits 1 if one differs as booked. Converted ones may differ, by the choice of a price.
    """
    differing = 0
    for path in map(Path.absolute, ledgers):
        books = files.load(path).books
        days = [entry.date for entry in books.transactions]
        peers = Peers(path, build_snapshot(books, Settings(), most=0), days[-1] + timedelta(800))
        years, latest = (sorted({f"{day:{form}}" for day in days}) for form in ("%Y", "%Y-%m"))
        pairs = [pair for period in (*years, *latest[-months:]) for pair in peers.review(period)]
        pairs += [pair for year in years for pair in peers.tax(year)]
        wrong = [pair for pair in pairs if pair.ours != pair.theirs]
        counts = ", ".join(f"{n:,} with {p}" for p, n in Counter(p.peer for p in pairs).items())
        closing = f"; {len(peers.closing)} closing entries left out" * bool(peers.closing)
        click.echo(f"{path.name}: {counts}; {len(wrong)} differ{closing}")
        _show(wrong)
        differing += len(wrong)
        if books.commodities[1:]:
            converted = [pair for year in years for pair in peers.converted(year)]
            unlike = [pair for pair in converted if pair.ours != pair.theirs]
            click.echo(f"  converted: {len(converted)} with beanquery; {len(unlike)} differ")
            _show(unlike)
    raise SystemExit(bool(differing))


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


@main.command("time")
@click.option("--size", default=10_000, help="Transactions in the generated ledger.")
def time_(size: int) -> None:
    """CPU seconds: the first report on a newly loaded ledger, later ones, and their HTML."""
    with tempfile.TemporaryDirectory() as folder:
        path = write_ledger(Path(folder), size)
        for name, request in _TIMED.items():
            books = files.load(path).books
            snapshot, today = build_snapshot(books, Settings(), most=0), books.transactions[-1].date
            make = partial(make_report, request, snapshot, Queue(path), today)
            first, *later = (_seconds(make) for _ in range(4))
            page = _seconds(partial(to_page, make()))
            click.echo(f"{name}: first {first:.2f}, later {median(later):.2f}, HTML {page:.2f}")
        fava = FavaLedger(str(path))
        own = _seconds(lambda: fava.get_filtered(time=str(today.year - 1)).root_tree)
        click.echo(f"Fava's tree for a year's income statement: {own:.2f}")


if __name__ == "__main__":
    main()
