"""What cannot change an entry is no doubt, and its near relative that can is one."""

import pytest
from proposal_ledger import habits
from proposing import booked, say

CARD, BANK, CASH = "Liabilities:Visa", "Assets:Bank:Checking", "Assets:Cash"
FOOD, MEALS = "Expenses:Food:Groceries", "Expenses:Food:Restaurants"
COFFEE, GYM, TAXI = "Expenses:Food:Coffee", "Expenses:Health:Gym", "Expenses:Transport:Taxi"
THEO, LI = "Liabilities:Reimbursement:Theo", "Assets:Receivable:XiaoLi"
CLAIM = '2025-{:02}-03 * "{}" "Reading"\n  Expenses:Books 9.00 USD\n  ' + THEO + "\n"
LEDGER = (
    habits()
    + f"""
2025-01-01 open Income:Salary:Renata
2025-01-01 open {THEO}
2025-01-01 open {LI}
2025-01-01 open Liabilities:Verbindlichkeiten
2025-01-01 open Expenses:Repairs
2025-01-01 open Assets:Loans:Owen
2025-01-01 open Expenses:Purchases:TableSaw2
2025-04-12 * "Owen" "Loan"
  Assets:Loans:Owen 900.00 USD
  {BANK}
2025-07-01 * "Owen" "Part repayment"
  Assets:Loans:Owen -300.00 USD
  {BANK}
2025-11-01 * "小李" "借款"
  {LI} 500.00 USD
  {CASH}
2025-12-01 * "Zaunbau Heuer" "Zaun"
  Expenses:Repairs 725.90 USD
  Liabilities:Verbindlichkeiten
"""
    + "".join(map(CLAIM.format, range(5, 11), ["Powell's", "Strand", *["Audible"] * 4]))
)


@pytest.mark.parametrize(
    ("sentence", "source", "parts"),
    [
        ("went into Whole Foods and somehow spent 87.14", CARD, {FOOD: "87.14"}),
        ("paid Iron Temple, same as always", CARD, {GYM: "45.00"}),
        ("Sushi Kan 92.40 including tip", CARD, {MEALS: "92.40"}),
        ("took the crew to Sushi Kan for dinner, came to 112.80", CARD, {MEALS: "112.80"}),
        ("Iron Temple Membership 45", CARD, {GYM: "45.00"}),
        (
            "Whole Foods 60, of which 8 was coffee and the rest groceries",
            CARD,
            {FOOD: "52.00", COFFEE: "8.00"},
        ),
        ("$12 to Lyft from checking for the ride", BANK, {TAXI: "12.00"}),
        ("Renata bought groceries at Whole Foods for 29.95", CARD, {FOOD: "29.95"}),
        ("lunch at Sushi Kan 38.20, on Theo's card", THEO, {MEALS: "38.20"}),
        ("Audible 9.50", THEO, {"Expenses:Books": "9.50"}),
        ("借给小李 300 现金", CASH, {LI: "300.00"}),
        (
            "paid Zaunbau Heuer 725.90 from checking",
            BANK,
            {"Liabilities:Verbindlichkeiten": "725.90"},
        ),
    ],
)
def test_it_is_sure(sentence, source, parts):
    draft = say(sentence, LEDGER)
    postings = booked(draft)
    assert (draft.status, postings.pop(source)[0], postings) == ("answered", "-", parts), draft.text


@pytest.mark.parametrize(
    "sentence",
    [
        "Sushi Kan 92.40 plus tip",
        "Iron Temple as usual but doubled",
        "Whole Foods 60, of which 8 was coffee and the rest next month",
        "Renata almost bought groceries at Whole Foods for 29.95",
        "Sam bought groceries at Whole Foods for 29.95",
        "Whole Foods 20 on the company card",
        "Theo will buy groceries for 29.95",
        "Theo's groceries 29.95",
        "joe got the bill at Sushi Kan, 48",
        "dinner at Sushi Kan 60, great evening and we tipped well",
        "paid 300 into the bank from the jumble sale",
        "Audible charged 9.50",
        "did I pay Lyft 12.40",
        "took 300 out for the boat fund",
        "Zaunbau Heuer hat die Dusche repariert, 245 Dollar",
    ],
)
def test_it_is_doubtful(sentence):
    assert say(sentence, LEDGER).status != "answered"


@pytest.mark.parametrize(
    "sentence", ["Owen sent $120 towards the loan", "Owen paid 120 into the loan"]
)
def test_the_loan_of_a_repayment_is_the_debt_and_not_the_mortgage(sentence):
    assert booked(say(sentence, LEDGER)) == {BANK: "120.00", "Assets:Loans:Owen": "-120.00"}


def test_a_sum_surely_comes_off_only_with_a_word_for_that():
    assert "no word says so" in say("Whole Foods groceries 40 excluding 5", LEDGER).text
    draft = say("Whole Foods 40 less 5 coupon", LEDGER)
    assert (draft.status, booked(draft)[FOOD]) == ("answered", "35.00")


def test_the_account_of_a_thing_that_is_named_rivals_the_merchants():
    draft = say("Whole Foods groceries for the table saw 14.62", LEDGER)
    assert draft.status == "flagged"
    assert "Expenses:Purchases:TableSaw2" in draft.needs[0].choices


def test_a_claim_is_no_refund():
    draft = say("Theo put in a claim for 18.60, groceries", LEDGER)
    assert (draft.status, booked(draft)) == ("answered", {FOOD: "18.60", THEO: "-18.60"})
    assert say("Vera put in a claim for 18.60, groceries", LEDGER).status != "answered"


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("Theo bought groceries for 12.30 out of his own pocket", {FOOD: "12.30", THEO: "-12.30"}),
        ("Theo took a Lyft, 9.80", {TAXI: "9.80", THEO: "-9.80"}),
        (
            "Theo is claiming 20 for groceries and 4 coffee",
            {FOOD: "20.00", COFFEE: "4.00", THEO: "-24.00"},
        ),
        ("Whole Foods refunded Theo 6.10", {FOOD: "-6.10", THEO: "6.10"}),
        ("Theo bought groceries for 12.30 with the Visa", {FOOD: "12.30", CARD: "-12.30"}),
        ("paid Theo back 54 from checking", {THEO: "54.00", BANK: "-54.00"}),
    ],
)
def test_what_a_claimant_paid_is_owed_to_them(sentence, parts):
    assert booked(say(sentence, LEDGER)) == parts


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("Lyft hit yesterday, 12.40", {TAXI: "12.40", CARD: "-12.40"}),
        (
            "Iron Temple put their prices up again, of course, and I paid 49",
            {GYM: "49.00", CARD: "-49.00"},
        ),
        ("Whole Foods: 30 groceries and 6 coffee", {FOOD: "30.00", COFFEE: "6.00", CARD: "-36.00"}),
        ("Sushi Kan 40 plus 10% service", {MEALS: "44.00", CARD: "-44.00"}),
        ("paid Vera back 21 for groceries", {FOOD: "21.00", CARD: "-21.00"}),
        ("wf 31.20", {FOOD: "31.20", CARD: "-31.20"}),
    ],
)
def test_the_ledger_settles_what_the_words_leave_open(sentence, parts):
    assert booked(say(sentence, LEDGER)) == parts


def test_a_number_that_completes_a_date_is_no_amount():
    draft = say("Iron Temple jan 6", LEDGER)
    assert (str(draft.transaction.date), booked(draft)[GYM]) == ("2026-01-06", "45.00")
