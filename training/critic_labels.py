"""Labels for IsSup and IsUse: the attempts of a parser that has not seen the ledger's questions."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from beancount_rag.ask.judge.attempts import Attempt, attempt
from beancount_rag.ask.judge.critic import SUPPORT
from beancount_rag.ask.judge.doubts import doubts
from beancount_rag.ask.judge.features import features
from beancount_rag.ask.link.candidates import Candidate
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.lookup import Lookup
from beancount_rag.ask.link.shaping import Shaper
from beancount_rag.ask.request import DeclinedError, Request
from beancount_rag.ask.verdicts import attempts_at, parse_of
from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.context import Context, Hits
from beancount_rag.query.execute import NothingFoundError
from beancount_rag.query.parts import leading_conditions, selections
from beancount_rag.query.text_form import to_text
from beancount_rag.query.view import View
from training.bench import Bench
from training.corpus.case_files import CaseError
from training.parsing.canonical import canonical
from training.parsing.examples import Aligned
from training.scorers import Labels


@dataclass(frozen=True)
class Tried:
    """One attempt at a question: what the critic knows of it, and its true IsSup."""

    query: str
    features: dict[str, float]
    support: str
    #: The unused words and the doubts that code raises, whatever the critic says.
    doubts: tuple[str, ...]


@dataclass(frozen=True)
class Trial:
    """The attempts at one question. A question that was declined has none."""

    part: str
    style: str
    question: str
    label: str
    #: Whether declining is right: the language cannot say it, or the ledger lacks its subject.
    is_unanswerable: bool
    tried: list[Tried]


def _truths(case: Aligned, bench: Bench, context: Context) -> Iterator[Attempt]:
    """Each fair reading as it is labelled, and as the product would fit it to the ledger."""
    for label in case.case.labels():
        if not any(isinstance(part, tree.Cannot) for part in tree.walk(label.query)):
            declared = bench.file.context(label, context.mirror)
            guessed = replace(declared, roles=context.roles)
            with suppress(QueryError, CaseError, NothingFoundError):
                yield attempt(Candidate(label.query), declared, View())
                shaper = Shaper(Lookup(guessed), bench.snapshot.accounts.parties)
                query = shaper.shaped(canonical(label, case.case.question, context.books))
                yield attempt(Candidate(query), guessed, View())


def _support(one: Attempt, truths: list[Attempt]) -> str:
    if any(truth.is_answered_by(one) for truth in truths):
        return "full"
    own, wanted = (
        {
            c
            for side in selections(tried.query)
            for c in (side.source, side.period, *leading_conditions(side)[0])
            if c
        }
        for tried in (one, *truths[:1], one)[:2]
    )
    return "partial" if own < wanted and one.candidate.kind == truths[0].candidate.kind else "none"


def _trial(case: Aligned, bench: Bench, linker: Linker, meant: dict[str, Hits]) -> Trial:
    def search(mentions: tree.Mentions) -> Hits:
        return meant.get(mentions.words) or linker.search(mentions)

    request, context = (
        Request(case.case.question, bench.file.today),
        linker.context(bench.file.today),
    )
    truths, tried = [*_truths(case, bench, context)], []
    with suppress(DeclinedError):
        parse = parse_of(request, bench.snapshot, case.previous)
        attempts = attempts_at(request, parse, linker, replace(context, search=search))
        for one in attempts:
            own = one.candidate
            raised = (
                *own.unused,
                *own.caveats,
                *one.result.log.doubts,
                *doubts(one, attempts, parse),
            )
            known, support = features(one, attempts, parse), _support(one, truths)
            tried.append(Tried(to_text(own.query), known, support, raised))
    is_unanswerable = not truths or bool(truths[0].absent and truths[0].candidate.kind != "exists")
    return Trial(
        bench.part, case.case.style, request.question, case.case.written, is_unanswerable, tried
    )


def trials(bench: Bench) -> list[Trial]:
    """The product's attempts at each question. A follow-up gets the true query before it."""
    shared, made, meant = Linker(bench.snapshot), [], dict[str, Hits]()
    for case in bench.cases:
        meant = meant if case.case.follows else {}
        made.append(_trial(case, bench, replace(shared, _links={}), meant))
        search = bench.lookup(case).context.search
        meant = meant | {
            words: search(tree.Mentions(words)) for words in case.alignment.label.meant
        }
    return made


def critic_labels(made: list[Trial]) -> tuple[Labels, Labels]:
    """The labels for IsSup, and those for IsUse."""
    is_sup, is_use = Labels(), Labels()
    for trial in made:
        for tried in trial.tried:
            is_sup.add(trial.part, tried.features, SUPPORT.index(tried.support))
            is_use.add(trial.part, tried.features, tried.support == "full")
    return is_sup, is_use
