"""Awkward ledgers, and the mirror's own queries on them, from a seed."""

from datetime import date
from decimal import Decimal

from ledgers import having

from beancount_rag.ledger.books import KEYS
from router.query import Bounds, Condition, Query

TODAY = date(2025, 6, 15)
DAYS = [date(2023, 12, 31), date(2024, 1, 1), date(2024, 2, 29), date(2025, 6, 2), date.max]
ACCOUNTS = [
    "Assets:Bank",
    "Assets:Bank:Savings",
    "Expenses:Food",
    "Expenses:FOOD",
    "Expenses:Food-Truck",
    "Expenses:Food:Café",
    "Expenses:Foods:Tea",
    "Income:Job",
    "Liabilities:Card",
]
PAYEES = [
    "",
    "Joe's",
    "joe's",
    'The \\"Inn\\"',
    "A.* (B) [c]",
    "50% \\\\ $1; --",
    "全家",
    '\\"d\'or\\"',
]
NUMBERS = ["10", "10.00", "-10", "2.50", "-7.25", "0", "1000", "0.000000000000000001"]
NUMBERS += ["123456789.123456789012345678"]
LIMITS = ["0", "10", "2.5", "20", "1E+3", "1E-18", "1E-25", "1E+40", NUMBERS[-1]]
METADATA = ['project: "a: b"', 'project: "it\'s"', 'project: ""', "seats: 2", "paid: TRUE"]
METADATA += ["due: 2024-05-01", "fee: 1.50 USD"]


def random_transaction(rng):
    marks = rng.sample(["#trip", "#trip-2", "#Trip", "^inv.1", "^inv-1"], rng.randint(0, 2))
    payee = rng.choice([*(f'"{name}"' for name in PAYEES), ""])
    lines = [f'{rng.choice(DAYS)} * {payee} "note" {" ".join(marks)}']
    lines += [f"  {line}" for line in rng.sample(METADATA, rng.randint(0, 1))]
    for _ in range(rng.randint(1, 3)):
        amount = f"{rng.choice(NUMBERS)} {rng.choice(['USD', 'USD', 'EUR'])}"
        posting = f"  {rng.choice(ACCOUNTS)}  {rng.choice([amount] * 5 + ['2 GLD {5.00 USD}'])}"
        for _ in range(rng.choice([1, 1, 1, 2])):
            lines += [posting, *(f"    {m}" for m in rng.sample(METADATA, rng.randint(0, 1)))]
    return "\n".join([*lines, "  Equity:Rest\n"])


def random_ledger(rng):
    transactions = [random_transaction(rng) for _ in range(25)]
    twins = rng.sample(transactions, 4)
    preamble = """
option "operating_currency" "USD"
2020-01-01 custom "fava-option" "fiscal-year-end" "03-31"
2024-01-01 custom "budget" Expenses:Food "monthly" 100 USD
2024-01-01 price USD 0.9 EUR
2024-02-01 price GLD 7 EUR
2023-01-01 pad Assets:Padded Equity:Rest
2023-01-02 balance Assets:Padded 5 USD
"""
    return "\n".join([preamble, *transactions, *twins])


def random_condition(rng, books):
    source = rng.choice(list(KEYS))
    known = sorted({key for leg in books.legs for key in KEYS[source](leg)})
    keys = rng.sample(known, min(len(known), rng.choice([0, 1, 2, 2, 4, 12])))
    return Condition(source, frozenset(keys), rng.random() < 0.3, rng.random() < 0.3)


def random_bounds(rng):
    low, high = sorted(Decimal(rng.choice(LIMITS)) for _ in range(2))
    opens = rng.random() < 0.5, rng.random() < 0.5
    choices = [Bounds(low, None, *opens), Bounds(None, high, *opens), Bounds(low, high, *opens)]
    return rng.choice([*choices, Bounds(low, low), Bounds()])


def random_query(rng, books):
    some = rng.sample(books.accounts, rng.randint(1, 8))
    accounts = having("accounts", *rng.choice([some, books.with_children(some), books.accounts]))
    first, last = sorted(rng.choices(DAYS, k=2))
    return Query(
        (accounts, *(random_condition(rng, books) for _ in range(rng.choice([0, 1, 1, 2])))),
        rng.choice([None, None, first]),
        rng.choice([None, None, last]),
        rng.choice([0, 0, 1, -1]),
        random_bounds(rng) if rng.random() < 0.4 else None,
        rng.choice([None, *KEYS]),
    )
