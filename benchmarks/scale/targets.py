"""Measure the headline figures of size, speed and memory, each beside its baseline and target."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks.scale import probes
from benchmarks.scale.ledger import write_ledger
from benchmarks.scale.probes import QUESTIONS, TODAY
from benchmarks.scale.processes import BIN, apart, run, with_empty_cache, workplace

#: Gives the main file of a ledger with so many transactions.
Ledgers = Callable[[int], Path]


class Row(NamedTuple):
    """One figure, with its baseline and its target."""

    what: str
    ours: str
    baseline: str
    target: str
    is_met: bool


def _installed_megabytes(requirement: object) -> float:
    with TemporaryDirectory() as folder:
        command = [BIN / "uv", "pip", "install", "--quiet", "--compile-bytecode"]
        command += ["--python", sys.executable, "--target", folder, str(requirement)]
        subprocess.run([*map(str, command)], check=True)
        return sum(file.stat().st_size for file in Path(folder).rglob("*")) / 1e6


def install(_: Ledgers) -> Iterator[Row]:
    """The size of a plain install."""
    ours, fava = map(_installed_megabytes, (Path(__file__).parents[2], "fava"))
    yield Row("A plain install", f"{ours:.0f} MB", f"Fava: {fava:.0f} MB", "700 MB", ours < 700)


def cold(ledgers: Ledgers) -> Iterator[Row]:
    """The time of a first `ask`, once the index is built."""
    ask = BIN / "beancount-rag", "ask", ledgers(1000), QUESTIONS[0], "--no-record", "--today", TODAY
    # In turn, after a round that builds the index and fills the system's file cache.
    rounds = [(run(*ask)[0], run(sys.executable, "-c", "import torch")[0]) for _ in range(6)]
    ours, torch = map(median, zip(*rounds[1:], strict=True))
    baseline = f"`import torch`: {torch:.2f} s"
    yield Row("A cold `ask` at 1,000", f"{ours:.2f} s", baseline, "no longer", ours <= torch)


def memory(ledgers: Ledgers) -> Iterator[Row]:
    """The memory that the extension adds to Fava."""
    for size, most in (1000, 350), (100_000, 700):
        # Indexed beforehand, as at every start but the first.
        run(BIN / "beancount-rag", "ask", ledgers(size), "when did I buy a ladder?", "--no-record")
        runs = (apart(probes.fava, ledgers(size), extension, 2) for extension in (False, True))
        alone, ours = (figures["megabytes"] for figures in runs)
        figures = f"{ours - alone:.0f} MB more", f"Fava alone: {alone:.0f} MB"
        yield Row(f"Memory at {size:,}", *figures, f"{most} MB more", ours - alone <= most)


def question(ledgers: Ledgers) -> Iterator[Row]:
    """The time of a question on the largest ledger."""
    got = apart(probes.questions, ledgers(100_000))
    ours, theirs = got["with BQL"], got["beanquery"]
    figures = f"{ours:.0f} ms", f"beanquery: {theirs:,.0f} ms, {theirs / ours:.1f} times that"
    yield Row("A question at 100,000", *figures, "3 times", theirs >= 3 * ours)


def edit(ledgers: Ledgers) -> Iterator[Row]:
    """The time of the first answer after an edit."""
    ours = apart(probes.fava, ledgers(10_000), True)["answer"]
    load = median(apart(probes.beancount_load, ledgers(10_000))["seconds"] for _ in range(3))
    figures = f"{ours:.2f} s", f"Beancount's load: {load:.2f} s"
    yield Row("The answer after an edit at 10,000", *figures, "a fifth", 5 * ours <= load)


def indexing(ledgers: Ledgers) -> Iterator[Row]:
    """The speed of the first indexing."""
    got = with_empty_cache(probes.indexing, ledgers(100_000))
    ours, plain = got["ours"], got["plain"]
    figures = f"{ours:.0f} texts/s, {ours / plain:.1f} times", f"sentence-transformers: {plain:.0f}"
    yield Row("First indexing at 100,000", *figures, "3 times", ours >= 3 * plain)


PARTS = {part.__name__: part for part in (install, cold, memory, question, edit, indexing)}


@click.command(help=__doc__)
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for ledgers and index.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(keep: Path | None, parts: tuple[str, ...]) -> None:
    def written(folder: Path, size: int) -> Path:
        return write_ledger(folder / str(size), size)

    with workplace(keep) as folder:
        ledgers = cache(partial(written, folder))
        click.echo("| | Measured | Baseline | Target |\n|---|---|---|---|")
        for part in parts or PARTS:
            for *cells, is_met in PARTS[part](ledgers):
                click.echo(f"| {' | '.join(map(str, cells))}{'' if is_met else ' (missed)'} |")


if __name__ == "__main__":
    main()
