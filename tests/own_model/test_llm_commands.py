"""An LLM at the command line: its answer, confirming its reading, and scoring it."""

import json

import pytest
from click.testing import CliRunner
from llm_server import raw, writes

from beancount_rag.cli import main
from benchmarks.llm import main as score

#: The built-in parser declines it.
ODD = "should I buy a house?"
FOOD = "spending in last month | where Expenses:Food | sum"


@pytest.fixture
def run(ledger, llm, monkeypatch):
    monkeypatch.setenv("BEANCOUNT_RAG_LLM_URL", llm.url)
    monkeypatch.setenv("BEANCOUNT_RAG_LLM_MODEL", "own")

    def ran(command, *rest, today="2025-05-01"):
        arguments = [command, str(ledger), "--today", today, *rest]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in rest else result.stdout

    return ran


def test_a_person_gets_the_parsers_answer_and_then_the_llms(run, llm):
    llm.replies[:] = [writes(FOOD), raw(503, b"")]
    own, _, second = run("ask", ODD).partition("\n\n")
    assert "not something this ledger can answer" in own
    assert "35.25 EUR" in second
    assert "Note: Read by the language model own." in second
    assert run("ask", ODD).splitlines() == [
        own,
        f"Note: The language model own gave no reading. {llm.url[7:-3]} answered with HTTP 503.",
    ]


def test_a_reading_confirmed_in_review_needs_no_llm(run, llm):
    llm.replies.append(writes(FOOD))
    assert run("ask", ODD, "--json", today="2025-10-01")["status"] == "flagged"
    (item,) = run("review", "--json")["items"]
    assert run("review", "--json", "show", item["id"])["items"][0]["readings"][0]["query"] == FOOD
    run("review", "confirm", item["id"])
    answer = run("ask", ODD, "--json")
    assert (answer["status"], answer["read_by"]) == ("answered", "user")
    assert (answer["amounts"], len(llm.requests)) == ({"EUR": "35.25"}, 1)


def test_a_query_can_be_remembered_for_its_question(run, llm):
    assert "From now on" in run("ask", ODD, "--query", FOOD, "--remember")
    assert (run("ask", ODD, "--json")["amounts"], llm.requests) == ({"EUR": "35.25"}, [])


def test_a_remote_url_is_refused(ledger):
    options = ["--llm-url", "https://llm.invalid/v1", "--llm-model", "m"]
    result = CliRunner().invoke(main, ["ask", str(ledger), ODD, *options])
    assert result.exit_code == 2
    assert "llm.invalid is not this machine" in result.stderr


def test_one_command_scores_an_endpoint(ledger, llm):
    llm.replies.append(writes(FOOD))
    case = {"ledger": ledger.name, "question": ODD, "today": "2025-05-01"}
    cases = (case | {"expect": [{"amounts": {"EUR": number}}]} for number in ("35.25", "1"))
    (file := ledger.with_name("questions.jsonl")).write_text("\n".join(map(json.dumps, cases)))
    options = [str(file), "--llm-url", llm.url, "--llm-model", "own"]
    *_, without, with_it = CliRunner().invoke(score, options).stdout.splitlines()
    assert "| 0.0% | 0.0% |" in without
    assert with_it.startswith("| with own, when unsure | 50.0% | 50.0% | 2 |")
