import csv
import io
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from beancount_rag.ask.answer import Answer
from beancount_rag.ask.tell.export import to_csv
from beancount_rag.query.result import Row
from beancount_rag.reflection import Citation, Reflection

ANSWER = Answer("answered", "Net: -5.00 USD.", Reflection(False, None, "full", 5))


def cells(**fields):
    return list(csv.reader(io.StringIO(to_csv(replace(ANSWER, **fields)), newline="")))


def test_rows_have_a_column_for_each_commodity():
    rows = [
        Row('Café "A", B', {"USD": Decimal("-1234.50")}, count=0),
        Row("2025-03", {"BTC": Decimal("1E-8"), "USD": Decimal(0)}),
    ]
    assert cells(rows=rows) == [
        ["label", "count", "USD", "BTC"],
        ['Café "A", B', "0", "-1234.50", ""],
        ["2025-03", "", "0", "0.00000001"],
    ]


@pytest.mark.parametrize("label", ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\tx", "\rx", "＝1"])
def test_a_formula_is_made_text(label):
    assert cells(rows=[Row(label, {"USD": Decimal(-1)})])[1] == [f"'{label}", "-1"]


def test_a_formula_after_another_locales_separator_is_made_text():
    assert cells(rows=[Row("a;=1+1; b - c", {})])[1] == ["a;'=1+1; b - c"]


def test_without_rows_the_entries_are_given(books):
    """
    2025-03-01 * "=Shop" "@home"
      Expenses:Food  5.00 USD
      Assets:Cash
    2025-03-02 note Assets:Cash "Counted"
    """
    entries = [Citation(entry) for entry in books.entries[-2:]]
    assert [line[:6] + line[7:8] for line in cells(entries=entries)] == [
        ["date", "payee", "narration", "account", "amount", "currency", "lineno"],
        ["2025-03-01", "'=Shop", "'@home", "Expenses:Food", "5.00", "USD", "2"],
        ["2025-03-01", "'=Shop", "'@home", "Assets:Cash", "-5.00", "USD", "2"],
        ["2025-03-02", "", "note Assets:Cash Counted", "", "", "", "5"],
    ]
    assert cells(entries=entries, rows=[Row("a", {})]) == [["label"], ["a"]]


def test_a_row_may_be_a_share_a_text_or_a_fraction():
    rows = [Row("a / 2025", {}, Decimal("1.5"), percent=Decimal("12.50"), text="=x")]
    assert cells(rows=rows) == [
        ["label", "count", "percent", "text"],
        ["a / 2025", "1.5", "12.50", "'=x"],
    ]


def test_without_either_the_headline_is_given():
    assert cells(amounts={"USD": Decimal("-5.00")}, date=date(2025, 3, 1), yes=False, count=0) == [
        ["answer", "status", "date", "yes", "count", "USD"],
        ["Net: -5.00 USD.", "answered", "2025-03-01", "no", "0", "-5.00"],
    ]
