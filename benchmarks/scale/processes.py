"""Running a command or a probe in a fresh process."""

from __future__ import annotations

import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from benchmarks.scale.probes import Figures

BIN = Path(sys.executable).parent


@contextmanager
def workplace(keep: Path | None) -> Iterator[Path]:
    """A folder for the ledgers, where the processes also keep their index."""
    with TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).absolute()
        os.environ |= {"BEANCOUNT_RAG_CACHE": str(folder / "cache"), "BEANCOUNT_RAG_STATE": scratch}
        # An installed package has its bytecode, and a checkout is to have it too.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        yield folder


def run(*command: object) -> tuple[float, float]:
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


def typical(*command: object) -> float:
    """The median seconds of three runs."""
    return median(run(*command)[0] for _ in range(3))


def apart(probe: Callable[..., Figures], *arguments: object) -> Figures:
    """A probe's figures, from a fresh process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(probe, *arguments).result()


def with_empty_cache(probe: Callable[[Path], Figures], ledger: Path) -> Figures:
    """The same, with no index to start from."""
    kept = os.environ["BEANCOUNT_RAG_CACHE"]
    with TemporaryDirectory() as empty:
        os.environ["BEANCOUNT_RAG_CACHE"] = empty
        try:
            return apart(probe, ledger)
        finally:
            os.environ["BEANCOUNT_RAG_CACHE"] = kept
