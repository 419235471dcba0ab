"""Whether a text that holds a known name means that merchant: SHELL OIL, not SHELL BEACH CAFE."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from datetime import date
from functools import cached_property

import numpy as np

from beancount_rag.history.accounts.prediction import AccountPredictor, Guess, Ranking
from beancount_rag.history.bank_wording import is_stock, parted, town_of
from beancount_rag.history.merchants import FIRST_WORD, SAME, Match
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.index.term_index import Floats
from beancount_rag.models.meanings import SORTS
from beancount_rag.models.scorer import Scorer
from beancount_rag.text.name_words import Words, is_bank_text, name_words, split_words
from beancount_rag.text.words import readable

#: From this chance on, words name the merchant's own trade, or a place.
_SAME_TRADE, _PLACE = 0.3, 0.6
#: A word that means a trade so surely is no town, though a state follows: MOTEL CA.
_NO_TOWN = 0.9
#: The chance that a namesake is the merchant after all, if the amount is like its own, and if not.
_USUAL_SIZE, _ODD_SIZE = 0.3, 0.08
#: Words that follow so many merchants' names are the bank's: the owner's town, say.
_MANY = 3


class Namesakes:
    """Tells a known merchant from another that shares a part of its name."""

    def __init__(self, predictor: AccountPredictor, scorer: Scorer) -> None:
        self._predictor, self._scorer = predictor, scorer
        taxonomy = predictor.chart.taxonomy
        self._related = (taxonomy.inside + taxonomy.inside.T + taxonomy.near).clip(0, 1)

    @cached_property
    def _bank_words(self) -> set[str]:
        entries = [precedent.entry for precedent in self._predictor.precedents.all]
        texts = {t for e in entries for t in (e.payee, e.narration) if t and is_bank_text(t)}
        tails = {(own.head[:4], word) for own in map(parted, texts) for word in own.tail}
        return {word for word, count in Counter(w for _, w in tails).items() if count >= _MANY}

    def _other_words(self, text: str, match: Match, guess: Guess) -> Words:
        """Those beside the name that nothing accounts for."""
        words, head = name_words(text), parted(text).head
        if match.is_first_word:
            return words[:1]
        end = len(name_words(head)) if is_bank_text(text) else len(words)
        texts = [t or "" for p in guess.own for t in (p.entry.payee, p.entry.narration)]
        known = {word for own in (*texts, readable(guess.account)) for word in split_words(own)}
        beside = (*words[: match.start], *words[match.end : end])
        others = [w for w in beside if not (w in known or w in self._bank_words or is_stock(w))]
        town = town_of(head)
        if len(town) == 2 and town[0] in others and self._concepts(town[0]).max() >= _NO_TOWN:
            town = town[1:]
        return tuple(word for word in others if word not in town)

    def _concepts(self, text: str) -> Floats:
        concepts: Floats = self._predictor.meanings([PartialEntry(date.min, text)])[0].concepts[0]
        return concepts

    def _is_its_trade(self, concepts: Floats, guess: Guess) -> bool:
        chart = self._predictor.chart
        trade = np.maximum(
            chart.concepts[chart.ids[guess.account]], self._concepts(guess.own[0].name) / 2
        )
        return float(concepts @ self._related @ trade) >= _SAME_TRADE

    def apart(self, query: PartialEntry, ranking: Ranking) -> Ranking | None:
        """The ranking as for a new merchant, if the text may name another than it was taken for."""
        match, text = ranking.match, query.payee or query.narration
        known = next((guess for guess in ranking.guesses if guess.own), None)
        if known is None or not FIRST_WORD < match.score < SAME or query.number is None:
            return None
        # In a note of the owner's, "Lyft ride home", the other words are no part of a name.
        if not (query.payee or is_bank_text(text) or text.istitle()):
            return None
        words, sizes = self._other_words(text, match, known), [p.size for p in known.own[:12]]
        if not words or sizes[:4].count(abs(query.number)) > 2:
            return None
        other = replace(query, payee="", narration=" ".join(words), anonymous=True)
        [meanings] = self._predictor.meanings([other])
        is_place = meanings.sorts[0, SORTS.index("other")] >= _PLACE and not match.is_first_word
        if is_place or self._is_its_trade(meanings.concepts[0], known):
            return None
        is_usual = min(sizes) / 2 <= abs(query.number) <= 2 * max(sizes)
        share = _USUAL_SIZE if is_usual else _ODD_SIZE
        anew = self._predictor.rank(other, meanings, self._scorer).guesses
        guesses = {g.account: replace(g, chance=(1 - share) * g.chance) for g in anew}
        besides = guesses[known.account].chance if known.account in guesses else 0
        guesses[known.account] = replace(known, chance=share + besides, own=(), own_count=0)
        return Ranking(sorted(guesses.values(), key=lambda guess: -guess.chance), Match(), 0)
