"""Measure speed and memory on generated ledgers, each figure beside its baseline."""

from __future__ import annotations

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from beancount_rag.models.hub import ENCODER
from benchmarks.scale import probes
from benchmarks.scale.ledger import write_ledger
from benchmarks.scale.probes import QUESTIONS, TODAY, Figures

_BIN = Path(sys.executable).parent
_LOAD_PLAIN = f"from sentence_transformers import SentenceTransformer as S; S({ENCODER.name!r})"


def _run(*command: object) -> tuple[float, float]:
    """Seconds, and the most megabytes that it held."""
    started, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen([*map(str, command)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):  # the audit's 1 means that it found something
        raise click.ClickException(f"{command} ended with status {process.returncode}.")
    return time.perf_counter() - started, usage.ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def _typical(*command: object) -> float:
    return median(_run(*command)[0] for _ in range(3))


def _apart(probe: Callable[..., Figures], *arguments: object) -> Figures:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(probe, *arguments).result()


def _with_empty_cache(probe: Callable[[Path], Figures], ledger: Path) -> Figures:
    kept = os.environ["BEANCOUNT_RAG_CACHE"]
    with TemporaryDirectory() as empty:
        os.environ["BEANCOUNT_RAG_CACHE"] = empty
        try:
            return _apart(probe, ledger)
        finally:
            os.environ["BEANCOUNT_RAG_CACHE"] = kept


@dataclass
class Size:
    ledger: Path
    mongo_uri: str | None

    @cached_property
    def load(self) -> float:
        return median(_apart(probes.beancount_load, self.ledger)["seconds"] for _ in range(3))

    def _command(self, name: str, *rest: object) -> list[object]:
        return [_BIN / "beancount-rag", name, self.ledger, *rest, "--today", TODAY]

    def questions(self) -> Iterator[str]:
        got = _apart(probes.questions, self.ledger)
        yield (
            f"median {got['median']:.0f} ms, p95 {got['p95']:.0f} ms, {got['answered']:.0f} of"
            f" {len(QUESTIONS)} answered; those with BQL {got['with BQL']:.0f} ms against"
            f" beanquery's {got['beanquery']:.0f} ms"
        )

    def opening(self) -> Iterator[str]:
        got = _with_empty_cache(probes.first_open, self.ledger)
        yield f"{got['rest']:.2f} s, the model {got['model']:.1f} s; Beancount {self.load:.2f} s"

    def indexing(self) -> Iterator[str]:
        got = _with_empty_cache(probes.indexing, self.ledger)
        yield f"{got['ours']:.0f} texts a second against {got['plain']:.0f}"

    def fava(self) -> Iterator[str]:
        alone, ours = (_apart(probes.fava, self.ledger, extension) for extension in (False, True))
        starts = [_apart(probes.fava_start, self.ledger, on)["seconds"] for on in (True, False) * 3]
        yield f"start {median(starts[::2]):.2f} s against {median(starts[1::2]):.2f} s alone"
        yield f"reload {ours['reload']:.2f} s against {alone['reload']:.2f} s alone"
        yield f"the answer after an edit {ours['answer']:.2f} s; Beancount {self.load:.2f} s"
        yield f"{ours['megabytes']:.0f} MB against {alone['megabytes']:.0f} MB alone"

    def growth(self) -> Iterator[str]:
        got = _apart(probes.growth, self.ledger)
        yield f"a second ledger adds {got['second ledger']:.0f} MB"
        yield f"50 reloads add {got['reloads']:.0f} MB to {got['of']:.0f} MB"

    def cold(self) -> Iterator[str]:
        ours = _typical(*self._command("ask", QUESTIONS[0], "--no-record"))
        yield f"ask {ours:.1f} s against {_typical(sys.executable, '-c', _LOAD_PLAIN):.1f} s"
        yield f"--help {_typical(_BIN / 'beancount-rag', '--help'):.2f} s"

    def commands(self) -> Iterator[str]:
        _run(*self._command("audit"))  # it embeds some texts of its own
        commands = {
            "bean-check": [_BIN / "bean-check", "--no-cache", self.ledger],
            "audit": self._command("audit"),
            "ask": self._command("ask", QUESTIONS[0], "--no-record"),
            "review": [_BIN / "beancount-rag", "review", self.ledger, "--json"],
            "propose": self._command("propose", "paid Shell 40 from checking yesterday"),
        }
        if self.mongo_uri:
            commands["mirror"] = self._command("mirror", "--mongo-uri", self.mongo_uri)
        for name, command in commands.items():
            yield "{} {:.1f} s, {:.0f} MB".format(name, *_run(*command))


#: Each part, and the largest ledger that it is run on. The questions come first, and index it.
PARTS = dict.fromkeys(("questions", "opening", "indexing", "fava", "commands"), 10**9)
PARTS |= {"growth": 10_000, "cold": 1000}


@click.command(help=__doc__)
@click.option("--size", "sizes", multiple=True, default=[1000, 10_000, 100_000], show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for ledgers and index.")
@click.option("--mongo-uri", help="Time the mirror command too, on this server.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(
    sizes: tuple[int, ...], keep: Path | None, mongo_uri: str | None, parts: tuple[str, ...]
) -> None:
    with TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).absolute()
        os.environ |= {"BEANCOUNT_RAG_CACHE": str(folder / "cache"), "BEANCOUNT_RAG_STATE": scratch}
        for count in sizes:
            size = Size(write_ledger(folder / str(count), count), mongo_uri)
            for part in (name for name in parts or PARTS if count <= PARTS[name]):
                for line in getattr(size, part)():
                    click.echo(f"{count:>7,} {part}: {line}")


if __name__ == "__main__":
    main()
