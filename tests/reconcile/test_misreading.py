"""Statements that are easy to misread: a line that looks like a row and is none, or the reverse."""

from decimal import Decimal

import pytest
from bank import entry, reconciled, reconciler, rows

from beancount_rag import UnclearStatementError

TRUE = [("03-04", "-12.40"), ("03-14", "3000.00"), ("03-25", "-1900.00")]
LYFT, ACME, RENT = "2025-03-04,Lyft,-12.40", "2025-03-14,Acme,3000.00", "2025-03-25,Rent,-1900.00"
PLAIN, RUNNING = "Date,Description,Amount", "Date,Description,Amount,Balance"

WITHOUT_BALANCE = {
    "a reference that names a balance": [
        f"{PLAIN},Memo",
        *(f"{LYFT},", f"{ACME},", f"{RENT},Statement balance"),
    ],
    "a text that names a balance": [PLAIN, LYFT, ACME.replace("Acme", "FINAL BALANCE"), RENT],
    "a text that names a state": [PLAIN, LYFT.replace("Lyft", "Processing"), ACME, RENT],
    "a summary under its headings": [PLAIN, LYFT, ACME, RENT, ",,Total", ",,1087.60"],
    "a dated total": [PLAIN, LYFT, ACME, RENT, "2025-03-31,Total,1087.60"],
    "dated subtotals": [
        *(PLAIN, LYFT, ACME, "2025-03-14,Subtotal,2987.60", RENT),
        "2025-03-31,Total debits,1912.40",
    ],
    "a shop called Total": [PLAIN, LYFT, ACME.replace("Acme", "TOTAL"), RENT],
    "a pending section below": [PLAIN, LYFT, ACME, RENT, "Pending", "2025-03-26,Tea,-3.00"],
    "a pending section above": [
        *("Pending transactions", PLAIN, "2025-03-26,Tea,-3.00"),
        *("Posted transactions", PLAIN, LYFT, ACME, RENT),
    ],
    "a pending section with other headings": [
        *(PLAIN, LYFT, ACME, RENT),
        *("Pending:", "Date,Amount,Description", "2025-03-26,-3.00,Tea"),
    ],
    "a minus that repeats CR": [
        *(PLAIN, "2025-03-04,Lyft,12.40", "2025-03-14,Acme,-3000.00 CR"),
        "2025-03-25,Rent,1900.00",
    ],
    "headings on each page": [PLAIN, LYFT, PLAIN, ACME, RENT],
}
WITH_BALANCE = {
    "a last payment that names a balance": [
        RUNNING,
        *(f"{LYFT},1987.60", f"{ACME},4987.60", "2025-03-25,FINAL BALANCE,-1900.00,3087.60"),
    ],
    "balances among the amounts": [
        PLAIN,
        *("2025-03-01,Opening balance,2000.00", LYFT, ACME, RENT),
        "2025-03-25,Closing balance,3087.60",
    ],
    "a pending row that counts, and a hold that does not": [
        f"{RUNNING},Status,Balance Impact",
        f"{LYFT},1987.60,Completed,Debit",
        f"{ACME},4987.60,Pending,Credit",
        "2025-03-20,Hotel,-80.00,4987.60,Pending,Memo",
        f"{RENT},4987.60,Completed,Memo",
        f"{RENT},3087.60,Completed,Debit",
    ],
    "the parts of a batch": [
        f"{RUNNING},Part",
        *(f"{LYFT},1987.60,", f"{ACME},4987.60,", ",Pay,,,2900.00", ",Tip,,,100.00"),
        f"{RENT},3087.60,",
    ],
    "a balance in a sentence": ['"Balance on 31/03/2025 3,087.60 USD"', PLAIN, LYFT, ACME, RENT],
    "balances with the other mark": [
        RUNNING,
        '2025-03-04,Lyft,"-12,40",1987.60',
        '2025-03-14,Acme,"3000,00",4987.60',
        '2025-03-25,Rent,"-1900,00",3087.60',
    ],
}


def read(*lines, entries=(), **options):
    return reconciled("\n".join(lines), *entries, **options)


@pytest.mark.parametrize("style", [*WITHOUT_BALANCE, *WITH_BALANCE])
def test_the_rows_are_told_from_the_rest_without_a_warning(style):
    found = read(*(WITHOUT_BALANCE | WITH_BALANCE)[style])
    assert (rows(found), found.warnings) == (TRUE, [])
    assert [own.bank for own in found.closings] == [Decimal("3087.60")] * (style in WITH_BALANCE)


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        ([PLAIN, LYFT, ",TOTAL WINE,-22.00", ACME, RENT], "an amount but no date: line 3"),
        ([PLAIN, LYFT, ACME, RENT, "Tea,,-3.00"], "an amount but no date: line 5"),
        ([PLAIN, LYFT, "2025-03-05,Tea,", ACME, RENT], "without an amount: line 3"),
        (
            [PLAIN, LYFT, ACME, RENT, "Date,Description,Fee,Amount", "2025-03-26,Tea,0.10,-3.00"],
            "other headings: line 6",
        ),
        (
            [PLAIN, "2025-03-01,Tea,-3.00", f"{PLAIN},Memo", LYFT, ACME, RENT],
            "other headings: line 2",
        ),
    ],
)
def test_a_line_that_may_be_a_row_is_never_left_out_silently(lines, warning):
    found = read(*lines)
    assert (rows(found), found.is_trusted) == (TRUE, False)
    assert warning in found.warnings[0]


def test_a_file_that_is_cut_short_is_not_trusted():
    found = read(f"{PLAIN},Kind", f"{LYFT},a", f"{ACME},b", f"{RENT},c", "2025-03-26,Car,-19")
    assert "Line 5 is shorter" in found.warnings[0]


def test_a_balance_may_be_that_before_its_row():
    found = read(
        *(f"2000.00,{LYFT}", f"1987.60,{ACME}", f"4987.60,{RENT}", "3087.60,2025-03-26,Tea,-3.00")
    )
    assert (rows(found)[:3], found.closings[0].bank) == (TRUE, Decimal("3084.60"))


def test_a_row_that_is_neither_in_nor_out_takes_its_sign_from_the_books():
    lines = [f"{PLAIN},Type", "2025-03-04,Lyft,12.40,Debit", f"{ACME},Credit"]
    lines.append("2025-03-25,Savings,50.00,Transfer")
    found = read(*lines)
    assert (rows(found)[:2], "on line 4" in found.warnings[0]) == (TRUE[:2], True)
    found = read(*lines, entries=[entry("03-25", "Savings", "50.00")])
    assert (rows(found), found.warnings) == ([*TRUE[:2], ("03-25", "50.00")], [])


def asked(*lines, **options):
    with pytest.raises(UnclearStatementError) as error:
        read(*lines, **options)
    return error.value.topic, [*error.value.choices]


def test_a_credit_among_minus_signs_is_money_in():
    lines = [PLAIN, "2025-03-04,Lyft,12.40", f"{ACME} CR", "2025-03-25,Refund,-5.00"]
    card = [*TRUE[:2], ("03-25", "5.00")]
    assert asked(*lines) == ("sign", ["same", "reversed"])
    assert rows(read(*lines, sign="reversed")) == card
    assert rows(read(*lines, entries=[entry("03-04", "Lyft", "-12.40")])) == card
    assert rows(read(*lines, sign="same")) == [("03-04", "12.40"), TRUE[1], ("03-25", "-5.00")]
    balances = ("Balance", "1987.60", "4987.60", "4992.60")
    assert rows(read(*map(",".join, zip(lines, balances, strict=True)))) == card


def test_symbols_in_one_column_are_currencies_apart():
    lines = [PLAIN, "2025-03-04,Lyft,-$12.40", "2025-03-05,Tea,-€3.00"]
    found = read(*lines)
    assert (rows(found), found.is_trusted) == (TRUE[:1], False)
    assert "1 row in EUR" in found.warnings[0]
    held = [entry("01-05", "Tea", "-1.00", currency=code) for code in ("EUR", "CAD")]
    found = read(*lines, entries=held[:1])
    assert [(row.text, row.currency) for row in found.missing] == [("Lyft", "USD"), ("Tea", "EUR")]
    assert asked(*lines, entries=held) == ("currency", ["USD", "CAD"])
    assert rows(read(*lines, entries=held, currency="EUR")) == [("03-05", "-3.00")]


def test_a_last_row_that_is_called_a_total_and_is_no_sum_is_not_trusted():
    lines = [PLAIN, LYFT, ACME, "2025-03-25,Total,-1900.00"]
    assert "Line 4 is called a total" in read(*lines).warnings[0]
    assert read(*lines, entries=[entry("03-25", "Total", "-1900.00")]).warnings == []


@pytest.mark.parametrize(
    ("lines", "roles"),
    [
        ([f"{PLAIN},Fee", "2025-03-04,Lyft,-12.00,0.40", f"{ACME},0.00"], "amount=3"),
        (
            ["Date,Text,Debit,Credit,Fee", "2025-03-04,Lyft,12.00,,0.40", "2025-03-14,A,,3000.00,"],
            "debit=3,credit=4",
        ),
    ],
)
def test_a_fee_that_nothing_settles_is_asked_about(lines, roles):
    topic, (without, less) = asked(*lines)
    assert (topic, without) == ("columns", roles)
    assert rows(read(*lines, columns=less)) == TRUE[:2]
    assert rows(read(*lines, columns=without))[0] == ("03-04", "-12.00")
    for number in ("-12.00", "-12.40"):
        assert rows(read(*lines, entries=[entry("03-04", "Lyft", number)]))[0][1] == number


def test_a_fee_can_be_named_beside_a_direction():
    lines = ["Date,Direction,Amount (after fees),Fee", "2025-03-04,OUT,12.00,0.40"]
    found = read(*lines, "2025-03-14,IN,3000.00,0.00", columns="amount=3,direction=2,fee=4")
    assert rows(found) == TRUE[:2]


def test_the_payee_is_the_other_party_and_never_the_holder():
    found = read(
        "Date,Details,Payer,Recipient,Member Name,Memo,Amount",
        "2025-03-04,DEBIT,Me,Lyft,Me,Ride,-12.40",
        "2025-03-14,CREDIT,Acme,Me,Me,Pay,3000.00",
        "2025-03-25,DEBIT,Me,Landlord,Me,Rent,-1900.00",
    )
    told = [(row.payee, row.text) for row in found.missing]
    assert told == [("Lyft", "Ride"), ("Acme", "Pay"), ("Landlord", "Rent")]


def test_a_table_of_several_accounts_is_asked_about_once():
    own = (f"111,{line}" for line in (LYFT, ACME, RENT))
    content = "\n".join([f"Account Number,{PLAIN}", *own, "222,2025-03-05,Tea,-3.00"]).encode()
    books = [entry(day, "Shop", number) for day, number in TRUE]
    with pytest.raises(UnclearStatementError) as error:
        reconciled(content, *books)
    assert (error.value.topic, [*error.value.choices]) == ("number", ["111", "222", "all"])
    assert len(rows(reconciled(content, number="all"))) == 4
    assert reconciled(content, *books, entry("03-05", "Tea", "-3.00")).matched == 4
    kept = reconciler()
    kept.remember(kept.statement("s", "Assets:Bank", content=content, number="111"), for_good=False)
    assert rows(kept.statement("s", "Assets:Bank", content=content)) == TRUE


def test_pound_signs_alone_are_no_other_alphabet():
    lines = [f'"{day} Mar 2025","Visa purchase","TESCO","£{day}.40",""' for day in range(10, 20)]
    text = "\r\n".join(['"Date","Type","Description","Paid out","Paid in"', *lines])
    assert rows(reconciled(text.encode("cp1252")))[0] == ("03-10", "-10.40")


def test_a_named_encoding_is_remembered_until_the_bank_turns_to_unicode():
    own, account = reconciler(), "Liabilities:Card"
    text = "Дата;Описание;Списание\n2025-03-04;Пятёрочка;12,40"
    found = own.statement("s", account, content=text.encode("cp1251"), encoding="cp1251")
    own.remember(found, for_good=False)
    for encoding in ("cp1251", "utf-8"):
        found = own.statement("s", account, content=text.encode(encoding))
        assert found.missing[0].text == "Пятёрочка"


def ofx(*transactions, balance="1987.60", day="20250331"):
    own = "".join(f"<STMTTRN><DTPOSTED>20250304{one}<NAME>AT&T</STMTTRN>" for one in transactions)
    return reconciled(
        f"<OFX><STMTRS><CURDEF>USD<BANKTRANLIST><DTSTART>20250301<DTEND>20250331{own}"
        f"</BANKTRANLIST><LEDGERBAL><BALAMT>{balance}<DTASOF>{day}</LEDGERBAL></STMTRS></OFX>"
    )


def test_ofx_without_signs_or_ids_is_read_by_its_types():
    found = ofx("<TRNTYPE>DEBIT<TRNAMT>12.40<FITID>", "<TRNTYPE>CREDIT<TRNAMT>5.00<FITID>7")
    told = [(f"{row.number}", row.bank_id, row.text) for row in found.missing]
    assert told == [("-12.40", "", "AT&T"), ("5.00", "7", "AT&T")]


def test_a_balance_of_no_day_or_of_a_later_one_is_not_the_closing_balance():
    paid = "<TRNTYPE>DEBIT<TRNAMT>-12.40"
    assert ofx(paid, balance="0.00", day="00000000").closings == []
    later = ofx(paid, balance="1500.00", day="20250515")
    assert (later.closings, "that of 2025-05-15" in later.warnings[0]) == ([], True)
    assert ofx(paid, day="20250515").closings[0].parts == {"missing": Decimal("12.40")}
