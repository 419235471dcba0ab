"""The checks that judge an entry by others."""

import re
from datetime import date, timedelta
from decimal import Decimal

import pytest
from household import CARD, Home
from ledgers import paid

from beancount_rag.audit.checks import categories
from beancount_rag.audit.fixes import times
from beancount_rag.review import diff
from beancount_rag.review.finding import SetAccount
from beancount_rag.review.items import listing
from beancount_rag.review.places import Places
from beancount_rag.review.session import ReviewSession, fix_for
from beancount_rag.review.twins import open_findings


def fixed(home):
    """The ledger's text once the open finding's fix is applied."""
    items = listing(home.queue, home.places, home.report.today).open
    changes = fix_for(items, home.places)
    ReviewSession(home.queue).fix([items[0].id], diff.fingerprint(changes), home.report.today)
    return home.file.read_text()


def squeezed(text):
    return text.split()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("payees", [True, False])
def test_sound_books_raise_nothing(tmp_path, seed, payees):
    assert Home(tmp_path, seed=seed, payees=payees).audit() == []


@pytest.mark.parametrize(
    ("kind", "word", "before", "after"),
    [
        ("wrong-category", "Fresh", "Groceries", "Flights"),
        ("slipped-decimal", "Netflix", "12.99", "129.90"),
        ("slipped-decimal", "Oak", "900.00", "9.00"),
        ("reversed-sign", "Oak", "900.00", "-900.00"),
        ("reversed-sign", "Initech", "-3000.00", "3000.00"),
        ("reversed-sign", "savings", "400.00", "-400.00"),
        ("wrong-year", "Fresh", "2025-", "2024-"),
        ("wrong-year", "Oak", "2025-", "2024-"),
        ("wrong-year", "Netflix", "2025-", "2052-"),
        ("misspelt-payee", "Netflix", "Netflix", "Netlfix"),
        ("misspelt-payee", "Fresh", "Fresh Market", "Fresh Markt"),
        ("placeholder", "Netflix", "Streaming", "Uncategorized"),
        ("flag", "Oak", " * ", " ! "),
        ("flag", "Oak", "  Expenses", "  ! Expenses"),
    ],
)
def test_a_mistake_gives_one_finding_whose_fix_mends_it(either, kind, word, before, after):
    either.write()
    sound = either.file.read_text()
    finding = either.only(kind, either.change("2025-03", word, before, after))
    assert finding.is_use <= 3
    assert finding.precedents or kind == "flag"
    assert all(0 <= precedent.is_rel <= 1 for precedent in finding.precedents)
    assert squeezed(fixed(either)) == squeezed(sound)


def test_a_payee_seen_once_is_judged_by_meaning(either):
    names = ("Air France", "Return flight to Paris")
    names = names if '"Netflix" ""' in "".join(either.entries) else ("", " ".join(names))
    entry = either.insert(paid("2025-04-08", "Expenses:Books", "331.47", *names, source=CARD))
    finding = either.only("wrong-category", entry)
    assert finding.fix.edits == (SetAccount(0, "Expenses:Flights"),)
    assert re.search("Flight|Plane", finding.precedents[0].place.summary)


def test_a_large_ledger_still_judges_its_latest_new_payees(home, monkeypatch):
    monkeypatch.setattr(categories, "_COMPARISONS", 5000)
    home.insert(paid("2025-04-08", "Expenses:Books", "331.47", "Air France", "Flight to Paris"))
    assert home.only("wrong-category").fix.label == "Move to Expenses:Flights"


def test_the_amount_of_a_payee_seen_once_is_judged_by_similar_entries(home):
    entry = home.insert(paid("2025-04-08", "Expenses:Books", "1849.00", "Page One", "A novel"))
    assert "18.49 USD" in home.only("slipped-decimal", entry).fix.label


@pytest.mark.parametrize(
    "honest",
    [
        paid("2025-03-12", "Expenses:Groceries", "-14.20", "Fresh Market", "Refund, bad fish"),
        paid("2025-03-12", "Expenses:Streaming", "-12.99", "Netflix", source=CARD),
        paid("2025-03-12", "Assets:Savings", "-400.00", "", "Withdrawal for the holiday"),
        paid("2025-03-12", "Expenses:Groceries", "131.57", "Fresh Market", source=CARD),
        paid("2025-03-12", "Expenses:Hotels", "263.15", "Marriott", "Hotel, two nights"),
    ],
)
def test_what_is_merely_unusual_is_left_alone(home, honest):
    home.insert(honest)
    assert home.audit() == []


def test_an_entry_booked_late_is_not_in_the_wrong_year(home):
    home.entries.append(paid("2024-09-14", "Expenses:Restaurants", "33.17", "Trattoria"))
    assert home.audit() == []


def test_a_wrong_year_is_found_in_a_sorted_file_by_its_series(home):
    entry = home.change("2025-03", "Netflix", "2025-03-10", "2024-03-12")
    home.entries.sort()
    assert home.only("wrong-year", entry).fix.label == "Change the date to 2025-03-12"


def test_a_file_that_runs_newest_first_is_in_order_too(home):
    entry = home.change("2025-03", "Trattoria", "2025-", "2024-")
    home.entries.reverse()
    home.only("wrong-year", entry)


def test_of_twins_the_later_is_the_duplicate_and_each_has_its_own_id(either):
    twin = either.insert(either.entry("2025-02", "Fresh"))
    finding = either.only("duplicate", twin)
    assert finding.related[0].lineno < finding.lineno
    either.insert(twin)
    assert len({finding.id for finding in either.audit()}) == 2


def test_a_copy_in_the_banks_words_is_a_duplicate(either):
    original = either.entry("2025-02", "Trattoria")
    day, number = date.fromisoformat(original[:10]), re.search(r"[\d.]+ USD", original)[0]
    copy = paid(day + timedelta(3), "Expenses:Uncategorized", number, "", "POS 4471 TRATTOR LONDON")
    either.entries.append(copy)
    assert either.only("duplicate", copy).related[0].lineno == either.line(original)


def test_a_transfer_from_both_banks_is_a_duplicate_whatever_their_ids(home):
    home.change("2025-02", "savings", '" \n', '"\n  id: "A1"\n')
    copy = paid("2025-02-28", "Assets:Savings", "400.00", "", "Incoming", '\n  id: "B7"')
    assert "both banks" in home.only("duplicate", home.insert(copy)).message


def test_two_halves_of_a_transfer_are_one_finding(home):
    home.insert(
        paid("2025-02-12", "Expenses:Uncategorized", "250.00", "", "TRANSFER OUT"),
        paid("2025-02-13", "Expenses:Uncategorized", "-250.00", "", "CREDIT", "", "Assets:Savings"),
    )
    assert "both banks" in home.only("duplicate").message


@pytest.mark.parametrize("mark", ['\n  receipt: "{}.pdf"', '\n  ticket: "{}"', "^order-{}"])
def test_another_receipt_makes_an_honest_repeat(home, mark):
    def meal(receipt):
        return paid(
            "2025-02-12", "Expenses:Restaurants", "31.47", "Trattoria", "", mark.format(receipt)
        )

    home.insert(meal("a"), meal("b"))
    assert home.audit() == []
    home.only("duplicate", home.insert(meal("b")))


def test_a_daily_fare_is_no_duplicate(home):
    days = [date(2025, 3, 3) + timedelta(n) for n in range(26) if n % 7 < 5]
    home.insert(*(paid(day, "Expenses:Transit", "2.75", "Metro") for day in days + days[::3]))
    assert home.audit() == []


def test_a_statement_imported_twice_is_one_finding(home):
    statement = [e for e in home.entries if "2025-01" <= e[:7] <= "2025-04" and CARD in e]
    home.entries += statement
    assert len(home.only("duplicate").related) == len(statement) - 1 >= 10


def test_a_missing_payment_points_at_the_one_before_until_it_is_booked(either):
    gone = either.entry("2024-09", "Netflix")
    either.entries.remove(gone)
    either.only("missing-payment", either.entry("2024-08", "Netflix"))
    either.insert(gone)
    books = either.write()
    assert open_findings(either.queue, Places(books.entries), either.report.today) == []


def test_a_missing_payment_shows_though_its_account_has_other_entries(tmp_path):
    home = Home(tmp_path, payees=False)
    home.remove("2024-09", "Netflix")
    home.insert(paid("2024-09-11", "Expenses:Streaming", "9.49", "", "Film rental"))
    home.insert(
        *(
            paid(f"2024-{m:02}-20", "Expenses:Streaming", "10.99", "", "Spotify")
            for m in range(1, 13)
        )
    )
    home.insert(
        *(
            paid(f"2025-{m:02}-20", "Expenses:Streaming", "10.99", "", "Spotify")
            for m in range(1, 7)
        )
    )
    home.only("missing-payment")


def test_the_latest_payment_is_missed_only_once_the_books_have_gone_past_it(home):
    home.remove("2025-06", "Oak")
    home.only("missing-payment", home.entry("2025-05", "Oak"))
    home.entries = [entry for entry in home.entries if entry < "2025-05-28"]
    assert home.audit(date(2025, 9, 1)) == []
    assert [r.kind for r in home.report.reminders].count("books-behind") == 1


def test_a_subscription_that_ended_long_ago_is_not_missed(home):
    home.entries = [entry for entry in home.entries if "Netflix" not in entry or entry < "2025"]
    assert home.audit() == []


def test_a_statement_left_out_is_one_finding(home):
    home.entries = [e for e in home.entries if not (e.startswith("2024-09") and "Assets:Bank" in e)]
    assert "statement seems to be missing" in home.only("missing-payment").message


def test_a_new_price_is_reported_once_and_a_small_rise_not_at_all(either):
    for month in "2025-04", "2025-05", "2025-06":
        either.change(month, "Netflix", "12.99", "17.99")
        either.change(month, "Oak", "900.00", "945.00")
    assert "38%" in either.only("price-jump", either.entry("2025-04", "Netflix")).message


def test_one_wrong_posting_of_a_payslip_is_mended_against_the_bank(home):
    home.head += "2000-01-01 open Expenses:Tax\n"
    slip = "  Expenses:Tax  612.35 USD\n  Assets:Bank"
    home.entries = [e.replace("  Assets:Bank", slip) if "Initech" in e else e for e in home.entries]
    finding = home.only("slipped-decimal", home.change("2025-02", "Initech", "612.35", "61.24"))
    assert sum(edit.number for edit in finding.fix.edits) == Decimal(3000)


@pytest.mark.parametrize("swaps", [(), ("612.35", "-612.35")], ids=["the pay", "every posting"])
def test_of_a_payslip_only_what_is_reversed_is_turned_round(home, swaps):
    home.head += "2000-01-01 open Expenses:Tax\n"
    slip = "  Expenses:Tax  612.35 USD\n  Assets:Bank"
    home.entries = [e.replace("  Assets:Bank", slip) if "Initech" in e else e for e in home.entries]
    home.write()
    sound = home.file.read_text()
    home.only("reversed-sign", home.change("2025-02", "Initech", "-3000.00", "3000.00", *swaps))
    assert squeezed(fixed(home)) == squeezed(sound)


def test_the_point_of_an_amount_with_eighteen_decimals_is_moved_exactly():
    moved = times(Decimal("1234567890.123456789012345678"), Decimal(10))
    assert str(moved) == "12345678901.234567890123456780"


def test_of_many_precedents_those_nearest_in_time_are_cited(home):
    days = [date(2024, 1, 1) + timedelta(3 * n) for n in range(180)]
    home.insert(*(paid(d, "Expenses:Transit", f"2.{d.day:02}", "Metro") for d in days))
    entry = home.change("2024-09-15", "Metro", "Transit", "Dentist")
    cited = [p.place.date for p in home.only("wrong-category", entry).precedents]
    assert cited == [date(2024, 9, day) for day in (12, 18, 9, 21)]
