"""The ledger's names, which tell where one name of a sentence ends and the next begins."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from beancount.core import account, data

from beancount_rag.ledger.accounts import is_under
from beancount_rag.ledger.books import ROOTS
from beancount_rag.ledger.fava_helpers import fiscal_year_end
from beancount_rag.ledger.legs import user_metadata


class UncertainError(Exception):
    """A sentence does not tell for certain what was computed."""


def _is_among(name: str, parents: Collection[str]) -> bool:
    """Whether the account is under one of `parents`. Without any, every account is."""
    return not parents or any(is_under(name, parent) for parent in parents)


class LedgerNames:
    """The names in one version of a ledger. `options` do not decide what can be rebuilt."""

    def __init__(self, entries: Iterable[Any], options: Mapping[str, Any] | None = None) -> None:
        self._roots = {(options or {}).get(f"name_{root}", root.title()): root for root in ROOTS}
        self.accounts: set[str] = set()
        #: Each as a sentence writes it, with its spellings in the ledger.
        self.payees: dict[str, set[str]] = defaultdict(set)
        self.metadata: set[str] = set()
        self.marks: set[str] = set()
        #: The commodities that are held at cost.
        self.lots: set[str] = set()
        self._held: dict[str, set[str]] = defaultdict(set)
        self._with_payee: Counter[str] = Counter()
        customs = []
        for entry in entries:
            if isinstance(entry, data.Transaction):
                self._add(entry)
            elif isinstance(entry, data.Open):
                self.accounts.update(account.parents(entry.account))
            elif isinstance(entry, data.Custom):
                customs.append(entry)
        self.accounts.update(parent for name in self._held for parent in account.parents(name))
        self.commodities = self.held_in(())
        self.year_end = fiscal_year_end(customs)

    def _add(self, entry: Any) -> None:
        if entry.payee:
            self.payees[entry.payee.strip()].add(entry.payee)
        self.marks.update(f"#{tag}" for tag in entry.tags or ())
        self.marks.update(f"^{link}" for link in entry.links or ())
        for part in (entry, *entry.postings):
            self.metadata.update(f"{k}: {v}" for k, v in user_metadata(part.meta).items())
        for posting in entry.postings:
            self._with_payee[posting.account] += 1 if entry.payee else -1
            if currency := getattr(posting.units, "currency", None):
                self._held[posting.account].add(currency)
                self.lots.update([currency] if posting.cost else ())

    def held_in(self, parents: Collection[str]) -> set[str]:
        """The commodities that were ever posted under these accounts, or with none anywhere."""
        own = (held for name, held in self._held.items() if _is_among(name, parents))
        return set[str]().union(*own)

    def has_payees(self, parents: Collection[str]) -> bool:
        """Whether most entries under these accounts, or with none of all, have a payee."""
        counts = self._with_payee.items()
        return sum(count for name, count in counts if _is_among(name, parents)) > 0

    def roots(self, accounts: Iterable[str]) -> set[str]:
        """The roots of these accounts: assets, expenses and so on."""
        return {self._roots.get(name.partition(":")[0], "") for name in accounts}
