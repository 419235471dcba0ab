"""Namesakes, duplicates, invoices and card payments, as statements have them."""

from datetime import date, timedelta

import pytest
from proposal_ledger import habits
from proposing import booked, complete, half

from beancount_rag.history.accounts.tuning import LEAST_HISTORY
from beancount_rag.history.bank_wording import bare_name
from beancount_rag.text.name_words import name_key

BANK = "Assets:Bank:Checking"
_FUEL = '2025-{:02}-14 * "Shell" ""\n  Expenses:Car:Fuel {}.30 USD\n  Liabilities:Visa\n'
_INVOICE = (
    '2025-12-{} * "{}" "Design" ^inv-{}\n  Assets:Receivable:Clients {} USD\n  Income:Freelance\n'
)
LEDGER = "".join(
    [
        habits(),
        "2025-01-01 open Expenses:Car:Fuel\n2025-01-01 open Assets:Receivable:Clients\n",
        "2025-01-01 open Liabilities:Payable\n2025-01-01 open Liabilities:Amex\n",
        *(_FUEL.format(month, 35 + month) for month in range(1, 13)),
        _INVOICE.format("01", "Kestrel Press", "2025-041", "850.00"),
        _INVOICE.format("02", "Kestrel Press", "2025-042", "310.00"),
        _INVOICE.format("03", "Tern Studio", "2025-043", "850.00"),
        '2025-12-04 * "Print Works" "Posters"\n  invoice: "A-7781"\n'
        "  Expenses:Work:Printing 96.00 USD\n  Liabilities:Payable\n",
        '2025-12-05 * "Thai Garden" "Sam\'s share"\n'
        "  Assets:Receivable:Friends 18.00 USD\n  Liabilities:Visa\n",
        '2025-12-06 * "Megamart" ""\n  Expenses:Books 131.17 USD\n  Liabilities:Amex\n',
        half("Netflix", "-15.49", day="2026-01-06") + "  Expenses:Books\n",
        half("Cafe Roma", "-4.75", day="2026-01-07") + "  Expenses:Food:Coffee\n",
        '2026-01-06 * "Birthday present"\n  Liabilities:Visa -63.20 USD\n  Expenses:Books\n',
        '2026-01-07 * "Lyft" ""\n  bank-id: "T1"\n  Liabilities:Visa -12.40 USD\n'
        "  Expenses:Transport:Taxi\n",
    ]
)


def rows(*halves):
    return complete(*halves, ledger=LEDGER)


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("SHELL BEACH CAFE", "-38.00"),
        ("SHELL POINT MORTGAGE", "-1450.00"),
        ("SEA SHELL MOTEL 0231", "-44.00"),
        ("Shell Ridge Partners", "-41.00"),
        ("LYFT DENTAL GROUP DENVER CO", "-20.00"),
        ("BLUE BOTTLE PLUMBING 5531", "-5.00"),
        ("SHELL CAFE*4K21", "-38.00"),
        ("SHELL MOTEL CA", "-44.00"),
        ("IRON 8812", "-30.00"),
    ],
)
def test_a_new_merchant_with_a_known_name_in_it_is_neither_accepted_nor_renamed(text, amount):
    [draft] = rows(half(text, amount))
    assert (draft.status, draft.transaction.payee) == ("flagged", text)


def test_a_namesake_is_booked_by_its_other_words():
    [draft] = rows(half("SHELL BEACH CAFE", "-38.00"))
    assert draft.guesses[0][0].startswith("Expenses:Food:")


@pytest.mark.parametrize(
    ("text", "payee"),
    [
        ("SHELL OIL 57442", "Shell"),
        ("SHELL SERVICE STATION", "Shell"),
        ("SHELL 0423 SPRINGFIELD IL", "Shell"),
        ("WHOLE FOODS MARKET SAN JOSE CA", "Whole Foods"),
        ("LYFT *RIDE SUN 6PM", "Lyft"),
    ],
)
def test_a_known_merchant_with_its_trade_or_town_is_still_itself(text, payee):
    [draft] = rows(half(text, "-39.00"))
    assert (draft.status, draft.transaction.payee) == ("answered", payee)


def test_another_purchase_for_as_much_is_no_duplicate():
    other_id = half("Lyft", "-12.40").replace("\n", '\n  bank-id: "T2"\n', 1)
    same_day = half("CAFE LUNA 0231", "-4.75", day="2026-01-07")
    drafts = rows(half("HULU", "-15.49"), same_day, other_id)
    assert [draft.duplicate for draft in drafts] == [None] * 3
    assert drafts[2].status == "answered"


def test_each_entry_is_the_original_of_the_one_row_that_names_it():
    same_id = half("CARD 0231", "-12.40").replace("\n", '\n  bank-id: "T1"\n', 1)
    hulu = half("HULU", "-15.49", day="2026-01-06")
    drafts = rows(hulu, half("NETFLIX.COM", "-15.49"), same_id)
    assert [d.duplicate and d.duplicate.payee for d in drafts] == [None, "Netflix", "Lyft"]


def test_a_row_that_may_have_been_typed_in_other_words_is_kept_and_doubted():
    [draft] = rows(half("XQZV TOYS 0231", "-63.20"))
    assert (draft.status, draft.duplicate) == ("flagged", None)
    assert "Birthday present" in draft.text


@pytest.mark.parametrize(
    ("text", "amount", "links", "status"),
    [
        ("ACH CREDIT HOLDCO INV 2025/043", "850.00", ["043"], "answered"),
        ("KESTREL PRESS LTD", "850.00", ["041"], "answered"),
        ("KESTREL PRESS LTD", "1160.00", ["041", "042"], "answered"),
        ("KESTREL PRESS RE2025041", "400.00", ["041"], "answered"),
        ("KESTREL PRESS 2025-042", "500.00", ["042"], "flagged"),
        ("XQZV HOLDINGS", "310.00", [], "flagged"),
    ],
)
def test_a_payment_gets_the_links_of_the_invoices_that_it_settles(text, amount, links, status):
    [draft] = rows(half(text, amount, BANK))
    assert sorted(draft.transaction.links) == [f"inv-2025-{number}" for number in links]
    assert draft.status == status
    assert not links or booked(draft)["Assets:Receivable:Clients"] == f"-{amount}"


def test_an_invoice_is_settled_once_and_a_bill_by_its_number():
    first, second, bill, refund = rows(
        half("TERN STUDIO", "850.00", BANK, "2026-01-05"),
        half("TERN STUDIO", "850.00", BANK),
        half("PRINT WORKS", "-96.00", BANK),
        half("THAI GARDEN", "18.00"),
    )
    assert (first.transaction.links, second.transaction.links) == ({"inv-2025-043"}, set())
    assert second.status == "flagged"
    assert booked(bill)["Liabilities:Payable"] == "96.00"
    assert 'invoice: "A-7781"' in bill.entry
    assert "Assets:Receivable:Friends" not in booked(refund)


@pytest.mark.parametrize(
    ("row", "account", "status"),
    [
        (half("AUTOMATIC PAYMENT - THANK YOU", "412.00"), BANK, "answered"),
        (half("AMEX EPAYMENT ACH PMT 5531", "-131.17", BANK), "Liabilities:Amex", "answered"),
        (half("AMEX EPAYMENT ACH PMT 5531", "-50.00", BANK), "Liabilities:Amex", "flagged"),
        (half("XQZV CREDIT CRD AUTOPAY", "-131.17", BANK), "Liabilities:Amex", "answered"),
    ],
    ids=range(4),
)
def test_a_card_payment_in_new_words_is_a_transfer(row, account, status):
    [draft] = rows(row)
    assert (draft.guesses[0][0], draft.status) == (account, status)
    assert draft.guesses[0][1] > 0.5


def test_a_purchase_by_card_is_no_card_payment_and_an_unknown_merchant_gets_no_split():
    tesco, printer = rows(
        half("CARD PAYMENT TO XQZV BOOKSHOP", "-20.00", BANK), half("Flyer Printing Co", "-33.00")
    )
    assert "Expenses:Books" in booked(tesco)
    assert booked(printer) == {"Liabilities:Visa": "-33.00", "Expenses:Work:Printing": "33.00"}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("THE HOME DEPOT 1950 CHICAGO IL 481714 09/01", "homedepot"),
        ("POS DEBIT THE HOME DEPOT #1901 BROADVIEW IL", "homedepot"),
        ("AMAZON MKTPL*XX1VC3U Amzn.com/bill WA 10/02", "amazonmktpl"),
        ("KARTE 4411 REWE BERLIN DE", "kartereweberlin"),
    ],
)
def test_the_branches_of_a_chain_are_one_merchant(text, name):
    assert name_key(bare_name(text)) == name


def test_an_owner_who_opens_an_account_for_each_project_is_followed():
    entry = '{} * "Megastore" ""\n  {} {}.25 USD\n  Assets:Bank\n'
    lines, start = (
        ["2020-01-01 open Assets:Bank\n2020-01-01 open Expenses:Supplies\n"],
        date(2023, 1, 1),
    )
    for number in range(LEAST_HISTORY + 10):
        day, account = start + timedelta(4 * number), "Expenses:Supplies"
        if number % 20 < 4:
            account = f"Expenses:Projects:P{number // 20}"
            lines += [f"{day} open {account}\n"] * (number % 20 == 0)
        lines.append(entry.format(day, account, 10 + number * 7 % 60))
    ledger = "".join(lines) + "2026-01-05 open Expenses:Projects:Kiln\n"
    days = "2025-12-20", "2026-01-17"
    drafts = complete(
        *(half("Megastore", "-31.25", "Assets:Bank", day) for day in days), ledger=ledger
    )
    assert [draft.guesses[0][0].rpartition(":")[2] for draft in drafts] == ["Supplies", "Kiln"]
    assert drafts[1].status == "flagged"
