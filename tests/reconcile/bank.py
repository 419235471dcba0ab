"""A small ledger, and a way to reconcile it with a statement's text."""

from datetime import date
from pathlib import Path
from textwrap import dedent

from beancount import loader

from beancount_rag import Reconciler
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.files import Loaded

BANK, CARD, TODAY = "Assets:Bank", "Liabilities:Card", date(2025, 6, 1)
HEAD = """\
option "operating_currency" "USD"
2024-01-01 open Assets:Bank
2024-01-01 open Liabilities:Card
2024-01-01 open Equity:Opening
2024-01-01 open Expenses:Food
2024-01-01 open Expenses:Taxi
2024-01-01 open Income:Salary

2024-01-01 * "Opening"
  Assets:Bank  2000.00 USD
  Equity:Opening
"""


def entry(day, payee, number, account=BANK, meta="", currency="USD"):
    """`day` is in 2025, as 03-04."""
    other = "Expenses:Taxi" if payee == "Lyft" else "Expenses:Food"
    other = other if number.startswith("-") else "Income:Salary"
    lines = [meta, f"{account}  {number} {currency}", other]
    return f'\n2025-{day} * "{payee}" ""\n' + "".join(f"  {line}\n" for line in lines if line)


def reconciler(*entries):
    books = Books(*loader.load_string(HEAD + "".join(entries)))
    assert not books.errors, books.errors
    return Reconciler(Path("none.beancount"), today=TODAY, loaded=Loaded(books, {}, {}))


def reconciled(statement, *entries, account=BANK, **options):
    content = statement if isinstance(statement, bytes) else dedent(statement).encode()
    return reconciler(*entries).statement("statement", account, content=content, **options)


def rows(found):
    """All of the statement's."""
    own = (row for one in found.comparisons for row in one.statement.rows)
    return [(f"{row.date:%m-%d}", f"{row.number:.2f}") for row in own]


def brief(movements):
    return [(f"{own.date:%m-%d}", f"{own.number:.2f}") for own in movements]
