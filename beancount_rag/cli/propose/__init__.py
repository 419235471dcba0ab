"""The options and help of `beancount-rag propose`."""

from __future__ import annotations

from datetime import date
from pathlib import Path

import click

from beancount_rag.cli.input_files import read_input
from beancount_rag.cli.options import day_option, model_options, mongo_option
from beancount_rag.cli.terminal import running
from beancount_rag.settings import Settings

MAX_MEGABYTES = 20

_EPILOG = (
    "Exit status: 0 whether a draft is sure, doubtful or declined; 2 if it could not run,"
    " and then nothing was written."
)


@click.command(short_help="Draft entries from a sentence or from half-booked ones.", epilog=_EPILOG)
@click.argument("ledger")
@click.argument("words", nargs=-1, metavar="[SENTENCE]")
@click.option(
    "--entries",
    metavar="FILE",
    help="Complete the half-booked transactions in FILE, or - for standard input.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each draft.")
@click.option(
    "--write",
    is_flag=True,
    help="Add sure drafts to the ledger. A doubtful sentence is queued for review, a doubtful"
    " entry of FILE is added with the flag !, and a duplicate is left out.",
)
@day_option("--today", purpose='The day that "yesterday" counts from.  [default: today]')
@model_options("Accept a draft whose IsUse is at least this.")
@mongo_option
def propose(
    *,
    ledger: str,
    words: tuple[str, ...],
    entries: str | None,
    as_json: bool,
    write: bool,
    today: date | None,
    min_use: int,
    encoder: str | None,
    gpu: bool,
) -> None:
    """Draft an entry for the Beancount file LEDGER, as its earlier entries would have it.

    Each draft is checked by Beancount and scored from 1 to 5 (IsUse). Nothing is written
    without --write.

    \b
      beancount-rag propose main.beancount "paid Lyft 12.40 from checking yesterday"
      beancount-rag propose main.beancount "salary came in" --write
      beancount-rag propose main.beancount --entries bank.beancount > booked.beancount
    """
    if bool(words) == (entries is not None):
        raise click.UsageError("Give either one sentence, in quotes, or --entries FILE.")

    with running() as output:
        # Each import waits for the checks before it, so that a slip is refused at once.
        from beancount_rag.cli.bars import progress_bars
        from beancount_rag.ledger.files import check_readable
        from beancount_rag.propose.incomplete_entries import read_blocks

        settings, path = (
            Settings(min_use=min_use, encoder=encoder, gpu=gpu),
            Path(ledger).expanduser(),
        )
        check_readable(path)
        blocks = (
            None
            if entries is None
            else read_blocks(read_input(entries, "entries", MAX_MEGABYTES), entries)
        )
        with progress_bars() as bars:
            bars("Starting", 0, None)
            from beancount_rag.cli.propose.run import ProposeRun

            work = ProposeRun(path, settings, output, bars, as_json=as_json, write=write)
            if blocks is None:
                work.sentence(" ".join(words), today or date.today())
            else:
                work.entries(blocks, str(entries))
