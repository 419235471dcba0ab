"""Short ways to write ledgers and plans in tests."""

from datetime import date
from decimal import Decimal

from beancount_rag.execution.execute import execute
from beancount_rag.query.context import Run
from beancount_rag.planning.plan import Select
from beancount_rag.query.mirror.duck import Mirror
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
    return Condition(source, frozenset(keys), words=" ".join(map(str, keys)), **flags)


def spending(books, under="Expenses", *conditions, **fields):
    return Select(books.with_children([under]), conditions, noun="spending", **fields)


def held(books, under="Assets", *conditions, **fields):
    return Select(books.with_children([under]), conditions, noun="balance", **fields)


def answer(books, plan, today=TODAY, **settings):
    """The result and its notes."""
    run = Run(books, Mirror(books), today, **settings)
    result = execute(plan, run)[1]
    assert run.agreed
    return result, list(run.notes)


def table(result):
    return [(row.label, row.amounts) for row in result.rows]
