"""Stray accounts, receipts, invoices, cash and large payments."""

from datetime import date

import pytest
from household import CARD
from ledgers import paid
from test_audit_precedents import fixed, squeezed

from beancount_rag.review.finding import stable_id
from beancount_rag.review.queue import Decision


def opened(home, *names):
    home.head += "".join(f"2000-01-01 open {name}\n" for name in names)


@pytest.mark.parametrize(
    ("word", "usual", "typed", "months"),
    [
        ("Fresh", "Expenses:Groceries", "Expenses:Grocreies", ["2025-03"]),
        ("Fresh", CARD, "Liabilities:Cards", ["2024-03", "2024-08", "2025-01", "2025-03"]),
        ("Netflix", "Expenses:Streaming", "Expenses:Home:Streaming", ["2025-03"]),
    ],
)
def test_an_account_that_stands_for_another_is_one_finding_with_one_fix(
    home, word, usual, typed, months
):
    opened(home, typed)
    home.write()
    sound = home.file.read_text()
    wrong = [home.change(month, word, usual, typed) for month in months]
    assert len(home.only("misspelt-account", wrong[-1]).related) == len(months) - 1
    assert squeezed(fixed(home)) == squeezed(sound)


def test_a_refund_booked_under_income(home):
    opened(home, "Income:Books")
    home.insert(*(paid(f"2025-03-0{n}", "Expenses:Books", f"2{n}.45", f"Shop {n}") for n in (1, 2)))
    home.insert(paid("2025-03-12", "Income:Books", "-21.45", "Shop 1"))
    assert home.only("misspelt-account").fix.label == "Move to Expenses:Books"


def test_accounts_that_only_look_alike_are_left_alone(home):
    pairs = [("Tax:Y2024", "Tax:Y2025"), ("Tax:SDI", "Tax:SUI"), ("Food:Meal", "Food:Meat")]
    for usual, rare in pairs:
        opened(home, f"Expenses:{usual}", f"Expenses:{rare}")
        for day, name in ("01-04", usual), ("02-19", usual), ("03-08", rare):
            home.insert(paid(f"2025-{day}", f"Expenses:{name}", f"4{day[-1]}.10", usual[:6]))
    opened(home, "Income:Rent")
    home.insert(paid("2025-03-09", "Income:Rent", "-900.00", "Lodger"))
    assert home.audit() == []


def test_a_posting_to_a_parent_where_the_owner_posts_to_leaves(home):
    opened(home, "Expenses:Food", "Expenses:Food:Groceries")
    home.entries = [e.replace(":Groceries", ":Food:Groceries") for e in home.entries]
    entry = home.change("2025-03", "Fresh", "Food:Groceries", "Food")
    assert home.only("parent-account", entry).fix.label == "Move to Expenses:Food:Groceries"


def test_a_dismissed_category_does_not_come_back_as_a_misspelt_account(home):
    opened(home, "Expenses:Grocreies")
    home.change("2025-03", "Fresh", "Groceries", "Grocreies")
    earlier = stable_id("wrong-category", home.only("misspelt-account").place, "")
    home.queue.decisions.put({earlier: Decision(earlier)})
    assert home.audit() == []


@pytest.mark.parametrize("mark", ['scan: "{}.jpg"', 'beleg: "B-{}"', 'url: "https://x.test/{}"'])
def test_a_missing_receipt_where_like_entries_have_one(home, mark):
    bare = home.entry("2025-02", "Fresh")
    home.entries = [
        entry.replace("\n", f"\n  {mark.format(at)}\n", 1)
        if "Fresh" in entry and entry != bare
        else entry
        for at, entry in enumerate(home.entries)
    ]
    home.only("missing-receipt", bare)


def test_receipts_that_have_stopped_are_one_finding_and_a_bank_id_is_no_receipt(home):
    def marked(key, suffix):
        return [
            e.replace("\n", f'\n  {key}: "{at}{suffix}"\n', 1)
            if "Fresh" in e and e < "2025-06"
            else e
            for at, e in enumerate(plain)
        ]

    plain = home.entries
    home.entries = marked("scan", ".pdf")
    assert home.only("missing-receipt").message.startswith("3 transactions")
    home.entries = marked("fitid", "")
    assert home.audit() == []


def invoice(home, day, amount, paid_on=None, due=None):
    names = {"payee": "Acme", "narration": f"Job of {day}"}
    marks = f"\n  due: {due}" if due else ""
    entry = home.insert(
        paid(day, "Assets:Receivable", amount, **names, marks=marks, source="Income:Fees")
    )
    if paid_on:
        home.insert(paid(paid_on, "Assets:Receivable", f"-{amount}", **names))
    return entry


def test_an_invoice_is_overdue_only_past_its_due_date(home):
    opened(home, "Income:Fees")
    invoice(home, "2025-02-03", "800.00", "2025-04-20", due="2025-03-03")
    invoice(home, "2025-06-10", "700.00", due="2025-07-10")
    late = invoice(home, "2025-04-22", "950.00", due="2025-05-22")
    home.insert(paid("2025-05-02", "Assets:Receivable", "-400.00", "Acme", "On account"))
    assert "550.00 USD of it was due on 2025-05-22" in home.only("overdue-invoice", late).message
    assert len(home.audit(date(2025, 5, 20))) == 0


def test_without_due_dates_the_ledger_shows_how_long_paying_takes(home):
    opened(home, "Income:Fees")
    late = invoice(home, "2025-03-21", "955.00")
    assert home.audit() == []
    for month in 1, 2, 5, 9, 10:
        invoice(home, f"2024-{month:02}-03", f"{800 + month}.00", f"2024-{month:02}-23")
    home.only("overdue-invoice", late)


@pytest.mark.parametrize("wallet", ["Assets:Cash", "Assets:Bargeld", "Assets:Home:现金"])
def test_cash_below_zero(home, wallet):
    opened(home, wallet)
    lunch = paid("2025-03-14", "Expenses:Restaurants", "31.47", "Bistro", source=wallet)
    home.insert(paid("2025-03-02", wallet, "20.00", "", "Withdrawal"), lunch)
    assert "-11.47 USD" in home.only("cash-below-zero", lunch).message
    home.insert(paid("2025-03-14", wallet, "50.00", "", "More money"))
    assert home.audit() == []


def test_a_slip_that_overdraws_the_bank_is_one_finding(home):
    home.only("slipped-decimal", home.change("2025-05", "Oak", "900.00", "90000.00"))


def test_a_large_payment_to_a_new_party_is_news_only_while_it_is_recent(home):
    opened(home, "Expenses:Repairs")
    entry = home.insert(paid("2025-06-12", "Expenses:Repairs", "4380.00", "Roofs 4 U"))
    assert "never paid before" in home.only("large-payment", entry).message
    home.entries.remove(entry)
    home.insert(entry.replace("2025-06", "2024-12"))
    assert home.audit() == []
