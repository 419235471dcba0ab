"""Works out the side that a bank's row lacks, and how far to trust it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from beancount.core import data

from beancount_rag.errors import DraftError
from beancount_rag.history.accounts.circumstances import Charge
from beancount_rag.history.accounts.prediction import AccountPredictor, Guess, Ranking
from beancount_rag.history.accounts.tuning import TunedPredictor
from beancount_rag.history.bank_wording import bare_name
from beancount_rag.history.merchants import SAME
from beancount_rag.history.namesakes import Namesakes
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.ledger.draft_marks import BANK_TEXT
from beancount_rag.models.meanings import Meanings
from beancount_rag.models.scorer import Scorer
from beancount_rag.propose import habits
from beancount_rag.propose.card_payments import CardPayments
from beancount_rag.propose.draft import SURE, UNATTENDED_LEVELS
from beancount_rag.propose.halves import Half
from beancount_rag.propose.judging import Case, postings_of
from beancount_rag.propose.splits import Legs, Split, is_charged_by_the_bank, split
from beancount_rag.text.name_words import is_bank_text

#: Below this chance of the account, its entries' splits say nothing of this one's.
_LIKELY = 0.5


def with_legs(half: Half, legs: Legs, main: str) -> data.Transaction:
    """The half with these postings. That to `main` takes over its placeholder's metadata."""
    added = [
        p._replace(meta=half.meta) if half.meta and p.account == main else p
        for p in postings_of(legs)
    ]
    return half.entry._replace(postings=[*half.entry.postings, *added])


def with_payee(entry: data.Transaction, payee: str) -> data.Transaction:
    """The entry with the ledger's payee. The bank's text is kept in its metadata."""
    kept = {BANK_TEXT: entry.payee} if entry.payee and entry.payee != payee else {}
    return entry._replace(payee=payee, meta=kept | entry.meta)


class OtherSide:
    """Finds the account, the split, the payee and the tags of a bank's row."""

    def __init__(self, predictor: AccountPredictor, scorer: Scorer) -> None:
        self._predictor, self._tuned = predictor, TunedPredictor(predictor, scorer)
        self._namesakes, self._cards = Namesakes(predictor, scorer), CardPayments(predictor)

    def of(
        self, half: Half, meaning: Meanings, charges: Collection[Charge]
    ) -> tuple[data.Transaction, Case]:
        """The whole entry and its case. `charges` are those that recur on the row's statement."""
        query, chart = half.query, self._predictor.chart
        known = [posting.account for posting in half.entry.postings]
        ranking = self._tuned.rank(query, meaning, known, charges)
        if not ranking.guesses:
            raise DraftError(f"No other account is open on {query.day} for {query.currency}.")
        is_category = query.account in chart.ids and chart.is_flow[chart.ids[query.account]]
        is_one_sided = len(known) == 1 and query.account in chart.ids and not is_category
        name, case = query.payee or query.narration, Case(levels=UNATTENDED_LEVELS)
        payee = habits.usual_payee(self._predictor, ranking.match, name)
        if is_category:
            ranking = self._paid_from(query, meaning, ranking, known)
        elif is_one_sided and (paid := self._card_payment(half, ranking)):
            return paid
        elif apart := self._namesakes.apart(query, ranking):
            like = f"“{payee}”" if payee else "a known merchant's"
            case.doubts.append(f"Its name is like {like}, but it may be another merchant.")
            ranking, payee = apart, None
        best = ranking.guesses[0]
        case.weigh_category(ranking, payee or name)
        rest = self._split(best, query) if is_one_sided else self._plain(best.account, query)
        case.weigh_split(rest)
        tags = query.tags | habits.usual_tags(self._predictor, best.own, query.day)
        entry = with_legs(half, rest.legs, best.account)._replace(tags=tags)
        return (
            with_payee(entry, payee) if payee and self._is_payee(query, payee, ranking) else entry
        ), case

    @staticmethod
    def _plain(account: str, query: PartialEntry) -> Split:
        assert query.number is not None
        assert query.currency is not None
        return Split({(account, query.currency): -query.number})

    def _split(self, best: Guess, query: PartialEntry) -> Split:
        """Only a merchant's own entries show how this one is split, but for the bank's own fee."""
        copied = split(best, query, self._predictor)
        if len(copied.legs) == 1 or (best.own and best.chance >= _LIKELY):
            return copied
        if not copied.doubt and is_charged_by_the_bank(copied, best, query, self._predictor):
            return copied
        doubt = "Entries like it are split over several accounts, and this one is not."
        return replace(self._plain(best.account, query), doubt=doubt)

    def _card_payment(self, half: Half, ranking: Ranking) -> tuple[data.Transaction, Case] | None:
        """Unless the ledger knows this very wording."""
        best = ranking.guesses[0]
        is_known = best.own and (ranking.match.score == SAME or best.chance >= SURE)
        if is_known or not (found := self._cards.of(half.query)):
            return None
        account, chance = found.guesses[0]
        case = Case(found.reason, chance, guesses=found.guesses, levels=UNATTENDED_LEVELS)
        return with_legs(half, self._plain(account, half.query).legs, account), case

    def _paid_from(
        self, query: PartialEntry, meaning: Meanings, ranking: Ranking, known: Sequence[str]
    ) -> Ranking:
        """The category is given, and what is missing is the account that paid."""
        assert query.account is not None
        predictor = self._predictor
        category = predictor.named(replace(query, account=None), meaning, query.account)
        allowed = predictor.chart.usable(query.day, query.currency, known)
        guesses = [
            replace(predictor.named(query, meaning, account), chance=chance)
            for account, chance in habits.usual_wallets(predictor, category, query.day, allowed)
        ]
        return replace(ranking, guesses=guesses or ranking.guesses)

    def _is_payee(self, query: PartialEntry, payee: str, ranking: Ranking) -> bool:
        """Whether the ledger's payee should take the place of the row's."""
        spellings, best = self._predictor.precedents.payees, ranking.guesses[0]
        is_spelt = query.payee and any(query.payee in spellings[k] for k in ranking.match.keys)
        # Another branch's wording is no tidier than this one's.
        if is_spelt or bare_name(payee) != payee:
            return False
        is_raw = is_bank_text(query.payee or query.narration) and best.own and best.chance >= SURE
        return bool(ranking.match.score == SAME or is_raw)
