"""Settles who a statement is with. The ledger knows its payees better than the tagger does."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from beancount.core.account import leaf

from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.linking import Linkers
from beancount_rag.propose.sentences.reading import Reading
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
    if said.who and said.kind == "moved" and not said.target:
        earlier = linkers.parties.linked(said.who).earlier
        is_shop = {linkers.books.root(one.debit) for one in earlier} == {"expenses"}
        is_paid = is_shop and not linkers.wallets.meant([said.who]).any()
        return replace(said, kind="spent") if is_paid else said
    if said.who:
        is_new = said.kind not in TRANSFERS and not linkers.parties.linked(said.who).is_known
        if not (parted := _parted(said.who, linkers) if is_new else None):
            return said
        rest = replace(item, what=(" ".join([parted[1], *item.what[:1]]), *item.what[1:]))
        narration = f"{parted[1]} {said.narration}".strip()
        return replace(said, who=parted[0], items=(rest,), narration=narration)
    if name := next((words for words in item.what if linkers.parties.is_payee(words)), None):
        rest = replace(item, what=tuple(words for words in item.what if words != name))
        narration = said.narration.replace(name, "", 1).strip(" ,")
        return replace(said, who=name, items=(rest,), narration=narration)
    first, _, words = item.what[0].partition(" ") if item.what else ("", "", "")
    if words and linkers.parties.has_payees and linkers.parties.is_payee(first):
        rest = replace(item, what=(words, *item.what[1:]))
        narration = said.narration.replace(first, "", 1).strip(" ,")
        return replace(said, who=first, items=(rest,), narration=narration)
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


def earner(reading: Reading, linkers: Linkers) -> str | None:
    """The name in “Al bought boots”, if the books hold Al's pay and so are Al's too."""
    name = next((span for span in reading.tagged.spans if span.tag == "who"), None)
    if not name or name.first or reading.kind != "spent":
        return None
    chart, party = linkers.chart, linkers.parties.linked(name.text)
    rows = np.flatnonzero((chart.being("employment.salary") > 0.5) & (chart.roots == "income"))
    is_earner = any(party.is_in(leaf(chart.accounts[row]) or "") for row in rows)
    is_debtor = linkers.debts.own(name.text, reading.tagged.question.today)
    return name.text if is_earner and rows[1:].size and not is_debtor else None


def is_with_supplier(reading: Reading, linkers: Linkers) -> bool:
    """Whether it names one party, whom the owner has bought from and never earned from."""
    names = [span.text for span in reading.tagged.spans if span.tag == "who"]
    earlier = linkers.parties.linked(names[0]).earlier if len(names) == 1 else ()
    roots = {linkers.books.root(side) for one in earlier for side in (one.debit, one.credit)}
    return "expenses" in roots and "income" not in roots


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
    # A name in this payee's entries is a pet's or a place's, unless it has a debt's account.
    is_detail = linkers.parties.linked(who).is_told_by(other) and other not in people
    is_detail &= other == said.other_party  # the first name may be of whoever paid
    if is_detail and said.kind not in LOANS and not linkers.parties.is_payee(other):
        return replace(said, who=who, other_party="", notes=(*said.notes, other))
    case.doubts.append(f"“{other}” has no place in the entry.")
    return replace(said, who=who, other_party="")
