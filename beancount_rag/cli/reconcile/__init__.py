"""The options and help of `beancount-rag reconcile`."""

from __future__ import annotations

from datetime import date
from pathlib import Path

import click

from beancount_rag.cli.options import day_option, model_options, mongo_option
from beancount_rag.cli.terminal import running
from beancount_rag.settings import Settings

_EPILOG = """\b
The statement's layout is worked out, shown, and remembered for the account. Where it cannot be
told, a question names the option that answers it. A statement has at most 20 MB and 200,000 rows.

Exit status: 0 if the account is reconciled; 1 if there are differences; 2 if it could not run.
"""


@click.command(short_help="Compare an account with its bank's statement.", epilog=_EPILOG)
@click.argument("ledger")
@click.option("--account", metavar="NAME", help="[default: the one that has the statement's rows]")
@click.option("--statement", metavar="FILE", help="CSV, OFX or CAMT.053. With -, standard input.")
@click.option("--balance", metavar="NUMBER", help="The bank's closing balance.")
@day_option("--date", "day", purpose="Without a statement, the day at whose end --balance holds.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--drafts", is_flag=True, help="Also print a drafted entry for each missing row.")
@click.option("--queue", is_flag=True, help="Queue the drafts and the fixes for review.")
@click.option(
    "--write",
    is_flag=True,
    help="Add the sure drafts to the ledger, and queue the rest. If all then agrees, add the"
    " balance assertion.",
)
@click.option("--importer", metavar="FILE", help="A Python file with your beangulp importers.")
@click.option("--no-importer", is_flag=True, help="Do not try those of Fava's import-config.")
@click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="The order in a date.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option(
    "--sign", type=click.Choice(["same", "reversed"]), help="same if money out is negative."
)
@click.option("--columns", metavar="ROLES", help='Such as "date=1,debit=Paid out,credit=Paid in".')
@click.option("--currency", metavar="NAME", help="The statement's, or the one to take from it.")
@click.option("--number", metavar="TEXT", help="The bank's number of one of the file's accounts.")
@click.option("--encoding", metavar="NAME", help="The file's encoding, such as cp1252.")
@day_option("--today", purpose="[default: today]")
@model_options("Queue a draft whose IsUse is lower, in place of adding it.")
@mongo_option
def reconcile(
    *,
    ledger: str,
    account: str | None,
    statement: str | None,
    balance: str | None,
    day: date | None,
    as_json: bool,
    drafts: bool,
    queue: bool,
    write: bool,
    importer: str | None,
    no_importer: bool,
    today: date | None,
    min_use: int,
    encoder: str | None,
    gpu: bool,
    mongo_uri: str | None,
    **layout: str | None,
) -> None:
    """Compare an account of the Beancount file LEDGER with its bank's statement or balance.

    It names what is missing, extra or booked with another amount, and explains the closing
    difference. With neither, it lists each account's last assertion and what came after.

    \b
      beancount-rag reconcile main.beancount --account Assets:Checking --statement march.csv
      beancount-rag reconcile main.beancount --account Assets:Cash --balance 84.20 --date 2025-03-31
      beancount-rag reconcile main.beancount
    """
    if statement and day:
        raise click.UsageError("--date is for a --balance without a statement.")
    if not statement and (day or balance) and not (account and balance):
        raise click.UsageError("Without a statement, give both --account and --balance.")
    if not (statement or balance) and (write or queue or drafts):
        raise click.UsageError("Give a --statement or a --balance to reconcile with.")
    with running() as output:
        from beancount_rag.cli.reconcile.run import ReconcileRun, statement_bytes

        # Before the ledger, so that a file that is too large is refused at once.
        content = statement_bytes(statement) if statement else None
        settings = Settings(min_use=min_use, encoder=encoder, gpu=gpu, mongo_uri=mongo_uri)
        work = ReconcileRun(Path(ledger).expanduser(), today, settings, output, as_json=as_json)
        if statement and content is not None:
            work.statement(
                statement, content, account, balance, importer or not no_importer, layout
            )
        elif account and balance:
            work.balance(account, balance, day, layout["currency"])
        else:
            return work.unreconciled(account)
        is_reconciled = work.finish(drafts=drafts, queue=queue, write=write)
    if not is_reconciled:
        raise SystemExit(1)
    return None
