"""What the audit learns from a ledger and its owner: conduits, habits and dismissals."""

from datetime import date, timedelta

import pytest
from household import CARD, TODAY
from ledgers import paid

from beancount_rag.history.bookings import bookings_of
from beancount_rag.history.conduits import Conduits
from beancount_rag.review.items import listing
from beancount_rag.review.session import ReviewSession

THINGS = ("Books", "Clothing", "Hotels", "Transit", "Dentist")


def dismiss(home, *findings):
    items = listing(home.queue, home.places, TODAY).open
    ReviewSession(home.queue).dismiss([i for i in items if i.id in {f.id for f in findings}])


def through(home, name):
    """Mostly dues, each with its own reference, and a few other things in either direction."""
    home.head += "2000-01-01 open Income:Dues\n2000-01-01 open Income:Sales\n"

    def add(number, account, amount):
        day = date(2024, 1, 3) + timedelta(number // 2 * 11)
        home.insert(paid(day, account, amount, "", f"{name} {7001 + 37 * number}K{number}"))

    for number in range(90):
        add(number, "Income:Dues", ("-48.25", "-48.25", "-26.89")[number % 3])
    add(91, "Income:Sales", "-96.80")
    add(93, "Income:Dues", "78.24")
    for number, thing in enumerate(THINGS):
        add(10 + 14 * number, f"Expenses:{thing}", f"{31 + number}.77")


@pytest.mark.parametrize("name", ["ACH CREDIT PAYWAVE", "UEBERWEISUNG ZAHLFIX"])
def test_a_conduit_has_no_one_category_sign_or_amount(home, name):
    through(home, name)
    assert home.audit() == []


def test_a_copy_with_the_same_reference_is_still_a_duplicate(home):
    text = "CARD PURCHASE BOOK BARN 48213X"
    first, second = (paid("2025-03-14", "Expenses:Books", "23.45", "", text) for _ in "ab")
    home.insert(first, second.replace("48213X", "48377X"))
    assert home.audit() == []
    home.only("duplicate", home.insert(second))


def test_a_party_behind_a_conduit_has_its_own_category(home):
    for number, thing in enumerate(THINGS * 2):
        day = date(2024, 2, 1) + timedelta(41 * number)
        home.insert(paid(day, f"Expenses:{thing}", f"{30 + number}.17", "PayWave", thing))
    days = [f"2024-{month:02}-17" for month in range(1, 13)]
    home.insert(*(paid(day, "Expenses:Streaming", "9.99", "PayWave", "Spotify") for day in days))
    bookings = bookings_of(home.write())
    conduits = Conduits(bookings)
    assert {b.party for b in bookings if conduits.carries(b)} == {("paywave",)}
    home.only("wrong-category", home.change("2024-07", "Spotify", "Streaming", "Dentist"))


@pytest.mark.parametrize(
    "honest",
    [
        [paid("2025-03-12", "Expenses:Party", "61.20", "Fresh Market", source=CARD)],
        [
            paid("2025-03-12", "Expenses:Party", "61.20", "Fresh Market", source=CARD),
            paid("2025-03-20", "Expenses:Party", "40.00", "Balloon Barn"),
        ],
        [paid("2025-03-12", "Expenses:Restaurants", "-17.50", "Ana Lima")],
        [paid("2025-03-12", "Expenses:Groceries", "58.41", "Fresh-Market", source=CARD)],
        [paid("2025-03-12", "Expenses:Groceries", "58.41", "Fresh Market.", source=CARD)],
    ],
    ids=["one purchase", "one project", "a friend repays", "a hyphen", "a full stop"],
)
def test_what_owners_do_on_purpose_is_left_alone(home, honest):
    home.head += "2000-01-01 open Expenses:Party\n"
    home.insert(*honest)
    assert home.audit() == []


def test_an_amount_with_a_receipt_is_not_cut_to_a_guess(home):
    entry = home.change("2025-03", "Trattoria", '" \n', '"\n  scan: "a.pdf"\n')
    home.change("2025-03", "Trattoria", entry.split()[-3], "3417.00")
    assert home.only("slipped-decimal").fix is None


def test_a_round_salary_is_no_slip_for_someone_who_is_otherwise_paid_little(home):
    home.head += "2000-01-01 open Expenses:Wages\n"
    for number in range(40):
        day = date(2024, 1, 2) + timedelta(number * number % 500)
        home.insert(paid(day, "Expenses:Wages", f"{11 + number * 7 % 90}.{number + 11}", "Ana"))
    for day, name in ("2024-05-03", "Bo"), ("2024-09-06", "Cy"), ("2025-01-08", "Ana"):
        home.insert(paid(day, "Expenses:Wages", "10000.00" if name == "Ana" else "7500.00", name))
    assert home.audit() == []


def test_what_is_found_all_over_settled_history_is_a_habit(home):
    for number in range(16):
        day = date(2024, 1, 6) + timedelta(26 * number)
        ticket = paid(day, "Expenses:Transit", f"{4 + number}.50", f"Ferry {number}")
        home.insert(ticket, ticket)
        if number == 1:
            assert [finding.kind for finding in home.audit()] == ["duplicate"] * 2
    assert home.audit() == []
    home.only("wrong-category", home.change("2025-02", "Netflix", "Streaming", "Rent"))


def test_a_dismissal_quiets_its_like_until_it_is_reopened(home):
    for month in "2024-10", "2025-05":
        home.change(month, "Initech", "-3000.00", "3000.00")
    other = home.change("2025-03", "Oak", "900.00", "-900.00")
    found = home.audit()
    assert [finding.kind for finding in found] == ["reversed-sign"] * 3
    dismiss(home, next(finding for finding in found if finding.date.year == 2024))
    home.only("reversed-sign", other)
    assert home.report.notes == ("Left out: 1 finding like those that you dismissed.",)
    ReviewSession(home.queue).reopen(listing(home.queue, home.places, TODAY).aside)
    assert len(home.audit()) == 3


def test_the_likeliest_mistake_comes_first_however_old(home):
    sure = home.change("2024-02", "Fresh", "Groceries", "Flights")
    home.change("2025-06", "Netflix", "Netflix", "Netlfix")
    home.change("2025-05", "Oak", " * ", " ! ")
    found = home.audit()
    assert found[0].lineno == home.line(sure)
    assert [finding.odds for finding in found] == sorted((f.odds for f in found), reverse=True)


def test_faint_guesses_about_old_history_are_one_summary(home):
    rises = ("Oak", "900.00", "1200.00"), ("Netflix", "12.99", "17.99")
    for word, old, new in rises:
        home.entries = [
            e.replace(old, new) if word in e and e > "2024-05" else e for e in home.entries
        ]
    days = "2024-03-04", "2024-03-08"
    home.insert(*(paid(day, "Expenses:Books", "21.50", "Stall") for day in days))
    sure = home.change("2024-02", "Fresh", "Groceries", "Flights")
    first, summary = home.audit()
    assert (first.lineno, summary.kind) == (home.line(sure), "old-history")
    assert "price jump (2) and duplicate (1)" in summary.message
    assert len(summary.related) == 2
    for tuning in "old_days = 1000", "min_use = 5":
        home.tune(tuning)
        assert [finding.kind for finding in home.audit()].count("price-jump") == 2
