"""A ledger's files as text to be changed entry by entry, and written out as a copy."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from beancount.core import data
from beancount.parser import printer

from beancount_rag.ledger import files

_RECONCILING = re.compile(r"\d{4}-\d\d-\d\d\s+(?:balance|pad)\s")
_NAMES = re.compile(r'^(\d{4}-\d\d-\d\d\s+(?:txn|\S)\s+)"([^"\n]*)"\s+"([^"\n]*)"')


@dataclass(frozen=True)
class Spot:
    """A line of the original, which keeps its place whatever is put before it."""

    file: Path
    index: int


def spot_of(entry: data.Directive) -> Spot:
    """The line on which an entry begins."""
    return Spot(Path(entry.meta["filename"]), entry.meta["lineno"] - 1)


def _as_narration(names: re.Match[str]) -> str:
    text = f"{names[2]} {names[3]}".strip()
    return f'{names[1]}"{text}"'


class Draft:
    """A ledger's files in memory, to be changed and written elsewhere."""

    def __init__(self, main: Path, included: list[str]) -> None:
        self._main = main
        self._lines = {
            Path(name): Path(name).read_text(encoding="utf-8-sig").splitlines(keepends=True)
            for name in included
        }
        for lines in self._lines.values():
            lines.append("\n")

    @classmethod
    def of(cls, main: Path) -> Draft:
        """The draft of a ledger and all that it includes."""
        return cls(main, files.load(main).books.options["include"])

    def _clear(self, spot: Spot) -> None:
        lines, at = self._lines[spot.file], spot.index + 1
        while at < len(lines) and lines[at][:1] in (" ", "\t") and lines[at].strip():
            lines[at], at = "", at + 1
        lines[spot.index] = ""

    def replace(self, old: data.Directive, new: data.Directive | None) -> Spot:
        """Puts another entry, or none, in an entry's place."""
        spot = spot_of(old)
        self._clear(spot)
        self._lines[spot.file][spot.index] = printer.format_entry(new) if new else ""
        return spot

    def append(self, text: str, file: Path | None = None) -> Spot:
        """Adds text at the end of a file, by default the main one."""
        lines = self._lines[file or self._main]
        lines += [text, "\n"]
        return Spot(file or self._main, len(lines) - 2)

    def drop_assertions(self) -> None:
        """Takes out every `balance` and `pad`."""
        for file, lines in self._lines.items():
            for index, line in enumerate(lines):
                if _RECONCILING.match(line):
                    self._clear(Spot(file, index))

    def drop_payees(self) -> None:
        """Each payee becomes the start of its narration."""
        for lines in self._lines.values():
            lines[:] = [_NAMES.sub(_as_narration, line) for line in lines]

    def write(self, folder: Path) -> Path:
        """Writes the files into a folder, and returns the main one."""
        for file, lines in self._lines.items():
            copy = folder / file.relative_to(self._main.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text("".join(lines), encoding="utf-8")
        return folder / self._main.name

    def position(self, spot: Spot, folder: Path) -> tuple[str, int]:
        """The file and line of a spot, once the draft is written into the folder."""
        before = "".join(self._lines[spot.file][: spot.index])
        return str(folder / spot.file.relative_to(self._main.parent)), before.count("\n") + 1
