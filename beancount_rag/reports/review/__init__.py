"""The period in review."""

from __future__ import annotations

from collections.abc import Callable, Collection

from beancount_rag.reports.periods import name_of, report_period
from beancount_rag.reports.report import Report, Section
from beancount_rag.reports.request import ReviewRequest
from beancount_rag.reports.review.budgets import budgets
from beancount_rag.reports.review.cash import cash
from beancount_rag.reports.review.changes import changes
from beancount_rag.reports.review.loose_ends import left_to_close, loose_ends
from beancount_rag.reports.review.owed import owed
from beancount_rag.reports.review.recurring import recurring
from beancount_rag.reports.review.statement import Statement
from beancount_rag.reports.runner import Runner, chosen_sections
from beancount_rag.review.queue import Queue


def review(
    request: ReviewRequest, runner: Runner, parties: Collection[str], queue: Queue
) -> Report:
    """`parties` are the accounts that each stand for one client or member."""
    period = report_period(request.period, "month", runner)
    statement = Statement(period, request.against, request.depth, runner)
    sections: dict[str, Callable[[], Section]] = {
        "statement": statement.section,
        "changes": lambda: changes(statement, runner),
        "cash": lambda: cash(period, runner),
        "budgets": lambda: budgets(period, runner),
        "owed": lambda: owed(period, parties, runner),
        "recurring": lambda: recurring(period, runner),
        "to-close": lambda: loose_ends(period, queue, runner),
    }
    keys = chosen_sections(request, [*sections])
    name = name_of(period, runner)
    title = f"Income statement, {name}" if keys == ["statement"] else f"{name} in review"
    made = [sections[key]() for key in keys]
    summary = left_to_close(made[0]) if keys == ["to-close"] else statement.summary()
    return runner.report(request, title, period, summary, made)
