"""Who paid, where a sentence tells of somebody other than its writer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from beancount.core.account import leaf

from beancount_rag.ask.parse.tagged import Tagged
from beancount_rag.models.parser import ASIDE, FRAME
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.linking import Linkers
from beancount_rag.propose.sentences.reading import IDLE, first_reading, retagged
from beancount_rag.propose.sentences.statement import OUTGOING, Statement
from beancount_rag.text.words import is_cjk, is_filler, terms

#: The classes in which a person is the other party, and those in which they may have paid a third.
_WITH_THEM = ("received", "collected", "repaid", "lent", "invoiced")
_PURCHASES = ("spent", "noted")


@dataclass(frozen=True)
class Payer:
    """A sentence as its payer would have put it."""

    read: Tagged
    #: The account of what is owed to them, if they paid out of their own pocket.
    claim: str = ""
    #: Whether it tells of a claim, whatever its class.
    is_claimed: bool = False
    doubt: str = ""

    def applied(self, said: Statement) -> Statement:
        """The statement with the claim's account in the place of the owner's."""
        if not self.claim:
            return said
        if said.kind == "refund" and not self.is_claimed:
            return replace(said, source=(), target=(self.claim,))
        if self.is_claimed or OUTGOING.get(said.kind, True):
            return replace(said, kind="spent", source=(self.claim,), target=())
        return said


def _is_subject(read: Tagged, places: list[int]) -> bool:
    """Whether a name opens a clause and a verb follows, or a word for paying follows."""
    question, after = read.question, places[-1] + 1
    if after == len(read.tags) or question.words[after - 1].text.endswith("'s"):
        return False
    opens = not places[0] or question.words[places[0] - 1].text in ",;:."
    has_verb = read.tags[after] in (FRAME, ASIDE) and question.words[after].text.isalpha()
    return (opens and has_verb) or _pays(read, after)


def _pays(read: Tagged, place: int) -> bool:
    return read.question.words[place].start in dict(cues(read.question.text, "pays"))


def _claimants(read: Tagged, linkers: Linkers) -> dict[str, list[int]]:
    """The places of the words that name someone with an account for claims."""
    found: dict[str, list[int]] = {}
    for place, word in enumerate(read.question.words):
        if read.tags[place] in (*IDLE, "who", "debtor") and not is_filler(word.text):
            for account in linkers.debts.claims_of(word.text, read.question.today):
                found.setdefault(account, []).append(place)
    # "Sam Whitlock" is not also Sam Lee.
    most = max(map(len, found.values()), default=0)
    return {account: own for account, own in found.items() if len(own) == most}


def _is_of_the_household(name: str, linkers: Linkers) -> bool:
    """Whether the books hold the pay of several people, and one has this name or a longer one."""
    chart = linkers.chart
    rows = np.flatnonzero((chart.being("employment.salary") > 0.5) & (chart.roots == "income"))
    names = [word for row in rows for word in terms(leaf(chart.accounts[row]) or "")]
    return len(rows) > 1 and len(name) > 2 and any(one.startswith(terms(name)[:1]) for one in names)


def payer_of(read: Tagged, linkers: Linkers, tag: Callable[[str], Tagged | None]) -> Payer:
    """What a claimant or one of the owners did, "I" did. `tag` reads such a text anew."""
    question, kind = read.question, first_reading(read).kind

    def as_writer(places: list[int]) -> Tagged:
        start, end = question.extent(places[0], places[-1])
        writer = "我" if is_cjk(question.text[start:end]) else "I"
        return tag(question.text[:start] + writer + question.text[end:]) or read

    claimants = _claimants(read, linkers)
    is_claimed = bool(cues(question.text, "claim")) and not cues(question.text, "paid")
    if claimants and (is_claimed or sum(map(read.classes.__getitem__, _WITH_THEM)) < 0.5):
        (claim, places), *others = claimants.items()
        name, nameless = question.words[places[0]].text, retagged(read, places, ASIDE)
        named = [span.text for span in read.spans if span.tag == "from"]
        is_ours = named and not cues(question.text, "own") and linkers.wallets.meant(named).any()
        if not others and not is_ours and places[-1] - places[0] < len(places):
            if is_claimed or read.classes["borrowed"] > 0.5 or kind == "refund":
                return Payer(nameless, claim, kind != "refund" or is_claimed)
            if _is_subject(read, places):
                return Payer(as_writer(places), claim)
        if not is_ours and (others or read.tags.count("who") != len(places) or kind == "nothing"):
            return Payer(read, doubt=f"It is not clear whether “{name}” paid, and is owed it.")
    start = next((at for at, own in enumerate(read.tags) if own != ASIDE), 0)
    name = question.words[start].text
    if read.tags[start] not in ("who", "note", "what") or not _is_subject(read, [start]):
        return Payer(read)
    if kind in _PURCHASES and _is_of_the_household(name, linkers):
        return Payer(read if linkers.debts.own(name, question.today) else as_writer([start]))
    is_theirs = read.tags[start] == "note" and "from" not in read.tags and _pays(read, start + 1)
    return Payer(read, doubt=f"“{name}” may have paid it." * (is_theirs and kind in _PURCHASES))
