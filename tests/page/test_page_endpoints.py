"""The endpoints of a running Fava."""

import csv
import io
import json
import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from fava_server import fetch
from page_ledger import (
    ABSENT,
    AMBIGUOUS,
    BY_CATEGORY,
    BY_MONTH,
    GROCERIES,
    GROCERIES_2023,
    GROCERIES_2024,
    RENT_2024,
)

JSON = {"Content-Type": "application/json"}
WRITES = [
    "remember",
    "clear_history",
    "save",
    "unsave",
    "flag",
    "teach",
    "forget",
    "forget_reading",
]
RENT = "Expenses:Home:Rent"


def query_total(site, link):
    """What Fava's Query page shows for a link."""
    params = {name: values[0] for name, values in parse_qs(urlsplit(link).query).items()}
    rows = json.loads(fetch(f"{site.base}/api/query?{urlencode(params)}")[1])["data"]["rows"]
    return round(sum(row[-1]["USD"] for row in rows), 2)


def test_asking_writes_nothing(home):
    assert home.ask(GROCERIES)["figure"] == GROCERIES_2024
    assert home.ask(AMBIGUOUS)["status"] == "flagged"
    assert home.ask(GROCERIES, accounts=RENT)["figure"] == RENT_2024
    assert not home.state.exists()


def test_every_starter_is_answered_and_some_name_the_ledgers_own_things(home):
    questions = [starter["question"] for starter in home.settled()["starters"]]
    assert len(questions) >= 5
    assert any(re.search("Oak Lettings|Greenleaf Market|#lisbon", text) for text in questions)
    for question in questions:
        reply = home.ask(question)
        assert reply["status"] == "answered", question
        assert reply["entries"], question


def test_the_time_filter_applies_unless_the_question_has_a_period(home):
    filtered = home.ask("How much did I spend on groceries?", time="2023")
    assert filtered["figure"] == GROCERIES_2023
    assert "Fava's time filter (in 2023) applies." in filtered["notes"]
    overridden = home.ask(GROCERIES, time="2023")
    assert overridden["figure"] == GROCERIES_2024
    assert query_total(home, overridden["bql"]["url"]) == 1042.80


@pytest.mark.parametrize(
    ("params", "total"),
    [({"filter": "#lisbon"}, 64.50), ({"account": "Liabilities:Card"}, 1131.05)],
)
def test_the_other_filters_apply_here_and_on_the_query_page(home, params, total):
    reply = home.ask("How much did I spend in 2024?", **params)
    assert reply["figure"] == f"{total:,.2f} USD"
    assert any(value in note for note in reply["notes"] for value in params.values())
    assert query_total(home, reply["bql"]["url"]) == total


def test_only_an_explicit_conversion_counts(home):
    converted = home.ask(GROCERIES, conversion="EUR")
    assert converted["figure"] == "834.24 EUR"
    assert "Fava's currency switch applies: in EUR." in converted["notes"]
    assert not any("switch" in note for note in home.ask(GROCERIES)["notes"])


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"time": "soon"}, "soon"),
        ({"filter": "((("}, "filter"),
        ({"conversion": "XYZ"}, "no currency XYZ"),
        ({"period": "March"}, "not a period"),
        ({"period": "2024-05-01..2024-01-01"}, "before it begins"),
        ({"accounts": "Expenses:Nope"}, "no account Expenses:Nope"),
    ],
)
def test_a_bad_parameter_is_named(home, params, cause):
    response = home.get("ask", q=GROCERIES, **params)
    assert (response["ok"], response["data"], response["error"]["kind"]) == (False, None, "invalid")
    assert cause in response["error"]["message"]


@pytest.mark.parametrize(("length", "cause"), [(0, "empty"), (100_000, "100,000 characters")])
def test_an_unusable_question_is_declined(home, length, cause):
    reply = home.ask("x" * length)
    assert reply["status"] == "declined"
    assert cause in reply["text"]


def test_a_link_to_a_vanished_reading_says_so(home):
    reply = home.ask(GROCERIES, reading="000000-000000")
    assert reply["figure"] == GROCERIES_2024
    assert "no longer on offer" in reply["warnings"][0]


def test_choosing_a_date_teaches_no_word(home):
    question = "How much did I spend on restaurants on 03/04/2024?"
    by_period = {r["first"]: r["key"] for r in home.ask(question)["readings"]}
    assert home.post("teach", q=question, reading=by_period["2024-03-04"])["data"]["learnt"] is None
    assert not home.stored()


def test_undo_restores_what_a_word_meant_before(home):
    home.post("teach", q=ABSENT, accounts=RENT)
    learnt = home.post("teach", q=ABSENT, accounts="Expenses:Food:Groceries")["data"]["learnt"]
    assert home.ask(ABSENT)["figure"] == GROCERIES_2024
    home.post("forget", learnt["undo"])
    assert home.ask(ABSENT)["figure"] == RENT_2024


def test_each_ledger_has_its_own_store(home, scratch):
    home.post("save", {"question": GROCERIES})
    assert scratch.post("save", {"question": BY_MONTH})["ok"]
    assert [item["question"] for item in home.settled()["library"]["saved"]] == [GROCERIES]


def test_a_damaged_store_is_reported_and_questions_are_still_answered(home):
    home.post("teach", q=ABSENT, accounts=RENT)
    [taught] = home.state.glob("*/taught.toml")
    taught.write_text("not = = toml")
    reply = home.ask(GROCERIES)
    assert reply["figure"] == GROCERIES_2024
    assert "taught.toml" in reply["warnings"][0]
    assert "taught.toml" in home.settled()["library"]["faults"][0]
    assert not home.post("teach", q=ABSENT, accounts=RENT)["ok"]
    assert taught.read_text() == "not = = toml"


@pytest.mark.parametrize(
    "headers",
    [
        JSON | {"Origin": "http://127.0.0.1:1"},
        JSON | {"Origin": "null"},
        JSON | {"Sec-Fetch-Site": "same-site"},
        {"Content-Type": "text/plain"},
    ],
)
def test_writes_from_another_origin_are_refused(home, headers):
    body = json.dumps({"question": GROCERIES, "phrase": "cabs"}).encode()
    for endpoint in WRITES:
        status, text = fetch(home.url(endpoint, q=ABSENT, accounts=RENT), body, headers)
        assert (status, json.loads(text)["error"]["kind"]) == (403, "foreign")
        assert fetch(home.url(endpoint))[0] == 404
    assert not home.state.exists()


@pytest.mark.parametrize(
    ("endpoint", "body"),
    [("save", []), ("save", {"question": 5}), ("forget", {"phrase": "cabs", "restore": "x"})],
)
def test_a_malformed_write_is_refused(home, endpoint, body):
    assert home.post(endpoint, body)["error"]["kind"] == "invalid"


def test_read_only_answers_and_refuses_every_write(guarded, home):
    assert guarded.settled()["read_only"]
    assert not home.settled()["read_only"]
    assert guarded.ask(GROCERIES)["status"] == "answered"
    assert {fetch(guarded.url(endpoint), b"{}", JSON)[0] for endpoint in WRITES} == {401}
    assert not guarded.state.exists()


@pytest.mark.parametrize(
    "question", [GROCERIES, BY_MONTH, BY_CATEGORY, "Show my expenses over 900 USD in 2024"]
)
def test_no_figure_leaves_an_incognito_server(guarded, home, question):
    figure = re.compile(
        r"\d\.\d\d?[ ,]USD|\d,\d{3}|> 900|over 900|\b(950\.0|1042\.8|1031\.4|11400)"
    )
    for endpoint in ("ask", "csv"):
        assert figure.search(fetch(home.url(endpoint, q=question))[1])
        masked = fetch(guarded.url(endpoint, q=question))[1]
        assert json.loads(masked)["ok"]
        assert not figure.search(masked)
    assert "in 2024" in guarded.ask(question)["reading"]["text"]


def test_incognito_gives_no_link_to_a_query_with_a_figure_in_it(guarded):
    assert guarded.ask("Show my expenses over 900 USD in 2024")["bql"]["url"] is None
    assert guarded.ask(GROCERIES)["bql"]["url"]


@pytest.mark.parametrize("server", ["home", "guarded"])
def test_no_cell_of_the_csv_is_a_formula(request, server):
    text = request.getfixturevalue(server).get("csv", q="How much did I spend on taxis in 2024?")
    cells = [cell for row in csv.reader(io.StringIO(text["data"]["text"])) for cell in row]
    assert "Expenses:Transport:Taxi" in cells
    assert {cell for cell in cells if cell.startswith(("=", "-"))} <= {"-23.75"}
