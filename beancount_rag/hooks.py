"""Import hooks for beangulp and Fava, under the names and arguments of smart_importer's.

    from beancount_rag.hooks import PredictPostings

    HOOKS = [PredictPostings().hook]

Importing this is quick. The models are loaded by the first import that needs them.
"""

from __future__ import annotations

import datetime
import logging
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

from beancount.core import data
from beangulp.importer import Importer

from beancount_rag.errors import LedgerError
from beancount_rag.settings import Settings

if TYPE_CHECKING:
    from beancount_rag.propose.importing import Import

__all__ = ["PredictPayees", "PredictPostings"]

log = logging.getLogger(__name__)


class _Predictor:
    def __init__(
        self,
        predict: bool = True,
        overwrite: bool = False,
        string_tokenizer: Callable[[str], list[str]] | None = None,
        denylist_accounts: Collection[str] | None = None,
        *,
        settings: Settings | None = None,
    ) -> None:
        """`string_tokenizer` is accepted and unused: Chinese text needs none here."""
        self._predict, self._overwrite = predict, overwrite
        self._ignored, self._settings = frozenset(denylist_accounts or ()), settings or Settings()

    def _change(self, run: Import, entries: Sequence[Any], importer: Importer | None) -> list[Any]:
        raise NotImplementedError

    def hook(
        self,
        imported: Sequence[tuple[str, Any] | tuple[str, Any, str, Importer | None]],
        existing: Sequence[Any] | None,
    ) -> list[Any]:
        """Takes beangulp's four-tuples or Fava's pairs, and returns the same.

        Fava passes the importer too, because the annotation names its class.
        """
        if not self._predict or not any(any(data.filter_txns(item[1])) for item in imported):
            return list(imported)
        from beancount_rag.propose.importing import Import

        try:
            run = Import(imported, existing or (), self._settings, self._ignored)
        except LedgerError as error:
            log.warning("Nothing was completed. Is the ledger given, with -e? %s", error)
            return list(imported)
        return [
            (name, self._change(run, entries, _unwrapped(rest[1]) if rest else None), *rest)
            for name, entries, *rest in imported
        ]

    @property
    def marks_duplicates(self) -> bool:
        return self._predict and isinstance(self, PredictPostings)

    def wrap(self, importer: Importer) -> Importer:
        """The same importer, with this hook applied to what it extracts."""
        return _Wrapped(importer, self)


class PredictPostings(_Predictor):
    """Completes half-booked transactions, flags the doubtful ones and marks duplicates."""

    def _change(self, run: Import, entries: Sequence[Any], importer: Importer | None) -> list[Any]:
        return run.completed(entries, importer)


class PredictPayees(_Predictor):
    """Only fills in the ledger's own payees. `PredictPostings` does that as well."""

    def _change(self, run: Import, entries: Sequence[Any], importer: Importer | None) -> list[Any]:
        return run.with_payees(entries, overwrite=self._overwrite)


class _Wrapped(Importer):  # type: ignore[misc]
    def __init__(self, importer: Importer, predictor: _Predictor) -> None:
        self._importer, self._predictor = importer, predictor
        #: The ids of the ledger's entries, with which the hook has compared what was extracted.
        self._compared: set[int] = set()

    @property
    def name(self) -> str:
        return str(self._importer.name)

    def identify(self, filepath: str) -> bool:
        return bool(self._importer.identify(filepath))

    def account(self, filepath: str) -> str:
        return str(self._importer.account(filepath))

    def date(self, filepath: str) -> datetime.date | None:
        day: datetime.date | None = self._importer.date(filepath)
        return day

    def filename(self, filepath: str) -> str | None:
        name: str | None = self._importer.filename(filepath)
        return name

    def deduplicate(self, entries: list[Any], existing: list[Any]) -> None:
        from beancount_rag.propose.importing import deduplicates_by_amount, mark_repeats

        if not (self._compared and deduplicates_by_amount(_unwrapped(self))):
            self._importer.deduplicate(entries, existing)
        elif earlier := [entry for entry in existing if id(entry) not in self._compared]:
            mark_repeats(entries, earlier, existing)

    def sort(self, entries: list[Any], reverse: bool = False) -> None:
        self._importer.sort(entries, reverse)

    def extract(self, filepath: str, existing: list[Any]) -> list[Any]:
        entries = self._importer.extract(filepath, existing) or []
        if self._predictor.marks_duplicates:
            self._compared = set(map(id, existing))
        return list(self._predictor.hook([(filepath, entries)], existing)[0][1])


def _unwrapped(importer: Any) -> Any:
    return _unwrapped(importer._importer) if isinstance(importer, _Wrapped) else importer
