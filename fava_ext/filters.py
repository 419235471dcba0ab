"""Fava's filters and currency switch, as the pipeline's View."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from fava.core import FavaLedger
from fava.core.filters import AccountFilter, AdvancedFilter, FilterError, TimeFilter

from beancount_rag.ledger.books import Books
from beancount_rag.query.view import View
from beancount_rag.text.periods import Period
from fava_ext.responses import RequestError

_VALUATIONS = {"at_cost": "at cost", "at_value": "at market value", "units": "units"}


def _conversion(args: Mapping[str, str]) -> str:
    # Fava converts through a list of currencies, and ends in the last.
    return args.get("conversion", "").rpartition(",")[2].strip()


def conversion_note(args: Mapping[str, str]) -> str | None:
    conversion = _conversion(args)
    said = _VALUATIONS.get(conversion, f"converted to {conversion}")
    return f"Fava's currency switch applies: {said}." if conversion else None


def _period(time: str, ledger: FavaLedger) -> Period:
    # Only the dates: applying the filter would put made-up opening entries in place of history.
    days = TimeFilter(ledger.options, ledger.fava_options, time).date_range
    return Period(days.begin, days.end_inclusive)


def _passing(account: str, advanced: str, books: Books) -> frozenset[int]:
    entries: Sequence[Any] = books.transactions
    entries = AccountFilter(account).apply(entries)
    if advanced:
        entries = AdvancedFilter(advanced).apply(entries)
    passed = set(map(id, entries))
    return frozenset(i for i, entry in enumerate(books.transactions) if id(entry) in passed)


def view_of(args: Mapping[str, str], ledger: FavaLedger, books: Books) -> View:
    time, account, advanced = (args.get(name, "").strip() for name in ("time", "account", "filter"))
    conversion = _conversion(args)
    currencies = {*books.commodities, *ledger.attributes.currencies}
    currencies |= {*books.options["operating_currency"], *ledger.fava_options.conversion_currencies}
    currencies |= {price.amount.currency for price in ledger.all_entries_by_type.Price}
    if conversion and conversion not in {*_VALUATIONS, *currencies}:
        raise RequestError(f"The ledger has no currency {conversion} to convert to.")
    try:
        return View(
            _period(time, ledger) if time else None,
            _passing(account, advanced, books) if account or advanced else None,
            # Holdings are at market value unless something else is asked for.
            None if conversion in ("", "at_value") else conversion,
            ", ".join(filter(None, [account and f"account {account}", advanced])),
        )
    except FilterError as error:
        raise RequestError(f"Fava cannot read its filter. {error.message}") from error
