"""One version of a ledger, indexed for questions and never changed afterwards."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import Any, Literal, TypeVar

import numpy as np
from beancount.core import account as account_names
from beancount.core import data

from beancount_rag.ledger import fava_helpers
from beancount_rag.ledger.legs import Coded, Columns, Ids, Leg, Legs, LegsByTransaction, Mask
from beancount_rag.ledger.marks import FindingError
from beancount_rag.ledger.prices import Prices, Quote
from beancount_rag.ledger.trades import implied_quotes, rearrangements
from beancount_rag.recent import Recent
from router.query import Key

Root = Literal["assets", "liabilities", "equity", "income", "expenses"]
ROOTS: tuple[Root, ...] = ("assets", "liabilities", "equity", "income", "expenses")
FLOW_ROOTS: tuple[Root, ...] = ("expenses", "income")
BALANCE_ROOTS: tuple[Root, ...] = ("assets", "liabilities")

#: What Beancount itself notes on entries and postings.
_OWN_METADATA = frozenset({"filename", "lineno", "__tolerances__", "__automatic__"})

#: The codes of currencies and coins are this short. So are these units, which are no money.
_LONGEST_CODE = 4
_MEASURES = frozenset(
    {"HR", "HRS", "HOUR", "DAY", "DAYS", "PTO", "KM", "MI", "MILE", "KWH", "PTS", "KG"}
)

Entry = TypeVar("Entry")


def metadata_name(key: str, value: object) -> str:
    """A metadata pair as one name, such as "project: roof"."""
    return f"{key}: {value}"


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
    """The ids of the legs that have each key of one collection, and which legs have any."""

    def __init__(self, legs: Iterable[Leg], collection: str, count: int) -> None:
        self.having: dict[Key, list[int]] = {}
        for leg in legs:
            for key in KEYS[collection](leg):
                self.having.setdefault(key, []).append(leg.id)
        self.marked = np.zeros(count, bool)
        self.marked[[leg_id for ids in self.having.values() for leg_id in ids]] = True


class Books:
    """A loaded ledger: its entries, errors and options, with its postings as columns."""

    def __init__(
        self, entries: Sequence[Any], errors: Sequence[Any], options: Mapping[str, Any]
    ) -> None:
        self.entries: Sequence[Any] = list(entries)
        # What the review plugin reports is no fault of the books.
        self.errors: Sequence[Any] = [e for e in errors if not isinstance(e, FindingError)]
        self.options = options
        self._by_type: dict[type, list[Any]] = {}
        self.transactions = sorted(self.of_type(data.Transaction), key=attrgetter("date"))
        self.columns = Columns(self.transactions)
        self.legs = Legs(self.columns, np.arange(len(self.columns.number)))
        self.legs_of = LegsByTransaction(self.columns)
        names, codes = self.columns.account.names, self.columns.account.codes
        self.legs_in = {names[code]: own for code, own in self.legs.split(codes)}
        opened = {entry.account for entry in self.of_type(data.Open)}
        self.accounts = sorted(opened | self.legs_in.keys())
        self._lineage = {name: list(account_names.parents(name)) for name in self.accounts}
        self._roots = {options[f"name_{root}"]: root for root in ROOTS}
        self._under = {r: frozenset(a for a in self.accounts if self.root(a) == r) for r in ROOTS}
        self._indexes: dict[str, LegIndex] = {}
        #: The ids of the legs that the latest queries selected.
        self.selections: Recent[Ids] = Recent(32)
        self._derived: Recent[Any] = Recent(64)

    @cached_property
    def coded(self) -> dict[str, Coded]:
        """The collections in which each leg has exactly one name."""
        columns = self.columns
        return {
            "accounts": columns.account,
            "payees": columns.payee,
            "commodities": columns.currency,
        }

    @cached_property
    def described(self) -> Legs:
        """The legs that may have metadata. In most ledgers they are few."""
        is_bare, columns = _OWN_METADATA.issuperset, self.columns
        bare = np.array([is_bare(entry.meta) for entry in self.transactions], bool)
        own = np.array([is_bare(posting.meta or ()) for posting in columns.postings], bool)
        return self.legs.where(~(bare[columns.transaction] & own))

    def index(self, collection: str) -> LegIndex:
        """The postings by their tags, links or metadata."""
        if collection not in self._indexes:
            legs = self.described if collection == "metadata" else self.legs
            if collection in ("tags", "links"):
                marked = np.array(
                    [*map(bool, map(attrgetter(collection), self.transactions))], bool
                )
                legs = legs.where(marked[self.columns.transaction])
            self._indexes[collection] = LegIndex(legs, collection, len(self.legs))
        return self._indexes[collection]

    def position(self, entry: data.Transaction) -> int:
        """A transaction's id."""
        first = bisect_left(self.transactions, entry.date, key=attrgetter("date"))
        return next(i for i in count(first) if self.transactions[i] is entry)

    def of_type(self, kind: type[Entry]) -> list[Entry]:
        """The entries of one type, in the ledger's order."""
        if kind not in self._by_type:
            among = self.entries if kind is data.Transaction else self._directives
            self._by_type[kind] = [entry for entry in among if isinstance(entry, kind)]
        return self._by_type[kind][:]

    @cached_property
    def _directives(self) -> list[Any]:
        return [entry for entry in self.entries if not isinstance(entry, data.Transaction)]

    def root(self, account: str) -> Root:
        """An account's root, whatever the ledger calls it."""
        return self._roots.get(account.partition(":")[0], "equity")

    def under(self, *roots: Root) -> frozenset[str]:
        """The accounts under these roots."""
        return frozenset[str]().union(*(self._under[root] for root in roots))

    def with_children(self, parents: Iterable[str]) -> frozenset[str]:
        """The ledger's accounts that are one of these, or below one."""
        wanted = set(parents)
        return frozenset(
            a for a, lineage in self._lineage.items() if not wanted.isdisjoint(lineage)
        )

    @cached_property
    def accounts_and_parents(self) -> frozenset[str]:
        """Every account, and every parent of one up to its root."""
        return frozenset(parent for lineage in self._lineage.values() for parent in lineage)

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
        """Every commodity that is posted or priced, sorted."""
        priced = {entry.currency for entry in self.of_type(data.Price)}
        return sorted(priced | {*self.columns.currency.names})

    @cached_property
    def held_at_cost(self) -> frozenset[str]:
        """The commodities that are ever held at cost."""
        return frozenset(self.columns.currency.at(np.flatnonzero(self.columns.has_cost)).used())

    @cached_property
    def currency(self) -> str:
        """The operating currency, or failing that the most used one."""
        named = self.options["operating_currency"]
        used = named or dict(Counter(leg.currency for leg in self.legs).most_common(1))
        return str(next(iter(used), ""))

    @cached_property
    def prices(self) -> Prices:
        """The rates from price directives and from trades."""
        stated = [
            Quote(entry.date, entry.currency, entry.amount.currency, entry.amount.number)
            for entry in self.of_type(data.Price)
            if isinstance(entry.amount.number, Decimal)
        ]
        priced = self.legs.where(self.columns.has_cost | self.columns.has_price)
        return Prices(stated, implied_quotes(priced, self.rearrangements))

    @cached_property
    def rearrangements(self) -> list[list[Leg]]:
        """The postings of each split or transfer of lots. They buy and sell nothing."""
        return rearrangements(self.legs.lots)

    def is_money(self, commodity: str) -> bool:
        """Whether a commodity is a currency or has a price, unlike vacation hours."""
        if commodity in self.options["operating_currency"] or commodity == self.currency:
            return True
        is_code = len(commodity) <= _LONGEST_CODE and commodity not in _MEASURES
        return is_code or self.prices.has_price(commodity)

    def money_mask(self) -> Mask:
        """For each posting, whether its units are money."""
        currency = self.columns.currency
        return currency.among([*filter(self.is_money, currency.names)])

    def derived(self, key: Hashable, work_out: Callable[[], Entry]) -> Entry:
        """Something that follows from these books alone, worked out once while it is in use."""
        found: Entry = self._derived.get(key, work_out)
        return found

    @cached_property
    def budgets(self) -> fava_helpers.Budgets:
        """Fava's budgets, by account."""
        return fava_helpers.budgets_of(self.of_type(data.Custom))

    @cached_property
    def fiscal_year_end(self) -> tuple[int, int]:
        """The month and day of Fava's `fiscal-year-end`."""
        return fava_helpers.fiscal_year_end(self.of_type(data.Custom))

    def last_day(self, today: date) -> date:
        """How far the books have been kept: the latest transaction that is not in the future."""
        past = bisect_right(self.transactions, today, key=attrgetter("date"))
        return self.transactions[past - 1].date if past else today
