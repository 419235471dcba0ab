"""Settles who a statement is with. The ledger knows its payees better than the tagger does."""

from __future__ import annotations

from dataclasses import replace

from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.linking import Linkers
from beancount_rag.propose.sentences.statement import LOANS, OUTGOING, TRADES, TRANSFERS, Statement
from beancount_rag.text.name_words import name_words


def _parted(words: str, linkers: Linkers) -> tuple[str, str] | None:
    """A payee at either end, and words that its own entries have: "Stoneridge flour"."""
    parts = words.split()
    cuts = [(" ".join(parts[:at]), " ".join(parts[at:])) for at in range(len(parts) - 1, 0, -1)]
    for name, rest in (*cuts, *(cut[::-1] for cut in reversed(cuts))):
        party = linkers.parties.linked(name)
        if name_words(name)[:1] == name_words(party.name)[:1] and party.is_told_by(rest):
            return name, rest
    return None


def _with_payee(said: Statement, linkers: Linkers) -> Statement:
    """A payee's name may have been taken for a thing, or for an account."""
    item = said.items[0]
    if said.items[1:] or said.kind in TRADES:
        return said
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
