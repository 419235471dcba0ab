"""Runs the checks, in an order in which each can rely on what the earlier ones found."""

from __future__ import annotations

from collections.abc import Sequence

from beancount_rag.audit.case import Case
from beancount_rag.audit.causes import one_each
from beancount_rag.audit.checks import (
    accounts,
    assertions,
    below_zero,
    categories,
    decimals,
    documents,
    duplicates,
    errors,
    flags,
    large_payments,
    missing,
    overdue,
    payees,
    placeholders,
    price_jumps,
    receipts,
    running_balance,
    signs,
    years,
)
from beancount_rag.audit.habits import learnt
from beancount_rag.audit.old_history import summarised
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.progress import Progress, silent

#: Each check, and whether it judges by precedent and so needs some history.
_CHECKS = (
    (years.check, True),
    (payees.check, True),
    (duplicates.check, False),
    (placeholders.check, False),
    (signs.check, True),
    (decimals.check, True),
    (accounts.check, True),
    (categories.check, True),
    (price_jumps.check, True),
    (missing.check, True),
    (large_payments.check, True),
    (receipts.check, True),
    (overdue.check, False),
    (flags.check, False),
    (errors.check, False),
    (documents.check, False),
)


def suspicions_of(
    case: Case, changes: Sequence[Suspicion] = (), progress: Progress = silent
) -> list[Suspicion]:
    """What every check suspects, including what is too faint to queue."""
    found = list(changes)
    if case.has_history:
        _ = case.predictor
    for done, (check, by_precedent) in enumerate(_CHECKS):
        progress("Checking the entries", done, len(_CHECKS))
        if case.has_history or not by_precedent:
            found += check(case)
    for check_of_balances in running_balance.check, assertions.check, below_zero.check:
        found += list(check_of_balances(case, found))
    return found


def queued(case: Case, suspicions: Sequence[Suspicion]) -> tuple[list[Suspicion], int]:
    """The suspicions for the queue, and how many were left out as like a dismissed one."""
    likely, quieted = learnt(case, [one for one in suspicions if case.queues(one)])
    return summarised(case, one_each(case, likely)), quieted
