"""Measure speed and memory on generated ledgers, each figure beside its baseline."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median

import click

from benchmarks.scale import probes
from benchmarks.scale.ledger import write_ledger
from benchmarks.scale.probes import QUESTIONS, TODAY
from benchmarks.scale.processes import BIN, apart, run, typical, with_empty_cache, workplace


@dataclass
class Size:
    """The measurements on one generated ledger. Each part yields its lines."""

    ledger: Path
    mongo_uri: str | None

    @cached_property
    def load(self) -> float:
        """The seconds that Beancount takes to load it."""
        return median(apart(probes.beancount_load, self.ledger)["seconds"] for _ in range(3))

    def _command(self, name: str, *rest: object) -> list[object]:
        return [BIN / "beancount-rag", name, self.ledger, *rest, "--today", TODAY]

    def questions(self) -> Iterator[str]:
        """The time of a question, beside beanquery's."""
        got = apart(probes.questions, self.ledger)
        yield (
            f"median {got['median']:.0f} ms, p95 {got['p95']:.0f} ms, {got['answered']:.0f} of"
            f" {len(QUESTIONS)} answered; those with BQL {got['with BQL']:.0f} ms against"
            f" beanquery's {got['beanquery']:.0f} ms"
        )

    def opening(self) -> Iterator[str]:
        """The time to the first answers, with an empty cache."""
        got = with_empty_cache(probes.first_open, self.ledger)
        yield f"{got['rest']:.2f} s, the model {got['model']:.1f} s; Beancount {self.load:.2f} s"

    def indexing(self) -> Iterator[str]:
        """The texts embedded a second, beside sentence-transformers."""
        got = with_empty_cache(probes.indexing, self.ledger)
        yield f"{got['ours']:.0f} texts a second against {got['plain']:.0f}"

    def fava(self) -> Iterator[str]:
        """Fava's start, reload and memory, with the extension and without."""
        alone, ours = (apart(probes.fava, self.ledger, extension) for extension in (False, True))
        starts = [apart(probes.fava_start, self.ledger, on)["seconds"] for on in (True, False) * 3]
        yield f"start {median(starts[::2]):.2f} s against {median(starts[1::2]):.2f} s alone"
        yield f"reload {ours['reload']:.2f} s against {alone['reload']:.2f} s alone"
        yield f"the answer after an edit {ours['answer']:.2f} s; Beancount {self.load:.2f} s"
        yield f"{ours['megabytes']:.0f} MB against {alone['megabytes']:.0f} MB alone"

    def growth(self) -> Iterator[str]:
        """The memory that a second ledger adds, and many reloads."""
        got = apart(probes.growth, self.ledger)
        yield f"a second ledger adds {got['second ledger']:.0f} MB"
        yield f"50 reloads add {got['reloads']:.0f} MB to {got['of']:.0f} MB"

    def commands(self) -> Iterator[str]:
        """The time and memory of each command."""
        yield f"--help {typical(BIN / 'beancount-rag', '--help'):.2f} s"
        run(*self._command("audit"))  # it embeds some texts of its own
        commands = {
            "bean-check": [BIN / "bean-check", "--no-cache", self.ledger],
            "audit": self._command("audit"),
            "ask": self._command("ask", QUESTIONS[0], "--no-record"),
            "review": [BIN / "beancount-rag", "review", self.ledger, "--json"],
            "propose": self._command("propose", "paid Shell 40 from checking yesterday"),
        }
        if self.mongo_uri:
            commands["mirror"] = self._command("mirror", "--mongo-uri", self.mongo_uri)
        for name, command in commands.items():
            yield "{} {:.1f} s, {:.0f} MB".format(name, *run(*command))


#: Each part, and the largest ledger that it is run on. The questions come first, and index it.
PARTS = dict.fromkeys(("questions", "opening", "indexing", "fava", "commands"), 10**9)
PARTS |= {"growth": 10_000}


@click.command(help=__doc__)
@click.option("--size", "sizes", multiple=True, default=[1000, 10_000, 100_000], show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for ledgers and index.")
@click.option("--mongo-uri", help="Time the mirror command too, on this server.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(
    sizes: tuple[int, ...], keep: Path | None, mongo_uri: str | None, parts: tuple[str, ...]
) -> None:
    with workplace(keep) as folder:
        for count in sizes:
            size = Size(write_ledger(folder / str(count), count), mongo_uri)
            for part in (name for name in parts or PARTS if count <= PARTS[name]):
                for line in getattr(size, part)():
                    click.echo(f"{count:>7,} {part}: {line}")


if __name__ == "__main__":
    main()
