"""A row's payee and text, from the columns that have words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from beancount_rag.reconcile.tables.columns import Column
from beancount_rag.reconcile.tables.grid import Line


class Texts:
    """Where a table names both the payer and the payee, the holder's own name is left out."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._names = [column for column in columns if "payee" in column.meanings]
        self._others = [column for column in columns if column not in self._names]
        self._counts = Counter(cell for column in self._names for cell in column.filled)

    def of(self, line: Line) -> tuple[str, str]:
        """The payee, where it is known apart from the text, and the text."""
        names = [*dict.fromkeys(filter(None, (line.cell(own.at) for own in self._names)))]
        if len(names) == 2:
            rare, usual = sorted(names, key=self._counts.__getitem__)
            most = max(self._counts[rare], len(self._names[0].cells) / 2)
            names = [rare] if self._counts[usual] > most else names
        payee = names.pop() if len(names) == 1 and self._others else ""
        texts = filter(None, (line.cell(column.at) for column in self._others))
        return payee, "\n".join([*names, *texts])
