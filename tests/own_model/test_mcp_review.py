"""The MCP server's audit and drafts: a client may queue a change, and only a person makes it."""

import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from mcp_client import TODAY, serving

from beancount_rag.cli import main

TWICE = """
2025-03-20 * "Decathlon" "Camping tent"
  Expenses:Shopping  199.00 EUR
  Assets:Bank:Checking
"""
TENT = 'spending | where payee = "Decathlon"'


def run(command, ledger, *rest):
    arguments = [command, str(ledger), "--today", str(TODAY), *rest]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code in (0, 1), result.output
    return result.stdout


def place(tools, query):
    entry = tools("query", query=query)["entries"][0]
    return {name: entry[name] for name in ("filename", "lineno")}


@pytest.fixture
def tools(ledger):
    with serving(ledger, allow_queue=True) as own:
        yield own


def test_by_default_nothing_is_written(ledger):
    text = ledger.read_text() + TWICE + "\n2025-03-01 balance Liabilities:CreditCard 0 EUR\n"
    ledger.write_text(text)
    with serving(ledger) as tools:
        findings = tools("audit")["findings"]
        assert "12.40 EUR" in tools("draft", sentence="paid Lidl 12.40 yesterday")["entry"]
        assert tools("ask", question="how much on zeppelins and such?")["status"] != "answered"
        assert tools("review_queue")["items"] == []
        assert "Unknown tool" in tools.error("queue_draft", sentence="paid Lidl 12.40")
        assert [*Path(os.environ["BEANCOUNT_RAG_STATE"]).iterdir()] == []
        assert ledger.read_text() == text

        recorded = json.loads(run("audit", ledger, "--json"))["findings"]
        assert [one["id"] for one in findings] == [one["id"] for one in recorded]
        twin = next(one for one in tools("review_queue")["items"] if one["kind"] == "duplicate")
        run("review", ledger, "dismiss", twin["id"])
        assert twin["id"] not in [one["id"] for one in tools("audit")["findings"]]


def test_a_queued_draft_is_added_only_by_a_person(tools, ledger):
    before = ledger.read_text()
    own = '2025-10-01 * "Kiosk" "Gum"\n  Expenses:Shopping 1.10 EUR\n  Assets:Bank:Checking'
    tools("queue_draft", sentence="paid Lidl 12.40 yesterday")
    queued = tools("queue_draft", sentence="gum", entry=own)
    assert tools("review_queue")["total"] == 2
    assert ledger.read_text() == before
    run("review", ledger, "confirm", queued["id"])
    assert tools("query", query='spending | where payee = "Kiosk"')["amounts"] == {"EUR": "1.10"}
    assert ["12.40" in item["entry"] for item in tools("review_queue")["items"]] == [True]


def test_a_suggested_fix_outlasts_an_audit_and_is_made_only_by_a_person(tools, ledger):
    before, changes = ledger.read_text(), {"postings": [{"index": 0, "number": "19.90"}]}
    queued = tools("queue_fix", **place(tools, TENT), changes=changes, reason="See the receipt.")
    added = [line["text"] for line in queued["diff"][0]["lines"] if line["sign"] == "+"]
    assert [line.split() for line in added] == [["Expenses:Shopping", "19.90", "EUR"]]
    run("audit", ledger, "--accept-before", "2025-10-01")
    assert ledger.read_text() == before
    run("review", ledger, "fix", queued["id"], "--yes")
    assert tools("query", query=TENT)["amounts"] == {"EUR": "19.90"}
    assert queued["id"] not in [item["id"] for item in tools("review_queue")["items"]]


def test_a_suggested_deletion_does_not_move_on_to_the_other_copy(tools, ledger):
    ledger.write_text(ledger.read_text() + TWICE)
    first = min(tools("query", query=TENT)["entries"], key=lambda entry: entry["lineno"])
    at = {"filename": first["filename"], "lineno": first["lineno"]}
    queued = tools("queue_fix", **at, changes={"delete": True}, reason="Booked twice.")
    run("review", ledger, "fix", queued["id"], "--yes")
    assert tools("query", query=TENT)["entry_count"] == 1
    assert tools("review_queue")["items"] == []


def test_what_makes_no_sense_is_not_queued(tools):
    at = place(tools, TENT) | {"reason": "Why not."}
    refusals = {
        "no account": {"postings": [{"index": 0, "account": "Expenses:Nope"}]},
        "0 to 1": {"postings": [{"index": 2, "number": "1"}]},
        "either": {"delete": True, "payee": "Shop"},
        "nothing": {"payee": "Decathlon"},
        "pattern": {"narration": "two\nlines"},
    }
    for words, changes in refusals.items():
        assert words in tools.error("queue_fix", **at, changes=changes)
    assert "No transaction" in tools.error("queue_fix", **at | {"lineno": 1}, changes={})
    assert "one transaction" in tools.error("queue_draft", sentence="x", entry=f'plugin "a"{TWICE}')
    assert "Nothing was queued" in tools.error("queue_draft", sentence="paid Lidl")
    assert tools("review_queue")["items"] == []


def test_a_client_reconciles_a_statement_and_is_asked_what_is_unclear(ledger):
    with serving(ledger) as tools:
        own = tools("unreconciled")["accounts"][0]
        statement = {"account": own["account"], "statement": "Date,Text,Debit\n03/04/2020,Tea,3.10"}
        assert tools("reconcile", **statement)["layout"]["dates"].keys() == {"dmy", "mdy"}
        [row] = tools("reconcile", **statement, layout={"dates": "dmy"})["missing"]
        assert (row["date"], row["number"]) == ("2020-04-03", "-3.10")
        assert tools(
            "reconcile", account=own["account"], balance=own["balance"], currency=own["currency"]
        )["reconciled"]
