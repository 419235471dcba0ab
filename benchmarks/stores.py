"""Ask a question set on the embedded store and on MongoDB, and report any answer that differs."""

from __future__ import annotations

from pathlib import Path
from statistics import median, quantiles

import click

from beancount_rag import Assistant, Settings
from benchmarks.cases import question_set, read_cases


@click.command(help=__doc__)
@question_set
@click.option("--mongo-uri", required=True, help="A server for the ledgers' mirrors, which stay.")
def main(questions: Path, ledgers: Path | None, mongo_uri: str) -> None:
    cases = read_cases(questions, ledgers or questions.parent)
    stores = {"embedded": Settings(mongo_uri=""), "MongoDB": Settings(mongo_uri=mongo_uri)}
    assistants = {
        (ledger, store): Assistant(ledger, settings)
        for ledger in {case.ledger for case in cases}
        for store, settings in stores.items()
    }
    times: dict[str, list[float]] = {store: [] for store in stores}
    differing = queried = 0
    for line, case in enumerate(cases, 1):
        answers = []
        # In turns, since the second to ask finds the question's words already embedded.
        for store in sorted(stores, reverse=line % 2 == 0):
            assistant = assistants[case.ledger, store]
            answer = assistant.ask(case.question, today=case.today, history=case.history).to_json()
            times[store].append(answer.pop("ms"))
            answers.append(answer)
        queried += answers[0]["mql"] is not None
        if fields := [name for name, value in answers[0].items() if value != answers[1][name]]:
            differing += 1
            click.echo(f"Line {line} differs in {', '.join(fields)}.")
    click.echo(f"{differing} of {len(cases)} answers differ. {queried} show a pipeline.\n")
    click.echo("| | median ms | p95 ms |\n|---|---|---|")
    for store, taken in times.items():
        click.echo(f"| {store} | {median(taken):.0f} | {quantiles(taken, n=20)[-1]:.0f} |")
    raise SystemExit(1 if differing else 0)


if __name__ == "__main__":
    main()
