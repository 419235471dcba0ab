"""Of very many entries or payees, the few that may be largest. Only those are summed exactly."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from beancount_rag.execution.recompute import matching_legs
from beancount_rag.execution.run import Run
from beancount_rag.ledger.legs import Legs
from beancount_rag.planning.plan import Select
from router.query import Cell, Condition, Key

#: Up to this many postings, every contender is summed exactly.
MANY = 1000
#: Far above the error of a sum of floats, as a share of all that is summed.
_SLACK = 1e-9


def _worth(legs: Legs, target: str | None, run: Run) -> NDArray[np.float64]:
    """Roughly what each posting adds to a figure's size in `target`."""
    sizes, currencies = legs.sizes, legs.currencies
    for code, currency in enumerate(currencies.names):
        own = np.flatnonzero(currencies.codes == code) if target not in (None, currency) else ()
        if target and len(own):
            days, places = np.unique(legs.columns.day[legs.ids[own]], return_inverse=True)
            # Through the run, which notes what was converted and what has no price.
            units = (Cell(None, date.fromordinal(day), currency, Decimal(1)) for day in days)
            rates = [float(run.value([unit], target).get(target, 0)) for unit in units]
            sizes[own] *= np.array(rates)[places]
    return sizes


def shortlisted(select: Select, group: str, count: int, target: str | None, run: Run) -> Select:
    """The selection, cut down to its `count` largest entries or payees and any that tie."""
    legs = matching_legs(select.query(), run.books)
    if len(legs) <= MANY or (target is None and len(legs.currencies.used()) > 1):
        return select
    keys, payees = legs.transaction_of, run.books.columns.payee
    usual = [run.spellings.get(name, name) for name in payees.names]
    if group == "payee":
        keys = np.unique(usual, return_inverse=True)[1][payees.codes[legs.ids]]
    worth = _worth(legs, target, run) * select.sign
    sums, present = np.bincount(keys, worth), np.bincount(keys) > 0
    nameless = payees.at(legs.ids).among({""} if group == "payee" else ())
    present[keys[nameless]] = False
    # Where having no payee is the ledger's habit, narrations are ranked in their place.
    unnamed = [run.books.transactions[i] for i in legs.where(nameless).transaction_ids.tolist()]
    if 2 * len(unnamed) >= len(legs.transaction_ids):
        return select
    # A narration that is a payee's name counts for that payee.
    if unnamed and not set(map(run.party, unnamed)).isdisjoint(usual):
        return select
    least = np.sort(sums[present])[-count:][0] - _SLACK * np.abs(worth).sum()
    kept = legs.where((present & (sums >= least))[keys])
    if nameless.any():
        run.note("Transactions without a payee are not ranked.")
    narrowed = Condition("transactions", frozenset[Key](kept.transaction_ids.tolist()))
    if group == "payee":
        narrowed = Condition("payees", frozenset[Key](payees.at(kept.ids).used()))
    return replace(select, conditions=(*select.conditions, narrowed))
