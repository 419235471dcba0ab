"""From the critic's verdicts to what the user is told."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from beancount.core import data

from beancount_rag.ask.answer import MAX_ENTRIES, MAX_ROWS, Answer, Interpretation
from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.judge.critic import Verdict
from beancount_rag.ask.link.options import nearest_names
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.planning.candidates import Planner
from beancount_rag.planning.plan import Aggregate, Compare, Pick, Rank, group_of, selects
from beancount_rag.planning.wording import describe
from beancount_rag.query.mirror.bql import to_bql
from beancount_rag.query.mirror.shown import shown_mql
from beancount_rag.reflection import Citation, Reflection
from beancount_rag.settings import Settings
from beancount_rag.text.phrasing import listed, sentence
from router.mql import Mql
from router.query import Query

READINGS_OFFERED = 3
BY_WORDS = "The index is not finished, so entries were searched by their words and not by meaning."


def _interpretation(attempt: Attempt) -> Interpretation:
    books, intent = attempt.run.books, attempt.candidate.intent
    select = next(selects(attempt.plan))

    def names(source: str) -> list[str]:
        return sorted(
            str(k)
            for c in select.conditions
            if c.source == source and not c.negated
            for k in c.keys
        )

    text = sentence(describe(attempt.candidate.plan, books))
    return Interpretation(
        f"Nothing in this ledger is {_quoted(attempt.absent)}" if attempt.absent else text,
        intent.kind,
        group_of(attempt.plan) if attempt.result.rows else None,
        books.abridged(select.accounts),
        names("payees"),
        names("tags"),
        select.period.first,
        select.period.last,
        intent.topic[0].words if len(intent.topic) == 1 else None,
    )


def _quoted(phrases: Sequence[str]) -> str:
    return listed([f"“{phrase}”" for phrase in phrases])


def _notes(attempt: Attempt, planner: Planner) -> Iterator[str]:
    candidate, run, view = attempt.candidate, attempt.run, planner.view
    if not run.agreed:
        yield "The mirror and the ledger's entries disagree about this figure. Please report that."
    yield from candidate.caveats
    if "off scope" in candidate.doubts:
        yield "These entries are on another side of the books than the question suggests."
    if candidate.unused:
        yield f"Could not make use of {_quoted(candidate.unused)}."
    if absent := [words for link in candidate.links for words in link.absent]:
        yield f"Nothing in this ledger is {_quoted(absent)}."
    if idle := [words for link in candidate.links for words in link.passed_over]:
        yield f"Took {_quoted(idle)} to restrict nothing."
    yield from run.notes
    periods = [select.period for select in selects(attempt.plan)]
    began, kept = run.books.transactions[0].date, run.books.last_day(run.today)
    if any(period.first and period.first > kept for period in periods):
        yield f"That period lies past the ledger's last entry, of {kept}."
    elif any(((period.last or run.today) - kept).days > 31 for period in periods):
        yield f"The ledger's last entry is of {kept}."
    if any(period.last and period.last < began for period in periods):
        yield f"The ledger begins on {began}."
    if isinstance(attempt.plan, Compare) and periods[0] != periods[1]:
        running = [p for p in periods if p.first and p.last and p.first <= run.today < p.last]
        yield from (
            f"The period that began on {period.first} is not over yet." for period in running
        )
    if view.period:
        dated = candidate.intent.periods or "all time" in candidate.intent.cues
        overridden = "is overridden by the question" if dated else "applies"
        yield f"Fava's time filter ({view.period}) {overridden}."
    if view.filters:
        yield f"Fava's filters apply: {view.filters}."


def _bql(attempt: Attempt) -> str | None:
    plan = attempt.plan
    if not isinstance(plan, Aggregate | Rank | Pick):
        return None
    select = next(selects(plan))
    if isinstance(plan, Aggregate) and plan.measure == "count" and not plan.group:
        return to_bql(select.query(), "entry", attempt.run.books)
    return to_bql(select.query(), group_of(plan), attempt.run.books)


def _mql(attempt: Attempt, snapshot: Snapshot) -> Mql | None:
    """Of the queries that ran, the one for the main selection rather than an earlier step."""
    main = next(selects(attempt.plan)).query()

    def likeness(query: Query) -> tuple[bool, ...]:
        return query.conditions == main.conditions, query.last == main.last, bool(query.group)

    ran = max(attempt.run.queries, key=likeness, default=None)
    return shown_mql(ran, snapshot.books, snapshot.ids) if ran else None


def _offered(verdicts: Sequence[Verdict]) -> dict[int, Interpretation]:
    """The best readings that would give different answers."""
    distinct: dict[int, Attempt] = {}
    for choice, verdict in enumerate(verdicts):
        if not any(verdict.attempt.is_answered_by(other) for other in distinct.values()):
            distinct[choice] = verdict.attempt
    shown = list(distinct.items())[:READINGS_OFFERED]
    return {choice: _interpretation(attempt) for choice, attempt in shown} if shown[1:] else {}


def present(
    verdict: Verdict, verdicts: Sequence[Verdict], planner: Planner, settings: Settings
) -> Answer:
    attempt, linker = verdict.attempt, planner.understanding.linker
    result, run = attempt.result, attempt.run
    is_rel = None if verdict.is_rel is None else round(verdict.is_rel, 3)
    sure = verdict.is_use >= settings.min_use
    answer = Answer(
        "answered" if sure else "flagged",
        result.text,
        Reflection(linker.retrieved, is_rel, verdict.is_sup, verdict.is_use),
        _interpretation(attempt),
        route=attempt.candidate.route,
        readings=_offered(verdicts),
        notes=[BY_WORDS] * linker.searched_by_words,
    )
    if attempt.absent:
        nearest = nearest_names(linker.phrase(attempt.absent[0]), linker.snapshot)
        text = (
            f"nothing like {_quoted(attempt.absent)} here. The nearest names are {listed(nearest)}."
        )
        if attempt.candidate.intent.kind == "exists":
            return replace(answer, text=f"No: there is {text}", yes=False, nearest=nearest)
        return replace(
            answer,
            status="declined" if sure else "flagged",
            text=f"There is {text}",
            nearest=nearest,
        )

    def cited(entry: object) -> Citation:
        if not run.relevance or not isinstance(entry, data.Transaction):
            return Citation(entry)
        score = run.relevance.get(run.books.position(entry))
        return Citation(entry, score and round(score, 3))

    notes = [*answer.notes, *_notes(attempt, planner)]
    if len(result.rows) > MAX_ROWS:
        notes.append(f"Only the first {MAX_ROWS} of {len(result.rows)} rows are shown.")
    return replace(
        answer,
        amounts=result.amounts,
        count=result.count,
        percent=result.percent,
        date=result.date,
        yes=result.yes,
        name=result.name,
        rows=result.rows[:MAX_ROWS],
        entries=[*map(cited, result.evidence[:MAX_ENTRIES])],
        entry_count=len(result.evidence),
        mql=_mql(attempt, linker.snapshot),
        bql=_bql(attempt),
        steps=result.steps,
        notes=notes,
    )
