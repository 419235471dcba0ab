"""Links the phrases of a question to the ledger, searching only where the gate says to."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from beancount_rag.ask.link.chooser import PhraseContext, chosen, legs_of
from beancount_rag.ask.link.filters import with_filters
from beancount_rag.ask.link.gate import gate_features
from beancount_rag.ask.link.link import NO_TOPIC, Link, nothing
from beancount_rag.ask.link.options import name_links
from beancount_rag.ask.link.phrases import Group, split_at_name
from beancount_rag.ask.link.relevance import Retrieved
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.history.taught import Taught
from beancount_rag.index.phrase import Phrase
from beancount_rag.index.term_index import TermIndex
from beancount_rag.query import tree
from beancount_rag.query.context import Context, Hits
from beancount_rag.settings import Settings
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.words import content_terms, readable
from router.query import Condition, Key

#: Readings kept per phrase and per role.
BEAM = 4
#: What is left of a reading's score when its parts never occur together, or were cut apart here.
NEVER_TOGETHER, CUT_APART = 0.2, 0.9
#: Beside a phrase that is in the ledger, the chance that one that is not restricts nothing.
IDLE = 0.3


def _best(links: Iterable[Link]) -> list[Link]:
    distinct: dict[tuple[Condition, ...], Link] = {}
    for link in sorted(links, key=lambda link: -link.score):
        distinct.setdefault(link.conditions, link)
    return list(distinct.values())[:BEAM]


def _likeliest(options: Sequence[Sequence[Link]]) -> list[tuple[Link, ...]]:
    """The best ways to take one link from each, by beam search."""
    ways: list[tuple[Link, ...]] = [()]
    for links in options:
        longer = [(*way, link) for way in ways for link in links]
        ways = sorted(longer, key=lambda way: -math.prod(link.score for link in way))[: 4 * BEAM]
    return ways


def _merged(parts: Sequence[Link], conditions: Iterable[Condition]) -> Link:
    weakest = min(parts, key=lambda link: link.score)
    filters = tuple(dict.fromkeys(own for link in parts for own in link.filters))
    score = math.prod(link.score for link in parts)
    passed_over = tuple(words for link in parts for words in link.passed_over)
    distinct = tuple(dict.fromkeys(conditions))
    return replace(
        weakest, conditions=distinct, score=score, filters=filters, passed_over=passed_over
    )


def _either(links: Sequence[Link]) -> tree.Expression:
    """Names of one kind make one list."""
    each = [tree.all_of(link.filters) for link in links]
    for column in ("account", "payee", "tag", "link", "commodity"):
        names = [tree.names_in(one, column) for one in each]
        if all(names) and not any(getattr(one, "operator", "") == "is" for one in each):
            return tree.named(column, sorted({name for own in names for name in own or ()}))
    return tree.any_of(each)


@dataclass
class Linker:
    """Links one question's phrases to the ledger, and remembers what it has looked up."""

    snapshot: Snapshot
    taught: Taught = field(default_factory=Taught)
    settings: Settings = field(default_factory=Settings)
    #: The gate's highest probability over the question's phrases, and whether it ever said yes.
    gate: float = 0.0
    retrieved: bool = False
    _phrases: dict[str, Phrase] = field(default_factory=dict)
    _named: dict[str, list[Link]] = field(default_factory=dict)
    _found: dict[str, Retrieved] = field(default_factory=dict)

    @property
    def searched_by_words(self) -> bool:
        """Whether it had to search while the index was unfinished."""
        return self.retrieved and not self.snapshot.is_indexed

    def context(self, today: date) -> Context:
        """What queries run against, with this linker to search for their `mentions`."""
        snapshot, roles = self.snapshot, self.snapshot.accounts.roles(self.taught.roles)
        return Context(snapshot.books, snapshot.mirror, today, roles, self.search)

    def embed(self, texts: Iterable[str]) -> None:
        """Embeds these phrases in one pass of the encoder."""
        new = sorted(set(texts) - self._phrases.keys())
        if new:
            models = self.snapshot.models
            meanings = models.linker.meanings(models.embed([readable(text) for text in new]))
            self._phrases |= {text: Phrase(text, meanings[row]) for row, text in enumerate(new)}

    def phrase(self, text: str) -> Phrase:
        """The text with its embedding."""
        if text not in self._phrases:
            self.embed([text])
        return self._phrases[text]

    def _taught(self, text: str) -> Link | None:
        alias = self.taught.alias(text)
        if alias is None:
            return None
        books = self.snapshot.books
        names = books.with_children(alias.names) if alias.source == "accounts" else alias.names
        condition = Condition(alias.source, frozenset[Key](names), words=text)
        way = "name" if alias.source == "accounts" else alias.source
        return with_filters(Link((condition,), way, 1, 1, 1), books)

    def _retrieved(self, text: str) -> Retrieved:
        if text not in self._found:
            index, models = self.snapshot.index, self.snapshot.models
            correct = self.settings.correct_retrieval
            self._found[text] = Retrieved(self.phrase(text), index, models, correct=correct)
        return self._found[text]

    def search(self, mentions: tree.Mentions) -> Hits:
        """The entries that a query's `mentions` stands for."""
        self.retrieved = True
        return self._retrieved(mentions.words).hits(mentions.strictness)

    def is_guess(self, text: str) -> bool:
        """Whether a search finds entries, though none has these words or their synonyms."""
        return self._retrieved(text).is_guess

    def options(self, text: str, *, retrieve: bool) -> list[Link]:
        """Every link that a phrase may have, unscored."""
        if text not in self._named:
            self._named[text] = name_links(self.phrase(text), self.snapshot)
        found = self._retrieved(text).links() if retrieve else ()
        return [*self._named[text], *found, nothing(text)]

    def _links(self, text: str, context: PhraseContext, *, retrieve: bool) -> list[Link]:
        if taught := self._taught(text):
            return [taught]
        options = self.options(text, retrieve=retrieve)
        links = chosen(options, self.phrase(text), context, self.snapshot, retrieved=retrieve)
        # Generic words that were taken for a topic restrict nothing, unless they are a name here.
        narrations = self.snapshot.index.passages.narrations.names
        named = (text in narration and text in narration.split()[1:] for narration in narrations)
        if content_terms(text) or (text.istitle() and any(named)):
            return links
        return (
            links
            if links[0].way not in ("nothing", "text") and links[0].score >= 0.5
            else [NO_TOPIC]
        )

    def _part(
        self, text: str, sureness: float, context: PhraseContext, *, retrieve: bool
    ) -> list[Link]:
        """One of several phrases, which may turn out to restrict nothing."""
        links = self._links(text, context, retrieve=False)
        if retrieve and (links[0].is_nothing or links[0].score < 0.8):
            links = self._links(text, context, retrieve=True)
        found = [link for link in links if not link.is_nothing][:3]
        # A business that is not in the ledger is never beside the point.
        is_name = self.phrase(text).features()["merchant"]
        idle = max(
            1 - sureness, IDLE * (1 - is_name) * (1 - max((k.score for k in found), default=0))
        )
        absent = [
            replace(k, score=k.score * sureness * max(IDLE, is_name)) for k in links if k.is_nothing
        ]
        return [*found, *absent, replace(NO_TOPIC, score=idle, passed_over=(text,))]

    def _occurs(self, link: Link) -> bool:
        alone = (replace(link, conditions=(condition,)) for condition in link.conditions)
        if link.is_nothing or len(link.conditions) < 2:
            return True
        entries = [legs_of(one, self.snapshot.books).transaction_mask for one in alone]
        return bool(np.logical_and.reduce(entries).any())

    def _all_of(self, options: Sequence[list[Link]]) -> list[Link]:
        joint = [
            _merged(links, (c for k in links for c in k.conditions))
            for links in _likeliest(options)
        ]
        likeliest = sorted(
            (link for link in joint if link.conditions), key=lambda link: -link.score
        )
        return _best(
            link if self._occurs(link) else replace(link, score=link.score * NEVER_TOGETHER)
            for link in likeliest[: 3 * BEAM]
        )

    def _cut(self, text: str, context: PhraseContext, *, retrieve: bool) -> list[Link]:
        """A phrase read as a payee, tag or commodity, and something more."""
        cut = split_at_name(text, self.snapshot.names)
        if cut is None:
            return []
        named = [
            k
            for k in self._links(cut[0], context, retrieve=False)
            if k.way in ("payees", "tags", "commodities")
        ]
        rest = [k for k in self._part(cut[1], 1, context, retrieve=retrieve) if not k.is_nothing]
        return [replace(link, score=link.score * CUT_APART) for link in self._all_of([named, rest])]

    def readings(self, group: Group, context: PhraseContext, *, retrieve: bool) -> list[Link]:
        """A group of phrases read as one, and as several that must all hold."""
        whole = self._links(group.whole, context, retrieve=retrieve)
        if len(group.parts) > 1:
            pairs = list(zip(group.parts, group.sureness, strict=True))
            apart = self._all_of([self._part(*pair, context, retrieve=retrieve) for pair in pairs])
        elif whole[0].cover < TYPO or whole[0].score < 0.5:
            apart = self._cut(group.whole, context, retrieve=retrieve)
        else:
            apart = []
        # Read as one, a link may have passed over what a reading in parts accounts for.
        fuller = max((k.score for k in apart if len(k.conditions) > 1), default=0)
        whole = [
            k if k.cover >= TYPO or k.is_nothing else replace(k, score=k.score * (1 - 0.8 * fuller))
            for k in whole
        ]
        if max(group.sureness) < 0.7 and whole[0].conditions:
            whole.append(
                replace(NO_TOPIC, score=1 - max(group.sureness), passed_over=(group.whole,))
            )
        return _best(whole + apart)

    def _group(self, group: Group, context: PhraseContext) -> list[Link]:
        named = self.readings(group, context, retrieve=False)
        if self._taught(group.whole) or named == [NO_TOPIC]:
            return named
        features = gate_features(named, self.phrase(group.whole), context, self.snapshot)
        chance = float(self.snapshot.models.scorer("gate").yes(features)[0])
        self.gate = max(self.gate, chance)
        if chance < self.settings.gate_threshold or self.settings.gate_threshold == 1:
            return named
        self.retrieved = True
        return self.readings(group, context, retrieve=True)

    def any_of(self, links: Sequence[Link]) -> Link:
        """One link that selects whatever any of these does."""
        found = [link for link in links if link.conditions and not link.is_nothing] or links[:1]
        conditions = [condition for link in found for condition in link.conditions]
        words = " or ".join(condition.words for condition in conditions)
        if len(found) == 1:
            merged = found[0].conditions
        elif len(conditions) == len(found) and len({c.source for c in conditions}) == 1:
            keys = frozenset[Key]().union(*(condition.keys for condition in conditions))
            merged = (Condition(conditions[0].source, keys, words=words),)
        else:
            legs = (i for link in found for i in legs_of(link, self.snapshot.books).ids.tolist())
            merged = (Condition("postings", frozenset[Key](legs), words=words),)
        absent = [
            c.words for link in links if link.is_nothing for c in link.conditions if not c.keys
        ]
        filters = found[0].filters if len(found) == 1 else (_either(found),)
        return replace(_merged(links, merged), absent=tuple(absent), filters=filters)

    def link(self, groups: list[Group], context: PhraseContext) -> list[Link]:
        """The best readings of all that a role says."""
        if not groups:
            return [NO_TOPIC]
        options = [self._group(group, context) for group in groups]
        links = _best(map(self.any_of, _likeliest(options)[:BEAM])) if options[1:] else options[0]
        return [self._as_one(link) for link in links] if context.role == "not" else links

    def _as_one(self, link: Link) -> Link:
        """Leaving out "taxis in Rome" leaves out neither all taxis nor all of Rome."""
        if len(link.conditions) < 2:
            return link
        ids = frozenset[Key](legs_of(link, self.snapshot.books).ids.tolist())
        words = " ".join(condition.words for condition in link.conditions)
        conditions = (Condition("postings", ids, words=words),)
        return replace(link, conditions=conditions, filters=(tree.all_of(link.filters),))

    def field(self, text: str, kind: str) -> tuple[str | None, float]:
        """The metadata key or event type that some words name, and how sure that is."""
        names = self.snapshot.names
        known = names.event_types if kind == "events" else names.fields
        if not known or not text:
            return None, 1.0 if kind == "events" else 0.0
        phrase = self.phrase(text)
        alike = (
            self.snapshot.meanings["events" if kind == "events" else "fields"].plain
            @ phrase.meaning.plain
        )
        spelt = TermIndex(known).cover(content_terms(text) or phrase.terms)
        scores = np.maximum(np.maximum(spelt.phrase, spelt.text), alike)
        only_one = kind == "events" and len(known) == 1
        return known[int((scores + alike).argmax())], 1.0 if only_one else float(scores.max())
