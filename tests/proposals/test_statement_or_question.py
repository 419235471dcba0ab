import pytest
from proposal_ledger import TODAY
from proposing import proposer

from beancount_rag import Settings
from beancount_rag.assistant import build_snapshot
from beancount_rag.propose.sentences.telling import STATEMENT, statement_chance


@pytest.fixture(scope="module")
def snapshot():
    return build_snapshot(proposer().books, Settings())


@pytest.mark.parametrize(
    "text",
    [
        "paid Lyft 12.40 from checking yesterday",
        "paid Uber 12.40",
        "Uber 18.40",
        "was paid 3420 by Acme",
        "salary came in",
        "split 90 EUR dinner, half is owed back to me",
        "coffee 4.50",
        "Kroger 100 on visa",
        "paid the rent",
        "gestern 12,40 bei REWE bezahlt",
        "昨天打车35元",
    ],
)
def test_statements_are_told(snapshot, text):
    assert statement_chance(text, TODAY, snapshot) >= STATEMENT


@pytest.mark.parametrize(
    "text",
    [
        "coffee over 20 last month",
        "find the 86.40 on the card",
        "the 86.40 on the card",
        "paid rent in March?",
        "paid rent in March",
        "did I pay Lyft 12.40 yesterday",
        "spent on coffee",
        "paid to Lyft",
        "bank fees paid out of the Wells Fargo savings account",
        "donations paid into checking",
        "top 5 payees",
        "last 3 rides",
        "groceries 2025",
        "who owes me",
        "bottom 10 sponsors by money received",
        "<img src=x onerror=alert(1)>",
        "打车花了多少",
        "",
    ],
)
def test_terse_questions_are_not_taken_for_statements(snapshot, text):
    assert statement_chance(text, TODAY, snapshot) < STATEMENT
