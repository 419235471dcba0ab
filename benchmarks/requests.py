"""How well requests for a report are told from questions that the tagger never learnt from."""

from __future__ import annotations

import json
import time
from collections import Counter
from collections.abc import Iterator
from statistics import median

import click

from beancount_rag.index.names import Names
from beancount_rag.models.loading import WEIGHTS, Models, load_encoder
from beancount_rag.requests.reading import TAGGER, Reader
from beancount_rag.requests.wanted import LAW, Wanted
from training.bench import fold_of
from training.corpus.case_files import CASES, read_case_file
from training.requests.corpus import SCHEME, question_lines, request_lines
from training.requests.stage import UNSEEN_FOLD
from training.tagging.examples import familiar_words
from training.tagging.markup import Line
from training.tagging.stage import is_held_out


def _outcome(wanted: Wanted | None) -> str:
    if wanted is None or wanted.has_topic:
        return "question"
    if wanted.kind == LAW:
        return "declined as law"
    return "report" if wanted.is_plain else "doubtful report, unless the parser is sure"


def _is_plain(line: Line) -> bool:
    return line.kind != "question" and {"topic", "cannot"}.isdisjoint(p.tag for p in line.parts)


def _verdicts(models: Models, seconds: list[float]) -> Iterator[tuple[str, str, str]]:
    """The set, the outcome and the text of each unseen line."""
    labelled, paths = request_lines(), sorted(CASES.glob("*.txt"))
    # The shipped tagger also knows the words of the held-out lines.
    seen = [line for line in labelled if not is_held_out(line)]
    models.tagger(TAGGER).familiar = frozenset(familiar_words(seen, SCHEME, models.encoder.pieces))
    for path in (path for path in paths if fold_of(path.stem) == UNSEEN_FOLD):
        file = read_case_file(path)
        reader = Reader(file.books, Names(file.books), models)
        for line in question_lines([path], labelled):
            started = time.process_time()
            wanted = reader.read(line.text, file.today).wanted
            seconds.append(time.process_time() - started)
            yield "questions", _outcome(wanted), line.text
    for line in filter(is_held_out, labelled):
        outcome = _outcome(wanted := reader.read(line.text, file.today).wanted)
        if _is_plain(line) and wanted and outcome != "question":
            outcome = outcome if wanted.kind == line.kind else f"{outcome}, of another kind"
        yield "requests" if _is_plain(line) else "near misses", outcome, line.text


@click.command(help=__doc__)
@click.option("--show", is_flag=True, help="Print the lines whose outcome is not the usual one.")
def main(show: bool) -> None:
    counts, seconds = dict[str, Counter[str]](), list[float]()
    for kind, outcome, text in _verdicts(Models(load_encoder(), WEIGHTS), seconds):
        counts.setdefault(kind, Counter())[outcome] += 1
        usual = ("report", "declined as law") if kind == "requests" else ("question",)
        if show and outcome not in usual:
            click.echo(f"{kind}: {outcome}: {text}")
    click.echo(json.dumps({**counts, "median ms": round(1000 * median(seconds), 1)}, indent=2))


if __name__ == "__main__":
    main()
