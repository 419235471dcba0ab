"""Which copy of a duplicate goes, and decisions on identical entries."""

import json

import pytest
from click.testing import CliRunner

from beancount_rag.cli import main

HEAD = 'plugin "beancount.plugins.auto_accounts"\n'
BARE = """
2025-03-05 * "Lyft" "Ride; home"
  Expenses:Taxi  12.47 USD
  Assets:Bank
"""
RICHER = {
    "tag": BARE.replace('home"', 'home" #trip'),
    "link": BARE.replace('home"', 'home" ^claim-7'),
    "receipt": BARE.replace('home"', 'home"\n  receipt: "lyft.pdf"'),
    "metadata": BARE.replace("USD", 'USD\n    project: "Lisbon"'),
    "comment": BARE.replace("USD", "USD  ; with Ann"),
    "comment line": BARE + "  ; with Ann\n",
}


class Ledger:
    def __init__(self, folder, *entries):
        self.file = folder / "main.beancount"
        self.file.write_text(HEAD + "".join(entries))

    def run(self, command, *arguments):
        given = [command, str(self.file), *arguments, "--json", "--today", "2025-03-10"]
        result = CliRunner().invoke(main, given, catch_exceptions=False)
        assert result.exit_code < 2, result.output
        return json.loads(result.stdout)

    def audit(self, kind="duplicate"):
        found = sorted(self.run("audit")["findings"], key=lambda finding: finding["lineno"])
        return [finding["id"] for finding in found if finding["kind"] == kind]

    def listed(self, *arguments):
        return [item["id"] for item in self.run("review", *arguments)["items"]]

    def fix(self, *arguments):
        self.run("review", "fix", *arguments, "--yes")
        return self.file.read_text().removeprefix(HEAD)


@pytest.mark.parametrize("extra", RICHER)
@pytest.mark.parametrize("order", [1, -1])
def test_the_richer_copy_is_kept_unless_the_other_is_chosen(tmp_path, extra, order):
    ledger = Ledger(tmp_path, *[BARE, RICHER[extra]][::order])
    [finding] = ledger.audit()
    assert ledger.fix(finding) == RICHER[extra]
    ledger.run("review", "undo")
    assert ledger.fix(finding, "--other") == BARE
    assert ledger.listed() == []


def test_a_comment_added_after_the_audit_counts_and_the_id_stays(tmp_path):
    ledger = Ledger(tmp_path, BARE, BARE)
    [finding] = ledger.audit()
    ledger.file.write_text(HEAD + BARE + RICHER["comment"])
    [item] = ledger.run("review")["items"]
    assert (item["id"], item["fix"]) == (finding, "Delete the earlier copy")
    assert item["keeps"]["lineno"] == item["lineno"]
    assert ledger.fix(finding) == RICHER["comment"]


def test_an_imports_metadata_does_not_outweigh_a_booked_entry(tmp_path):
    imported = """
2025-03-06 * "POS LYFT *RIDE 0305 8841" ""
  bank-id: "77"
  source: "march.csv"
  Expenses:Uncategorized  12.47 USD
  Assets:Bank
"""
    ledger = Ledger(tmp_path, BARE, imported)
    assert ledger.fix(*ledger.audit()) == BARE


def test_only_a_duplicate_has_another_copy(tmp_path):
    ledger = Ledger(tmp_path, BARE.replace("*", "!"))
    [finding] = ledger.audit("flag")
    result = CliRunner().invoke(main, ["review", str(ledger.file), "fix", finding, "--other"])
    assert (result.exit_code, "no duplicate" in result.stderr) == (2, True)


@pytest.mark.parametrize("fixed", [0, 1])
@pytest.mark.parametrize("steps", ["dismiss fix", "fix dismiss", "fix audit dismiss"])
def test_of_three_identical_entries_one_is_deleted_and_one_dismissed(tmp_path, fixed, steps):
    ledger = Ledger(tmp_path, BARE, BARE, BARE)
    ids = ledger.audit()
    to_fix, to_dismiss = ids.pop(fixed), *ids
    for step in steps.split():
        if step == "dismiss":
            ledger.run("review", "dismiss", to_dismiss)
        elif step == "fix":
            assert ledger.fix(to_fix) == BARE * 2
            assert to_fix not in ledger.listed()
        else:
            assert ledger.audit() == [to_dismiss]
    assert (ledger.listed(), ledger.listed("--aside")) == ([], [to_dismiss])
    assert (ledger.audit(), ledger.listed("--aside")) == ([], [to_dismiss])
    ledger.file.write_text(HEAD + BARE * 3)
    assert len(ledger.audit()) == 1


@pytest.mark.parametrize("at_once", [True, False])
def test_three_identical_entries_are_fixed_down_to_the_richest(tmp_path, at_once):
    ledger = Ledger(tmp_path, BARE, RICHER["comment"], BARE)
    ids = ledger.audit()
    for some in [ids] if at_once else zip(ids):
        left = ledger.fix(*some)
    assert (left, ledger.listed()) == (RICHER["comment"], [])
