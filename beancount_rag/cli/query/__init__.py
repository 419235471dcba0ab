"""The options and help of `beancount-rag query`."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any

import click

from beancount_rag.cli.input_files import read_input
from beancount_rag.cli.options import model_options, mongo_uri_option, today_option
from beancount_rag.cli.terminal import CannotRunError, running
from beancount_rag.settings import Settings

MAX_MEGABYTES = 1


def _print_schema(context: click.Context, parameter: click.Parameter, is_given: bool) -> None:
    if is_given and not context.resilient_parsing:
        from beancount_rag.query.json_form import schema

        with running() as output:
            output.write_json(schema())
        context.exit()


def _from_standard_input() -> str:
    try:
        return read_input("-", "query's lines", MAX_MEGABYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise CannotRunError("The query is not UTF-8 text.") from None


@click.command(
    short_help="Run a query on a ledger.",
    epilog="Exit status: 0 if the query ran; 2 if it is not valid, or could not run.",
)
@click.argument("ledger")
@click.argument("text", metavar="QUERY")
@click.option("--json", "as_json", is_flag=True, help="Print the JSON object of `ask`.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows, or else the entries, as CSV.")
@click.option(
    "--schema",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_schema,
    help="Print the JSON Schema of a query, and exit.",
)
@today_option
@model_options("Flag an answer whose IsUse is lower.")
@mongo_uri_option
def query(
    *, ledger: str, text: str, as_json: bool, as_csv: bool, today: date | None, **tuning: Any
) -> None:
    """Run a QUERY on the Beancount file LEDGER, and show the entries behind its figures.

    QUERY is in the text form or in JSON, or - for standard input. `ask` shows the query of each
    answer, so a question is a quick way to a first draft. Nothing is written.

    \b
      beancount-rag query main.beancount 'spending in 2025 | where Expenses:Food | sum by month'
      beancount-rag query main.beancount 'invoices | where overdue' --csv
      beancount-rag query --schema
    """
    if as_json and as_csv:
        raise click.UsageError("--csv cannot be used with --json.")
    with running() as output:
        # Each import waits for the checks before it, so that a slip is refused at once.
        from beancount_rag.query.text_parser import read_query

        tree = read_query(_from_standard_input() if text == "-" else text)
        from beancount_rag.cli.answer_output import AnswerPrinter
        from beancount_rag.cli.bars import progress_bars
        from beancount_rag.cli.query.run import answer_to

        path, settings = Path(ledger).expanduser().absolute(), Settings(prose=False, **tuning)
        with progress_bars() as bars:
            answer = answer_to(tree, path, today or date.today(), settings, bars)
            bars.clear()
            printer = AnswerPrinter(
                output, bars, "json" if as_json else "csv" if as_csv else "readable"
            )
            printer.show(answer)
