from decimal import Decimal

import pytest
from beancount import loader
from hypothesis import given, settings
from hypothesis import strategies as st
from proposal_ledger import habits
from proposing import booked, say

CARD, BANK, CASH = "Liabilities:Visa", "Assets:Bank:Checking", "Assets:Cash"
TAXI, MEALS, FOOD = (
    "Expenses:Transport:Taxi",
    "Expenses:Food:Restaurants",
    "Expenses:Food:Groceries",
)
FRIENDS, COFFEE, GYM = "Assets:Receivable:Friends", "Expenses:Food:Coffee", "Expenses:Health:Gym"


def test_a_sure_draft_has_the_day_payee_accounts_and_precedents():
    draft = say("paid lyft 12.40 from checking yesterday")
    assert (draft.status, draft.reflection.is_sup) == ("answered", "full")
    assert draft.entry.split() == (
        f'2026-01-09 * "Lyft" "" {TAXI} 12.40 USD {BANK} -12.40 USD'.split()
    )
    assert {cited.entry.payee for cited in draft.entries} == {"Lyft"}


@pytest.mark.parametrize(
    ("sentence", "source", "target", "number"),
    [
        ("Lyft 12.40", CARD, TAXI, "12.40"),
        ("paid Uber 12.40 for a taxi", CARD, TAXI, "12.40"),
        ("spent $82 at whole foods in cash", CASH, FOOD, "82.00"),
        ("groceries 54.20 on the card", CARD, FOOD, "54.20"),
        ("lunch for 2 at Pho 88 40", CARD, MEALS, "40.00"),
        ("gestern 12,40 bei Whole Foods bar bezahlt", CASH, FOOD, "12.40"),
        ("j'ai payé 18 chez Bistro Marcel par carte", CARD, MEALS, "18.00"),
        ("refund of 20 from Whole Foods", FOOD, CARD, "20.00"),
        ("moved 500 from checking to savings", BANK, "Assets:Bank:Savings", "500.00"),
        ("paid off the card 600", BANK, CARD, "600.00"),
        ("withdrew 100 from checking", BANK, CASH, "100.00"),
        ("Nordwind paid 1200", "Assets:Receivable:Nordwind", BANK, "1200.00"),
        ("invoiced Nordwind 2015", "Income:Freelance", "Assets:Receivable:Nordwind", "2015.00"),
        ("lent Sam 50 in cash", CASH, FRIENDS, "50.00"),
        ("Sam paid me back 50 in cash", FRIENDS, CASH, "50.00"),
        (
            "paid 7 to Expenses:Books from Bank:Savings",
            "Assets:Bank:Savings",
            "Expenses:Books",
            "7.00",
        ),
        ("paid Iron Temple", CARD, "Expenses:Health:Gym", "45.00"),
    ],
)
def test_money_goes_the_way_the_sentence_says(sentence, source, target, number):
    assert booked(say(sentence)) == {source: f"-{number}", target: number}


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("on 3 January", "2026-01-03"),
        ("friday", "2026-01-09"),
        ("on the 28th", "2025-12-28"),
        ("this morning", "2026-01-10"),
        ("for December", "2026-01-10"),
        ("on Christmas Eve", "2025-12-24"),
        ("on 01/02", "2026-01-02"),
    ],
)
def test_the_day_is_read(words, day):
    assert say(f"paid Lyft 12.40 {words}").entry.startswith(day)


def test_a_salary_copies_the_payslip():
    draft = say("salary came in")
    assert (draft.transaction.payee, draft.transaction.narration) == ("Acme Robotics", "Payroll")
    assert booked(draft) == booked(say("salary 4000 came in"))
    assert booked(draft) == {
        "Income:Salary": "-4000.00",
        "Expenses:Taxes:Y2026": "800.00",
        "Assets:Bank:Savings": "200.00",
        BANK: "3000.00",
    }


@pytest.mark.parametrize(
    ("sentence", "own", "owed"),
    [
        ("split 90 USD dinner, half is owed back to me", "45.00", "45.00"),
        ("dinner at Sushi Kan 90, Sam owes me 30", "60.00", "30.00"),
        ("dinner 100 split 3 ways", "33.33", "66.67"),
        ("dinner 80, 25% is owed to me", "60.00", "20.00"),
    ],
)
def test_a_share_that_is_owed_goes_to_the_receivable(sentence, own, owed):
    draft = say(sentence)
    assert (booked(draft)[MEALS], booked(draft)[FRIENDS]) == (own, owed)
    assert draft.transaction.narration == "Dinner"


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        ("got 21.56 back from Lyft", {TAXI: "-21.56"}),
        ("Lyft reversed the 9.38 charge", {TAXI: "-9.38"}),
        ("Iron Temple chargeback 45", {GYM: "-45.00"}),
        ("Whole Foods paid me back 12", {FOOD: "-12.00"}),
        ("paid Sushi Kan 14.50, returned to work", {MEALS: "14.50"}),
        ("paid Lyft 12.40, and a 20% tip", {TAXI: "14.88"}),
        ("paid Lyft 3 x 12.40", {TAXI: "37.20"}),
        ("paid Lyft 12.40 twice", {TAXI: "24.80"}),
        ("paid Lyft 12.40 each for 2 rides", {TAXI: "24.80"}),
        ("paid half of the 90 dinner", {MEALS: "45.00"}),
        ("paid two months of gym", {GYM: "90.00"}),
        ("Blue Bottle 15 cents", {COFFEE: "0.15"}),
        ("Whole Foods 60 less a 5 coupon", {FOOD: "55.00"}),
        ("groceries 40, including 5 for coffee", {FOOD: "35.00", COFFEE: "5.00"}),
        ("groceries 40 and 2 coffees 3.50 each", {FOOD: "40.00", COFFEE: "7.00"}),
        ("paid Lyft 20 EUR at 1.10 USD", {TAXI: "20.00"}),
    ],
)
def test_the_words_decide_the_direction_and_code_does_the_sums(sentence, parts):
    postings = booked(say(sentence))
    paid = Decimal("22.00") if "EUR" in sentence else sum(map(Decimal, parts.values()))
    assert postings == parts | {CARD: str(-paid)}


def test_a_count_is_never_passed_over_for_the_usual_amount():
    draft = say("paid Iron Temple for two months")
    assert draft.status != "answered" or booked(draft)[GYM] == "90.00"


def test_deductions_come_off_the_pay():
    assert booked(say("salary 4100, tax 820.50")) == {
        "Income:Salary": "-4100.00",
        "Expenses:Taxes:Y2026": "820.50",
        BANK: "3279.50",
    }


def test_a_word_that_is_not_accounted_for_is_named():
    for sentence, words in [
        ("paid Lyft 12.40 in three instalments", "instalments"),
        ("paid Lyft 12.40 on my Discover", "Discover"),
        ("Whole Foods Dry Cleaning 14", "Whole Foods Dry Cleaning"),
    ]:
        assert words in say(sentence).text


def test_a_reply_for_one_item_leaves_the_others_and_a_second_reply_replaces_the_first():
    sentence = "groceries 40 and wine 12"
    [need] = say(sentence).needs
    assert "“wine”" in need.question
    mistyped = sentence + need.wording.format("Expenses:Book")
    [again] = say(mistyped).needs
    assert again.choices == ["Expenses:Books"]
    assert booked(say(mistyped + again.wording.format("Expenses:Books"))) == {
        FOOD: "40.00",
        "Expenses:Books": "12.00",
        CARD: "-52.00",
    }


def test_two_items_get_a_posting_each():
    assert booked(say("groceries 40 and coffee 3.50 on the card")) == {
        FOOD: "40.00",
        "Expenses:Food:Coffee": "3.50",
        CARD: "-43.50",
    }


def test_a_new_payee_keeps_its_name_and_marks():
    entry = say("dinner with Sam at Joe's Pizzeria 24.50 #rome ^r-1").transaction
    assert (entry.payee, entry.narration) == ("Joe's Pizzeria", "Dinner with Sam")
    assert (entry.tags, entry.links, entry.postings[0].account) == ({"rome"}, {"r-1"}, MEALS)


@pytest.mark.parametrize(
    ("sentence", "what", "reply"),
    [
        ("paid Lyft yesterday", "amount", "12.40"),
        ("paid Lyft about 20", "amount", "12.40"),
        ("paid Lyft 12.40 13.50", "amount", "12.40"),
        ("paid Lyft 0", "amount", "12.40"),
        ("paid Lyft 11 EUR", "amount", "12.40"),
        ("paid Lyft 14 baht", "amount", "12.40"),
        ("paid Lyft 12.40 USDC", "amount", "12.40"),
        ("paid Lyft 12.40 on my Discover", "paid-from", CARD),
        ("paid 12.40", "account", "a taxi"),
        ("paid Xqzv 12.40", "account", TAXI),
        ("paid Lyft 12.40 from Monzo", "paid-from", CARD),
        ("paid Lyft 12.40 with the amex", "paid-from", CARD),
        ("paid Lyft 12.40 last week", "date", "2026-01-02"),
        ("paid Lyft 12.40 on 11/12", "date", "2026-01-02"),
        ("paid Lyft 12.40 on 02/30/2025", "date", "2026-01-02"),
        ("paid Lyft 12.40 on 9026-01-02", "date", "2026-01-02"),
    ],
)
def test_what_is_missing_is_asked_for_and_the_reply_completes_the_draft(sentence, what, reply):
    draft = say(sentence)
    assert draft.status != "answered"
    assert draft.needs[0].what == what
    completed = say(sentence + draft.needs[0].wording.format(reply))
    assert booked(completed)[CARD] == "-12.40"
    assert TAXI in booked(completed)
    assert what not in [need.what for need in completed.needs]


def test_only_the_owners_words_or_a_habit_make_the_narration():
    ticket = say("paid 30 for a taxi to Hamburg").transaction
    assert (ticket.payee, ticket.narration) == (None, "Taxi to Hamburg")
    assert say("paid a Lyft fare of 12").transaction.narration == "Fare"
    assert say("paid Iron Temple").transaction.narration == "Membership"
    ride = (
        '2026-01-0{} * "Cabify" "With the cello"\n  Expenses:Transport:Taxi 9 USD\n  Assets:Cash\n'
    )
    ledger = habits() + "".join(map(ride.format, (1, 2, 4)))
    assert say("Cabify 14", ledger).transaction.narration == ""


def test_days_of_leave_are_not_money():
    ledger = habits() + (
        "2025-01-01 open Assets:Leave\n2025-01-01 open Expenses:Leave\n"
        '2025-03-01 * "Day off"\n  Expenses:Leave 8 HOURS\n  Assets:Leave\n'
    )
    assert "HOURS" not in (say("paid 60 for a day off", ledger).entry or "")


def test_a_usual_amount_is_not_carried_into_another_currency():
    ledger = habits() + "2025-01-01 open Assets:Euros EUR\n"
    draft = say("paid Iron Temple from Assets:Euros", ledger)
    assert draft.status == "declined"
    assert draft.text == "It is usually 45.00 USD. How much was it in EUR?"


def test_the_total_of_items_in_two_currencies_gives_no_price():
    draft = say("Lyft 14 EUR and a taxi 20 USD, amount 35 USD")
    assert booked(draft) == {TAXI: "35.00", CARD: "-35.00"}


def test_an_amount_is_no_part_of_the_payee():
    assert say("paid Lyft 12USD").transaction.payee == "Lyft"


def test_no_account_is_invented():
    assert "no account Expenses:Yachts" in say("paid 50 to Expenses:Yachts").text
    without = habits().replace(f"2025-01-01 open {FRIENDS}\n", "")
    draft = say("split 90 dinner, half is owed back to me", without)
    assert (draft.status, draft.needs[0].what) == ("declined", "owed-on")


@pytest.mark.parametrize(
    "sentence",
    [
        "didn't pay Lyft 12.40",
        "paid Lyft 12.40?",
        "Lyft -12.40",
        "paid Lyft 21.37 on 18 December",
        "Sam paid 40 for dinner",
        "dinner at Sushi Kan 90, Sam paid",
        "paid Lyft 12.40 in three instalments",
        "paid Lyft 12.40 tomorrow",
        "Lyft 12.40 and Blue Bottle 4",
        "paid Lyft 5 on 99.99.",
        "Whole Foods Dry Cleaning 14",
        "Sushi Kan 40 plus 8 tip, 50 in all",
        "Lyft 12.40 was cancelled",
        "paid Lyft 12.40 from checking and cash",
        "groceries 40 in cash and coffee 3.50 on the card",
        "lunch 14 EUR and taxi 20 USD",
        "dinner 90, Sam owes me 30 from yesterday",
        "dinner at Sushi Kan 90 USD, Sam owes me 30 EUR",
        "dinner at Sushi Kan 90, Sam and Ann owe me 30 each",
        "dinner at Sushi Kan 90 split 3 ways, Sam owes me 30",
        "paid Lyft 12.40 on 3 March 2020",
        "paid Lyft 12.40 " + "x" * 500,
        " ",
    ],
    ids=lambda sentence: sentence[:40],
)
def test_a_sentence_that_may_mean_something_else_is_not_accepted(sentence):
    assert say(sentence).status != "answered"


_HOSTILE = [
    '"',
    "\\",
    "\n",
    "\r\n",
    ";",
    "\x00",
    "\u2028",
    " ",
    "ride",
    "é",
    "#",
    "^",
    "*",
    "\ud800",
]
_HOSTILE += ["\n2026-01-01 open Assets:Evil\n", '" "x"\n  Expenses:Books']


@settings(max_examples=40)
@given(st.lists(st.sampled_from(_HOSTILE), max_size=8).map("".join))
def test_no_text_breaks_out_of_the_narration(text):
    draft = say(f"paid Lyft 12.40 from checking for a {text} taxi")
    if draft.entry:
        opens = habits().partition("\n\n")[0]
        entries, errors, _ = loader.load_string(f"{opens}\n\n{draft.entry}")
        assert not errors
        assert len(entries) == len(loader.load_string(opens)[0]) + 1
        assert entries[-1].narration == draft.transaction.narration
        assert len(entries[-1].postings) == 2


def test_quoted_words_stay_in_the_narration():
    draft = say('paid Lyft 12.40 for "ride 2 of 3\n\\ late"')
    assert draft.entry.partition("\n")[0].endswith(r'"Lyft" "Ride 2 of 3 \\ late"')
