"""`beancount-rag query`, and a query as a correction."""

import csv
import io
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import validate
from ledgers import USD, paid

from beancount_rag.cli import main

FOOD = "spending in last year | where Expenses:Food | sum"
PAYSLIP = """\
2025-01-31 * "Acme" "Payroll"
  Income:Salary  -3000.00 USD
  Expenses:Tax     700.00 USD
  Assets:Bank
"""


@pytest.fixture
def ledger(tmp_path):
    meals = (paid("2025-03-04", "Expenses:Food", f"{n}.10", f"Shop {n}") for n in range(1200))
    file = tmp_path / "main.beancount"
    file.write_text("".join([USD, 'plugin "beancount.plugins.auto_accounts"\n', PAYSLIP, *meals]))
    return file


def run(*arguments, stdin=None, status=0):
    result = CliRunner().invoke(main, [*map(str, arguments), "--today", "2026-01-15"], input=stdin)
    assert result.exit_code == status, result.output
    return result


def test_a_query_runs_as_text_and_again_as_its_json(ledger):
    found = json.loads(run("query", ledger, FOOD, "--json").stdout)
    assert (found["status"], found["amounts"]) == ("answered", {"USD": "719520.00"})
    validate(found["query"], json.loads(run("query", "--schema").stdout))
    again = run("query", ledger, "-", "--json", stdin=json.dumps(found["query"]))
    assert json.loads(again.stdout) | {"ms": 0} == found | {"ms": 0}
    corrected = json.loads(run("ask", ledger, "my taxes", "--query", FOOD, "--json").stdout)
    assert corrected["amounts"] == found["amounts"]


def test_the_csv_of_a_total_adds_up_to_it_and_rows_are_all_there(ledger):
    lines = [*csv.DictReader(io.StringIO(run("query", ledger, FOOD, "--csv").stdout))]
    counted = [Decimal(line["amount"]) for line in lines if line["counted"] == "yes"]
    assert (len(lines), len(counted), sum(counted)) == (2400, 1200, Decimal("719520.00"))
    rows = run("query", ledger, "spending | sum by payee", "--csv")
    assert len(rows.stdout.splitlines()) == 1 + 1201
    assert rows.stderr == "Warning: The ledger's last entry is of 2025-03-04.\n"


def test_a_readable_answer_has_the_query_and_the_postings_that_were_counted(ledger):
    shown = run("query", ledger, "spending | where Expenses:Tax | sum").stdout
    assert "Query: spending | where Expenses:Tax | sum\n" in shown
    assert "Expenses:Tax  700.00 USD" in shown
    assert "3,000" not in shown


@pytest.mark.parametrize(
    ("arguments", "status", "told"),
    [
        (["--schema"], 0, '"$defs"'),
        (["--help"], 0, "QUERY"),
        (["spending | summ"], 2, "nearest is sum"),
        (['{"op": "nope"}'], 2, "JSON is not valid"),
        (['spending | where mentions "lamp" and acount = "x"'], 2, "nearest is account"),
        (["spending | where Expenses:Fod"], 2, "nearest is Expenses:Food"),
    ],
)
def test_help_and_slips_wait_for_no_model(ledger, arguments, status, told):
    command = [sys.executable, "-X", "importtime", "-m", "beancount_rag", "query", ledger]
    root = Path(__file__).parent.parent
    ran = subprocess.run(
        [*command, *arguments], cwd=root, capture_output=True, text=True, check=False
    )
    assert (ran.returncode, told in (ran.stderr if status else ran.stdout)) == (status, True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert not imported & {"onnxruntime", "beancount_rag.assistant"}
