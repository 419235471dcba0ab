import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from beancount_rag.cli import main
from beancount_rag.cli.terminal import CannotRunError, Output
from benchmarks import audit as benchmark

FIXTURES = Path(__file__).parent.parent / "fixtures"


def run(ledger, *arguments):
    command = ["audit", str(ledger), "--today", "2025-07-01", *map(str, arguments)]
    return CliRunner().invoke(main, command, catch_exceptions=False)


@pytest.fixture
def faulty(home):
    home.insert(home.entry("2024-05", "Fresh"))
    home.write()
    return home


def test_json_and_exit_status(faulty):
    before = faulty.file.read_bytes()
    result = run(faulty.file, "--json")
    report = json.loads(result.stdout)
    [finding], line = report["findings"], faulty.line(faulty.entry("2024-05", "Fresh"))
    assert result.exit_code == 1
    assert (finding["kind"], finding["filename"]) == ("duplicate", str(faulty.file))
    assert finding["lineno"] == line
    [original], lines = finding["related"], before.splitlines()
    assert original["lineno"] < line
    assert lines[original["lineno"] - 1] == lines[line - 1]
    assert {"id", "message", "is_use", "is_sup", "precedents", "fix"} <= finding.keys()
    assert faulty.file.read_bytes() == before

    CliRunner().invoke(main, ["review", str(faulty.file), "dismiss", finding["id"]])
    result = run(faulty.file, "--json")
    assert (result.exit_code, json.loads(result.stdout)["findings"]) == (0, [])
    assert json.loads(result.stdout)["reminders"]


def test_only_new_is_silent_until_there_is_something_new(faulty):
    assert "1 new finding" in run(faulty.file, "--only-new").stdout
    again = run(faulty.file, "--only-new")
    assert (again.exit_code, again.output) == (0, "")
    faulty.change("2025-02", "Oak", " * ", " ! ")
    faulty.write()
    result = run(faulty.file, "--only-new")
    assert result.exit_code == 1
    assert "flagged" in result.stdout
    assert "duplicate" not in result.stdout


@pytest.mark.parametrize("failure", [SystemExit(141), CannotRunError("Cannot write the output.")])
@pytest.mark.parametrize("options", [["--only-new"], []])
def test_a_finding_is_new_until_it_has_been_printed(faulty, monkeypatch, failure, options):
    def write(self, text):
        raise failure

    with monkeypatch.context() as broken:
        broken.setattr(Output, "write", write)
        assert [run(faulty.file, *options).exit_code > 1 for _ in range(2)] == [True, True]
    assert "1 new finding" in run(faulty.file, "--only-new").stdout
    assert run(faulty.file, "--only-new").output == ""


def test_accepting_old_books_lasts(faulty):
    assert run(faulty.file, "--accept-before", "2025-01-01").exit_code == 0
    assert "1 set aside" in run(faulty.file).stdout


def test_the_page_stands_alone_and_text_stays_text(home, tmp_path):
    payee = "<img src=x>\x1b[2J"
    home.change("2025-02", "Trattoria", " * ", " ! ", "Trattoria", payee)
    home.write()
    result = run(home.file, "--html", tmp_path / "audit.html")
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert "&lt;img src=x&gt;" in page
    assert not any(mark in page for mark in ("<img", "<script", "<link", "http:", "https:"))
    assert "\x1b" not in result.stdout
    assert run(home.file, "--html", "-").stdout.startswith("<!doctype html>")


def test_what_cannot_run_exits_with_2_and_changes_nothing(faulty, tmp_path):
    before = faulty.file.read_bytes()
    for arguments, cause in [
        ((tmp_path / "absent.beancount",), "Cannot read the ledger"),
        ((faulty.file, "--html", faulty.file), "part of the ledger"),
        ((faulty.file, "--html", tmp_path / "no" / "page.html"), "Cannot write"),
        ((faulty.file, "--accept-before", "May"), "YYYY-MM-DD"),
    ]:
        result = run(*arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert cause in result.stderr
    assert faulty.file.read_bytes() == before
    assert faulty.queue.report() is None


def test_an_empty_ledger_has_too_little_history(tmp_path):
    (tmp_path / "new.beancount").touch()
    result = run(tmp_path / "new.beancount")
    assert result.exit_code == 0
    assert "Too little history" in result.stdout


def test_help_loads_no_model():
    script = (
        "import sys; from beancount_rag.cli import main;"
        "main(['audit', '--help'], standalone_mode=False); sys.exit('onnxruntime' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_a_version_1_store_opens(tmp_path, monkeypatch):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    folder = shutil.copytree(FIXTURES / "audit-v1", tmp_path / "books")
    [finding] = json.loads(run(folder / "main.beancount", "--json").stdout)["findings"]
    assert finding["kind"] == "changed-history"
    assert "2025-01-03" in finding["message"]


def test_the_benchmark_counts_what_is_found(home, monkeypatch):
    home.reconcile("Assets:Bank", "2024-07-01", "2025-07-01")
    home.write()
    arguments = [str(home.file.parent), "--rounds", "1", "--no-peers"]
    table = CliRunner().invoke(benchmark.main, arguments, catch_exceptions=False).stdout
    assert "| flag | 1 | 100.0% |" in table
    assert "| changed history | 1 | 100.0% |" in table
    monkeypatch.setattr(benchmark, "_lines", lambda findings: set())
    assert "| flag | 1 | 0.0% |" in CliRunner().invoke(benchmark.main, arguments).stdout
