"""What `beancount-rag reconcile` prints for people."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from beancount_rag.history.matching.movements import Movement
from beancount_rag.history.unreconciled import Unreconciled
from beancount_rag.ledger.legs import Leg
from beancount_rag.reconcile import telling
from beancount_rag.reconcile.postings import Posted
from beancount_rag.reconcile.result import Reconciliation
from beancount_rag.reconcile.statement import Row
from beancount_rag.reconciling.mending import RowDraft
from beancount_rag.text.phrasing import counted, shortened

#: Of each list. The JSON has them all.
_SHOWN = 60


def _where(leg: Leg) -> str:
    meta = leg.transaction.meta
    return f"{str(meta.get('filename')).removeprefix(f'{Path.cwd()}{os.sep}')}:{meta.get('lineno')}"


def _moved(own: Movement | Leg, words: str, where: str) -> str:
    text = shortened(words, 44)
    return f"{own.date}  {own.number:>12,f} {own.currency}  {text:<44}  {where}"


def _row(row: Row) -> str:
    return _moved(row, row.words, f"row {row.line}")


def _entry(own: Posted) -> str:
    return _moved(own, own.words, _where(own.legs[0]))


def _section(title: str, items: Sequence[Sequence[str]]) -> Iterator[str]:
    if items:
        yield from ("", f"{title} ({len(items):,}):")
        yield from (f"  {line}" for item in items[:_SHOWN] for line in item)
        yield from [f"  and {len(items) - _SHOWN:,} more"] if items[_SHOWN:] else []


def _paired(rows: Sequence[Row], entries: Sequence[Posted]) -> list[str]:
    return [*(f"bank   {_row(r)}" for r in rows), *(f"books  {_entry(e)}" for e in entries)]


def reconciliation(
    found: Reconciliation, drafts: Sequence[RowDraft], done: Sequence[str]
) -> Iterator[str]:
    """The lines of a result, with its drafts and what was `done` about it."""
    yield telling.verdict(found)
    if found.facts:
        yield from ("", "How it was read:", *(f"  {term:<9} {text}" for term, text in found.facts))
    yield from _section("Missing from the books", [[_row(row)] for row in found.missing])
    yield from _section("Not on the statement", [[_entry(own)] for own in found.extra])
    yield from _section(
        "With another amount", [_paired([d.row], [d.posting]) for d in found.differing]
    )
    outstanding = [[_entry(own)] for own in found.outstanding]
    yield from _section("Outstanding, and perhaps on the statement before or after", outstanding)
    unusual = [_paired(own.rows, own.postings) for own in found.unusual]
    yield from _section("Matched, but worth a look", unusual)
    for closing in found.closings:
        yield from ("", telling.balances(closing))
        yield from (f"  {number:>12}  {cause}" for number, cause in telling.parts(closing))
        yield from filter(None, [telling.search(closing)])
        yield from (f"  {leg.date}  {_where(leg)}" for own in closing.rivals for leg in own.legs)
    for own in (own for own in found.assertions if not own.is_in_ledger):
        how = "To assert it, add this line, or run again with --write:"
        unproved = "The statement has no balance. If the bank's is the same, give it as --balance:"
        yield from ("", how if own.is_proved else unproved, f"  {own.line}")
    for draft in drafts:
        verdicts = {"answered": "Sure", "flagged": "DOUBTFUL", "declined": "No draft"}
        yield from (
            "",
            f"; Row {draft.row.line}. {verdicts[draft.draft.status]}. {draft.draft.text}",
        )
        yield from (draft.draft.entry or "").splitlines()
    if done:
        yield from ("", *done)
    elif found.missing or found.extra or found.differing:
        yield from (
            "",
            "--queue puts drafts and fixes in the review queue. --write also adds sure drafts.",
        )


def unreconciled(found: Sequence[Unreconciled], *, with_postings: bool) -> Iterator[str]:
    """The lines on each account's last assertion and what came after it."""
    waiting = [own for own in found if own.legs or own.failing or with_postings]
    for own in waiting:
        held = own.assertion
        when = f"asserted on {held.date} at {held.amount.number:,f}" if held else "never asserted"
        yield f"{own.account}  {own.balance:,f} {own.currency}"
        since = f"{counted(len(own.legs), 'posting')}{' since' * bool(held)}"
        if own.legs:
            since += f", {own.legs[0].date} to {own.legs[-1].date}, {own.change:+,f} in all"
        yield f"    {when}; {since}"
        if own.failing:
            yield f"    the assertion of {own.failing.date} fails"
        for leg in own.legs[-_SHOWN:] if with_postings else ():
            words = f"{leg.transaction.payee or ''} {leg.transaction.narration or ''}".strip()
            yield f"    {_moved(leg, words, _where(leg))}"
    if rest := len(found) - len(waiting):
        yield f"Nothing has come after the last assertion of {counted(rest, 'balance')}."
    elif not found:
        yield "The ledger has no asset or liability with postings."
