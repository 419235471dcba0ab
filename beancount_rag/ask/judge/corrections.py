"""A query with the user's own accounts or period in place of those that it has."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

from beancount_rag.ask.correction import Correction
from beancount_rag.ask.link.lookup import Lookup
from beancount_rag.ask.link.place import Place
from beancount_rag.ask.link.sides import on_its_side
from beancount_rag.ask.parse.leaves import subject_of
from beancount_rag.errors import CorrectionError
from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.intervals import INTERVALS, when_of
from beancount_rag.query.parts import leading_conditions, selecting, selections, with_selections
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.sources.columns import STATED_WITHIN
from beancount_rag.query.tree import Expression, Query
from beancount_rag.text.periods import Period

#: The columns on which a query repeats its period.
_DATED = ("covers", "due", "repriced")


def _known_account(name: str, books: Books) -> str:
    """As the ledger spells it, which may be with its accents in another Unicode form."""
    for form in ("NFC", "NFD"):
        for spelling in (name, unicodedata.normalize(form, name)):
            if books.with_children([spelling]):
                return spelling
    raise CorrectionError(f"The ledger has no account {name}.")


def _replaced(query: Query) -> list[Expression]:
    """The conditions that name accounts, or else the topic that was searched for."""
    conditions = leading_conditions(query)[0]
    subjects = {*map(subject_of, conditions)}
    subject = "account" if "account" in subjects else "text"
    general = [c for c in conditions if tree.names_in(c, "role") or tree.names_in(c, "root")]
    return [*general, *(condition for condition in conditions if subject_of(condition) == subject)]


def _with_accounts(node: Expression, names: Sequence[str], lookup: Lookup) -> Expression:
    accounts = tree.named("account", [_known_account(name, lookup.books) for name in names])
    roots = lookup.roots(accounts)
    main = min(
        selections(node),
        key=lambda side: roots.isdisjoint(Place(str(side.source), "").roots),
        default=None,
    )
    if (
        main is None
        or main.source not in SOURCES
        or "account" not in SOURCES[str(main.source)].fields
    ):
        raise CorrectionError("This query is not about accounts, so it cannot be given others.")
    replaced, is_share = _replaced(main), isinstance(node, tree.Call) and node.function == "share"

    def change(query: Query) -> Query:
        conditions, steps = leading_conditions(query)
        # A side with a topic of its own keeps it, and so does the whole of a share.
        is_alike = (query.source, _replaced(query)) == (main.source, replaced)
        if not is_alike or (is_share and query != main):
            return query
        own = (accounts, *(condition for condition in conditions if condition not in replaced))
        side = on_its_side(str(query.source), own, lookup)
        return selecting(side.source, query.period, [*side.conditions], *steps)

    return with_selections(node, change)


def _dated(query: Query, period: Period) -> Query:
    """In another period, without the conditions that picked days out of the old one."""
    (conditions, steps), whole, kept = leading_conditions(query), period, list[Expression]()
    for condition in conditions:
        column = getattr(getattr(condition, "left", None), "name", None)
        if (
            isinstance(condition, tree.Comparison)
            and condition.operator == "in"
            and column in _DATED
        ):
            kept.append(tree.Comparison("in", condition.left, when_of(period)))
            if column == "covers" and period.first and period.last:
                whole = Period(period.first - STATED_WITHIN, period.last + STATED_WITHIN)
        elif column not in ("date", *INTERVALS):
            kept.append(condition)
    return selecting(str(query.source), when_of(whole), kept, *steps)


def _with_period(node: Expression, period: Period) -> Expression:
    """A side in another period keeps it, unless it would then be held against itself."""
    if period.first and period.last and period.first > period.last:
        raise CorrectionError(f"The period ends on {period.last}, before it begins.")
    if (main := next(selections(node), None)) is None:
        raise CorrectionError("This query selects nothing, so it cannot be given a period.")

    def change(query: Query) -> Query:
        if query.period == main.period:
            return _dated(query, period)
        return _dated(query, period.earlier()) if query.period == when_of(period) else query

    return with_selections(node, change)


def corrected(query: Expression, correction: Correction, lookup: Lookup) -> Expression:
    """The query as corrected. Raises CorrectionError if it cannot take the correction."""
    if correction.accounts:
        query = _with_accounts(query, correction.accounts, lookup)
    return _with_period(query, correction.period) if correction.period else query
