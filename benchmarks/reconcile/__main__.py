"""python -m benchmarks.reconcile [LEDGER ...]

Writes statements in several banks' styles from ledgers, spoils the books, and counts the
statements in which exactly the planted differences are found. With --scale it times long ones.
"""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

import click
from beancount.core import data
from beancount.core.amount import Amount
from beancount.parser.options import OPTIONS_DEFAULTS

from beancount_rag.errors import StatementError
from beancount_rag.ledger import files
from beancount_rag.ledger.books import Books
from beancount_rag.reconcile import reading
from beancount_rag.reconcile.account import Account, evidence_of
from beancount_rag.reconcile.result import Reconciliation
from beancount_rag.reconcile.statement import MAX_MEGABYTES, Layout
from benchmarks.reconcile.spoiling import Case, Register, case_of, registers_of
from benchmarks.reconcile.styles import STYLES

BLIND = Path(__file__).parents[1] / "blind"
_TODAY = date(2090, 1, 1)


def reconciled(books: Books, account: str, content: bytes) -> Reconciliation:
    """As a first statement is: with nothing remembered, and no question answered."""
    own = Account(books, account)
    read = reading.read(content, own.evidence, Layout(), lambda _: Layout(), _TODAY)
    return own.with_statement(read, Layout(), Layout())


def faults_of(case: Case, style: str, options: Any) -> list[str]:
    books = Books(case.entries, [], options)
    try:
        return case.faults(reconciled(books, case.account, STYLES[style](case.bank)))
    except StatementError as error:
        return [f"refused: {error}"]


def _accuracy(
    ledgers: Sequence[Path], seed: int, each: int, *, anywhere: bool, verbose: bool
) -> float:
    tried, right, planted = Counter[str](), Counter[str](), 0
    for ledger in ledgers:
        books, chance = files.load(ledger).books, Random(f"{seed} {ledger.name}")
        registers = registers_of(books)
        sizes = [len(own.entries) for own in registers]
        for style in [*STYLES] * each if registers else ():
            cases = (
                case_of(
                    chance.choices(registers, sizes)[0],
                    chance,
                    chance.choice([31, 92]),
                    anywhere=anywhere,
                )
                for _ in range(50)
            )
            if case := next(filter(None, cases), None):
                faults = faults_of(case, style, books.options)
                planted += (case.missing + case.extra + case.differing).total()
                tried.update([style, ledger.name, "all"])
                right.update([] if faults else [style, ledger.name, "all"])
                if faults and verbose:
                    click.echo(f"{ledger.name}, {case.account}, {case.bank.first}, {style}")
                    click.echo("".join(f"    {fault}\n" for fault in faults), nl=False)
    for name in [*STYLES, *(ledger.name for ledger in ledgers), "all"]:
        if tried[name]:
            click.echo(
                f"{name:<28} {right[name]:>5} of {tried[name]:>5}  {right[name] / tried[name]:.1%}"
            )
    click.echo(f"{planted:,} differences were planted.")
    return right["all"] / max(tried["all"], 1)


def _long_register(count: int, chance: Random) -> Register:
    """Ten rows a day, a third of them at a few fixed prices."""
    shops = ["".join(chance.choices("aeioubdklmnrst", k=7)).title() for _ in range(count // 20)]
    entries = []
    for at in range(count):
        cents = chance.choice([275, 450, 999]) if at % 3 == 0 else chance.randint(100, 20_000)
        number = Decimal(cents * (20 if at % 20 == 1 else -1)).scaleb(-2)
        postings = [
            data.Posting(account, Amount(own, "USD"), None, None, None, None)
            for account, own in (("Assets:Bank", number), ("Expenses:Things", -number))
        ]
        meta, day = data.new_metadata("long", at), date(2000, 1, 1) + timedelta(at // 10)
        none: frozenset[str] = frozenset()
        entry = data.Transaction(meta, day, "*", chance.choice(shops), "", none, none, postings)
        entries.append((entry, number))
    return Register("Assets:Bank", "USD", entries)


def _seconds(work: Callable[[], object]) -> float:
    """Of the processor, so that a busy machine counts for less."""
    began = time.process_time()
    work()
    return time.process_time() - began


def _scale(seed: int, rows: int) -> None:
    class FromTheStart(Random):
        def choice(self, among: Any) -> Any:
            return among[0] if len(among) > rows / 2 else super().choice(among)

    def timed(count: int, style: str, turn: int) -> float:
        # Other names each time, so that no run finds another's words in a cache.
        register = _long_register(count, Random(f"{seed} {count} {style} {turn}"))
        case = case_of(register, FromTheStart(seed), count // 10)
        assert case
        books, content = Books(case.entries, [], OPTIONS_DEFAULTS), STYLES[style](case.bank)
        return _seconds(lambda: reconciled(books, case.account, content))

    for style in ("american checking", "ofx", "camt"):
        timed(rows, style, -1)
        short, long = (min(timed(n, style, turn) for turn in range(2)) for n in (rows, 10 * rows))
        click.echo(
            f"{style:<18} {rows:,} rows {short:.2f} s, {10 * rows:,} rows {long:.2f} s:"
            f" {long / short:.1f} times"
        )
    books, flood = Books([], [], OPTIONS_DEFAULTS), b"x" * (MAX_MEGABYTES * 1_000_000 + 1)
    began = time.process_time()
    try:
        reading.read(flood, evidence_of(books, []), Layout(), lambda _: Layout(), _TODAY)
    except StatementError as error:
        click.echo(f"Refused in {time.process_time() - began:.3f} s: {error}")


@click.command(help=__doc__)
@click.argument("ledgers", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--seed", default=1, show_default=True)
@click.option("--each", default=10, show_default=True, help="Statements a ledger and style.")
@click.option("--min-right", default=0.0, help="Fail below this percentage.")
@click.option("--scale", type=int, metavar="ROWS", help="Time so many rows, and ten times as many.")
@click.option("--anywhere", is_flag=True, help="Also plant among look-alikes.")
@click.option("--verbose", is_flag=True, help="Show each statement that goes wrong.")
def main(
    ledgers: Sequence[Path],
    seed: int,
    each: int,
    min_right: float,
    scale: int | None,
    anywhere: bool,
    verbose: bool,
) -> None:
    if scale:
        return _scale(seed, scale)
    ledgers = ledgers or sorted(BLIND.glob("round*/*.beancount"))
    if 100 * _accuracy(ledgers, seed, each, anywhere=anywhere, verbose=verbose) < min_right:
        raise SystemExit(f"Fewer than {min_right}% are right.")
    return None


if __name__ == "__main__":
    main()
