"""Questions as people type them, against answers worked out by hand."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from ledgers import paid

import beancount_rag
from beancount_rag.text.dates import find_dates

TODAY = date(2025, 10, 15)
HOME = Path(__file__).parents[1] / "fixtures/home.beancount"


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    file = tmp_path_factory.mktemp("typed") / "main.beancount"
    more = [
        paid("2025-08-09", "Expenses:Shopping", "1234.56 EUR", "Müller", "Sofa"),
        paid("2025-08-10", "Expenses:Food:Restaurants", "9.00 EUR", "Joe's Diner", "Lunch"),
        paid("2025-08-11", "Expenses:Home:Roof", "123456.00 EUR", "Topp", "New roof"),
    ]
    file.write_bytes(HOME.read_bytes() + "".join(more).encode())
    assistant = beancount_rag.Assistant(file)
    return lambda question, **more: assistant.ask(question, today=TODAY, **more)


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("HOW MUCH DID I SPEND ON GROCERIES IN MARCH 2025?", "80.00"),
        ("WHAT DID I SPEND IN MAY?", "102.00"),
        ("HOW MUCH DID I SPEND AT MÜLLER?", "1234.56"),
        ("How Much Did I Spend At Lidl Last Year", "60.00"),
        ("how much did I spend at Mu\u0308ller?", "1234.56"),
        ("how much did I spend at “Lidl”?", "140.00"),
        ("how much did I spend at „Lidl“?", "140.00"),
        ("how much did I spend at Joe’s Diner?", "9.00"),
        ("how much did I spend on groceries in ２０２４？", "60.00"),
        ("how much did I spend on groceries in ۲۰۲۴؟", "60.00"),
        ("how much did I spend on 2025\u201103\u201104?", "80.00"),
        ("find the 1.234,56 € payment", "1234.56"),
        ("find the 1\u202f234,56\xa0€ payment", "1234.56"),
        ("find the 1’234.56 payment", "1234.56"),
        ("find the １，２３４．５６ payment", "1234.56"),
        ("find the ۱٬۲۳۴٫۵۶ payment", "1234.56"),
        ("find the 1,23,456 payment", "123456.00"),
        ("how much did I spend on 15/03/2025?", "45.50"),
        ("how much did I spend on 03/15/2025?", "45.50"),
        ("how much did I spend on 03.04.2025?", "35.25"),
        ("how much did I spend from 03/04/2025 to 25/04/2025?", "35.25"),
        ("how much did I spend from 03/04/2025 to 04/25/2025?", "359.75"),
        ("how much did I spend from 03/04 to 25/04?", "35.25"),
        ("how much did I spend from 03/15/2025 to 04/03/2025?", "279.75"),
        ("how much did I spend on taxis since 03/04/2025?", "32.00"),
    ],
)
def test_any_way_of_typing_gives_the_figure(ask, question, figure):
    answer = ask(question)
    assert (answer.status, answer.amounts) == ("answered", {"EUR": Decimal(figure)})


@pytest.mark.parametrize(("limit", "count"), [("1.234,55 €", 2), ("1.234,56 €", 1)])
def test_a_continental_threshold_holds_to_the_cent(ask, limit, count):
    answer = ask(f"how many expenses over {limit}?")
    assert (answer.status, answer.count) == ("answered", count)


@pytest.mark.parametrize(
    ("question", "figures"),
    [
        ("how much did I spend on 03/04/2025?", ("80.00", "35.25")),
        ("how much did I spend on 3-4-25?", ("80.00", "35.25")),
        ("how much did I spend on ۰۳/۰۴/۲۰۲۵?", ("80.00", "35.25")),
        ("Wie viel habe ich am 03/04/2025 ausgegeben?", ("80.00", "35.25")),
        ("how much did I spend on groceries since 03/04/2025?", ("115.25", "35.25")),
        ("how much did I spend on groceries before 03/04/2025?", ("60.00", "140.00")),
        ("how much did I spend between 03/04/2025 and 05/06/2025?", ("359.75", "257.25")),
        ("how much did I spend in the week of 03/04/2025?", ("80.00", "35.25")),
    ],
)
def test_a_date_with_two_figures_is_flagged_and_either_can_be_chosen(ask, question, figures):
    answer = ask(question)
    assert answer.status == "flagged"
    choices = [beancount_rag.Correction(r["choice"]) for r in answer.to_json()["readings"]]
    offered = [ask(question, correction=choice).amounts for choice in choices]
    assert all({"EUR": Decimal(figure)} in offered for figure in figures), offered


@pytest.mark.parametrize(
    ("text", "swappable"),
    [
        ("from 03/04/2025 to 05/06/2025", True),
        ("the week of 03/04", True),
        ("from 03/04/2025 to 25/04/2025", False),
        ("03/03/2025", False),
        ("in the last year", False),
    ],
)
def test_a_period_knows_whether_its_day_and_month_can_be_swapped(text, swappable):
    assert [found.swappable for found in find_dates(text, TODAY)] == [swappable]
