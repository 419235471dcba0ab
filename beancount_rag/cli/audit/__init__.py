"""The options and help of `beancount-rag audit`."""

from __future__ import annotations

from datetime import date
from pathlib import Path

import click

from beancount_rag.cli.options import day_option, model_options, mongo_option
from beancount_rag.cli.terminal import running
from beancount_rag.settings import Settings

_EPILOG = """\b
Checks are switched off or tuned, for all accounts or for some, in audit.toml in the store
(main.rag/ beside main.beancount, or under BEANCOUNT_RAG_STATE).

Exit status: 0 if no finding is open; 1 if some are (with --only-new, if some are new); 2 if it
could not run. Reminders do not count.
"""


@click.command(short_help="Look for what is probably wrong in a ledger.", epilog=_EPILOG)
@click.argument("ledger")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--html",
    metavar="FILE",
    help="Also write all that is open to FILE, as one page. With -, print the page instead.",
)
@click.option(
    "--review",
    metavar="FOLDER",
    help="Also write the review of the month that has ended to FOLDER, as review-YYYY-MM.html.",
)
@click.option(
    "--only-new",
    is_flag=True,
    help="Report only what the previous audit did not, and print no text if that is nothing.",
)
@click.option(
    "--statements",
    metavar="FOLDER",
    help="Also reconcile the statements in FOLDER.  [default: statements in audit.toml]",
)
@day_option("--today", purpose="The day by which things are overdue.  [default: today]")
@day_option(
    "--accept-before",
    purpose="Put aside the findings on earlier entries, in later audits too.",
)
@model_options("Queue an entry whose IsUse is lower. 5 finds more, and more that is fine.")
@mongo_option
def audit(
    *,
    ledger: str,
    as_json: bool,
    html: str | None,
    review: str | None,
    only_new: bool,
    statements: str | None,
    today: date | None,
    accept_before: date | None,
    min_use: int,
    encoder: str | None,
    gpu: bool,
) -> None:
    """Audit the Beancount file LEDGER, and queue what is probably wrong for review.

    It looks for duplicates, wrong categories, slipped decimals, reversed signs, wrong years,
    misspelt payees, recurring payments that are missing or dearer, placeholders, flags, errors,
    failing assertions, missing documents and changes to reconciled history. The ledger is never
    changed: fixes are applied in Fava or with `beancount-rag review`.

    \b
      beancount-rag audit main.beancount
      beancount-rag audit main.beancount --accept-before 2025-01-01
    \b
    Every night from cron, which mails whatever is printed:
      30 3 * * *  beancount-rag audit ~/books/main.beancount --only-new
    """
    if as_json and html == "-":
        raise click.UsageError("--html - cannot be used with --json.")
    with running() as output:
        from beancount_rag.cli.audit.run import AuditRun

        work = AuditRun(Path(ledger).expanduser(), today or date.today(), output)
        page = None if html in (None, "-") else work.checked_target(Path(str(html)).expanduser())
        folder = Path(statements).expanduser() if statements else None
        monthly = work.checked_review(Path(review).expanduser()) if review else None
        settings = Settings(min_use=min_use, encoder=encoder, gpu=gpu)
        work.run(settings, accept_before, folder)
        form = "json" if as_json else "html" if html == "-" else "text"
        has_findings = work.tell(form, only_new=only_new)
        if page:
            work.write_page(page)
        if monthly:
            work.write_review(monthly, settings, announce=form == "text")
    if has_findings:
        raise SystemExit(1)
