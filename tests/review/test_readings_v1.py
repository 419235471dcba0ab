"""Readings that the first release confirmed. Its own figures for them are in figures.jsonl."""

import json
import shutil
import subprocess
from datetime import date
from pathlib import Path

import pytest
from click.testing import CliRunner

import beancount_rag
from beancount_rag.cli import main
from beancount_rag.ledger import files
from beancount_rag.store import Store
from beancount_rag.store.migration import LedgerNames, migrated
from beancount_rag.store.readings import ConfirmedReading, KeyedReading

FIXTURE = Path(__file__).parent.parent / "fixtures/readings-v1"
CASES = [json.loads(line) for line in (FIXTURE / "figures.jsonl").read_text().splitlines()]
DAY = date(2025, 4, 15)
DRILL = "what did the drill cost?"
#: A search, a currency that the sentence left out, and a bill that may name its own month.
UNCERTAIN = {DRILL, "total spending in euros", "did I pay rent last month?"}
#: Figures that are told otherwise now, whichever way the question is read.
RETOLD = {
    "expenses over 100 in February 2025": "count",  # the release found none
    "my biggest expense last month": "rows",
    "what share of my spending is rent?": "rows",
    "was I over my grocery budget last month?": "amounts",
    "when did the rent go up?": "yes",
}


@pytest.fixture
def ledger(tmp_path, monkeypatch, state_folder):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    return Path(shutil.copytree(FIXTURE, tmp_path / "books")) / "main.beancount"


def review(ledger, *arguments):
    result = CliRunner().invoke(
        main, ["review", str(ledger), *arguments, "--json", "--today", str(DAY)]
    )
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def queued(ledger):
    return {item["title"]: item["id"] for item in review(ledger)["items"]}


def stored(ledger):
    return {file.name: file.read_bytes() for file in Store(ledger).path.iterdir()}


def is_confirmed(answer):
    return any("as it was confirmed" in note for note in answer.notes)


def test_each_rebuilt_reading_gives_the_releases_figures_on_its_day_and_later(ledger):
    assistant, before, differing = beancount_rag.Assistant(ledger), stored(ledger), {}
    for case in (case for case in CASES if case["question"] not in UNCERTAIN):
        today = date.fromisoformat(case["today"])
        answer = assistant.ask(case["question"], today=today, history=case["history"])
        found = answer.to_json()
        found["rows"] = {row["label"]: row["amounts"] for row in found["rows"]}
        wanted = {**case["figures"]} if case["confirmed"] else {}
        wanted.pop(RETOLD.get(case["question"]), None)
        figures = {name: found[name] for name in wanted}
        if (figures, is_confirmed(answer)) != (wanted, case["confirmed"]):
            differing[case["question"], case["today"]] = is_confirmed(answer), figures, wanted
    assert differing == {}
    assert assistant.ask("expenses over 100 in February 2025", today=DAY).count == 3
    assert queued(ledger).keys() == UNCERTAIN
    assert stored(ledger) == before


def test_one_that_cannot_be_rebuilt_is_doubted_until_it_is_confirmed_again(ledger):
    assistant, item = beancount_rag.Assistant(ledger), queued(ledger)[DRILL]
    original = Store(ledger).readings.rows()[item]
    doubted = assistant.ask(DRILL, today=DAY)
    assert (doubted.status, "Confirm it again" in doubted.notes[-1]) == ("flagged", True)
    review(ledger, "confirm", item, "--query", "spending | where Expenses:Home:Tools | sum")
    sure = assistant.ask(DRILL, today=DAY).to_json()
    assert (sure["status"], sure["amounts"]) == ("answered", {"USD": "129.00"})
    [line] = [line for line in stored(ledger)["readings.jsonl"].splitlines() if b"drill" in line]
    assert json.loads(line).keys() == {"id", "question", "reading", "query", "as_of"}
    assert DRILL not in queued(ledger)
    review(ledger, "undo")
    assert (Store(ledger).readings.rows()[item], queued(ledger)[DRILL]) == (original, item)
    review(ledger, "dismiss", item)
    assert not any("Confirm it again" in note for note in assistant.ask(DRILL, today=DAY).notes)


def test_the_releases_steps_can_still_be_undone(ledger):
    for question in ("groceries last month", "did I pay rent last month?"):
        assert question in review(ledger, "undo")["done"]
    readings = {row.question: row for row in Store(ledger).readings.rows().values()}
    assert isinstance(readings["groceries last month"], KeyedReading)
    assert "did I pay rent last month?" not in readings
    assert len(Store(ledger).flagged()) == 2


def test_lines_of_both_kinds_merge(ledger):
    file, base = Store(ledger).path / "readings.jsonl", ledger.with_name("base")
    shutil.copy(file, base)
    theirs = ledger.with_name("theirs")
    line = {"id": "old", "question": "rent?", "key": "a-b", "reading": "Spending in 2024"}
    theirs.write_text(f"{base.read_text()}{json.dumps(line)}\n")
    new = ConfirmedReading("new", "food?", "Spending", "spending | sum", DAY)
    Store(ledger).readings.put({"new": new})
    subprocess.run(["git", "merge-file", "--union", file, base, theirs], check=True)
    rows = Store(ledger).readings.rows()
    assert (rows["new"], rows["old"]) == (new, KeyedReading(**line))


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("food", "Spending on Expenses:Gone over all time"),
        ("shops", "Spending with payee Acme, Aldi, Luigi and 2 more over all time"),
        ("food last month", "Spending on Expenses:Food from 2025-03-05 to 2025-03-20"),
        ("cash", "Balance on 2025-04-15"),
        ("food", "Spending on Expenses:Food in Smarch 2025"),
        ("food", "Spending on Expenses:Food on 0000-00-00"),
        ("food", ""),
    ],
)
def test_a_sentence_that_leaves_a_doubt_is_not_rebuilt(question, sentence):
    names = LedgerNames(files.load(FIXTURE / "main.beancount").books.entries)
    assert migrated(KeyedReading("id", question, "a-b", sentence), names) is None
