"""The command, the queue that it fills, and the folder that the audit reconciles."""

import json

import pytest
from bank import BANK, CARD, HEAD, entry
from click.testing import CliRunner

from beancount_rag.cli import main

HISTORY = [entry(f"02-{day:02}", "Lyft", "-10.00") for day in range(1, 21)]
BOOKS = [
    HEAD,
    *HISTORY,
    entry("03-01", "Aldi", "-20.00"),
    entry("03-11", "Aldi", "-16.14"),
    entry("03-15", "Cinema", "-30.00"),
    entry("03-31", "Aldi", "-5.00"),
]
STATEMENT = """\
Date,Text,Amount,Balance
2025-03-01,ALDI 0042,-20.00,1780.00
2025-03-12,ALDI 0042,-61.14,1718.86
2025-03-20,LYFT *RIDE,-12.40,1706.46
2025-03-31,ALDI 0042,-5.00,1701.46
"""
IMPORTER = """\
import beangulp
from beancount.parser import parser

class Bank(beangulp.Importer):
    def identify(self, path):
        return path.endswith(".bank")
    def account(self, path):
        return "Assets:Bank"
    def extract(self, path, existing):
        return parser.parse_file(path)[0]

CONFIG = [Bank()]
"""


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "march.csv").write_text(STATEMENT)
    (file := tmp_path / "main.beancount").write_text("".join(BOOKS))
    return file


def run(command, ledger, *arguments, status):
    done = CliRunner().invoke(main, [command, str(ledger), *map(str, arguments)])
    assert done.exit_code == status, done.output
    return json.loads(done.stdout) if "--json" in arguments else done.output


def reconcile(ledger, *arguments, status, file="march.csv"):
    return run("reconcile", ledger, "--statement", ledger.parent / file, *arguments, status=status)


def line_of(ledger, start):
    return next(
        n for n, line in enumerate(ledger.read_text().split("\n"), 1) if line.startswith(start)
    )


def queued(ledger):
    items = run("review", ledger, "list", "--json", status=0)["items"]
    return {item["kind"]: item["id"] for item in items}


def test_it_names_the_differences_and_writes_nothing(ledger, monkeypatch):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    before = {file: file.read_bytes() for file in ledger.parent.iterdir()}
    found = reconcile(ledger, "--account", BANK, "--json", status=1)
    assert (found["matched"], found["outstanding"]) == (2, [])
    assert [(own["date"], own["number"], own["text"]) for own in found["missing"]] == [
        ("2025-03-20", "-12.40", "LYFT *RIDE")
    ]
    assert [(own["filename"], own["lineno"]) for own in found["extra"]] == [
        (str(ledger), line_of(ledger, "2025-03-15"))
    ]
    assert [(own["lineno"], own["number"]) for own in found["differing"]] == [
        (line_of(ledger, "2025-03-11"), "-61.14")
    ]
    told = reconcile(ledger, status=1)
    assert "Assets:Bank, 2025-03-01 to 2025-03-31: 2 rows matched, 1 missing from the books" in told
    assert "the bank has 1,701.46 USD and the books 1,728.86, which is 27.40 more" in told
    assert "never asserted; 25 postings" in run("reconcile", ledger, status=0)
    assert {file: file.read_bytes() for file in ledger.parent.iterdir()} == before


def test_a_question_names_the_option_that_answers_it(ledger):
    (ledger.parent / "april.csv").write_text("Day;Text;Sum\n03/04/2025;Tea;-3.10\n")
    told = reconcile(ledger, "--account", BANK, file="april.csv", status=2)
    assert "Answer with --dates dmy (3 April 2025), or --dates mdy (4 March 2025)." in told
    reconcile(ledger, "--account", BANK, "--dates", "dmy", file="april.csv", status=1)
    found = reconcile(ledger, "--account", BANK, "--json", file="april.csv", status=1)
    assert found["missing"][0]["date"] == "2025-04-03"


def test_writing_adds_sure_drafts_queues_the_rest_and_at_last_asserts(ledger):
    before = ledger.read_bytes()
    [draft] = reconcile(ledger, "--write", "--json", status=1)["drafts"]
    assert (draft["added"], draft["postings"][1]["account"]) == (True, "Expenses:Taxi")
    items = queued(ledger)
    assert items.keys() == {"other-amount", "not-on-statement"}
    run("review", ledger, "fix", *items.values(), "--yes", status=0)
    reconcile(ledger, "--write", status=0)
    assert ledger.read_text().endswith("2025-04-01 balance Assets:Bank  1701.46 USD\n")
    assert queued(ledger) == {}
    for _ in range(3):
        run("review", ledger, "undo", status=0)
    assert ledger.read_bytes() == before


@pytest.mark.parametrize(
    ("booked", "stray", "why", "status"),
    [
        ("", "Tea,,-3.00,\n", "may have been misread", 1),
        ("2025-03-02 balance Assets:Bank 1.00 USD\n", "", "No balance was asserted", 0),
    ],
)
def test_no_balance_is_asserted_after_a_warning_or_beside_another(
    ledger, booked, stray, why, status
):
    ledger.write_text(text := "".join([*BOOKS, booked]))
    (ledger.parent / "day.csv").write_text("".join(STATEMENT.splitlines(True)[:2]) + stray)
    found = reconcile(ledger, "--account", BANK, "--write", "--json", file="day.csv", status=status)
    offered = [own["in_ledger"] for own in found["assertions"]]
    assert (ledger.read_text(), offered) == (text, [] if stray else [False])
    assert why in found["done"][0]


def test_rows_in_a_currency_never_held_leave_it_unreconciled(ledger):
    before = ledger.read_bytes()
    (ledger.parent / "day.csv").write_text(
        "Date,Text,Amount,Currency,Balance\n"
        "2025-03-01,ALDI,-20.00,USD,1780.00\n2025-03-01,Tea,-3.00,EUR,50.00\n"
    )
    told = reconcile(ledger, "--account", BANK, "--write", file="day.csv", status=1)
    assert ("lines of the file left out" in told, ledger.read_bytes()) == (True, before)
    reconcile(ledger, "--account", BANK, "--currency", "USD", file="day.csv", status=0)


def test_a_row_that_is_booked_to_another_account_is_not_added_again(ledger):
    ledger.write_text(text := "".join([*BOOKS, entry("03-19", "Lyft", "-12.40", CARD)]))
    reconcile(ledger, "--account", BANK, "--write", status=1)
    assert ledger.read_text() == text
    run("review", ledger, "fix", queued(ledger)["other-account"], "--yes", status=0)
    assert reconcile(ledger, "--queue", "--json", status=1)["missing"] == []
    assert queued(ledger).keys() == {"other-amount", "not-on-statement"}


def test_the_users_own_importer_reads_the_file(ledger):
    (ledger.parent / "importers.py").write_text(IMPORTER)
    (ledger.parent / "march.bank").write_text(
        '2025-03-02 * "ALDI"\n  Assets:Bank -20.00 USD\n'
        "2025-03-03 balance Assets:Bank 1780.00 USD\n"
    )
    found = reconcile(
        ledger, "--importer", ledger.parent / "importers.py", "--json", file="march.bank", status=0
    )
    assert (found["matched"], found["closing"][0]["difference"]) == (1, "0.00")
    ledger.write_text(
        "".join([*BOOKS, '2024-01-01 custom "fava-option" "import-config" "importers.py"\n'])
    )
    assert "read by the importer" in reconcile(ledger, file="march.bank", status=0)
    assert "parted by commas" in reconcile(ledger, status=1)


def test_the_audit_reconciles_a_folder_and_tells_each_difference_once(ledger, monkeypatch):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    (folder := ledger.parent / "statements").mkdir()
    (ledger.parent / "march.csv").rename(folder / "march.csv")
    (folder / "letter.txt").write_text("Dear customer")
    (ledger.parent / "main.rag").mkdir()
    (ledger.parent / "main.rag" / "audit.toml").write_text(
        'version = 1\noff = ["all"]\nstatements = "statements"\n'
    )
    before = ledger.read_bytes()
    found = run("audit", ledger, "--json", status=1)
    places = {own["kind"]: (own["filename"], own["lineno"]) for own in found["findings"]}
    assert places.keys() == {"other-amount", "not-on-statement", "doubtful-draft"}
    assert places["doubtful-draft"] == (str(folder / "march.csv"), 4)
    assert found["notes"][0].startswith("letter.txt: No column of dates")
    assert run("audit", ledger, "--only-new", status=0) == ""
    assert ledger.read_bytes() == before
