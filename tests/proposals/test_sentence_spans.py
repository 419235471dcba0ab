"""How a span is read, once the tagger has said what it is."""

from datetime import date
from decimal import Decimal
from fractions import Fraction

import pytest
from beancount import loader
from hypothesis import given, settings
from hypothesis import strategies as st

from beancount_rag.ledger.books import Books
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.sentences.days import day_of
from beancount_rag.propose.sentences.figures import count_of, figure_of, rate_of
from beancount_rag.propose.sentences.replies import without_replies
from fava_ext.edit_merging import merged

BOOKS = Books(*loader.load_string('option "operating_currency" "USD"'))
THURSDAY = date(2026, 1, 8)


@pytest.mark.parametrize(
    ("said", "figure"),
    [
        ("$1,250.50", "1250.50 USD"),
        ("1.250,50 €", "1250.50 EUR"),
        ("1 234,56", "1234.56"),
        ("12€50", "12.50 EUR"),
        ("25块5", "25.5 块"),
        ("$20 CAD", "20 CAD"),
        (".99", "0.99"),
        ("12,-", "12"),
        ("95p", "0.95"),
        ("2.5k", "2500.0"),
        ("twenty quid", "20 GBP"),
        ("a tenner", "10"),
        ("14 baht", "14 THB"),
        ("450 pesos", "450 pesos"),
        ("12.40 USDC", "12.40 USDC"),
        ("2 میلیون", "2000000"),
    ],
)
def test_a_sum_is_read_with_its_currency(said, figure):
    assert str(figure_of(said, said, BOOKS)) == figure


@pytest.mark.parametrize("said", ["nine fifty", "20 smackers", "10-15", "1.250", "12 13", "over 9"])
def test_a_sum_that_is_not_read_whole_is_asked_for(said):
    with pytest.raises(MissingError):
        figure_of(said, said, BOOKS)


@settings(max_examples=50)
@given(st.decimals("0.01", "9999999.99", places=2), st.sampled_from(["{:f}", "${:,f}", "{:f} USD"]))
def test_a_sum_keeps_every_digit(number, form):
    assert figure_of(form.format(number), "", BOOKS).number == number


def test_counts_and_rates():
    assert [count_of(said) for said in ("3", "a dozen", "twice", "2x", "a third", "many")] == [
        (3, True),
        (12, True),
        (2, False),
        (2, False),
        (Fraction(1, 3), False),
        None,
    ]
    rate = rate_of("1,085 USD per euro", BOOKS)
    assert (rate.number, rate.currency) == (Decimal("1.085"), "USD")


@pytest.mark.parametrize(
    ("said", "day"),
    [
        ("yday", 7),
        ("this morning", 8),
        ("sat", 3),
        ("friday night", 2),
        ("tuesday the 6th", 6),
        ("mon 5 jan", 5),
        ("3.1.", 3),
        ("1/6", 6),
        ("new years day", 1),
        ("two nights ago", 6),
        ("yesterday at 5pm", 7),
        ("Dienstag", 6),
        ("el lunes", 5),
        ("周一", 5),
    ],
)
def test_a_day_is_read(said, day):
    assert day_of([said], THURSDAY) == (date(2026, 1, day), [])


def test_a_month_beside_a_day_is_what_was_paid_for():
    assert day_of(["december", "on the 2nd"], THURSDAY) == (date(2026, 1, 2), [])
    assert day_of(["december"], THURSDAY)[1]


def test_a_day_that_is_not_read_whole_is_asked_for():
    for spans in (["last week"], ["monday the 6th"], ["monday", "yesterday"]):
        assert day_of(spans, THURSDAY)[1]
    for said in ("on payday", "the day before Al came", "31.2.2025"):
        with pytest.raises(MissingError):
            day_of([said], THURSDAY)


def test_replies_are_taken_off_and_the_rest_of_the_sentence_stays():
    text, replies = without_replies(
        'wine 9, amount 5, dated Jan 3, 2026, "wine" booked to A:B, amount 1,250.50 EUR, for Al'
    )
    assert text == "wine 9, for Al"
    assert (replies.amount, replies.dated) == ("1,250.50 EUR", "Jan 3, 2026")
    assert replies.booked_to == {"wine": "A:B"}
    assert without_replies("rent, paid from checking 980")[0] == "rent, paid from checking 980"


def test_edits_are_carried_over_to_the_next_draft():
    first = '2026-01-01 * "Mart" ""\n  Expenses:Food 41.00 USD\n  Assets:Cash -41.00 USD'

    def typed(text):
        return text.replace('""', '"For Al" #x\n  note: "hi"').replace("41.00", "42") + "\n  ; ok"

    second = first.replace("Food", "Books").replace("01-01", "01-03")
    assert merged(first, typed(first), second) == typed(second)
    assert merged(first, first.replace("Food", "Wine"), second) == second
