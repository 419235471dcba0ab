"""IsSup and IsUse: does the evidence fit the question, and how likely is the answer to be right."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.link.link import NO_TOPIC, Link
from beancount_rag.ask.parse.labelling import Labelling
from beancount_rag.ledger.errors import lost_entries
from beancount_rag.models.labels import COMPARE_KINDS, HELD_KINDS, PICK_KINDS
from beancount_rag.models.loading import Models
from beancount_rag.models.question import NAMED_HINTS
from beancount_rag.models.reader import Reading
from beancount_rag.query import tree
from beancount_rag.settings import Settings

SUPPORT = ("none", "partial", "full")
#: The chance of being right from which an answer gets IsUse 2, 3, 4 and 5.
#: It is calibrated on the sketches, which are harder than the question sets: see docs/accuracy.md.
USE_LEVELS = (0.2, 0.4, 0.6, 0.9)
_DOUBTS = ("off scope", "two sides", "one side assumed", "no anchor")
_FOUND_IS_ENOUGH = ("exists", "find", "field")


@dataclass(frozen=True)
class Verdict:
    """An attempt with its IsSup and IsUse."""

    attempt: Attempt
    is_sup: str
    is_use: int
    #: The calibrated chance that the answer is right.
    chance: float
    #: The weighted sum by which candidates are ranked.
    score: float = 0.0


def _logit(probability: float) -> float:
    bounded = min(max(probability, 0.002), 0.998)
    return math.log(bounded / (1 - bounded))


def _name_left_over(reading: Reading) -> float:
    """Whether a word that was given no role is one of the ledger's names."""
    question = reading.question
    roleless = [
        t for t, o in enumerate(question.owners) if o is not None and reading.roles[o][0] == "none"
    ]
    return float(question.hints[roleless][:, NAMED_HINTS].max()) if roleless else 0.0


def _strange_words(reading: Reading, models: Models) -> int:
    """How many words were passed over that no question in training passes over."""
    familiar = (models.open_questions if reading.focus else models.reader).familiar
    pairs = zip(reading.question.words, reading.roles, strict=True)
    return sum(role == "none" and familiar.is_strange(word) for word, (role, _) in pairs)


def _share_of_topic(topic: Link, links: Sequence[Link]) -> float:
    """How much of the belief in the topic's readings goes to this one."""
    own = sum(link.score for link in links if link.conditions == topic.conditions)
    return own / (sum(link.score for link in links) + 0.05)


def features(
    attempt: Attempt,
    rivals: Sequence[Attempt],
    labelling: Labelling,
    topics: Sequence[Link],
    models: Models,
) -> dict[str, float]:
    """What the critic knows of an attempt."""
    candidate, reading = attempt.candidate, labelling.reading
    kind, entries = candidate.kind, attempt.result.evidence.count(attempt.books)
    weakest = min(candidate.links, key=lambda link: link.score, default=NO_TOPIC)
    others = [rival for rival in rivals if rival is not attempt]
    agreeing = [rival.candidate for rival in others if rival.is_answered_by(attempt)]
    against = [rival.candidate for rival in others if not rival.is_answered_by(attempt)]
    backing = candidate.prior + sum(rival.prior for rival in agreeing)
    same_links = sum(rival.labels for rival in agreeing if rival.links == candidate.links)
    linked = {tuple(k.conditions for k in c.links): c.linked for c in (*agreeing, candidate)}
    named = {
        "other labels": sum(rival.prior for rival in against if rival.links == candidate.links),
        "other links": sum(rival.prior for rival in against if rival.links != candidate.links),
    }
    return (
        {name: prior / (prior + backing + 1e-6) for name, prior in named.items()}
        | {
            "labels": _logit(candidate.labels + same_links),
            "kind": _logit(labelling.kinds.get(candidate.said.kind, 0)),
            "off topic": _logit(labelling.chances("kind")["off"]),
            "leans on history": reading.labels["follow"]["yes"] * (not labelling.in_conversation),
            "linked": _logit(max(linked.values()) if candidate.linked else 0),
            "linked together": min(sum(linked.values()), 1.5) if candidate.linked else 0,
            "own link": _logit(candidate.linked),
            "dates": candidate.dates,
            "route": _logit(candidate.routed),
            "share": _logit(backing / (backing + sum(rival.prior for rival in against) + 1e-6)),
            "tagged": _logit(reading.sureness(tagged=True)),
            "untagged": _logit(reading.sureness(tagged=False)),
            "name left over": _name_left_over(reading),
            "strange words": min(_strange_words(reading, models), 2),
            "follows up": candidate.said.follow == "yes",
            "likeness": weakest.likeness,
            "name cover": weakest.name_cover,
            "literal": weakest.way == "text" and weakest.name_cover == 1,
            "sure of the topic": _share_of_topic(candidate.topic, topics),
            "by payee": weakest.way == "payees",
            "exists": kind == "exists",
            "finds": kind == "find",
            "ranks": kind == "rank",
            "total": kind == "total",
            "entries": math.log1p(entries),
            "unused": bool(candidate.unused),
            "links": len(candidate.links),
            "conditions": sum(len(link.conditions) for link in candidate.links),
            "cover": weakest.cover,
            "doubt": min(weakest.doubt, 2),
            "by meaning": weakest.way == "meaning",
            "by text": weakest.way == "text",
            "absent": bool(attempt.absent),
            "partly absent": any(link.absent for link in candidate.links),
            "passed over": any(link.passed_over for link in candidate.links),
            "empty": not attempt.result.evidence,
            "one entry": entries == 1,
            "dated": any(
                isinstance(part, tree.When) and part.value != "all time"
                for part in tree.walk(candidate.query)
            ),
            "two steps": candidate.said.bind != "none",
            "picks": kind in PICK_KINDS,
            "held": kind in HELD_KINDS,
            "compares": kind in COMPARE_KINDS,
            "words": math.log(len(reading.question.words) + 1),
        }
        | {doubt: doubt in candidate.doubts for doubt in _DOUBTS}
    )


def _is_toss_up(one: Attempt, attempts: Sequence[Attempt]) -> bool:
    """Whether the dates can as well be read another way, which gives another answer."""
    candidate = one.candidate
    return any(
        other.candidate.dates == 1
        and other.candidate.links == candidate.links
        and other.candidate.said.kind == candidate.said.kind
        and other.candidate.said.periods != candidate.said.periods
        and other.candidate.labels >= candidate.labels / 2
        and not other.is_answered_by(one)
        for other in attempts
    )


def checked(verdict: Verdict, *, by_words: bool) -> Verdict:
    """What code can check is not left to a model's opinion. `by_words`: the index is unfinished."""
    one, is_sup = verdict.attempt, verdict.is_sup
    candidate, log = one.candidate, one.result.log
    if not log.agreed:
        return replace(verdict, is_sup="none", is_use=1)
    is_sup = "partial" if candidate.unused and is_sup == "full" else is_sup
    # What a search by words alone finds is there, but it may not be all that there is.
    may_miss = by_words and (
        one.absent or (log.relevance and candidate.kind not in _FOUND_IS_ENOUGH)
    )
    is_doubted = (
        is_sup != "full" or candidate.caveats or log.doubts or may_miss or lost_entries(one.books)
    )
    return replace(verdict, is_sup=is_sup, is_use=min(verdict.is_use, 3 if is_doubted else 5))


def judge(
    attempts: Sequence[Attempt],
    labelling: Labelling,
    topics: Sequence[Link],
    models: Models,
    settings: Settings,
    *,
    by_words: bool = False,
) -> list[Verdict]:
    """A verdict on each attempt, the best first. `topics` are the topic's possible links."""
    rows = [features(one, attempts, labelling, topics, models) for one in attempts]
    supports = models.scorer("is_sup").of_each(rows)
    chances = models.scorer("is_use").of_each(rows)[:, 1].tolist()
    verdicts = []
    for one, support, chance in zip(attempts, supports, chances, strict=True):
        is_use = min(
            1 + sum(chance >= level for level in USE_LEVELS), 3 if _is_toss_up(one, attempts) else 5
        )
        said = SUPPORT[support.argmax()]
        verdict = checked(Verdict(one, said, is_use, chance), by_words=by_words)
        supported = float(support[2] + support[1] / 2)
        supported = supported if verdict.is_sup == said else SUPPORT.index(verdict.is_sup) / 2
        score = (
            settings.weight_rel * one.candidate.linked
            + settings.weight_sup * supported
            + settings.weight_use * (2 * chance - 1)
        )
        verdicts.append(replace(verdict, score=score))
    return sorted(verdicts, key=lambda verdict: -verdict.score)
