"""Query trees from a seed, for the ledgers of `random_ledgers`.

Each condition comes with its meaning as plain Python, which knows nothing of the engine.
"""

from datetime import date

from beancount_rag.query import tree
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.text_parser import from_text

#: Of each source that is a plain selection: its roots, its sign, and whether it is of one side.
PLAIN = {
    "spending": (("Expenses",), 1, False),
    "income": (("Income",), -1, False),
    "profit": (("Income", "Expenses"), -1, False),
    "postings": (("",), 1, False),
    "inflows": (("Assets", "Liabilities"), 1, True),
    "outflows": (("Assets", "Liabilities"), -1, True),
    "balances": (("Assets", "Liabilities"), 1, False),
    "debts": (("Liabilities",), -1, False),
}
PERIODS = {
    None: (date.min, date.max),
    "2024": (date(2024, 1, 1), date(2024, 12, 31)),
    "2024-02": (date(2024, 2, 1), date(2024, 2, 29)),
    "FY2024": (date(2023, 4, 1), date(2024, 3, 31)),
    "..2024-01-01": (date.min, date(2024, 1, 1)),
    "2024-Q1..": (date(2024, 1, 1), date.max),
    "this year": (date(2025, 1, 1), date(2025, 12, 31)),
}


def _under(name):
    return lambda _, posting: f"{posting.account}:".startswith(f"{name}:")


def _project(entry, posting):
    return (posting.meta or {}).get("project", entry.meta.get("project"))


_LEAVES = {
    "Expenses:Food": _under("Expenses:Food"),
    "Assets:Bank": _under("Assets:Bank"),
    "Liabilities": _under("Liabilities"),
    "account is Assets:Bank": lambda _, posting: posting.account == "Assets:Bank",
    "commodity = USD": lambda _, posting: posting.units.currency == "USD",
    "commodity in [EUR, GLD]": lambda _, posting: posting.units.currency != "USD",
    "#trip": lambda entry, _: bool({"trip", "Trip"} & entry.tags),
    "^inv-1": lambda entry, _: "inv-1" in entry.links,
    "has tag": lambda entry, _: bool(entry.tags),
    "has payee": lambda entry, _: bool(entry.payee),
    'payee = "Joe\'s"': lambda entry, _: (entry.payee or "").lower() == "joe's",
    'payee in ["全家", "A.* (B) [c]"]': lambda entry, _: entry.payee in ("全家", "A.* (B) [c]"),
    'text contains "inn"': lambda entry, _: "Inn" in (entry.payee or ""),
    'meta("project") = "it\'s"': lambda entry, posting: _project(entry, posting) == "it's",
    'has meta("project")': lambda entry, posting: bool(_project(entry, posting)),
    "date > 2024-01": lambda entry, _: entry.date > date(2024, 1, 31),
    'weekday = "Monday"': lambda entry, _: entry.date.weekday() == 0,
    "size >= 10": lambda _, posting: abs(posting.units.number) >= 10,
}
_OTHERS = ["amount > 5", "amount <= 10 EUR", "flagged", 'mentions "joe"', "due < today", "gain < 0"]
KEYS = ["account", "payee", "commodity", "level(account, 2)", "day", "week", "month", "quarter"]
KEYS += ["year", "fiscal_year", "tag", "weekday", "transaction", 'meta("project")']
_MEASURES = ["sum", "sum", "sum", "sum units", "count", "mean", "median", "min", "max", "last"]
_MEASURES += ["first date", "distinct payee", "sum per month", "count per week", "sum cost"]
_LATER = ["top", "bottom 2", "top 2 skip 1", "sort descending", "running", "change", "max"]
_LATER += ["where value > 0", "count", "median", "any value < 0", "all value > 0", "get value * 2"]


def random_condition(rng, depth=2):
    """A condition's text, and whether a transaction and one of its postings meet it."""
    kind = rng.choice(["leaf", "leaf", "not", "and", "or", "with"]) if depth else "leaf"
    if kind == "leaf":
        return rng.choice([*_LEAVES.items()])
    (one, first), (other, second) = (random_condition(rng, depth - 1) for _ in range(2))
    return {
        "not": (f"not ({one})", lambda *own: not first(*own)),
        "with": (f"with ({one})", lambda entry, _: any(first(entry, p) for p in entry.postings)),
        "and": (f"({one}) and ({other})", lambda *own: first(*own) and second(*own)),
        "or": (f"({one}) or ({other})", lambda *own: first(*own) or second(*own)),
    }[kind]


def selection(source, period, condition):
    return source + f" in {period}" * bool(period) + f" | where {condition}" * bool(condition)


def _pipeline(rng, keys):
    source = rng.choice([*PLAIN, *PLAIN, *SOURCES])
    condition = rng.choice(["", random_condition(rng)[0], random_condition(rng)[0]])
    parts = [selection(source, rng.choice([None, *PERIODS]), condition)]
    parts += [f"where {rng.choice(_OTHERS)}"] * (rng.random() < 0.25)
    if rng.random() < 0.85:
        parts.append(rng.choice(_MEASURES) + f" by {', '.join(keys)}" * bool(keys))
    if keys or len(parts) == 1:
        parts += rng.sample(_LATER, rng.choice([0, 0, 1, 2]))
    parts += [rng.choice(["in EUR", "in units", "in cost", 'fava "" "#trip"'])] * (
        rng.random() < 0.3
    )
    return " | ".join(parts)


def random_tree(rng) -> tree.Expression:
    """Any query. Some name a column that their source lacks."""
    keys = rng.sample(KEYS, rng.choice([0, 0, 1, 1, 1, 2]))
    forms = ["({0}) - ({1})", "({0}) > ({1})", "share(({0}), ({1}))", "growth(({0}), ({1}))"]
    forms += ["compare(({0}), ({1}))", "({0}) / ({1})", "spending in month(({0})) | sum"]
    form = rng.choice(forms) if rng.random() < 0.25 else "{0}"
    return from_text(form.format(_pipeline(rng, keys), _pipeline(rng, keys)))
