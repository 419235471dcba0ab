"""Income or spending as a tree of accounts, with a figure for each period at every level."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from beancount.core.account import parents, root

from beancount_rag.ask.link.tax_years import year_of
from beancount_rag.query import tree
from beancount_rag.query.narrowing import has_value
from beancount_rag.query.tree import Expression
from beancount_rag.reports.report import Figure, Row
from beancount_rag.reports.runner import Breakdown, Runner

#: So many rows of one side fit half a page.
_MOST_ROWS = 32
#: A query for a column, given the keys to group by, and whether it is a change.
Column = tuple[Callable[[Sequence[Expression]], Expression], bool]


@dataclass(frozen=True)
class Category:
    """An account with all below it, or the postings of a parent account itself."""

    account: str
    label: str
    depth: int
    #: Selects its postings.
    condition: Expression
    #: One for each column.
    figures: Sequence[Figure]
    is_leaf: bool

    @property
    def row(self) -> Row:
        """Its row in a table."""
        return Row(self.label, self.figures, self.depth, account=self.account)


def _level(depth: int) -> Expression:
    return tree.Call("level", (tree.Column("account"), tree.Number(Decimal(depth))))


def _without_year(account: str) -> str:
    """Accounts for each tax year cannot be held against each other, but their parent can."""
    names = (name for name in parents(account) if ":" in name and year_of(name) is None)
    return next(names, account)


def _shown(used: Sequence[str], depth: int | None) -> set[str]:
    """The accounts at which the tree ends."""
    if depth is not None:
        return {root(depth, name) for name in used}
    whole = {_without_year(name) for name in used if year_of(name) is not None}
    names = {next((p for p in reversed([*parents(n)]) if p in whole), n) for n in used}
    deepest = max((name.count(":") + 1 for name in names), default=2)
    cuts = ({root(own, name) for name in names} for own in range(deepest, 2, -1))
    return next((cut for cut in cuts if len(cut) <= _MOST_ROWS), {root(2, n) for n in names})


def categories(
    columns: Sequence[Column], runner: Runner, depth: int | None = None
) -> list[Category]:
    """The rows of the tree: parents before children, the largest first, and no root."""
    by_account = [runner.breakdown(query([tree.Column("account")])) for query, _ in columns]
    used = {name for own in by_account for (name,), figure in own.items() if not figure.is_zero}
    ends = _shown(sorted(used), depth)
    children: dict[str, set[str]] = defaultdict(set)
    for name in {parent for end in ends for parent in parents(end) if ":" in parent}:
        children[name.rpartition(":")[0]].add(name)
    levels: dict[int, list[Breakdown]] = {}

    def figures(account: str, level: int) -> list[Figure]:
        if level not in levels:
            keys = [_level(level)]
            levels[level] = [runner.breakdown(q(keys), is_change=c) for q, c in columns]
        return [own[account,] for own in levels[level]]

    def chain_end(name: str) -> str:
        """A chain of only children is one row."""
        while len(children.get(name, ())) == 1 and name not in ends:
            (name,) = children[name]
        return name

    def below(parent: str, shown_as: str, indent: int) -> Iterator[Category]:
        level = parent.count(":") + 2
        names = sorted([*children.get(parent, ()), *({parent} & ends)])
        names.sort(key=lambda name: [-abs(runner.size(f)) for f in figures(name, level)])
        for name in names:
            end, own = chain_end(name), has_value(_level(level), name)
            if name == parent:
                label = f"{parent.partition(':')[2]} itself"
                yield Category(name, label, indent, own, figures(name, level), is_leaf=True)
                continue
            label, is_leaf = end.removeprefix(f"{shown_as}:"), end not in children
            yield Category(end, label, indent, own, figures(name, level), is_leaf)
            if not is_leaf:
                yield from below(end, end, indent + 1)

    found: list[Category] = []
    for top in sorted(name for name in children if ":" not in name):
        # A level that all accounts share would only repeat the total.
        found += below(shared if (shared := chain_end(top)) in children else top, top, 1)
    return found
