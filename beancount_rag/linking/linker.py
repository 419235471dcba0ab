"""Links the phrases of a question to the ledger, searching only where the gate says to."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from beancount_rag.linking.chooser import Setting, chosen, legs_of
from beancount_rag.linking.link import NO_TOPIC, Link, Phrase, nothing
from beancount_rag.linking.options import name_links
from beancount_rag.linking.phrases import split_at_name
from beancount_rag.linking.taught import Taught
from beancount_rag.linking.term_index import TermIndex
from beancount_rag.reading.words import content_terms, readable
from beancount_rag.retrieval.gate import gate_features
from beancount_rag.retrieval.relevance import text_links
from beancount_rag.settings import Settings
from beancount_rag.snapshot import Snapshot
from router.query import Condition, Key

#: Readings kept per phrase and per role.
BEAM = 4
#: What is left of a reading's score when its parts never occur together, or were cut apart here.
NEVER_TOGETHER, CUT_APART = 0.25, 0.8


def _best(links: Iterable[Link]) -> list[Link]:
    distinct: dict[tuple[Condition, ...], Link] = {}
    for link in sorted(links, key=lambda link: -link.score):
        distinct.setdefault(link.conditions, link)
    return list(distinct.values())[:BEAM]


def _merged(parts: Sequence[Link], conditions: Iterable[Condition]) -> Link:
    weakest = min(parts, key=lambda link: link.score)
    relevance = {entry: score for link in parts for entry, score in link.relevance.items()}
    score = math.prod(link.score for link in parts)
    return replace(weakest, conditions=tuple(conditions), score=score, relevance=relevance)


@dataclass
class Linker:
    """Serves one question."""

    snapshot: Snapshot
    taught: Taught
    settings: Settings
    #: The gate's highest probability over the question's phrases, and whether it ever said yes.
    gate: float = 0.0
    retrieved: bool = False
    _phrases: dict[str, Phrase] = field(default_factory=dict)
    _named: dict[str, list[Link]] = field(default_factory=dict)

    def learn(self, groups: Iterable[list[str]]) -> None:
        """Embeds every phrase that may be needed in one pass of the encoder."""
        texts = []
        for parts in groups:
            texts += [" ".join(parts), *parts, *(split_at_name(parts[0], self.snapshot.names) or ())]
        new = sorted(set(texts) - self._phrases.keys())
        if new:
            models = self.snapshot.models
            meanings = models.linker.meanings(models.embed([readable(text) for text in new]))
            self._phrases |= {text: Phrase(text, meanings[row]) for row, text in enumerate(new)}

    def phrase(self, text: str) -> Phrase:
        if text not in self._phrases:
            self.learn([[text]])
        return self._phrases[text]

    def _taught(self, text: str) -> Link | None:
        alias = self.taught.alias(text)
        if alias is None:
            return None
        books = self.snapshot.books
        names = books.with_children(alias.names) if alias.source == "accounts" else alias.names
        condition = Condition(alias.source, frozenset[Key](names), words=text)
        return Link((condition,), "name" if alias.source == "accounts" else alias.source, 1, 1, 1)

    def options(self, text: str, *, retrieve: bool) -> list[Link]:
        phrase, snapshot = self.phrase(text), self.snapshot
        if text not in self._named:
            self._named[text] = name_links(phrase, snapshot)
        correct = self.settings.correct_retrieval
        found = text_links(phrase, snapshot.index, snapshot.models, correct=correct) if retrieve else []
        return [*self._named[text], *found, nothing(text)]

    def _links(self, text: str, setting: Setting, *, retrieve: bool) -> list[Link]:
        if taught := self._taught(text):
            return [taught]
        options = self.options(text, retrieve=retrieve)
        links = chosen(options, self.phrase(text), setting, self.snapshot, retrieved=retrieve)
        # Generic words that the tagger took for a topic restrict nothing.
        if not content_terms(text) and (links[0].is_nothing or links[0].way == "text" or links[0].score < 0.5):
            return [NO_TOPIC]
        return links

    def _all_of(self, parts: Sequence[str], setting: Setting, *, retrieve: bool) -> list[Link]:
        options = []
        for part in parts:
            links = self._links(part, setting, retrieve=False)
            if retrieve and (links[0].is_nothing or links[0].score < 0.8):
                links = self._links(part, setting, retrieve=True)
            options.append(links[:3])
        joint = [_merged(links, (c for k in links for c in k.conditions)) for links in product(*options)]

        def occurs(link: Link) -> bool:
            alone = (replace(link, conditions=(condition,)) for condition in link.conditions)
            entries = [{leg.transaction_id for leg in legs_of(one, self.snapshot.books)} for one in alone]
            return link.is_nothing or not entries or bool(set.intersection(*entries))

        return [k if occurs(k) else replace(k, score=k.score * NEVER_TOGETHER) for k in _best(joint)]

    def readings(self, parts: list[str], setting: Setting, *, retrieve: bool) -> list[Link]:
        """A group of phrases read as one, and as several that must all hold."""
        whole = self._links(" ".join(parts), setting, retrieve=retrieve)
        cut = None
        if len(parts) == 1 and not (whole[0].cover > 0.84 and whole[0].score > 0.5):
            cut = split_at_name(parts[0], self.snapshot.names)
        if len(parts) == 1 and not cut:
            return _best(whole)
        apart = self._all_of(cut or parts, setting, retrieve=retrieve)
        if cut:
            apart = [replace(link, score=link.score * CUT_APART) for link in apart]
        # Read as one, several phrases must all have been found, or one of them was dropped.
        accounted = max((link.score for link in apart if not link.is_nothing), default=0)
        whole = [
            link if link.cover > 0.84 else replace(link, score=link.score * (1 - 0.9 * accounted))
            for link in whole
            if cut or link.cover > 0.84 or link.way in ("text", "nothing")
        ]
        return _best(whole + apart)

    def _group(self, parts: list[str], setting: Setting) -> list[Link]:
        named = self.readings(parts, setting, retrieve=False)
        if self._taught(" ".join(parts)) or named == [NO_TOPIC]:
            return named
        features = gate_features(named, self.phrase(" ".join(parts)), setting, self.snapshot)
        chance = float(self.snapshot.models.scorer("gate").yes(features)[0])
        self.gate = max(self.gate, chance)
        if chance < self.settings.gate_threshold or self.settings.gate_threshold == 1:
            return named
        self.retrieved = True
        return self.readings(parts, setting, retrieve=True)

    def any_of(self, links: Sequence[Link]) -> Link:
        found = [link for link in links if link.conditions and not link.is_nothing] or links[:1]
        conditions = [condition for link in found for condition in link.conditions]
        words = " or ".join(condition.words for condition in conditions)
        if len(found) == 1:
            merged = found[0].conditions
        elif len(conditions) == len(found) and len({c.source for c in conditions}) == 1:
            keys = frozenset[Key]().union(*(condition.keys for condition in conditions))
            merged = (Condition(conditions[0].source, keys, words=words),)
        else:
            legs = (leg.id for link in found for leg in legs_of(link, self.snapshot.books))
            merged = (Condition("postings", frozenset[Key](legs), words=words),)
        absent = [c.words for link in links if link.is_nothing for c in link.conditions if not c.keys]
        return replace(_merged(links, merged), absent=tuple(absent))

    def link(self, groups: list[list[str]], setting: Setting) -> list[Link]:
        """The best readings of all that a role says."""
        if not groups:
            return [NO_TOPIC]
        options = [self._group(parts, setting) for parts in groups]
        if len(options) == 1:
            return options[0]
        joint = sorted(product(*(o[:2] for o in options)), key=lambda ks: -math.prod(k.score for k in ks))
        return _best(self.any_of(links) for links in joint[:BEAM])

    def field(self, text: str, kind: str) -> tuple[str | None, float]:
        """The metadata key or event type that some words name, and how sure that is."""
        names = self.snapshot.names
        known = names.event_types if kind == "events" else names.fields
        if not known or not text:
            return None, 1.0 if kind == "events" else 0.0
        phrase = self.phrase(text)
        alike = self.snapshot.meanings["events" if kind == "events" else "fields"].plain @ phrase.meaning.plain
        spelt = TermIndex(known).cover(content_terms(text) or phrase.terms)
        scores = np.maximum(np.maximum(spelt.phrase, spelt.text), alike)
        only_one = kind == "events" and len(known) == 1
        return known[int((scores + alike).argmax())], 1.0 if only_one else float(scores.max())
