"""The report of what is unreconciled: the entries since each account's last balance assertion."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date

from beancount_rag.errors import ReportError
from beancount_rag.history.unreconciled import unreconciled
from beancount_rag.query import tree
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.parts import exactly
from beancount_rag.reports.report import Figure, Headline, Report, Row, Section, Table
from beancount_rag.reports.request import UnreconciledRequest
from beancount_rag.reports.runner import Runner, chosen_sections
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import counted, listed

COLUMNS = ("Account", "Balance last asserted", "Entries since")


def unreconciled_rows(last: date, runner: Runner, named: Collection[str] = ()) -> Iterator[Row]:
    """A row for each `named` account, or else for each that gets statements.

    An assertion after the period's end vouches for the period too.
    """
    context = runner.context
    for one in unreconciled(context.books, context.today):
        role, since = context.roles.get(one.account), one.assertion and one.assertion.date
        # Nobody sends a statement of what a client owes, or of the hours of leave.
        is_card = not role and context.books.root(one.account) == "liabilities"
        has_statements = since or one.failing or role == "cash" or is_card
        legs = [leg for leg in one.legs if leg.date <= last]
        is_spent = not one.balance and legs and (last - one.legs[-1].date).days > 92
        is_usual = has_statements and not is_spent and context.books.is_money(one.currency)
        if legs and (one.account in named if named else is_usual):
            own = [exactly([one.account])]
            if len(context.books.legs_in[one.account].currencies.used()) > 1:
                own.append(tree.named("commodity", [one.currency]))
            query = runner.query("postings", Period(since, last), *own, measure="count")
            if (count := runner.figure(query)).count:
                name = f"{one.account} ({one.currency})" if own[1:] else one.account
                yield Row(name, [str(since or "never"), count], account=one.account)


def _summary(rows: list[Row], entries: int, subject: str) -> str:
    if not rows:
        return f"No entry of {subject} comes after its last balance assertion that passes."
    said = "1 entry is" if entries == 1 else f"{entries:,} entries are"
    names = listed([row.label for row in rows], 3)
    where = f"{counted(len(rows), 'account')}: {names}" if rows[1:] else names
    return f"{said} covered by no balance assertion that passes, in {where}."


def unreconciled_report(request: UnreconciledRequest, runner: Runner) -> Report:
    """The report. Raises ReportError for an account that the ledger does not have."""
    chosen_sections(request, ["accounts"])
    books, today = runner.context.books, runner.context.today
    for name in request.accounts:
        if not books.with_children([name]):
            raise ReportError(f"The ledger has no account {name[:80]}.")
    rows = [*unreconciled_rows(today, runner, books.with_children(request.accounts))]
    figures = (cell for row in rows for cell in row.cells if isinstance(cell, Figure))
    evidence = Evidence.together(figure.cite() for figure in figures)
    count = evidence.count(books)
    summary = _summary(rows, count, listed(request.accounts) or "a bank, cash or card account")
    section = Section("accounts", "Accounts", [Table("", COLUMNS, rows)] * bool(rows))
    report = runner.report(request, "What is unreconciled", Period(None, today), summary, [section])
    return replace(report, headline=Headline(Figure(count=count, cite=lambda: evidence)))
