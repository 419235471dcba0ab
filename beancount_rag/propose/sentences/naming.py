"""Settles who a statement is with. The ledger knows its payees better than the tagger does."""

from __future__ import annotations

from dataclasses import replace

from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.linking import Linkers
from beancount_rag.propose.sentences.reading import Reading
from beancount_rag.propose.sentences.statement import LOANS, OUTGOING, TRADES, Statement


def _with_payee(said: Statement, linkers: Linkers) -> Statement:
    """A payee's name may have been taken for a thing, or for an account."""
    item = said.items[0]
    if said.who or said.items[1:] or said.kind in TRADES:
        return said
    if name := next((words for words in item.what if linkers.parties.is_payee(words)), None):
        rest = replace(item, what=tuple(words for words in item.what if words != name))
        narration = said.narration.replace(name, "", 1).strip(" ,")
        return replace(said, who=name, items=(rest,), narration=narration)
    name = " ".join(said.target)
    if OUTGOING.get(said.kind) and name and not linkers.wallets.meant(said.target).any():
        is_known = linkers.parties.linked(name).is_known
        return replace(said, kind="spent", who=name, target=()) if is_known else said
    return said


def claimant(reading: Reading, linkers: Linkers) -> str | None:
    """The account of what is owed to the person in “Al bought paint at Lowe's”."""
    names = [span for span in reading.tagged.spans if span.tag == "who"]
    if reading.kind not in ("spent", "noted") or not names[1:] or names[0].first:
        return None
    if names[1].first == names[0].last + 1 or "from" in reading.tagged.tags:
        return None
    own = linkers.debts.own(names[0].text, reading.tagged.question.today)
    is_claim = len(own) == 1 and linkers.debts.is_claim(own[0])
    return own[0] if is_claim else None


def with_parties(said: Statement, claim: str | None, linkers: Linkers, case: Case) -> Statement:
    """The statement with its party. Of two in a debt, that with an account is the person."""
    if not said.other_party:
        return _with_payee(said, linkers)
    if claim:
        owed_on = said.owed_on or claim
        return replace(
            said, kind="borrowed", who=said.other_party, other_party=said.who, owed_on=owed_on
        )
    names = said.who, said.other_party
    people = {name: own for name in names if len(own := linkers.debts.own(name, said.day)) == 1}
    if said.kind in LOANS and len(people) == 1:
        [(person, [account])] = people.items()
        shop = next(name for name in names if name != person)
        who, other = (shop, person) if said.kind == "borrowed" else (person, shop)
        return replace(said, who=who, other_party=other, owed_on=said.owed_on or account)
    who, other = sorted(names, key=lambda name: not linkers.parties.linked(name).is_known)
    case.doubts.append(f"“{other}” has no place in the entry.")
    return replace(said, who=who, other_party="")
