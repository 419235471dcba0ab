"""Links the name in a sentence to one of the ledger's payees."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz

from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.history.merchants import SAME, SHORTENED
from beancount_rag.history.parties import are_numbered_apart, numbers_of
from beancount_rag.history.precedents.table import Precedent
from beancount_rag.history.taught import Taught
from beancount_rag.index.names import Names
from beancount_rag.propose import habits
from beancount_rag.text.name_words import is_bank_text, name_key, name_words, significant
from beancount_rag.text.words import content_terms, readable, terms

#: The share of a name's words that a payee must have, typing slips counting for a little less.
_SPELT = 0.8
#: Of several payees that a name fits, the one meant has so many times the others' entries.
_DOMINANT = 4
_LATEST = 24


@dataclass(frozen=True)
class Party:
    """Who was paid or paid, under the ledger's spelling if it has one."""

    name: str = ""
    #: Its entries, oldest first.
    earlier: Sequence[Precedent] = ()
    #: For a new name that holds a payee's: that payee, and the other words. "Uber" and "eats".
    namesake: str = ""
    rest: str = ""

    @property
    def is_known(self) -> bool:
        """Whether the ledger has entries with it."""
        return bool(self.earlier)

    def is_in(self, account: str) -> bool:
        """Whether it is no payee, and only a part of an account's name: "Al's salary"."""
        own = {*terms(self.name.removesuffix("'s"))}
        return bool(own) and not self.is_known and own <= {*terms(account.replace(":", " "))}

    def is_told_by(self, words: str) -> bool:
        """Whether its latest entries have all these words, in a narration or an account."""
        told = (f"{p.entry.narration} {readable(p.debit)}" for p in self.earlier[-_LATEST:])
        wanted = {*content_terms(words.removesuffix("'s"))}
        return bool(wanted) and wanted <= {*terms(" ".join(told))}


def _initials(name: str) -> set[str]:
    words = name_words(name)
    ways = words, [word for word in words if significant([word])], readable(name).split()
    found = {"".join(word[0] for word in own) for own in ways if len(own) > 1}
    return found | {f"{one}s" for one in found if name.endswith("'s")}


def _abbreviates(short: str, word: str) -> bool:
    letters = iter(word)
    return short[0] == word[0] and all(letter in letters for letter in short)


def _is_respelt(said: str, payee: str) -> bool:
    """Word for word, each the same, cut short or without some letters: "whole foods mkt"."""
    ours, theirs = name_words(said), name_words(payee)
    if len(ours) == 1:
        return (
            len(ours[0]) > 5
            and ours[0][:5] == name_key(payee)[:5]
            and (fuzz.ratio(ours[0], name_key(payee)) >= 75)
        )
    pairs = [*zip(ours, theirs, strict=False)]
    is_alike = all(_abbreviates(a, b) or fuzz.ratio(a, b) >= 80 for a, b in pairs)
    return len(ours) == len(theirs) and is_alike and any(a == b and len(a) > 3 for a, b in pairs)


class Parties:
    """Links names to the ledger's payees."""

    def __init__(self, predictor: AccountPredictor, names: Names, taught: Taught) -> None:
        self._predictor, self._payees, self._taught = predictor, names.catalogues["payees"], taught
        latest = [bool(precedent.entry.payee) for precedent in predictor.precedents.all[-200:]]
        #: If not, the merchant is named in the narration.
        self.has_payees = 3 * sum(latest) >= len(latest)

    def _uses(self, payee: str) -> int:
        return self._predictor.precedents.payees.get(name_key(payee), Counter())[payee]

    def _the_one(self, payees: list[str]) -> str | None:
        """The payee that is far the most used, or any if all are booked alike."""
        precedents = self._predictor.precedents
        ranked = sorted(filter(self._uses, payees), key=lambda p: (is_bank_text(p), -self._uses(p)))
        if not ranked:
            return None
        latest = (precedents.all[precedents.by_key[name_key(p)][-1]] for p in ranked if name_key(p))
        is_alike = len({precedent.debit for precedent in latest}) == 1
        starts = {name_words(payee)[:1] for payee in ranked}
        is_dominant = self._uses(ranked[0]) >= _DOMINANT * sum(map(self._uses, ranked[1:]))
        return ranked[0] if is_dominant or (is_alike and len(starts) == 1) else None

    def _fitting(self, said: str) -> list[str]:
        """The payees of which the words are a part, another spelling or the initials."""
        every = self._payees.names
        cover = self._payees.index.cover(content_terms(said) or terms(said))
        # A part of a name must be spelt right: Brandt is not Sport Brandes.
        is_meant = (cover.phrase > 0.99) | ((cover.phrase >= _SPELT) & (cover.text >= 0.6))
        found = [every[row] for row in np.flatnonzero(is_meant)]
        short = said.casefold().removesuffix("'s")
        found = found or [payee for payee in every if _is_respelt(said, payee)]
        found = found or [payee for payee in every if short in _initials(payee)]
        return [payee for payee in found if not are_numbered_apart(said, payee)]

    def is_payee(self, words: str) -> bool:
        """Whether these words are a payee's whole name, or were taught as one."""
        alias, match = self._taught.alias(words), self._predictor.precedents.merchants.match(words)
        is_spelt = match.score == SAME and habits.usual_payee(self._predictor, match, words)
        return alias.source == "payees" if alias else bool(is_spelt)

    def _known(self, name: str) -> Party:
        precedents = self._predictor.precedents
        rows = precedents.of_merchants(precedents.merchants.match(name).keys)
        return Party(name, [precedents.all[row] for row in rows])

    def linked(self, said: str) -> Party:
        """The payee that a name means, or else a new party of that name."""
        if not name_key(said):
            return Party(said)
        if (alias := self._taught.alias(said)) and alias.source == "payees":
            return self._known(self._the_one([*alias.names]) or alias.names[0])
        match = self._predictor.precedents.merchants.match(said)
        usual, words = habits.usual_payee(self._predictor, match, said), name_words(said)
        is_whole = match.end - match.start == len(words)
        if usual and is_whole and match.score in (SAME, SHORTENED):
            is_own = not said.islower() and self._uses(said)
            return self._known(said if is_own else usual)
        if is_whole and not self.has_payees and match.score in (SAME, SHORTENED):
            return self._known(said)
        if payee := self._the_one(self._fitting(said)):
            return self._known(payee)
        rest = [*words[: match.start], *words[match.end :]]
        if usual and not significant(rest):
            return self._known(usual)
        spellings = (self._predictor.precedents.payees[key] for key in match.keys)
        namesake = usual or next((name for own in spellings for name in own if name), "")
        rest = rest or [*numbers_of(said)] * bool(namesake)  # in "Lyft 5" it may be a sum
        return Party(said, namesake=namesake, rest=" ".join(rest)) if rest else Party(said)
