"""What a forecast says, and how the user changes it."""

import json
import re
from datetime import date

import pytest
from ahead import BANK, PAY, RENT, STEADY, Forecast, opened
from click.testing import CliRunner
from ledgers import paid

from beancount_rag.cli import main
from beancount_rag.errors import ReportError
from beancount_rag.query.view import View
from beancount_rag.reports.report import Line


@pytest.fixture(scope="module")
def steady(books_from):
    return books_from(STEADY)


def test_what_is_due(steady):
    made = Forecast(steady, question="due")
    assert made.due == [("Landlord", "2025-07-03", -1000), ("Acme", "2025-07-28", 1000)]
    assert "about 1,000 USD is expected to go out (Landlord)" in made.summary
    assert Forecast(steady, question="due", days=7).due == made.due[:1]
    assert [day for _, day, _ in Forecast(steady, question="due", period="2025-09").due] == [
        "2025-09-03",
        "2025-09-28",
    ]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"question": "lowest"}, "would be lowest around 2025-07-03, at about 1,000 USD"),
        ({"question": "balance", "period": "2025-08-15"}, "to about 1,000 USD by 2025-08-15"),
        ({"question": "runway"}, "would not run out by 2027-06-30"),
        ({"question": "runway", "drop": ["acme"]}, "last about 2 months, until around 2025-09-03"),
        ({"amount": "900", "period": "2025-08"}, "900.00 USD on 2025-08-01 looks affordable"),
        # There is enough on the day, but not for the rent after it.
        ({"amount": "1500", "period": "2025-08"}, "does not look affordable"),
        ({"amount": "1500"}, "It would fall below zero around 2025-07-03"),
    ],
)
def test_each_question_is_answered_as_an_estimate(steady, asked, said):
    made = Forecast(steady, sections=["balance"], **asked)
    assert said in made.summary
    assert "on these assumptions" in made.summary.lower()
    assert {*made.assumptions} == {"acme", "landlord"}


def test_an_amount_within_the_range_is_tight(books_from):
    spent = [(1, 20, 300), (2, 9, 20), (4, 11, 500), (4, 20, 90), (6, 30, 10)]
    extras = (paid(f"2025-0{m}-{d:02}", "Expenses:Fun", n, f"Shop {n}") for m, d, n in spent)
    made = Forecast(books_from(STEADY + "".join(extras) + opened(1000)), amount="1070")
    assert "looks possible, but tight" in made.summary


def test_an_assumption_is_changed_or_moved(steady):
    dearer = Forecast(steady, change=[["landlord", "1200"]])
    assert dearer.on("2025-08-31") == 1600
    assert dearer.assumptions["landlord"].is_changed
    assert "You have dropped or changed 1 assumption." in dearer.summary
    later = Forecast(steady, move=[["acme", "2025-08-28"]])
    assert (later.on("2025-07-31"), later.change("2025-08-28")) == (1000, 1000)


@pytest.mark.parametrize(
    ("asked", "error"),
    [
        ({"drop": ["landlrd"]}, "no assumption “landlrd”. The nearest is landlord"),
        ({"change": [["landlord", "NaN"]]}, "must be a number"),
        ({"move": [["landlord", "2025-01-01"]]}, "can only be moved"),
        ({"accounts": ["bank"]}, "The nearest is Assets:Bank"),
        ({"period": "2025-01"}, "is over"),
        ({"period": "9999"}, "reaches two years ahead"),
        ({"period": "soon"}, "soon"),
        ({"question": "afford"}, "what amount"),
        ({"amount": "5", "currency": "JPY"}, "no price of JPY"),
    ],
)
def test_a_senseless_request_names_its_fault(steady, asked, error):
    with pytest.raises(ReportError, match=error):
        Forecast(steady, **asked)


def test_too_little_history_gives_no_estimate(books_from):
    books = books_from(opened(2000, "2025-05-20") + paid("2025-06-03", "Expenses:Rent", 1000))
    for asked in ({}, {"question": "runway"}, {"amount": "5"}):
        made = Forecast(books, **asked)
        assert made.summary.startswith("There is too little history")
        assert not made.blocks(Line)
    assert "too little history" in Forecast(books, question="due").doubts


def test_books_that_are_behind_are_estimated_up_to_today(steady):
    made = Forecast(steady, today=date(2025, 7, 20), question="due")
    assert "The 22 days since then are estimated too" in made.doubts
    assert made.due[-1] == ("Landlord", "2025-07-03", -1000)
    assert made.due[0] == ("Acme", "2025-07-28", 1000)


@pytest.mark.parametrize(
    ("question", "today", "said"),
    [
        ("runway", date(2025, 9, 20), "would have run out by now."),
        ("balance", date(2025, 9, 20), "It would be below zero by now."),
        ("runway", date(2025, 8, 20), "would last about 2 weeks, until around 2025-09-03."),
    ],
)
def test_no_day_that_is_past_is_foretold(steady, question, today, said):
    made = Forecast(steady, today=today, question=question, drop=["acme"])
    assert said in made.summary
    assert all(day >= str(today) for day in re.findall(r"\d{4}-\d\d-\d\d", made.summary))


def test_books_long_behind_are_forecast_from_their_own_end(steady):
    made = Forecast(steady, today=date(2027, 1, 1), period="next month")
    assert "looks ahead from then" in made.doubts
    assert made.on("2025-07-31") == 2000


def test_favas_filters_hide_no_entries(steady):
    made = Forecast(steady, view=View(account=BANK, filter="#trip"))
    assert made.on("2025-07-03") == 1000
    assert any("do not apply" in note for note in made.report.notes)


def test_the_command_drops_and_changes_assumptions(tmp_path):
    ledger = tmp_path / "main.beancount"
    ledger.write_text(f'plugin "beancount.plugins.auto_accounts"\n{opened(2000)}{RENT}{PAY}')
    command = ["report", "forecast", str(ledger), "--today", "2025-06-30", "--json"]
    changes = ["--question", "runway", "--drop", "acme", "--change", "landlord=1500"]
    result = CliRunner().invoke(main, [*command, *changes])
    assert "until around 2025-08-03" in json.loads(result.stdout)["summary"]
    assert "KEY=AMOUNT" in CliRunner().invoke(main, [*command, "--change", "landlord"]).stderr
