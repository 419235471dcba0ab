"""Charts of accounts, as unlike each other as real ones are."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from beancount_rag.ledger.books import ROOTS
from training.corpus.concepts import concepts, things
from training.data.vocabulary import Vocabulary, names

_BUSINESS = {
    *("business", "office", "shipping", "software", "hosting", "domains", "marketing"),
    *("professional", "contractors", "staff", "events", "inventory", "materials", "tools"),
    *("licences", "depreciation", "grants-paid", "refunds-paid", "fundraising-costs", "bad-debts"),
    *("revenue", "support", "escrow", "funds-held", "taxes-owed"),
}
_ANYONE = {"food", "transport", "travel", "taxes", "fees", "insurance", "utilities", "money"}
_ALWAYS = {"money", "credit-card", "receivable", "payable"}


def component(text: str) -> str:
    """Any text as a legal part of an account name."""
    words = re.findall(r"[^\W_]+", text.replace("'", ""))
    name = "-".join(word[0].upper() + word[1:] for word in words)
    return name if name[:1].isupper() or name[:1].isdigit() else f"X-{name}"


def children(concept: str) -> list[str]:
    """The categories directly below this one."""
    return [name for name in concepts() if name.rpartition(".")[0] == concept]


@dataclass
class Chart:
    """A generated chart of accounts, with what each account is for."""

    roots: dict[str, str]
    #: The category of each account and parent account. None for a name that has none.
    concept_of: dict[str, str | None] = field(default_factory=dict)
    #: Where each category is booked. That may be a broader account than itself.
    booked_in: dict[str, list[str]] = field(default_factory=dict)
    #: Accounts that are named after a bank, a person or a project, with that name.
    called: dict[str, str] = field(default_factory=dict)
    #: Accounts for one particular thing, which no category has, with its names in every language.
    synonyms: dict[str, list[str]] = field(default_factory=dict)


class _Drafter:
    def __init__(self, vocabulary: Vocabulary, language: str) -> None:
        self.vocabulary, self.random, self.language = vocabulary, vocabulary.random, language
        renamed = self.random.random() < 0.5
        self.chart = Chart(
            dict(zip(ROOTS, names()["roots"][language if renamed else "en"], strict=True))
        )
        self.detail = self.random.uniform(0.45, 0.95)
        self.flatness = self.random.choice([0.05, 0.3, 0.9])

    def node(self, parent: str, concept: str) -> str:
        name = self.vocabulary.in_language("account", concepts()[concept].accounts, self.language)
        account = f"{parent}:{component(name)}"
        self.chart.concept_of.setdefault(account, concept)
        return account

    def book(self, concept: str, account: str) -> None:
        self.chart.booked_in.setdefault(concept, []).append(account)

    def fold_into(self, concept: str, account: str) -> None:
        if children(concept) and self.random.random() < 0.2:
            self.book(self.random.choice(children(concept)), account)
            return
        self.book(concept, account)
        for child in children(concept):
            if self.random.random() < 0.5:
                self.fold_into(child, account)

    def nodes_of(self, concept: str) -> list[str]:
        return [account for account, own in self.chart.concept_of.items() if own == concept]

    def branch(self, parent: str, concept: str) -> None:
        # Health insurance is filed under Health as often as under Insurance.
        elsewhere = [node for p in concepts()[concept].parents[-1:] for node in self.nodes_of(p)]
        if elsewhere and not elsewhere[0].startswith(parent + ":") and self.random.random() < 0.45:
            parent = elsewhere[0]
        below = children(concept)
        if not below or self.random.random() > self.detail:
            self.fold_into(concept, self.node(parent, concept))
            return
        own = parent if self.random.random() < self.flatness else self.node(parent, concept)
        for child in self.random.sample(below, self.random.randint(1, min(len(below), 5))):
            self.branch(own, child)
        # Owners file strangers under a parent too: Holidays:Meals, Car:Fines.
        if own != parent and self.random.random() < 0.3:
            root = concepts()[concept].root
            stranger = self.random.choice(
                [c.id for c in concepts().values() if c.root == root and not children(c.id)]
            )
            if stranger not in self.chart.booked_in:
                self.book(stranger, self.node(own, stranger))

    def flows(self, root: str, families: list[str]) -> None:
        top = self.chart.roots[root]
        groupings = [f"{top}:{component(g)}" for g in self.random.sample(names()["groupings"], 2)]
        grouped = self.random.random() < 0.35
        for family in families:
            repeats = 2 if grouped and self.random.random() < 0.2 else 1
            for parent in self.random.sample(groupings, repeats) if grouped else [top]:
                self.branch(parent, family)
        for name in self.random.sample(names()["projects"] + names()["absent"]["en"][:60], 2):
            self.named(top, name, None)

    def particulars(self) -> None:
        """Real charts have accounts for whatever their owner does a lot of: Flour, Firewood."""
        top = self.chart.roots["expenses"]
        parents = sorted({a.rpartition(":")[0] for a in self.chart.concept_of if a.startswith(top)})
        for _, said in self.random.sample(things(), 6):
            name = said[{"de": -5, "fr": -4, "es": -3}.get(self.language, 0)]
            self.chart.synonyms[self.named(self.random.choice(parents), name, None)] = said

    def named(self, parent: str, name: str, concept: str | None) -> str:
        account = f"{parent}:{component(name)}"
        self.chart.concept_of[account] = concept
        self.chart.called[account] = name.replace("-", " ")
        return account

    def holding(self, root: str, concept: str) -> None:
        top = self.chart.roots[root]
        owners = concepts()[concept].merchants or names()["firms"]
        if concept.startswith(("receivable", "payable")):
            parent = self.node(top, concept)
            for name in self.random.sample(names()["people"] + names()["firms"], 3):
                self.book(concept, self.named(parent, name, concept))
            return
        bank, style = self.vocabulary.text("merchant", owners), self.random.random()
        if style < 0.3:
            account = self.node(top, concept)
        elif style < 0.65:
            account = self.node(self.named(top, bank, None), concept)
        elif style < 0.9:
            account = self.named(self.node(top, concept), bank, concept)
        else:
            account = self.named(top, bank, concept)
        self.book(concept, account)


def draft_chart(vocabulary: Vocabulary, language: str) -> Chart:
    """Draws a chart of accounts in this language."""
    drafter, random = _Drafter(vocabulary, language), vocabulary.random
    business = random.choice([0.05, 0.05, 0.35, 0.6])

    def wanted(family: str) -> bool:
        chance = business if family in _BUSINESS else 0.75 if family in _ANYONE else 0.65 - business
        return family in _ALWAYS or random.random() < chance

    for root in ("expenses", "income", "assets", "liabilities"):
        every = [c.id for c in concepts().values() if c.root == root and not c.id.count(".")]
        families = [family for family in every if wanted(family)] or every[:1]
        random.shuffle(families)
        if root in ("expenses", "income"):
            drafter.flows(root, families)
            continue
        for family in families:
            leaves = [c for c in concepts() if f"{c}.".startswith(f"{family}.") and not children(c)]
            picked = random.sample(leaves, random.randint(1, len(leaves)))
            for concept in sorted(
                {*picked, *(["money.bank.checking"] if family == "money" else [])}
            ):
                drafter.holding(root, concept)
    drafter.particulars()
    return drafter.chart
