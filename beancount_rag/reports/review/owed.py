"""Who owes what at the period's end, by age."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

from beancount.core.account import leaf

from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.tree import Expression
from beancount_rag.reports.periods import day_of, ends
from beancount_rag.reports.report import Cell, Figure, Row, Section, Table
from beancount_rag.reports.runner import Runner, minus
from beancount_rag.text.periods import Period
from beancount_rag.text.words import terms

_MOST_PARTIES = 20
_UNPAID = tree.Column("unpaid")


def _days(column: str, operator: tree.Operator, count: int) -> Expression:
    return tree.Comparison(operator, tree.Column(column), tree.Number(Decimal(count)))


_AGES = {
    "Up to 30 days": [_days("age", "<=", 30)],
    "31 to 60": [_days("age", ">", 30), _days("age", "<=", 60)],
    "61 to 90": [_days("age", ">", 60), _days("age", "<=", 90)],
    "Over 90": [_days("age", ">", 90)],
}


def _blanked(figures: Sequence[Figure]) -> list[Cell]:
    return [None if figure.is_zero else figure for figure in figures]


def _names_a_payee(account: str, books: Books) -> bool:
    """Whether the last part of its name is in that of one of its own payees."""
    words, payees = (
        {*terms(leaf(account) or "")},
        books.columns.payee.at(books.legs_in[account].ids),
    )
    return any(words.issubset(terms(payee)) for payee in payees.used())


class _Side:
    """Receivables or payables. An account's total is its balance, whatever the invoices say."""

    def __init__(self, role: str, day: Period, runner: Runner) -> None:
        self._day, self._runner = day, runner
        root, self._held = (
            ("assets", "balances") if role == "receivable" else ("liabilities", "debts")
        )
        roles = tree.named("role", ["receivable", "payable"])
        self._own = tree.named("root", [root]), roles

    def _open(self, by: Sequence[str], *conditions: Expression) -> Expression:
        every = (*self._own, _UNPAID, *conditions)
        return self._runner.query("invoices", self._day, *every, of="outstanding", by=by)

    def columns(self, *by: str) -> dict[str, Expression]:
        balance = self._runner.query(self._held, self._day, *self._own, by=by)
        return {name: self._open(by, *ages) for name, ages in _AGES.items()} | {
            "Paid ahead": minus(balance, self._open(by)),
            "Total": self._open(by) if "party" in by else balance,
            "Of it overdue": self._open(by, _days("days_late", ">", 0)),
        }

    def tables(self, title: str, parties: Collection[str]) -> Iterator[Table]:
        runner, of_accounts = self._runner, self.columns("account")
        balances = runner.breakdown(of_accounts["Total"])
        accounts = [key for key, figure in balances.items() if not figure.is_zero]
        if not accounts:
            return
        columns = {name: runner.breakdown(query) for name, query in of_accounts.items()}
        names = [
            name
            for name, own in columns.items()
            if name in _AGES or any(not own[key].is_zero for key in accounts)
        ]
        of_parties = self.columns("account", "party")
        by_party = {n: runner.breakdown(of_parties[n]) for n in names if n != "Paid ahead"}
        rows = []
        for key in accounts:
            rows.append(Row(key[0], _blanked([columns[n][key] for n in names]), account=key[0]))
            # In a member's own account the payees are the shops that the member paid.
            is_shared = key[0] not in parties and not _names_a_payee(key[0], runner.context.books)
            own = [pair for pair in by_party["Total"] if pair[:1] == key and is_shared]
            own.sort(key=lambda pair: -runner.size(by_party["Total"][pair]))
            if len(own) > _MOST_PARTIES:
                runner.note(f"Only the {_MOST_PARTIES} largest parties of {key[0]} are listed.")
            for pair in own[:_MOST_PARTIES]:
                figures = [by_party[n][pair] if n in by_party else Figure() for n in names]
                rows.append(Row(pair[1] or "(no description)", _blanked(figures), 1))
        if accounts[1:]:
            totals = [runner.figure(query) for n, query in self.columns().items() if n in names]
            rows.append(Row("All", _blanked(totals), is_total=True))
        runner.note("Ages count from an invoice's date. Unlinked payments settle the oldest first.")
        yield Table(title, ["Account", *names], rows)


def _other_debts(day: Period, runner: Runner) -> Iterator[Table]:
    others = tree.Not(tree.named("role", ["receivable", "payable"]))
    debts = runner.breakdown(runner.query("debts", day, others, by=["account"]))
    rows = [Row(name, [own], account=name) for (name,), own in debts.items() if not own.is_zero]
    if rows[1:]:
        rows.append(Row("All", [debts.total], is_total=True))
    if rows:
        yield Table("Cards, loans and other debts", ["Account", "Owed"], rows)


def owed(period: Period, parties: Collection[str], runner: Runner) -> Section:
    """`parties` are the accounts that each stand for one client or member."""
    day = day_of(min(ends(period)[1], runner.context.today))
    tables = [
        *_Side("receivable", day, runner).tables("Owed to you", parties),
        *_Side("payable", day, runner).tables("Owed by you", parties),
        *_other_debts(day, runner),
    ]
    return Section("owed", f"Who owes what on {day.last}", tables)
