"""`propose --entries` accounts for every line that it is given."""

import json
import subprocess
import sys

import pytest
from beancount import loader
from beancount.core import data
from click.testing import CliRunner
from proposal_ledger import habits
from proposing import half

from beancount_rag.cli import main
from beancount_rag.errors import StoreError
from beancount_rag.review.session import ReviewSession

RIDE = half("Lyft", "-14.00")
CASH = "2026-01-09 balance Assets:Cash 0 USD ; counted\n"


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "main.beancount").write_text(habits())
    return tmp_path / "main.beancount"


def run(ledger, text, *flags):
    words = ["propose", str(ledger), "--entries", "-", *flags]
    result = CliRunner().invoke(main, words, input=text, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def drafts(ledger, text, *flags):
    return [json.loads(line) for line in run(ledger, text, "--json", *flags).stdout.splitlines()]


def added(ledger):
    """The new entries of a ledger that has no errors."""
    entries, errors, _ = loader.load_string(ledger.read_text())
    assert errors == []
    return [entry for entry in entries if entry.meta["lineno"] > habits().count("\n")]


@pytest.mark.parametrize(
    "bad",
    [
        RIDE.replace("2026-01-08", "01/08/2026"),
        RIDE.replace("2026-01-08", "2026.01.08"),
        RIDE.replace("2026-01-08", "2026-02-30"),
        RIDE.replace("2026-01-08 ", ""),
        RIDE + "\n  Expenses:Transport:Taxi 4.00 USD\n",
        RIDE + "  Expenses:Transport:Taxi 4.00 usd\n",
        "2026-01-09 balance Assets:Cash\n",
        'include "other.beancount"\n',
        "pushtag trip\n",
        "poptag #never\n",
        half("Lyft", "-1234567890123456789"),
        half("Lyft", "-" + "9" * 200),
        half("Lyft", "-999999999999999999") + "  Assets:Cash -5 USD\n  Expenses:Transport:Taxi\n",
    ],
    ids=range(13),
)
def test_a_bad_entry_is_declined_in_its_place_and_not_written(ledger, bad):
    text = f"{bad}{RIDE}{bad}"
    printed = run(ledger, text).stdout
    assert all(printed.count(f"; {line}\n") == 2 for line in bad.splitlines() if line)
    made = drafts(ledger, text, "--write")
    assert [draft["status"] for draft in made] == ["declined", "answered", "declined"]
    assert made[2]["input"]["text"] == bad.rstrip()
    assert made[2]["input"]["lineno"] == (bad + RIDE).count("\n") + 1
    assert len(added(ledger)) == 1


def test_other_entries_are_passed_on_and_added_once(ledger):
    text = RIDE + CASH + "2026-01-09 price EUR 1.10 USD\n"
    assert f"\n{CASH}" in run(ledger, text).stdout
    first, second = (drafts(ledger, text, "--write") for _ in range(2))
    assert [draft["input"]["type"] for draft in first] == ["transaction", "balance", "price"]
    assert [draft["written"] for draft in first + second] == [True] * 3 + [False] * 3
    assert all(draft["duplicate"] for draft in second)
    assert {type(entry) for entry in added(ledger)} == {data.Transaction, data.Balance, data.Price}


def test_a_balance_that_fails_is_reported_and_the_transactions_are_added(ledger):
    ride, balance = drafts(ledger, RIDE + CASH.replace(" 0 ", " 77 "), "--write")
    assert (ride["written"], balance["written"], balance["status"]) == (True, False, "flagged")
    assert "Balance failed" in balance["text"]
    assert len(added(ledger)) == 1


def test_pushed_tags_and_metadata_reach_their_entries_only(ledger):
    pushed = 'pushtag #trip\npushmeta via: "bank"\npushmeta via: "card"\n'
    text = f'{pushed}{RIDE}popmeta via:\n{half("Lyft", "-15.00")}2026-01-08 note Assets:Cash "x"\n'
    run(ledger, f"{text}poptag #trip\npopmeta via:\n{half('Lyft', '-16.00')}", "--write")
    entries = sorted(added(ledger), key=lambda entry: isinstance(entry, data.Note))
    found = [("trip" in entry.tags, entry.meta.get("via")) for entry in entries]
    assert found == [(True, "card"), (True, "bank"), (False, None), (True, None)]


def test_comments_and_a_placeholders_metadata_are_kept(ledger):
    text = """* January

; one
2026-01-08 * "Lyft" "a; b
and c" ; two
  ; three
  id: "7" ; four
  Liabilities:Visa  -14.00 USD ; five
  Expenses:FIXME ; six
    receipt: "r.pdf"
    ; seven

; eight
"""
    words = ["one", "two", "three", "four", "five", "six", "seven"]
    printed = run(ledger, text, "--write").stdout
    assert all(f"; {word}\n" in printed for word in [*words, "* January", "eight"])
    assert all(f"; {word}\n" in ledger.read_text() for word in words)
    [entry] = added(ledger)
    assert (entry.narration, entry.postings[1].meta["receipt"]) == ("a; b and c", "r.pdf")


@pytest.mark.parametrize("rest", ["", "  Liabilities:Visa -31.00 USD\n", "  Liabilities:Visa\n"])
def test_a_total_price_stays_a_total(ledger, rest):
    text = f'2026-01-08 * "Lyft" ""\n  Expenses:Transport:Taxi 30.00 EUR @@ 31.00 USD\n{rest}'
    for draft in drafts(ledger, text, "--write") + drafts(ledger, text):
        assert " 30.00 EUR @@ 31.00 USD\n" in draft["entry"]
    assert round(added(ledger)[0].postings[1].units.number, 10) == -31


def test_a_sentence_with_too_long_an_amount_is_not_written(ledger):
    words = ["propose", str(ledger), "paid Lyft 1234567890123456789 USD", "--write", "--min-use=1"]
    assert CliRunner().invoke(main, words).exit_code == 0
    assert ledger.read_text() == habits()


def test_a_write_is_a_success_even_if_its_output_cannot_be_printed(ledger):
    command = [sys.executable, "-m", "beancount_rag", "propose", ledger, "--entries", "-"]
    with ledger.open("rb") as unwritable:
        result = subprocess.run(
            [*command, "--write"], input=RIDE, stdout=unwritable, stderr=subprocess.PIPE, text=True
        )
    assert (result.returncode, len(added(ledger))) == (0, 1)
    assert "Added" in result.stderr
    assert "Cannot write the output" in result.stderr


def test_a_write_is_a_success_even_if_the_store_fails_afterwards(ledger, monkeypatch):
    def fail(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(ReviewSession, "_update", fail)
    assert "The disk is full" in run(ledger, RIDE, "--write").stderr
    assert len(added(ledger)) == 1
