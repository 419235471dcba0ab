"""Check case files by running every label, and count what they hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import click

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.mirror.duck import Mirror
from beancount_rag.query.result import Result
from beancount_rag.query.run import run
from beancount_rag.text.words import WORD
from training.corpus.case_files import (
    CASES,
    STYLES,
    Case,
    CaseError,
    CaseFile,
    Label,
    read_case_file,
)


def _result(label: Label, file: CaseFile, mirror: Mirror) -> Result | None:
    """None for a question that the language cannot say."""
    if any(isinstance(part, tree.Cannot) for part in tree.walk(label.query)):
        return None
    result = run(label.query, file.context(label, mirror))
    unknown = (doubt for doubt in result.log.doubts if doubt.startswith("The ledger has no"))
    if problem := next(unknown, None):
        raise CaseError(problem)
    return result


def checked(file: CaseFile) -> Iterator[tuple[Case, Result | Exception | None]]:
    """Each case with the result of its likeliest label, or with the fault of any label."""
    mirror = Mirror(file.books)
    for case in file.cases:
        try:
            if not case.written:
                raise CaseError("it has no label")
            labels = case.labels()
            if not any(span.fragment for span in labels[0].spans):
                raise CaseError("no words of the question are marked")
            results = [_result(label, file, mirror) for label in labels]
        except (CaseError, QueryError) as error:
            yield case, error
        else:
            yield case, results[0]


def _is_blank(result: Result) -> bool:
    return not result.evidence and not result.log.absent


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--blank", is_flag=True, help="Also list the labels that select no entry.")
@click.option("--every", type=int, default=0, help="Also print every Nth answer, to read.")
def main(paths: Sequence[Path], blank: bool, every: int) -> None:
    counts: Counter[str] = Counter()
    lengths = []
    for path in paths or sorted(CASES.glob("*.txt")):
        for number, (case, outcome) in enumerate(checked(read_case_file(path))):
            is_blank = isinstance(outcome, Result) and _is_blank(outcome)
            state = (
                "faulty" if isinstance(outcome, Exception) else "blank" if is_blank else "answered"
            )
            counts.update([STYLES[case.style], "unsayable" if outcome is None else state])
            counts["follow-ups"] += case.follows
            lengths.append(len(WORD.findall(case.question)))
            if state == "faulty" or (blank and is_blank) or (every and number % every == 0):
                said = outcome.text[:200] if isinstance(outcome, Result) else outcome or "cannot"
                click.echo(f"{path.stem} {number + 1} {state}: {case.question[:120]}\n    {said}")
    long = sum(length > 12 for length in lengths)
    click.echo(
        f"{len(lengths)} questions, median {median(lengths or [0])} words, {long} over twelve"
    )
    click.echo(", ".join(f"{count} {name}" for name, count in counts.items()))
    raise SystemExit(bool(counts["faulty"]))


if __name__ == "__main__":
    main()
