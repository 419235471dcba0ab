"""From the critic's verdicts to what the user is told."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from beancount_rag.ask.answer import MAX_ENTRIES, MAX_ROWS, ROWS_CUT, Answer, Interpretation
from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.judge.critic import Verdict
from beancount_rag.ask.parse.kinds import group_of
from beancount_rag.ask.tell.clarifying import clarification
from beancount_rag.ledger.errors import lost_entries
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.intervals import INTERVALS, resolved
from beancount_rag.query.json_form import to_json
from beancount_rag.query.mirror.ids import StableIds
from beancount_rag.query.parts import names_of, selections
from beancount_rag.query.result import Row
from beancount_rag.query.run import run
from beancount_rag.query.sentence import to_sentence
from beancount_rag.query.shown_bql import shown_bql
from beancount_rag.query.shown_mql import shown_mql
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.text_form import to_text
from beancount_rag.reflection import Reflection, Status
from beancount_rag.text.periods import Period
from beancount_rag.text.phrasing import listed

READINGS_OFFERED = 3
#: The user is not asked about a third reading if the best is this many times as likely.
_FAR = 10
LOST_ENTRIES = "Some of the ledger's entries failed to load, and any of them could change this."
_ROOTS = {
    "spending": ["expenses"],
    "paid": ["expenses"],
    "income": ["income"],
    "received": ["income"],
    "profit": ["expenses", "income"],
    "debts": ["liabilities"],
    "balances": ["assets", "liabilities"],
}


def _quoted(phrases: Sequence[str]) -> str:
    return listed([f"“{phrase}”" for phrase in phrases])


def _is_trend(query: tree.Query) -> bool:
    keys = (key for step in query.steps if isinstance(step, tree.Aggregate) for key in step.by)
    return any(isinstance(key, tree.Column) and key.name in INTERVALS for key in keys)


def _period(query: tree.Query, attempt: Attempt, context: Context) -> Period:
    """The days that a selection names, or that its first step found."""
    if isinstance(query.period, tree.When):
        named = resolved(query.period, context.today, context.books.fiscal_year_end).period
    else:
        selected = attempt.result.log.selected.get(query)
        named = (selected is not None and selected.context.period) or Period()
    if not SOURCES[str(query.source)].is_state:
        return named
    return Period(named.first if _is_trend(query) else None, replace(context, period=named).as_of)


def _interpretation(attempt: Attempt, context: Context) -> Interpretation:
    candidate, main = attempt.candidate, next(selections(attempt.query), tree.Query("postings"))
    period, words = _period(main, attempt, context), [link.words for link in candidate.links]
    roots = [context.books.options[f"name_{root}"] for root in _ROOTS.get(str(main.source), ())]
    return Interpretation(
        f"Nothing in this ledger is {_quoted(attempt.absent)}"
        if attempt.absent
        else to_sentence(attempt.query),
        candidate.kind,
        group_of(attempt.query) if attempt.result.rows else None,
        names_of(main, "account") or roots,
        names_of(main, "payee"),
        names_of(main, "tag"),
        period.first,
        period.last,
        words[0] if len(words) == 1 else None,
        to_text(candidate.query),
    )


def _coverage(attempt: Attempt, context: Context) -> Iterator[str]:
    """Where the periods reach past what the books tell of."""
    books, today = context.books, context.today
    periods = [_period(query, attempt, context) for query in selections(attempt.query)]
    began, kept = books.transactions[0].date, books.last_day(today)
    if any(period.first and period.first > kept for period in periods):
        yield f"That period lies past the ledger's last entry, of {kept}."
    elif any((min(period.last or today, today) - kept).days > 31 for period in periods):
        yield f"The ledger's last entry is of {kept}."
    if any(period.last and period.last < began for period in periods):
        yield f"The ledger begins on {began}."
    for period in dict.fromkeys(periods) if len(set(periods)) > 1 else ():
        if period.first and period.last and period.first <= today < period.last:
            yield f"The period that began on {period.first} is not over yet."


def _notes(attempt: Attempt, context: Context) -> Iterator[str]:
    candidate, log = attempt.candidate, attempt.result.log
    if not log.agreed:
        yield "The mirror and the ledger's entries disagree about this figure. Please report that."
    if lost_entries(context.books):
        yield LOST_ENTRIES
    yield from (*candidate.caveats, *log.doubts)
    if candidate.is_off_side:
        yield "These entries are on another side of the books than the question suggests."
    if candidate.unused:
        yield f"Could not make use of {_quoted(candidate.unused)}."
    yield from (*log.notes, *_coverage(attempt, context), *attempt.view_notes)
    if len(attempt.result.rows) > MAX_ROWS:
        yield f"Only the first {MAX_ROWS} of {len(attempt.result.rows)}{ROWS_CUT}"


def _offered(verdicts: Sequence[Verdict]) -> dict[int, Verdict]:
    """The best readings that would give different answers."""
    distinct: dict[int, Verdict] = {}
    for choice, verdict in enumerate(verdicts):
        if not any(verdict.attempt.is_answered_by(other.attempt) for other in distinct.values()):
            distinct[choice] = verdict
    shown = list(distinct.items())[:READINGS_OFFERED]
    return dict(shown) if shown[1:] else {}


def _close(offered: dict[int, Verdict]) -> dict[int, Attempt]:
    """The best two, and those after them that stand a chance."""
    best = max((verdict.chance for verdict in offered.values()), default=0)
    return {
        choice: verdict.attempt
        for place, (choice, verdict) in enumerate(offered.items())
        if place < 2 or verdict.chance * _FAR >= best
    }


def _averaged(attempt: Attempt, context: Context) -> Sequence[Row]:
    """The months or years behind an average, since "per month" may as well ask for those."""
    query = attempt.query
    if not isinstance(query, tree.Query) or not query.period or not attempt.result.evidence:
        return ()
    match query.steps:
        case (*before, tree.Aggregate("sum", of, (), "month" | "quarter" | "year" as interval)):
            by_period = tree.Aggregate("sum", of, (tree.Column(interval),))
            return run(tree.Query(query.source, query.period, (*before, by_period)), context).rows
    return ()


def _about_nothing(answer: Answer, attempt: Attempt, nearest: Sequence[str]) -> Answer:
    text = f"nothing like {_quoted(attempt.absent)} here. The nearest names are {listed(nearest)}."
    if attempt.candidate.kind == "exists":
        return replace(answer, text=f"No: there is {text}", yes=False, nearest=nearest)
    status: Status = "declined" if answer.status == "answered" else answer.status
    return replace(answer, status=status, text=f"There is {text}", nearest=nearest)


def present(
    verdict: Verdict,
    verdicts: Sequence[Verdict],
    context: Context,
    ids: StableIds,
    nearest_names: Callable[[str], Sequence[str]],
    *,
    min_use: int,
    retrieved: bool,
) -> Answer:
    """The answer for one verdict, with the others as further readings."""
    attempt, books = verdict.attempt, context.books
    result, relevance = attempt.result, attempt.result.log.relevance
    is_rel = round(max(relevance.values(), default=0.0), 3) if retrieved else None
    offered = _offered(verdicts)
    answer = Answer(
        "answered" if verdict.is_use >= min_use else "flagged",
        result.text,
        Reflection(retrieved, is_rel, verdict.is_sup, verdict.is_use),
        _interpretation(attempt, context),
        to_json(attempt.query),
        route=attempt.candidate.route,
        readings={n: _interpretation(own.attempt, context) for n, own in offered.items()},
        clarification=clarification(_close(offered)),
        unused=attempt.candidate.unused,
    )
    if attempt.absent:
        answer = replace(answer, notes=[LOST_ENTRIES] if lost_entries(books) else [])
        return _about_nothing(answer, attempt, nearest_names(attempt.absent[0]))
    result = replace(result, rows=result.rows or _averaged(attempt, context))
    bql, differs = shown_bql(attempt.query, result)
    return replace(
        answer,
        amounts=result.amounts,
        count=result.count,
        percent=result.percent,
        date=result.date,
        yes=result.yes,
        name=result.name,
        rows=result.rows[:MAX_ROWS],
        entries=result.evidence.citations(books, relevance, MAX_ENTRIES),
        entry_count=result.evidence.count(books),
        whole=lambda: (result.rows, result.evidence.citations(books, relevance)),
        mql=shown_mql(attempt.query, result, ids),
        bql=bql,
        bql_differs=differs,
        steps=result.steps,
        notes=[*_notes(attempt, context)],
    )
