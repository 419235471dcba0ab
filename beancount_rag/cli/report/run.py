"""The work of `beancount-rag report`."""

from __future__ import annotations

from datetime import date
from pathlib import Path

from beancount_rag.assistant import build_snapshot
from beancount_rag.cli import page_files
from beancount_rag.cli.bars import progress_bars
from beancount_rag.cli.terminal import Output, printable
from beancount_rag.ledger import files
from beancount_rag.query.view import View
from beancount_rag.reports.making import make_report
from beancount_rag.reports.render.csv_form import to_csv
from beancount_rag.reports.render.html import ENTRIES_SHOWN, to_page
from beancount_rag.reports.render.json_form import to_json
from beancount_rag.reports.render.text import to_lines
from beancount_rag.reports.report import Report
from beancount_rag.reports.request import ReportRequest
from beancount_rag.review.queue import Queue
from beancount_rag.settings import Settings


class ReportRun:
    """Makes one report of a ledger, and prints or writes it."""

    def __init__(self, ledger: Path, output: Output, loaded: files.Loaded | None = None) -> None:
        self._ledger, self._output = ledger, output
        with progress_bars() as bars:
            bars("Reading the ledger", 0, None)
            self._loaded = loaded or files.load(ledger)

    def checked_target(self, file: Path) -> Path:
        """The file, if a page may be written to it."""
        return page_files.checked_target(file, self._loaded.stamps)

    def make(
        self, request: ReportRequest, today: date, currency: str | None, settings: Settings
    ) -> Report:
        """The report that a request asks for, in `currency` if one is given."""
        with progress_bars() as bars:
            bars("Starting", 0, None)
            # The models only tell the accounts' roles, so no entry's text is embedded.
            snapshot = build_snapshot(self._loaded.books, settings, bars, most=0)
        return make_report(request, snapshot, Queue(self._ledger), today, View(conversion=currency))

    def write_page(self, report: Report, file: Path, entries: int = ENTRIES_SHOWN) -> None:
        """Writes the report as one HTML file."""
        page_files.write_page(file, to_page(report, entries))

    def tell(self, report: Report, form: str, entries: int) -> None:
        """Prints the report as text, JSON, CSV or HTML."""
        output = self._output
        if form == "json":
            output.write_json(to_json(report, entries))
        elif form == "text":
            output.write_lines(map(printable, to_lines(report)))
        else:
            text = to_csv(report) if form == "csv" else to_page(report, entries)
            safe = (f"{printable(line)}\n" for line in text.splitlines())
            output.write("".join(safe) if output.is_terminal else text)
