"""Time whole answers with the models loaded, beside beanquery running only the displayed BQL."""

from __future__ import annotations

import time
from pathlib import Path
from statistics import median, quantiles

import beanquery
import click

from beancount_rag import Assistant
from benchmarks.cases import read_cases

ROUNDS = 3


@click.command(help=__doc__)
@click.argument("ledger", type=click.Path(exists=True, path_type=Path))
@click.argument("questions", type=click.Path(exists=True, path_type=Path))
def main(ledger: Path, questions: Path) -> None:
    cases = [case for case in read_cases(questions, ledger.parent) if case.ledger == ledger]
    if not cases:
        raise click.UsageError(f"{questions} has no question about {ledger.name}.")
    assistant, connection = Assistant(ledger), beanquery.connect(f"beancount:{ledger}")
    times: dict[str, list[float]] = {
        "beancount-rag, question to answer": [],
        "beanquery, BQL alone": [],
    }
    ours, theirs = times.values()
    for case in cases * ROUNDS:
        started = time.perf_counter()
        answer = assistant.ask(case.question, today=case.today, history=case.history)
        answered = time.perf_counter()
        ours.append(1000 * (answered - started))
        if answer.bql:
            connection.execute(answer.bql).fetchall()
            theirs.append(1000 * (time.perf_counter() - answered))
    for name, taken in times.items():
        click.echo(
            f"{name}: median {median(taken):.0f} ms, p95 {quantiles(taken, n=20)[-1]:.0f} ms"
        )


if __name__ == "__main__":
    main()
