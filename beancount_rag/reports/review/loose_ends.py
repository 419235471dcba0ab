"""What is left to close: flags, placeholders, unreconciled accounts and open findings."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from functools import partial

from beancount_rag.errors import StoreError
from beancount_rag.history.placeholders import is_placeholder
from beancount_rag.ledger import fava_filters
from beancount_rag.query import tree
from beancount_rag.query.evidence import Evidence
from beancount_rag.reports.periods import ends
from beancount_rag.reports.render.words import said
from beancount_rag.reports.report import Block, FavaLink, Figure, Note, Row, Section, Table
from beancount_rag.reports.runner import Runner
from beancount_rag.reports.unreconciled import COLUMNS, unreconciled_rows
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue
from beancount_rag.review.twins import open_findings
from beancount_rag.text.periods import ONE_DAY, Period
from beancount_rag.text.phrasing import listed

_MOST_FINDINGS = 8


def _counts(period: Period, runner: Runner) -> Iterator[Row]:
    books, (_, last) = runner.context.books, ends(period)

    def counted(label: str, source: str, days: Period, condition: tree.Expression) -> Row:
        return Row(label, [runner.figure(runner.query(source, days, condition, measure="count"))])

    yield counted("Flagged entries", "postings", Period(None, last), tree.Column("flagged"))
    if names := [name for name in sorted(books.legs_in) if is_placeholder(name, books)]:
        label = f"Entries of the period in {listed(names)}"
        yield counted(label, "postings", period, tree.named("account", names))
    # The balance on the next morning is the one at the period's end.
    failed = Period(None, last + ONE_DAY), tree.Column("failed")
    yield counted("Balance assertions that fail", "assertions", *failed)


def _findings(last: date, queue: Queue, runner: Runner) -> tuple[list[Row], list[Block]]:
    """Their count, and the worst of them."""
    books, view = runner.context.books, runner.view
    if queue.report() is None:
        return [], [Note("The books have not been audited, so there are no findings to list.")]
    places = Places(books.entries, books.errors)
    every = open_findings(queue, places, runner.context.today)
    found = [(f, places.entry_at(f.place)) for f in every if (f.date or last) <= last]
    if view.account or view.filter:
        passing = fava_filters.passing(books, view.account, view.filter)
        found = [(finding, entry) for finding, entry in found if id(entry) in passing]
    entries = tuple({id(entry): entry for _, entry in found if entry}.values())
    count = Figure(count=len(found), cite=partial(Evidence, directives=entries))
    rows = []
    for finding, entry in found[:_MOST_FINDINGS]:
        day = Figure(date=finding.date, cite=partial(Evidence, directives=(entry,) * bool(entry)))
        rows.append(Row(finding.place.summary or finding.kind, [day, finding.message]))
    title = "The worst findings" if len(found) > len(rows) else "Findings"
    table = Table(title, ["Entry", "Date", "Finding"], rows)
    return [Row("Open findings of the audit", [count])], [table] if rows else []


def loose_ends(period: Period, queue: Queue, runner: Runner) -> Section:
    """The section on what is left to close at the period's end."""
    last = min(ends(period)[1], runner.context.today)
    try:
        findings, more = _findings(last, queue, runner)
    except StoreError as error:
        findings, more = [], [Note(f"The audit's findings are not known. {error}")]
    accounts = [*unreconciled_rows(last, runner)]
    rows = [*_counts(period, runner), *findings]
    blocks: list[Block] = [Table("", [f"Up to {last}", "Open"], rows)]
    if accounts:
        blocks.append(Table("Unreconciled accounts", COLUMNS, accounts))
    else:
        blocks.append(Note("No bank, cash or card account has unreconciled entries."))
    links = FavaLink("Journal", "journal", period), FavaLink("Review", "extension/Review")
    return Section("to-close", "Left to close", [*blocks, *more], links)


def left_to_close(section: Section) -> str:
    """What that section holds, in a sentence."""
    counts, *tables = (block for block in section.blocks if isinstance(block, Table))
    found = [
        f"{row.label[0].lower()}{row.label[1:]} ({said(row.cells[0])})"
        for row in counts.rows
        if isinstance(row.cells[0], Figure) and row.cells[0].count
    ]
    found += [
        f"unreconciled accounts ({len(own.rows)})" for own in tables if own.columns == COLUMNS
    ]
    return f"Left to close: {listed(found, 6)}." if found else "Nothing was found left to close."
