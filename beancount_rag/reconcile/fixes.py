"""What would mend each difference: a finding with its fix, or half an entry to complete."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal

from beancount.core import data, flags
from beancount.core.amount import Amount

from beancount_rag.history.matching.pairs import WINDOW_DAYS, match
from beancount_rag.history.matching.wording import AGREEING
from beancount_rag.history.proof.asserted import assertions_of
from beancount_rag.history.proof.explanations import Explanation
from beancount_rag.history.proof.usual import party_of
from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.ledger.legs import Leg
from beancount_rag.reconcile.postings import Posted, posted
from beancount_rag.reconcile.result import Reconciliation
from beancount_rag.reconcile.statement import Row
from beancount_rag.review import kinds
from beancount_rag.review.finding import (
    DeleteEntry,
    Finding,
    Fix,
    SetAccount,
    SetNumber,
    stable_id,
)
from beancount_rag.review.places import Places


def _index(leg: Leg) -> int:
    return next(at for at, own in enumerate(leg.transaction.postings) if own is leg.posting)


def _amount_fix(legs: Sequence[Leg], number: Decimal) -> Fix | None:
    """None where the books cannot tell which other posting changes with it."""
    leg, postings = legs[0], legs[0].transaction.postings
    others = [(at, own) for at, own in enumerate(postings) if own is not leg.posting]
    if legs[1:] or any(own.cost or own.price for own in postings):
        return None
    edits = [SetNumber(_index(leg), number)]
    if len(others) == 1:
        edits.append(SetNumber(others[0][0], -number))
    elif not any((own.meta or {}).get("__automatic__") for _, own in others):
        return None
    return Fix(f"Change to {number:,f} {leg.currency}", tuple(edits))


def _finding(kind: str, leg: Leg, message: str, fix: Fix | None, places: Places) -> Finding:
    place = places.of(leg.transaction)
    own = stable_id(kind, place, leg.account)
    return Finding(id=own, kind=kind, place=place, message=message, is_use=2, fix=fix)


def booked_elsewhere(result: Reconciliation, books: Books) -> list[tuple[Row, Posted]]:
    """The missing rows that the books have in another account, which no assertion proves."""
    rows, own = result.missing, books.with_children([result.account])
    if not rows:
        return []
    window, columns = timedelta(WINDOW_DAYS), books.columns
    days = [
        (min(r.date for r in rows) - window).toordinal(),
        (max(r.date for r in rows) + window).toordinal() + 1,
    ]
    numbers, others = {row.number for row in rows}, books.under(*BALANCE_ROOTS) - own
    postings = [
        posted(leg, books)
        for leg in books.legs[slice(*columns.day.searchsorted(days))]
        if leg.account in others and leg.number in numbers and not assertions_of(books).proves(leg)
        if own.isdisjoint(posting.account for posting in leg.transaction.postings)
    ]
    pairs = match(rows, postings, least_agreement=AGREEING)
    return [(rows[pair.row], postings[pair.booked]) for pair in pairs]


def _of_statement(result: Reconciliation, books: Books, places: Places) -> Iterator[Finding]:
    account = result.account
    for pair in result.differing:
        row, own = pair.row, pair.posting
        slip = f", with {pair.slip}" * bool(pair.slip)
        message = (
            f"The statement of {account} has {row.number:,f} {row.currency} on {row.date}"
            f" (“{row.words[:60]}”). The books have {own.number:,f}{slip}."
        )
        yield _finding(
            kinds.OTHER_AMOUNT, own.legs[0], message, _amount_fix(own.legs, row.number), places
        )
    for found in result.comparisons:
        matched = (
            {
                (p.number, party_of(p.legs[0]), p.day + step)
                for p in found.paired
                for step in range(-3, 4)
            }
            if found.extra
            else set()
        )
        paired = {own.legs[0].transaction_id for own in found.paired}
        for own in found.extra:
            message = f"The statement of {account} from {found.first} to {found.last} lacks it."
            if (own.number, party_of(own.legs[0]), own.day) in matched:
                message += " It has a row like it, but so has another entry."
            is_whole = own.legs[0].transaction_id not in paired
            fix = Fix("Delete the entry", (DeleteEntry(),)) if is_whole else None
            yield _finding(kinds.NOT_ON_STATEMENT, own.legs[0], message, fix, places)
    for row, own in booked_elsewhere(result, books):
        leg = own.legs[0]
        message = (
            f"It is booked to {leg.account}, but the statement of {account} has it on {row.date}."
        )
        fix = Fix(f"Move to {account}", (SetAccount(_index(leg), account),))
        yield _finding(kinds.OTHER_ACCOUNT, leg, message, fix, places)


def _of_explanation(own: Explanation, account: str, places: Places) -> Finding | None:
    if len(own.legs) != 1 or own.cause not in ("mistyped", "twice", "elsewhere"):
        return None
    leg, message = own.legs[0], f"{account} would agree with the bank if {own.clause}."
    if own.number is not None:
        return _finding(kinds.OTHER_AMOUNT, leg, message, _amount_fix(own.legs, own.number), places)
    if own.cause == "twice":
        fix = Fix("Delete the entry", (DeleteEntry(),))
        return _finding(kinds.NOT_ON_STATEMENT, leg, message, fix, places)
    fix = Fix(f"Move to {account}", (SetAccount(_index(leg), account),))
    return _finding(kinds.OTHER_ACCOUNT, leg, message, fix, places)


def findings_of(result: Reconciliation, books: Books, places: Places) -> list[Finding]:
    """A finding for each difference. A balance's explanation needs a chance above a half."""
    likely = (own for closing in result.closings for own in closing.rivals if own.chance > 0.5)
    explained = (_of_explanation(own, result.account, places) for own in likely)
    return [*_of_statement(result, books, places), *filter(None, explained)]


def row_ids(account: str, rows: Sequence[Row]) -> dict[tuple[int, Decimal], str]:
    """The id of each row's draft, by line and number. It is the same in every statement."""
    seen: Counter[tuple[str, ...]] = Counter()
    ids = {}
    for row in rows:
        key = account, str(row.date), str(row.number.normalize()), row.words
        seen[key] += 1
        ids[row.line, row.number] = stable_id("statement-row", *key, str(seen[key]))
    return ids


def half_entry(account: str, row: Row) -> data.Transaction:
    """The row as an importer's entry, with the bank's id if the ledger's entries have it."""
    posting = data.Posting(account, Amount(row.number, row.currency), None, None, None, None)
    meta, text = (
        data.new_metadata("<statement>", row.line, dict(row.ids)),
        " ".join(row.text.split()),
    )
    none: frozenset[str] = frozenset()
    return data.Transaction(
        meta, row.date, flags.FLAG_OKAY, row.payee or None, text, none, none, [posting]
    )
