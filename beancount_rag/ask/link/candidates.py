"""The readings of a question that are worth running: its outlines, linked to the ledger."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from beancount_rag.ask.link.billings import EARNINGS
from beancount_rag.ask.link.directives import key_link
from beancount_rag.ask.link.lifting import UNCHANGED, lifted
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.lookup import Lookup
from beancount_rag.ask.link.place import Place, with_phrases
from beancount_rag.ask.link.route_wording import Wording
from beancount_rag.ask.link.routes import route_of, target_of
from beancount_rag.ask.link.shaping import Shaper
from beancount_rag.ask.parse.actions import WHOLE, Slot, outline_of
from beancount_rag.ask.parse.caveats import caveats_of
from beancount_rag.ask.parse.kinds import kind_of
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ask.parse.search import Outline
from beancount_rag.ask.parse.values import Draft, drafts
from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.execute import NothingFoundError
from beancount_rag.query.parts import selections
from beancount_rag.text.words import content_terms
from router.paths import Route

MAX_CANDIDATES = 6
#: The most ways to link one outline, and the most queries that are put together for a question.
_LINKINGS, _COMPOSED = 4, 12
#: A reading is dropped once another is this many times as likely.
_HOPELESS = 300
#: From this chance that the query lacks what a word calls for, the word is unused.
UNUSED = 0.5

Chosen = Mapping[tuple[str, Place], Link]


def _runs_left_out(chances: Sequence[float]) -> list[list[int]]:
    runs = groupby(range(len(chances)), lambda place: chances[place] >= UNUSED)
    return [[*run] for is_left, run in runs if is_left]


@dataclass(frozen=True)
class Candidate:
    """One reading of a question, or a query that somebody wrote."""

    query: tree.Expression
    links: tuple[Link, ...] = ()
    #: The likeliest outline that leads to it, and the probability of all that do.
    outline: Outline | None = None
    parsed: float = 1.0
    #: The weight of its dates among those that the words allow.
    dates: float = 1.0
    #: Words of the question that the query has no place for.
    unused: tuple[str, ...] = ()
    #: For each word, the chance that it calls for something which the query lacks.
    left_out: tuple[float, ...] = ()
    is_off_side: bool = False
    caveats: tuple[str, ...] = ()
    #: Whether it takes something from the question before, and what an open question is after.
    follows: bool = False
    focus: str | None = None

    @property
    def kind(self) -> str:
        """What kind of question its query answers: total, rank and so on."""
        return kind_of(self.query)

    @property
    def route(self) -> Route:
        """The path that its query takes through the mirror."""
        return route_of(self.query)

    @property
    def unused_runs(self) -> list[list[int]]:
        """The places of each run of words that are left out."""
        return _runs_left_out(self.left_out)

    @property
    def linked(self) -> float:
        """The probability that all its links are right."""
        return math.prod(link.score for link in self.links)

    @property
    def prior(self) -> float:
        """Its weight among the readings before any is run."""
        return self.parsed * self.linked * self.dates


def wording_of(parse: Parse) -> Wording:
    """What the router is to hear of a question."""
    targets: dict[str, float] = defaultdict(float)
    for outline in parse.outlines:
        targets[target_of(outline_of(outline.actions))] += math.exp(outline.score)
    return Wording(parse.question.text, targets)


def phrases_of(outline: tree.Expression, parse: Parse) -> list[tuple[str, Place]]:
    """Each phrase of an outline, with its place."""
    found: dict[tuple[str, Place], None] = {}
    with_phrases(outline, lambda slot, place: found.setdefault((parse.said(slot), place)) or slot)
    return [*found]


def _linkings(phrases: Sequence[tuple[str, Place]], linker: Linker) -> list[Chosen]:
    """The best ways to give each phrase a link, by beam search."""
    ways: list[Chosen] = [{}]
    for phrase in phrases:
        longer = [{**way, phrase: link} for way in ways for link in linker.links(*phrase)]
        longer.sort(key=lambda way: -math.prod(link.score for link in way.values()))
        ways = [*longer[:_LINKINGS]]
    return ways


def linked(query: tree.Expression, linker: Linker) -> tuple[tree.Expression, list[Link]]:
    """A written query with the best link for each `about`. One that matches nothing stays."""
    links: list[Link] = []

    def link(phrase: tree.About, place: Place) -> tree.Expression:
        links.append(linker.links(phrase.words, place)[0])
        return tree.all_of(links[-1].filters)

    return with_phrases(query, link), links


@dataclass(frozen=True)
class Composer:
    """Turns a question's outlines into queries."""

    parse: Parse
    linker: Linker
    lookup: Lookup

    def _left_out(
        self, outline: Outline, query: tree.Expression, links: Sequence[Link]
    ) -> tuple[float, ...]:
        """Not a word that is in one of the query's names after all, or is also said in a slot."""
        parse, words = self.parse, self.parse.question.words
        names = (part.value for part in tree.walk(query) if isinstance(part, tree.Text))
        said = (parse.said(s) for s in outline.slots if not s.is_kept and s.first != WHOLE)
        used = {*content_terms(" ".join([*names, *said]))}
        missed = {thing.words for link in links for thing in link.match.things if thing.is_missed}
        is_used = [bool(own := content_terms(w.text)) and used.issuperset(own) for w in words]
        left = np.where(is_used, 0, parse.left_out(outline))
        swallowed = parse.swallowed(outline) * [word.text in missed for word in words]
        return tuple(np.maximum(left, swallowed).tolist())

    def candidate(self, outline: Outline, draft: Draft, chosen: Chosen) -> Candidate:
        """An outline with these links. Raises QueryError or NothingFoundError on a misfit."""
        parse, links = self.parse, [*chosen.values()]

        def keyed(part: Any) -> Any:
            if not isinstance(part, Slot):
                return part
            links.append(key_link(self.linker.phrase(parse.said(part)), self.linker.snapshot))
            return links[-1].filters[0]

        def link(slot: Slot, place: Place) -> tree.Expression:
            return tree.all_of(chosen[parse.said(slot), place].filters)

        parties = self.linker.snapshot.accounts.parties
        is_earned = all(side.source in EARNINGS for side in selections(draft.query))
        is_of_billings = is_earned and any(map(parse.speaks_of, ("client", "invoice")))
        shaper = Shaper(self.lookup, parties, bool(parse.question.tax_years), is_of_billings)
        query = shaper.shaped(tree.rewritten(with_phrases(draft.query, link), keyed))
        has_earlier, is_kept = parse.earlier.actions[1:], any(s.is_kept for s in outline.slots)
        follows = bool(has_earlier) and (is_kept or parse.follows > 0.5)
        left_out = self._left_out(outline, query, links)
        unused = (parse.question.said(run[0], run[-1]) for run in _runs_left_out(left_out))
        return Candidate(
            query,
            tuple(dict.fromkeys(links)),
            outline,
            math.exp(outline.score),
            draft.dates,
            tuple(dict.fromkeys([*unused, *draft.unread])),
            left_out,
            shaper.is_off_side,
            (*draft.caveats, *shaper.caveats[:1], *caveats_of(outline, parse, follows=follows)),
            follows,
            parse.focus,
        )

    def _ways(self, target: str | None) -> list[tuple[float, Outline, Draft, Chosen]]:
        sayable = [outline for outline in self.parse.outlines if not outline.is_unsayable]
        drafted = [(outline, draft) for outline in sayable for draft in drafts(outline, self.parse)]
        drafted = [
            (outline, draft)
            for outline, draft in drafted
            if any(selections(draft.query)) and target in (None, target_of(draft.query))
        ]
        likely = [d for own, d in drafted if own.score > drafted[0][0].score - math.log(30)]
        self.linker.embed(
            text for draft in likely for text, _ in phrases_of(draft.query, self.parse)
        )
        ways: list[tuple[float, Outline, Draft, Chosen]] = []
        for outline, draft in drafted:
            weight = math.exp(outline.score) * draft.dates
            if weight * _HOPELESS >= max((way[0] for way in ways), default=0):
                ways += [
                    (weight * math.prod(k.score for k in chosen.values()), outline, draft, chosen)
                    for chosen in _linkings(phrases_of(draft.query, self.parse), self.linker)
                ]
        ways.sort(key=lambda way: -way[0])
        return [way for way in ways[:_COMPOSED] if way[0] * _HOPELESS >= ways[0][0]]

    def _changing(self, found: list[Candidate]) -> list[Candidate]:
        """Nobody follows up to hear the same again, so such a one may lift a limit."""
        same = [one for one in found if one.follows and one.query == self.parse.earlier.query]
        if not same or self.parse.follows <= 0.5:
            return found
        # "How much was it" asks for a detail of the same entry.
        if self.parse.question.is_bare and same[0].kind in ("first", "last"):
            return found
        doubted = replace(same[0], caveats=(UNCHANGED,))
        queries = lifted(doubted.query, names_a_topic=bool(doubted.links))
        freed = [replace(doubted, query=own) for own in queries] if same[0] is found[0] else []
        kept = replace(doubted, parsed=doubted.parsed / 4) if freed else doubted
        return [*freed, *(kept if one is same[0] else one for one in found)]

    def _pointing_back(self) -> list[Candidate]:
        """In "what became of that invoice?", the generic word stands for the last answer's."""
        parse, outline = self.parse, self.parse.outlines[0] if self.parse.outlines else None
        if not (outline and parse.focus and parse.earlier.query and outline.slots):
            return []
        if any(
            s.is_kept or s.kind != "topic" or content_terms(parse.said(s)) for s in outline.slots
        ):
            return []
        left_out, chance = tuple(parse.left_out(outline).tolist()), math.exp(outline.score)
        own = Candidate(parse.earlier.query, outline=outline, parsed=chance, left_out=left_out)
        return [] if own.unused_runs else [replace(own, follows=True, focus=parse.focus)]

    def candidates(self, target: str | None = None) -> list[Candidate]:
        """The likeliest distinct queries. With `target`, those that ask for that collection."""
        by_query: dict[tree.Expression, Candidate] = {}
        for weight, outline, draft, chosen in self._ways(target):
            try:
                new = self.candidate(outline, draft, chosen)
            except (QueryError, NothingFoundError):
                continue
            known = by_query.setdefault(new.query, new)
            if known is not new and known.outline is not new.outline and known.prior:
                more = known.parsed * min(weight / known.prior, 1)
                by_query[new.query] = replace(known, parsed=min(known.parsed + more, 1))
        found = sorted(by_query.values(), key=lambda candidate: -candidate.prior)
        return (self._pointing_back() or self._changing(found))[:MAX_CANDIDATES]
