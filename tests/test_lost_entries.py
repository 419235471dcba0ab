import pytest

from beancount_rag.ledger import files
from beancount_rag.ledger.errors import lost_entries

START = """\
2024-01-01 open Assets:Cash
2024-01-01 open Assets:Broker
2024-01-01 open Expenses:Food
2024-02-01 * "Buy"
  Assets:Broker  1 ABC {10 USD}
  Assets:Broker  1 ABC {11 USD}
  Assets:Cash
"""
LUNCH = '2024-03-01 * "Lunch"\n'
POSTINGS = "  Expenses:Food  5 USD\n  Assets:Cash\n"

LOSSES = {
    "syntax": LUNCH + "  Expenses:Food  5 USD USD\n  Assets:Cash\n",
    "lexer": LUNCH + "  Expenses:Food  5 €\n  Assets:Cash\n",
    "no such day": '2024-02-30 * "Lunch"\n' + POSTINGS,
    "three strings": '2024-03-01 * "a" "b" "c"\n' + POSTINGS,
    "unknown root": LUNCH + "  Expense:Food  5 USD\n  Assets:Cash\n",
    "missing include": 'include "gone.bean"\n',
    "missing plugin": 'plugin "no_such_plugin"\n',
    "failed plugin": 'plugin "beancount.plugins.check_commodity" "{"\n',
    "two amounts left out": LUNCH + POSTINGS + "  Assets:Broker\n",
    "two numbers left out": LUNCH + "  Expenses:Food  USD\n  Assets:Cash  USD\n",
    "no such lot": LUNCH + "  Assets:Broker  -1 ABC {12 USD}\n  Assets:Cash\n",
    "ambiguous lot": LUNCH + "  Assets:Broker  -1 ABC {}\n  Assets:Cash  10 USD\n",
}
WHOLE = {
    "assertion": "2024-03-01 balance Assets:Cash  1000 USD\n",
    "unopened": LUNCH + "  Expenses:Other  5 USD\n  Assets:Cash\n",
    "unbalanced": LUNCH + "  Expenses:Food  5 USD\n  Assets:Cash  -4 USD\n",
    "unused pad": "2024-03-01 pad Assets:Cash Expenses:Food\n",
    "document": '2024-03-01 document Assets:Cash "gone.pdf"\n',
    "key twice": LUNCH + "  key: 1\n  key: 2\n" + POSTINGS,
    "tag never popped": "pushtag #trip\n",
    "unknown option": 'option "colour" "red"\n',
    "deprecated option": 'option "allow_pipe_separator" "TRUE"\n',
    "included twice": 'include "main.beancount"\n',
    "a plugin's check": 'plugin "beancount.plugins.nounused"\n',
}


@pytest.mark.parametrize("fault", [*LOSSES, *WHOLE])
def test_only_errors_that_drop_something_count_as_lost_entries(tmp_path, fault):
    ledger = tmp_path / "main.beancount"
    ledger.write_text(START + (LOSSES | WHOLE)[fault])
    books = files.load(ledger).books
    assert books.errors
    assert lost_entries(books) is (fault in LOSSES)


def test_a_mended_byte_order_mark_loses_nothing(tmp_path):
    ledger = tmp_path / "main.beancount"
    ledger.write_text(START, encoding="utf-8-sig")
    assert not lost_entries(files.load(ledger).books)
