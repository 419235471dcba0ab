"""What a sentence states: who, which way, how much, from what and when."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from fractions import Fraction

#: Whether money leaves the owner's account, by the class of a sentence. The others do not say.
OUTGOING = {
    **dict.fromkeys(("spent", "billed", "lent", "repaid", "moved"), True),
    **dict.fromkeys(("received", "refund", "invoiced", "collected", "borrowed"), False),
}
TRANSFERS, TRADES = ("moved", "withdrew", "deposited"), ("bought", "sold")
LOANS = ("lent", "borrowed", "collected", "repaid")
#: The classes of texts that state no transaction.
NOTHING, NO_STATEMENTS = "nothing", ("question", "other")


@dataclass(frozen=True)
class Figure:
    """A sum of money."""

    number: Decimal
    #: A code, or the words for a currency that has no one code here: "pesos".
    currency: str | None = None

    def __str__(self) -> str:
        return f"{self.number} {self.currency or ''}".strip()


#: A sum, or a share of another.
Size = Figure | Fraction


@dataclass(frozen=True)
class Item:
    """Something bought or earned."""

    #: Several where they share one price.
    what: tuple[str, ...] = ()
    #: The price of them all, or of each of `count`.
    amount: Figure | None = None
    each: Figure | None = None
    count: Fraction | None = None
    #: The count's words, and whether they only number things: "3", but not "twice" or "half".
    counted: str = ""
    is_number: bool = True

    @property
    def price(self) -> Figure | None:
        """The price that is stated, be it of all or of each."""
        return self.amount or self.each

    @property
    def words(self) -> str:
        """What it is, in the sentence's words."""
        return ", ".join(self.what)


@dataclass(frozen=True)
class Extra:
    """A sum on top of the items (`plus`), taken off them (`minus`) or among them (`part`)."""

    how: str
    size: Size
    label: str = ""
    #: Whether the sentence has a word for taking something off, such as "less" or "coupon".
    is_reduction: bool = False


@dataclass(frozen=True)
class Share:
    """How a bill that the owner paid is shared."""

    ways: int | None = None
    owed: Size | None = None
    mine: Size | None = None
    debtors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Statement:
    """A sentence's spans as values, before any is linked to the ledger."""

    #: The sentence's class, as the corpus of sentences describes them.
    kind: str
    text: str
    day: date
    items: tuple[Item, ...]
    who: str = ""
    #: A second name, such as the shop's in "Al paid for my lunch at Nopa".
    other_party: str = ""
    extras: tuple[Extra, ...] = ()
    #: What left or reached the account, where that is said besides the items' prices.
    total: Figure | None = None
    rate: Figure | None = None
    #: The words for the owner's accounts that the money left and reached.
    source: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    asset: str = ""
    share: Share | None = None
    #: Whether it says that the bill is not shared, and whether it has words that are left out.
    is_alone: bool = False
    has_asides: bool = False
    notes: tuple[str, ...] = ()
    #: Numbers of invoices and orders.
    references: tuple[str, ...] = ()
    narration: str = ""
    #: The accounts that it names for items and labels by their words, and under "" for all else.
    accounts: Mapping[str, str] = field(default_factory=dict)
    owed_on: str = ""

    @property
    def what(self) -> str:
        """What all its items are, in the sentence's words."""
        return ", ".join(filter(None, (item.words for item in self.items)))

    @property
    def currency(self) -> str | None:
        """That of the prices, if it names one."""
        named = (item.price.currency for item in self.items if item.price)
        return next(filter(None, named), None)
