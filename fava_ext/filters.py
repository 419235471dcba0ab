"""Fava's filters and currency switch, as the pipeline's View."""

from __future__ import annotations

from collections.abc import Mapping

from fava.core import FavaLedger
from fava.core.filters import AdvancedFilter, FilterError, TimeFilter

from beancount_rag.ledger.books import Books
from beancount_rag.query.view import View
from beancount_rag.text.periods import Period
from fava_ext.responses import RequestError

#: Holdings are at market value unless something else is asked for.
_VALUATIONS = {"": None, "at_value": None, "at_cost": "cost", "units": "units"}


def _period(time: str, ledger: FavaLedger) -> Period:
    # Only the dates: applying the filter would put made-up opening entries in place of history.
    days = TimeFilter(ledger.options, ledger.fava_options, time).date_range
    return Period(days.begin, days.end_inclusive)


def _conversion(given: str, ledger: FavaLedger, books: Books) -> str | None:
    # Fava converts through a list of currencies, and ends in the last.
    conversion = given.rpartition(",")[2].strip()
    if conversion in _VALUATIONS:
        return _VALUATIONS[conversion]
    currencies = {*books.commodities, *ledger.attributes.currencies}
    currencies |= {*books.options["operating_currency"], *ledger.fava_options.conversion_currencies}
    currencies |= {price.amount.currency for price in ledger.all_entries_by_type.Price}
    if conversion not in currencies:
        raise RequestError(f"The ledger has no currency {conversion} to convert to.")
    return conversion


def view_of(args: Mapping[str, str], ledger: FavaLedger, books: Books) -> View:
    """The view in a URL's arguments. Raises RequestError for a filter that Fava cannot read."""
    time, account, advanced = (args.get(name, "").strip() for name in ("time", "account", "filter"))
    try:
        period = _period(time, ledger) if time else None
        if advanced:
            AdvancedFilter(advanced)
    except FilterError as error:
        raise RequestError(f"Fava cannot read its filter. {error.message}") from error
    return View(period, account, advanced, _conversion(args.get("conversion", ""), ledger, books))
