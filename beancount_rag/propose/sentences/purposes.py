"""Finds the account that an item's money went to or came from."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
from beancount.core.account import leaf, parent

from beancount_rag.history.accounts.prediction import AccountPredictor, Guess, Ranking
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.history.taught import Taught
from beancount_rag.models.scorer import Scorer
from beancount_rag.propose import habits
from beancount_rag.propose.draft import SURE, MissingError, Need
from beancount_rag.propose.judging import Case, citations
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.labels import labelled
from beancount_rag.propose.sentences.parties import Party
from beancount_rag.propose.sentences.replies import need_account, need_day
from beancount_rag.propose.sentences.wallets import account_named
from beancount_rag.text.name_words import search_terms
from beancount_rag.text.spellings import nearest
from beancount_rag.text.thesaurus import is_a_place, senses_of, slots_of
from beancount_rag.text.words import content_terms, readable

#: Below this chance the best account is no better than any other, and none is offered as a draft.
_NO_IDEA = 0.15
#: From this chance, a part of the sentence that points to another account is a doubt.
_RIVAL = 0.7
#: The same where only the payee's habit speaks against those words.
_WEAK_RIVAL = 0.4
#: An account at least this likely, and vouched for in another way, gets that chance.
_EVEN, _VOUCHED = 0.5, 0.93
#: With this lead over the next account it is enough that the owner says what was bought.
_LEAD, _LIKELY = 0.55, 0.83
#: From this chance it is enough that their words name the account.
_LEAST = 0.3
_TRIP_DAYS = 4
#: The same for a payee with several accounts, and the share of its entries that makes a habit.
_MOSTLY = 0.8
#: An account is named by words of which it has this share.
_SPELT = 0.85
_OF_THINGS = ("expenses", "liabilities")
_FOR = re.compile(r"\b(?:for|für|pour|para) (?:the|our|my|d\w\w|l[ae]s?|el)\b", re.IGNORECASE)


def _name_of(account: str) -> set[str]:
    """The words of its last part, without the number of a second such thing."""
    return {*content_terms(readable(re.sub(r"\d+$", "", leaf(account) or "")))}


def _differ(one: Ranking, other: Ranking) -> bool:
    return one.guesses[0].account != other.guesses[0].account


class Purposes:
    """Finds the account of what was bought or earned."""

    def __init__(self, predictor: AccountPredictor, scorer: Scorer, taught: Taught) -> None:
        self._predictor, self._scorer, self._taught = predictor, scorer, taught
        self._chart = predictor.chart

    def ranking(self, query: PartialEntry, but: Collection[str]) -> Ranking:
        """The likeliest accounts for an entry, other than `but`."""
        meanings = self._predictor.meanings([query])[0]
        return self._predictor.rank(query, meanings, self._scorer, but)

    def named(self, query: PartialEntry, account: str) -> Guess:
        """An account that is settled, with its precedents."""
        return self._predictor.named(query, self._predictor.meanings([query])[0], account)

    def stated(self, said: str, item: str = "") -> str:
        """The account that a reply or a full name gives. Raises MissingError if there is none."""
        accounts = self._chart.accounts
        if account := account_named(said, accounts) or self.taught_account([said]):
            return account
        question = f"The ledger has no account {said}. Open it first, or name another."
        raise MissingError(need_account(question, filter(None, [nearest(said, accounts)]), item))

    def taught_account(self, phrases: Sequence[str]) -> str | None:
        """The one account that the first of these phrases to have any was taught to mean."""
        return next((own[0] for own in map(self._taught_accounts, phrases) if len(own) == 1), None)

    def _taught_accounts(self, phrase: str) -> list[str]:
        alias = self._taught.alias(phrase) if phrase else None
        names = alias.names if alias and alias.source == "accounts" else ()
        return sorted(self._chart.books.with_children(names))

    def _outside_taught(self, what: str) -> set[str]:
        taught = self._taught_accounts(what)
        return {*self._chart.accounts} - {*taught} if taught else set()

    def _views(self, query: PartialEntry, party: Party, note: str) -> list[PartialEntry]:
        """The entry as a whole, and then as parts of the sentence have it."""
        what, alone = query.narration, replace(query, payee="", anonymous=True)
        if party.namesake:
            # The namesake's entries would outvote the words that set this name apart.
            return [replace(alone, narration=f"{party.rest} {what}".strip())]
        views = [query if what or not note else replace(query, narration=note)]
        views += [replace(query, narration=f"{what} {note}".strip() if what else "")] * bool(note)
        return [
            view
            for view in (*views, *[alone] * bool(what and query.payee))
            if view.payee or view.narration
        ]

    def _weighed(
        self, rankings: Sequence[Ranking], query: PartialEntry
    ) -> tuple[Ranking, list[Guess]]:
        """The first ranking, as sure as any that agrees with it; and what the others prefer."""
        first, what = rankings[0], query.narration
        best, others = first.guesses[0], [one.guesses[0] for one in rankings[1:] if one.guesses]
        said = search_terms(what)
        is_usual = any(said and said <= search_terms(p.entry.narration or "") for p in best.own)
        chance = max(one.chance for one in (best, *others) if one.account == best.account)
        least = _RIVAL if chance >= _LIKELY else _WEAK_RIVAL
        rivals = [one for one in others if one.account != best.account and one.chance >= least]
        guesses = [replace(best, chance=chance), *first.guesses[1:]]
        sizes = {precedent.size for precedent in best.own[:3]}
        is_fixed = len(sizes) == 1 and habits.is_regular(best.own)
        if what and is_fixed and query.number and 2 * query.number < min(sizes):
            # A small sum for another thing is not the wage or the rent that this payee gets.
            rivals = [one for one in others if one.account != best.account]
        return replace(first, guesses=guesses), [] if is_usual else rivals

    def _is_vouched_for(
        self, ranking: Ranking, query: PartialEntry, but: Collection[str], *, words_agree: bool
    ) -> bool:
        """The scorer learnt from banks' rows, and leaves much to "none of these". An owner's word
        for the thing is surer than those, and so is a payee that they have always booked alike."""
        chart, (best, *others) = self._chart, ranking.guesses
        # What was received is no expense, if some income fits it as well.
        against = {True: "income", False: "expenses", None: ""}[query.outgoing]
        odd = [
            one
            for one in others
            if chart.books.root(one.account) == against != chart.books.root(best.account)
        ]
        second = max((one.chance for one in others if one not in odd), default=0)
        lead = (best.chance - second) / max(1 - sum(one.chance for one in odd), best.chance)
        # "Costco gas" names a thing that points elsewhere, however weakly.
        is_other = not words_agree and best.chance < _RIVAL and senses_of(query.narration)[0]
        if (
            lead >= (_LEAD if query.narration else _MOSTLY if best.own_count else 1)
            and not is_other
        ):
            return True
        if any(one.own_count for one in others):
            is_habit = best.own_count >= _MOSTLY * ranking.seen
            return best.chance >= _MOSTLY and (is_habit or bool(query.narration))
        largest = max((precedent.size for precedent in best.own), default=0)
        is_habit = best.own_count >= 2 - (bool(query.narration) and words_agree) and not is_other
        if is_habit and best.chance >= _EVEN and (query.number or 0) <= 3 * largest:
            return True
        words = query.narration or ("" if ranking.seen else query.payee)
        if not words or best.chance < max(_LEAST, 2 * second):
            return False
        usable = chart.usable(query.day, None, but) & (
            chart.roots == chart.books.root(best.account)
        )
        among = [account for account, can in zip(chart.accounts, usable, strict=True) if can]
        is_named = labelled(words, among, query.day, self._predictor) == [best.account]
        is_spelt = chart.path_words.in_any_words(words)[chart.ids[best.account]] >= _SPELT
        return is_named and bool(is_spelt or best.chance >= min(_EVEN, 5 * second))

    def for_trips(self, text: str, day: date) -> set[str]:
        """The accounts for meals and shopping on a trip, unless there is a sign of one."""
        chart, legs = self._chart, self._chart.books.legs_in
        under = {a for a, p in zip(chart.accounts, chart.being("travel"), strict=True) if p > _EVEN}
        has_place = any(is_a_place(slot.text) for slot in slots_of(text))
        is_away = any(abs(day - legs[a][-1].date).days <= _TRIP_DAYS for a in under & legs.keys())
        if has_place or is_away or cues(text, "trip"):
            return set()
        is_everyday = chart.leaves.concepts @ chart.taxonomy.within("food", "shopping") > _EVEN
        return {account for account in under if is_everyday[chart.ids[account]]}

    def _things_named(
        self, words: str, best: Guess, query: PartialEntry, but: Collection[str]
    ) -> list[str]:
        """Other accounts that the words spell: "a blade for the table saw" has TableSaw."""
        chart, said = self._chart, {*content_terms(words)}
        if not said or any(said <= {*content_terms(p.entry.narration or "")} for p in best.own):
            return []
        said -= {*content_terms(readable(best.account))}
        # One word alone is too easily a part of another thing's name: "coffee filters".
        served = {*content_terms(" ".join(_FOR.split(words)[1:]))}
        usable = chart.usable(query.day, None, but) & np.isin(chart.roots, _OF_THINGS)
        accounts = (account for account, can in zip(chart.accounts, usable, strict=True) if can)
        names = {account: _name_of(account) for account in accounts}
        return [
            a for a, own in names.items() if own and own <= said and (own & served or len(own) > 1)
        ]

    def _siblings_named(self, words: str, best: Guess, day: date) -> list[str]:
        """Those beside an account that the words spell, if not it: Tickets:Door for "the door"."""
        said, above = {*content_terms(words)}, parent(best.account) or ""
        beside = [
            a
            for a in self._chart.accounts
            if parent(a) == above and self._chart.takes(a, day, None)
        ]
        named = [account for account in beside if set() < _name_of(account) <= said]
        return [] if best.own or best.account in named or ":" not in above else named

    def guessed(
        self,
        query: PartialEntry,
        party: Party,
        note: str,
        but: Collection[str],
        case: Case,
        item: str = "",
        text: str = "",
    ) -> Guess:
        """The likeliest account. `item` names what a question is about, where there are several.

        Another account that is spelt anywhere in `text` is a rival.
        """
        what = query.narration
        if not query.payee and not content_terms(f"{what} {note}"):
            raise MissingError(Need("account", "What was it for?", wording=", for {}"))
        but = {*but, *self._outside_taught(what)}
        rankings = [self.ranking(view, but) for view in self._views(query, party, note)]
        if not rankings[0].guesses:
            raise MissingError(need_day(f"No account is open on {query.day}. Which day was it?"))
        ranking, rivals = self._weighed(rankings, query)
        agree = len({one.guesses[0].account for one in rankings if one.guesses}) == 1
        is_plain = not rivals and not party.namesake
        is_theirs = party.is_in(ranking.guesses[0].account) and ranking.guesses[0].chance >= _RIVAL
        if is_plain and (is_theirs or self._is_vouched_for(ranking, query, but, words_agree=agree)):
            best, *others = ranking.guesses
            ranking = replace(
                ranking, guesses=[replace(best, chance=max(best.chance, _VOUCHED)), *others]
            )
        known = self.ranking(replace(query, payee=party.namesake), but) if party.namesake else None
        if known and (ranking.guesses[0].chance < SURE or _differ(known, ranking)):
            case.doubts.append(f"“{party.name}” may not be {party.namesake}.")
            rivals, ranking = (
                [*known.guesses[:1], *ranking.guesses[:1]],
                max((ranking, known), key=lambda one: min(one.guesses[0].chance, 0.5)),
            )
        best = ranking.guesses[0]
        is_bought = self._chart.books.root(best.account) == "expenses"
        words = text or f"{what} {note}"
        things = self._things_named(words, best, query, but) if is_bought else []
        things += self._siblings_named(words, best, query.day)
        rivals = [*rivals, *(self.named(query, account) for account in things)]
        choices = [best, *rivals, *(guess for guess in ranking.guesses if guess.chance > 0.02)]
        subject = f"“{item}”" if item else "it"
        need = need_account(
            f"Which account does {subject} belong in?", (g.account for g in choices), item
        )
        if best.chance < _NO_IDEA and query.number:
            raise MissingError(need)
        before = case.chance
        case.weigh_category(ranking, query.payee or what or note)
        if best.chance < SURE or rivals:
            case.needs.append(need)
        elif item:  # several sure items make a sure entry
            case.chance = min(before, best.chance)
        return best

    def chosen(self, query: PartialEntry, account: str, case: Case) -> Guess:
        """The account that the owner names."""
        guess = self.named(query, account)
        case.reason = case.reason or f"You say that it belongs in {account}."
        case.cited += citations(guess)
        return guess
