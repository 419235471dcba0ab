"""Score a question set, with each part of the method switched off in turn if asked.

With an LLM, it is scored beside the built-in parser: a row without it, and a row with it.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import click

from beancount_rag import Assistant, Settings
from beancount_rag.cli.options import llm_options
from beancount_rag.errors import SettingsError
from beancount_rag.models.endpoint import llm_endpoint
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
    times, failures = [], Counter[str]()
    for case in cases:
        answer = assistants[case.ledger].ask(case.question, today=case.today, history=case.history)
        outcomes[outcome(answer, case)] += 1
        outcomes[answer.read_by] += 1
        times.append(answer.ms)
        failures.update(filter(None, [answer.llm_error]))
    for failure, count in failures.most_common(3):
        click.echo(f"No reading from the LLM for {count}: {failure}", err=True)
    shares = [f"{outcomes[name] / len(cases):.1%}" for name in ("right", "wrong")]
    mistakes = f"{outcomes['caught']} of {outcomes['caught'] + outcomes['wrong']}"
    slow = quantiles(times, n=20)[-1] if times[1:] else times[0]
    return [*shares, mistakes, f"{median(times):.0f}", f"{slow:.0f}", str(outcomes["llm"])]


def _variants(llm: Settings, *, ablations: bool) -> dict[str, Settings]:
    own = [*VARIANTS.items()][: None if ablations else 1]
    variants = {name: replace(settings, llm_url="") for name, settings in own}
    if endpoint := llm_endpoint(llm):
        variants[f"with {endpoint.model}, {'always' if llm.llm_always else 'when unsure'}"] = llm
    return variants


@click.command(help=__doc__)
@click.argument("questions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--ledgers", type=click.Path(exists=True, path_type=Path), help="[default: beside QUESTIONS]"
)
@click.option("--ablations", is_flag=True)
@llm_options
def main(questions: Path, ledgers: Path | None, ablations: bool, **llm: Any) -> None:
    try:
        variants = _variants(Settings(**llm), ablations=ablations)
    except SettingsError as error:
        raise click.UsageError(str(error)) from error
    cases = read_cases(questions, ledgers or questions.parent)
    click.echo("| | right | wrong | mistakes withheld | median ms | p95 ms | read by an LLM |")
    click.echo("|---" * 7 + "|")
    for name, settings in variants.items():
        click.echo(f"| {' | '.join([name, *measure(cases, settings)])} |")


if __name__ == "__main__":
    main()
