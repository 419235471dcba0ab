"""Budgets against what was spent, with values worked out by hand."""

import pytest
from fava.application import create_app
from fava.util.date import Year
from ledgers import USD, answer, paid, table, usd

from beancount_rag.ledger import files
from beancount_rag.query.mirror.mongo import MongoMirror


@pytest.fixture(scope="module")
def budgeted(books_from):
    return books_from(
        f"""{USD}
2025-01-01 price EUR 2 USD
2025-01-01 open Expenses:Travel:Air
2025-01-01 custom "budget" Expenses:Food "monthly" 100 USD
2025-01-01 custom "budget" Expenses:Food:Cafe "monthly" 50 USD
2025-01-01 custom "budget" Expenses:Travel "yearly" 600 USD
2025-01-01 custom "budget" Expenses:Travel "yearly" 200 EUR
2025-06-01 custom "budget" Expenses:Fun "monthly" 30 USD
2025-01-01 custom "budget" Expenses:Rent "monthly" 900
2026-01-01 custom "budget" Expenses:Food "monthly" 120 USD
"""
        + paid("2025-05-03", "Expenses:Food", 80)
        + paid("2025-05-04", "Expenses:Food:Cafe", 40)
        + paid("2025-05-05", "Expenses:Fun", 500)
        + paid("2025-02-05", "Expenses:Travel:Rail", "150 EUR")
        + paid("2025-06-05", "Expenses:Fun", 45)
    )


@pytest.mark.parametrize(
    ("query", "amounts"),
    [
        ("budgets | where Expenses:Fun | sum", usd(30)),
        ("budgets | where Expenses:Travel | sum", usd(1000)),
        ("budgets | where Expenses:Travel | sum | in units", {"USD": 600, "EUR": 200}),
        ("budgets in 2025 | where Expenses:Food | sum", usd(1800)),
        ("budgets in 2026-01 | where Expenses:Food | sum", usd(170)),
        ("budgets | where Expenses:Travel | sum left", usd(600 + 400 - 300)),
    ],
)
def test_a_budget_is_for_its_own_interval_or_the_one_asked(budgeted, query, amounts):
    assert answer(budgeted, query).amounts == amounts


def test_a_parents_budget_includes_its_childrens(budgeted):
    result = answer(budgeted, "budgets in 2025-05 | where Expenses:Food | get left")
    assert (result.amounts, result.percent) == (usd(30), 80)
    assert table(result) == [("Expenses:Food", usd(30)), ("Expenses:Food:Cafe", usd(10))]


def test_spending_before_a_budget_began_does_not_break_it(budgeted):
    assert answer(budgeted, "budgets in 2025-05 | where Expenses:Fun").count == 0
    result = answer(budgeted, "budgets in 2025-05 | any left < 0")
    assert (result.yes, result.amounts) == (False, None)
    assert result.text.startswith("No: no budget in May 2025 is over budget.")


def test_over_and_within_budget_are_opposites(budgeted):
    assert answer(budgeted, "budgets | where Expenses:Fun | any left < 0").text == (
        "Yes: Expenses:Fun (45.00 USD used of 30.00 USD, or 150.00%; over by 15.00 USD)."
    )
    assert answer(budgeted, "budgets | where Expenses:Fun | all left >= 0").yes is False


def test_budgets_of_unlike_periods_have_no_total(budgeted):
    listed = answer(budgeted, "budgets")
    assert (listed.count, listed.amounts, listed.log.doubts) == (4, None, {})
    assert answer(budgeted, "budgets | sum").log.doubts
    assert not answer(budgeted, "budgets in 2025-06 | sum").log.doubts


def test_a_foreign_budget_is_spent_at_each_days_price(books_from):
    books = books_from(
        f"{USD}2024-01-01 price EUR 1 USD\n2024-06-01 price EUR 0.5 USD\n"
        '2024-01-01 custom "budget" Expenses:Food "yearly" 250 EUR\n'
        + paid("2024-01-10", "Expenses:Food", 100)
        + paid("2024-07-10", "Expenses:Food", 100)
    )
    result = answer(books, "budgets in 2024 | get left | any left < 0")
    assert (result.yes, result.amounts) == (True, {"EUR": -50})


def test_another_currency_converts_a_budget_and_keeps_its_verdict(books_from):
    books = books_from(
        'option "operating_currency" "EUR"\n'
        "2024-01-01 price EUR 1 USD\n2024-06-01 price EUR 2 USD\n"
        '2024-01-01 custom "budget" Expenses:Food "yearly" 100 EUR\n'
        + paid("2024-01-10", "Expenses:Food", "110 EUR")
    )
    assert answer(books, "budgets in 2024 | sum | in USD").amounts == usd(200)
    result = answer(books, "budgets in 2024 | any left < 0 | in USD")
    assert result.text == (
        "Yes: Expenses:Food (220.00 USD used of 200.00 USD, or 110.00%; over by 20.00 USD)."
    )


def test_spending_at_its_own_price_counts_against_a_budget(books_from):
    books = books_from(
        f'{USD}2025-01-01 custom "budget" Expenses:Travel "monthly" 500 USD\n'
        + paid("2025-03-10", "Expenses:Travel", "1000 EUR @@ 1100 USD")
    )
    assert answer(books, "budgets in 2025-03 | any left < 0").text == (
        "Yes: Expenses:Travel (1,100.00 USD used of 500.00 USD, or 220.00%; over by 600.00 USD)."
    )


@pytest.mark.parametrize("language", ["de", "zh"])
def test_a_yearly_budget_is_yearly_in_any_language(tmp_path, mongo_uri, language):
    text = f'{USD}2025-01-01 custom "budget" Expenses:Gifts "yearly" 1200 USD\n'
    text += paid("2025-02-01", "Expenses:Gifts", 300)
    ledger = tmp_path / "main.beancount"
    ledger.write_text(f'plugin "beancount.plugins.auto_accounts"\n{text}')
    app = create_app([ledger])
    slug = app.test_client().get("/").location.split("/")[1]
    with app.test_request_context(f"/{slug}/journal/", headers={"Accept-Language": language}):
        app.preprocess_request()
        assert Year.label != "Yearly"
        books = files.load(ledger).books
        assert answer(books, "budgets | sum left").amounts == usd(900)
        assert answer(books, "budgets | get interval").name == "year"
        place = MongoMirror(books, mongo_uri).place
    (stored,) = place.database[f"{place.name}.budgets"].find()
    assert stored["interval"] == "Yearly"


def test_by_period_a_monthly_budget_is_taken_month_by_month(budgeted):
    query = "budgets in 2025-04..2025-06 | where Expenses:Food:Cafe | sum left by period"
    by_month = answer(budgeted, query)
    assert [(row.label, row.amounts) for row in by_month.rows] == [
        ("2025-04", usd(50)),
        ("2025-05", usd(10)),
        ("2025-06", usd(50)),
    ]
