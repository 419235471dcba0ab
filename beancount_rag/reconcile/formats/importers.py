"""A statement as one of the user's own beangulp importers reads it."""

from __future__ import annotations

import runpy
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import timedelta
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

from beancount.core import data

from beancount_rag.errors import StatementError
from beancount_rag.history.matching.movements import movement_of
from beancount_rag.ledger.books import Books
from beancount_rag.reconcile.statement import Reading, Row, Statement, check_rows


def configured(books: Books) -> Path | None:
    """The file that Fava's `import-config` option names."""
    for entry in books.of_type(data.Custom):
        values = [own.value for own in entry.values]
        if entry.type == "fava-option" and values[:1] == ["import-config"] and values[1:]:
            return Path(books.options["filename"]).parent / Path(str(values[1])).expanduser()
    return None


def importers_in(config: Path) -> list[Any]:
    """Runs the file, and gives the importers that it has at its top level or in a list there."""
    from beangulp import Importer

    try:
        names = runpy.run_path(str(config))
    except (Exception, SystemExit) as error:
        raise StatementError(f"Cannot load {config}: {type(error).__name__}: {error}") from error
    values = (
        v for own in names.values() for v in (own if isinstance(own, list | tuple) else [own])
    )
    found = {id(value): value for value in values if isinstance(value, Importer)}
    if not found:
        raise StatementError(f"{config} has no beangulp importer at its top level, as in CONFIG.")
    return list(found.values())


def _statements(entries: Sequence[Any], accounts: Collection[str], books: Books) -> list[Statement]:
    rows: dict[str, list[Row]] = defaultdict(list)
    asserted: dict[str, data.Balance] = {}
    places = count(1)
    for entry in sorted(entries, key=lambda entry: entry.date):
        if isinstance(entry, data.Balance) and entry.account in accounts:
            asserted[entry.amount.currency] = entry
        for posting in entry.postings if isinstance(entry, data.Transaction) else ():
            number = getattr(posting.units, "number", None)
            if posting.account in accounts and isinstance(number, Decimal) and number:
                own = movement_of(entry, posting, books)
                ids, line = {**own.other_ids, **own.ids}, next(places)
                rows[own.currency].append(
                    Row(own.date, number, own.text, "", own.payee, ids, {}, own.other_date, line)
                )
    return [
        Statement(
            own,
            currency,
            closing=last.amount.number if (last := asserted.get(currency)) else None,
            closing_day=last and last.date - timedelta(1),
            balance_sign=1,
            is_sign_stated=True,
        )
        for currency, own in rows.items()
    ]


def read_imported(
    importers: Sequence[Any], file: Path, account: str | None, books: Books
) -> Reading | None:
    """What the first importer that knows the file has for the account, or else None."""
    for importer in importers:
        try:
            # Given no entries, it leaves none out as duplicates.
            entries = importer.identify(str(file)) and importer.extract(str(file), [])
            name = account or (entries and importer.account(str(file))) or ""
        except Exception as error:
            raise StatementError(
                f"The importer {importer.name} failed: {type(error).__name__}: {error}"
            ) from error
        check_rows(len(entries or ()))
        if statements := _statements(entries or (), books.with_children([name]), books):
            facts = [("Format", f"read by the importer {importer.name}")]
            return Reading(statements, facts, account=name)
    return None
