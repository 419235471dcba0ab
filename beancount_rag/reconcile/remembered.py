"""How each account's statements were read, kept for the next one of that bank."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from beancount_rag.errors import StoreError
from beancount_rag.reconcile.statement import Layout
from beancount_rag.review.finding import stable_id
from beancount_rag.settings import cache_folder
from beancount_rag.store import Store
from beancount_rag.store.folder import Folder
from beancount_rag.store.location import Location
from beancount_rag.store.table import Table

FILE = "layouts.jsonl"
_MOST = 500


@dataclass(frozen=True)
class Kept:
    """A record of layouts.jsonl."""

    #: Of the account and the file's signature.
    id: str
    layout: Layout


class Remembered:
    """The known layouts. They are in the cache, and after a run that writes in the store too."""

    def __init__(self, ledger: Path) -> None:
        self._stored = Table(Store(ledger).folder, FILE, Kept, _MOST)
        cache = cache_folder() / "layouts" / stable_id(FILE, str(ledger.resolve()))
        self._cached = Table(Folder(Location(ledger, cache)), FILE, Kept, _MOST, is_merged=False)

    def layouts(self, accounts: Iterable[str], signature: str) -> set[Layout]:
        """The layouts that these accounts have had for files with this signature."""
        kept = self._stored.rows()
        with suppress(StoreError):
            kept |= self._cached.rows()
        keys = (stable_id(account, signature) for account in accounts)
        return {kept[key].layout for key in keys if key in kept}

    def layout(self, account: str, signature: str) -> Layout:
        """The account's layout for such files, or an empty one."""
        return next(iter(self.layouts([account], signature)), Layout())

    def keep(self, account: str, signature: str, layout: Layout, *, for_good: bool = False) -> None:
        """Keeps a layout in the cache, and `for_good` in the store too."""
        key = stable_id(account, signature)
        with suppress(StoreError):
            self._cached.put({key: Kept(key, layout)})
        if for_good:
            self._stored.put({key: Kept(key, layout)})
