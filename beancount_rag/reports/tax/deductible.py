"""Totals of what the owner calls deductible, and the entries among them without a receipt."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from beancount.core import data

from beancount_rag.errors import ReportError
from beancount_rag.history.taught import Taught
from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.comparing import account_pattern
from beancount_rag.query.names import known_names
from beancount_rag.query.tree import Expression
from beancount_rag.reports.report import Block, Note, Row, Section, Table
from beancount_rag.reports.runner import Runner
from beancount_rag.reports.tax.flows import Flows
from beancount_rag.text.phrasing import listed
from beancount_rag.text.spellings import nearest

_WORD = "deductible"
_SAYS_SO = re.compile(r"(?:tax[-_]?)?deduct[ia]ble", re.I)
_HOW = (
    "Nothing is marked as deductible. Name accounts or #tags for this report, or teach the alias"
    " “deductible” once."
)
_COLUMNS = {"accounts": "account", "tags": "tag", "payees": "payee"}
#: Pairs of a column and a name in it.
Marks = list[tuple[str, str]]


def _given(name: str, books: Books) -> tuple[str, str]:
    if name.startswith("#"):
        column, name, known = "tag", name[1:], known_names("tag", books)
        is_known = name.casefold() in map(str.casefold, known)
    else:
        column, known = "account", known_names("account", books)
        is_known = any(map(account_pattern([name]).fullmatch, known))
    if not is_known:
        hint = f" The nearest is {nearest(name, known)}." if known else ""
        raise ReportError(f"The ledger has no {column} {name[:80]}.{hint}")
    return column, name


def _in_the_ledger(books: Books) -> Marks:
    """Accounts and tags that are named so, and accounts opened with `deductible: TRUE`."""
    accounts = known_names("account", books)
    named = {name for name in accounts if _SAYS_SO.fullmatch(name.rpartition(":")[2])}
    for entry in books.of_type(data.Open):
        values = (value for key, value in entry.meta.items() if _SAYS_SO.fullmatch(key))
        named |= {entry.account for value in values if str(value).casefold() in ("true", "yes")}
    tags = filter(_SAYS_SO.fullmatch, known_names("tag", books))
    return [*(("account", name) for name in sorted(named)), *(("tag", t) for t in sorted(tags))]


def _marks(given: Sequence[str], taught: Taught, runner: Runner) -> Marks:
    books = runner.context.books
    if given:
        return [_given(name, books) for name in given]
    alias, found = taught.alias(_WORD), _in_the_ledger(books)
    for column, name in ((_COLUMNS[alias.source], name) for name in alias.names) if alias else ():
        if column == "account" and name not in known_names(column, books):
            runner.doubt(f"The alias “{_WORD}” names {name}, which the ledger does not have.")
        else:
            found.append((column, name))
    return found


def _without_receipts(chosen: Expression, flows: Flows, runner: Runner) -> Iterator[Block]:
    """A refund needs none."""
    lacking = chosen, tree.Not(tree.Column("documented"))
    sums = runner.breakdown(flows.query("spending", *lacking, by=["date", "party", "account"]))
    rows = [
        Row(party or "(no description)", [str(day), account, own])
        for (day, party, account), own in sums.items()
        if max((own.amounts or {}).values()) > 0
    ]
    if rows:
        yield Table("Without a receipt", ["Party", "Date", "Account", "Amount"], rows)
    else:
        yield Note("Each of these entries has a receipt.")


def deductible(given: Sequence[str], taught: Taught, flows: Flows, runner: Runner) -> Section:
    """The section on what is `given` as deductible, or else taught or marked so."""
    if not (marks := [*dict.fromkeys(_marks(given, taught, runner))]):
        return Section("deductible", "Deductible", [Note(_HOW)])
    names = [f"#{name}" if column == "tag" else name for column, name in marks]
    conditions = [tree.named(column, [name]) for column, name in marks]
    chosen = tree.any_of(conditions)
    blocks: list[Block] = [Note(f"You call these deductible: {listed(names, 12)}.")]
    books = runner.context.books
    for column, name in marks:
        if column == "account" and books.root(name) != "expenses":
            runner.doubt(f"{name} is no expense account, so it is not in the deductible totals.")
    if tables := [*flows.by_account("", "spending", chosen)]:
        blocks += tables
        if marks[1:]:
            sums = (runner.figure(flows.query("spending", own)) for own in conditions)
            rows = [Row(name, [own]) for name, own in zip(names, sums, strict=True)]
            blocks.append(Table("By what you named, which may overlap", ["Name", "Amount"], rows))
        blocks += _without_receipts(chosen, flows, runner)
    else:
        blocks.append(Note("Nothing was spent on them."))
    return Section("deductible", "Deductible", blocks)
