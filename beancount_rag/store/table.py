"""A JSON Lines file of the store that holds one record for each id."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from types import UnionType
from typing import Generic, TypeVar

from beancount_rag.store.folder import Folder
from beancount_rag.store.formats import REMOVED, Record, parse_lines, render_lines
from beancount_rag.store.records import from_record, to_record

MAX_REMOVALS = 1000

Row = TypeVar("Row")


@dataclass(frozen=True)
class Table(Generic[Row]):
    """`kind` is a frozen dataclass with an `id`, or several. Past `limit` the oldest go."""

    folder: Folder
    name: str
    kind: type[Row] | UnionType
    limit: int | None = None
    #: Git's union merge brings a deleted line back, so a removed record leaves a line that wins.
    is_merged: bool = True

    def _parse(self, text: str) -> dict[str, tuple[Record, Row | None]]:
        records = parse_lines(text, {"id": str}, removals=True)
        removed = {record[REMOVED] for record in records if "id" not in record}
        parsed: dict[str, tuple[Record, Row | None]] = {}
        for record in records:
            key = record["id"] if "id" in record else record[REMOVED]
            if key in removed:
                parsed[key] = {REMOVED: key}, None
            else:
                parsed[key] = record, from_record(self.kind, record)
        return parsed

    def rows(self) -> dict[str, Row]:
        """By id, oldest first."""
        parsed = self.folder.read(self.name, self._parse)
        return {key: row for key, (_, row) in parsed.items() if row is not None}

    def put(self, rows: Mapping[str, Row | None]) -> None:
        """Writes records, or for None removes them. Others stay, as do fields added by hand."""

        def edit(text: str) -> str | None:
            parsed = self._parse(text)
            if all(parsed.get(key, (None, None))[1] == row for key, row in rows.items()):
                return None
            records = {key: record for key, (record, _) in parsed.items()}
            for key, row in rows.items():
                if row is not None:
                    if records.get(key) == {REMOVED: key}:
                        del records[key]
                    own, former = records.get(key, {}), parsed.get(key, (None, None))[1]
                    by_hand = [k for k in own if not hasattr(row, k) and not hasattr(former, k)]
                    records[key] = to_record(row) | {k: own[k] for k in by_hand}
                elif key in records:
                    records[key] = {REMOVED: key}
            held = [key for key, record in records.items() if "id" in record]
            gone = [key for key, record in records.items() if "id" not in record]
            dropped = {*held[: -self.limit]} if self.limit else set()
            dropped |= {*gone[:-MAX_REMOVALS]} if self.is_merged else {*gone}
            return render_lines([record for key, record in records.items() if key not in dropped])

        self.folder.update(self.name, edit)
