"""Score an LLM as the second parser on a question set, beside the built-in parser alone."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import click

from beancount_rag.ask.answer import Answer
from beancount_rag.assistant import Assistant
from beancount_rag.cli.options import llm_options
from beancount_rag.errors import BeancountRagError
from beancount_rag.models.endpoint import llm_endpoint
from beancount_rag.settings import Settings
from benchmarks.cases import Case, outcome, question_set, read_cases


def _both_answers(case: Case, assistant: Assistant) -> tuple[Answer, Answer]:
    """Without the LLM, and with it."""
    own: list[Answer] = []
    answer = assistant.ask(
        case.question, today=case.today, history=case.history, before_llm=own.append
    )
    return own[0] if own else answer, answer


def _row(name: str, answers: Sequence[Answer], cases: Sequence[Case]) -> str:
    outcomes = Counter(map(outcome, answers, cases))
    shares = [f"{outcomes[one] / len(cases):.1%}" for one in ("right", "wrong")]
    read, ms = sum(one.read_by == "llm" for one in answers), median(one.ms for one in answers)
    return f"| {name} | {' | '.join(shares)} | {read} | {ms:.0f} |"


@click.command(help=__doc__)
@question_set
@llm_options
def main(questions: Path, ledgers: Path | None, **llm: Any) -> None:
    if not (cases := read_cases(questions, ledgers or questions.parent)):
        raise click.UsageError(f"{questions} has no questions.")
    try:
        settings = Settings(prose=False, **llm)
        if (endpoint := llm_endpoint(settings)) is None:
            raise click.UsageError("Name the LLM with --llm-url and --llm-model.")
        assistants = {path: Assistant(path, settings) for path in {case.ledger for case in cases}}
        with click.progressbar(cases, file=sys.stderr) as waiting:
            pairs = [_both_answers(case, assistants[case.ledger]) for case in waiting]
    except BeancountRagError as error:
        raise click.ClickException(str(error)) from error
    alone, together = zip(*pairs, strict=True)
    for failure, count in Counter(filter(None, (one.llm_error for one in together))).most_common(3):
        click.echo(f"No reading for {count} of the questions: {failure}", err=True)
    when = "always" if settings.llm_always else "when unsure"
    click.echo("| | right | wrong | read by the LLM | median ms |\n" + "|---" * 5 + "|")
    click.echo(_row("the built-in parser", alone, cases))
    click.echo(_row(f"with {endpoint.model}, {when}", together, cases))


if __name__ == "__main__":
    main()
