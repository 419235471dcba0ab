"""The work of `beancount-rag audit`: running it, and telling what is open."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from beancount_rag.audit.web_page import page
from beancount_rag.cli import item_output, page_files
from beancount_rag.cli.audit import known_ids
from beancount_rag.cli.bars import progress_bars
from beancount_rag.cli.terminal import Output, printable, warn
from beancount_rag.ledger import files
from beancount_rag.reflection import Json
from beancount_rag.review.finding import Finding, Reminder
from beancount_rag.review.item_json import item_json
from beancount_rag.review.items import Item, listing
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue
from beancount_rag.review.session import ReviewSession
from beancount_rag.settings import Settings
from beancount_rag.text.periods import period_of
from beancount_rag.text.phrasing import counted


class AuditRun:
    """One audit from the command line. `run` comes before anything that tells of it."""

    def __init__(self, ledger: Path, today: date, output: Output) -> None:
        self._queue, self._today, self._output = Queue(ledger), today, output
        with progress_bars() as bars:
            bars("Reading the ledger", 0, None)
            self._loaded = files.load(ledger)

    def checked_target(self, file: Path) -> Path:
        """Checks a page's file. Do it first: after the audit nothing is new any more."""
        return page_files.checked_target(file, self._loaded.stamps)

    def checked_review(self, folder: Path) -> Path:
        """The file for last month's review."""
        month = period_of(self._today, "month").earlier()
        return self.checked_target(folder / f"review-{month.first:%Y-%m}.html")

    def run(self, settings: Settings, accept_before: date | None, statements: Path | None) -> None:
        """Reconciles the folder of statements, audits the ledger, and notes what is new."""
        books = self._loaded.books
        self._is_first = self._queue.report() is None
        if accept_before:
            ReviewSession(self._queue).accept_before(accept_before)
        known = known_ids.begin(self._queue)
        with progress_bars() as bars:
            bars("Starting", 0, None)
            from beancount_rag.audit.run import audit_ledger
            from beancount_rag.reconciling.folder import reconcile_folder

            ledger, today = self._queue.ledger, self._today
            own = reconcile_folder(ledger, self._loaded, today, settings, bars, statements)
            self._report = audit_ledger(ledger, books, today, settings, bars, notes=own.notes)
        self._statements, self._ids = own, {*self._report.ids, *own.ids}
        self._new = {*self._report.new, *set(self._report.ids).difference(known), *own.new}
        self._found = listing(self._queue, Places(books.entries, books.errors), self._today)
        for fault in self._found.faults:
            warn(fault)

    def _items(self, *, only_new: bool) -> tuple[list[Item], list[Item]]:
        wanted = self._new if only_new else self._ids
        found = self._found
        findings, reminders = (
            [i for i in g if i.id in wanted] for g in (found.open, found.reminders)
        )
        return findings, reminders

    def _page(self, findings: Sequence[Item], reminders: Sequence[Item]) -> str:
        return page(
            self._queue.ledger,
            self._report,
            [item.subject for item in findings if isinstance(item.subject, Finding)],
            [item.subject for item in reminders if isinstance(item.subject, Reminder)],
        )

    def _record(self, findings: Sequence[Item], reminders: Sequence[Item]) -> Json:
        def record(item: Item) -> Json:
            about, fields = item.subject, item_json(item, self._found)
            if isinstance(about, Finding):
                fields["is_sup"] = about.is_sup
            elif isinstance(about, Reminder):
                fields = {name: fields[name] for name in ("id", "kind", "message")}
                fields["account"] = about.account
                fields["filename"] = about.place and about.place.filename
                fields["lineno"] = about.place and about.place.lineno
            elif row := self._statements.rows.get(item.id):
                fields |= {"filename": row[0], "lineno": row[1], "related": []}
            return fields | {"new": item.id in self._new}

        return {
            "findings": list(map(record, findings)),
            "reminders": list(map(record, reminders)),
            "notes": list(self._report.notes),
        }

    def _lines(
        self, findings: Sequence[Item], reminders: Sequence[Item], new: str
    ) -> Iterator[str]:
        for item in findings:
            yield from (*item_output.brief(item, self._found), "")
        if reminders:
            yield from ("Reminders:", *(f"  {printable(item.message)}" for item in reminders), "")
        yield from (f"Note: {printable(note)}" for note in self._report.notes)
        size = counted(len(self._loaded.books.transactions), "transaction")
        count = counted(len(findings), f"{new}finding") if findings else f"No {new}findings"
        aside = len(self._ids) - sum(map(len, self._items(only_new=False)))
        yield f"{count} in {size}" + (f"; {aside:,} set aside." if aside else ".")
        if findings:
            yield "Go through them in Fava, or with `beancount-rag review LEDGER walk`."
        if self._is_first and len(findings) > 10:
            yield "To leave old books as they are, add --accept-before YYYY-MM-DD."

    def tell(self, form: str, *, only_new: bool) -> bool:
        """Prints what is open, and returns whether there were findings among it."""
        findings, reminders = self._items(only_new=only_new)
        if form == "json":
            self._output.write_json(self._record(findings, reminders))
        elif only_new and not (findings or reminders or self._statements.news):
            pass
        elif form == "html":
            self._output.write(self._page(findings, reminders))
        else:
            self._output.write_lines(self._lines(findings, reminders, "new " * only_new))
        known_ids.end(self._queue)
        return bool(findings)

    def write_page(self, file: Path) -> None:
        """Writes all open findings and reminders as an HTML page."""
        page_files.write_page(file, self._page(*self._items(only_new=False)))

    def write_review(self, file: Path, settings: Settings, *, announce: bool) -> None:
        """Writes last month's review anew, since its last entries are booked late."""
        from beancount_rag.cli.report.run import ReportRun
        from beancount_rag.reports.request import ReviewRequest

        is_new, work = not file.exists(), ReportRun(self._queue.ledger, self._output, self._loaded)
        report = work.make(ReviewRequest(period="last month"), self._today, None, settings)
        work.write_page(report, file)
        if is_new and announce:
            self._output.write(printable(f"{report.title} is in {file}. {report.summary}") + "\n")
