"""Labels for IsSup and IsUse: the reader's attempts and planted mistakes, against the truth."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from beancount_rag.ask.judge.attempts import Attempt, attempt
from beancount_rag.ask.judge.critic import SUPPORT, features, judge
from beancount_rag.ask.link.link import NO_TOPIC, Link
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.phrases import alternatives
from beancount_rag.models.question import Question
from beancount_rag.models.reader import Reading
from beancount_rag.models.labels import HEADS
from beancount_rag.models.scorer import matrix
from beancount_rag.ask.link.candidates import Planner
from beancount_rag.planning.follow_ups import Turn
from beancount_rag.planning.intent import Intent
from beancount_rag.models.labels import LINKED_ROLES
from beancount_rag.query.view import View
from beancount_rag.ask.link.understanding import Understanding, understand
from beancount_rag.settings import Settings
from router.query import Condition, Key
from training.bench import Bench
from training.data.ledgers import TODAY
from training.data.questions import Sample
from training.scorers import Labels

PLANTED = 0.15
#: How often a question that stands alone is asked after another.
IN_CONVERSATION = 0.1


@dataclass(frozen=True)
class Trial:
    """Rival attempts at one question, with their true IsSup. A planted one comes first."""

    sample: Sample
    truths: list[Attempt]
    planner: Planner
    attempts: list[Attempt]
    supports: list[str]
    plant: str | None = None


def _true_link(sample: Sample, reading: Reading, role: str, linker: Linker) -> Link:
    truths = sample.truths(role)
    if not truths:
        return NO_TOPIC
    listed = len(truths) > 1 and len(alternatives(reading, role, linker.snapshot.names)) > 1
    return (
        linker.any_of([Link((truth,), "name") for truth in truths])
        if listed
        else Link(truths, "name")
    )


def _truth(sample: Sample, question: Question, linker: Linker, previous: Turn | None) -> Attempt:
    """What a reader and a linker that make no mistakes would answer."""
    sure = {
        head: {value: float(value == sample.pattern.labels[head]) for value in values}
        for head, values in HEADS.items()
    }
    roles = [(role, 1.0) for role in sample.roles(question)]
    reading = Reading(question, sure, roles, [1.0] * len(roles))
    links = {role: [_true_link(sample, reading, role, linker)] for role in LINKED_ROLES}
    planner = Planner(Understanding(reading, {}, links, linker), TODAY, View(), previous)
    return attempt(planner.candidates()[0], planner)


def _plants(truth: Attempt, random: Random) -> Iterator[tuple[str, Intent]]:
    intent, books = truth.candidate.said, truth.run.books
    if len(intent.topic) == 1 and intent.topic[0].source == "accounts":
        topic = intent.topic[0]
        family = str(min(topic.keys)).rpartition(":")[0]
        if siblings := sorted(books.with_children([family]) - topic.keys):
            wrong = Condition(
                "accounts", frozenset[Key]([random.choice(siblings)]), words=topic.words
            )
            yield "wrong account", replace(intent, topic=(wrong,))
    if intent.periods:
        yield (
            "wrong period",
            replace(intent, periods=(intent.periods[0].earlier(), *intent.periods[1:])),
        )
    if intent.excluded:
        yield "dropped exclusion", replace(intent, excluded=())


def _support(tried: Attempt, truths: list[Attempt]) -> str:
    if not truths:
        return "none"
    if tried.candidate.unused:
        return "partial"
    if any(truth.is_answered_by(tried) and not truth.candidate.unused for truth in truths):
        return "full"
    said, meant = tried.candidate.said, truths[0].candidate.said
    own, every = (
        {c for name in LINKED_ROLES.values() for c in getattr(i, name)} for i in (said, meant)
    )
    return "partial" if said.kind == meant.kind and own < every else "none"


def trials(bench: Bench) -> Iterator[Trial]:
    random, last = bench.random(), None
    for sample, reading, routes in zip(bench.samples, bench.readings, bench.routes, strict=True):
        labels, linker = sample.pattern.labels, bench.linker()
        follows = labels["follow"] == "yes"
        previous = last if follows or random.random() < IN_CONVERSATION else None
        fair = () if labels["kind"] == "off" else sample.fair_readings()
        truths = [_truth(one, reading.question, linker, previous) for one in fair]
        last = Turn(truths[0].candidate.intent, truths[0].result) if truths else None
        if reading.is_off_topic:
            continue
        planner = Planner(understand(reading, routes, linker), TODAY, View(), previous)
        attempts = [attempt(candidate, planner) for candidate in planner.candidates()]
        yield Trial(sample, truths, planner, attempts, [_support(one, truths) for one in attempts])
        for kind, intent in _plants(truths[0], random) if truths else ():
            if kind == "dropped exclusion" or bench.part == "test" or random.random() < PLANTED:
                planted = attempt(planner.candidate(intent), planner)
                rivals = [other for other in attempts if other.plan != planted.plan]
                if (support := _support(planted, truths)) != "full":
                    yield Trial(sample, truths, planner, [planted, *rivals], [support], kind)


def critic_labels(bench: Bench) -> tuple[Labels, Labels]:
    is_sup, is_use = Labels(), Labels()
    for trial in trials(bench):
        for tried, support in zip(trial.attempts, trial.supports, strict=False):
            rows = matrix(features(tried, trial.attempts, trial.planner))
            is_sup.add(bench.part, rows, SUPPORT.index(support))
            is_use.add(bench.part, rows, support == "full")
    return is_sup, is_use


def outcomes(bench: Bench) -> Counter[str]:
    """How the trained critic does on whole questions, and on planted mistakes."""
    counts: Counter[str] = Counter()
    settings = Settings()
    for trial in trials(bench):
        verdicts = judge(trial.attempts, trial.planner, settings)
        verdict = next(v for v in verdicts if not trial.plant or v.attempt is trial.attempts[0])
        passed = "passed" if verdict.is_use >= settings.min_use else "flagged"
        support = next(
            s for a, s in zip(trial.attempts, trial.supports, strict=False) if a is verdict.attempt
        )
        counts[f"{trial.plant or ('right' if support == 'full' else 'wrong')}, {passed}"] += 1
    return counts
