"""The stage that trains the tagger of requests."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from beancount_rag.ask.parse.question import Question
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, Root
from beancount_rag.text.words import readable
from training.bench import FOLDS
from training.job import Job
from training.requests.corpus import SCHEME, question_lines, request_lines, telling_sample
from training.tagging.markup import Line
from training.tagging.stage import Recipe, train_tagger
from training.tagging.variation import Swaps

#: No question of this fold's ledgers is learnt from.
UNSEEN_FOLD = 0
_QUESTIONS = 11_000


def _accounts(roots: Sequence[Root]) -> Callable[[Line, Question], list[str]]:
    def offers(_: Line, question: Question) -> list[str]:
        accounts = sorted(question.books.under(*roots))
        return [*accounts[::3], *(readable(name.rpartition(":")[2]) for name in accounts)]

    return offers


def _topics(line: Line, question: Question) -> list[str]:
    payees = question.names.catalogues["payees"].names
    return [*_accounts(FLOW_ROOTS)(line, question), *payees[:30]]


SWAPS = Swaps(
    freely=("amount", "item", "account", "topic", "aside", "against", "cash", "accrual"),
    within_class=("period", "cannot"),
    from_ledger={"account": _accounts(BALANCE_ROOTS), "topic": _topics},
)


def train_requests(job: Job) -> dict[str, float]:
    """Writes the tagger, and returns its figures on unseen lines."""
    labelled, files = request_lines(), job.files({*range(FOLDS)} - {UNSEEN_FOLD})
    questions = question_lines(files, labelled)
    sample = telling_sample(questions, labelled, _QUESTIONS, job.random("questions"))
    # Lines without spans get no variants, and these are few beside the questions.
    again = [line for line in labelled if line.kind in SCHEME.untagged] * 2
    return train_tagger(job, "requests", [*labelled, *again, *sample], SCHEME, Recipe(SWAPS))
