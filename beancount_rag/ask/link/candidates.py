"""The readings of a question that are worth running, and how well its words back each."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

from beancount_rag.ask.link.leftovers import unused_phrases, unused_values
from beancount_rag.ask.link.link import NO_TOPIC, Link
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.routes import route_of
from beancount_rag.ask.link.understanding import Understanding
from beancount_rag.ask.parse.composer import Composer
from beancount_rag.ask.parse.follow_ups import followed, period_of_query
from beancount_rag.ask.parse.kinds import group_of, kind_of
from beancount_rag.ask.parse.labelling import Labelling
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ask.parse.scopes import Scopes
from beancount_rag.ask.parse.subjects import Lookup
from beancount_rag.ask.parse.timeframes import Timeframe, timeframes
from beancount_rag.errors import QueryError
from beancount_rag.models.labels import COMPARE_KINDS, HEADS
from beancount_rag.query import tree
from beancount_rag.query.execute import NothingFoundError
from beancount_rag.text.amounts import AmountMention, read_count, read_currency
from beancount_rag.text.cues import singled_out
from beancount_rag.text.dates import DateMention, find_dates
from beancount_rag.text.periods import Period
from router.paths import Route

MAX_CANDIDATES = 5
_MAX_COMPOSED = 14


@dataclass(frozen=True)
class Candidate:
    """One reading of a question."""

    query: tree.Expression
    #: What this question itself said, and the kind of question that it is after those before it.
    said: Parse
    kind: str
    route: Route
    #: The probability of its labels, summed over all that lead to the same query.
    labels: float = 1.0
    links: tuple[Link, ...] = ()
    #: The link of the topic alone.
    topic: Link = NO_TOPIC
    #: The weight of its dates among those the question allows. 0 if it allows none such.
    dates: float = 1.0
    routed: float = 1.0
    #: Parts of the question that the query has no place for, in words.
    unused: tuple[str, ...] = ()
    doubts: frozenset[str] = frozenset()
    caveats: tuple[str, ...] = ()

    @property
    def linked(self) -> float:
        """The probability that all its links are right."""
        return math.prod(link.score for link in self.links)

    @property
    def prior(self) -> float:
        """Its weight among the readings before any is run."""
        return float(self.labels * self.linked * self.dates * (self.routed + 0.02) ** 0.25)


def _thresholds(amounts: Sequence[AmountMention]) -> Iterator[tree.Expression]:
    def test(sign: tree.Operator, mention: AmountMention) -> tree.Comparison:
        limit = mention.low if sign[0] != "<" else mention.high
        assert limit is not None
        return tree.Comparison(sign, tree.Column("amount"), tree.Number(limit, mention.currency))

    low = next((mention for mention in amounts if mention.low is not None), None)
    high = next((mention for mention in amounts if mention.high is not None), None)
    if low and high and low.low == high.high:
        yield test("=", low)
        return
    if low:
        yield test(">" if low.low_open else ">=", low)
    if high:
        yield test("<" if high.high_open else "<=", high)


@dataclass(frozen=True)
class Parser:
    """Turns what the models made of a question into queries."""

    understanding: Understanding
    linker: Linker
    lookup: Lookup
    #: The query of the question before, and the period of Fava's time filter.
    previous: tree.Expression | None = None
    in_view: Period | None = None

    @cached_property
    def labelling(self) -> Labelling:
        is_holding = self.understanding.links["topic"][0].source == "commodities"
        return Labelling(self.understanding.reading, self.previous is not None, is_holding)

    def _before(self, said: Parse) -> tuple[str, Period | None]:
        """The kind of question that is meant, and the period of the one that it follows."""
        if self.previous is None or said.follow != "yes":
            return said.kind, None
        kind = kind_of(self.previous) if said.kind == "same" else said.kind
        return kind, period_of_query(self.previous, Scopes(self.lookup))

    def _mentions(self, before: Period | None) -> list[DateMention]:
        reading, context = self.understanding.reading, self.lookup.context
        if not before or not before.last or all(m.year_given for m in reading.dates()):
            return reading.dates()
        year_end = context.books.fiscal_year_end
        again = find_dates(reading.question.text, context.today, year_end, before.last.year)
        return [m for m in again if any(m.start == known.start for known in reading.dates())]

    def frames(self, said: Parse) -> list[Timeframe]:
        """The ways to read the question's dates."""
        kind, before = self._before(said)
        mentions = self._mentions(before)
        one_period = kind == "share" or (bool(said.versus) and len(mentions) < 2)
        two_sided = kind in COMPARE_KINDS and not one_period and said.whole == "same"
        frames = timeframes(
            mentions, self.lookup.context.today, two_sided=two_sided, previous=before
        )
        left_out = self.understanding.reading.dates(excluded=True)
        excluded = tuple(mention.period for mention in left_out if mention.period)
        return [replace(frame, skipped=frame.skipped + excluded) for frame in frames]

    def with_values(self, parse: Parse) -> Parse:
        """Fills in what code reads by itself: the threshold, row count, currency and field."""
        reading, names_a_field = self.understanding.reading, parse.kind in ("field", "events")
        return replace(
            parse,
            focus=reading.focus,
            only=singled_out(reading.question.masked) if reading.focus else None,
            thresholds=tuple(_thresholds(reading.amounts())),
            cues=self.labelling.cues,
            limit=read_count(reading.words("n")) or None if reading.words("n") else None,
            currency=read_currency(reading.words("currency"), self.lookup.books.commodities),
            field=self.linker.field(reading.words("field"), parse.kind)[0]
            if names_a_field
            else None,
        )

    def _caveats(self, said: Parse, links: Sequence[Link]) -> Iterator[str]:
        in_payees = any(link.way == "payees" and link.name_cover < 0.8 for link in links)
        if said.focus and "trip" in said.cues and in_payees:
            yield "No trip is marked so. These entries have its name in their payee."
        if any(mention.is_ambiguous for mention in self.understanding.reading.amounts()):
            yield "A number such as 1.234 may be in thousands. It was read as a decimal."

    def candidate(self, said: Parse, by_role: Mapping[str, Link]) -> Candidate:
        """Builds the query for a parse, and scores how well the question supports it."""
        understanding, scopes = self.understanding, Scopes(self.lookup)
        reading, (kind, _), topic = understanding.reading, self._before(said), by_role["topic"]
        phrases = zip(topic.filters, (own.words for own in topic.conditions), strict=False)
        said = replace(
            said,
            phrases=tuple(phrases),
            topic=topic.filters,
            paid=by_role["from"].filters,
            excluded=by_role["not"].filters,
            versus=by_role["vs"].filters,
            anchor=by_role["anchor"].filters,
        )
        if self.previous is not None and said.follow == "yes":
            query = followed(self.previous, said, scopes)
        else:
            query = Composer(said, scopes, self.in_view).composed()
        links = [link for link in by_role.values() if link != NO_TOPIC]
        named_field = self.linker.field(reading.words("field"), kind)[1]
        if said.kind in ("field", "events"):
            links.append(Link((), "name", score=named_field))
        if said.bind in HEADS["bind"][1:-2] and not said.anchor and said.pick != "largest":
            scopes.doubts.add("no anchor")
        frame = next((f for f in self.frames(said) if f.periods == said.periods), None)
        group = (group_of(query) or "none") if said.follow == "yes" else said.group
        route = route_of(kind, group, topic.conditions or by_role["from"].conditions)
        return Candidate(
            query,
            said,
            kind,
            route,
            labels=self.labelling.chance_of(said),
            links=tuple(links),
            topic=topic,
            dates=frame.weight if frame else 0.0,
            routed=1.0 if said.follow == "yes" else understanding.routes.get(route, 0.0),
            unused=(
                *unused_phrases(
                    said, kind, query, reading, understanding.links, has_field=named_field > 0.8
                ),
                *unused_values(said, kind, frame, reading),
            ),
            doubts=frozenset(scopes.doubts),
            caveats=tuple(dict.fromkeys([*scopes.caveats, *self._caveats(said, links)])),
        )

    def _drafts(self, route: Route | None) -> list[tuple[Parse, dict[str, Link], float]]:
        drafts, links = [], self.understanding.links
        for labelled, chance in self.labelling.likeliest():
            valued = self.with_values(labelled)
            for chosen in product(*links.values()):
                by_role = dict(zip(links, chosen, strict=True))
                given = by_role["topic"].conditions or by_role["from"].conditions
                if not route or route_of(valued.kind, valued.group, given) == route:
                    said = replace(valued, versus=by_role["vs"].filters)
                    drafts.append((said, by_role, chance * math.prod(k.score for k in chosen)))
        drafts.sort(key=lambda draft: -draft[2])
        return [draft for draft in drafts[:_MAX_COMPOSED] if draft[2] >= drafts[0][2] / 100]

    def candidates(self, route: Route | None = None) -> list[Candidate]:
        """The likeliest distinct queries. With `route`, only those that take it."""
        by_query: dict[tuple[object, ...], Candidate] = {}
        for parse, by_role, _ in self._drafts(route):
            for frame in self.frames(parse):
                try:
                    new = self.candidate(
                        replace(parse, periods=frame.periods, skipped=frame.skipped), by_role
                    )
                except (QueryError, NothingFoundError):
                    continue  # these labels and links do not go together
                known = by_query.setdefault((new.query, new.unused), new)
                if known is not new and (known.links, known.dates) == (new.links, new.dates):
                    by_query[new.query, new.unused] = replace(
                        known, labels=known.labels + new.labels
                    )
        return sorted(by_query.values(), key=lambda candidate: -candidate.prior)[:MAX_CANDIDATES]
