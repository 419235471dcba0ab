"""Ledgers that keep an account for each tax year, such as `Expenses:Taxes:Y2024:Federal`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from string import digits

from beancount.core.account import leaf

from beancount_rag.ask.link.lookup import Lookup, accounts_in
from beancount_rag.query import tree
from beancount_rag.query.intervals import resolved
from beancount_rag.query.parts import leading_conditions, selecting

_YEAR = re.compile(r"(?<=:)(?:[TF]?Y-?)?((?:19|20)\d\d)(?=:|$)")


def year_of(account: str) -> int | None:
    """The year in its name."""
    return int(found[1]) if (found := _YEAR.search(account)) else None


def yearless(accounts: Iterable[str]) -> set[str]:
    """The accounts, with those that differ only in their year as one."""
    return {_YEAR.sub("", account) for account in accounts}


def unnumbered_leaf(account: str) -> str:
    """The last part of its name, without a year or a number at the end."""
    return (leaf(account) or "").rstrip(digits)


def of_other_years(accounts: Iterable[str], phrase: str) -> list[bool]:
    """For each account, whether it is of another year than the one that a phrase names."""
    named = re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", phrase)
    years = (_YEAR.search(account) if named else None for account in accounts)
    return [year is not None and year[1] not in named for year in years]


def by_its_accounts(query: tree.Query, lookup: Lookup) -> tree.Query | None:
    """A query of one year, with that year's accounts in place of its days, if they differ."""
    if not isinstance(query.period, tree.When) or query.source not in ("spending", "paid"):
        return None
    books, (conditions, steps) = lookup.books, leading_conditions(query)
    period = resolved(query.period, lookup.context.today, books.fiscal_year_end).period
    if not (period.first and period.last and 364 <= (period.last - period.first).days <= 365):
        return None
    for condition in conditions:
        used = accounts_in(condition, books) & books.legs_in.keys()
        years = {name: year for name in used if (year := year_of(name))}
        own = [name for name, year in years.items() if year == period.last.year]
        if own and len(years) == len(used):
            named = tree.named("account", books.abridged(own))
            changed = [named if one is condition else one for one in conditions]
            source = str(query.source)
            by_days = lookup.rows(selecting(source, query.period, conditions)).legs
            by_name = lookup.legs(changed, source)
            if by_days is None or by_days.ids.tolist() != by_name.ids.tolist():
                return selecting(source, None, changed, *steps)
    return None
