"""What code says that an entry did, in the words that the rules choose."""

from datetime import date
from random import Random

import pytest
from ledgers import USD, paid

from beancount_rag.ask.brief import Brief
from beancount_rag.ask.tell.prose import results
from beancount_rag.ask.tell.prose.briefing import facts_of
from beancount_rag.ask.tell.prose.direct import wording
from beancount_rag.ask.tell.prose.entries import Sides, entry_fact
from beancount_rag.ask.tell.prose.generator import Generator
from beancount_rag.ask.tell.prose.phrasebook import filled, words
from beancount_rag.ask.tell.prose.tokens import IS_REL, IS_SUP, IS_USE
from beancount_rag.models.hub import GENERATOR
from beancount_rag.query.context import Context
from beancount_rag.query.mirror.duck import Mirror
from training.prose import adapter
from training.prose.corpus import Example

STORY = Brief("", "story", (), None, False, False, 1, ())


def sides(books):
    roles = {"Assets:Owed"}, {"Liabilities:Bills"}, {"Assets:Van"}
    return Sides(books, *map(frozenset, roles))


def context_of(books, today):
    return Context(books, Mirror(books), today, roles={}, search=None)


def told(books, under="Expenses"):
    """Each sentence about the postings to an account, by its marks or else its kind."""
    legs = [leg for leg in books.legs if leg.account.startswith(under)]
    facts, _ = facts_of(legs, sides(books), context_of(books, date(2025, 1, 1)))
    return {
        name: filled(wording(STORY, fact), fact)
        for fact in facts
        for name in fact.marks or [fact.kind]
    }


@pytest.mark.parametrize(
    ("postings", "said"),
    [
        (
            "Expenses:Food 9 USD; Assets:Bank",
            "9.00 USD was paid to Acme from Bank, booked to Food.",
        ),
        (
            "Expenses:Food -9 USD; Assets:Bank",
            "9.00 USD came back from Acme into Bank, credited to Food.",
        ),
        (
            "Expenses:Food 9 USD; Liabilities:Bills",
            "Acme charged 9.00 USD, booked to Food and owed under Bills.",
        ),
        (
            "Expenses:Food 8 EUR @ 2 USD; Assets:Bank",
            "8.00 EUR was paid to Acme from Bank, booked to Food.",
        ),
        (
            "Income:Pay -90 USD; Expenses:Tax 20 USD; Assets:Bank 70 USD; "
            "Income:Leave -5 HOURS; Assets:Leave 5 HOURS",
            "90.00 USD came in from Acme as Pay, and 20.00 USD of it went to Tax.",
        ),
        (
            "Assets:Owed 119 USD; Liabilities:VAT -19 USD; Income:Work",
            "119.00 USD became due from Acme.",
        ),
        (
            "Assets:Owed -50 USD; Expenses:Fees 2 USD; Assets:Bank",
            "50.00 USD that was owed came in from Acme, less 2.00 USD for Fees.",
        ),
        (
            "Assets:Owed -50 USD; Expenses:Losses",
            "50.00 USD was booked from Owed to Losses, with Acme.",
        ),
        ("Income:Work 50 USD; Assets:Bank", "50.00 USD was booked from Bank to Work, with Acme."),
        (
            "Liabilities:Loan 80 USD; Expenses:Interest 5 USD; Assets:Bank",
            "80.00 USD was paid off Loan from Bank, plus 5.00 USD for Interest.",
        ),
        (
            "Expenses:Hotel 400 EUR; Assets:Bank -400 EUR; Expenses:Hotel 2 USD; Assets:Bank",
            "400.00 EUR and 2.00 USD was paid to Acme from Bank, booked to Hotel.",
        ),
        (
            "Expenses:Wages 50 USD; Liabilities:Withheld -15 USD; Assets:Bank",
            "50.00 USD was booked from Bank and Withheld to Wages, with Acme.",
        ),
        (
            "Expenses:Food 100 USD; Liabilities:VAT 19 USD; Assets:Bank",
            "119.00 USD was booked from Bank to Food and VAT, with Acme.",
        ),
        ("Expenses:Wear 50 USD; Assets:Van", "50.00 USD was booked from Van to Wear, with Acme."),
        (
            "Assets:Fund 2 VTI {50 USD}; Assets:Bank",
            "2.00 VTI was bought for 100.00 USD, held in Fund.",
        ),
    ],
)
def test_an_entry_is_told_by_what_it_did(books_from, postings, said):
    books = books_from(f'{USD}2024-01-05 * "Acme" ""\n  ' + postings.replace("; ", "\n  "))
    fact = entry_fact(books.legs_of[0], sides(books))
    assert filled(wording(STORY, fact), fact) == f"On 2024-01-05, {said}"


def test_of_a_split_entry_only_the_part_asked_about_is_told(books):
    """
    2024-01-05 * "Acme" ""
      Expenses:Food  9 USD
      Expenses:Tools  40 USD
      Assets:Bank
    """
    fact = entry_fact(books.legs_of[0][:1], sides(books))
    assert (fact.kind, fact.values["amount"]) == ("part", "9.00 USD")


@pytest.mark.parametrize(
    ("payment", "link", "kinds"), [(50, "^a", ["settled"]), (20, "^a", ["open"]), (50, "", [])]
)
def test_an_invoice_paid_without_a_link_is_not_called_open(books_from, payment, link, kinds):
    invoice = paid("2024-01-05", "Assets:Owed", 50, marks="^a", source="Income:Work")
    books = books_from(USD + invoice + paid("2024-02-05", "Assets:Owed", -payment, marks=link))
    linked = [leg for leg in books.legs if leg.transaction.links]
    context = context_of(books, date(2024, 6, 1))
    assert [fact.kind for fact in results.standing(linked, sides(books), context)] == kinds


INVOICE = paid("2024-01-05", "Assets:Owed", 1200, marks="^a", source="Income:Design")
ANOTHER = paid("2024-01-06", "Assets:Owed", 5000, marks="^b", source="Income:Work")


@pytest.mark.parametrize(
    "payments",
    [
        [paid("2024-02-05", "Assets:Owed", -1200)],
        [paid(f"2024-{month:02}-10", "Assets:Owed", -100, marks="^a") for month in range(1, 13)],
    ],
    ids=["without a link", "in more instalments than are followed"],
)
def test_another_clients_debt_leaves_no_paid_invoice_open(books_from, payments):
    books = books_from("".join([USD, INVOICE, ANOTHER, *payments]))
    assert told(books, "Income:Design").keys() == {"invoice"}


def test_nothing_is_settled_while_a_bill_is_open(books_from):
    bill = paid("2024-01-20", "Expenses:Help", 70, marks="^a", source="Liabilities:Bills")
    books = books_from(USD + INVOICE + bill + paid("2024-02-05", "Assets:Owed", -1200, marks="^a"))
    said = told(books, "Income")
    assert ("settled" in said, "70.00 USD is still open" in said["open"]) == (False, True)


@pytest.mark.parametrize(("price", "is_ranked"), [(" @ 0.007 USD", True), ("", False)])
def test_yen_are_not_ranked_as_dollars(books_from, price, is_ranked):
    bought = {"Air": "900 USD", "Taxi": "20 USD", "Ramen": f"1500 JPY{price}"}
    entries = [paid("2024-01-05", "Expenses:Trip", cost, payee) for payee, cost in bought.items()]
    said = told(books_from("".join([USD, *entries])))
    assert ("largest" in said, "payees" in said) == (is_ranked, is_ranked)
    assert not is_ranked or ("Air" in said["largest"] and "went to Air" in said["payees"])


def test_the_most_and_the_largest_are_of_the_entries_asked_about(books_from):
    bought = {"A": 10, "B": 5, None: 90}
    entries = [paid("2024-01-05", "Expenses:Food", n, who, marks="^a") for who, n in bought.items()]
    linked = paid("2023-01-01", "Expenses:Rent", 999, marks="^a")
    said = told(books_from("".join([USD, linked, *entries])), "Expenses:Food")
    assert ("payees" in said, "90.00 USD" in said["largest"]) == (False, True)


def test_an_adapter_learns_and_is_the_same_once_saved_and_merged(tmp_path):
    said = words("By payee, it went to <parts>.")
    examples = [Example("payees: parts", (IS_REL[1], *said, IS_SUP[2], IS_USE[3]))] * 2
    trained = adapter.prepare(Generator(GENERATOR.folder(), adapter.vocabulary()))
    assert trained.segments(["payees: parts"])[0].words != said
    adapter.train(trained, adapter.batches(examples, 60, Random(1)), None)
    adapter.save(trained, tmp_path / "adapter")
    loaded = Generator.load(GENERATOR.folder(), tmp_path / "adapter")
    (ours,), (theirs,) = (model.segments(["payees: parts"]) for model in (trained, loaded))
    assert ours.words == theirs.words == said
    assert theirs.is_use == pytest.approx(ours.is_use, abs=0.02)
