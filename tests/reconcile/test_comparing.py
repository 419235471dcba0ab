"""What is matched, missing, extra, differing and outstanding, and what explains the balance."""

from datetime import date
from decimal import Decimal
from random import Random

import pytest
from bank import BANK, CARD, brief, entry, reconciled, reconciler

from beancount_rag import StatementError
from beancount_rag.ledger import files
from benchmarks.reconcile.__main__ import BLIND, faults_of
from benchmarks.reconcile.spoiling import case_of, registers_of
from benchmarks.reconcile.styles import STYLES

ENDS = [("03-01", "BAKERY", "-1.11"), ("03-31", "BAKERY", "-2.22")]
BOOKED_ENDS = [entry(day, "Bakery", number) for day, _, number in ENDS]


def march(*rows, opening=None):
    """A statement from the first to the last day, with a running balance if it has an opening."""
    lines, balance = [], Decimal(opening or 0)
    for day, text, number in sorted([*ENDS, *rows]):
        balance += Decimal(number)
        lines.append(f"2025-{day},{text},{number}" + f",{balance}" * bool(opening))
    return "\n".join(["Date,Text,Amount" + ",Balance" * bool(opening), *lines])


def test_each_difference_is_named_and_together_they_explain_the_balance():
    found = reconciled(
        march(
            ("03-05", "LYFT *RIDE 8841", "-12.40"),
            ("03-12", "ALDI 0042", "-61.14"),
            ("03-20", "NEW SHOP", "-7.00"),
            opening="2000",
        ),
        *BOOKED_ENDS,
        entry("03-02", "Lyft", "-12.40"),
        entry("03-11", "Aldi", "-16.14"),
        entry("03-15", "Cinema", "-30.00"),
        entry("03-30", "Florist", "-25.00"),
        entry("04-20", "Later", "-99.00"),
    )
    assert (found.matched, brief(found.missing)) == (3, [("03-20", "-7.00")])
    assert (brief(found.extra), brief(found.outstanding)) == (
        [("03-15", "-30.00")],
        [("03-30", "-25.00")],
    )
    assert [(own.row.number, own.slip) for own in found.differing] == [
        (Decimal("-61.14"), "two digits swapped")
    ]
    [closing] = found.closings
    assert closing.parts == {"missing": 7, "extra": -30, "differing": 45, "outstanding": -25}
    assert (closing.difference, found.is_reconciled, found.assertions) == (-3, False, [])


def test_sums_match_either_way_and_a_cheque_however_late():
    found = reconciled(
        march(
            ("03-08", "DEPOSIT", "65.10"),
            ("03-15", "HOTEL ROMA", "-100.00"),
            ("03-15", "FOREIGN FEE", "-3.00"),
            ("03-25", "CHECK 1042", "-500.00"),
        ),
        *BOOKED_ENDS,
        entry("01-10", "Plumber", "-500.00", meta='check: "1042"'),
        entry("03-06", "Ann", "40.10"),
        entry("03-07", "Bo", "25.00"),
        entry("03-14", "Hotel Roma", "-103.00"),
    )
    assert (found.matched, found.is_reconciled, len(found.unusual)) == (6, True, 3)


def test_equal_amounts_do_not_match_two_known_parties_two_ids_or_two_months():
    found = reconciled(
        "Date,Text,Amount,Transaction ID\n2025-03-01,BAKERY,-1.11,A1\n2025-03-03,RENT,-900.00,A2\n"
        "2025-03-10,HULU,-9.99,A3\n2025-03-18,LYFT,-12.40,A4\n2025-03-20,TEA,-3.00,A5\n"
        "2025-03-31,BAKERY,-2.22,A6",
        *BOOKED_ENDS,
        entry("02-03", "Rent", "-900.00"),
        entry("02-10", "Hulu", "-7.99"),
        entry("03-10", "Netflix", "-9.99"),
        entry("03-18", "Lyft", "-12.40", meta='bank-id: "A0"'),
        entry("03-20", "Tea", "-3.00", meta='bank-id: "A5"'),
    )
    assert [row.text for row in found.missing] == ["RENT", "HULU", "LYFT"]
    assert [own.payee for own in found.extra] == ["Netflix", "Lyft"]


def test_the_opening_balance_tells_which_side_of_the_first_day_an_entry_is_on():
    fare, row = entry("02-27", "Metro", "-2.75"), ("03-02", "METRO", "-2.75")
    assert reconciled(march(row, opening="2000"), fare, *BOOKED_ENDS).is_reconciled
    found = reconciled(march(row, opening="1997.25"), fare, *BOOKED_ENDS)
    assert (brief(found.missing), found.closings[0].parts) == (
        [("03-02", "-2.75")],
        {"missing": Decimal("2.75")},
    )
    early = entry("03-02", "Metro", "-2.75")
    assert reconciled(march(opening="1997.25"), early, *BOOKED_ENDS).is_reconciled
    assert brief(reconciled(march(opening="2000"), early, *BOOKED_ENDS).extra) == [
        ("03-02", "-2.75")
    ]


def test_a_mistake_before_the_statement_is_searched_for():
    found = reconciled(march(opening="1938.86"), entry("02-11", "Aldi", "-16.14"), *BOOKED_ENDS)
    [closing] = found.closings
    assert (found.is_reconciled, closing.parts) == (False, {"carried": 45})
    assert "should be 61.14" in closing.rivals[0].clause


def test_the_offered_assertion_is_the_banks_last_balance_that_passes():
    statement, unpaid = march(opening="2000"), entry("03-30", "Florist", "-25.00")
    for entries, line in (
        ([], "2025-04-01 balance Assets:Bank  1996.67 USD"),
        ([unpaid], "2025-03-30 balance Assets:Bank  1998.89 USD"),
    ):
        [offered] = reconciled(statement, *BOOKED_ENDS, *entries).assertions
        assert (offered.line, offered.is_proved) == (line, True)
        assert (
            reconciled(statement, *BOOKED_ENDS, *entries, f"\n{line}\n").assertions[0].is_in_ledger
        )
    assert not reconciled(march(), *BOOKED_ENDS).assertions[0].is_proved
    assert reconciled(march(), *BOOKED_ENDS, closing="1.996,67").assertions[0].is_proved


def test_a_balance_alone_is_explained_and_a_debt_may_have_either_sign():
    own = reconciler(entry("03-11", "Aldi", "-16.14", CARD), entry("03-12", "Tea", "-3.00", CARD))
    found = own.balance(CARD, "64.14", date(2025, 3, 31)).to_json()
    [closing] = found["closing"]
    assert (found["reconciled"], closing["bank"], closing["difference"]) == (
        False,
        "-64.14",
        "45.00",
    )
    assert closing["explanations"][0]["number"] == "-61.14"
    [offered] = own.balance(CARD, "-19.14", date(2025, 3, 31)).assertions
    assert offered.line == "2025-04-01 balance Liabilities:Card  -19.14 USD"
    with pytest.raises(StatementError, match="Did you mean Liabilities:Card"):
        own.balance("Liabilities:Crad", "1", date(2025, 3, 31))


def test_what_is_unreconciled_is_what_came_after_the_last_assertion_that_passes():
    own = reconciler(
        entry("03-01", "Tea", "-3.00"),
        "\n2025-03-02 balance Assets:Bank  1997.00 USD\n",
        entry("03-02", "Tea", "-4.00"),
        entry("03-05", "Tea", "-1.00", CARD),
        entry("12-01", "Future", "-9.00"),
    )
    found = {one.account: one.to_json() for one in own.unreconciled()}
    assert (found[BANK]["assertion"]["date"], found[BANK]["count"]) == ("2025-03-02", 1)
    assert (found[BANK]["change"], found[BANK]["balance"]) == ("-4.00", "1993.00")
    assert (found[CARD]["assertion"], found[CARD]["count"]) == (None, 1)


def test_planted_differences_are_found_in_every_style():
    books, chance = files.load(BLIND / "round1" / "family.beancount").books, Random(1)
    register = max(registers_of(books), key=lambda own: len(own.entries))
    cases = filter(None, iter(lambda: case_of(register, chance, 31), 0))
    faults = [
        faults_of(case, style, books.options)
        for style, case in zip([*STYLES] * 2, cases, strict=False)
    ]
    assert faults == [[]] * 2 * len(STYLES)
