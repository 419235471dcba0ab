"""What links a statement's words to one ledger, and what comes of booking it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from beancount.core import data

from beancount_rag.history.accounts.prediction import AccountPredictor, Guess
from beancount_rag.history.settlements import Invoice
from beancount_rag.history.taught import Taught
from beancount_rag.index.names import Names
from beancount_rag.models.scorer import Scorer
from beancount_rag.propose.sentences.debts import Debts, Open
from beancount_rag.propose.sentences.extras import Extras
from beancount_rag.propose.sentences.parties import Parties
from beancount_rag.propose.sentences.paying import Paying
from beancount_rag.propose.sentences.purposes import Purposes
from beancount_rag.propose.sentences.wallets import Wallets
from beancount_rag.text.words import content_terms, terms


class Linkers:
    """A linker for each kind of word, which knows the ledger and what was taught."""

    def __init__(
        self, predictor: AccountPredictor, scorer: Scorer, names: Names, taught: Taught
    ) -> None:
        self.predictor, self.chart, self.books = predictor, predictor.chart, predictor.chart.books
        self._commodities = names.catalogues["commodities"]
        self.parties, self.debts = Parties(predictor, names, taught), Debts(self.chart, taught)
        self.wallets = Wallets(predictor, names, taught, self.debts)
        self.paying = Paying(predictor, self.wallets)
        self.purposes = Purposes(predictor, scorer, taught)
        self.extras = Extras(predictor, self.purposes)

    def commodity(self, words: str) -> str | None:
        """The commodity with this symbol, or with all these words in its name."""
        if symbols := self._commodities.by_case.get(words.casefold()):
            return symbols[0]
        fit = self._commodities.index.cover(content_terms(words) or terms(words)).phrase
        rows = np.flatnonzero(fit > 0.99)
        return self._commodities.names[rows[0]] if len(rows) == 1 else None


@dataclass(frozen=True)
class Side:
    """The side of a payment that is not the wallet's."""

    #: For each item.
    guesses: list[Guess]
    is_outgoing: bool
    #: What is open, if it settles a debt, and the invoices that it is for.
    debt: Open | None = None
    invoices: Sequence[Invoice] = ()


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
