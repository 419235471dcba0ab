"""The options and help of `beancount-rag ask`."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any

import click

from beancount_rag.cli.ask.batch import MAX_QUESTIONS, Asked, read_questions
from beancount_rag.cli.options import (
    day_option,
    llm_options,
    mongo_uri_option,
    prose_options,
    settings_options,
    today_option,
)
from beancount_rag.cli.terminal import running
from beancount_rag.settings import Settings, mongo_uri

_EPILOG = """\b
Environment:
  BEANCOUNT_RAG_STATE      where taught words and the review queue go (default: main.rag/
                           beside main.beancount)
  BEANCOUNT_RAG_CACHE      where the search index goes; it can always be deleted
  BEANCOUNT_RAG_ENCODER    the same as --encoder
  BEANCOUNT_RAG_GENERATOR  the same as --generator
  BEANCOUNT_RAG_LLM_URL    the same as --llm-url
  BEANCOUNT_RAG_LLM_MODEL  the same as --llm-model
  BEANCOUNT_RAG_LLM_KEY    the key for its server, if that wants one
  BEANCOUNT_RAG_MONGO_URI  the same as --mongo-uri

Exit status: 0 whether the question was answered, flagged or declined; 2 if it could not run.
"""

_CORRECTIONS = ("--reading", "--query", "--account", "--from", "--to")


def _check_together(given: dict[str, bool]) -> None:
    if given["QUESTION"] == given["--questions"]:
        raise click.UsageError("Give either one question, in quotes, or --questions FILE.")
    for_one = ("--csv", "--after", "--remember", *_CORRECTIONS)
    apart = [("--json", "--csv"), ("--query", "--reading")]
    for first, second in [*apart, *(("--questions", name) for name in for_one)]:
        if given[first] and given[second]:
            raise click.UsageError(f"{second} cannot be used with {first}.")
    if given["--remember"] and not (given["--account"] or given["--reading"] or given["--query"]):
        raise click.UsageError("--remember needs --account or --reading, or else --query.")


@click.command(short_help="Answer a question about a ledger.", epilog=_EPILOG)
@click.argument("ledger")
@click.argument("words", nargs=-1, metavar="[QUESTION]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each question.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows, or else the entries, as CSV.")
@click.option(
    "--questions",
    metavar="FILE",
    help=f"Answer up to {MAX_QUESTIONS:,} questions from FILE, or - for standard input. Each line"
    ' is JSON: {"question": "...", "today": "2026-01-15", "history": ["..."]}, of which only'
    " the question is needed.",
)
@click.option(
    "--after",
    multiple=True,
    metavar="QUESTION",
    help="An earlier question that this one follows. Repeat it for more, oldest first.",
)
@today_option
@click.option(
    "--reading",
    type=click.IntRange(0),
    metavar="N",
    help="Use reading N of those that a doubtful answer offered.",
)
@click.option("--query", metavar="QUERY", help="Read the question as this query, in text or JSON.")
@click.option(
    "--account",
    "accounts",
    multiple=True,
    metavar="NAME",
    help="Use this account and its children for the question's topic. Repeat it for more.",
)
@day_option("--from", "first", purpose="Replace the question's period by one from this day.")
@day_option("--to", "last", purpose="Replace the question's period by one up to this day.")
@click.option(
    "--remember",
    is_flag=True,
    help="With --account or --reading: read the topic's words that way from now on."
    " With --query: read this question that way.",
)
@click.option("--no-record", is_flag=True, help="Keep doubtful answers out of the review queue.")
@settings_options
@prose_options
@llm_options
@mongo_uri_option
def ask(
    *,
    ledger: str,
    words: tuple[str, ...],
    as_json: bool,
    as_csv: bool,
    questions: str | None,
    after: tuple[str, ...],
    today: date | None,
    reading: int | None,
    query: str | None,
    accounts: tuple[str, ...],
    first: date | None,
    last: date | None,
    remember: bool,
    no_record: bool,
    **tuning: Any,
) -> None:
    """Answer a QUESTION about the Beancount file LEDGER, with the entries behind the answer.

    Ask for totals, balances, rankings, trends, comparisons, single entries or a summary, in
    English, French, German, Spanish, Persian or Chinese. Each answer is scored from 1 to 5 (IsUse),
    and one that scores low is marked DOUBTFUL and queued for review. The ledger is never changed.

    \b
    Ask, and follow up:
      beancount-rag ask main.beancount "how much did I spend on groceries last year?"
      beancount-rag ask main.beancount "and in 2023?" --after "groceries last year"
    \b
    Say what a word means in your ledger, once:
      beancount-rag ask main.beancount "cabs in May" --account Expenses:Taxi --remember
    \b
    For a spreadsheet or a script:
      beancount-rag ask main.beancount "spending by month in 2025" --csv > months.csv
      beancount-rag ask main.beancount --questions questions.jsonl --json
    """
    given = {"QUESTION": bool(words), "--questions": questions is not None}
    given |= {"--json": as_json, "--csv": as_csv, "--after": bool(after), "--remember": remember}
    corrections = {"--reading": reading is not None, "--account": bool(accounts)}
    corrections |= {"--from": bool(first), "--to": bool(last), "--query": query is not None}
    _check_together(given | corrections)
    if first and last and first > last:
        raise click.UsageError(f"--to {last} is before --from {first}.")
    today = today or date.today()

    with running() as output:
        # Each import waits for the checks before it, so that a slip is refused at once.
        from beancount_rag.cli.bars import progress_bars
        from beancount_rag.ledger.files import check_readable
        from beancount_rag.models.endpoint import llm_endpoint

        settings, path = Settings(**tuning), Path(ledger).expanduser()
        check_readable(path)
        llm_endpoint(settings)
        if query is not None:
            from beancount_rag.query.text_parser import read_query

            read_query(query)
        lines = None if questions is None else read_questions(questions, today)
        with progress_bars() as bars:
            if uri := mongo_uri(settings):
                from beancount_rag.query.mirror.server import server_at

                bars("Connecting to MongoDB", 0, None)
                server_at(uri).check()
            bars("Starting", 0, None)
            from beancount_rag import Assistant, Correction, Period
            from beancount_rag.cli.answer_output import AnswerPrinter, Form
            from beancount_rag.cli.ask.run import AskRun
            from beancount_rag.store import Store

            assistant = Assistant(path, settings, progress=bars, wait=lines is not None)
            form: Form = "json" if as_json else "csv" if as_csv else "readable"
            work = AskRun(
                assistant, Store(path), AnswerPrinter(output, bars, form), record=not no_record
            )
            if lines is not None:
                work.many(lines)
                return
            period = Period(first, last) if first or last else None
            is_corrected = any(corrections.values())
            correction = Correction(reading or 0, accounts, period, query) if is_corrected else None
            work.one(Asked(" ".join(words), today, after), correction, remember=remember)
