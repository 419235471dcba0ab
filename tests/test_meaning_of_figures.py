"""What "purchase", "paid" and the like mean, asked in words."""

from datetime import date
from decimal import Decimal

import pytest

from beancount_rag import Assistant, Settings

TODAY = date(2025, 10, 15)
LEDGER = """
option "operating_currency" "USD"
plugin "beancount.plugins.auto_accounts"

2025-01-02 * "Opening balance"
  Assets:Bank:Checking  900.00 USD
  Equity:Opening

2025-02-03 * "Peak Outfitters" "Boots"
  Expenses:Clothing  140.00 USD
  Assets:Bank:Checking

2025-03-08 * "Peak Outfitters" "Jacket"
  Expenses:Clothing  60.00 USD
  Assets:Bank:Checking

2025-03-20 * "Peak Outfitters" "Refund"
  Expenses:Clothing  -50.00 USD
  Assets:Bank:Checking

2025-04-01 * "Halden Press" "Catalogue" ^inv-41
  Assets:Receivable  3000.00 USD
  Income:Design

2025-04-25 * "Halden Press" "First instalment" ^inv-41
  Assets:Bank:Checking  1200.00 USD
  Assets:Receivable

2025-05-02 * "Ridge Roofing" "Gutters" ^bill-9
  Expenses:Repairs  800.00 USD
  Liabilities:Payable

2025-05-30 * "Ridge Roofing" "Deposit" ^bill-9
  Liabilities:Payable  300.00 USD
  Assets:Bank:Checking

2025-06-01 * "Donor 10" "Gift"
  Assets:Bank:Checking  25.00 USD
  Income:Donations

2025-06-02 * "Donor 11" "Gift"
  Assets:Bank:Checking  40.00 USD
  Income:Donations
"""
FIGURES = ("amounts", "count", "percent", "date", "yes", "name", "rows")


def assistant_for(text, folder):
    (folder / "main.beancount").write_text(text)
    return Assistant(folder / "main.beancount", Settings(prose=False))


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    return assistant_for(LEDGER, tmp_path_factory.mktemp("books"))


def usd(number):
    return {"USD": Decimal(number)}


CASES = [
    ("how many purchases did I make at Peak Outfitters?", "count", 2),
    ("when did I last buy something at Peak Outfitters?", "date", date(2025, 3, 8)),
    ("what was my smallest purchase at Peak Outfitters?", "amounts", usd(60)),
    ("what is my average purchase at Peak Outfitters?", "amounts", usd(100)),
    ("how much did I spend at Peak Outfitters?", "amounts", usd(150)),
    ("how much has Halden Press paid me?", "amounts", usd(1200)),
    ("how much have I received from Halden Press?", "amounts", usd(1200)),
    ("how much did I earn from Halden Press?", "amounts", usd(3000)),
    ("how much have I paid Ridge Roofing?", "amounts", usd(300)),
    ("how much did I spend on repairs?", "amounts", usd(800)),
    ("has Halden Press paid the invoice?", "yes", False),
    ("has invoice inv-41 been paid?", "yes", False),
    ("did I pay the Ridge Roofing bill?", "yes", False),
    ("how much did I receive from Donor 11?", "amounts", usd(40)),
    ("how much did I receive from Donor 10?", "amounts", usd(25)),
]


@pytest.mark.parametrize(("question", "field", "expected"), CASES)
def test_answers(assistant, question, field, expected):
    answer = assistant.ask(question, today=TODAY)
    assert (answer.status, getattr(answer, field)) == ("answered", expected), answer.text


def test_transactions_over_an_amount_go_by_their_size(assistant):
    answer = assistant.ask("show transactions over 1000", today=TODAY)
    assert {c.entry.narration for c in answer.entries} == {"Catalogue", "First instalment"}


@pytest.mark.parametrize("amount", ["over 1.234", "between 1.234 and 5000", "from 100 to 1.234"])
def test_a_number_that_may_be_in_thousands_is_doubtful(assistant, amount):
    answer = assistant.ask(f"how many purchases {amount} did I make?", today=TODAY)
    assert answer.status == "flagged"
    assert any("1.234 may be in thousands" in note for note in answer.notes)


def test_no_answer_is_sure_while_entries_failed_to_load(tmp_path):
    broken = LEDGER + '2025-07-01 * "Peak Outfitters" "Hat"\n  Expenses:Clothing  9 9 USD USD\n'
    assistant = assistant_for(broken, tmp_path)
    answers = [
        assistant.ask("how much did I spend on clothing?", today=TODAY),
        assistant.ask("did I buy a kayak?", today=TODAY),
        assistant.query("spending | sum", today=TODAY),
    ]
    for answer in answers:
        assert answer.status == "flagged"
        assert any("failed to load" in note for note in answer.notes)


@pytest.mark.parametrize(
    "question",
    [
        *(question for question, _, _ in CASES),
        "spending by month this year",
        "checking balance by month",
        "what share of my spending was clothing?",
        "compare March with February",
        "how much did I spend in the month I bought the boots?",
        "which invoices are unpaid?",
    ],
)
def test_an_answers_tree_gives_the_same_figures_again(assistant, question):
    first = assistant.ask(question, today=TODAY).to_json()
    again = assistant.query(first["query"], today=TODAY).to_json()
    assert [again[name] for name in FIGURES] == [first[name] for name in FIGURES]
