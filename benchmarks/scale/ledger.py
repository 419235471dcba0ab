"""A household's books of any size: up to twenty years, in two files a year."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import accumulate
from pathlib import Path
from random import Random

from training.corpus.concepts import Concept, concepts
from training.data.charts import component
from training.data.vocabulary import names

LAST_DAY = date(2025, 12, 31)
#: Distinct payees, and distinct payees and narrations together, for each transaction.
PAYEES, TEXTS = 0.04, 0.25
CHECKING, SAVINGS, CARD = "Assets:Bank:Checking", "Assets:Bank:Savings", "Liabilities:Visa"
_OWED, _FUND = "Assets:Receivable", "Assets:Brokerage:VTI"
_FAMILIES = "food home utilities transport car travel health shopping leisure children pets"
_EVERYDAY = ("food.groceries", "food.restaurants", "food.coffee", "car.fuel", "transport.public")
_TRADES = ("& Sons", "Store", "Market", "Services", "Co", "Shop", "Centre", "Express", "Bros")


@dataclass(frozen=True)
class _Shop:
    name: str
    concept: Concept
    price: float


def _account(concept: Concept) -> str:
    return ":".join(["Expenses", *map(component, concept.id.split("."))])


def _money(number: float) -> Decimal:
    return Decimal(round(number * 100) or 1).scaleb(-2)


class _Household:
    def __init__(self, size: int) -> None:
        self.size, self.random = size, Random(size)
        self.first = date(LAST_DAY.year + 1 - min(20, max(2, size // 1000)), 1, 1)
        self.entries: list[tuple[date, str]] = []
        self.accounts: set[str] = set()
        self.places = [place["en"] for place in names()["places"] if place["en"].isascii()]
        self.people = [name.split() for name in names()["people"] if name.isascii()]
        self.shops = self._shops()
        self.narrations: dict[str, list[str]] = defaultdict(list)

    def _shops(self) -> list[_Shop]:
        random = self.random
        kinds = [
            concept
            for name, concept in concepts().items()
            if name.partition(".")[0] in _FAMILIES.split() and concept.merchants and concept.items
        ]
        shops: dict[str, _Shop] = {}
        while len(shops) < max(100, PAYEES * self.size):
            concept = concepts()[_EVERYDAY[len(shops) % 5]] if len(shops) < 15 else None
            concept = concept or random.choice(kinds)
            known = random.choice([name for name in concept.merchants if name.isascii()])
            local = f"{random.choice(self.people)[-1]} {random.choice(_TRADES)}"
            town = random.choice(self.places)
            name = known if known not in shops else f"{random.choice([known, local])} {town}"
            shops.setdefault(name, _Shop(name, concept, random.lognormvariate(3.3, 0.8)))
        return list(shops.values())

    def add(self, day: date, head: str, *postings: str, metadata: str = "") -> None:
        self.accounts.update(posting.split()[0] for posting in postings)
        lines = [f"{day} * {head}", *filter(None, [metadata]), *postings]
        self.entries.append((day, "\n  ".join(lines)))

    def month(self, day: date) -> None:
        pay = Decimal(self.size * 60 // (12 * (LAST_DAY.year + 1 - self.first.year)) + 3000)
        taxes = f"Expenses:Taxes:Income {pay / 5:.2f} USD"
        self.add(day, '"Brightwell" "Payroll"', f"Income:Salary -{pay} USD", taxes, CHECKING)
        rent = f"Expenses:Home:Rent {1000 + 30 * (day.year - self.first.year)}.00 USD"
        self.add(day, '"Oak Lettings" "Rent"', rent, CHECKING)
        self.add(day, '"Visa" "Card payment"', f"{CARD} {pay * 7 // 25} USD", CHECKING)
        self.add(day, '"Monthly saving"', f"{SAVINGS} 200.00 USD", CHECKING)
        price = _money(50 * 1.07 ** (day.year - self.first.year) + self.random.random() * 5)
        self.add(day, '"Vanguard" "Buy VTI"', f"{_FUND} 2 VTI {{{price} USD}}", CHECKING)
        rate = _money(1.05 + self.random.random() / 5)
        self.entries.append((day, f"{day} price VTI {price} USD\n{day} price EUR {rate} USD"))
        client, fee = self.random.choice(names()["firms"]), self.random.randrange(3, 20) * 100
        head, paid = f'"{client}" "{{}}" ^inv-{day:%Y-%m}', day + timedelta(25)
        owed, due = f"{_OWED} {fee}.00 USD", f"due: {day + timedelta(30)}"
        self.add(day, head.format("Consulting"), owed, "Income:Consulting", metadata=due)
        self.add(paid, head.format("Invoice paid"), f"{CHECKING} {fee}.00 USD", _OWED)

    def _narration(self, concept: Concept, *, new: bool) -> str:
        random, known = self.random, self.narrations[concept.id]
        if known and not new:
            return known[int(len(known) * random.random() ** 3)]
        text = random.choice(random.choice(concept.items)["en"]).capitalize()
        while text in known:
            person, place = random.choice(self.people)[0], random.choice(self.places)
            text += random.choice([f" for {person}", f" with {person}", f" in {place}"])
        known.append(text)
        return text

    def purchases(self, count: int) -> None:
        random, days = self.random, (LAST_DAY - self.first).days + 1
        weights = list(accumulate(1 / (rank + 3) for rank in range(len(self.shops))))
        shops = [*self.shops, *random.choices(self.shops, cum_weights=weights, k=count)][:count]
        fresh = (TEXTS * self.size - len(self.shops)) / count
        for shop in shops:
            day = self.first + timedelta(random.randrange(days))
            # A week of each quarter is spent abroad.
            away = day.month % 3 == 1 and 10 <= day.day < 17
            place = self.places[(day.year * 4 + day.month // 3) % len(self.places)]
            tag = f" #trip-{component(place).lower()}-{day.year}" * away
            narration = self._narration(shop.concept, new=random.random() < fresh)
            head = " ".join('"{}"'.format(t.replace('"', "")) for t in (shop.name, narration))
            bought = [shop.concept, *[random.choice(self.shops).concept] * (random.random() < 0.2)]
            unit = "EUR" if away else "USD"
            postings = [
                f"{_account(concept)} {_money(shop.price * random.uniform(0.5, 1.5))} {unit}"
                for concept in bought
            ]
            wallet = "Assets:Cash" if away else random.choice([CARD, CHECKING])
            self.add(day, head + tag, *postings, wallet)


def write_ledger(folder: Path, size: int) -> Path:
    """Gives the main file. `size` is the number of transactions."""
    household = _Household(size)
    for year in range(household.first.year, LAST_DAY.year + 1):
        for month in range(1, 13):
            household.month(date(year, month, 1))
    household.purchases(size - sum(" * " in text for _, text in household.entries))
    files = defaultdict(list)
    for day, text in sorted(household.entries, key=lambda entry: entry[0]):
        files[f"{day.year}-{(day.month + 5) // 6}.beancount"].append(text)
    (folder / "years").mkdir(parents=True, exist_ok=True)
    for name, texts in files.items():
        (folder / "years" / name).write_text("\n\n".join(texts) + "\n", encoding="utf-8")
    head = ['option "operating_currency" "USD"', 'include "years/*.beancount"']
    opens = [f"{household.first} open {account}" for account in sorted(household.accounts)]
    main = folder / "main.beancount"
    main.write_text("\n".join([*head, *opens]) + "\n", encoding="utf-8")
    return main
