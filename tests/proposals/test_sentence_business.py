"""Sentences about books with takings, staff, a loan and an account for the business."""

import pytest
from proposal_ledger import habits
from proposing import booked, say

BANK, SHOP = "Assets:Bank:Checking", "Assets:Bank:Business"
WAGES, EMPLOYER, OWED = "Expenses:Staff:Wages", "Expenses:Staff:EmployerTax", "Liabilities:Withheld"
BREAD, DRINKS, TAX = "Income:Counter:Bread", "Income:Counter:Drinks", "Liabilities:SalesTax"
FEES, LOAN, FUND = "Expenses:CardFees", "Liabilities:Loan:Northbank", "Assets:Broker:VAS"
KEEPER, DRAWS, BILLS = "Expenses:Staff:Caretaker", "Equity:Draws", "Liabilities:Payable"
TOOLS, INTEREST = "Expenses:Business:Tools", "Expenses:LoanInterest"
OPENED = [SHOP, WAGES, EMPLOYER, OWED, BREAD, DRINKS, TAX, FEES, LOAN, FUND, KEEPER, DRAWS, BILLS]
OPENED += [TOOLS, INTEREST, "Assets:Receivable:Owen"]
MONTH = f"""
2025-MM-07 * "Square" "Takings"
  {BREAD} -3MM0.00 USD
  {DRINKS} -2000.00 USD
  {TAX} -310.00 USD
  {FEES} 120.00 USD
  {BANK}
2025-MM-27 * "Jonah Reed" "Wages"
  {WAGES} 1600.00 USD
  {EMPLOYER} 122.40 USD
  {OWED} -394.40 USD
  {BANK}
2025-MM-28 * "Horst Wendt" "Caretaking"
  {KEEPER} 556.00 USD
  {BANK}
2025-MM-15 * "Instalment"
  {LOAN} 400.00 USD
  {INTEREST} MM.00 USD
  {BANK}
2025-MM-20 * "Owner draw"
  {DRAWS} 2000.00 USD
  {BANK}
2025-MM-21 * "Pearler" "Buy"
  {FUND} 5 VAS {{100.00 USD}}
  {BANK}
2025-MM-22 * "Toolhaus" "Knives"
  {TOOLS} 40.00 USD
  {SHOP}
"""
LEDGER = (
    habits()
    + "".join(f"\n2025-01-01 open {account}" for account in OPENED)
    + "".join(MONTH.replace("MM", f"{month:02}") for month in range(7, 13))
    + f'2025-12-01 * "Ovenworks" "Oven"\n  {TOOLS} 900.00 USD\n  {BILLS}\n'
)


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        (
            "Square: bread 3000 drinks 2000 sales tax 300 fees 120",
            {
                BREAD: "-3000.00",
                DRINKS: "-2000.00",
                TAX: "-300.00",
                FEES: "120.00",
                BANK: "5180.00",
            },
        ),
        (
            "Jonah wages 1700, employer tax 130, net 1411",
            {WAGES: "1700.00", EMPLOYER: "130.00", OWED: "-419.00", BANK: "-1411.00"},
        ),
        ("paid Horst his 556 for december", {KEEPER: "556.00", BANK: "-556.00"}),
        ("took 1200 out for myself", {DRAWS: "1200.00", BANK: "-1200.00"}),
        ("took 40 from cash for myself", {DRAWS: "40.00", "Assets:Cash": "-40.00"}),
        ("Pearler 10 VAS @ 104.20", {FUND: "10", BANK: "-1042.00"}),
        ("Toolhaus 25 from the biz account", {TOOLS: "25.00", SHOP: "-25.00"}),
    ],
)
def test_it_is_sure(sentence, parts):
    draft = say(sentence, LEDGER)
    assert (draft.status, booked(draft)) == ("answered", parts), draft.text


@pytest.mark.parametrize(
    "sentence",
    [
        "Jonah wages 1700, employer tax 130, net 400",
        "took 1500 to Northbank",
        "paid Vera back 50",
        "Whole Foods 80 from the business account",
        "Whole Foods 88.10 with the gift card",
        "Whole Foods 54.20 on Al's own card",
        "Whole Foods 45 paid by dad",
        "Whole Foods 45 not groceries, a gift",
        "Whole Foods 140, paying next week",
        "Sushi Kan 36 comped",
        "groceries 240, insurance covered 190",
        "bought 2 coffees 9",
        "lunch with Priya 48, she sent me her half",
        "drinks 21 bounced",
        "Square refund: bread 30 drinks 20 sales tax 3 fees 1",
        "Whole Foods 45 for Owen",
    ],
)
def test_it_is_doubtful(sentence):
    assert say(sentence, LEDGER).status != "answered"


def test_a_thing_for_a_payee_is_not_paid_to_them():
    draft = say("books for Horst 16", LEDGER)
    assert (booked(draft)["Expenses:Books"], draft.transaction.payee) == ("16.00", None)


def test_a_weekday_checks_the_date_beside_it():
    draft = say("Lyft 12.40 sun 1/4", LEDGER)
    assert (draft.status, str(draft.transaction.date)) == ("answered", "2026-01-04")
