"""What links a statement's words to one ledger, and what comes of booking it."""

from __future__ import annotations

from dataclasses import dataclass

from beancount.core import data

from beancount_rag.history.accounts.prediction import AccountPredictor, Guess
from beancount_rag.history.taught import Taught
from beancount_rag.index.names import Names
from beancount_rag.models.scorer import Scorer
from beancount_rag.propose.sentences.debts import Debts
from beancount_rag.propose.sentences.extras import Extras
from beancount_rag.propose.sentences.parties import Parties
from beancount_rag.propose.sentences.purposes import Purposes
from beancount_rag.propose.sentences.wallets import Wallets


class Linkers:
    """One for each kind of word, in the light of what was taught."""

    def __init__(
        self, predictor: AccountPredictor, scorer: Scorer, names: Names, taught: Taught
    ) -> None:
        self.predictor, self.chart, self.books = predictor, predictor.chart, predictor.chart.books
        self.commodities = names.catalogues["commodities"]
        self.parties, self.debts = Parties(predictor, names, taught), Debts(self.chart, taught)
        self.wallets = Wallets(predictor, names, taught, self.debts)
        self.purposes = Purposes(predictor, scorer, taught)
        self.extras = Extras(predictor, self.purposes)


@dataclass(frozen=True)
class Booked:
    """A statement's postings, the wallet's last, and the account whose habits the entry follows."""

    postings: list[data.Posting]
    guess: Guess
    payee: str = ""
    #: Those of the invoices that it settles.
    links: frozenset[str] = frozenset()
    #: For an entry whose sentence gives none.
    narration: str = ""
