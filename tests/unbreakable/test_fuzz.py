"""Any digits give the readers no trouble, and any damage costs the decisions nothing."""

import json
from contextlib import suppress
from datetime import date
from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from beancount_rag.errors import StoreError
from beancount_rag.review.queue import DECISIONS, Decision, Queue
from beancount_rag.store.conversation import MAX_QUESTION
from beancount_rag.text.amounts import find_amounts
from beancount_rag.text.dates import find_dates
from beancount_rag.text.normalise import normalise
from beancount_rag.text.periods import Period

TODAY = date(2025, 10, 15)
DIGITS = st.sampled_from(["0123456789", "０１２３４５６７８９", "۰۱۲۳۴۵۶۷۸۹", "٠١٢٣٤٥٦٧٨٩"])
DAYS = st.dates(date(1990, 1, 1), date(2040, 12, 31))
PIECES = st.one_of(
    st.sampled_from(
        ["03/04", "13/04/2025", "31.12.", "0000", "9999", "1403", "1,23,456", "9" * 40]
    ),
    st.sampled_from([" to ", "from ", " and ", "week of ", " days before ", "FY", "Q", "k", " €"]),
    st.text("0123456789/-.,' ²½万千年月日", min_size=1, max_size=6),
    st.text(st.characters(), max_size=2),
)


def typed(text, digits):
    return normalise(text.translate(str.maketrans("0123456789", digits)))


@settings(max_examples=100)
@given(
    st.lists(PIECES, min_size=1, max_size=8).map("".join),
    st.sampled_from([1, 1, 1, MAX_QUESTION]),
    st.sampled_from([TODAY, date.min, date.max]),
    st.sampled_from([(12, 31), (2, 28), (4, 5)]),
)
def test_digits_and_marks_up_to_the_longest_question_are_read(run, times, today, year_end):
    text = normalise((run * times)[:MAX_QUESTION])
    dates = find_dates(text, today, year_end)
    amounts = find_amounts(text, [(found.start, found.end) for found in dates], ["EUR"])
    edges = [edge for span in sorted((m.start, m.end) for m in dates + amounts) for edge in span]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    bounds = [bound for found in amounts for bound in (found.low, found.high) if bound is not None]
    assert all(bound.is_finite() and bound >= 0 for bound in bounds)


@given(DAYS, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%d.%m.%Y", "%Y/%m/%d"]), DIGITS)
def test_a_day_in_digits_is_read_as_itself_and_at_most_as_its_swap(day, form, digits):
    [found] = find_dates(typed(f"rent on {day:{form}}?", digits), TODAY)
    days = {day}
    if day.day <= 12 and "." not in form and not form.startswith("%Y"):
        days.add(date(day.year, day.day, day.month))
    assert {found.period, *found.alternatives} == {Period(each, each) for each in days}


@given(
    st.lists(DAYS, min_size=2, max_size=2).map(sorted), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"])
)
def test_a_range_in_digits_is_never_read_with_its_ends_in_two_orders(ends, form):
    [found] = find_dates(f"from {ends[0]:{form}} to {ends[1]:{form}}", TODAY)
    possible = {Period(*ends)}
    with suppress(ValueError):
        possible.add(Period(*(date(end.year, end.day, end.month) for end in ends)))
    assert {Period(*ends)} <= {found.period, *found.alternatives} <= possible


@given(st.integers(1, 10**12), st.sampled_from([",.", ".,", " ,", "’.", "\u202f,"]), DIGITS)
def test_an_amount_with_any_separators_is_read_to_the_cent(cents, marks, digits):
    amount = Decimal(cents).scaleb(-2)
    written = f"{amount:,f}".translate(str.maketrans(",.", marks))
    [found] = find_amounts(typed(f"over {written} €", digits))
    assert (found.low, found.high, found.currency) == (amount, None, "EUR")


KEPT = {
    "a1": Decision("a1", "duplicate: Café\u2028Zoé"),
    "b2": Decision("b2", "price-jump", until=TODAY),
    "accepted": Decision("accepted", before=TODAY),
}
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(st.characters()) | st.dates().map(str),
    lambda part: st.lists(part, max_size=2) | st.dictionaries(st.text(), part, max_size=2),
    max_leaves=3,
)
LINE = b'{"id": "c3", "about": "Caf\xc3\xa9", "until": "2025-01-01"}'
DAMAGE = st.one_of(
    st.tuples(st.integers(0, len(LINE)), st.binary(max_size=3), st.integers(0, len(LINE))).map(
        lambda cut: LINE[: cut[0]] + cut[1] + LINE[cut[0] + cut[2] :]
    ),
    st.dictionaries(st.sampled_from(["about", "until", "before", "type", "x"]), VALUES).map(
        lambda fields: json.dumps({"id": "c3"} | fields).encode()
    ),
    st.sampled_from([b"<<<<<<< HEAD", b"\0" * 512, b"[" * 100_000, b"9" * 5000, b'{"version": 1}']),
)


@settings(max_examples=60)
@given(DAMAGE, st.integers(0, len(KEPT) + 1))
def test_a_damaged_line_loses_no_other_decision(tmp_path, damage, place):
    queue, new = Queue(tmp_path / "main.beancount"), Decision("d4")
    file = queue.store.path / DECISIONS
    file.unlink(missing_ok=True)
    queue.decisions.put(KEPT)
    lines = file.read_bytes().splitlines(keepends=True)
    damaged = b"".join([*lines[:place], damage, b"\n", *lines[place:]])
    file.write_bytes(damaged)
    try:
        queue.decisions.put({new.id: new})
        refusal = None
    except StoreError as error:
        refusal = str(error)
    if refusal:
        assert DECISIONS in refusal
        assert "line" in refusal
        assert file.read_bytes() == damaged
    else:
        assert queue.decisions.rows().items() >= (KEPT | {new.id: new}).items()
