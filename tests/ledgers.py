"""Short ways to write ledgers and to run queries in tests."""

from datetime import date
from decimal import Decimal

from beancount_rag.query.context import Context, Hits
from beancount_rag.query.mirror.duck import Mirror
from beancount_rag.query.run import run
from beancount_rag.query.text_parser import from_text
from beancount_rag.text.periods import Period
from router.query import Condition

TODAY = date(2025, 6, 10)
USD = 'option "operating_currency" "USD"\n'


def paid(day, account, amount, payee="Shop", narration="", marks="", source="Assets:Bank"):
    """One transaction. A bare number is in USD."""
    amount = amount if " " in str(amount) else f"{amount} USD"
    names = f'"{payee}" "{narration}"' if payee else f'"{narration}"'
    return f"{day} * {names} {marks}\n  {account}  {amount}\n  {source}\n"


def span(first, last):
    return Period(*(day and date.fromisoformat(day) for day in (first, last)))


def usd(number):
    return {"USD": Decimal(number)}


def having(source, *keys, **flags):
    """A condition of the mirror's own queries."""
    return Condition(source, frozenset(keys), **flags)


def context_of(books, today=TODAY, roles=None, mirror=None):
    """Without models: `mentions` finds its words letter for letter."""

    def search(node):
        texts = (f"{entry.payee} {entry.narration}".lower() for entry in books.transactions)
        found = {place: 1.0 for place, text in enumerate(texts) if node.words.lower() in text}
        return Hits(having("transactions", *found), found)

    mirror = mirror or books.derived("test mirror", lambda: Mirror(books))
    return Context(books, mirror, today, roles or {}, search)


def answer(books, query, today=TODAY, roles=None, mirror=None):
    """The result of a query's text or tree. Its notes and doubts are in its `log`."""
    tree = from_text(query) if isinstance(query, str) else query
    result = run(tree, context_of(books, today, roles, mirror))
    assert result.log.agreed
    return result


def table(result):
    return [(row.label, row.amounts) for row in result.rows]
