"""Links the phrases of a question to the ledger, searching only where the gate says to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from beancount_rag.ask.link import compounds
from beancount_rag.ask.link.chooser import chosen
from beancount_rag.ask.link.directives import event_link, text_link
from beancount_rag.ask.link.filters import with_filters
from beancount_rag.ask.link.gate import gate_features
from beancount_rag.ask.link.link import Link, nothing
from beancount_rag.ask.link.options import name_links
from beancount_rag.ask.link.place import Place
from beancount_rag.ask.link.relevance import Retrieved
from beancount_rag.ask.link.route_features import observe
from beancount_rag.ask.link.route_wording import Wording
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.history.taught import Taught
from beancount_rag.index.phrase import Phrase
from beancount_rag.index.term_index import NARROWER
from beancount_rag.query import tree
from beancount_rag.query.context import Context, Hits
from beancount_rag.query.sources import SOURCES
from beancount_rag.settings import Settings
from beancount_rag.text.thesaurus import names_a_firm
from beancount_rag.text.words import readable
from router.paths import LEGAL_ROUTES
from router.query import Condition, Key

#: The links that are kept of one phrase.
BEAM = 4
#: A phrase is not linked in a collection that the router gives a smaller chance.
_ROUTED = 0.004
#: If no link along the routes has this chance, every collection is tried.
_ASTRAY = 0.2
_SOURCES = sorted({route.source for route in LEGAL_ROUTES})


def _collections(source: str) -> tuple[str, ...] | None:
    """Those whose names can select from a source that does not stand on postings."""
    if source not in SOURCES or "tag" in SOURCES[source].fields:
        return None
    return ("commodities",) if source == "prices" else ("accounts",)


@dataclass
class Linker:
    """Links one question's phrases to the ledger, and remembers what it has looked up."""

    snapshot: Snapshot
    taught: Taught = field(default_factory=Taught)
    settings: Settings = field(default_factory=Settings)
    wording: Wording = field(default_factory=Wording)
    #: Takes the router's place: the collection in which every phrase is linked.
    source: str | None = None
    #: Does without the router: every collection is as likely as any other.
    is_unguided: bool = False
    #: Whether the gate ever said yes.
    retrieved: bool = False
    _phrases: dict[str, Phrase] = field(default_factory=dict)
    _named: dict[str, list[Link]] = field(default_factory=dict)
    _found: dict[str, Retrieved] = field(default_factory=dict)
    _links: dict[tuple[str, Place], list[Link]] = field(default_factory=dict)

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
        """Whether a search finds entries, that have neither these words nor their synonyms."""
        return self._retrieved(text).is_guess

    def sources(self, text: str, place: Place) -> dict[str, float]:
        """The router's probability for each collection, as the one in which a phrase is found."""
        if self.source:
            return {self.source: 1.0}
        if self.is_unguided:
            return dict.fromkeys(_SOURCES, 1 / len(_SOURCES))
        seen = observe(self.phrase(text), place, self.wording, self.snapshot)
        sources: dict[str, float] = defaultdict(float)
        for route, chance in self.snapshot.models.router.routes(seen).items():
            sources[route.source] += chance
        return dict(sources)

    def _in_parts(self, text: str, place: Place) -> Iterator[Link]:
        def best(part: str, place: Place) -> Link | None:
            link = self.links(part, place)[0]
            return None if link.is_nothing else link

        items = [best(part, place) for part in compounds.listed_in(text)]
        if items and all(items):
            yield compounds.any_of(text, [*filter(None, items)], self.snapshot.books)
        is_whole = items or any(link.cover > 0.99 for link in self._named[text])
        cut = [] if is_whole else compounds.split_at_name(text, self.snapshot.names)
        parts = [best(part, replace(place, has_company=True)) for part in cut]
        if parts and all(parts):
            yield compounds.all_of([*filter(None, parts)])

    def unrouted(self, text: str, *, retrieve: bool) -> list[Link]:
        """The links of a whole phrase in every collection, unscored."""
        if text not in self._named:
            self._named[text] = name_links(self.phrase(text), self.snapshot)
        return [*self._named[text], *(self._retrieved(text).links() if retrieve else ())]

    def options(self, text: str, place: Place, *, retrieve: bool) -> list[Link]:
        """Every link that a phrase may have along its routes, unscored."""
        sources, able = self.sources(text, place), _collections(place.source)
        every = (
            *self.unrouted(text, retrieve=retrieve),
            *self._in_parts(text, place),
            nothing(text),
        )
        routed = (replace(link, routed=sources.get(link.source, 0)) for link in every)
        return [
            link
            for link in routed
            if link.is_nothing or (link.source in able if able else link.routed >= _ROUTED)
        ]

    def scored(self, text: str, place: Place, *, retrieve: bool) -> list[Link]:
        """A phrase's options, the best first."""
        options = self.options(text, place, retrieve=retrieve)
        return chosen(options, self.phrase(text), place, self.snapshot, retrieved=retrieve)

    def _gated(self, text: str, place: Place) -> list[Link]:
        named, threshold = self.scored(text, place, retrieve=False), self.settings.gate_threshold
        if _collections(place.source) or threshold == 1:
            return named
        features = gate_features(named, self.phrase(text), place, self.snapshot)
        if self.snapshot.models.scorer("gate").yes(features)[0] < threshold:
            return named
        self.retrieved = True
        return self.scored(text, place, retrieve=True)

    def _is_named_elsewhere(self, text: str, link: Link) -> bool:
        """Whether a party was taken for an account, though entries' own texts name it."""
        phrase, words = self.phrase(text), self.snapshot.index.words
        is_partial = link.source == "accounts" and link.name_cover < 0.5
        is_party = phrase.is_proper and (names_a_firm(text) or not link.cover)
        is_allowed = self.settings.gate_threshold < 1
        return is_partial and is_party and is_allowed and words.in_any_words(text).max() > NARROWER

    def _linked(self, text: str, place: Place) -> list[Link]:
        if place.source == "events":
            is_type = text == self.wording.text
            return [event_link(self.phrase(text), self.snapshot, is_type=is_type)]
        if taught := self._taught(text):
            return [taught]
        links = self._gated(text, place)
        is_astray = all(link.is_nothing or link.score < _ASTRAY for link in links)
        if is_astray and not (self.source or self.is_unguided):
            unguided = replace(self, is_unguided=True, _links={})
            others = unguided._gated(text, place)
            self.retrieved |= unguided.retrieved
            links = others if others[0].score > links[0].score else links
        if self._is_named_elsewhere(text, links[0]) and not self.source:
            self.retrieved = True
            links = replace(self, is_unguided=True, _links={}).scored(text, place, retrieve=True)
        if place.source in ("notes", "documents"):
            worded = text_link(self.phrase(text), place.source, self.snapshot)
            links = [worded, *(k for k in links if not k.is_nothing)] if worded else links
        distinct = {link.conditions: link for link in reversed(links)}
        return sorted(distinct.values(), key=lambda link: -link.score)[:BEAM]

    def links(self, text: str, place: Place) -> list[Link]:
        """The best meanings of a phrase in a place. There is at least one."""
        if (text, place) not in self._links:
            self._links[text, place] = self._linked(text, place)
        return self._links[text, place]
