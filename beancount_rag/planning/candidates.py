"""The readings of a question that are worth carrying out, and how well its words back each."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import product

from beancount_rag.ask.link.link import NO_TOPIC, Link
from beancount_rag.ask.parse.cues import singled_out
from beancount_rag.execution.run import Tally
from beancount_rag.models.labels import COMPARE_KINDS, HEADS
from beancount_rag.planning.compose import Composer
from beancount_rag.planning.follow_ups import Turn, followed
from beancount_rag.planning.intent import ROLE_FIELDS, Intent
from beancount_rag.planning.labelling import Labelling
from beancount_rag.planning.leftovers import leftovers
from beancount_rag.planning.plan import Plan
from beancount_rag.planning.routes import route_of
from beancount_rag.planning.scopes import Scopes
from beancount_rag.planning.selector import View
from beancount_rag.planning.timeframes import Timeframe, timeframes
from beancount_rag.planning.understanding import Understanding
from beancount_rag.text.amounts import read_count, read_currency
from beancount_rag.text.dates import DateMention, find_dates
from router.paths import Route
from router.query import Bounds, Query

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
    caveats: tuple[str, ...]

    @property
    def linked(self) -> float:
        return math.prod(link.score for link in self.links)

    @property
    def prior(self) -> float:
        return float(self.labels * self.linked * self.dates * (self.routed + 0.02) ** 0.25)


def _is_part_of_a_payee(link: Link) -> bool:
    return link.way == "payees" and link.name_cover < 0.8


@dataclass(frozen=True)
class Planner:
    understanding: Understanding
    today: date
    view: View
    previous: Turn | None = None
    #: What the mirror has answered for this question so far.
    tallies: dict[Query, Tally] = field(default_factory=dict)

    @cached_property
    def labelling(self) -> Labelling:
        return Labelling(self.understanding, self.previous is not None)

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
        excluded = tuple(
            m.period for m in self.understanding.reading.dates(excluded=True) if m.period
        )
        return [replace(frame, skipped=frame.skipped + excluded) for frame in frames]

    def with_values(self, intent: Intent) -> Intent:
        """Fills in what code reads by itself: the threshold, row count, currency and field."""
        linker, amounts = self.understanding.linker, self.understanding.reading.amounts()
        bounds = None
        if amounts:
            low = next((m for m in amounts if m.low is not None), amounts[0])
            high = next((m for m in amounts if m.high is not None), amounts[0])
            bounds = Bounds(low.low, high.high, low.low_open, high.high_open)
        named, reading = intent.kind in ("field", "events"), self.understanding.reading
        return replace(
            intent,
            focus=reading.focus,
            only=singled_out(reading.question.masked) if reading.focus else None,
            bounds=bounds,
            threshold_currency=amounts[0].currency if amounts else None,
            cues=self.labelling.cues,
            limit=read_count(reading.words("n")) if reading.words("n") else None,
            currency=read_currency(reading.words("currency"), linker.snapshot.books.commodities),
            field=linker.field(reading.words("field"), intent.kind)[0] if named else None,
        )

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
        for role, name in ROLE_FIELDS.items():
            conditions = getattr(said, name)
            offered = (link for link in understanding.links[role] if link.conditions == conditions)
            link = next(offered, Link(conditions, "nothing", score=0.0) if conditions else NO_TOPIC)
            if link != NO_TOPIC:
                links.append(link)
        if said.kind in ("field", "events"):
            links.append(
                Link(
                    (),
                    "name",
                    score=linker.field(self.understanding.reading.words("field"), said.kind)[1],
                )
            )
        if said.bind in HEADS["bind"][1:-2] and not said.anchor and said.pick != "largest":
            scopes.doubts.add("no anchor")
        if said.focus and "trip" in said.cues and any(map(_is_part_of_a_payee, links)):
            scopes.caveats.append(
                "No trip is marked so. These entries have its name in their payee."
            )
        frame = next((f for f in self.frames(said) if f.periods == said.periods), None)
        route = route_of(intent.kind, intent.group, intent.topic or intent.paid)
        return Candidate(
            said,
            intent,
            plan,
            route,
            self.labelling.chance_of(said),
            tuple(links),
            frame.weight if frame else 0.0,
            1.0 if said.follow == "yes" else understanding.routes.get(route, 0.0),
            tuple(leftovers(said, intent.kind, frame, understanding)),
            frozenset(scopes.doubts),
            tuple(dict.fromkeys(scopes.caveats)),
        )

    def candidates(self, route: Route | None = None) -> list[Candidate]:
        """The likeliest distinct plans. With `route`, only those that take it."""
        drafts = []
        for labelled, chance in self.labelling.likeliest():
            valued = self.with_values(labelled)
            for links in product(*self.understanding.links.values()):
                fields = {f: k.conditions for f, k in zip(ROLE_FIELDS.values(), links, strict=True)}
                linked = replace(valued, **fields)  # type: ignore[arg-type]
                if (
                    not route
                    or route_of(linked.kind, linked.group, linked.topic or linked.paid) == route
                ):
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
