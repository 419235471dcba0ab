"""Generated ledgers with their owners' habits: favourite shops, slips, trips, changes of mind."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from beancount.core import data
from beancount.core.amount import Amount
from beancount.parser import options

from beancount_rag.ledger.books import Books
from training.corpus.concepts import LANGUAGES, concepts, things
from training.data.charts import draft_chart
from training.data.vocabulary import Vocabulary, names

START = date(2023, 1, 1)
CURRENCY = "USD"
_SYLLABLES = [
    *("ka", "lo", "mi", "ra", "ven", "tor", "bel", "zu", "fi", "nex"),
    *("dor", "sa", "pli", "qua", "mun", "tri", "go", "hal", "ber", "ix"),
]
#: Narrations that say nothing of what was bought.
_CHATTER = [
    *("monthly", "online order", "receipt missing", "thanks", "with Ana", "for the weekend"),
    *("paid late", "see statement", "renewal", "second half", "last minute", "as agreed"),
]
_TRANSFERS = ["Transfer", "Top-up", "Payment, thank you", "Moving money", "Autopay", ""]
_EVERYDAY = ("food", "transport.taxi", "transport.public", "car.fuel")
_TOWNS = ["SEATTLE WA", "LONDON GB", "BERLIN", "NEW YORK NY", "STORE", "ONLINE", "HELP.COM"]


def bank_text(name: str, random: Random) -> str:
    """A merchant's name as a statement might show it."""
    text, code = name.upper().replace("'", ""), random.randrange(100, 99999)
    if random.random() < 0.15:
        text = text[: random.randint(10, 16)]
    elif random.random() < 0.05:
        text = text[0] + "".join(letter for letter in text[1:] if letter not in "AEIOU")
    before = random.choice(["", "", "", "SQ *", "PAYPAL *", "POS ", "CARD 4411 "])
    after = random.choice(["", f" {code}", f"*{code}", " LTD", f" {code} {random.choice(_TOWNS)}"])
    return before + text + after


@dataclass(eq=False)
class _Use:
    """One thing that a merchant is paid for."""

    account: str
    concept: str | None
    #: The logarithm of its usual price, and whether that is always the same.
    price: float
    fixed: bool
    wallet: str
    usual: str


@dataclass(eq=False)
class _Merchant:
    name: str
    uses: list[_Use]
    weights: list[float]
    visits: int = 0
    #: The receivable or payable that its invoices pass through, if any.
    debts: str = ""


@dataclass(eq=False)
class _Line:
    """One category of spending or income."""

    account: str
    concept: str | None
    price: float
    #: How readily a new merchant is tried.
    curiosity: float
    merchants: list[_Merchant] = field(default_factory=list)


class _Owner:
    def __init__(self, random: Random) -> None:
        self.random, self.vocabulary = random, Vocabulary(random, novel=True)
        self.language = random.choices(LANGUAGES, [20, 2, 1, 1, 2, 1])[0]
        native = random.random() < 0.6 and self.language not in ("zh", "fa")
        self.chart = chart = draft_chart(self.vocabulary, self.language if native else "en")
        self.bank = chart.booked_in["money.bank.checking"][0]
        self.wallets = [self.bank, *chart.booked_in["credit-card"]]
        self.wallets += chart.booked_in.get("money.cash", [])
        self.talkative = random.choice([0.03, 0.3, 0.7, 0.95, 1])
        self.varied, self.chatty = random.uniform(0.1, 0.8), random.choice([0, 0.05, 0.3])
        self.sloppy = random.choice([0, 0, 0, 0.005, 0.01, 0.03])
        self.mixing = random.choice([0.02, 0.06, 0.12, 0.25])
        self.raw, self.has_payees = random.choice([0, 0, 0, 0.5, 1]), random.random() < 0.8
        self.loyal_to_wallet = random.choice([0.5, 0.9, 1])
        own = Random(self.varied)
        #: How often a new merchant is filed where nothing about it suggests.
        self.wilful, self.invoicing = own.choice([0.03, 0.08, 0.15]), own.choice([0, 0, 0.1])
        self.invoices: list[data.Transaction] = []
        self.lines, self.rates = self._lines()
        #: Accounts that only ever take a small part of another entry.
        self.deductions = [self.lines.pop().account for _ in range(random.choice([0, 0, 3]))]
        del self.rates[len(self.lines) :]
        self.spending = [ln for ln in self.lines if ln.account.startswith(chart.roots["expenses"])]

    def _lines(self) -> tuple[list[_Line], list[float]]:
        random, chart = self.random, self.chart
        flows = chart.roots["expenses"], chart.roots["income"]
        booked: list[tuple[str, str | None]] = [
            (a, concept) for concept, some in chart.booked_in.items() for a in some
        ]
        lines, rates = [], []
        booked += [(account, None) for account in chart.called]
        for account, concept in random.sample(booked, len(booked)):
            if account.startswith(flows):
                everyday = (concept or "").startswith(_EVERYDAY)
                curiosity = random.choice(
                    [1, 3, 10, 20] if everyday else [0, 0, 0.2, 0.7, 2, 5, 10]
                )
                price = random.gauss(3 if everyday else 4.2, 0.5 if everyday else 1.2)
                lines.append(_Line(account, concept, price, curiosity))
                rates.append(random.lognormvariate(1.5 * everyday, 1.3))
                rates[-1] *= 0.4 if account.startswith(flows[1]) else 1
        return lines, rates

    def _name(self, line: _Line) -> str:
        random, roll = self.random, self.random.random()
        concept = concepts().get(line.concept or "")
        if concept and concept.merchants and roll < 0.45:
            return self.vocabulary.text("merchant", concept.merchants)
        if concept and roll < 0.7:
            return self.vocabulary.shop(concept, self.language)
        others = [merchant.name for other in self.lines for merchant in other.merchants]
        if concept and others and roll < 0.73:  # Uber, and Uber Eats
            trade = self.vocabulary.in_language("account", concept.accounts, self.language)
            return f"{random.choice(others)} {trade}"
        if roll < 0.85:
            return str(random.choice(names()["firms"] + names()["people"]))
        return "".join(Random(random.randrange(400)).sample(_SYLLABLES, 3)).title()

    def _description(self, account: str, concept_id: str | None) -> str:
        random, concept = self.random, concepts().get(concept_id or "")
        if random.random() < self.chatty:
            return random.choice(_CHATTER)
        if concept is None:
            return random.choice([self.chart.called.get(account, ""), random.choice(_CHATTER)])
        particular = [said[0] for own, said in things() if own == concept_id]
        if particular and self.language == "en" and random.random() < 0.15:
            return random.choice(particular[:6])
        if concept.items and random.random() < 0.55:
            item = self.vocabulary.item(concept, self.language)
            return item.get(self.language, item["en"])[0]
        return self.vocabulary.in_language("phrase", concept.phrases, self.language)

    def _use(self, line: _Line) -> _Use:
        random = self.random
        earned = line.account.startswith(self.chart.roots["income"])
        said = random.random() < self.talkative
        return _Use(
            line.account,
            line.concept,
            random.gauss(line.price, 0.5),
            random.random() < (0.6 if line.curiosity < 1 else 0.1),
            self.bank if earned else random.choice(self.wallets),
            self._description(line.account, line.concept) if said else "",
        )

    def _neighbour(self, account: str, random: Random | None = None) -> _Line:
        """Mistakes and second uses are mostly near by."""
        random = random or self.random
        parent = account.rpartition(":")[0]
        near = [ln for ln in self.spending if ln.account.startswith(parent) and ":" in parent]
        return random.choice(near if near and random.random() < 0.6 else self.spending)

    def _merchant(self, line: _Line) -> _Merchant:
        random, visits = self.random, [merchant.visits for merchant in line.merchants]
        if visits and random.random() > line.curiosity / (line.curiosity + sum(visits) ** 0.8):
            return random.choices(line.merchants, visits)[0]
        merchant = _Merchant(self._name(line), [self._use(line)], [1])
        if line in self.spending and random.random() < self.mixing:
            for _ in range(random.choice([1, 1, 2, 4])):
                merchant.uses.append(self._use(self._neighbour(line.account)))
                merchant.weights.append(random.choice([0.1, 0.3, 1]))
        own = Random(f"{merchant.name} {line.account} {self.talkative}")
        if line in self.spending and own.random() < self.wilful:
            merchant.uses[0].account = self._neighbour(line.account, own).account
        if own.random() < self.invoicing * (1 if line in self.spending else 4):
            kind = "payable" if line in self.spending else "receivable"
            held = self.chart.booked_in.items()
            merchant.debts = own.choice([a for c, some in held if c.startswith(kind) for a in some])
        line.merchants.append(merchant)
        return merchant

    def entry(self, day: date, trip: tuple[str, str] | None) -> data.Transaction:
        random = self.random
        line = random.choices(self.lines, self.rates)[0]
        merchant = self._merchant(line)
        merchant.visits += 1
        use = random.choices(merchant.uses, merchant.weights)[0]
        # A change of mind, which is the less likely the longer the habit.
        if line in self.spending and random.random() < self.sloppy / merchant.visits:
            use.account = self._neighbour(use.account).account
        account, narration, tags = use.account, use.usual, frozenset[str]()
        if random.random() < self.varied * (0.2 if use.fixed else 1):
            said = random.random() < self.talkative
            narration = self._description(account, use.concept) if said else ""
        if line in self.spending and random.random() < self.sloppy:
            account = self._neighbour(account).account
        # Away from home, the merchants are new ones.
        if trip and (use.concept or "").startswith(_EVERYDAY) and merchant.visits < 3:
            tags, account = frozenset([trip[0]]), trip[1] or account
        size = random.lognormvariate(use.price, 0 if use.fixed else 0.45)
        sign = 1 if line in self.spending and random.random() > 0.015 else -1
        wallet = use.wallet if random.random() < self.loyal_to_wallet else self.bank
        name = bank_text(merchant.name, random) if random.random() < self.raw else merchant.name
        if merchant.debts:
            sent = max(day - timedelta(20), START)
            invoice = self.written(sent, name, narration, account, merchant.debts, sign * size)
            self.invoices.append(invoice)
            account, wallet, narration = merchant.debts, self.bank, narration and "Invoice paid"
        return self.written(day, name, narration, account, wallet, sign * size, tags)

    def transfer(self, day: date) -> data.Transaction:
        held = self.chart.roots["assets"], self.chart.roots["liabilities"]
        accounts = {a for some in self.chart.booked_in.values() for a in some if a.startswith(held)}
        others = sorted(accounts - {self.bank}, key=lambda a: (a not in self.wallets, a))
        account = others[min(int(self.random.expovariate(0.5)), len(others) - 1)]
        own = Random(account)
        name = own.choice([account.split(":")[1].replace("-", " "), own.choice(_TRANSFERS[:-1])])
        size = self.random.lognormvariate(6, own.choice([0, 0.5])) * own.choice([1, 1, 1, -1])
        return self.written(day, name, own.choice(_TRANSFERS), account, self.bank, size)

    def written(
        self,
        day: date,
        name: str,
        narration: str,
        account: str,
        wallet: str,
        size: float,
        tags: frozenset[str] = frozenset(),
    ) -> data.Transaction:
        number = Decimal(f"{size + (0.01 if size > 0 else -0.01):.2f}")
        postings = [
            data.Posting(own, Amount(sign * number, CURRENCY), None, None, None, None)
            for own, sign in ((account, 1), (wallet, -1))
        ]
        payee, said = (
            (name, narration) if self.has_payees else (None, f"{name} {narration}".strip())
        )
        return data.Transaction({}, day, "*", payee, said, tags, frozenset(), postings)


def generate_history(seed: int) -> tuple[Books, list[data.Transaction]]:
    """A ledger, and the transactions that its owner booked next. Each has its wallet last."""
    random = Random(seed)
    owner = _Owner(random)
    known, later = random.choice([25, 80, 200, 400, 700, 700, 1200]), 300
    pace = random.uniform(0.5, 2.5)
    away = random.choice(["", random.choice(owner.spending).account])
    entries = []
    for number in range(known + later):
        day = START + timedelta(int(number * pace))
        trip = (f"trip-{number // 150}", away) if number % 150 < 10 and seed % 2 else None
        entries.append(owner.transfer(day) if random.random() < 0.08 else owner.entry(day, trip))
    for account in owner.deductions:
        nothing = Amount(Decimal(0), CURRENCY)
        entries[0].postings.append(data.Posting(account, nothing, None, None, None, None))
    accounts = {account for some in owner.chart.booked_in.values() for account in some}
    invoices = [entry for entry in owner.invoices if entry.date <= entries[known].date]
    # Owners open most accounts when they first need them.
    used = {posting.account for entry in entries + invoices for posting in entry.postings}
    kept = [
        account for account in sorted(accounts | used) if account in used or random.random() < 0.4
    ]
    opens = [data.Open({}, START, account, [], None) for account in kept]
    roots = {f"name_{root}": name for root, name in owner.chart.roots.items()}
    settings = options.OPTIONS_DEFAULTS | roots | {"operating_currency": [CURRENCY]}
    return Books([*opens, *entries[:known], *invoices], [], settings), entries[known:]
