"""Sentences about books with shares, a second currency, invoices and shared dinners."""

import pytest
from proposal_ledger import TODAY, habits
from proposing import booked, proposer, say

from beancount_rag.history.taught import Alias
from beancount_rag.store import Store

CARD, BANK, BROKER = "Liabilities:Visa", "Assets:Bank:Checking", "Assets:Broker:Cash"
FEES, FUND, EUROS = "Expenses:Bank:Fees", "Assets:Broker:VTI", "Assets:Bank:Wise:EUR"
SHARED = """2025-{:02}-14 * "Nopa" "Dinner"
  Expenses:Food:Restaurants {half}.00 USD
  Assets:Receivable:Friends {half}.00 USD
  Liabilities:Visa
"""
AWAY = '2025-08-{} * "Tasca {}" "Dinner"\n  Expenses:Travel:Meals 30.00 USD\n  Liabilities:Visa\n'
WIRED = """2025-{:02}-11 * "Dr Voss" "Treatment"
  Expenses:Health:Dentist {}.00 USD
  Expenses:Bank:Fees 3.00 USD
  Assets:Bank:Checking
"""
LEDGER = (
    habits()
    + f"""
2025-01-01 open {BROKER} USD
2025-01-01 open {FUND} VTI "FIFO"
2025-01-01 open {EUROS} EUR
2025-01-01 open {FEES}
2025-01-01 open Income:Broker:Gains
2025-01-01 open Assets:Jar
2025-02-03 * "Buy"
  {FUND} 4 VTI {{200.00 USD}}
  {BROKER}
2025-06-03 * "Buy"
  {FUND} 6 VTI {{250.00 USD}}
  {BROKER}
2025-07-01 * "Top-up"
  {EUROS} 900.00 EUR @ 1.10 USD
  {BANK}
2026-01-02 * "Nordwind" "Logo" ^inv-17
  Assets:Receivable:Nordwind 740.00 USD
  Income:Freelance
2026-01-04 * "Nordwind" "Icons" ^inv-18
  Assets:Receivable:Nordwind 215.00 USD
  Income:Freelance
2025-01-01 open Expenses:Travel:Meals
"""
    + "".join(map(AWAY.format, range(10, 16), ["Alba", "Brisa", "Caju", "Duna", "Eira", "Faro"]))
    + "".join(map(WIRED.format, range(7, 12), range(310, 360, 10)))
    + "".join(SHARED.format(month, half=20 + month) for month in range(8, 13))
)


def test_a_purchase_of_shares_is_held_at_cost():
    draft = say("bought 3 shares of VTI at 260.50, plus 1 in fees", LEDGER)
    assert booked(draft) == {FUND: "3", FEES: "1.00", BROKER: "-782.50"}
    assert (draft.status, "3 VTI {260.50 USD" in draft.entry) == ("answered", True)


def test_a_sale_takes_the_lots_by_the_accounts_method_and_books_the_gain():
    draft = say("sold 5 VTI at 270", LEDGER)
    lots = [(p.units.number, p.cost.number) for p in draft.transaction.postings if p.cost]
    assert lots == [(-4, 200), (-1, 250)]
    assert (booked(draft)["Income:Broker:Gains"], booked(draft)[BROKER]) == ("-300.00", "1350.00")
    assert "holds only 10 VTI" in say("sold 11 VTI at 270", LEDGER).text


def test_an_account_is_found_by_a_middle_part_of_its_name_in_its_own_currency():
    draft = say("paid Lyft 9 from Wise", LEDGER)
    assert {str(p.units) for p in draft.transaction.postings} == {"9.00 EUR", "-9.00 EUR"}
    moved = say("moved 110 from checking to Wise", LEDGER)
    replied = say("moved 110 from checking to Wise" + moved.needs[0].wording.format(100), LEDGER)
    assert booked(replied) == {BANK: "-110.00", EUROS: "100.00"}


@pytest.mark.parametrize(("rate", "paid"), [("0.0066", "-19.80"), ("150", "-20.00")])
def test_a_rate_may_be_quoted_either_way(rate, paid):
    assert booked(say(f"paid Lyft 3000 JPY at a rate of {rate}", LEDGER))[CARD] == paid


def test_a_payment_settles_the_invoice_of_its_amount_and_takes_its_link():
    draft = say("Nordwind paid 740 less a 15 bank fee", LEDGER)
    assert booked(draft) == {"Assets:Receivable:Nordwind": "-740.00", FEES: "15.00", BANK: "725.00"}
    assert draft.transaction.links == {"inv-17"}


def test_a_payment_of_several_invoices_takes_the_links_of_those():
    assert say("Nordwind paid 955", LEDGER).transaction.links == {"inv-17", "inv-18"}
    assert say("Nordwind paid 100 for invoice INV-18", LEDGER).transaction.links == {"inv-18"}


def test_a_meal_is_booked_to_travel_only_with_a_sign_of_a_trip():
    assert "Expenses:Food:Restaurants" in booked(say("dinner at Tasca Nova 30", LEDGER))
    assert "Expenses:Travel:Meals" in booked(say("dinner at Tasca Nova on the trip, 30", LEDGER))


def test_the_banks_usual_fee_is_not_taken_out_of_a_price():
    assert booked(say("paid Dr Voss 200", LEDGER)) == {
        "Expenses:Health:Dentist": "200.00",
        BANK: "-200.00",
    }


def test_a_dinner_alone_is_not_split_as_the_shared_ones_were():
    assert booked(say("dinner at Nopa 50", LEDGER))["Assets:Receivable:Friends"] == "25.00"
    alone = say("dinner at Nopa 50, alone", LEDGER)
    assert booked(alone) == {"Expenses:Food:Restaurants": "50.00", CARD: "-50.00"}


def test_a_restaurants_refund_is_not_what_friends_owe_for_its_dinners():
    refund = booked(say("got 28 back from Nopa", LEDGER))
    assert refund == {"Expenses:Food:Restaurants": "-28.00", CARD: "28.00"}


def test_taught_words_and_roles_apply(tmp_path):
    store = Store(tmp_path / "main.beancount")
    store.teach("toys", Alias("accounts", ("Expenses:Books",)))
    store.teach("plastic", Alias("accounts", (BANK,)))
    store.teach("wheels", Alias("payees", ("Lyft",)))

    def taught(sentence):
        return proposer(LEDGER).propose(sentence, TODAY, store)

    assert booked(taught("paid 8 for toys with my plastic")) == {
        "Expenses:Books": "8.00",
        BANK: "-8.00",
    }
    assert taught("paid wheels 9").transaction.payee == "Lyft"
    [file] = store.folder.path.glob("taught.toml")
    roles = '[roles]\n"Assets:Jar" = "receivable"\n"Assets:Receivable" = "clearing"'
    file.write_text(file.read_text().replace("[roles]", roles))
    assert booked(taught("lent Sam 50 from checking")) == {"Assets:Jar": "50.00", BANK: "-50.00"}
    file.write_text("[broken")
    assert "do not apply" in taught("paid Lyft 9").warnings[0]
