"""Books named sums that run both ways, such as a week's takings or an employee's payslip."""

from __future__ import annotations

from decimal import Decimal

from beancount_rag.history.accounts.prediction import Guess
from beancount_rag.history.precedents.table import Precedent
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.propose.judging import Case, postings_of
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.labels import labelled
from beancount_rag.propose.sentences.linking import Booked, Linkers
from beancount_rag.propose.sentences.portions import Parts
from beancount_rag.propose.sentences.statement import OUTGOING, Figure, Statement
from beancount_rag.propose.sentences.sums import as_usual
from beancount_rag.reflection import Citation

#: By what share of its usual part of the whole a sum that is not named may differ.
_DRIFT = Decimal("0.25")


def _usual_parts(model: Precedent, said: Statement, linkers: Linkers) -> Parts:
    """Its postings but the wallet's, which is the largest on the balance sheet."""
    years, parts = said.day.year - model.entry.date.year, Parts()
    for posting in model.entry.postings:
        if not (units := posting.units) or units.currency != model.currency:
            return {}
        account = linkers.chart.rolled(posting.account, years)
        parts[account] = parts.get(account, Decimal(0)) + (units.number or 0)
    own = (account for account in parts if linkers.books.root(account) in BALANCE_ROOTS)
    wallet = max(own, key=lambda account: abs(parts[account]), default=None)
    return {a: number for a, number in parts.items() if wallet and number and a != wallet}


def _named_parts(said: Statement, usual: Parts, currency: str, linkers: Linkers) -> Parts:
    """Each sum in its account, with the usual sign. Empty unless each has one to itself."""
    sums = [(item.what[-1] if item.what else "", item.amount) for item in said.items]
    parts = Parts()
    for words, size in (*sums, *((extra.label, extra.size) for extra in said.extras)):
        fitting = labelled(words, usual, said.day, linkers.predictor)
        is_clear = len(fitting) == 1 and fitting[0] not in parts
        if not (is_clear and isinstance(size, Figure) and size.currency in (None, currency)):
            return {}
        parts[fitting[0]] = size.number.copy_sign(usual[fitting[0]])
    return parts


def _completed(parts: Parts, usual: Parts, total: Figure | None) -> Parts:
    """With the one sum that only the total tells. Empty if more is missing, or it does not fit."""
    missing, whole = usual.keys() - parts.keys(), sum(usual.values(), Decimal(0))
    if not total:
        return {} if missing else parts
    paid = total.number.copy_sign(whole)
    rest = paid - sum(parts.values())
    if len(missing) != 1:
        return {} if missing or rest else parts
    expected = usual[account := missing.pop()] * paid / whole
    return parts | {account: rest} if abs(rest - expected) <= _DRIFT * abs(expected) else {}


def itemised(said: Statement, linkers: Linkers, case: Case) -> Booked | None:
    """The party's latest entry with the statement's sums, if those fill all of its postings."""
    is_plain = not (said.share or said.rate or said.accounts or (said.source and said.target))
    has_sums = (said.items[1:] or said.extras) and all(one.how != "part" for one in said.extras)
    if not (is_plain and has_sums and said.kind in ("noted", "spent", "received")):
        return None
    party = linkers.parties.linked(said.who)
    if not party.is_known or cues(said.text, "refund") or any(item.count for item in said.items):
        return None
    model = party.earlier[-1]
    usual, currency = _usual_parts(model, said, linkers), model.currency
    whole = sum(usual.values())
    has_both_ways = len({number > 0 for number in usual.values()}) > 1
    if not (has_both_ways and whole) or OUTGOING.get(said.kind) not in (None, whole > 0):
        return None
    if said.total and said.total.currency not in (None, currency):
        return None
    parts = _completed(_named_parts(said, usual, currency, linkers), usual, said.total)
    if sum(parts.values()) * whole <= 0:
        return None
    own = [*reversed(party.earlier)]
    guess = Guess(max(usual, key=lambda account: abs(usual[account])), 1, own, len(own), own, [])
    wallet = linkers.paying.wallet(guess, said.source or said.target, currency, said.day, case)
    case.reason = f"Its sums are booked as in the entry of {model.entry.date}."
    case.cited.append(Citation(model.entry, 1.0))
    parts[wallet] = parts.get(wallet, Decimal(0)) - sum(parts.values())
    legs = {(a, currency): as_usual(n, currency, linkers.books) for a, n in parts.items()}
    return Booked(postings_of(legs), guess, party.name)
