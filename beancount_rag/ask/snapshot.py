"""All that is derived from one version of a ledger. It is swapped whole."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from beancount_rag.collector import collector_paused, release_memory
from beancount_rag.history.parties import usual_spellings
from beancount_rag.history.roles import AccountProfiles
from beancount_rag.index.names import Names
from beancount_rag.index.text_index import TextIndex
from beancount_rag.ledger.answerable import check_answerable
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.files import error_warning
from beancount_rag.models.loading import Models
from beancount_rag.models.meanings import Meanings, Vectors
from beancount_rag.query.mirror.duck import Mirror
from beancount_rag.query.mirror.ids import StableIds
from beancount_rag.text.words import readable
from router.query import Answerer

Embed = Callable[[Sequence[str]], Vectors]


@dataclass(frozen=True)
class Snapshot:
    """One version of a ledger with its models, its mirror and its indexes."""

    books: Books
    models: Models
    mirror: Answerer
    names: Names
    index: TextIndex
    accounts: AccountProfiles
    #: Of the few names that are also found by meaning: "Lissabon" for #trip-lisbon.
    meanings: dict[str, Meanings]
    warning: str | None

    @classmethod
    def build(
        cls,
        books: Books,
        models: Models,
        embed: Embed,
        mirror: Answerer | None = None,
        embed_passages: Embed | None = None,
    ) -> Snapshot:
        """`embed_passages` may leave texts out, and entries are then found by their words alone."""
        check_answerable(books)

        def understand(texts: Sequence[str], embed: Embed = embed) -> Meanings:
            return models.linker.meanings(embed(texts))

        with collector_paused():
            names = Names(books)
            index = TextIndex(books, lambda texts: understand(texts, embed_passages or embed))
            accounts = AccountProfiles(books, names, index, understand, models.taxonomy)
            texts = {source: names.catalogues[source].texts for source in ("tags", "commodities")}
            texts |= {"fields": names.fields, "events": names.event_types}
            meanings = {source: understand([*map(_bare, texts[source])]) for source in texts}
            mirror = mirror or Mirror(books)
        release_memory()
        return cls(books, models, mirror, names, index, accounts, meanings, error_warning(books))

    @property
    def is_indexed(self) -> bool:
        """Whether every payee and narration has been embedded."""
        return bool(self.index.meanings.known.all())

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each payee's usual spelling."""
        return usual_spellings(self.books)

    @cached_property
    def ids(self) -> StableIds:
        """The ids by which the MongoDB mirror knows the entries."""
        return StableIds(self.books)


def _bare(name: str) -> str:
    return " ".join(w for w in readable(name).split() if w != "trip" and not w.isdigit()) or name
