from datetime import date, timedelta

import pytest
from click.testing import CliRunner

from beancount_rag import example
from beancount_rag.ledger import files


@pytest.mark.parametrize("today", [date(2027, 1, 1), date(2028, 2, 29)])
def test_the_example_is_a_clean_ledger_that_reaches_today(tmp_path, today):
    path = example.write_example(tmp_path / "new", today)
    books = files.load(path).books
    assert not books.errors
    assert today - books.last_day(today) < timedelta(days=7)
    assert today - books.transactions[0].date > timedelta(days=900)
    assert "Expenses:Food:Groceries" in books.budgets
    assert '2020-01-01 custom "fava-extension" "fava_ext"' in path.read_text().splitlines()


def test_an_untouched_example_is_renewed_and_a_changed_one_is_kept(tmp_path):
    path = example.write_example(tmp_path, date(2025, 3, 1))
    old = path.read_text()
    renewed = example.write_example(tmp_path, date(2025, 9, 1)).read_text()
    assert renewed != old
    path.write_text(renewed + "; mine\n")
    assert example.write_example(tmp_path, date(2026, 1, 1)).read_text() == renewed + "; mine\n"


def test_someone_elses_file_is_kept(tmp_path):
    path = tmp_path / example.NAME
    path.write_bytes(b"; caf\xe9 caf\xe9 caf\xe9\n")
    outcome = CliRunner().invoke(example.main, [str(tmp_path)])
    assert outcome.stdout == f"{path}\n"
    assert "left as it is" in outcome.stderr
    assert path.read_bytes() == b"; caf\xe9 caf\xe9 caf\xe9\n"
