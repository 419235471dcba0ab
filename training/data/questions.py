"""Questions: a pattern, filled in for one ledger and roughened as people's typing is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from random import Random

from beancount_rag.ask.link.routes import route_of
from beancount_rag.models.labels import HELD_KINDS
from beancount_rag.models.question import Question
from beancount_rag.text.normalise import normalise
from router.paths import Route
from router.query import Condition
from training.corpus.patterns import CHOICE, MARK, VALUE_SLOTS, Pattern, Piece, patterns
from training.data.entities import Entities, concept_entity
from training.data.ledgers import Fact, Ledger, World
from training.data.vocabulary import Vocabulary, is_held_out, names

_LEADING = frozenset(
    [
        "the",
        "a",
        "an",
        "my",
        "our",
        "in",
        "at",
        "on",
        "to",
        "der",
        "die",
        "das",
        "den",
        "dem",
        "le",
        "la",
        "les",
        "un",
        "une",
        "el",
        "los",
        "las",
    ]
)
_DETERMINED = re.compile(r"\b(?:on|for|of|about|from|than|except|excluding|without|was|were|is) $")
_LEFT_OUT = {"when": 0.35, "asof": 0.55}


@dataclass(frozen=True)
class Sample:
    text: str
    pattern: Pattern
    world: Ledger
    pieces: list[Piece]

    def roles(self, question: Question) -> list[str]:
        """Each word's true role. A date is left out of the phrase that it stands in."""
        roles = []
        for word in question.words:
            inside = [p for p in self.pieces if p.start < word.end and word.start < p.end]
            role = inside[0].role if inside else "none"
            is_read = word.mention is not None and word.masked != word.text.lower()
            if is_read and not (role == "not" and inside[0].truth is None):
                role = "none"
            # Patterns differ on whether "the" is part of "the vet". Here it never is.
            is_first = role != "none" and word.start == inside[0].start and word.end < inside[0].end
            roles.append("none" if is_first and word.text.lower() in _LEADING else role)
        return roles

    def truths(self, role: str) -> tuple[Condition, ...]:
        return tuple(piece.truth for piece in self.pieces if piece.role == role and piece.truth)

    def fair_readings(self) -> Iterator[Sample]:
        """Itself, and itself with one piece read another way."""
        yield self
        for piece in self.pieces:
            for other in piece.others:
                pieces = [replace(p, truth=other) if p is piece else p for p in self.pieces]
                yield replace(self, pieces=pieces)

    @property
    def route(self) -> Route:
        labels = self.pattern.labels
        return route_of(
            labels["kind"], labels["group"], self.truths("topic") or self.truths("from")
        )


def typo(text: str, random: Random) -> str:
    words = list(re.finditer(r"[a-z]{5,}", text))
    if not words:
        return text
    word = random.choice(words)
    at = random.randrange(word.start() + 1, word.end() - 1)
    slips = [text[at + 1] + text[at], text[at + 1], text[at] * 2 + text[at + 1], "e" + text[at + 1]]
    return text[:at] + random.choice(slips) + text[at + 2 :]


def _roughened(text: str, random: Random, *, terse: bool) -> str:
    if terse:
        text = re.sub(r"\b(?:the|my|our|a|did|do|have|has|is|was|I|we)\b", "", text)
    if random.random() < 0.5:
        text = text.replace("?", "").replace("？", "").replace("؟", "")
    return typo(text, random) if random.random() < 0.05 else text


def _value(slot: str, language: str, random: Random) -> str:
    if random.random() < _LEFT_OUT.get(slot, 0):
        return ""
    if slot == "n":
        return str(random.choice([*names()["counts"][language], *range(2, 11), 3, 5, 10]))
    if slot in ("currency", "field"):
        listed = names()["currencies" if slot == "currency" else "fields"]
        usual = ["due", "warranty", "invoice", "project"] if slot == "field" else []
        return str(random.choice(listed[random.choice([*listed, *usual * 3])][language]))
    return str(random.choice(names()["dates"][language][slot]))


def fill(pattern: Pattern, world: World, vocabulary: Vocabulary) -> Sample:
    random, labels = vocabulary.random, pattern.labels
    template = CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), pattern.text)
    if random.random() < 0.15 and not template.endswith(("?", "？", "؟", ".", "。", "!")):
        template += "?"
    entities = Entities(world, vocabulary, pattern.language)
    marks = list(MARK.finditer(template))
    seeds: dict[tuple[str, int], Fact] = {}
    used: Counter[tuple[str, str]] = Counter()
    text, pieces, position, terse = "", [], 0, random.random() < 0.06
    for mark in marks:
        text += _roughened(template[position : mark.start()], random, terse=terse)
        position, slot, truth = mark.end(), mark["slot"], None
        role = mark["slot_role"] or mark["role"] or "topic"
        if slot is None:
            words = mark["words"]
            truth = concept_entity(words, mark["concept"], world).truth if mark["concept"] else None
        elif slot in VALUE_SLOTS.split() or slot == "field":
            words = _value(slot, pattern.language, random)
            role = slot if slot in ("n", "currency", "field") else mark["slot_role"] or "none"
        else:
            # A second {expense} is another one; an {expense} and a {payee} belong together.
            key = "topic" if role == "from" else role, used[role, slot]
            used[role, slot] += 1
            together = {
                m["slot"] for m in marks if m["slot"] and m["slot_role"] == mark["slot_role"]
            }
            seed = seeds.setdefault(key, entities.seed(together, labels["scope"]))
            held = labels["kind"] in HELD_KINDS or labels["scope"] in ("receivable", "debts")
            entity = entities.fill(slot, role, seed, held=held)
            words, truth = entity.text, entity.truth
            if pattern.language == "en" and _DETERMINED.search(text) and random.random() < 0.15:
                text += random.choice(["the ", "my ", "our "])
            words = typo(words, random) if random.random() < 0.05 else words
        if words := normalise(words):
            start = len(normalise(text + words)) - len(words)
            pieces.append(Piece(start, start + len(words), role, words, truth))
        text += words
    text += _roughened(template[position:], random, terse=terse)
    return Sample(normalise(text), pattern, world, pieces)


def split_patterns(*, held_out: bool) -> list[Pattern]:
    """A pattern is held out with all that its alternatives and fillings can become."""
    return [pattern for pattern in patterns() if is_held_out("pattern", pattern.text) == held_out]


def _weight(pattern: Pattern, kinds: Counter[str]) -> float:
    variety = 1 + len(CHOICE.findall(pattern.text)) / 3 + pattern.text.count("{") / 3
    return float(variety * kinds[pattern.labels["kind"]] ** -0.2)


def samples(
    chosen: Sequence[Pattern], worlds: Sequence[World], count: int, vocabulary: Vocabulary
) -> Iterator[Sample]:
    random, kinds = vocabulary.random, Counter(pattern.labels["kind"] for pattern in chosen)
    weights = list(accumulate(_weight(pattern, kinds) for pattern in chosen))
    while count:
        pattern = random.choices(chosen, cum_weights=weights)[0]
        # People mostly ask about what they have, so seek a ledger with the category spelt out.
        for world in random.sample(worlds, min(len(worlds), 6)):
            sample = fill(pattern, world, vocabulary)
            fits = "=" not in pattern.text or all(p.truth.keys for p in sample.pieces if p.truth)
            if fits:
                break
        if sample.text and (fits or random.random() < 0.15):
            count -= 1
            yield sample
