"""A JSON Lines file of the store that holds one record for each id."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from beancount_rag.store.folder import Folder
from beancount_rag.store.formats import Record, parse_lines, render_lines
from beancount_rag.store.records import from_record, to_record

Row = TypeVar("Row")


@dataclass(frozen=True)
class Table(Generic[Row]):
    """`kind` is a frozen dataclass with an `id`. Beyond `limit` the oldest records are dropped."""

    folder: Folder
    name: str
    kind: type[Row]
    limit: int | None = None

    def _parse(self, text: str) -> dict[str, tuple[Record, Row]]:
        records = parse_lines(text, {"id": str})
        return {record["id"]: (record, from_record(self.kind, record)) for record in records}

    def rows(self) -> dict[str, Row]:
        """By id, oldest first."""
        return {key: row for key, (_, row) in self.folder.read(self.name, self._parse).items()}

    def put(self, rows: Mapping[str, Row | None]) -> None:
        """None removes a record. The others stay as they are, and so do fields added by hand."""

        def edit(text: str) -> str | None:
            parsed = self._parse(text)
            if all(parsed.get(key, (None, None))[1] == row for key, row in rows.items()):
                return None
            records = {key: record for key, (record, _) in parsed.items()}
            for key, row in rows.items():
                if row is None:
                    records.pop(key, None)
                else:
                    added = {k: v for k, v in records.get(key, {}).items() if not hasattr(row, k)}
                    records[key] = to_record(row) | added
            kept = list(records.values())
            return render_lines(kept[-self.limit :] if self.limit else kept)

        self.folder.update(self.name, edit)
