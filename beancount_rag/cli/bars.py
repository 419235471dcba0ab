"""Progress bars, on standard error and only where that is a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console


class Bars:
    """Shows the stage it was last told of. It is a `Progress`."""

    def __init__(self) -> None:
        self._shown: progress.Progress | None = None
        self._stage = ""

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if not sys.stderr.isatty():
            return
        if stage != self._stage:
            self.clear()
            self._stage = stage
            # The hub draws bars of its own, which count bytes.
            if stage.startswith("Downloading"):
                print(stage, file=sys.stderr)
            else:
                self._shown = _started(stage, total)
        if self._shown:
            self._shown.update(self._shown.task_ids[0], completed=done, total=total)

    def clear(self) -> None:
        """Takes the bar off the screen."""
        if self._shown:
            self._shown.stop()
        self._shown, self._stage = None, ""


def _started(stage: str, total: int | None) -> progress.Progress:
    console = Console(file=sys.stderr)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console,
        transient=True,
    )
    bar.add_task(stage, total=total)
    bar.start()
    # Ctrl-C leaves no chance to bring a hidden cursor back.
    console.show_cursor()
    return bar


@contextmanager
def progress_bars() -> Iterator[Bars]:
    """Bars that are cleared on the way out."""
    bars = Bars()
    try:
        yield bars
    finally:
        bars.clear()
