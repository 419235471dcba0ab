"""The readings of a question that are worth carrying out, and how well its words back each."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import product

from beancount_rag.linking.link import NO_TOPIC, Link
from beancount_rag.planning.compose import Composer, View
from beancount_rag.planning.follow_ups import Turn, followed
from beancount_rag.planning.intent import ROLE_FIELDS, Intent, heads_for
from beancount_rag.planning.plan import Plan
from beancount_rag.planning.routes import route_of
from beancount_rag.planning.scopes import Scopes
from beancount_rag.planning.timeframes import Timeframe, timeframes
from beancount_rag.planning.understanding import Understanding
from beancount_rag.reading.amounts import read_count, read_currency
from beancount_rag.reading.cues import cues
from beancount_rag.reading.dates import DateMention, find_dates
from beancount_rag.reading.labels import COMPARE_KINDS, HEADS
from beancount_rag.reading.words import content_terms
from router.paths import Route
from router.query import Bounds

MAX_CANDIDATES = 5
_MAX_COMPOSED = 14


@dataclass(frozen=True)
class Candidate:
    #: What this question said, and that together with the conversation before it.
    said: Intent
    intent: Intent
    plan: Plan
    route: Route
    #: The probability of its labels, summed over all that lead to the same plan.
    labels: float
    links: tuple[Link, ...]
    #: The weight of its dates among those the question allows. 0 if it allows none such.
    dates: float
    routed: float
    #: Parts of the question that the plan has no place for, in words.
    unused: tuple[str, ...]
    doubts: frozenset[str]

    @property
    def linked(self) -> float:
        return math.prod(link.score for link in self.links)

    @property
    def prior(self) -> float:
        return float(self.labels * self.linked * self.dates * (self.routed + 0.02) ** 0.25)


@dataclass(frozen=True)
class Planner:
    understanding: Understanding
    today: date
    view: View
    previous: Turn | None = None

    @cached_property
    def cues(self) -> frozenset[str]:
        return cues(self.understanding.reading.question.text)

    def _follows(self) -> float:
        """Most questions in training stood alone. In a conversation, far more lean on the last."""
        reading = self.understanding.reading
        if self.previous is None:
            return 0.0
        bare = not reading.spans("topic")
        odds = reading.labels["follow"]["yes"] / (reading.labels["follow"]["no"] + 1e-6)
        odds *= (3 if bare else 1) * (40 if bare and "refers back" in self.cues else 1)
        return odds / (1 + odds)

    def chances(self, head: str) -> dict[str, float]:
        if head == "follow":
            return {"yes": self._follows(), "no": 1 - self._follows()}
        chances = dict(self.understanding.reading.labels[head])
        if self.previous is None and head == "kind":
            # With nothing before it, "and petrol?" can only ask for a total.
            chances["total"] += chances.pop("same")
        return chances

    def _fit(self, kind: str) -> float:
        """How well the other heads agree with a kind: a total has no grouping, a ranking has."""
        ungrouped = self.chances("group")["none"]
        fit = 1 - ungrouped if kind in ("rank", "breakdown", "average") else 1.0
        for head in ("group", "order", "by", "whole"):
            if head not in heads_for(kind):
                fit *= self.chances(head)[HEADS[head][0]]
        return float(fit**0.7)

    @cached_property
    def kinds(self) -> dict[str, float]:
        weighed = {kind: chance * self._fit(kind) for kind, chance in self.chances("kind").items()}
        return {kind: weight / sum(weighed.values()) for kind, weight in weighed.items()}

    def label_chances(self, kind: str, head: str) -> dict[str, float]:
        chances = self.chances(head)
        if head == "group" and kind in ("rank", "breakdown", "average"):
            rest = 1 - chances.pop("none") + 1e-6
            return {value: chance / rest for value, chance in chances.items()}
        return chances

    def _mentions(self, said: Intent) -> list[DateMention]:
        reading = self.understanding.reading
        before = self.previous.intent.periods if self.previous and said.follow == "yes" else ()
        if not before or not before[0].last or all(m.year_given for m in reading.dates()):
            return reading.dates()
        year_end = self.understanding.linker.snapshot.books.fiscal_year_end
        again = find_dates(reading.question.text, self.today, year_end, before[0].last.year)
        return [m for m in again if any(m.start == known.start for known in reading.dates())]

    def frames(self, said: Intent) -> list[Timeframe]:
        before = self.previous.intent if self.previous and said.follow == "yes" else None
        kind = before.kind if before and said.kind == "same" else said.kind
        one_period = kind == "share" or (bool(said.versus) and len(self._mentions(said)) < 2)
        frames = timeframes(
            self._mentions(said),
            self.today,
            two_sided=kind in COMPARE_KINDS and not one_period and said.whole == "same",
            previous=before.periods[0] if before and before.periods else None,
        )
        excluded = tuple(m.period for m in self.understanding.reading.dates(excluded=True) if m.period)
        return [replace(frame, skipped=frame.skipped + excluded) for frame in frames]

    def words(self, role: str) -> str:
        return " ".join(span.text for span in self.understanding.reading.spans(role))

    def with_values(self, intent: Intent) -> Intent:
        """Fills in what code reads by itself: the threshold, row count, currency and field."""
        linker, amounts = self.understanding.linker, self.understanding.reading.amounts()
        bounds = None
        if amounts:
            low = next((m for m in amounts if m.low is not None), amounts[0])
            high = next((m for m in amounts if m.high is not None), amounts[0])
            bounds = Bounds(low.low, high.high, low.low_open, high.high_open)
        named = intent.kind in ("field", "events")
        return replace(
            intent,
            bounds=bounds,
            cues=self.cues,
            limit=read_count(self.words("n")) if self.words("n") else None,
            currency=read_currency(self.words("currency"), linker.snapshot.books.commodities),
            field=linker.field(self.words("field"), intent.kind)[0] if named else None,
        )

    def _labelled(self) -> Iterator[tuple[Intent, float]]:
        def likely(chances: dict[str, float], least: float) -> list[tuple[str, float]]:
            ranked = sorted(chances.items(), key=lambda pair: -pair[1])
            return [ranked[0], *(pair for pair in ranked[1:3] if pair[1] >= least)]

        kinds = [pair for pair in likely(self.kinds, 0.04) if pair[0] != "off"] or [("total", 0.01)]
        for kind, chance in kinds:
            heads = heads_for(kind) + ["follow"] * (kind != "same")
            for values in product(*(likely(self.label_chances(kind, head), 0.06) for head in heads)):
                labels = {"follow": "yes"} | {h: v for h, (v, _) in zip(heads, values, strict=True)}
                intent = replace(Intent(kind), **labels)  # type: ignore[arg-type]
                yield intent, chance * math.prod(p for _, p in values)

    def _unused(self, said: Intent, frame: Timeframe | None) -> Iterator[str]:
        reading, links = self.understanding.reading, self.understanding.links
        kind = self.previous.intent.kind if self.previous and said.kind == "same" else said.kind
        placed = {
            "odd": False,
            "vs": kind in COMPARE_KINDS,
            "anchor": said.bind != "none",
            "n": said.limit is not None,
            "currency": said.currency is not None,
            "field": kind in ("field", "events") or self.understanding.linker.field(self.words("field"), kind)[1] > 0.8 or not content_terms(self.words("field")),
        }
        for role in ("topic", "from", "not", "vs", "anchor"):
            conditions = getattr(said, ROLE_FIELDS[role])
            dropped = not conditions and all(link.conditions for link in links[role])
            lost = role == "not" and any(not condition.keys for condition in conditions)
            placed[role] = (placed.get(role, True) or not conditions) and not dropped and not lost
        yield from (self.words(role) for role, used in placed.items() if not used and self.words(role))
        mentions = {word.mention: word.text for word in reading.question.words if word.mention}
        if (frame and frame.incomplete) or (reading.dates() and not said.periods):
            yield from (mentions[mention] for mention in reading.dates())
        amounts = reading.amounts()
        if len(amounts) > 2 or sum(m.low is not None for m in amounts) > 1 or (amounts and not said.bounds):
            yield from (mentions[mention] for mention in amounts)
        # Digits that nothing claimed are a date or an amount in a form that was not understood.
        for word, (role, _) in zip(reading.question.words, reading.roles, strict=True):
            if role == "none" and not word.mention and any(c.isdigit() for c in word.text):
                yield word.text

    def candidate(self, said: Intent) -> Candidate:
        """Judged from the intent alone, so that one which the question does not back shows it."""
        understanding = self.understanding
        linker = understanding.linker
        books = linker.snapshot.books
        intent = said
        if self.previous and said.follow == "yes":
            intent = followed(self.previous, said, books)
        scopes = Scopes(linker.snapshot, linker.taught)
        plan = Composer(intent, scopes, self.today, self.view).plan()

        links = []
        for role, field in ROLE_FIELDS.items():
            conditions = getattr(said, field)
            offered = (link for link in understanding.links[role] if link.conditions == conditions)
            link = next(offered, Link(conditions, "nothing", score=0.0) if conditions else NO_TOPIC)
            if link != NO_TOPIC:
                links.append(link)
        if said.kind in ("field", "events"):
            links.append(Link((), "name", score=linker.field(self.words("field"), said.kind)[1]))
        if said.bind in HEADS["bind"][1:-2] and not said.anchor:
            scopes.doubts.add("no anchor")
        frame = next((f for f in self.frames(said) if f.periods == said.periods), None)
        heads = heads_for(said.kind) + ["follow"] * (said.kind != "same")
        route = route_of(intent.kind, intent.group, intent.topic or intent.paid)
        return Candidate(
            said,
            intent,
            plan,
            route,
            self.kinds.get(said.kind, 0.0)
            * math.prod(self.label_chances(said.kind, h).get(getattr(said, h), 0.0) for h in heads),
            tuple(links),
            frame.weight if frame else 0.0,
            1.0 if said.follow == "yes" else understanding.routes.get(route, 0.0),
            tuple(self._unused(said, frame)),
            frozenset(scopes.doubts),
        )

    def candidates(self, route: Route | None = None) -> list[Candidate]:
        """The likeliest distinct plans. With `route`, only those that take it."""
        drafts = []
        for labelled, chance in self._labelled():
            valued = self.with_values(labelled)
            for links in product(*self.understanding.links.values()):
                fields = {f: k.conditions for f, k in zip(ROLE_FIELDS.values(), links, strict=True)}
                linked = replace(valued, **fields)  # type: ignore[arg-type]
                if not route or route_of(linked.kind, linked.group, linked.topic or linked.paid) == route:
                    drafts.append((linked, chance * math.prod(link.score for link in links)))
        drafts.sort(key=lambda draft: -draft[1])

        by_plan: dict[tuple[object, ...], Candidate] = {}
        for intent, chance in drafts[:_MAX_COMPOSED]:
            for frame in self.frames(intent) if chance >= drafts[0][1] / 100 else ():
                new = self.candidate(replace(intent, periods=frame.periods, skipped=frame.skipped))
                known = by_plan.setdefault((new.plan, new.unused), new)
                if known is not new and (known.links, known.dates) == (new.links, new.dates):
                    by_plan[new.plan, new.unused] = replace(known, labels=known.labels + new.labels)
        return sorted(by_plan.values(), key=lambda candidate: -candidate.prior)[:MAX_CANDIDATES]
