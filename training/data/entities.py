"""Fills a pattern's slots with words about one ledger, and says what those words truly mean."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from beancount.core.account import leaf, parents

from beancount_rag.text.words import content_terms, readable
from router.query import Condition, Key
from training.corpus.concepts import concepts, lineage, near_synonyms
from training.data.ledgers import Fact, World, mentions
from training.data.vocabulary import Vocabulary, names

#: How often a slot is filled with something that the ledger does not have.
ABSENT = 0.1
_ROOT_OF_SLOT = {
    **dict.fromkeys(("expense", "payee", "tag", "place"), "expenses"),
    **dict.fromkeys(("income", "payer"), "income"),
    "asset": "assets",
    "debt": "liabilities",
}


@dataclass(frozen=True)
class Entity:
    text: str
    truth: Condition


def _entity(text: str, source: str, keys: Iterable[Key]) -> Entity:
    chosen = frozenset(keys)
    return Entity(text, Condition(source if chosen else "transactions", chosen, words=text))


def concept_entity(text: str, concept: str, world: World) -> Entity:
    """Its own accounts where the ledger has any, else its entries within a broader account."""
    concept_of, books = world.chart.concept_of, world.books
    inside = [node for node, own in concept_of.items() if own and concept in lineage(own)]
    if any(concept_of[node] == concept for node in inside):
        inside = [node for node in inside if f"{concept_of[node]}.".startswith(f"{concept}.")]
    if accounts := books.with_children(inside):
        return _entity(text, "accounts", accounts)
    found = [i for i, f in enumerate(world.facts) if f.concept and concept in lineage(f.concept)]
    # A broader account that holds nothing else, or one named by a near-synonym, serves as well.
    holding = {world.facts[i].account for i in found}
    if found and len(found) == sum(fact.account in holding for fact in world.facts):
        return _entity(text, "accounts", holding)
    near = [node for node, own in concept_of.items() if own in near_synonyms(concept)]
    if not found and (accounts := books.with_children(near)):
        return _entity(text, "accounts", accounts)
    return _entity(text, "transactions", found)


@dataclass
class Entities:
    world: World
    vocabulary: Vocabulary
    language: str

    def _language(self) -> str:
        """People mix the ledger's language into their questions."""
        return self.language if self.vocabulary.random.random() < 0.88 else self.world.language

    def _where(self, text: str, test: Callable[[Fact], bool]) -> Entity:
        return _entity(text, "transactions", (i for i, f in enumerate(self.world.facts) if test(f)))

    def seed(self, slots: set[str], scope: str) -> Fact:
        """A transaction that suits all the slots, so that they describe something that happened."""
        world = self.world
        roots = {_ROOT_OF_SLOT[slot] for slot in slots if slot in _ROOT_OF_SLOT} - {
            "assets",
            "liabilities",
        }
        roots = roots or {"income" if scope in ("income", "receivable") else "expenses"}
        tests: list[Callable[[Fact], object]] = [lambda f: world.books.root(f.account) in roots]
        if slots & {"tag", "place"}:
            tests.append(lambda fact: fact.tag)
        if "item" in slots:
            tests.append(lambda fact: fact.item or fact.companion)
        if "ref" in slots:
            tests.append(lambda fact: fact.link or "project" in fact.metadata)
        if "person" in slots or scope in ("receivable", "debts"):
            tests.append(lambda fact: fact.link)
        facts = world.facts
        for test in tests:
            facts = [fact for fact in facts if test(fact)] or facts
        return self.vocabulary.random.choice(facts)

    def category(self, concept: str) -> Entity:
        phrase = self.vocabulary.in_language(
            "phrase", concepts()[concept].phrases, self._language()
        )
        return concept_entity(phrase, concept, self.world)

    def account(self, account: str, concept: str | None) -> Entity:
        """By everyday words, by its own name or a parent's, or by its path."""
        world, random = self.world, self.vocabulary.random
        chart, style = world.chart, random.random()
        if account in chart.synonyms and style < 0.8:
            return _entity(random.choice(chart.synonyms[account]), "accounts", [account])
        nodes = [node for node in parents(account) if node in chart.concept_of]
        proper = [node for node in nodes if node in chart.called]
        if concept and style < (0.35 if proper else 0.62):
            related = [*sorted(lineage(concept)), *near_synonyms(concept)[:1]]
            return self.category(random.choice([concept] * 5 + related))
        node = random.choice(proper or nodes[:1] * 3 + nodes)
        own, under = chart.concept_of[node], world.books.with_children([node])
        if style > 0.97:
            return _entity(node, "accounts", under)
        if (
            proper
            and concept
            and style < 0.55
            and not concept.startswith(("receivable", "payable"))
        ):
            kind = self.vocabulary.text("phrase", concepts()[concept].phrases[self.language][:5])
            return _entity(
                f"{chart.called[node]} {kind}", "accounts", world.books.with_children([account])
            )
        if proper and concept and style > 0.75 and node != account:
            text = f"{chart.called[node]} {readable(leaf(account) or '')}"
            return _entity(text, "accounts", world.books.with_children([account]))
        if style > 0.88 and node.count(":") > 1:
            return _entity(readable(" ".join(node.split(":")[-2:])), "accounts", under)
        text = chart.called.get(node) or readable(leaf(node) or "")
        twins = [
            other
            for other, theirs in chart.concept_of.items()
            if world.books.root(other) == world.books.root(node)
            and mentions(leaf(other) or "", text)
            and (not own or node in chart.called or (theirs and own in lineage(theirs)))
        ]
        return _entity(text, "accounts", world.books.with_children([node, *twins]))

    def merchant(self, name: str, sells: str | None = None) -> Entity:
        """Sometimes with a word for what it sells, which adds nothing: "Shell fuel"."""
        world, words = self.world, name.split()
        shortened = len(words) > 1 and len(words[0]) > 3 and self.vocabulary.random.random() < 0.25
        text = words[0] if shortened and content_terms(words[0]) else name
        ids = [i for i, f in enumerate(world.facts) if f.merchant and mentions(f.merchant, text)]
        if text == name and any(fact.merchant == name for fact in world.facts):
            ids = [i for i in ids if world.facts[i].merchant == name]
        if (
            sells
            and all(world.facts[i].concept == sells for i in ids)
            and self.vocabulary.random.random() < 0.1
        ):
            text += " " + min((self.category(sells).text for _ in range(3)), key=len)
        if world.has_payees:
            return _entity(text, "payees", (world.books.transactions[i].payee or "" for i in ids))
        return _entity(text, "transactions", ids)

    def item(self, fact: Fact) -> Entity:
        if fact.item is None:
            return self._where(
                fact.companion or "nobody", lambda f: f.companion == (fact.companion or "")
            )
        return self._referring_to(fact.item)

    def _referring_to(self, item: dict[str, list[str]]) -> Entity:
        random = self.vocabulary.random
        narration, *references = item.get(self._language(), item["en"])
        text = random.choice(references or [narration])
        if random.random() < 0.2:
            text = narration.split(",")[0].lower()
        # Whatever literally says the same thing is the same thing to the one who asks.
        wanted = set(content_terms(text))
        return self._where(
            text,
            lambda f: f.item is item or bool(wanted and wanted <= set(content_terms(f.narration))),
        )

    def absent(self, slot: str) -> Entity:
        """Usually something that is not there. If it is after all, the truth says so."""
        random = self.vocabulary.random
        root = _ROOT_OF_SLOT.get(slot, "expenses")
        concept = random.choice([c for c in concepts().values() if c.root == root and c.items])
        if slot in ("payee", "payer", "person"):
            known = concept.merchants if slot != "person" else []
            return self.merchant(self.vocabulary.text("merchant", known or names()["people"]))
        if slot == "place":
            place = random.choice(names()["places"])
            return _entity(
                place[self.language], "tags", (t for t, p in self.world.tags.items() if p == place)
            )
        if slot == "commodity":
            return self.commodity(random.choice(names()["commodities"]))
        if slot in ("expense", "item") and random.random() < 0.3:
            text = random.choice(names()["absent"][self.language])
            called = (a for a, name in self.world.chart.called.items() if mentions(name, text))
            return _entity(text, "accounts", self.world.books.with_children(called))
        if slot == "item":
            return self._referring_to(self.vocabulary.item(concept, self.language))
        return self.category(concept.id)

    def commodity(self, commodity: dict[str, str]) -> Entity:
        ticker = commodity["ticker"]
        text = self.vocabulary.random.choice(
            [ticker, ticker, ticker, *commodity["words"][:2] * 2, *commodity["words"]]
        )
        return _entity(text, "commodities", [ticker] if commodity in self.world.commodities else [])

    def _reference(self, fact: Fact) -> Entity:
        random = self.vocabulary.random
        if fact.link:
            text = random.choice([f"^{fact.link}", fact.link, fact.link.removeprefix("inv-")])
            return _entity(text, "links", [fact.link])
        project = fact.metadata.get("project", "unfiled").strip('"')
        text = random.choice([project, project.replace("-", " "), f"project {project}"])
        return _entity(
            text, "metadata", [f"project: {project}"] if "project" in fact.metadata else []
        )

    def _holding(self, slot: str, role: str, fact: Fact) -> Entity:
        world = self.world
        root = _ROOT_OF_SLOT[slot]
        owned = [
            (account, concept)
            for concept, accounts in world.chart.booked_in.items()
            for account in accounts
            if concepts()[concept].root == root
            and not concept.startswith(("receivable", "payable"))
        ]
        usual = [pair for pair in owned if pair[1].startswith(("money", "credit-card"))]
        paying = [pair for pair in usual if pair[0] == fact.other]
        return self.account(
            *self.vocabulary.random.choice(paying or usual if role == "from" else owned + usual)
        )

    def fill(self, slot: str, role: str, fact: Fact, *, held: bool) -> Entity:
        world, random = self.world, self.vocabulary.random
        if (
            role == "topic"
            and slot not in ("tag", "ref")
            and random.random() < ABSENT * (1 + (slot == "item"))
        ):
            return self.absent(slot)
        if slot in ("asset", "debt"):
            return self._holding(slot, role, fact)
        if slot in ("expense", "income"):
            return self.account(fact.account, fact.concept)
        if slot in ("payee", "payer", "person"):
            if held and fact.link:
                name = world.chart.called[fact.other]
                return _entity(random.choice([name, name.split()[0]]), "accounts", [fact.other])
            return self.merchant(fact.merchant or "Nobody", fact.concept)
        if slot in ("tag", "place"):
            tag = fact.tag or next(iter(world.tags))
            words = world.tags[tag]
            text = (
                random.choice([f"#{tag}", f"#{tag}", tag])
                if slot == "tag"
                else words.get(self._language(), words["en"])
            )
            return _entity(text, "tags", [tag])
        if slot == "commodity":
            return self.commodity(random.choice(world.commodities))
        return self._reference(fact) if slot == "ref" else self.item(fact)
