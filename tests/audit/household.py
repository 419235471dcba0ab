"""A small, regular ledger to plant mistakes in, and a short way to audit it."""

import random
from datetime import date, timedelta
from decimal import Decimal

from ledgers import paid

from beancount_rag.audit.run import audit_ledger
from beancount_rag.ledger import files
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue
from beancount_rag.review.twins import open_findings
from beancount_rag.settings import Settings

TODAY = date(2025, 7, 1)
CARD = "Liabilities:Card"
ACCOUNTS = [
    "Assets:Bank",
    "Assets:Savings",
    "Assets:Receivable",
    "Assets:Clearing",
    "Liabilities:Card",
    "Income:Salary",
    "Expenses:Rent",
    "Expenses:Streaming",
    "Expenses:Groceries",
    "Expenses:Restaurants",
    "Expenses:Transit",
    "Expenses:Dentist",
    "Expenses:Flights",
    "Expenses:Hotels",
    "Expenses:Clothing",
    "Expenses:Books",
    "Expenses:Uncategorized",
]
HEAD = 'option "operating_currency" "USD"\n' + "".join(f"2000-01-01 open {a}\n" for a in ACCOUNTS)
_ONCE = {
    "Flights": (300, "Lufthansa/Flight to Rome", "Delta/Flight home", "Ryanair/Plane tickets"),
    "Hotels": (240, "Hilton/Two nights", "Hotel Roma/Room for three nights", "Ibis/Hotel stay"),
    "Clothing": (60, "Zara/Winter coat", "Uniqlo/Shirts and socks", "Levi's/Jeans"),
    "Books": (20, "Waterstones/Two novels", "Foyles/Cookbook", "Book Nook/Paperback"),
    "Dentist": (120, "Dr Oak/Dental check-up", "Smile Clinic/Tooth filling", "Dr Elm/Root canal"),
}


def entries(seed=1, *, payees=True):
    """A year and a half, in date order."""
    chance, found = random.Random(seed), []

    def add(day, account, amount, payee, narration="", source="Assets:Bank"):
        names = (payee, narration) if payees else ("", f"{payee} {narration}".strip())
        found.append(paid(day, account, amount, *names, source=source))

    def about(usual):
        return Decimal(chance.randrange(70 * usual, 130 * usual, 10) + chance.randint(1, 9)) / 100

    for month in range(18):
        first = date(2024 + month // 12, month % 12 + 1, 1)
        add(first, "Expenses:Rent", "900.00", "Oak Lettings", "Rent")
        add(first + timedelta(9), "Expenses:Streaming", "12.99", "Netflix", source=CARD)
        add(first + timedelta(24), "Income:Salary", "-3000.00", "Initech", "Pay")
        add(first + timedelta(25), "Assets:Savings", "400.00", "", "Transfer to savings")
        for day in chance.sample(range(28), 3):
            add(
                first + timedelta(day), "Expenses:Groceries", about(60), "Fresh Market", source=CARD
            )
        add(first + timedelta(chance.randrange(28)), "Expenses:Restaurants", about(35), "Trattoria")
    for leaf, (usual, *texts) in _ONCE.items():
        for text in texts:
            day = date(2024, 1, 5) + timedelta(chance.randrange(500))
            add(day, f"Expenses:{leaf}", about(usual), *text.split("/"), source=CARD)
    return sorted(found)


class Home:
    def __init__(self, folder, **how):
        self.file, self.entries = folder / "main.beancount", entries(**how)
        self.head, self.queue = HEAD, Queue(self.file)

    def entry(self, month, word):
        return next(e for e in self.entries if e.startswith(month) and word in e)

    def change(self, month, word, *swaps):
        """Replaces each of `swaps` by the next, in the month's first entry with `word`."""
        new = old = self.entry(month, word)
        for before, after in zip(swaps[::2], swaps[1::2], strict=True):
            assert before in new
            new = new.replace(before, after)
        self.entries[self.entries.index(old)] = new
        return new

    def remove(self, month, word):
        self.entries.remove(self.entry(month, word))

    def insert(self, *texts):
        for text in texts:
            at = next((i for i, e in enumerate(self.entries) if e[:10] > text[:10]), None)
            self.entries.insert(len(self.entries) if at is None else at, text)
        return texts[-1]

    def reconcile(self, account, *days):
        """Adds assertions that hold as the ledger now stands."""
        legs = self.write().legs_in[account]
        for day in days:
            total = sum(leg.number for leg in legs if str(leg.date) < day)
            self.insert(f"{day} balance {account} {total} USD\n")

    def write(self):
        self.file.write_text(self.head + "".join(self.entries), encoding="utf-8")
        return files.load(self.file).books

    def tune(self, text):
        self.queue.store.path.mkdir(exist_ok=True)
        (self.queue.store.path / "audit.toml").write_text(f"version = 1\n{text}")

    def audit(self, today=TODAY, *, write=True):
        """The open findings."""
        books = self.write() if write else files.load(self.file).books
        self.report = audit_ledger(self.file, books, today, Settings())
        self.places = Places(books.entries, books.errors)
        return open_findings(self.queue, self.places, today)

    def line(self, text):
        content = self.file.read_text(encoding="utf-8")
        return content[: content.rindex(text)].count("\n") + 1

    def only(self, kind, text=None):
        """The one finding, which must be of this kind and on the last entry with this text."""
        found = self.audit()
        assert [finding.kind for finding in found] == [kind], [f.message for f in found]
        assert text is None or found[0].lineno == self.line(text)
        return found[0]
