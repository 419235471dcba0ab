import runpy
import subprocess
import sys

import beangulp
import pytest
from beancount import loader
from beancount.core import data
from beancount.parser import parser
from click.testing import CliRunner
from proposal_ledger import IMPORT_CONFIG, STATEMENT, habits
from proposing import half

from beancount_rag.hooks import PredictPayees, PredictPostings


@pytest.fixture
def folder(tmp_path):
    files = {"main.beancount": habits(), "card.csv": STATEMENT, "import.py": IMPORT_CONFIG}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture(scope="module")
def existing():
    return loader.load_string(habits())[0]


def extract(folder, importers, hooks, *flags):
    command = ["extract", *flags, "-o", str(folder / "out"), str(folder / "card.csv")]
    result = CliRunner().invoke(
        beangulp.Ingest(importers, hooks).cli, command, catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return (folder / "out").read_text()


def parsed(*texts, name="statement"):
    return parser.parse_string("\n".join(texts), report_filename=name)[0]


@pytest.mark.parametrize("way", ["hooks", "wrap"])
def test_a_csv_file_is_booked_through_beangulp(folder, way):
    config = runpy.run_path(str(folder / "import.py"))
    importers, hooks = config["CONFIG"], config["HOOKS"]
    if way == "wrap":
        importers, hooks = [PredictPayees().wrap(PredictPostings().wrap(importers[0]))], []
    text = extract(folder, importers, hooks, "-e", str(folder / "main.beancount"))
    entries, errors, _ = loader.load_string(habits() + text)
    assert not errors
    new = [entry for entry in data.filter_txns(entries) if entry.date.year == 2026]
    assert [(entry.flag, entry.payee) for entry in new] == [
        ("*", "Blue Bottle"),
        ("*", "Whole Foods"),
        ("!", None),
    ]
    assert [e.postings[1].account for e in new[:2]] == [
        "Expenses:Food:Coffee",
        "Expenses:Food:Groceries",
    ]
    assert 'XQZV "HOLDINGS"' in new[2].meta["rag-reason"]
    assert f"; duplicate of {folder / 'main.beancount'}:" in text
    assert [line[:4] for line in text.split("\n") if "2025-12-21 " in line[:13]] == ["; 20", "2025"]


@pytest.mark.parametrize("way", ["hooks", "wrap"])
def test_overlapping_statements_are_booked_once(folder, way):
    config = runpy.run_path(str(folder / "import.py"))
    importers, hooks = config["CONFIG"], config["HOOKS"]
    if way == "wrap":
        importers, hooks = [PredictPostings().wrap(importers[0])], []
    (folder / "again.csv").write_text(STATEMENT)
    text = extract(
        folder, importers, hooks, "-e", str(folder / "main.beancount"), str(folder / "again.csv")
    )
    assert len([line for line in text.split("\n") if line.startswith("20")]) == 4


def test_an_importers_own_marks_are_kept(folder):
    config = runpy.run_path(str(folder / "import.py"))
    [importer] = config["CONFIG"]
    importer.cmp = lambda entry, other: "XQZV CAFE" in entry.narration
    text = extract(folder, [importer], config["HOOKS"], "-e", str(folder / "main.beancount"))
    assert "\n2025-12-21 " not in text


def test_without_a_ledger_it_says_so_and_steps_aside(folder, caplog):
    config = runpy.run_path(str(folder / "import.py"))
    assert "Expenses" not in extract(folder, config["CONFIG"], config["HOOKS"])
    assert "Nothing was completed" in caplog.text


def test_other_directives_and_whole_entries_pass_through(existing):
    whole = half("Lyft", "-15.00") + "  Expenses:Books\n"
    entries = parsed(whole, "2026-01-09 balance Liabilities:Visa 0 USD")
    assert PredictPostings().hook([("a.csv", entries)], existing) == [("a.csv", entries)]


def test_an_entry_that_cannot_be_completed_is_flagged_with_the_cause(existing):
    [(_, [entry])] = PredictPostings().hook(
        [("a", parsed(half("Lyft", "-9", "Assets:Gone")))], existing
    )
    assert (entry.flag, len(entry.postings)) == ("!", 1)
    assert "Assets:Gone" in entry.meta["rag-reason"]


def test_a_transfer_on_two_statements_is_booked_once(existing):
    bank = parsed(half("Visa", "-333.00", "Assets:Bank:Checking", narration="Card payment"))
    card = parsed(half("PAYMENT THANK YOU", "333.00", day="2026-01-09"), name="card")
    imported = [("bank", bank, "", None), ("card", card, "", None)]
    first, second = PredictPostings().hook(imported, [*existing, *bank, *card])
    assert "__duplicate__" not in first[1][0].meta
    assert second[1][0].meta["__duplicate__"].narration == "Card payment"


def test_smart_importers_arguments_are_honoured(existing):
    imported = [("a", parsed(half("LYFT *RIDE 88123", "-14.00")))]

    def first(predictor):
        return predictor.hook(imported, existing)[0][1][0]

    assert len(first(PredictPostings(predict=False)).postings) == 1
    denied = first(PredictPostings(denylist_accounts=["Expenses:Transport:Taxi"]))
    assert denied.postings[1].account != "Expenses:Transport:Taxi"
    assert first(PredictPayees()).payee == "LYFT *RIDE 88123"
    renamed = first(PredictPayees(overwrite=True))
    assert (renamed.payee, len(renamed.postings)) == ("Lyft", 1)


def test_renamed_roots_are_recognised_without_the_ledgers_options():
    roots = {
        "Assets": "Aktiva",
        "Liabilities": "Passiva",
        "Income": "Ertrag",
        "Expenses": "Aufwand",
    }
    text = habits()
    for usual, own in roots.items():
        text = f'option "name_{usual.lower()}" "{own}"\n' + text.replace(f"{usual}:", f"{own}:")
    existing, errors, _ = loader.load_string(text)
    assert not errors
    new = parsed('option "name_liabilities" "Passiva"', half("Lyft", "-14.00", "Passiva:Visa"))
    [(_, [entry])] = PredictPostings().hook([("a", new)], existing)
    assert (entry.flag, entry.postings[1].account) == ("*", "Aufwand:Transport:Taxi")


def test_an_import_config_loads_no_model(folder):
    code = f"import runpy, sys; runpy.run_path({str(folder / 'import.py')!r}); "
    subprocess.run(
        [sys.executable, "-c", code + "assert 'onnxruntime' not in sys.modules"], check=True
    )
