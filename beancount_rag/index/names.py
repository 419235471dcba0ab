"""The ledger's own names, searchable by their words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from beancount.core import data
from beancount.core.account import parents

from beancount_rag.index.term_index import TermIndex
from beancount_rag.ledger.books import Books, metadata_name
from beancount_rag.text.words import content_terms

# What people call holdings whose commodity directive gives no name.
_TICKERS = {
    "BTC": "bitcoin 比特币 بیت کوین",
    "XBT": "bitcoin 比特币",
    "ETH": "ether ethereum 以太币 以太坊 以太幣 اتریوم",
    "SOL": "solana",
    "ADA": "cardano",
    "LTC": "litecoin",
    "DOGE": "dogecoin",
    "USDT": "tether",
    "XAU": "gold 黄金 طلا oro",
    "XAG": "silver 白银",
    "AAPL": "apple",
    "MSFT": "microsoft",
    "GOOG": "google alphabet",
    "GOOGL": "google alphabet",
    "AMZN": "amazon",
    "TSLA": "tesla",
    "NVDA": "nvidia",
}


@dataclass(frozen=True)
class Catalogue:
    """Names of one kind, and the words that each can be found by."""

    names: list[str]
    texts: list[str]
    index: TermIndex

    @cached_property
    def by_case(self) -> dict[str, list[str]]:
        """The names, under their case-folded form."""
        found = defaultdict(list)
        for name in self.names:
            found[name.casefold()].append(name)
        return dict(found)

    @classmethod
    def of(cls, texts: dict[str, str]) -> Catalogue:
        names = sorted(texts)
        ordered = [texts[name] for name in names]
        return cls(names, ordered, TermIndex(ordered, names=True))


def below_root(account: str) -> str:
    """An account's name without its root."""
    return account.partition(":")[2]


def _as_is(names: Iterable[str]) -> Catalogue:
    return Catalogue.of({name: name for name in names})


class Names:
    """A ledger's accounts, payees, tags, links, commodities and metadata, indexed by word."""

    def __init__(self, books: Books) -> None:
        entries = books.transactions
        payees = {entry.payee for entry in entries if entry.payee}
        titles = {e.currency: e.meta.get("name", "") for e in books.of_type(data.Commodity)}
        institutions = {
            e.account: " ".join(str(e.meta.get(key, "")) for key in ("institution", "name"))
            for e in books.of_type(data.Open)
        }
        pairs = {
            (key, str(value)) for leg in books.described for key, value in leg.metadata.items()
        }
        self.fields = sorted({key for key, _ in pairs})
        self.event_types = sorted({entry.type for entry in books.of_type(data.Event)})
        self.accounts = Catalogue.of(
            {
                account: " ".join(
                    [below_root(account)]
                    + [institutions[p] for p in reversed([*parents(account)]) if p in institutions]
                ).strip()
                for account in books.accounts
            }
        )
        self.catalogues = {
            "payees": _as_is(payees),
            "tags": _as_is(map(str, books.index("tags").having)),
            "links": _as_is(map(str, books.index("links").having)),
            "metadata": _as_is(metadata_name(*pair) for pair in pairs),
            "commodities": Catalogue.of(
                {
                    name: f"{name} {titles.get(name, '')} {_TICKERS.get(name, '')}".strip()
                    for name in books.commodities
                    if name != books.currency
                }
            ),
        }
        by_root = {
            root: TermIndex([below_root(a) for a in books.under(root)], names=True)
            for root in ("expenses", "income", "assets", "liabilities")
        }
        narrations = TermIndex(sorted({entry.narration or "" for entry in entries}))
        self._hinting = [
            *by_root.values(),
            *(c.index for c in self.catalogues.values()),
            narrations,
        ]

    def hints(self, word: str) -> list[float]:
        """For each kind of name, how surely this word is part of one."""
        wanted = content_terms(word)
        return [min(map(index.knows, wanted), default=0.0) for index in self._hinting]
