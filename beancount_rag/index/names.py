"""The ledger's own names, searchable by their words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from beancount.core import data
from beancount.core.account import parents

from beancount_rag.index.term_index import TermIndex
from beancount_rag.ledger.books import ROOTS, Books, metadata_name
from beancount_rag.ledger.legs import user_metadata
from beancount_rag.text.words import content_terms

_NAMING_KEYS = ("institution", "bank", "name", "title", "label", "alias", "aliases", "nickname")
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
        """The catalogue of these names, each with the text that it is found by."""
        names = sorted(texts)
        ordered = [texts[name] for name in names]
        return cls(names, ordered, TermIndex(ordered, names=True))


def below_root(account: str) -> str:
    """An account's name without its root."""
    return account.partition(":")[2]


def _other_names(meta: data.Meta) -> str:
    """What an `open` or a `commodity` line says that its subject is called."""
    return " ".join(str(meta[key]) for key in _NAMING_KEYS if meta.get(key))


def _as_is(names: Iterable[str]) -> Catalogue:
    return Catalogue.of({name: name for name in names})


class Names:
    """A ledger's accounts, payees, tags, links, commodities and metadata, indexed by word."""

    def __init__(self, books: Books) -> None:
        entries = books.transactions
        payees = {entry.payee for entry in entries if entry.payee}
        titles = {e.currency: _other_names(e.meta) for e in books.of_type(data.Commodity)}
        institutions = {e.account: _other_names(e.meta) for e in books.of_type(data.Open)}
        pairs = Counter(
            (key, str(value)) for leg in books.described for key, value in leg.metadata.items()
        )
        values, rare = (
            Counter(key for key, _ in pairs),
            Counter(k for k, v in pairs if pairs[k, v] < 3),
        )
        #: The keys that hold ids or remarks, and not a few labels that recur.
        self.unrepeated_fields = {key for key in rare if rare[key] > max(0.8 * values[key], 10)}
        opened = {key for e in books.of_type(data.Open) for key in user_metadata(e.meta)}
        self.fields = sorted({key for key, _ in pairs} | opened)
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
        earning = books.legs.where(books.legs.accounts.among(books.under("income")))
        parties = {
            "payers": (entries[i] for i in earning.transaction_ids.tolist()),
            "billed": (entry for entry in entries if entry.links),
        }
        events = books.of_type(data.Event)
        self._hinting = {
            **{root: self._of_accounts(books.under(root)) for root in ROOTS},
            **{kind: catalogue.index for kind, catalogue in self.catalogues.items()},
            **{
                kind: TermIndex(sorted({entry.payee or entry.narration or "" for entry in own}))
                for kind, own in parties.items()
            },
            "narrations": TermIndex(sorted({entry.narration or "" for entry in entries})),
            "fields": TermIndex(self.fields, names=True),
            "events": TermIndex(sorted({f"{entry.type} {entry.description}" for entry in events})),
        }
        #: What sorts of thing these books keep.
        self.shape: dict[str, float] = {
            "payees": 2 * sum(bool(entry.payee) for entry in entries) > len(entries),
            "links": bool(self.catalogues["links"].names),
            "commodities": bool(books.held_at_cost),
            "events": bool(events),
            "date": books.fiscal_year_end != (12, 31),
        }

    def _of_accounts(self, accounts: frozenset[str]) -> TermIndex:
        pairs = zip(self.accounts.names, self.accounts.texts, strict=True)
        return TermIndex([text for name, text in pairs if name in accounts], names=True)

    def hints(self, word: str) -> dict[str, float]:
        """For each kind of name, how surely this word is part of one."""
        wanted = content_terms(word)
        return {
            kind: min(map(index.knows, wanted), default=0.0)
            for kind, index in self._hinting.items()
        }
