"""The MCP server's tools for questions, through the SDK's client."""

import os
import sys
import threading
from datetime import date, timedelta
from pathlib import Path

import pytest
from ledgers import USD, paid
from mcp import StdioServerParameters
from mcp_client import TODAY, connected, serving

from beancount_rag import Assistant, assistant
from beancount_rag.mcp import served
from beancount_rag.query.functions import FUNCTIONS
from beancount_rag.query.guide import examples, guide
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.text_parser import STEPS

ROOT = Path(__file__).parents[2]
GROCERIES = "spending in 2025 | where Expenses:Food:Groceries | sum"
OPENING = USD + 'plugin "beancount.plugins.auto_accounts"\n'


@pytest.fixture
def tools(ledger):
    with serving(ledger) as own:
        yield own


def test_the_command_serves_on_its_streams_and_a_plugin_cannot_disturb_them(ledger):
    (ledger.parent / "chatty.py").write_text(
        "__plugins__ = ['chat']\n"
        "def chat(entries, options):\n"
        "    print('hello', end='', flush=True)\n"
        "    return entries, []\n"
    )
    ledger.write_text(f'option "insert_pythonpath" "TRUE"\nplugin "chatty"\n{ledger.read_text()}')
    arguments = ["-m", "beancount_rag", "mcp", str(ledger), "--today", "2024-12-31"]
    command = StdioServerParameters(
        command=sys.executable, args=arguments, env={**os.environ}, cwd=ROOT
    )
    with connected(command, mode="legacy") as tools:
        assert all(tool.annotations.read_only_hint for tool in tools.listed().values())
        answer = tools("query", query="spending in this year | where Expenses:Food | sum")
        assert (answer["amounts"], answer["warnings"]) == ({"EUR": "60.00"}, [])


def test_the_handshake_does_not_wait_for_the_models(ledger, monkeypatch):
    loading, go_on, load = threading.Event(), threading.Event(), assistant.shared_models

    def slowly(folder, progress):
        progress("Downloading the language model", 1, 2)
        loading.set()
        go_on.wait(60)
        return load(folder, progress)

    monkeypatch.setattr(assistant, "shared_models", slowly)
    with serving(ledger) as tools:
        assert loading.wait(60)
        assert "SOURCES" in tools.call("language").content[0].text
        with monkeypatch.context() as patch:
            patch.setattr(served, "PATIENCE", 0.01)
            assert "Downloading the language model, 1 of 2" in tools.error("describe")
        go_on.set()
        assert tools("describe")["currency"] == "EUR"


def test_query_and_ask_give_the_object_of_ask(tools, ledger):
    expected = Assistant(ledger).query(GROCERIES, today=TODAY).to_json()
    answer = tools("query", query=GROCERIES)
    sources = [entry.pop("source") for entry in answer["entries"]]
    assert {name: answer[name] for name in expected} | {"ms": 0} == expected | {"ms": 0}
    assert sources[0].startswith(
        '2025-03-04 * "Lidl" "Weekly shop"\n Expenses:Food:Groceries 80.00'
    )
    assert tools("query", query=answer["query"])["amounts"] == {"EUR": "115.25"}
    asked = tools(
        "ask", question="how much did I spend on groceries this year?", today="2024-12-01"
    )
    assert asked["amounts"] == {"EUR": "60.00"}


def test_search_finds_entries_by_meaning(tools):
    assert tools("search", words="desk")["entries"][0]["payee"] == "宜家"
    assert tools("search", words="desk", period="2024")["entries"] == []


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ("spending | where Expenses:Fod", "The nearest is Expenses:Food."),
        ("spending | total", "At character 12"),
        ({"op": "from", "source": "spending", "steps": [{"op": "sum"}]}, "$.steps[0].op"),
    ],
)
def test_an_invalid_query_is_told_how_to_mend(tools, query, hint):
    assert hint in tools.error("query", query=query)


def test_it_follows_edits_and_outlives_a_missing_file(tools, ledger):
    text = ledger.read_text()
    assert tools("query", query=GROCERIES)["amounts"] == {"EUR": "115.25"}
    ledger.unlink()
    assert ledger.name in tools.error("query", query=GROCERIES)
    ledger.write_text(text + paid("2025-08-01", "Expenses:Food:Groceries", "4.75 EUR"))
    assert tools("query", query=GROCERIES)["amounts"] == {"EUR": "120.00"}


def test_pages_reach_every_row_and_entry(ledger):
    days = [date(2020, 1, 1) + timedelta(n) for n in range(1050)]
    ledger.write_text(OPENING + "".join(paid(day, "Expenses:Food", 1) for day in days))
    with serving(ledger) as tools:
        first = tools("query", query="spending | sum by day")
        last = tools("query", query="spending | sum by day", row_offset=1000, entry_offset=1045)
    assert (len(first["rows"]), first["row_count"], first["next_row_offset"]) == (100, 1050, 100)
    assert (len(first["entries"]), first["next_entry_offset"]) == (10, 10)
    assert [row["label"] for row in last["rows"]] == [*map(str, days[1000:])]
    assert len(last["entries"]) == 5
    assert (last["next_row_offset"], last["next_entry_offset"]) == (None, None)


def test_describe_has_the_names_and_their_roles(tools):
    described = tools("describe")
    assert {"Assets:Bank:Checking (cash)", "Expenses:Food:Groceries"} <= {*described["accounts"]}
    assert (described["first"], described["tags"]) == ("2024-01-01", ["trip-oslo"])
    assert described["payees"][:2] == ["Hartley Lettings", "Marlow Studio"]
    assert described["left_out"] == {}


def test_describe_stays_short_and_names_has_the_rest(ledger):
    entries = (
        paid("2025-01-01", f"Expenses:Projects:Client{n}", 1, marks=f"#t{n} ^l{n}\n  k{n}: {n}")
        for n in range(200)
    )
    rent = paid("2025-01-01", "Expenses:Home:Rent", 1, "x" * 5000)
    ledger.write_text(OPENING + "".join(entries) + rent)
    with serving(ledger) as tools:
        result = tools.call("describe")
        found = tools("names", kind="accounts", containing="client", offset=100)
    assert len(result.content[0].text) < 4000
    described = result.structured_content
    assert described["accounts"][1:] == ["Expenses:Home:Rent", "Expenses:Projects +200 below"]
    assert len(described["tags"]) + described["left_out"]["tags"] == 200
    assert (len(found["names"]), found["total"], found["next_offset"]) == (100, 200, None)


def test_the_guide_names_the_whole_language():
    columns = {column for source in SOURCES.values() for column in source.fields}
    words = {*SOURCES, *columns, *FUNCTIONS, *STEPS} - {"fava"}
    assert {word for word in words if word not in guide("text")} == set()


def test_every_example_of_the_guide_runs():
    manual = Assistant(ROOT / "docs/reference/queries.beancount")
    answers = {q: manual.query(query, today=date(2025, 6, 10)) for q, query in examples()}
    unanswered = [question for question, one in answers.items() if one.status != "answered"]
    assert unanswered == ["Should I sell my gold?"]
