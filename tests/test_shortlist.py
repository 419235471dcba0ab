"""The shortcuts for large selections give what summing everything gives."""

from datetime import date, timedelta
from random import Random

import pytest
from beancount_rag.execution import picks, shortlist
from beancount_rag.planning.plan import Aggregate, Pick, Rank, Select
from ledgers import USD, answer, paid, spending, table, usd


def random_ledger(rng, payees, narrations):
    entries = [USD, "2024-03-01 price EUR 1.25 USD\n2024-09-01 price EUR 3 USD\n"]
    for _ in range(120):
        day = date(2024, 1, 1) + timedelta(rng.randrange(366))
        amount = (
            f"{rng.choice([10, 10, 20, 0.1, 0.2, 0.3, -15])} {rng.choice(['USD', 'EUR', 'CHF'])}"
        )
        entries.append(
            paid(day, "Expenses:Food", amount, rng.choice(payees), rng.choice(narrations))
        )
    return "".join(entries)


@pytest.mark.parametrize("seed", range(12))
def test_a_shortlist_changes_no_ranking(seed, books_from, monkeypatch):
    rng = Random(seed)
    payees = ["Aldi", "ALDI 221", *"BCDEFGHIJKLMNO", *[""] * rng.choice([0, 3, 40])]
    books = books_from(random_ledger(rng, payees, "abc" if seed % 2 else "abBC"))
    select, spellings = spending(books), {"ALDI 221": "Aldi"}
    plans = [Pick(select, "largest")]
    plans += [
        Rank(Aggregate(select, "sum", by), limit=n) for by in ("entry", "payee") for n in (1, 3)
    ]

    def results():
        found = [answer(books, plan, spellings=spellings) for plan in plans]
        return [(r.text, table(r), list(r.evidence), set(notes)) for r, notes in found]

    whole = results()
    monkeypatch.setattr(shortlist, "MANY", 0)
    assert results() == whole


def test_very_many_entries_of_unlike_sorts_get_no_total(books_from, monkeypatch):
    lunch = paid("2024-01-05", "Expenses:Food", 12)
    monkeypatch.setattr(picks, "MANY", 0)

    def found(*entries):
        books = books_from("".join([USD, *entries]))
        return answer(books, Pick(Select(frozenset(books.accounts)), "find"))[0]

    assert found(lunch, lunch).amounts == usd(24)
    mixed = found(lunch, paid("2024-01-06", "Assets:Savings", 500))
    assert (mixed.count, mixed.amounts) == (2, None)
