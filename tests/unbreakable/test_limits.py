"""The limits in docs/reference/commands.md: what fits is served, and what does not is told so."""

import csv
import io
import json
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner
from in_fava import HEAD, AskPage
from ledgers import USD, paid

import beancount_rag
from beancount_rag.ask.answer import MAX_ENTRIES, MAX_ROWS
from beancount_rag.cli import main
from beancount_rag.cli.ask import batch
from beancount_rag.cli.propose import MAX_MEGABYTES
from beancount_rag.cli.query import MAX_MEGABYTES as QUERY_MEGABYTES
from beancount_rag.propose import incomplete_entries
from beancount_rag.propose.checking import MAX_ENTRY
from beancount_rag.propose.sentences.telling import MAX_SENTENCE
from beancount_rag.reconcile import statement
from beancount_rag.store.conversation import MAX_HISTORY, MAX_QUESTION
from fava_ext.responses import MAX_POSTED

TODAY = date(2025, 10, 15)
DAYS = MAX_ROWS + 1
RENT = "how much did I spend on rent in 2024?"
FOLLOW_UP = "and in 2023?"


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    days = (date(2022, 1, 1) + timedelta(number) for number in range(DAYS))
    entries = [paid(day, "Expenses:Groceries", "1.00", "Lidl") for day in days]
    entries += [paid(f"{year}-01-01", "Expenses:Rent", year, "Oak") for year in (2023, 2024)]
    file = tmp_path_factory.mktemp("limits") / "main.beancount"
    file.write_text("".join([HEAD, USD, 'plugin "beancount.plugins.auto_accounts"\n', *entries]))
    return file


@pytest.fixture(scope="module")
def assistant(ledger):
    return beancount_rag.Assistant(ledger)


@pytest.fixture(scope="module")
def page(ledger):
    return AskPage(ledger)


def test_the_manual_states_the_limits_that_hold():
    manual = (Path(__file__).parents[2] / "docs/reference/commands.md").read_text(encoding="utf-8")
    section = manual.split("\n## Limits\n")[1].split("\n## ")[0]
    rows = [line[2:].split(" | ") for line in section.splitlines() if line.startswith("| ")]
    assert {what: limit for what, limit, _ in rows[1:]} == {
        "A question": f"{MAX_QUESTION} characters",
        "Earlier questions of a conversation": f"{MAX_HISTORY}",
        "A saved question or a taught phrase": f"{MAX_QUESTION} characters",
        "Questions in a `--questions` file": f"{batch.MAX_QUESTIONS:,}",
        "A `--questions` file": f"{batch.MAX_MEGABYTES} MB",
        "A query on standard input": f"{QUERY_MEGABYTES} MB",
        "Rows of an answer": f"{MAX_ROWS:,}",
        "Entries cited by an answer": f"{MAX_ENTRIES}",
        "A sentence for `propose`": f"{MAX_SENTENCE} characters",
        "The text of one drafted entry": f"{MAX_ENTRY:,} characters",
        "Entries in an `--entries` file": f"{incomplete_entries.MAX_ENTRIES:,}",
        "An `--entries` file": f"{MAX_MEGABYTES} MB",
        "A bank statement": f"{statement.MAX_MEGABYTES} MB and {statement.MAX_ROWS:,} rows",
        "Anything else that a page sends to Fava": f"{MAX_POSTED // 1_000_000} MB",
        "An amount in the ledger": "18 digits before the point",
    }


def test_the_longest_question_is_answered_and_a_longer_one_declined(assistant):
    assert assistant.ask(RENT.ljust(MAX_QUESTION), today=TODAY).amounts == {"USD": 2024}
    answer = assistant.ask(RENT.ljust(MAX_QUESTION + 1), today=TODAY)
    assert answer.status == "declined"
    assert answer.text == "The question has 501 characters. The limit is 500."


@pytest.mark.parametrize("filler", ["?", "groceries " * 100], ids=["empty", "too long"])
def test_only_the_latest_earlier_questions_count(assistant, page, filler):
    within = ["groceries"] * 100 + [RENT] + [filler] * (MAX_HISTORY - 1)
    assert assistant.ask(FOLLOW_UP, today=TODAY, history=within).amounts == {"USD": 2023}
    assert page.get("ask", q=FOLLOW_UP, after=within)["data"]["figure"] == "2,023.00 USD"
    beyond = assistant.ask(FOLLOW_UP, today=TODAY, history=[*within, filler])
    assert (beyond.status, beyond.amounts) == ("declined", None)


def test_rows_and_entries_are_cut_but_the_figure_is_whole(assistant, page):
    question = "spending on groceries by day"
    answer = assistant.ask(question, today=TODAY)
    assert (answer.amounts, answer.entry_count) == ({"USD": Decimal(DAYS)}, DAYS)
    assert (len(answer.rows), len(answer.entries)) == (MAX_ROWS, MAX_ENTRIES)
    assert f"Only the first {MAX_ROWS} of {DAYS} rows are shown." in answer.notes
    reply = page.get("ask", q=question)["data"]
    assert (len(reply["table"]["rows"]), len(reply["entries"])) == (MAX_ROWS, MAX_ENTRIES)
    assert (reply["figure"], reply["has_more_entries"]) == ("1,001.00 USD", True)


def test_the_pages_csv_is_whole(page):
    def lines(question):
        return [*csv.DictReader(io.StringIO(page.get("csv", q=question)["data"]["text"]))]

    assert len(lines("spending on groceries by day")) == DAYS
    counted = [line for line in lines("total spending on groceries") if line["counted"] == "yes"]
    assert sum(Decimal(line["amount"]) for line in counted) == DAYS


def test_the_longest_batch_is_read(tmp_path):
    file = tmp_path / "questions.jsonl"
    file.write_text((json.dumps({"question": RENT}) + "\n\n") * batch.MAX_QUESTIONS)
    expected = [batch.Asked(RENT, TODAY, [])] * batch.MAX_QUESTIONS
    assert batch.read_questions(str(file), TODAY) == expected


@pytest.mark.parametrize(
    ("command", "option", "megabytes"),
    [("ask", "--questions", batch.MAX_MEGABYTES), ("propose", "--entries", MAX_MEGABYTES)],
)
def test_a_huge_file_is_refused_before_the_ledger_is_parsed(tmp_path, command, option, megabytes):
    ledger, file = tmp_path / "empty.beancount", tmp_path / "huge"
    ledger.touch()
    with file.open("wb") as stream:
        stream.truncate(megabytes * 1_000_000 + 1)
    result = CliRunner().invoke(main, [command, str(ledger), option, str(file)])
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"more than {megabytes} MB" in result.stderr


def test_the_page_declines_a_sentence_that_is_too_long(page):
    sentence = "paid Lidl 2.00 yesterday"

    def draft(length):
        return page.get("draft", q=sentence.ljust(length), **{"as": "entry"})["data"]["draft"]

    assert "Expenses:Groceries" in draft(MAX_SENTENCE)["entry"]
    assert draft(MAX_SENTENCE + 1)["text"] == "The sentence has 501 characters. The limit is 500."


@pytest.mark.parametrize(
    ("endpoint", "field", "limit"),
    [
        ("save", "question", MAX_QUESTION),
        ("unsave", "question", MAX_QUESTION),
        ("forget", "phrase", MAX_QUESTION),
        ("add_entry", "entry", MAX_ENTRY),
    ],
)
def test_the_page_refuses_to_write_a_text_that_is_too_long(page, endpoint, field, limit):
    error = page.post(endpoint, **{field: "x" * (limit + 1)})["error"]
    assert error["kind"] == "invalid"
    assert f"{limit:,}" in error["message"]


def test_a_huge_request_is_refused_unread(page):
    error = page.post("save", question="rent", padding="x" * MAX_POSTED)["error"]
    assert error["message"] == "The request is larger than 5,000,000 bytes."
