"""One version of a ledger, indexed for questions and never changed afterwards."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, TypeVar

from beancount.core import account as account_names
from beancount.core import data

from beancount_rag.errors import LedgerError
from beancount_rag.ledger import fava_helpers
from beancount_rag.ledger.marks import FindingError, unmarked
from beancount_rag.ledger.prices import Prices
from beancount_rag.money import EXACT
from router.query import Key

Root = Literal["assets", "liabilities", "equity", "income", "expenses"]
ROOTS: tuple[Root, ...] = ("assets", "liabilities", "equity", "income", "expenses")
FLOW_ROOTS: tuple[Root, ...] = ("expenses", "income")
BALANCE_ROOTS: tuple[Root, ...] = ("assets", "liabilities")

_SMALLEST, _LARGEST = Decimal("1e-18"), Decimal("1e18")

Entry = TypeVar("Entry")


@dataclass(frozen=True, slots=True, eq=False)
class Leg:
    """A posting, with its place in the ledger."""

    id: int
    transaction_id: int
    transaction: data.Transaction
    posting: data.Posting
    account: str
    number: Decimal
    currency: str

    @property
    def date(self) -> date:
        return self.transaction.date

    @property
    def metadata(self) -> dict[str, Any]:
        """Its own metadata over its transaction's."""
        return user_metadata(self.transaction.meta) | user_metadata(self.posting.meta)


def user_metadata(meta: Mapping[str, Any] | None) -> dict[str, Any]:
    return {
        key: value
        for key, value in (meta or {}).items()
        if key not in ("filename", "lineno") and not key.startswith("_") and value is not None
    }


def metadata_name(key: str, value: object) -> str:
    return f"{key}: {value}"


def _mirrored(number: Decimal, entry: data.Transaction) -> Decimal:
    if number.copy_abs() >= _LARGEST:
        where = f"{entry.meta.get('filename')}:{entry.meta.get('lineno')}"
        raise LedgerError(f"{where}: {number} has more than 18 digits before the decimal point.")
    rounded = number.quantize(_SMALLEST, context=EXACT)
    return number if rounded == number else rounded


#: The keys by which each collection knows a posting. No payee is the payee "".
KEYS: dict[str, Callable[[Leg], Collection[Key]]] = {
    "accounts": lambda leg: (leg.account,),
    "payees": lambda leg: (leg.transaction.payee or "",),
    "commodities": lambda leg: (leg.currency,),
    "transactions": lambda leg: (leg.transaction_id,),
    "postings": lambda leg: (leg.id,),
    "tags": lambda leg: leg.transaction.tags or (),
    "links": lambda leg: leg.transaction.links or (),
    "metadata": lambda leg: [metadata_name(*pair) for pair in leg.metadata.items()],
}


class LegIndex:
    """One collection's keys for each leg, and the ids of the legs that have each key."""

    def __init__(self, legs: Sequence[Leg], collection: str) -> None:
        self.keys_of = [KEYS[collection](leg) for leg in legs]
        self.having: dict[Key, list[int]] = {}
        for leg_id, keys in enumerate(self.keys_of):
            for key in keys:
                self.having.setdefault(key, []).append(leg_id)


class Books:
    def __init__(
        self, entries: Sequence[Any], errors: Sequence[Any], options: Mapping[str, Any]
    ) -> None:
        # What the review plugin adds is no part of the books.
        self.entries: Sequence[Any] = [unmarked(entry) for entry in entries]
        self.errors: Sequence[Any] = [e for e in errors if not isinstance(e, FindingError)]
        self.options = options
        self.transactions = sorted(self.of_type(data.Transaction), key=lambda entry: entry.date)
        #: In date order. A leg's id is its place here.
        self.legs: list[Leg] = []
        self.legs_of: list[list[Leg]] = []
        self.legs_in: dict[str, list[Leg]] = {}
        for entry in self.transactions:
            self._add_legs(entry)
        opened = {entry.account for entry in self.of_type(data.Open)}
        self.accounts = sorted(opened | self.legs_in.keys())
        self._lineage = {name: list(account_names.parents(name)) for name in self.accounts}
        self._roots = {options[f"name_{root}"]: root for root in ROOTS}
        self._indexes: dict[str, LegIndex] = {}

    def _add_legs(self, entry: data.Transaction) -> None:
        own = []
        for posting in entry.postings:
            if posting.units is not None and isinstance(posting.units.number, Decimal):
                ids = len(self.legs), len(self.legs_of)
                units = _mirrored(posting.units.number, entry), posting.units.currency
                leg = Leg(*ids, entry, posting, posting.account, *units)
                own.append(leg)
                self.legs.append(leg)
                self.legs_in.setdefault(leg.account, []).append(leg)
        self.legs_of.append(own)

    def index(self, collection: str) -> LegIndex:
        if collection not in self._indexes:
            self._indexes[collection] = LegIndex(self.legs, collection)
        return self._indexes[collection]

    def of_type(self, kind: type[Entry]) -> list[Entry]:
        return [entry for entry in self.entries if isinstance(entry, kind)]

    def root(self, account: str) -> Root:
        return self._roots.get(account.partition(":")[0], "equity")

    def under(self, *roots: Root) -> frozenset[str]:
        return frozenset(account for account in self.accounts if self.root(account) in roots)

    def with_children(self, parents: Iterable[str]) -> frozenset[str]:
        wanted = set(parents)
        return frozenset(
            a for a, lineage in self._lineage.items() if not wanted.isdisjoint(lineage)
        )

    def abridged(self, accounts: Iterable[str]) -> list[str]:
        """The fewest names that, with their children, are exactly these accounts where possible."""
        chosen = set(accounts)
        partial = {p for a, lineage in self._lineage.items() if a not in chosen for p in lineage}
        groups = defaultdict(list)
        for account in chosen:
            whole = [parent for parent in self._lineage.get(account, ()) if parent not in partial]
            groups[whole[-1] if whole else account].append(account)
        return sorted(
            members[0] if len(members) == 1 and ":" in parent else parent
            for parent, members in groups.items()
        )

    @cached_property
    def commodities(self) -> list[str]:
        priced = {entry.currency for entry in self.of_type(data.Price)}
        return sorted(priced | {leg.currency for leg in self.legs})

    @cached_property
    def held_at_cost(self) -> frozenset[str]:
        return frozenset(leg.currency for leg in self.legs if leg.posting.cost)

    @cached_property
    def currency(self) -> str:
        """The operating currency, or failing that the most used one."""
        used = Counter(leg.currency for leg in self.legs).most_common(1)
        return str([*self.options["operating_currency"], *dict(used), ""][0])

    @cached_property
    def prices(self) -> Prices:
        return Prices(self.entries)

    @cached_property
    def budgets(self) -> fava_helpers.BudgetDict:
        return fava_helpers.budgets_of(self.of_type(data.Custom))

    @cached_property
    def fiscal_year_end(self) -> tuple[int, int]:
        return fava_helpers.fiscal_year_end(self.of_type(data.Custom))

    def last_day(self, today: date) -> date:
        """How far the books have been kept: the latest transaction that is not in the future."""
        return next((t.date for t in reversed(self.transactions) if t.date <= today), today)
