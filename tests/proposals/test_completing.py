from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from proposal_ledger import habits
from proposing import booked, complete, half, proposer, say

from beancount_rag.errors import DraftError
from beancount_rag.history.merchants import FIRST_WORD, Merchants

NAMES = ["Blue Bottle Coffee", "Whole Foods", "Amazon", "Uber", "Uber Eats", "Trader Joe's"]
NAMES += ["Müller", "7-Eleven", "美团外卖", "Pizzarelli", "Uncle Boons", "Sticker Mule"]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("SQ *BLUE BOTTLE 0423", "bluebottlecoffee"),
        ("WHOLEFDS MKT 10234", "wholefoods"),
        ("AMZN Mktp US*2K3LL0", "amazon"),
        ("POS DEBIT 12/03 TRADER JOE S #552 SEATTLE WA", "traderjoes"),
        ("UBER *EATS HELP.UBER.COM", "ubereats"),
        ("UBER *TRIP", "uber"),
        ("PAYPAL *STICKERMULE", "stickermule"),
        ("MUELLER GMBH 4411", "mueller"),
        ("7-ELEVEN 22810", "eleven"),
        ("财付通-美团外卖订单", "美团外卖"),
        ("Pizza Hut", None),
        ("Uncle Bob's Garage", None),
        ("0423", None),
    ],
)
def test_bank_text_is_matched_to_the_ledgers_name(text, key):
    match = Merchants(NAMES).match(text)
    assert (match.keys[0] if match.score > FIRST_WORD else None) == key


def test_a_known_merchant_is_accepted_under_the_ledgers_spelling():
    [draft] = complete(half("SQ *BLUE BOTTLE 0423", "-5.25"))
    assert booked(draft) == {"Liabilities:Visa": "-5.25", "Expenses:Food:Coffee": "5.25"}
    assert (draft.status, draft.transaction.flag) == ("answered", "*")
    assert draft.transaction.payee == "Blue Bottle"
    assert 'bank-text: "SQ *BLUE BOTTLE 0423"' in draft.entry
    assert {cited.entry.payee for cited in draft.entries} == {"Blue Bottle"}


@pytest.mark.parametrize(
    ("name", "account"),
    [("Joe's Pizzeria", "Expenses:Food:Restaurants"), ("Okafor Dental", "Expenses:Health:Dentist")],
)
def test_a_new_merchant_is_booked_by_its_meaning(name, account):
    [draft] = complete(half(name, "-38.00"))
    assert account in booked(draft)
    assert draft.transaction.payee == name


@pytest.mark.parametrize("name", ["Xqzv Holdings", "Megamart"])
def test_a_meaningless_or_ambiguous_merchant_is_flagged_with_guesses_and_a_reason(name):
    [draft] = complete(half(name, "-41.00"))
    assert (draft.status, draft.transaction.flag) == ("flagged", "!")
    assert draft.reflection.is_use <= 3
    assert name in draft.transaction.meta["rag-reason"]
    assert draft.transaction.meta["rag-guesses"].startswith(draft.guesses[0][0])


def test_an_unchecked_guess_is_no_precedent():
    guess = (
        '2026-01-0{} ! "Xqzv" ""\n  rag-reason: "?"\n  Expenses:Books 7 USD\n  Liabilities:Visa\n'
    )
    ledger = habits() + "".join(map(guess.format, range(1, 4)))
    [draft] = complete(half("Xqzv", "-9.00"), ledger=ledger)
    assert (draft.status, draft.known_merchant) == ("flagged", False)


def test_a_payslip_is_copied_into_this_years_tax_account():
    [draft] = complete(half("ACME ROBOTICS PAYROLL", "3000.00", "Assets:Bank:Checking"))
    assert draft.status == "answered"
    assert booked(draft) == {
        "Assets:Bank:Checking": "3000.00",
        "Income:Salary": "-4000.00",
        "Expenses:Taxes:Y2026": "800.00",
        "Assets:Bank:Savings": "200.00",
    }


def test_a_steady_share_and_a_standing_tag_are_copied():
    [draft] = complete(half("Copy Corner", "-110.00"))
    assert booked(draft)["Expenses:Work:Printing"] == "100.00"
    assert booked(draft)["Assets:TaxCredit"] == "10.00"
    assert draft.transaction.tags == {"work"}


@pytest.mark.parametrize(
    "entry",
    [
        half("Hill Credit Union", "-1200.00", "Assets:Bank:Checking"),
        half("Acme Robotics", "3100.00", "Assets:Bank:Checking"),
    ],
)
def test_a_split_that_cannot_be_known_is_never_accepted(entry):
    [draft] = complete(entry)
    assert draft.status == "flagged"
    assert "check its amounts" in draft.text
    assert len(booked(draft)) > 2


def ether(fees):
    entry = (
        '2025-0{}-11 * "Node" ""\n  Expenses:Hosting {} ETH\n  Expenses:Gas {} ETH\n  Assets:Eth\n'
    )
    opens = [f"2025-01-01 open {a}\n" for a in ("Assets:Eth", "Expenses:Hosting", "Expenses:Gas")]
    paid = [entry.format(n, f"0.{n}00000", fee) for n, fee in enumerate(fees, 4)]
    return habits() + "".join(opens + paid)


def test_a_coins_amounts_are_not_rounded_to_cents():
    steady = ether(["0.010000", "0.012500", "0.015000", "0.017500"])
    spent = '2026-01-08 * "Node" ""\n  Assets:Eth -0.922500 ETH\n'
    priced = '2026-01-08 * "Node" ""\n  Expenses:Hosting 100.00 USD @ 0.000254 ETH\n'
    whole = priced.replace("254", "2541") + "  Assets:Eth -0.0254 ETH\n"
    shared, converted, unchanged = complete(spent, priced, whole, ledger=steady)
    assert booked(shared)["Expenses:Gas"] == "0.022500"
    assert booked(converted)["Assets:Eth"] == "-0.025400"
    assert unchanged.text == "The entry is complete as it is."


def test_a_coins_fee_that_varies_is_not_taken_for_a_share():
    varying = ether(["0.011021", "0.015310", "0.012007", "0.018113"])
    [draft] = complete('2026-01-08 * "Node" ""\n  Assets:Eth -0.613000 ETH\n', ledger=varying)
    assert (draft.status, booked(draft)["Expenses:Gas"]) == ("flagged", "0.018113")


def test_what_the_audit_calls_a_placeholder_is_never_proposed():
    ledger = habits().replace("Expenses:Transport:Taxi", "Expenses:Unbekannt:Karte")
    [draft] = complete(half("Lyft", "-14.00") + "  Expenses:Unbekannt:Karte\n", ledger=ledger)
    assert (draft.status, draft.known_merchant) == ("flagged", False)
    assert "Expenses:Unbekannt:Karte" not in booked(draft)


def test_a_refund_a_transfer_and_a_clients_payment_go_where_they_belong():
    refund, transfer, payment = complete(
        half("Whole Foods", "12.00"),
        half("Visa", "-280.00", "Assets:Bank:Checking", narration="Card payment"),
        half("Nordwind", "1200.00", "Assets:Bank:Checking"),
    )
    assert booked(refund)["Expenses:Food:Groceries"] == "-12.00"
    assert booked(transfer)["Liabilities:Visa"] == "280.00"
    assert booked(payment)["Assets:Receivable:Nordwind"] == "-1200.00"


def test_given_the_expense_it_finds_the_account_that_paid():
    [draft] = complete(half("Lyft", "14.00", "Expenses:Transport:Taxi"))
    assert booked(draft)["Liabilities:Visa"] == "-14.00"


def test_a_closed_account_is_not_proposed_and_its_merchant_is_doubted():
    [draft] = complete(half("Daily Bugle", "-9.00"))
    assert "Expenses:Newspaper" not in booked(draft)
    assert draft.status == "flagged"


def test_a_placeholder_is_replaced_and_a_whole_entry_is_left_alone():
    replaced, whole = complete(
        half("Lyft", "-14.00") + "  Expenses:FIXME\n", half("Lyft", "-15.00") + "  Expenses:Books\n"
    )
    assert list(booked(replaced)) == ["Liabilities:Visa", "Expenses:Transport:Taxi"]
    assert booked(whole) == {"Liabilities:Visa": "-15.00", "Expenses:Books": "15.00"}


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (half("Lyft", "-9.00", "Assets:Nowhere"), "unknown account"),
        (half("Lyft", "-9.00").replace("USD", "EUR"), "Invalid currency EUR"),
        (half("Lyft", "-9.00", day="2020-01-01"), "No other account is open"),
        (half("Lyft", "0.00"), "zero"),
        ('2026-01-08 * "Lyft"\n  Liabilities:Visa\n', "no posting with an amount"),
        ('2026-01-08 * "Lyft"\n', "no posting with an amount"),
        (half("Lyft", "-9.00", "Assets:Cash") + "  Assets:Cash -1 EUR\n", "more than one currency"),
    ],
)
def test_what_beancount_would_refuse_is_declined(entry, cause):
    [draft] = complete(entry)
    assert (draft.status, draft.entry) == ("declined", None)
    assert cause in draft.text


def test_an_entry_of_the_ledger_is_the_original_of_only_the_nearest_import():
    other, nearest, later = complete(
        half("Whole Foods", "-21.37", day="2025-12-19"),
        half("LYFT *RIDE", "-21.37", day="2025-12-20"),
        half("LYFT *RIDE", "-21.37", day="2025-12-21"),
    )
    assert (nearest.status, str(nearest.duplicate.date)) == ("flagged", "2025-12-18")
    assert other.duplicate is later.duplicate is None


def test_a_ledger_without_usable_precedents_gives_a_doubtful_guess():
    opens = habits().partition("\n\n")[0] + "\n2025-01-01 open Expenses:FIXME\n"
    ledger = opens + half("Shop", "-5.00", day="2025-02-01") + "  Expenses:FIXME\n"
    [draft] = complete(half("Xqzv", "-9.00"), ledger=ledger)
    assert draft.status == "flagged"
    assert say("paid Xqzv 9", ledger).status != "answered"


def test_a_daily_fare_is_no_duplicate_of_yesterdays():
    fare = '2026-01-0{} * "Metro" ""\n  Expenses:Transport:Taxi 2.90 USD\n  Liabilities:Visa\n'
    ledger = habits() + "".join(map(fare.format, range(4, 8)))
    same, following = complete(
        *(half("Metro", "-2.90", day=f"2026-01-0{day}") for day in (7, 8)), ledger=ledger
    )
    assert same.duplicate
    assert not following.duplicate


@settings(max_examples=40)
@given(
    st.sampled_from(["Copy Corner", "Acme Robotics", "Hill Credit Union", "Lyft", "Nordwind"]),
    st.decimals(Decimal(-9000), Decimal(9000), places=2).filter(bool),
)
def test_every_draft_balances_and_keeps_the_amount_it_was_given(name, number):
    [draft] = complete(half(name, number, "Assets:Bank:Checking"))
    numbers = {account: Decimal(text) for account, text in booked(draft).items()}
    assert (numbers["Assets:Bank:Checking"], sum(numbers.values())) == (number, 0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (half("A", "-9.00") + "  Expenses:Books 8.00 USD\n", "does not balance"),
        (half("A", "-9.00") + "  Expenses:Newspaper\n", "inactive account"),
        (half("A", "-9.00") + '  Expenses:Books\ninclude "other.beancount"\n', "one transaction"),
        (half("A", "-9.00") + '  Expenses:Books\nplugin "os"\n', "one transaction"),
        (2 * (half("A", "-9.00") + "  Expenses:Books\n"), "one transaction"),
        (half("A", "-9.00") + "  Expenses:Books 1/0 USD\n", "Beancount cannot"),
        ("2026-01-08 open Assets:New\n", "one transaction"),
        ("x" * 30_000, "The limit is 20,000"),
    ],
    ids=range(8),
)
def test_an_edited_draft_is_checked(text, cause):
    with pytest.raises(DraftError, match=cause):
        proposer().checker.checked(text)


def test_the_training_stage_learns_from_generated_ledgers():
    from beancount_rag.models.loading import shared_models
    from training import categories
    from training.data.habits import generate_history

    def size(seed):
        return len(generate_history(seed)[0].transactions)

    seed = min(range(8), key=size)
    assert generate_history(seed)[1] == generate_history(seed)[1]
    models = shared_models(None)
    cases = categories.cases_of(seed, models, models.embed, 60)
    scorer = categories.train_categories({"train": cases, "calibrate": cases}, steps=60)
    assert categories.measure_categories(scorer, cases)["right"] > 0.5


def test_another_number_is_another_payee_and_no_duplicate():
    gift = half("Runner 10", "-25.00", day="2026-01-07") + "  Expenses:Books\n"
    ledger = habits() + gift + gift.replace("2026-01-07", "2025-11-07")
    other, same = complete(half("Runner 11", "-25.00"), half("RUNNER 10", "-9.00"), ledger=ledger)
    assert (other.transaction.payee, other.duplicate) == ("Runner 11", None)
    assert same.transaction.payee in ("Runner 10", "RUNNER 10")
    assert say('paid 8.50 at "Runner 11"', ledger).transaction.payee == "Runner 11"


def test_a_closing_entry_is_no_precedent():
    books = proposer().books
    total = sum(leg.number for leg in books.legs_in["Expenses:Transport:Taxi"])
    ledger = habits() + "2020-01-01 open Equity:Capital\n"
    ledger += half("Lyft", -total, "Expenses:Transport:Taxi", "2026-01-01") + "  Equity:Capital\n"
    [draft] = complete(half("Lyft", "-14.00"), ledger=ledger)
    assert draft.status == "answered"
    assert all(cited.entry.date.year < 2026 for cited in draft.entries)
