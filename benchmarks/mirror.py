"""Time syncs and queries on MongoDB beside the embedded store, on a generated ledger."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import TypeVar

import click
from beancount.core import data
from beancount.core.amount import Amount
from beancount.parser.options import OPTIONS_DEFAULTS

from beancount_rag.ledger.books import Books
from beancount_rag.query.mirror.duck import Mirror
from beancount_rag.query.mirror.mongo import MongoMirror
from router.query import Bounds, Condition, Query

SPENDING = [f"Expenses:Kind{n}" for n in range(40)]

Value = TypeVar("Value")


def _on(source: str, *keys: str, counterpart: bool = False) -> Condition:
    return Condition(source, frozenset(keys), counterpart=counterpart)


_ALL, _FEW = _on("accounts", *SPENDING), _on("accounts", *SPENDING[:4])
_YEAR = date(2020, 1, 1), date(2020, 12, 31)
QUERIES = {
    "four accounts, one year": Query((_FEW,), *_YEAR),
    "the same, paid by card": Query(
        (_FEW, _on("accounts", "Assets:Card", counterpart=True)), *_YEAR
    ),
    "one tag": Query((_ALL, _on("tags", "trip-1"))),
    "by payee, one year": Query((_ALL,), *_YEAR, group="payees"),
    "by tag, one year": Query((_ALL,), *_YEAR, group="tags"),
    "over 190, one year": Query((_ALL,), *_YEAR, bounds=Bounds(Decimal(190))),
    "by payee, all time": Query((_ALL,), group="payees"),
}


def _transaction(rng: random.Random, line: int) -> data.Transaction:
    number = Decimal(rng.randrange(100, 20_000)).scaleb(-2)
    sides = (rng.choice(SPENDING), number), (rng.choice(["Assets:Bank", "Assets:Card"]), -number)
    postings = [data.Posting(a, Amount(n, "USD"), None, None, None, None) for a, n in sides]
    day, payee = date(2015, 1, 1) + timedelta(rng.randrange(3650)), f"Shop {rng.randrange(500)}"
    tags = frozenset([f"trip-{rng.randrange(20)}"] if rng.random() < 0.05 else [])
    meta = data.new_metadata("benchmark.beancount", line)
    return data.Transaction(meta, day, "*", payee, "", tags, frozenset(), postings)


def _timed(work: Callable[[], Value]) -> tuple[Value, str]:
    began = time.perf_counter()
    return work(), f"{1000 * (time.perf_counter() - began):,.0f}"


@click.command(help=__doc__)
@click.option("--mongo-uri", required=True, help="A server for the mirror, which stays there.")
@click.option("--transactions", default=100_000, show_default=True)
def main(mongo_uri: str, transactions: int) -> None:
    rng = random.Random(0)
    entries = [_transaction(rng, line) for line in range(transactions + 1)]
    # A name of its own, so that every run begins with a first sync.
    options = OPTIONS_DEFAULTS | {"filename": f"benchmark-{time.time_ns()}.beancount"}
    before, after = Books(entries[1:], [], options), Books(entries, [], options)
    click.echo("| ms | embedded | MongoDB |\n|---|---|---|")
    for name, books in ("first sync", before), ("no change", before), ("one new entry", after):
        embedded, built = _timed(partial(Mirror, books))
        mongo, synced = _timed(partial(MongoMirror, books, mongo_uri))
        click.echo(f"| {name} | {built} | {synced} |")
    for name, query in QUERIES.items():
        (ours, one), (theirs, other) = (_timed(partial(m.cells, query)) for m in (embedded, mongo))
        if not ours or set(ours) != set(theirs):
            raise click.ClickException(f"The stores find nothing or disagree: {name}.")
        click.echo(f"| {name} | {one} | {other} |")


if __name__ == "__main__":
    main()
