"""Score open questions: the rules, the generator, its base model under plain RAG, and the list."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import Any

import click
from beancount.parser import printer
from transformers import AutoTokenizer, T5ForConditionalGeneration

from beancount_rag.ask.answer import Answer
from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ask.tell.prose.direct import DirectWriter
from beancount_rag.ask.tell.prose.prompts import PromptedWriter
from beancount_rag.ask.tell.prose.tokens import IS_REL, IS_SUP, IS_USE, RETRIEVE, Segment, likeliest
from beancount_rag.ask.tell.prose.writing import shared_generator, written_by
from beancount_rag.assistant import build_snapshot
from beancount_rag.ledger import files
from beancount_rag.models.hub import GENERATOR
from beancount_rag.settings import Settings
from benchmarks.prose.grounding import invented
from training.prose.corpus import annotated, briefs

BLIND = Path(__file__).parents[1] / "blind"
#: Entries that the command line lists, and that the base model is shown.
LISTED = 5
VARIANTS = {
    "no weights (0, 0, 0)": Settings(weight_rel=0, weight_sup=0, weight_use=0),
    "relevance alone (1, 0, 0)": Settings(weight_sup=0, weight_use=0),
    "support heavy (1, 3, 0.5)": Settings(weight_sup=3),
    "usefulness heavy (1, 1, 3)": Settings(weight_use=3),
    "usefulness alone (0, 0, 1)": Settings(weight_rel=0, weight_sup=0, weight_use=1),
    "fully supported only": Settings(full_support_only=True),
}

#: Each text of an answer, with the entries that it cites.
Said = list[tuple[str, list[Any]]]


@cache
def _pipeline(ledger: Path) -> Pipeline:
    return Pipeline(build_snapshot(files.load(ledger).books, Settings()))


@dataclass(frozen=True)
class Case:
    """An open question, with the entries that answer it."""

    pipeline: Pipeline
    request: Request
    #: Line numbers: what it is about, and all that it would be fair to cite.
    about: frozenset[int]
    fair: frozenset[int]


def read_cases(questions: Path) -> list[Case]:
    """The questions of a JSON Lines file, whose ledgers are under `BLIND`."""
    return [
        Case(
            _pipeline(BLIND / c["ledger"]),
            Request(c["question"], date.fromisoformat(c["today"]), c.get("history", ())),
            frozenset(c.get("about", ())),
            frozenset([*c.get("about", ()), *c.get("related", ())]),
        )
        for c in map(json.loads, questions.read_text(encoding="utf-8").splitlines())
    ]


class Remembering:
    """The generator, asked each prompt once whatever the weights."""

    def __init__(self) -> None:
        self._generator = shared_generator(None)
        self._known: dict[str, Any] = {}

    def _asked(
        self, ask: Callable[[Sequence[str]], list[Any]], prompts: Sequence[str]
    ) -> list[Any]:
        if new := [prompt for prompt in prompts if prompt not in self._known]:
            self._known |= dict(zip(new, ask(new), strict=True))
        return [self._known[prompt] for prompt in prompts]

    def retrieve(self, prompts: Sequence[str]) -> list[float]:
        return self._asked(self._generator.retrieve, prompts)

    def segments(self, prompts: Sequence[str]) -> list[Segment]:
        return self._asked(self._generator.segments, prompts)


def _listed(answer: Answer) -> Said:
    return [("", [citation.entry]) for citation in answer.entries[:LISTED]]


def _sentences(answer: Answer) -> Said:
    return [(one.text, [citation.entry for citation in one.entries]) for one in answer.prose]


def _plain_rag() -> Callable[[Case], Said]:
    tokenizer = AutoTokenizer.from_pretrained(GENERATOR.name)
    model: Any = T5ForConditionalGeneration.from_pretrained(GENERATOR.name)

    def answer(case: Case) -> Said:
        always = replace(case.pipeline, settings=Settings(gate_threshold=0, prose=False))
        entries = [citation.entry for citation in always.answer(case.request).entries[:LISTED]]
        entries = [entry for entry in entries if hasattr(entry, "postings")]
        context = " ".join(" ".join(map(printer.format_entry, entries)).split())
        prompt = f"{context}\n\nAnswer in a few sentences: {case.request.question}"
        written = model.generate(**tokenizer(prompt, return_tensors="pt"), max_new_tokens=60)
        text = str(tokenizer.decode(written[0], skip_special_tokens=True))
        return [(text, entries)] if entries else []

    return answer


def _row(name: str, answers: Sequence[tuple[Case, Said]], asked: int) -> str:
    """Each answer weighs the same, and within it each sentence."""
    given = [(case, said) for case, said in answers if said]
    precision, coverage, inventing = [], [], 0
    for case, said in given:
        lines = [[entry.meta["lineno"] for entry in entries] for _, entries in said]
        precision.append(fmean(fmean(line in case.fair for line in own) for own in lines))
        if case.about:
            coverage.append(len(case.about & {n for own in lines for n in own}) / len(case.about))
        spellings = case.pipeline.snapshot.spellings
        inventing += any(invented(text, entries, spellings) for text, entries in said if text)
    words = median(sum(len(text.split()) for text, _ in said) for _, said in given)
    shares = f"{fmean(precision):.1%} | {sum(coverage) / asked:.1%}"
    return f"| {name} | {len(given)} | {inventing} | {shares} | {words:.0f} |"


def _agreement(cases: Sequence[Case], writer: Remembering) -> None:
    """On the reading that is shown, with the generator writing freely."""
    pairs: dict[str, list[tuple[object, object]]] = defaultdict(list)
    threshold, least = Settings().gate_threshold, Settings().min_use - 1
    for case in cases:
        read = None if case.request.history else next(briefs(case.pipeline, case.request), None)
        if read and not read.is_runner_up:
            segments, steps = annotated(read)
            for one, own in zip(
                segments, writer.segments([s.prompt for s in segments]), strict=True
            ):
                is_rel, *_, is_sup, is_use = one.tokens
                pairs["IsRel"].append((IS_REL.index(is_rel), likeliest(own.is_rel)))
                pairs["IsSup"].append((IS_SUP.index(is_sup), likeliest(own.is_sup)))
                pairs["IsUse"].append(
                    (IS_USE.index(is_use) >= least, likeliest(own.is_use) >= least)
                )
                pairs["IsUse, to the level"].append((IS_USE.index(is_use), likeliest(own.is_use)))
            for step, chance in zip(steps, writer.retrieve([s.prompt for s in steps]), strict=True):
                pairs["Retrieve"].append((step.tokens[0] == RETRIEVE[1], chance >= threshold))
    for name, own_pairs in pairs.items():
        labels = {label for label, _ in own_pairs}
        balanced = fmean(fmean(b == a for a, b in own_pairs if a == label) for label in labels)
        agreed = fmean(a == b for a, b in own_pairs)
        click.echo(f"{name}: {agreed:.1%} of {len(own_pairs)}, {balanced:.1%} by class")


@click.command(help=__doc__)
@click.argument("questions", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--no-base", is_flag=True, help="Leave out the base model, which is slow.")
def main(questions: Path | None, no_base: bool) -> None:
    cases, model = read_cases(questions or BLIND / "open" / "questions.jsonl"), Remembering()
    plain, writer = [case.pipeline.answer(case.request) for case in cases], PromptedWriter(model)
    direct, written = (
        [written_by(one, answer, Settings()) for answer in plain]
        for one in (DirectWriter(), writer)
    )
    briefed = [index for index, answer in enumerate(plain) if answer.brief]
    click.echo(f"{len(briefed)} of {len(cases)} were read as open and had entries.")
    for name, answers in ("the rules", direct), ("the generator", written):
        ms = [answers[index].ms for index in briefed]
        click.echo(f"With {name}: a median of {median(ms):.0f} ms, at most {max(ms):.0f}.")
    closed = read_cases(BLIND / "open" / "closed.jsonl")
    opened = sum(bool(case.pipeline.answer(case.request).brief) for case in closed)
    click.echo(f"{opened} of {len(closed)} questions that only sound open were read as open.")
    _agreement(cases, model)

    def row(
        name: str, said: Callable[[Answer], Said], answers: Sequence[Answer], *statuses: str
    ) -> None:
        pairs = zip(cases, answers, strict=True)
        kept = [(case, said(answer)) for case, answer in pairs if answer.status in statuses]
        click.echo(_row(name, kept, answerable))

    answerable = sum(bool(case.about) for case in cases)
    click.echo(
        "| | answers | inventing | citation precision | coverage | words |\n" + "|---" * 6 + "|"
    )
    row("the rules", _sentences, direct, "answered")
    row("the generator", _sentences, written, "answered")
    row("the plain list", _listed, plain, "answered")
    if not no_base:
        base = _plain_rag()
        click.echo(_row("base model, always retrieving", [(c, base(c)) for c in cases], answerable))
    row("the rules, doubtful answers too", _sentences, direct, "answered", "flagged")
    row("the generator, doubtful answers too", _sentences, written, "answered", "flagged")
    row("the plain list, doubtful answers too", _listed, plain, "answered", "flagged")
    for name, settings in VARIANTS.items():
        varied = [written_by(writer, answer, settings) for answer in plain]
        row(name, _sentences, varied, "answered", "flagged")


if __name__ == "__main__":
    main()
