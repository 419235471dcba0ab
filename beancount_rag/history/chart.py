"""The chart of accounts: which are open, which currencies they take, and what they are for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from datetime import date
from decimal import Decimal

import numpy as np
from beancount.core import data
from beancount.core.account import leaf, parent
from numpy.typing import NDArray

from beancount_rag.history.placeholders import is_placeholder
from beancount_rag.index.names import below_root
from beancount_rag.index.term_index import Floats, TermIndex
from beancount_rag.index.text_index import Understand, account_text
from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.models.meanings import Taxonomy
from beancount_rag.text.words import readable

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_DEBT = re.compile(
    r"receivable|payable|reimburs|:owed|debtors|creditors|splitwise"
    r"|forderung|verbindlichkeit|应收|应付",
    re.IGNORECASE,
)
_DEBT_CHANCE = 0.7


def usual_unit(currency: str, books: Books) -> Decimal:
    """The last place that the ledger writes this currency to: 0.01."""
    legs = books.legs.where(books.columns.currency.among({currency}))[-200:]
    places = Counter(leg.number.as_tuple().exponent for leg in legs).most_common(1)
    return Decimal(10) ** (max(int(places[0][0]), -8) if places else -2)


class Chart:
    """The ledger's accounts, numbered, with the meanings of their names."""

    def __init__(self, books: Books, understand: Understand, taxonomy: Taxonomy) -> None:
        self.books, self.accounts, self.taxonomy = books, books.accounts, taxonomy
        self.ids = {account: number for number, account in enumerate(self.accounts)}
        self.placeholders = {a for a in self.accounts if is_placeholder(a, books)}
        self._opens = {entry.account: entry for entry in books.of_type(data.Open)}
        self._closes = {entry.account: entry.date for entry in books.of_type(data.Close)}
        self.roots = np.array([books.root(account) for account in self.accounts])
        self.is_flow = np.isin(self.roots, FLOW_ROOTS)
        self.paths = understand([account_text(account) for account in self.accounts])
        self.leaves = understand([readable(leaf(account) or "") for account in self.accounts])
        self._parents = understand([account_text(parent(a) or "") for a in self.accounts])
        self._has_parent = np.array([account.count(":") > 1 for account in self.accounts])
        self._held: dict[str, list[str]] = {}
        self.path_words = TermIndex([below_root(a) for a in self.accounts], names=True)
        self.leaf_words = TermIndex([leaf(a) or "" for a in self.accounts], names=True)
        #: By account, 1 for each category that its root can hold.
        self.of_root = np.stack([taxonomy.of_root(root) for root in self.roots])
        self.concepts = self.within_root((self.paths.concepts + self.leaves.concepts) / 2)
        self._usable: dict[tuple[date, str | None], NDArray[np.bool_]] = {}

    def within_root(self, concepts: Floats) -> Floats:
        """By account: "interest" is another category under Income than under Expenses."""
        allowed = concepts * self.of_root
        shares: Floats = allowed / (allowed.sum(1, keepdims=True) + 0.03)
        return shares

    def kinship(self, account: int) -> Floats:
        """By account, how like this one's its name is."""
        kinds = (self.paths.plain, self.paths.tuned, self.leaves.plain, self.leaves.tuned)
        alike: Floats = np.mean([vectors @ vectors[account] for vectors in kinds], 0)
        return alike

    def being(self, *concepts: str) -> Floats:
        """By account, the chance that its name or its parent's is of one of these categories."""
        within = self.taxonomy.within(*concepts)
        of_parent = self.within_root(self._parents.concepts) @ within
        chances: Floats = np.maximum(self.concepts @ within, of_parent * self._has_parent)
        return chances

    def is_debt(self, concept: str) -> NDArray[np.bool_]:
        """By account, whether it is `receivable` or `payable`."""
        root = "assets" if concept == "receivable" else "liabilities"
        spelt = np.array([bool(_DEBT.search(account)) for account in self.accounts])
        likely = self.being(concept) > _DEBT_CHANCE
        is_debt: NDArray[np.bool_] = (self.roots == root) & (spelt | likely)
        return is_debt

    def held_in(self, account: str) -> list[str]:
        """The currencies that it has had or is opened for, the most used first."""
        if account not in self._held:
            used = Counter(leg.currency for leg in self.books.legs_in.get(account, ()))
            declared = self._opens[account].currencies if account in self._opens else None
            self._held[account] = [*dict(used.most_common()), *(declared or ())]
        return self._held[account]

    def takes(self, account: str, day: date, currency: str | None) -> bool:
        """Whether the account is open on that day, and allows that currency."""
        opened = self._opens.get(account)
        if opened is None or not opened.date <= day <= self._closes.get(account, date.max):
            return False
        return not (currency and opened.currencies) or currency in opened.currencies

    def usable(
        self, day: date, currency: str | None, but: Collection[str] = ()
    ) -> NDArray[np.bool_]:
        """By account, whether a draft may post to it."""
        if (day, currency) not in self._usable:
            self._usable[day, currency] = np.array(
                [self.takes(a, day, currency) and a not in self.placeholders for a in self.accounts]
            )
        usable = self._usable[day, currency].copy()
        usable[[self.ids[account] for account in but if account in self.ids]] = False
        return usable

    def rolled(self, account: str, years: int) -> str:
        """Taxes:Y2025:Federal becomes Taxes:Y2026:Federal a year later, if the ledger has that."""
        later = _YEAR.sub(lambda year: str(int(year[0]) + years), account)
        return later if later in self.ids else account

    @staticmethod
    def is_yearly(account: str) -> bool:
        """Whether the account has a year in its name."""
        return bool(_YEAR.search(account))
