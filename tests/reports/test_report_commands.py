"""`beancount-rag report` in its four forms, the nightly review, and the MCP tools."""

import csv
import io
import json
import re
import shutil

import pytest
from click.testing import CliRunner
from own_model.mcp_client import serving
from report_ledger import HOSTILE

from beancount_rag.cli import main
from beancount_rag.reports.render.csv_form import to_csv
from beancount_rag.reports.render.html import to_page


def command(*arguments, status=0, today="2026-01-10"):
    result = CliRunner().invoke(main, [*map(str, arguments), "--today", today])
    assert result.exit_code == status, result.output
    return result


def test_text_has_the_tables(studio):
    text = command("report", "review", studio, "--section", "statement").stdout
    assert re.search(r"^Result +1,735.00 +1,320.00 +\+415.00 +1,298.00$", text, re.MULTILINE)


def test_json_has_each_figures_query_and_entries(studio):
    arguments = "--section", "investments", "--year", "2025", "--json"
    (section,) = json.loads(command("report", "tax", studio, *arguments).stdout)["sections"]
    (cell,) = section["blocks"][0]["rows"][0]["cells"]
    assert (cell["amounts"], cell["entry_count"]) == ({"USD": "25.00"}, 1)
    assert (cell["entries"][0]["date"], cell["query"]["source"]) == ("2025-06-30", "income")
    assert cell["query_text"].startswith("income in 2025 | where Income:Dividends")


def test_csv_has_numbers_and_no_formula(december):
    lines = [*csv.reader(io.StringIO(to_csv(december)))]
    assert [f"'{HOSTILE}", "400.00", "0.00", "400.00", "2"] in lines
    assert ["Expenses:Food", "100.00", "127.00", "-27.00", "127.00"] in lines


def test_a_page_stands_alone_and_can_leave_the_entries_out(december):
    page = to_page(december)
    assert "<svg" in page
    assert "What was this?" in page
    assert not re.search(r"<img|<script|<link|href=|https?:", page)
    assert set(re.findall(r'popovertarget="(\w+)"', page)) == set(re.findall(r' id="(\w+)"', page))
    assert "What was this?" not in to_page(december, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--html", "LEDGER"], "is part of the ledger"),
        (["--json", "--csv"], "only one of"),
        (["--depth", "0"], "depth"),
    ],
)
def test_a_slip_is_refused(studio, arguments, message):
    given = [studio if word == "LEDGER" else word for word in arguments]
    assert message in command("report", "review", studio, *given, status=2).stderr


def test_the_nightly_audit_writes_a_months_review_and_tells_of_it_once(studio, tmp_path):
    ledger = shutil.copy(studio, tmp_path)
    nightly = "audit", ledger, "--only-new", "--review", tmp_path
    assert "December 2025 in review is in" in command(*nightly, status=1).stdout
    page = tmp_path / "review-2025-12.html"
    assert "Open findings of the audit" in page.read_text()
    page.write_text("old")
    assert command(*nightly).stdout == ""
    assert "1,735.00 USD" in page.read_text()


def test_mcp_gives_a_report_whose_queries_run(studio):
    with serving(studio) as tools:
        report = tools("period_review", period="2025-09", sections=["statement"])
        income = report["sections"][0]["blocks"][0]["tiles"][0]["figure"]
        assert income["amounts"] == {"USD": "3900.00"}
        assert tools("query", query=income["query_text"])["amounts"] == income["amounts"]
        assert "Withheld from pay" in tools.call("tax_report", year="2024").content[0].text
        assert "no period" in tools.error("period_review", period="soonish")
        ahead = tools("forecast", days=30, accounts=["Assets:Bank:Checking"])
        assert (ahead["request"]["report"], ahead["period"]["last"]) == ("forecast", "2025-11-14")
