"""What the commands of `beancount-rag report` have in common."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any

import click

from beancount_rag.cli.options import (
    Command,
    all_options,
    mongo_uri_option,
    today_option,
)
from beancount_rag.cli.terminal import running
from beancount_rag.settings import Settings

_OPTIONS = (
    click.argument("ledger"),
    click.option(
        "--section", "sections", multiple=True, metavar="KEY", help="Only this one. Repeatable."
    ),
    click.option("--currency", metavar="NAME", help="State money in this, or as booked: units."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
    click.option("--csv", "as_csv", is_flag=True, help="Print the tables as CSV."),
    click.option("--html", metavar="FILE", help="Write one page to FILE. With -, print it."),
    click.option(
        "--entries",
        type=click.IntRange(0, 1000),
        default=10,
        show_default=True,
        metavar="N",
        help="Entries to list for each figure, in JSON and HTML.",
    ),
    today_option,
    click.option("--encoder", metavar="FOLDER", help="A folder that holds the language model."),
    mongo_uri_option,
)


def report_options(command: Command) -> Command:
    """Gives a command the ledger and the options that `show` takes."""
    return all_options(*_OPTIONS)(command)


def show(
    request: dict[str, Any],
    *,
    ledger: str,
    sections: tuple[str, ...],
    currency: str | None,
    as_json: bool,
    as_csv: bool,
    html: str | None,
    entries: int,
    today: date | None,
    **tuning: Any,
) -> None:
    """Makes the report that the JSON form of a request asks for, and prints or writes it."""
    if as_json + as_csv + (html is not None) > 1:
        raise click.UsageError("Give only one of --json, --csv and --html.")
    with running() as output:
        from beancount_rag.reports.request import read_request

        asked = read_request(request | {"sections": sections})
        from beancount_rag.cli.report.run import ReportRun

        work = ReportRun(Path(ledger).expanduser().absolute(), output)
        page = None if html in (None, "-") else work.checked_target(Path(str(html)).expanduser())
        report = work.make(asked, today or date.today(), currency, Settings(**tuning))
        if page:
            work.write_page(report, page, entries)
        else:
            form = "json" if as_json else "csv" if as_csv else "html" if html else "text"
            work.tell(report, form, entries)
