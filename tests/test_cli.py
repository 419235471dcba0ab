import json
import os
import pty
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import fields, replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner

from beancount_rag.ask.answer import Answer, Clarification, Interpretation
from beancount_rag.cli import main
from beancount_rag.cli.readable import readable
from beancount_rag.query.result import Row
from beancount_rag.reflection import Citation, Reflection
from beancount_rag.settings import Settings
from beancount_rag.store import Store

ROOT = Path(__file__).parent.parent
GROCERIES = "How much did I spend on groceries in 2025?"
GADGETS = "How much did I spend on gadgets in 2025?"


@pytest.fixture
def ledger(tmp_path):
    return Path(shutil.copy(ROOT / "tests/fixtures/store-v1/main.beancount", tmp_path))


@pytest.fixture
def doubting(monkeypatch):
    """Caps the critic's IsUse, since no wording is doubtful under every training."""
    from beancount_rag.ask import verdicts

    judge = verdicts.judge
    monkeypatch.setattr(
        verdicts, "judge", lambda *a, **k: [replace(v, is_use=2) for v in judge(*a, **k)]
    )


def ask(ledger, *arguments, stdin=None):
    command = ["ask", str(ledger), "--today", "2026-01-15", *map(str, arguments)]
    return CliRunner().invoke(main, command, input=stdin, catch_exceptions=False)


def objects(result):
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def answer(ledger, *arguments):
    [only] = objects(ask(ledger, *arguments, "--json"))
    return only


def refusal(result):
    assert (result.exit_code, result.stdout) == (2, "")
    assert "Please report" not in result.stderr
    return result.stderr


def started(*arguments, environment=None, flags=(), **streams):
    return subprocess.Popen(
        [sys.executable, *flags, "-m", "beancount_rag", *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | (environment or {}),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )


def test_json_is_as_documented(ledger):
    result = ask(ledger, GROCERIES, "--json")
    [found] = objects(result)
    assert (found["status"], found["amounts"]) == ("answered", {"USD": "73.50"})
    assert found["reading"]["period"] == {"first": "2025-01-01", "last": "2025-12-31"}
    assert {entry["lineno"] for entry in found["entries"]} == {22, 26}
    assert result.stderr == ""
    page = (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8")
    assert [name for name in found if f"`{name}`" not in page] == []


def test_every_option_is_documented_and_every_setting_is_an_option():
    pages = (ROOT / "docs/reference" / name for name in ("commands.md", "fava.md"))
    page, options = "".join(path.read_text("utf-8") for path in pages), main.commands["ask"].params
    assert [o.opts for o in options if o.opts[0][0] == "-" and f"`{o.opts[0]}" not in page] == []
    parsed = main.commands["ask"].make_context("ask", ["ledger"]).params
    assert Settings(**{field.name: parsed[field.name] for field in fields(Settings)}) == Settings()


def test_a_readable_answer_shows_its_reading_and_entries(ledger, monkeypatch):
    monkeypatch.chdir(ledger.parent)
    shown = ask(ledger.name, *GROCERIES.split()).stdout
    assert "73.50 USD" in shown.splitlines()[0]
    assert "Read as: " in shown
    assert "61.10 USD  main.beancount:22" in shown
    assert "\x1b" not in shown


def test_doubt_is_plain_and_ledger_text_stays_text(books):
    """
    2025-03-01 * "[red]Shop[/x]" "\x1b[2J:smile:\u202e"
      Expenses:Food  5.000000 USD
      Assets:Cash
    """
    odd = f"{books.transactions[0].payee}{books.transactions[0].narration}"
    reading = Interpretation(odd, "total", "payee", (), (), (), None, None, None)
    doubtful = Answer(
        "flagged",
        odd,
        Reflection(False, None, "partial", 2),
        reading,
        rows=[Row(odd, {"USD": Decimal("-1234.50")})] * 41,
        entries=[Citation(books.transactions[0])],
        steps=[odd],
        notes=[odd],
        readings={0: reading, 4: replace(reading, text="Another")},
        clarification=Clarification("Which?", {0: "This one", 4: "Another"}),
    )
    shown = readable(doubtful, colour=False)
    assert shown.startswith("DOUBTFUL")
    assert " 5.00 USD " in shown
    assert shown.count("[red]Shop[/x]") == shown.count("\ufffd[2J:smile:\ufffd") == 45
    assert "--reading 4  Another" in shown
    assert "Which? To pick one" in shown
    assert "-1,234.50\nand 1 more" in shown
    assert "\x1b[2J" not in readable(doubtful, colour=True)


def test_a_topic_that_is_not_there_tells_how_to_teach_it():
    absent = Answer("declined", "No.", Reflection(True, None, "none", 5), nearest=["Expenses:Taxi"])
    assert "--remember" in readable(absent, colour=False)
    assert "--remember" not in readable(replace(absent, nearest=[]), colour=False)


def test_csv_goes_to_stdout_and_doubt_to_stderr(ledger, doubting):
    result = ask(ledger, GROCERIES, "--csv")
    assert result.stdout_bytes.startswith(b"date,payee,narration,account,amount,")
    assert "Café Épicerie,Fruit and bread,Assets:Bank:Checking,-12.40,USD" in result.stdout
    assert "doubtful" in result.stderr


def test_a_follow_up_builds_on_the_earlier_question(ledger):
    assert answer(ledger, "And in 2024?", "--after", GROCERIES)["amounts"] == {"USD": "40.25"}


def test_the_gate_can_be_forced(ledger):
    assert answer(ledger, GROCERIES, "--gate-threshold", 0)["reflection"]["retrieve"]
    assert not answer(ledger, GROCERIES, "--gate-threshold", 1)["reflection"]["retrieve"]


def test_a_doubtful_answer_is_queued_unless_told_otherwise(ledger, doubting):
    assert answer(ledger, GROCERIES, "--no-record")["status"] == "flagged"
    assert answer(ledger, GROCERIES, "--min-use", 1)["status"] == "answered"
    assert not Store(ledger).path.exists()
    answer(ledger, GROCERIES)
    assert [(f.question, f.today) for f in Store(ledger).flagged()] == [
        (GROCERIES, date(2026, 1, 15))
    ]


def test_a_queue_that_cannot_be_written_is_a_warning(ledger, doubting):
    Store(ledger).path.write_text("not a folder")
    result = ask(ledger, GROCERIES, "--json")
    assert objects(result)[0]["status"] == "flagged"
    assert "Not queued for review" in result.stderr


def test_a_correction_lasts_only_when_remembered(ledger):
    rent = {"USD": "900.00"}
    assert answer(ledger, GADGETS, "--account", "Expenses:Home")["amounts"] == rent
    assert answer(ledger, GADGETS)["amounts"] != rent
    assert answer(ledger, GADGETS, "--account", "Expenses:Home", "--remember")["amounts"] == rent
    assert answer(ledger, GADGETS)["amounts"] == rent


def test_a_chosen_reading_can_be_remembered(ledger):
    answer(ledger, GROCERIES, "--reading", 0, "--remember")
    assert Store(ledger).taught().alias("groceries").source == "accounts"


def test_a_period_can_be_corrected_but_not_to_nonsense(ledger):
    spring = answer(ledger, GROCERIES, "--from", "2024-01-01", "--to", "2025-03-31")
    assert spring["amounts"] == {"USD": "101.35"}
    assert "no reading number 999" in refusal(ask(ledger, GROCERIES, "--reading", 999))
    assert "no account Nope" in refusal(ask(ledger, GROCERIES, "--account", "Nope", "--remember"))


def test_each_bad_line_is_declined_and_the_rest_run(ledger):
    def line(**record):
        return json.dumps(record).encode()

    bad = [
        *(b"{", b"[]", b"null", b"\xff", b"[" * 100_000, b"9" * 5000),
        *(line(), line(question=3), line(question=""), line(question="x" * 100_000)),
        *(line(question=GROCERIES, today=day) for day in ("soon", 20260115, "2026-02-30")),
        *(line(question=GROCERIES, history=history) for history in ("one", [1])),
    ]
    good = [
        line(question="How much did I spend on groceries last year?", today="2025-02-01"),
        line(question="And in 2024?", history=[GROCERIES], today=None, id=7),
        line(question=f"{GROCERIES}\ud83d"),
    ]
    content = b"\xef\xbb\xbf" + b"\r\n".join([line(question=GROCERIES), b" ", *bad, b"", *good])
    first, *found = objects(ask(ledger, "--questions", "-", "--json", stdin=content))
    assert [one["status"] for one in found[:-3]] == ["declined"] * len(bad)
    assert found[0]["text"].startswith("Line 3 ")
    totals = [one["amounts"]["USD"] for one in [first, *found[-3:]]]
    assert totals == ["73.50", "40.25", "40.25", "73.50"]


def test_a_question_that_crashes_spoils_only_itself(ledger, monkeypatch):
    from beancount_rag.ask.pipeline import Pipeline

    real = Pipeline.answer
    monkeypatch.setattr(Pipeline, "answer", lambda p, r: real(p, r) if r.question else 1 / 0)
    lines = f'{{"question": ""}}\n{{"question": "{GROCERIES}"}}'
    result = ask(ledger, "--questions", "-", "--json", stdin=lines)
    assert [one["status"] for one in objects(result)] == ["declined", "answered"]
    assert "ZeroDivisionError" in result.stderr
    assert ask(ledger, "").exit_code == 2


def test_a_ledger_with_errors_warns_once_and_its_prints_stay_out_of_the_json(ledger):
    plugin = "__plugins__ = ['run']\ndef run(entries, _): print('chatter'); return entries, []"
    ledger.with_name("chatty_plugin.py").write_text(plugin)
    with ledger.open("a") as stream:
        stream.write('option "insert_pythonpath" "TRUE"\nplugin "chatty_plugin"\n2025-01-01 oops\n')
    file = ledger.with_name("questions.jsonl")
    file.write_text(f'{{"question": "{GROCERIES}"}}\n' * 2)
    result = ask(ledger, "--questions", file, "--json")
    assert [one["amounts"] for one in objects(result)] == [{"USD": "73.50"}] * 2
    assert result.stderr.count("The ledger has 1 error") == result.stderr.count("chatter") == 1


@pytest.mark.parametrize(("question", "cause"), [("", "empty"), ("x" * 100_000, "100,000")])
def test_an_empty_or_huge_question_is_declined(ledger, question, cause):
    result = ask(ledger, question)
    assert result.exit_code == 0
    assert cause in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either one question"),
        (["q", "--questions", "-"], "either one question"),
        (["q", "--json", "--csv"], "--csv cannot be used with --json"),
        (["--questions", "-", "--reading", "0"], "--reading cannot be used with --questions"),
        (["q", "--remember"], "needs --account or --reading"),
        (["q", "--today", "20260115"], "YYYY-MM-DD"),
        (["q", "--from", "2025-02-01", "--to", "2025-01-01"], "is before --from"),
        (["q", "--min-use", "6"], "--min-use"),
        (["q", "--weight-rel", "nan"], "must be a number"),
        (["--questions", "no-such.jsonl"], "Cannot read the questions no-such.jsonl"),
    ],
)
def test_a_slip_in_the_options_is_named(ledger, arguments, cause):
    assert cause in refusal(ask(ledger, *arguments))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"{}\n" * 10_001, "limit is 10,000"), ("{}".encode("utf-16"), "UTF-16")],
    ids=["long", "utf-16"],
)
def test_an_unusable_batch_is_refused_whole(ledger, content, cause):
    assert cause in refusal(ask(ledger, "--questions", "-", stdin=content))


def test_what_is_not_a_ledger_is_refused(tmp_path):
    (tmp_path / "empty.beancount").touch()
    assert "No such file" in refusal(ask(tmp_path / "none.beancount", GROCERIES))
    assert "Is a directory" in refusal(ask(tmp_path, GROCERIES))
    assert "no transactions" in refusal(ask(tmp_path / "empty.beancount", GROCERIES))


def test_an_empty_encoder_folder_is_refused(ledger, tmp_path):
    assert "lacks" in refusal(ask(ledger, GROCERIES, "--encoder", tmp_path))


def test_a_failed_download_says_what_to_do(ledger, tmp_path):
    # Bound but not listening: the port is ours, and closed.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        environment |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
        environment |= {"BEANCOUNT_RAG_ENCODER": "", "no_proxy": "127.0.0.1"}
        process = started("ask", ledger, GROCERIES, environment=environment)
        output, message = process.communicate()
    assert (process.returncode, output) == (2, b"")
    assert b"Could not download" in message
    assert b"Traceback" not in message


@pytest.mark.parametrize(("arguments", "status"), [(["--help"], 0), (["none.beancount", "q"], 2)])
def test_help_and_a_missing_ledger_do_not_wait_for_models(arguments, status):
    process = started("ask", *arguments, flags=["-X", "importtime"])
    imported = process.communicate()[1].split()
    assert process.returncode == status
    assert b"click" in imported
    assert b"onnxruntime" not in imported


def test_output_is_utf_8_in_any_locale_and_a_closed_pipe_is_quiet(ledger):
    file = ledger.with_name("questions.jsonl")
    file.write_text('{"question": ""}\n' * 2000)
    ascii_only = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    with started("ask", ledger, "--questions", file, "--json", environment=ascii_only) as process:
        assert "“".encode() in process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_terminal_gets_a_bar_and_ctrl_c_no_traceback(ledger):
    screen, terminal = pty.openpty()
    with started(
        *("ask", ledger, GROCERIES),
        environment={"TERM": "xterm"},
        stderr=terminal,
        # A test run in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b"Starting" not in shown or b"\x1b[?25h" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
        assert (process.wait(), process.stdout.read()) == (-signal.SIGINT, b"")
    os.close(screen)
    assert b"Traceback" not in shown
