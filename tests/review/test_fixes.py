"""A fix changes its entry's lines, as its diff said, and nothing else."""

from datetime import date
from decimal import Decimal
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from office import HEAD, LEDGER, TODAY, Office

from beancount_rag.errors import ReviewError, StaleError, WriteError
from beancount_rag.review import diff
from beancount_rag.review.finding import (
    ClearFlags,
    DeleteEntry,
    SetAccount,
    SetDate,
    SetNarration,
    SetNumber,
    SetPayee,
)

TAXI = SetAccount(0, "Expenses:Taxi")
RIDE = '2024-06-07 * "Lyft" "Ride"\n  Expenses:Food     12.40 EUR  ; home\n  Assets:Cash\n'


@pytest.fixture
def file(tmp_path):
    return tmp_path / "main.beancount"


def numbers(*texts):
    return [SetNumber(index, Decimal(text)) for index, text in enumerate(texts)]


CASES = {
    "account keeps the column": (
        '2024-01-05 * "A"\n  Expenses:Food          1.00 EUR ; why\n  Assets:Cash',
        [SetAccount(0, "Expenses:Transport")],
        '2024-01-05 * "A"\n  Expenses:Transport     1.00 EUR ; why\n  Assets:Cash',
    ),
    "account too long for the column": (
        '2024-01-05 * "A"\n  Expenses:X   1.00 EUR\n  Assets:Cash',
        [SetAccount(0, "Expenses:Taxi出租车")],
        '2024-01-05 * "A"\n  Expenses:Taxi出租车  1.00 EUR\n  Assets:Cash',
    ),
    "account without an amount, tabs": (
        '2024-01-05 * "A"\n\tAssets:Cash\t-1.00 EUR\n\tExpenses:Food;x',
        [SetAccount(1, "Expenses:Taxi"), SetAccount(0, "Assets:Bank:Main")],
        '2024-01-05 * "A"\n\tAssets:Bank:Main\t-1.00 EUR\n\tExpenses:Taxi;x',
    ),
    "numbers keep their right edge and commas": (
        '2024-01-05 * "A"\n  Expenses:Rent   95,000.00 EUR\n  Assets:Cash     -95000.00 EUR',
        numbers("9500.00", "-9500.00"),
        '2024-01-05 * "A"\n  Expenses:Rent    9,500.00 EUR\n  Assets:Cash      -9500.00 EUR',
    ),
    "a sum, a price and an amount left out": (
        '2024-01-05 * "A"\n  Expenses:Food   -(1 + 2) EUR @ 1.1 USD\n  Assets:Cash',
        numbers("3", "-3.3"),
        '2024-01-05 * "A"\n  Expenses:Food          3 EUR @ 1.1 USD\n  Assets:Cash',
    ),
    "a sign with a total price": (
        '2024-01-05 * "A"\n  Expenses:Food  -10 EUR @@ 11 USD\n  Assets:Cash',
        numbers("10", "-11"),
        '2024-01-05 * "A"\n  Expenses:Food   10 EUR @@ 11 USD\n  Assets:Cash',
    ),
    "a string over several lines that end in CRLF": (
        '2024-01-05 * "A\r\nB"\r\n  Expenses:Food  1 EUR\r\n  Assets:Cash',
        [TAXI],
        '2024-01-05 * "A\r\nB"\r\n  Expenses:Taxi  1 EUR\r\n  Assets:Cash',
    ),
    "date": (
        '2014/1/5 * "A" ; 2014/1/5\n  Expenses:Food  1 EUR\n  Assets:Cash',
        [SetDate(date(2024, 1, 5))],
        '2024/01/05 * "A" ; 2014/1/5\n  Expenses:Food  1 EUR\n  Assets:Cash',
    ),
    "payee that would break out": (
        '2024-01-05 txn "Lyf\\"t"  "Lyft" #a\n  Expenses:Food  1 EUR\n  Assets:Cash',
        [SetPayee('Ly"\n\\')],
        '2024-01-05 txn "Ly\\" \\\\"  "Lyft" #a\n  Expenses:Food  1 EUR\n  Assets:Cash',
    ),
    "payee where there was none": (
        '2024-01-05 * "Ride" ; "x"\n  Expenses:Food  1 EUR\n  Assets:Cash',
        [SetPayee("Lyft"), SetNarration("Home")],
        '2024-01-05 * "Lyft" "Home" ; "x"\n  Expenses:Food  1 EUR\n  Assets:Cash',
    ),
    "flags": (
        '2024-01-05 ! "A!"\n  ! Expenses:Food  1 EUR ; !\n  M Assets:Cash   -1 EUR',
        [ClearFlags()],
        '2024-01-05 * "A!"\n  Expenses:Food    1 EUR ; !\n  M Assets:Cash   -1 EUR',
    ),
    "flag of a doubtful import": (
        '2024-01-05 ! "A"\n  rag-reason: "New;\nodd"\n  bank-text: "rag-reason: A"\n'
        '  rag-guesses: "Expenses:Food 61%"\n  Expenses:Food  1 EUR\n  Assets:Cash',
        [ClearFlags()],
        '2024-01-05 * "A"\n  bank-text: "rag-reason: A"\n  Expenses:Food  1 EUR\n  Assets:Cash',
    ),
    "strings over several lines": (
        '2024-01-05 ! "P" "a;\n\n  Expenses:Food 1 EUR"\n  note: "b\n  ! Assets:X"\n'
        "  ; it's \"odd\n  Expenses:Food  1 EUR\n  Assets:Cash",
        [TAXI, SetPayee("Q"), ClearFlags()],
        '2024-01-05 * "Q" "a;\n\n  Expenses:Food 1 EUR"\n  note: "b\n  ! Assets:X"\n'
        "  ; it's \"odd\n  Expenses:Taxi  1 EUR\n  Assets:Cash",
    ),
}


@pytest.mark.parametrize(("before", "edits", "after"), CASES.values(), ids=CASES)
def test_an_edit_keeps_comments_and_columns(file, before, edits, after):
    office = Office(file, f"{HEAD}{before}\n; end\n".encode())
    office.fix(office.finding(0, *edits))
    assert file.read_bytes().decode() == f"{HEAD}{after}\n; end\n"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_file_saved_on_windows_is_fixed_and_restored_to_the_byte(file, codec):
    text = LEDGER.replace("home", "à la maison").replace("Lyft", "Vélib").replace("\n", "\r\n")
    office = Office(file, text.encode(codec))
    finding = office.finding(1, TAXI)
    [hunk] = diff.hunks(office.preview(office.record(finding)))
    assert hunk.lines[2].text == "  Expenses:Taxi     12.40 EUR  ; à la maison"
    office.fix(finding)
    assert file.read_bytes() == text.replace("Food     12", "Taxi     12").encode(codec)
    assert office.open_ids() == []
    office.session.undo()
    assert file.read_bytes() == text.encode(codec)
    assert office.open_ids() == [finding.id]


def test_the_diff_is_the_entry_and_writes_nothing(file):
    office = Office(file)
    [hunk] = diff.hunks(office.preview(office.record(office.finding(1, TAXI))))
    signs = [(line.sign, line.lineno) for line in hunk.lines]
    assert signs == [(" ", 7), ("-", 8), ("+", None), (" ", 9)]
    assert file.read_text() == LEDGER


@pytest.mark.parametrize(
    ("text", "indexes", "left"),
    [
        (f"{RIDE}\n{RIDE}\n; next\n", [1], f"{RIDE}\n; next\n"),
        (f"{RIDE}\n{RIDE}", [1], RIDE),
        (f"{RIDE}\n{RIDE.rstrip()}", [1], RIDE),
        (f"{RIDE}\n; mine\n{RIDE}\n", [1], f"{RIDE}\n; mine\n\n"),
        (f"{RIDE}{RIDE}{RIDE}", [1], RIDE * 2),
        (f"{RIDE}\n{RIDE}\n{RIDE}", [1, 2], RIDE),
    ],
)
def test_a_deletion_leaves_no_hole_and_no_comment_goes_with_it(file, text, indexes, left):
    office = Office(file, HEAD + text)
    office.fix(*(office.finding(index, DeleteEntry()) for index in indexes))
    assert file.read_text() == HEAD + left
    office.session.undo()
    assert file.read_text() == HEAD + text


def test_of_identical_twins_the_right_one_is_edited_after_lines_have_moved(file):
    twins = [RIDE.replace("home", name) for name in ("first", "second", "third")]
    office = Office(file, HEAD + "\n".join(twins))
    ids = office.record(office.finding(1, TAXI))
    office.edit(HEAD, HEAD + "; moved\n" * 4)
    office.session.fix(ids, diff.fingerprint(office.preview(ids)), TODAY)
    assert [line for line in file.read_text().splitlines() if "Taxi" in line] == [
        "  Expenses:Taxi     12.40 EUR  ; second"
    ]


def test_several_fixes_in_two_files_are_one_step(file):
    other = file.with_name("2023.beancount")
    other.write_text(RIDE.replace("2024", "2023"))
    office = Office(file, LEDGER + 'include "2023.beancount"\n')
    before = file.read_bytes(), other.read_bytes()
    rename = office.finding(2, SetPayee("Uber"), kind="misspelt-payee")
    office.fix(office.finding(0, TAXI), office.finding(2, TAXI), rename)
    assert "Expenses:Taxi" in other.read_text()
    assert '"Uber" "Ride"\n  Expenses:Taxi' in file.read_text()
    office.session.undo()
    assert (file.read_bytes(), other.read_bytes()) == before


def test_a_fix_is_refused_if_the_file_changed_after_its_diff(file):
    office = Office(file)
    ids = office.record(office.finding(1, TAXI))
    seen = diff.fingerprint(office.preview(ids))
    office.edit('"Rent"', '"Flat"')
    with pytest.raises(StaleError, match="changed since the diff"):
        office.session.fix(ids, seen, TODAY)
    assert "Taxi" not in file.read_text()


def test_a_fix_that_breaks_an_assertion_is_refused_and_leaves_nothing_to_undo(file):
    office = Office(file, text := LEDGER + "\n2024-12-01 balance Assets:Cash  -922.40 EUR\n")
    with pytest.raises(WriteError, match=r"would add an error.*Balance failed"):
        office.fix(office.finding(1, DeleteEntry()))
    assert (file.read_text(), office.session.last_step()) == (text, None)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (SetAccount(5, "Expenses:Taxi"), "does not read as"),
        (SetAccount(0, 'Expenses:Taxi 1 EUR\n2024-01-01 note "'), "not the name of an account"),
        (SetNumber(1, Decimal(3)), "would change nothing"),
    ],
)
def test_a_fix_that_does_not_fit_its_entry_is_refused(file, edit, cause):
    office = Office(file)
    with pytest.raises(WriteError, match=cause):
        office.fix(office.finding(1, edit))


def test_units_are_not_scaled_apart_from_their_total_price(file):
    office = Office(file, LEDGER.replace("12.40 EUR", "1240 EUR @@ 1360 USD"))
    with pytest.raises(WriteError, match="total price"):
        office.fix(office.finding(1, *numbers("12.40", "-13.60")))


def test_a_number_that_a_plugin_worked_out_is_not_written_back(file):
    file.with_name("halving.py").write_text(
        dedent("""\
        __plugins__ = ["halve"]
        def halve(entries, options):
            for entry in entries:
                for at, p in enumerate(getattr(entry, "postings", [])):
                    half = p.units._replace(number=p.units.number / 2)
                    entry.postings[at] = p._replace(units=half)
            return entries, []
        """)
    )
    office = Office(file, f'option "insert_pythonpath" "TRUE"\nplugin "halving"\n{LEDGER}')
    with pytest.raises(WriteError, match="a plugin alters"):
        office.fix(office.finding(1, *numbers("62.00", "-62.00")))


def test_of_two_fixes_to_one_number_neither_silently_wins(file):
    office = Office(file)
    slip = office.finding(1, *numbers("124.00"), kind="slipped-decimal")
    with pytest.raises(WriteError, match="one at a time"):
        office.fix(slip, office.finding(1, *numbers("-12.40"), kind="reversed-sign"))


def test_padding_has_no_lines_to_delete(file):
    text = """\
        2024-01-01 pad Assets:Cash Equity:Opening
        2024-01-02 balance Assets:Cash 5 EUR
    """
    office = Office(file, HEAD + dedent(text))
    with pytest.raises(WriteError, match="by hand"):
        office.fix(office.finding(0, DeleteEntry()))
    with pytest.raises(ReviewError, match="has no fix"):
        office.fix(office.finding(0))


def test_an_undo_that_is_refused_does_not_block_the_steps_before_it(file):
    office = Office(file)
    rent, ride = office.finding(2), office.finding(1, TAXI)
    office.record(rent)
    office.session.dismiss(office.listing().open)
    office.fix(ride)
    office.edit("Shop", "Market")
    with pytest.raises(StaleError, match="Not undone"):
        office.session.undo()
    assert office.session.last_step().items == (rent.id,)
    office.edit("Market", "Shop")
    office.session.undo()
    assert file.read_text() == LEDGER


@settings(max_examples=40)
@given(st.text(st.sampled_from('"\\;\n\r é午a#^'), min_size=1).filter(str.strip))
def test_any_payee_comes_back_as_that_text_and_changes_one_line(file, payee):
    office = Office(file)
    office.fix(office.finding(1, SetPayee(payee)))
    assert office.books().transactions[1].payee == " ".join(payee.split())
    lines = zip(file.read_text(encoding="utf-8").split("\n"), LEDGER.split("\n"), strict=True)
    assert sum(new != old for new, old in lines) == 1
