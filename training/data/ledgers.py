"""Generated ledgers, with the truth about every transaction."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from beancount import loader
from dateutil.relativedelta import relativedelta

from beancount_rag.index.names import Names
from beancount_rag.ledger.books import Books
from beancount_rag.text.words import terms
from training.corpus.concepts import LANGUAGES, Words, concepts
from training.corpus.sketch_ledgers import DAYS, START, TODAY
from training.data.charts import Chart, component, draft_chart
from training.data.vocabulary import Vocabulary, names

__all__ = ["TODAY", "Fact", "Ledger", "World", "generate_world", "mentions"]


@dataclass
class Fact:
    """What a transaction really is."""

    account: str
    other: str
    day: date
    number: Decimal
    concept: str | None = None
    merchant: str | None = None
    item: Words | None = None
    narration: str = ""
    companion: str | None = None
    tag: str | None = None
    link: str | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    #: Units and commodity, where `number` is the price of each.
    lot: tuple[int, str] | None = None


@dataclass
class Ledger:
    books: Books
    names: Names


@dataclass
class World(Ledger):
    language: str
    chart: Chart
    #: By transaction id.
    facts: list[Fact]
    #: Each tag's everyday name, by language.
    tags: dict[str, dict[str, str]]
    commodities: list[dict[str, Any]]
    has_payees: bool


class _Bookkeeper:
    def __init__(self, vocabulary: Vocabulary, chart: Chart, language: str) -> None:
        self.vocabulary, self.random = vocabulary, vocabulary.random
        self.chart, self.language = chart, language
        self.facts: list[Fact] = []
        self.bank = chart.booked_in["money.bank.checking"][0]
        self.wallets = [
            self.bank,
            *chart.booked_in["credit-card"],
            *chart.booked_in.get("money.cash", []),
        ]
        self.talkative = self.random.uniform(0.15, 0.9)

    def add(self, account: str, concept: str | None, **known: Any) -> Fact:
        earned = account.startswith((self.chart.roots["income"], self.chart.roots["liabilities"]))
        number = Decimal(int(self.random.lognormvariate(8.6, 1.2)) + 100) / 100
        defaults: dict[str, Any] = {
            "other": self.bank if earned else self.random.choice(self.wallets),
            "day": START + timedelta(self.random.randrange(DAYS)),
            "number": -number if earned else number,
        }
        self.facts.append(Fact(account, concept=concept, **defaults | known))
        return self.facts[-1]

    def category(self, concept_id: str, account: str) -> None:
        concept, random = concepts()[concept_id], self.random
        merchants = [
            self.vocabulary.text("merchant", concept.merchants)
            if concept.merchants and random.random() < 0.65
            else self.vocabulary.shop(concept, self.language)
            if concept.merchants and random.random() < 0.5
            else random.choice(names()["firms"] + names()["people"])
            for _ in range(random.randint(1, 3))
        ]
        said = random.random() < self.talkative
        usual = (
            self.vocabulary.in_language("phrase", concept.phrases, self.language) if said else ""
        )
        if random.random() < 0.06:
            first = self.add(
                account, concept_id, merchant=merchants[0], narration=usual, day=date(2024, 7, 9)
            )
            for month in range(1, 18):
                day, number = (
                    first.day + relativedelta(months=month),
                    first.number + 2 * (month > 9),
                )
                self.facts.append(
                    Fact(account, first.other, day, number, concept_id, merchants[0], None, usual)
                )
        for _ in range(random.randint(2, 5)):
            fact = self.add(account, concept_id, merchant=random.choice(merchants), narration=usual)
            if concept_id.startswith(("food", "leisure")) and random.random() < 0.25:
                fact.companion = random.choice(names()["people"][:12]).split()[0]
        for _ in range(random.randint(0, 3) if concept.items else 0):
            item = self.vocabulary.item(concept, self.language)
            narration = item.get(self.language, item["en"])[0]
            for _ in range(random.choice([1, 1, 1, 2])):
                fact = self.add(
                    account,
                    concept_id,
                    merchant=random.choice(merchants),
                    item=item,
                    narration=narration,
                )
            if random.random() < 0.15:
                fact.metadata["warranty"] = f"{fact.day + timedelta(730)}"

    def invoices(self, account: str, flows: list[Fact]) -> None:
        """Some flows pass through a receivable or payable, and most of those get settled."""
        for fact in self.random.sample(flows, min(3, len(flows))):
            number = f"{fact.day.year}-{len(self.facts):03}"
            fact.other, fact.merchant, fact.link = (
                account,
                self.chart.called[account],
                f"inv-{number}",
            )
            fact.metadata |= {"invoice": f'"{number}"', "due": f"{fact.day + timedelta(30)}"}
            paid = min(fact.day + timedelta(20), TODAY)
            share = self.random.choice([Decimal(1), Decimal(1), Decimal("0.5")])
            settled = round(fact.number * share, 2)
            self.add(
                account,
                None,
                other=self.bank,
                day=paid,
                number=settled,
                merchant=fact.merchant,
                link=fact.link,
            )

    def tag(self, spending: list[Fact]) -> dict[str, dict[str, str]]:
        tags, style = {}, self.random.choice(["trip-{}-{}", "{}-{}", "{}", "{}-trip"])
        for place in self.random.sample(names()["places"], 3):
            tags[style.format(component(place["en"]).lower(), self.random.randint(2023, 2025))] = (
                place
            )
        for project in self.random.sample(names()["projects"], 2):
            tags[project] = {"en": project.replace("-", " ")}
        tags = {tag: words for tag, words in tags.items() if tag.isascii()}
        for tag in tags:
            for fact in self.random.sample(spending, 5):
                fact.tag = tag
        for project in self.random.sample(names()["projects"], 2):
            for fact in self.random.sample(spending, 3):
                fact.metadata["project"] = f'"{project}"'
        return tags


def _bank_wording(merchant: str, random: Random) -> str:
    code = random.randrange(100, 9999)
    upper = merchant.upper()
    return random.choice(
        [upper, f"{upper} {code}", f"SQ *{upper}", f"{upper}*{code}", f"{merchant} Ltd"]
    )


def _entry(fact: Fact, index: int, currency: str, style: tuple[bool, float], random: Random) -> str:
    has_payees, raw = style
    merchant = fact.merchant or ""
    merchant = _bank_wording(merchant, random) if merchant and random.random() < raw else merchant
    narration = (
        f"{fact.narration} with {fact.companion}".strip() if fact.companion else fact.narration
    )
    texts = (
        [merchant, narration] if has_payees else [" - ".join(filter(None, [merchant, narration]))]
    )
    quoted = " ".join('"{}"'.format(text.replace('"', "").replace("\\", "")) for text in texts)
    marks = f" #{fact.tag}" * bool(fact.tag) + f" ^{fact.link}" * bool(fact.link)
    amount = f"{fact.number} {currency}"
    if fact.lot:
        amount = f"{fact.lot[0]} {fact.lot[1]} {{{amount}}}"
    metadata = "".join(f"  {key}: {value}\n" for key, value in fact.metadata.items())
    postings = f"  {fact.account} {amount}\n  {fact.other}\n"
    return f"{fact.day} * {quoted}{marks}\n  fact-id: {index}\n{metadata}{postings}"


def _fill(keeper: _Bookkeeper) -> tuple[dict[str, dict[str, str]], list[dict[str, Any]]]:
    chart, random = keeper.chart, keeper.random
    held = random.sample(names()["commodities"], 3)
    for concept_id, accounts in list(chart.booked_in.items()):
        concept = concepts()[concept_id]
        for account in accounts:
            if concept.root in ("expenses", "income"):
                keeper.category(concept_id, account)
            elif not concept_id.startswith(("receivable", "payable")) and account != keeper.bank:
                for sign in (1, 1, -1):
                    keeper.add(account, concept_id, other=keeper.bank).number *= sign
    broker = chart.booked_in.get("investments.brokerage", [f"{chart.roots['assets']}:Portfolio"])[0]
    chart.concept_of.setdefault(broker, "investments.brokerage")
    for commodity in held:
        account = f"{broker}:{component(commodity['ticker'])}" if random.random() < 0.7 else broker
        chart.concept_of.setdefault(account, "investments.brokerage")
        for _ in range(2):
            lot = random.randint(1, 30), commodity["ticker"]
            keeper.add(account, None, other=keeper.bank, lot=lot, narration=f"Buy {lot[1]}")
    flows = (chart.roots["expenses"], chart.roots["income"])
    for account in [a for a in chart.called if a.startswith(flows)]:
        for _ in range(5):
            keeper.add(account, None, merchant=random.choice(names()["firms"]))
    spending, earning = ([f for f in keeper.facts if f.account.startswith(root)] for root in flows)
    for concept_id, accounts in chart.booked_in.items():
        for account in accounts if concept_id.startswith(("receivable", "payable")) else ():
            pool = earning if concept_id == "receivable" else spending
            keeper.invoices(account, [fact for fact in pool if not fact.link])
    return keeper.tag(spending), held


def generate_world(seed: int, *, novel: bool) -> World:
    random = Random(seed)
    vocabulary = Vocabulary(random, novel)
    language = random.choices(LANGUAGES, [14, 2, 1, 1, 2, 1])[0]
    chart = draft_chart(
        vocabulary, language if random.random() < 0.6 and language not in ("zh", "fa") else "en"
    )
    keeper = _Bookkeeper(vocabulary, chart, language)
    tags, held = _fill(keeper)
    currency = random.choice(["USD", "USD", "EUR", "GBP"])
    style = random.random() < 0.8, random.choice([0, 0, 0.5])
    accounts = sorted({account for fact in keeper.facts for account in (fact.account, fact.other)})
    lines = [f'option "name_{root}" "{name}"' for root, name in chart.roots.items()]
    lines += [f'option "operating_currency" "{currency}"', *(f"{START} open {a}" for a in accounts)]
    for commodity in held:
        title = f'\n  name: "{commodity["name"]}"' if random.random() < 0.7 else ""
        lines.append(f"{START} commodity {commodity['ticker']}{title}")
        for year in (2023, 2024, 2025):
            lines.append(
                f"{year}-01-01 price {commodity['ticker']} {random.randint(20, 300)} {currency}"
            )
    for account in accounts:
        if account.startswith(chart.roots["expenses"]) and random.random() < 0.4:
            lines.append(
                f'{START} custom "budget" {account} "monthly" {random.randint(2, 40)}0 {currency}'
            )
        if random.random() < 0.1:
            lines.append(
                f'2024-05-06 note {account} "Checked with {random.choice(names()["people"])}"'
            )
    for year, place in zip((2023, 2024), random.sample(names()["places"], 2), strict=True):
        lines.append(f'{year}-02-01 event "location" "{place["en"]}"')
    lines += [_entry(fact, i, currency, style, random) for i, fact in enumerate(keeper.facts)]
    entries, errors, options = loader.load_string("\n".join(lines))
    if errors:
        raise ValueError(f"generated ledger {seed} does not load: {errors[0].message}")
    facts = [keeper.facts[int(e.meta.pop("fact-id"))] for e in entries if "fact-id" in e.meta]
    books = Books(entries, errors, options)
    return World(books, Names(books), language, chart, facts, tags, held, style[0])


def mentions(text: str, name: str) -> bool:
    return set(terms(name)) <= set(terms(text))
