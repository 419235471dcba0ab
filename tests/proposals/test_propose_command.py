import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from beancount import loader
from click.testing import CliRunner
from proposal_ledger import habits
from proposing import half

from beancount_rag.cli import main
from beancount_rag.propose import adding
from beancount_rag.review.queue import Queue
from beancount_rag.review.session import ReviewSession

LYFT = "paid Lyft 12.40 from checking yesterday"


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "main.beancount").write_text(habits())
    return tmp_path / "main.beancount"


def run(command, ledger, *arguments, stdin=None):
    words = [command, str(ledger), "--today", "2026-01-10", *map(str, arguments)]
    return CliRunner().invoke(main, words, input=stdin, catch_exceptions=False)


def drafts(ledger, *arguments, stdin=None):
    result = run("propose", ledger, *arguments, "--json", stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def queue(ledger):
    return json.loads(run("review", ledger, "--json").stdout)["items"]


def test_the_json_has_the_fixed_fields_and_nothing_is_written(ledger, monkeypatch):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    [draft], [doubtful] = drafts(ledger, LYFT), drafts(ledger, LYFT, "last week")
    assert (draft["status"], draft["written"], doubtful["status"]) == ("answered", False, "flagged")
    assert draft["postings"] == [
        {"account": "Expenses:Transport:Taxi", "number": "12.40", "currency": "USD"},
        {"account": "Assets:Bank:Checking", "number": "-12.40", "currency": "USD"},
    ]
    assert set(draft["reflection"]) == {"retrieve", "is_rel", "is_sup", "is_use"}
    assert '"Lyft"' in habits().splitlines()[draft["entries"][0]["lineno"] - 1]
    assert (list(ledger.parent.iterdir()), ledger.read_text()) == ([ledger], habits())


@pytest.mark.parametrize("min_use", [4, 1])
def test_writing_twice_adds_once_and_can_be_undone(ledger, min_use):
    [first], [second] = (drafts(ledger, LYFT, "--write", "--min-use", min_use) for _ in range(2))
    assert (first["written"], second["written"]) == (True, False)
    assert second["duplicate"]["filename"] == str(ledger)
    assert ledger.read_text() == f"{habits()}\n{first['entry']}"
    assert run("review", ledger, "undo").exit_code == 0
    assert ledger.read_text() == habits()


def test_a_doubtful_sentence_waits_in_the_queue_until_it_is_confirmed(ledger):
    [draft] = drafts(ledger, "paid Megamart 41.00", "--write")
    assert (draft["status"], ledger.read_text()) == ("flagged", habits())
    [item] = queue(ledger)
    assert '"Megamart"' in run("review", ledger, "show", item["id"]).stdout
    assert run("review", ledger, "confirm", item["id"]).exit_code == 0
    assert '2026-01-10 * "Megamart"' in ledger.read_text()
    assert ("rag-reason" in ledger.read_text(), queue(ledger)) == (False, [])
    run("review", ledger, "undo")
    assert (ledger.read_text(), queue(ledger)) == (habits(), [item])


def test_a_version_1_queue_of_drafts_opens(tmp_path, monkeypatch):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    ledger = tmp_path / "main.beancount"
    ledger.write_text(habits())
    (tmp_path / "main.rag").mkdir()
    shutil.copy(Path(__file__).parent / "drafts-v1.jsonl", tmp_path / "main.rag/drafts.jsonl")
    [item] = queue(ledger)
    assert (item["kind"], item["title"]) == ("doubtful-draft", "paid Megamart 41")
    assert run("review", ledger, "confirm", item["id"]).exit_code == 0


def test_entries_go_where_favas_options_say_and_keep_the_files_line_ends(ledger):
    rides, rest = ledger.with_name("rides.beancount"), ledger.with_name("rest.beancount")
    marker = b'2025-01-01 custom "fava-option" "insert-entry" "Expenses:Transport"\r\n; the end\r\n'
    rides.write_bytes(marker)
    rest.write_text('2025-01-01 custom "fava-option" "default-file"')
    main_text = habits() + 'include "rides.beancount"\ninclude "rest.beancount"\n'
    ledger.write_text(main_text)
    stdin = half("Lyft", "-14.00") + half("Blue Bottle", "-4.00")
    ride, coffee = drafts(ledger, "--entries", "-", "--write", stdin=stdin)
    assert rides.read_bytes() == f"{ride['entry']}\n".replace("\n", "\r\n").encode() + marker
    assert rest.read_text().endswith(f'"default-file"\n\n{coffee["entry"]}')
    assert ledger.read_text() == main_text


def test_an_entry_that_would_break_a_balance_assertion_is_refused(ledger):
    text = habits() + "2026-01-20 balance Assets:Cash 0 USD\n"
    ledger.write_text(text)
    result = run("propose", ledger, "paid Lyft 12.40 in cash", "--write")
    assert (result.exit_code, ledger.read_text()) == (2, text)
    assert "Balance failed" in result.stderr


def test_a_file_gets_one_object_for_each_entry_and_a_bad_one_spoils_only_itself(ledger):
    parts = ["; bank", half("Lyft", "-14.00"), "2026-01-08 balance Assets:Cash 0 USD"]
    parts += ['2026-01-08 * "Broken\n', half("Lyft", "-1/0"), half("Café Xqzv", "-9.00")]
    file = ledger.with_name("new.beancount")
    file.write_bytes("\n".join(parts).replace("\n", "\r\n").encode("latin-1"))
    made = drafts(ledger, "--entries", file)
    assert [bool(draft["entry"]) for draft in made] == [True, True, False, False, True]
    assert ("line 6" in made[2]["text"], made[4]["payee"]) == (True, "Café Xqzv")


def test_the_readable_form_is_a_ledger_and_flagged_entries_reach_the_queue(ledger):
    stdin = (
        half("Lyft", "-14.00") + half("Xqzv", "-9.00") + half("Lyft", "-21.37", day="2025-12-18")
    )
    result = run("propose", ledger, "--entries", "-", stdin=stdin)
    entries, errors, _ = loader.load_string(habits() + result.stdout)
    assert (errors, [entry.flag for entry in entries[-2:]]) == ([], ["*", "!"])
    assert "1 sure, 1 doubtful, 1 in the ledger already" in result.stderr
    for _ in range(2):
        drafts(ledger, "--entries", "-", "--write", stdin=stdin)
    assert len(loader.load_string(ledger.read_text())[0]) == len(entries)
    run("audit", ledger)
    [flagged] = [
        item for item in queue(ledger) if "Xqzv" in item["title"] and "!" in item["message"]
    ]
    assert run("review", ledger, "fix", flagged["id"], "--yes").exit_code == 0
    assert re.search(r'\* "Xqzv"', ledger.read_text())


def test_clicks_at_the_same_moment_add_once(ledger):
    text = half("Lyft", "-14.00") + "  Expenses:Transport:Taxi\n"

    def click(_):
        try:
            return adding.add_once(ReviewSession(Queue(ledger)), text)
        except adding.AlreadyThereError:
            return None

    with ThreadPoolExecutor(3) as pool:
        assert len(list(filter(None, pool.map(click, range(3))))) == 1
    assert ledger.read_text() == f"{habits()}\n{text}"


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        ((), None, "either one sentence"),
        ((LYFT, "--entries", "-"), "", "either one sentence"),
        (("--entries", "missing.beancount"), None, "Cannot read the entries"),
        (("--entries", "-"), "date,amount\n1,2\n", "no transactions"),
        (("--entries", "-"), half("Lyft", "-1") * 10_001, "The limit is 10,000"),
    ],
    ids=range(5),
)
def test_bad_input_is_refused_with_its_cause(ledger, arguments, stdin, cause):
    result = run("propose", ledger, *arguments, stdin=stdin)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_queued_draft_that_was_since_added_in_other_words_is_added_only_after_a_warning(ledger):
    drafts(ledger, "paid Megamart 41.00", "--write")
    [item] = queue(ledger)
    added = '2026-01-10 * "Megamart" "Atlas"\n  Expenses:Books 41.00 USD\n  Liabilities:Visa\n'
    ledger.write_text(habits() + added)
    refused = run("review", ledger, "confirm", item["id"])
    assert "seems to repeat the entry of 2026-01-10" in refused.stderr
    assert (refused.exit_code, ledger.read_text()) == (2, habits() + added)
    assert run("review", ledger, "confirm", item["id"]).exit_code == 0
    assert ledger.read_text().count('2026-01-10 * "Megamart"') == 2
