"""Plant seeded mistakes in the ledgers under FOLDER, and count what the audit and its peers find.

The ledgers themselves are only read. The peers need the `bench` extra.
"""

from __future__ import annotations

import os
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from importlib.util import find_spec
from pathlib import Path

import click

from beancount_rag.audit.run import audit_ledger
from beancount_rag.ledger import files
from beancount_rag.ledger.books import Books
from beancount_rag.review.finding import Finding
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue
from beancount_rag.review.twins import open_findings
from beancount_rag.settings import Settings
from benchmarks.peers import Marks, by_noduplicates, by_quidclaw, marks_of
from benchmarks.planting.draft import Draft
from benchmarks.planting.mistakes import NoTargetError, Plant, Planter
from benchmarks.planting.targets import Targets

#: Planted with the balance assertions taken out, which would give many of them away.
BY_PRECEDENT = (
    "missing_payment",
    "price_jump",
    "wrong_category",
    "slipped_decimal",
    "reversed_sign",
    "misspelt_payee",
    "wrong_year",
    "duplicate",
    "duplicate_in_bank_words",
    "transfer_from_both_banks",
    "placeholder",
    "flag",
    "ledger_error",
    "missing_document",
)
APART = ("wrong_category_once_seen", "slipped_decimal_once_seen", "slipped_decimal_any_spread")
RECONCILED = ("failed_assertion", "changed_history")
OURS = "beancount-rag"

Peers = dict[str, Callable[[Books], list[Marks]]]


@dataclass
class Tally:
    """How many mistakes of each kind were planted, and how many each tool found."""

    planted: Counter[str] = field(default_factory=Counter)
    found: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    #: By ledger: its transactions, and what each tool raises on it untouched.
    noise: dict[str, dict[str, int]] = field(default_factory=dict)


def ledgers_under(folder: Path) -> list[Path]:
    """The files that no other includes."""
    every = sorted(p.absolute() for end in ("beancount", "bean") for p in folder.rglob(f"*.{end}"))
    included = {f for p in every for f in map(Path, files.load(p).stamps) if f != p}
    return [path for path in every if path not in included]


def planted(
    ledger: Path, targets: Targets, kinds: Sequence[str], seed: str
) -> tuple[Draft, dict[str, Plant]]:
    """A copy of the ledger with one mistake of each kind that it has a place for."""
    draft = Draft(ledger, targets.books.options["include"])
    if kinds != RECONCILED:
        draft.drop_assertions()
    planter, plants = Planter(targets, draft, random.Random(seed)), {}
    for kind in kinds:
        with suppress(NoTargetError):
            plants[kind] = getattr(planter, kind)()
    return draft, plants


def _audit(ledger: Path, today: date) -> tuple[Books, Sequence[Finding]]:
    books = files.load(ledger).books
    audit_ledger(ledger, books, today, Settings())
    return books, open_findings(Queue(ledger), Places(books.entries, books.errors), today)


def _lines(findings: Sequence[Finding]) -> set[tuple[str, int]]:
    """A duplicate may point at either of the pair."""
    pairs = [p for finding in findings if finding.kind == "duplicate" for p in finding.related]
    return {(p.filename, p.lineno) for p in [*(finding.place for finding in findings), *pairs]}


def _rounds(
    ledger: Path, targets: Targets, rounds: int, seed: int
) -> Iterator[tuple[Draft, dict[str, Plant]]]:
    for number in range(rounds):
        for kinds in (BY_PRECEDENT + APART, RECONCILED):
            draft, plants = planted(ledger, targets, kinds, f"{seed} {ledger.name} {number}")
            if plants:
                yield draft, plants


def _measure(ledger: Path, rounds: int, seed: int, peers: Peers, tally: Tally, show: bool) -> None:
    targets = Targets(files.load(ledger).books)
    today = targets.books.transactions[-1].date + timedelta(1)
    books, usual = _audit(ledger, today)
    noise = {name: peer(books) for name, peer in peers.items()}
    counts = {OURS: len(usual)} | {name: len(found) for name, found in noise.items()}
    tally.noise[ledger.name] = {"transactions": len(books.transactions)} | counts
    for finding in usual if show else ():
        click.echo(f"{Path(finding.filename).name}:{finding.lineno}: {finding.message}", err=True)
    known = {finding.id for finding in usual}
    for draft, plants in _rounds(ledger, targets, rounds, seed):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            if "changed_history" in plants:
                _audit(Draft(ledger, books.options["include"]).write(folder), today)
            changed, findings = _audit(draft.write(folder), today)
        lines = _lines([finding for finding in findings if finding.id not in known])
        raised = {name: set(peer(changed)) - set(noise[name]) for name, peer in peers.items()}
        for kind, plant in plants.items():
            is_found = draft.position(plant.spot, folder) in lines
            tally.planted[kind] += 1
            tally.found[OURS][kind] += is_found
            for name, found in raised.items():
                tally.found[name][kind] += any(marks & marks_of(plant.entry) for marks in found)
            if show and not is_found:
                click.echo(f"{ledger.name}:{plant.spot.index + 1}: missed {kind}", err=True)


def _table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (head, ["---"] * len(head), *rows):
        click.echo(f"| {' | '.join(map(str, row))} |")
    click.echo()


def _show(tally: Tally) -> None:
    tools, counted = list(tally.found), BY_PRECEDENT + RECONCILED

    def row(label: str, kinds: Sequence[str]) -> list[object]:
        total = sum(tally.planted[kind] for kind in kinds)
        shares = (sum(tally.found[tool][k] for k in kinds) / (total or 1) for tool in tools)
        return [label.replace("_", " "), total, *(f"{share:.1%}" for share in shares)]

    rows = [*(row(k, [k]) for k in counted), row("all", counted), *(row(k, [k]) for k in APART)]
    _table(["Mistake", "Planted", *tools], [one for one in rows if one[1]])
    sums = sum(map(Counter, tally.noise.values()), Counter[str]())
    rates = [f"{1000 * sums[tool] / sums['transactions']:.1f}" for tool in tools]
    noise = [[ledger, *counts.values()] for ledger, counts in tally.noise.items()]
    _table(["Untouched", "Transactions", *tools], [*noise, ["per 1,000", "", *rates]])


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", default=20, show_default=True, help="Each plants every kind once.")
@click.option("--seed", default=1, show_default=True)
@click.option("--without-payees", is_flag=True, help="First move each payee into its narration.")
@click.option("--no-peers", is_flag=True)
@click.option("--show", is_flag=True, help="List what is missed, and what is raised untouched.")
def main(
    folder: Path, rounds: int, seed: int, without_payees: bool, no_peers: bool, show: bool
) -> None:
    if not no_peers and not find_spec("quidclaw"):
        raise click.UsageError(
            "Install the peers with pip install -e '.[bench]', or use --no-peers."
        )
    peers: Peers = {} if no_peers else {"quidclaw": by_quidclaw, "noduplicates": by_noduplicates}
    tally = Tally()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BEANCOUNT_RAG_STATE"] = scratch
        for index, ledger in enumerate(ledgers_under(folder)):
            if without_payees:
                draft = Draft.of(ledger)
                draft.drop_payees()
                ledger = draft.write(Path(scratch).resolve() / str(index))
            _measure(ledger, rounds, seed, peers, tally, show)
    if not tally.planted:
        raise click.UsageError(f"{folder} has no ledger with transactions.")
    _show(tally)


if __name__ == "__main__":
    main()
