"""Score a question set, with each part of the method switched off in turn if asked."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from statistics import median, quantiles

import click

from beancount_rag import Assistant, Settings
from benchmarks.cases import Case, outcome, read_cases

VARIANTS = {
    "adaptive retrieval (the default)": Settings(),
    "always retrieve": Settings(gate_threshold=0),
    "never retrieve": Settings(gate_threshold=1),
    "no critic": Settings(weight_rel=0, weight_sup=0, weight_use=0, min_use=1),
    "no correction": Settings(correct_retrieval=False),
}


def measure(cases: list[Case], settings: Settings) -> list[str]:
    assistants = {ledger: Assistant(ledger, settings) for ledger in {case.ledger for case in cases}}
    outcomes: Counter[str] = Counter()
    times = []
    for case in cases:
        answer = assistants[case.ledger].ask(case.question, today=case.today, history=case.history)
        outcomes[outcome(answer, case)] += 1
        times.append(answer.ms)
    shares = [f"{outcomes[name] / len(cases):.1%}" for name in ("right", "wrong")]
    mistakes = f"{outcomes['caught']} of {outcomes['caught'] + outcomes['wrong']}"
    return [*shares, mistakes, f"{median(times):.0f}", f"{quantiles(times, n=20)[-1]:.0f}"]


@click.command(help=__doc__)
@click.argument("questions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--ledgers", type=click.Path(exists=True, path_type=Path), help="[default: beside QUESTIONS]"
)
@click.option("--ablations", is_flag=True)
def main(questions: Path, ledgers: Path | None, ablations: bool) -> None:
    cases = read_cases(questions, ledgers or questions.parent)
    click.echo("| | right | wrong | mistakes withheld | median ms | p95 ms |\n" + "|---" * 6 + "|")
    for name, settings in list(VARIANTS.items())[: None if ablations else 1]:
        click.echo(f"| {' | '.join([name, *measure(cases, settings)])} |")


if __name__ == "__main__":
    main()
