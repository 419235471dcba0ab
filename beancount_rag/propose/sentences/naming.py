"""Settles who a statement is with, and whether it is a trade, by the ledger's own names."""

from __future__ import annotations

import re
from dataclasses import replace

from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.linking import Linkers
from beancount_rag.propose.sentences.statement import LOANS, OUTGOING, TRADES, TRANSFERS, Statement
from beancount_rag.text.name_words import name_words

_FOR = r"(?i)\b(?:for|für|pour|para) "


def _parted(words: str, linkers: Linkers) -> tuple[str, str] | None:
    """A payee at either end, and words that its own entries have: "Stoneridge flour"."""
    parts = words.split()
    cuts = [(" ".join(parts[:at]), " ".join(parts[at:])) for at in range(len(parts) - 1, 0, -1)]
    for name, rest in (*cuts, *(cut[::-1] for cut in reversed(cuts))):
        party = linkers.parties.linked(name)
        if name_words(name)[:1] == name_words(party.name)[:1] and party.is_told_by(rest):
            return name, rest
    return None


def _is_for(said: Statement, linkers: Linkers) -> bool:
    """In "a course for Sabine" she is not paid, even if she is a payee."""
    if not (said.what and re.search(_FOR + re.escape(said.who), said.text)):
        return False
    party, is_bought = linkers.parties.linked(said.who), said.kind in ("noted", "spent")
    is_theirs = party.is_told_by(said.what) or linkers.debts.own(said.who, said.day)
    return is_bought and party.is_known and not is_theirs


def _with_payee(said: Statement, linkers: Linkers) -> Statement:
    """A payee's name may have been taken for a thing, or for an account."""
    item = said.items[0]
    if said.items[1:] or said.kind in TRADES:
        return said
    if said.who and _is_for(said, linkers):
        narration = f"{said.narration} {said.who}"
        return replace(said, who="", notes=(*said.notes, said.who), narration=narration)
    if said.who:
        is_new = said.kind not in TRANSFERS and not linkers.parties.linked(said.who).is_known
        if not (parted := _parted(said.who, linkers) if is_new else None):
            return said
        rest = replace(item, what=(" ".join([parted[1], *item.what[:1]]), *item.what[1:]))
        narration = f"{parted[1]} {said.narration}".strip()
        return replace(said, who=parted[0], items=(rest,), narration=narration)
    name = " ".join(said.target)
    if OUTGOING.get(said.kind) and name and not linkers.wallets.meant(said.target).any():
        is_known = linkers.parties.linked(name).is_known
        return replace(said, kind="spent", who=name, target=()) if is_known else said
    return said


def with_kind(said: Statement, linkers: Linkers) -> Statement:
    """What has a price of each is a trade if the ledger holds it in lots, and else it is none."""
    item, ticker = said.items[0], linkers.commodity(said.asset or said.what or said.who)
    is_priced = said.asset and item.count and item.each
    if said.kind in ("noted", "spent") and is_priced and ticker in linkers.books.held_at_cost:
        return replace(said, kind="bought")
    if said.kind in TRADES and said.what and not (said.asset or ticker or said.what.isupper()):
        return replace(said, kind="received" if said.kind == "sold" else "spent")
    return said


def with_parties(said: Statement, linkers: Linkers, case: Case) -> Statement:
    """The statement with its party. Of two in a debt, that with an account is the person."""
    if not said.other_party:
        return _with_payee(said, linkers)
    names = said.who, said.other_party
    people = {name: own for name in names if len(own := linkers.debts.own(name, said.day)) == 1}
    if said.kind in LOANS and len(people) == 1:
        [(person, [account])] = people.items()
        shop = next(name for name in names if name != person)
        who, other = (shop, person) if said.kind == "borrowed" else (person, shop)
        return replace(said, who=who, other_party=other, owed_on=said.owed_on or account)
    who, other = sorted(names, key=lambda name: not linkers.parties.linked(name).is_known)
    # A name in this payee's entries is a pet's or a place's, unless it has a debt's account.
    is_detail = linkers.parties.linked(who).is_told_by(other) and other not in people
    is_detail &= other == said.other_party  # the first name may be of whoever paid
    if is_detail and said.kind not in LOANS and not linkers.parties.is_payee(other):
        return replace(said, who=who, other_party="", notes=(*said.notes, other))
    case.doubts.append(f"“{other}” has no place in the entry.")
    return replace(said, who=who, other_party="")
