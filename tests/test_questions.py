"""Whole questions, through the shipped weights, against answers worked out by hand."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from beancount_rag.ask.correction import Correction
from beancount_rag.ask.judge.critic import judge
from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ask.verdicts import attempts_at, parse_of
from beancount_rag.assistant import build_snapshot
from beancount_rag.history.taught import Alias, Taught
from beancount_rag.index.text_index import TextIndex
from beancount_rag.ledger import files
from beancount_rag.settings import Settings
from beancount_rag.text.periods import Period
from router.paths import Route

TODAY = date(2025, 10, 15)


@pytest.fixture(scope="module")
def pipeline():
    books = files.load(Path(__file__).parent / "fixtures/home.beancount").books
    return Pipeline(build_snapshot(books, Settings()))


@pytest.fixture
def ask(pipeline):
    return lambda question, **more: pipeline.answer(Request(question, TODAY, **more))


@pytest.fixture
def searches(monkeypatch):
    """Every FAISS search that is made."""
    made, near = [], TextIndex.near
    monkeypatch.setattr(TextIndex, "near", lambda *args: made.append(args) or near(*args))
    return made


def eur(number):
    return {"EUR": Decimal(number)}


@pytest.mark.parametrize(
    ("question", "field", "expected"),
    [
        ("How much did I spend on groceries this year?", "amounts", eur("115.25")),
        ("how much did I spend eating out in Q1", "amounts", eur("45.50")),
        ("how much did I spend on grocries in 2024", "amounts", eur("60")),
        ("what did I spend at Lidl and Aldi in 2025?", "amounts", eur("115.25")),
        (
            "how much did I spend on food this year, excluding restaurants?",
            "amounts",
            eur("115.25"),
        ),
        ("how much did I spend on food with the credit card?", "amounts", eur("195.50")),
        ("how much did I spend on rent?", "amounts", eur("1850")),
        ("what was my total income in 2025?", "amounts", eur("4150")),
        ("how much did the Oslo trip cost?", "amounts", eur("102")),
        ("what is my checking balance?", "amounts", eur("8235.75")),
        ("what was my net worth at the end of 2024?", "amounts", eur("7040")),
        ("how many VWCE shares do I own?", "amounts", {"VWCE": Decimal(10)}),
        ("what is the unrealised gain on VWCE?", "amounts", eur("200")),
        ("how much does Marlow Studio owe me?", "amounts", eur("650")),
        ("how many purchases over 100 EUR did I make in 2025?", "count", 3),
        ("which month of 2025 did I spend the most in?", "name", "2025-02"),
        ("when did I last shop at Lidl?", "date", date(2025, 3, 4)),
        ("when did Marlow Studio last pay me?", "date", date(2025, 7, 25)),
        ("did Marlow Studio pay the September invoice?", "yes", False),
        ("did I pay rent in March 2025?", "yes", False),
        ("How much did I spend on food excluding restaurants in Oslo?", "amounts", eur("220.75")),
        ("did I record the tent?", "yes", True),
        ("compare my rent in 2025 with 2024", "amounts", eur("50")),
        ("how much did I spend in the month I bought the tent?", "amounts", eur("324.50")),
        ("Wie viel habe ich 2024 für Miete ausgegeben?", "amounts", eur("900")),
        ("Combien ai-je dépensé en taxi en mai 2025 ?", "amounts", eur("32")),
        ("¿Cuánto gasté en restaurantes este año?", "amounts", eur("115.50")),
        ("در سال ۲۰۲۴ چقدر برای اجاره خرج کردم؟", "amounts", eur("900")),
        ("书桌花了多少钱？", "amounts", eur("120")),
    ],
)
def test_answers(ask, question, field, expected):
    answer = ask(question)
    assert getattr(answer, field) == expected, answer.text
    assert answer.status == "answered"


@pytest.mark.parametrize(
    ("follow_up", "expected"),
    [("and the year before?", "60"), ("what about rent?", "950"), ("only at Aldi", "35.25")],
)
def test_a_follow_up_edits_the_question_before(ask, follow_up, expected):
    history = ["How much did I spend on groceries in 2025?"]
    assert ask(follow_up, history=history).amounts == eur(expected)


@pytest.mark.parametrize(
    ("history", "question", "field", "expected"),
    [
        ("When did I last shop at Lidl?", "how much have I spent there?", "amounts", eur("140")),
        ("When did I first pay rent?", "and the last time?", "date", date(2025, 2, 1)),
        ("How much did I spend excluding rent?", "including rent?", "amounts", eur("2491.75")),
        ("How much did I spend on groceries in 2025?", "and all time?", "amounts", eur("175.25")),
        ("Which month did I spend the most?", "and the least?", "name", "2025-04"),
        (None, "How much did I spend in my cheapest month?", "amounts", eur("35.25")),
        (None, "What was my income less rent in 2024?", "amounts", eur("2100")),
        (None, "How much did I spend on rent, groceries or taxis?", "amounts", eur("2057.25")),
        (None, "What was my second biggest expense?", "amounts", eur("900")),
    ],
)
def test_nothing_said_is_lost(ask, history, question, field, expected):
    answer = ask(question, history=[history] if history else [])
    assert getattr(answer, field) == expected, answer.text


@pytest.mark.parametrize(
    "question",
    [
        "How much did I spend in the month after I bought the tent?",
        "What was my average monthly spending in March and May 2025?",
        "How much did I spend on rent, groceries, restaurants, Decathlon, Aldi, Lidl or taxis",
    ],
)
def test_what_the_parser_cannot_say_is_never_sure(ask, question):
    assert ask(question).status != "answered"


def test_a_threshold_holds_for_the_converted_amount(books):
    """
    option "operating_currency" "EUR"
    2025-01-01 price USD 0.5 EUR
    2025-02-01 * "Walmart"
      Expenses:Groceries  120 USD
      Assets:Cash
    """
    pipeline = Pipeline(build_snapshot(books, Settings()))
    answer = pipeline.answer(Request("How many purchases over 100 EUR did I make?", TODAY))
    assert (answer.status, answer.count) == ("answered", 0)
    assert pipeline.answer(Request("How many purchases over 50 EUR did I make?", TODAY)).count == 1


def test_an_opening_entry_is_no_transfer(books):
    """
    2025-01-01 * "Opening"
      Assets:Checking  900 EUR
      Assets:Savings  2000 EUR
      Equity:Opening
    2025-02-01 * "Put aside"
      Assets:Savings  500 EUR
      Assets:Checking
    """
    pipeline = Pipeline(build_snapshot(books, Settings()))
    question = "How much did I transfer from checking to savings?"
    assert pipeline.answer(Request(question, TODAY)).amounts == eur("500")
    assert not pipeline.answer(Request("How much did I spend?", TODAY)).entries


def test_a_whole_question_owes_nothing_to_the_one_before(ask):
    history = ["How much did I spend on groceries in 2024?"]
    assert ask("How much have I spent on taxis?", history=history).amounts == eur("32")


def test_an_absent_topic_gets_names_and_no_figure(ask):
    answer = ask("how much did I spend on my yacht?")
    assert (answer.amounts, len(answer.nearest)) == (None, 3)
    assert "nothing like “yacht”" in answer.text


def test_off_topic_is_declined(ask):
    assert ask("what is the capital of Peru?").status == "declined"


def test_an_ambiguous_date_is_flagged_with_both_readings(ask):
    answer = ask("how much did I spend on 03/04/2025?")
    assert answer.status == "flagged"
    assert {date(2025, 3, 4), date(2025, 4, 3)} <= {r.first for r in answer.readings.values()}
    assert answer.clarification.question == "Which days do you mean?"
    assert {*answer.clarification.options.values()} == {"2025-03-04", "2025-04-03"}


def test_a_condition_that_the_parser_lacks_is_flagged(ask):
    answer = ask("how much did I spend on restaurants on rainy days?")
    assert answer.status != "answered"


def test_faiss_is_searched_only_when_the_gate_says_so(ask, searches):
    assert not ask("how much did I spend on rent in 2024?").reflection.retrieve
    assert not searches
    found = ask("did I record the tent?")
    assert found.reflection.retrieve
    assert searches
    assert found.entries[0].entry.narration == "Camping tent"
    assert found.entries[0].is_rel > 0.5


def test_the_gate_and_the_pass_mark_are_settings(pipeline, searches):
    never = replace(pipeline, settings=Settings(gate_threshold=1))
    assert not never.answer(Request("did I record the tent?", TODAY)).entries
    assert not searches
    always = replace(pipeline, settings=Settings(gate_threshold=0))
    assert always.answer(Request("rent in 2024", TODAY)).reflection.retrieve
    lenient = replace(pipeline, settings=Settings(min_use=1))
    assert (
        lenient.answer(Request("how much did I spend on 03/04/2025?", TODAY)).status == "answered"
    )


def test_another_route_gives_another_result_or_a_refusal(ask):
    question = "how much did I spend on taxis?"
    assert ask(question).route == Route("accounts", "postings")
    forced = ask(question, route=Route("tags", "postings"))
    assert forced.amounts != eur("32")
    assert ask(question, route=Route("events", "postings")).status == "declined"


def test_the_route_decides_what_a_name_is(ask):
    question = "how many transactions with Marlow in 2025?"
    payee = ask(question, route=Route("payees", "transactions"))
    account = ask(question, route=Route("accounts", "transactions", "postings"))
    assert payee.reading.payees == ["Marlow Studio"]
    assert (account.reading.payees, account.reading.accounts) == ([], ["Assets:Receivable:Marlow"])
    assert payee.mql.stages != account.mql.stages


def test_the_critic_doubts_every_reading_that_drops_an_exclusion(pipeline):
    request = Request("how much did I spend on food in 2025, excluding restaurants?", TODAY)
    snapshot, (linker, context) = pipeline.snapshot, pipeline.tools(TODAY)
    parse = parse_of(request, snapshot)
    sound = parse.outlines[0]
    at = [action.name for action in sound.actions].index("node:not/1")
    dropped = replace(sound, actions=(*sound.actions[: at - 1], *sound.actions[at + 2 :]))

    def verdicts(outline):
        own = replace(parse, outlines=[outline])
        return judge(attempts_at(request, own, linker, context), own, snapshot.models, Settings())

    assert verdicts(sound)[0].is_use >= 4
    for verdict in verdicts(dropped):
        assert verdict.is_use <= 3
        assert "restaurants" in " ".join(verdict.attempt.candidate.unused)


def test_a_mirror_that_disagrees_with_the_entries_is_not_believed(pipeline, monkeypatch):
    mirror, cells = pipeline.snapshot.mirror, pipeline.snapshot.mirror.cells
    monkeypatch.setattr(
        mirror, "cells", lambda q: [c._replace(number=c.number + 1) for c in cells(q)]
    )
    answer = pipeline.answer(Request("how much did I spend on rent in 2024?", TODAY))
    assert (answer.status, answer.reflection.is_sup) == ("flagged", "none")


def test_a_correction_replaces_the_accounts_and_the_period(ask):
    correction = Correction(accounts=["Expenses:Food"], period=Period(date(2025, 5, 1)))
    assert ask("how much did I spend on rent in 2024?", correction=correction).amounts == eur("70")


@pytest.mark.parametrize(
    ("taught", "question"),
    [
        (
            Taught({"wheels": Alias("accounts", ("Expenses:Transport",))}),
            "what did I spend on wheels?",
        ),
        (Taught(roles={"Expenses:Transport": "tax"}), "how much did I pay in taxes?"),
    ],
)
def test_what_was_taught_outranks_the_models(pipeline, taught, question):
    answer = replace(pipeline, taught=taught).answer(Request(question, TODAY))
    assert (answer.status, answer.amounts) == ("answered", eur("32"))


def test_the_same_question_gets_the_same_answer(ask):
    first, second = (ask("did I ever buy camping gear?").to_json() | {"ms": 0} for _ in range(2))
    assert first == second
