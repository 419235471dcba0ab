"""Labels for IsSup and IsUse: the reader's attempts and planted mistakes, against the truth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from beancount_rag.ask.judge.attempts import Attempt, attempt
from beancount_rag.ask.judge.critic import SUPPORT, Verdict, features, judge
from beancount_rag.ask.link.candidates import Candidate, Parser
from beancount_rag.ask.link.link import NO_TOPIC, Link
from beancount_rag.ask.link.understanding import Understanding, understand
from beancount_rag.ask.parse.parse import ROLE_FIELDS, Parse
from beancount_rag.ask.parse.subjects import Lookup
from beancount_rag.errors import QueryError
from beancount_rag.models.labels import HEADS, LINKED_ROLES
from beancount_rag.models.question import Question
from beancount_rag.models.reader import Reading
from beancount_rag.query.execute import NothingFoundError
from beancount_rag.query.tree import Expression
from beancount_rag.query.view import View
from beancount_rag.settings import Settings
from training.bench import Bench
from training.data.ledgers import TODAY
from training.data.questions import Sample
from training.scorers import Labels
from training.true_links import TrueLinker, planted_link, selects_alike

PLANTED = 0.15
#: How often a question that stands alone is asked after another.
IN_CONVERSATION = 0.1


@dataclass(frozen=True)
class Truth:
    """What a reader and a linker that make no mistakes would answer, and the links they make."""

    attempt: Attempt
    links: dict[str, Link]


@dataclass(frozen=True)
class Trial:
    """Rival attempts at one question, with their true IsSup. A planted one comes first."""

    sample: Sample
    parser: Parser
    attempts: list[Attempt]
    supports: list[str]
    plant: str | None = None

    def features(self, tried: Attempt) -> dict[str, float]:
        parser, topics = self.parser, self.parser.understanding.links["topic"]
        models = parser.linker.snapshot.models
        return features(tried, self.attempts, parser.labelling, topics, models)

    def verdicts(self, settings: Settings) -> list[Verdict]:
        parser, topics = self.parser, self.parser.understanding.links["topic"]
        models = parser.linker.snapshot.models
        return judge(self.attempts, parser.labelling, topics, models, settings)


def _attempts(candidates: Iterable[Candidate], parser: Parser) -> Iterator[Attempt]:
    for candidate in candidates:
        with suppress(QueryError):
            yield attempt(candidate, parser.lookup.context, View())


def _truth(
    sample: Sample, question: Question, linker: TrueLinker, previous: Expression | None
) -> Truth | None:
    """None if the true labels and links make no valid query."""
    sure = {
        head: {value: float(value == sample.pattern.labels[head]) for value in values}
        for head, values in HEADS.items()
    }
    roles = [(role, 1.0) for role in sample.roles(question)]
    reading = Reading(question, sure, roles, [1.0] * len(roles))
    links = {role: linker.true_link(sample, reading, role) for role in LINKED_ROLES}
    understanding = Understanding(reading, {}, {role: [link] for role, link in links.items()})
    parser = Parser(understanding, linker, Lookup(linker.context(TODAY)), previous)
    found = next(_attempts(parser.candidates()[:1], parser), None)
    return Truth(found, links) if found else None


def _plants(
    truth: Truth, linker: TrueLinker, random: Random
) -> Iterator[tuple[str, Parse, dict[str, Link]]]:
    """Mistakes of each kind, as the parse and the links that make them."""
    said, links, books = truth.attempt.candidate.said, truth.links, truth.attempt.books
    if len(topics := links["topic"].conditions) == 1 and topics[0].source == "accounts":
        family = str(min(topics[0].keys)).rpartition(":")[0]
        if siblings := sorted(books.with_children([family]) - topics[0].keys):
            wrong = planted_link(random.choice(siblings), topics[0].words, linker)
            yield "wrong account", said, links | {"topic": wrong}
    if said.periods:
        periods = (said.periods[0].earlier(), *said.periods[1:])
        yield "wrong period", replace(said, periods=periods), links
    if said.excluded:
        yield "dropped exclusion", said, links | {"not": NO_TOPIC}


def _planted(said: Parse, links: dict[str, Link], parser: Parser) -> Attempt | None:
    """The critic meets each link with the score that the linker gave it, or else with none."""
    books = parser.lookup.books

    def scored(role: str, link: Link) -> Link:
        offered = parser.understanding.links[role]
        same = (own for own in offered if selects_alike(own, link, books))
        unoffered = replace(link, way="nothing", score=0.0) if link.conditions else link
        return next(same, unoffered)

    try:
        candidate = parser.candidate(said, {role: scored(role, k) for role, k in links.items()})
    except (QueryError, NothingFoundError):
        return None
    return next(_attempts([candidate], parser), None)


def _conditions(said: Parse) -> set[Expression]:
    return {condition for field in ROLE_FIELDS.values() for condition in getattr(said, field)}


def _support(tried: Attempt, truths: list[Truth]) -> str:
    if not truths:
        return "none"
    if tried.candidate.unused:
        return "partial"
    meant = [truth.attempt for truth in truths]
    if any(one.is_answered_by(tried) and not one.candidate.unused for one in meant):
        return "full"
    said, wanted = tried.candidate.said, meant[0].candidate.said
    is_part = said.kind == wanted.kind and _conditions(said) < _conditions(wanted)
    return "partial" if is_part else "none"


def trials(bench: Bench) -> Iterator[Trial]:
    """The parser's attempts at each question of a bench, and mistakes planted beside them."""
    random, true_linker = bench.random(), TrueLinker(bench.snapshot)
    last: Expression | None = None
    for sample, reading, routes in zip(bench.samples, bench.readings, bench.routes, strict=True):
        labels = sample.pattern.labels
        follows = labels["follow"] == "yes"
        previous = last if follows or random.random() < IN_CONVERSATION else None
        fair = () if labels["kind"] == "off" else sample.fair_readings()
        found = (_truth(one, reading.question, true_linker, previous) for one in fair)
        truths = [truth for truth in found if truth]
        last = truths[0].attempt.candidate.query if truths else None
        if reading.is_off_topic:
            continue
        linker = true_linker.sharing_sets()
        lookup = Lookup(linker.context(TODAY))
        parser = Parser(understand(reading, routes, linker), linker, lookup, previous)
        attempts = [*_attempts(parser.candidates(), parser)]
        if attempts:
            yield Trial(sample, parser, attempts, [_support(one, truths) for one in attempts])
        for kind, said, links in _plants(truths[0], linker, random) if truths else ():
            is_due = (
                kind == "dropped exclusion" or bench.part == "test" or random.random() < PLANTED
            )
            planted = _planted(said, links, parser) if is_due else None
            if planted and (support := _support(planted, truths)) != "full":
                rivals = [other for other in attempts if other.query != planted.query]
                yield Trial(sample, parser, [planted, *rivals], [support], kind)


def critic_labels(bench: Bench) -> tuple[Labels, Labels]:
    """The labels for IsSup, and those for IsUse."""
    is_sup, is_use = Labels(), Labels()
    for trial in trials(bench):
        for tried, support in zip(trial.attempts, trial.supports, strict=False):
            own = trial.features(tried)
            is_sup.add(bench.part, own, SUPPORT.index(support))
            is_use.add(bench.part, own, support == "full")
    return is_sup, is_use


def outcomes(bench: Bench) -> Counter[str]:
    """How the trained critic does on whole questions, and on planted mistakes."""
    counts: Counter[str] = Counter()
    settings = Settings()
    for trial in trials(bench):
        verdicts = trial.verdicts(settings)
        verdict = next(v for v in verdicts if not trial.plant or v.attempt is trial.attempts[0])
        passed = "passed" if verdict.is_use >= settings.min_use else "flagged"
        support = next(
            s for a, s in zip(trial.attempts, trial.supports, strict=False) if a is verdict.attempt
        )
        counts[f"{trial.plant or ('right' if support == 'full' else 'wrong')}, {passed}"] += 1
    return counts
