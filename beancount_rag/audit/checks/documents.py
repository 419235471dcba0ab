"""A file that a `document` line or an entry's metadata names, and that is not there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from beancount.core import data

from beancount_rag.audit.case import Case
from beancount_rag.audit.checks.errors import is_missing_document
from beancount_rag.audit.suspicion import CERTAIN, Suspicion
from beancount_rag.review import kinds
from beancount_rag.review.finding import FileExists
from beancount_rag.review.standing import exists

_FILE = re.compile(r"(?!\w+://).+\.(?:pdf|png|jpe?g|gif|tiff?|heic|webp|eml|csv|txt|html?)", re.I)
#: This many gone from a folder that is gone itself are one cause.
_MANY = 3


def _named_in_metadata(case: Case) -> Iterator[tuple[data.Directive, Path]]:
    """Fava links keys that start with "document". Other keys count if most of their files exist."""
    home = Path(case.books.options["filename"]).parent
    roots = [home, *(home / folder for folder in case.books.options["documents"])]
    filed = {Path(entry.filename).name for entry in case.books.of_type(data.Document)}
    folder_of = cache(lambda filename: Path(filename).parent)
    named: dict[str, list[tuple[data.Directive, str]]] = {}
    for booking in case.written:
        for meta in (booking.entry.meta, *(leg.posting.meta or {} for leg in booking.legs)):
            for key, value in meta.items():
                if key != "filename" and isinstance(value, str) and _FILE.fullmatch(value):
                    named.setdefault(key, []).append((booking.entry, value))

    def is_there(entry: data.Directive, name: str) -> bool:
        folders = dict.fromkeys([folder_of(entry.meta["filename"]), *roots])
        return name in filed or any(exists(folder / name) for folder in folders)

    for key, files in named.items():
        sample = files[:: 1 + len(files) // 50]
        if key.startswith("document") or 2 * sum(is_there(*one) for one in sample) >= len(sample):
            for entry, name in files:
                if not is_there(entry, name):
                    yield entry, folder_of(entry.meta["filename"]) / name


def _gone_from(path: Path) -> Path:
    """The topmost folder that is missing, or the file itself."""
    return next((folder for folder in reversed(path.parents) if not exists(folder)), path)


def check(case: Case) -> Iterator[Suspicion]:
    """Reports each missing file, or once a missing folder that held several."""
    errors = filter(is_missing_document, case.books.errors)
    missing = [(error.entry, Path(error.entry.filename)) for error in errors]
    causes: dict[Path, list[tuple[data.Directive, Path]]] = {}
    for entry, path in [*missing, *_named_in_metadata(case)]:
        causes.setdefault(_gone_from(path), []).append((entry, path))
    for gone, group in causes.items():
        files = {path for _, path in group}
        parts = (
            [group]
            if len(files) >= _MANY
            else [[g for g in group if g[1] == f] for f in sorted(files)]
        )
        for part in parts:
            (entry, path), is_folder = part[0], len(files) >= _MANY
            message = f"The document {path.name} is not in {path.parent}."
            if is_folder:
                message = f"The folder {gone} is missing, and with it {len(files)} documents."
            yield Suspicion(
                kinds.DOCUMENT,
                entry,
                CERTAIN if isinstance(entry, data.Document) else 20,
                message,
                related=[other for other, _ in part[1:]],
                until=FileExists(str(gone if is_folder else path)),
                about=gone.name if is_folder else path.name,
                is_shared=is_folder,
            )
