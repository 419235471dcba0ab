"""Book the newest fifth of each ledger's purchases from the older part, beside smart_importer."""

from __future__ import annotations

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

import click
from beancount.core import data
from smart_importer import PredictPostings

from beancount_rag import Settings
from beancount_rag.ledger import files
from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.propose.draft import USE_LEVELS, Draft
from beancount_rag.propose.proposer import Proposer

_STATEMENT_WORDINGS = ("{}", "{} {}", "SQ *{} {}", "POS DEBIT {} #{} SPRINGFIELD", "{}*{}")


@dataclass(frozen=True)
class Outcome:
    """One purchase, and what we and smart_importer made of its paying half."""

    ledger: str
    entry: data.Transaction
    draft: Draft
    #: Whether the older part has this payee, or without payees this narration, letter for letter.
    known: bool
    peer_right: bool

    @property
    def right(self) -> bool:
        """Whether the draft has the entry's accounts."""
        made = self.draft.transaction
        return made is not None and _accounts(made) == _accounts(self.entry)

    @property
    def exact(self) -> bool:
        """Whether it has the entry's amounts too."""
        made = self.draft.transaction
        return made is not None and _amounts(made) == _amounts(self.entry)


def _accounts(entry: data.Transaction) -> set[str]:
    return {posting.account for posting in entry.postings}


def _amounts(entry: data.Transaction) -> dict[tuple[str, str], Decimal]:
    sums: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for posting in entry.postings:
        if posting.units and posting.units.number:
            sums[posting.account, posting.units.currency] += posting.units.number
    return sums


def _paying(entry: data.Transaction, books: Books) -> data.Posting | None:
    """A purchase has one posting that pays, an expense, and no lots."""
    amounts = _amounts(entry)
    paying = [p for p in entry.postings if p.units and (p.units.number or 0) < 0]
    spent = any(books.root(account) == "expenses" and n > 0 for (account, _), n in amounts.items())
    if len(paying) != 1 or not spent or any(posting.cost for posting in entry.postings):
        return None
    return paying[0] if books.root(paying[0].account) in BALANCE_ROOTS else None


def _name(entry: data.Transaction) -> str:
    return entry.payee or entry.narration or ""


def _half(entry: data.Transaction, books: Books, raw: bool) -> data.Transaction:
    paying = _paying(entry, books)
    assert paying is not None
    texts = entry.payee, entry.narration
    if raw:
        random = Random(f"{entry.date} {_name(entry)}")
        wording = random.choice(_STATEMENT_WORDINGS)
        texts = None, wording.format(_name(entry).upper()[:22], random.randrange(100, 9999))
    meta, none = data.new_metadata("<import>", 0), frozenset[str]()
    return data.Transaction(meta, entry.date, "*", *texts, none, none, [paying._replace(meta=None)])


def _peer(halves: Sequence[data.Transaction], older: list[data.Directive]) -> list[set[str]]:
    """As it is meant to be used: one import for each account."""
    by_account = defaultdict(list)
    for place, half in enumerate(halves):
        by_account[half.postings[0].account].append(place)
    imports: list[Any] = [
        ("", [halves[p] for p in own], account, None) for account, own in by_account.items()
    ]
    done: list[Any] = [
        entry for one in imports for entry in PredictPostings().hook([one], older)[0][1]
    ]
    places = [place for own in by_account.values() for place in own]
    return [_accounts(entry) for _, entry in sorted(zip(places, done, strict=True))]


def run(
    path: Path, raw: bool, undated: bool, fifth: int, seconds: Counter[str]
) -> Iterator[Outcome]:
    """Books one fifth of a ledger's purchases, and adds each tool's milliseconds to `seconds`."""
    books = files.load(path).books
    purchases = [entry for entry in books.transactions if _paying(entry, books)]
    newest = purchases[len(purchases) * (fifth - 1) // 5 : len(purchases) * fifth // 5]
    if not newest:
        return
    cut = next(place for place, entry in enumerate(books.entries) if entry is newest[0])
    older = [e for place, e in enumerate(books.entries) if place < cut or isinstance(e, data.Open)]
    if undated:
        opens = [e._replace(date=older[0].date) for e in older if isinstance(e, data.Open)]
        older = [*opens, *(entry for entry in older if not isinstance(entry, data.Open))]
    halves = [_half(entry, books, raw) for entry in newest]
    started = time.process_time()
    drafts = Proposer(Books(older, [], books.options), Settings()).complete(halves)
    middle = time.process_time()
    theirs = _peer(halves, older)
    seconds.update(ours=round(1000 * (middle - started)))
    seconds.update(peer=round(1000 * (time.process_time() - middle)))
    names = {_name(entry) for entry in older if isinstance(entry, data.Transaction)}
    title = path.parent.name if path.stem == "main" else path.stem
    for entry, draft, accounts in zip(newest, drafts, theirs, strict=True):
        yield Outcome(title, entry, draft, _name(entry) in names, accounts == _accounts(entry))


def _row(title: str, outcomes: Sequence[Outcome]) -> str:
    accepted = [outcome for outcome in outcomes if outcome.draft.status == "answered"]
    exact = sum(outcome.exact for outcome in accepted)
    cells = [
        title,
        len(outcomes),
        sum(not outcome.peer_right for outcome in outcomes),
        sum(not outcome.right for outcome in outcomes),
        f"{len(accepted) / max(len(outcomes), 1):.1%}",
        f"{exact / len(accepted):.1%} ({exact} of {len(accepted)})" if accepted else "",
    ]
    return f"| {' | '.join(map(str, cells))} |"


@click.command(help=__doc__)
@click.argument("ledgers", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--bank-text", is_flag=True, help="Give only the merchant, as a bank would word it.")
@click.option("--undated", is_flag=True, help="Open every account on the ledger's first day.")
@click.option("--fifth", default=5, type=click.IntRange(2, 5), help="Book an earlier fifth.")
@click.option("--mistakes", is_flag=True, help="List our mistakes.")
def main(
    ledgers: tuple[Path, ...], bank_text: bool, undated: bool, fifth: int, mistakes: bool
) -> None:
    logging.getLogger("smart_importer").setLevel(logging.ERROR)
    spent: Counter[str] = Counter()
    outcomes = [
        outcome for path in ledgers for outcome in run(path, bank_text, undated, fifth, spent)
    ]
    click.echo("| | purchases | smart_importer's mistakes | ours | accepted | right of those |")
    click.echo("|---" * 6 + "|")
    for ledger in dict.fromkeys(outcome.ledger for outcome in outcomes):
        click.echo(_row(ledger, [outcome for outcome in outcomes if outcome.ledger == ledger]))
    click.echo(_row("known merchants", [outcome for outcome in outcomes if outcome.known]))
    click.echo(_row("never-seen merchants", [o for o in outcomes if not o.known]))
    click.echo(_row("all", outcomes))
    click.echo("\n| IsUse | drafts | right |\n|---|---|---|")
    for level in range(len(USE_LEVELS) + 1, 0, -1):
        if some := [o.exact for o in outcomes if o.draft.reflection.is_use == level]:
            click.echo(f"| {level} | {len(some)} | {sum(some) / len(some):.1%} |")
    ours, peer = spent["ours"] / 1000, spent["peer"] / 1000
    click.echo(f"\nCPU seconds: ours {ours:.1f} with loading the model, smart_importer {peer:.1f}")
    for outcome in outcomes if mistakes else ():
        if not outcome.exact:
            entry, draft = outcome.entry, outcome.draft
            wanted = _accounts(entry) - (_accounts(draft.transaction or entry))
            said = f"{draft.status} {draft.chance:.2f} {entry.payee!r} {entry.narration!r:.40}"
            click.echo(f"{outcome.ledger} {said}, lacks {sorted(wanted)}: {draft.text}")


if __name__ == "__main__":
    main()
