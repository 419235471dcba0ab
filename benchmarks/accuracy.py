"""Score a question set, with each part of the method switched off in turn if asked."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import click

from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ask.tell.prose.writing import with_prose
from beancount_rag.assistant import build_snapshot
from beancount_rag.errors import BeancountRagError
from beancount_rag.ledger import files
from beancount_rag.query.context import Context
from beancount_rag.settings import Settings
from benchmarks.cases import Case, outcome, question_set, read_cases


class UnguidedPipeline(Pipeline):
    """Links each phrase in every collection, with all of them equally likely."""

    def tools(self, today: date) -> tuple[Linker, Context]:
        linker = Linker(self.snapshot, self.taught, self.settings, is_unguided=True)
        return linker, linker.context(today)


class Variant(NamedTuple):
    """One way to answer, which gets a row of the table."""

    settings: Settings
    pipeline: type[Pipeline] = Pipeline


DEFAULT = {"adaptive retrieval (the default)": Variant(Settings())}
ABLATIONS = {
    "always retrieve": Variant(Settings(gate_threshold=0)),
    "never retrieve": Variant(Settings(gate_threshold=1)),
    "no critic": Variant(Settings(weight_rel=0, weight_sup=0, weight_use=0, min_use=1)),
    "no correction": Variant(Settings(correct_retrieval=False)),
    "no router": Variant(Settings(), UnguidedPipeline),
}


def measure(cases: list[Case], variant: Variant) -> list[str]:
    """The cells of a variant's row. Nothing that was taught of a ledger applies."""
    settings = variant.settings
    pipelines = {
        ledger: variant.pipeline(build_snapshot(files.load(ledger).books, settings), settings)
        for ledger in {case.ledger for case in cases}
    }
    outcomes: Counter[str] = Counter()
    times = []
    for case in cases:
        request = Request(case.question, case.today, case.history)
        answer = with_prose(pipelines[case.ledger].answer(request), settings)
        outcomes[outcome(answer, case)] += 1
        times.append(answer.ms)
    shares = [f"{outcomes[name] / len(cases):.1%}" for name in ("right", "wrong")]
    mistakes = f"{outcomes['caught']} of {outcomes['caught'] + outcomes['wrong']}"
    return [*shares, mistakes, f"{median(times):.0f}", f"{quantiles(times, n=20)[-1]:.0f}"]


@click.command(help=__doc__)
@question_set
@click.option("--ablations", is_flag=True)
@click.option(
    "--router",
    "routers",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Also score the router in this folder. May be repeated.",
)
def main(questions: Path, ledgers: Path | None, ablations: bool, routers: Sequence[Path]) -> None:
    cases = read_cases(questions, (ledgers or questions.parent).absolute())
    others = {f"router: {folder}": Variant(Settings(router=folder)) for folder in routers}
    click.echo("| | right | wrong | mistakes withheld | median ms | p95 ms |\n" + "|---" * 6 + "|")
    try:
        for name, variant in (DEFAULT | (ABLATIONS if ablations else {}) | others).items():
            click.echo(f"| {' | '.join([name, *measure(cases, variant)])} |")
    except BeancountRagError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
