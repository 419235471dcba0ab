"""The entries behind an answer, with links to their context and their source line."""

from __future__ import annotations

from pathlib import Path
from typing import Any
from urllib.parse import quote

from beancount.core import data
from fava.beans.funcs import hash_entry
from fava.context import g
from flask import url_for

from beancount_rag.reflection import Citation
from fava_ext.incognito import Mask
from fava_ext.responses import Json

POSTINGS_SHOWN = 3


def account_link(account: str) -> Json:
    """An account's name, and the address of its page."""
    return {"name": account, "url": url_for("account", name=account)}


def context_link(entry: Any) -> str:
    """The address that opens Fava's overlay for an entry."""
    return f"#context-{hash_entry(entry)}"


def file_name(path: str) -> str:
    """A file's path from the ledger's folder, since 2024/bank and 2025/bank have one name."""
    home, file = Path(g.ledger.beancount_file_path).parent, Path(path)
    folder = next((one for one in (home, home.resolve()) if file.is_relative_to(one)), None)
    return (file.relative_to(folder) if folder else file).as_posix()


def source_link(path: str, line: int) -> Json | None:
    """A line of a file, and the address that edits it. None if no file has the entry."""
    if not line or not path or path.startswith("<"):  # made by a plugin
        return None
    url = url_for("report", report_name="editor", file_path=path, line=line)
    if g.ledger.fava_options.use_external_editor:
        url = f"beancount://{quote(path)}?lineno={line}"
    return {"file": file_name(path), "line": line, "url": url}


def _description(entry: Any) -> str:
    match entry:
        case data.Transaction():
            return entry.narration or ""
        case data.Price():
            return f"Price of {entry.currency}: {entry.amount}"
        case data.Note():
            return f"Note on {entry.account}: {entry.comment}"
        case data.Document():
            return f"Document of {entry.account}: {Path(entry.filename).name}"
        case data.Event():
            return f"Event {entry.type}: {entry.description}"
        case data.Custom():
            return " ".join([entry.type.capitalize(), *(str(part.value) for part in entry.values)])
    return type(entry).__name__


def _postings(citation: Citation) -> list[Any]:
    """Those that were counted, or failing that all. The largest come first."""
    own = citation.postings or getattr(citation.entry, "postings", ())
    postings = [p for p in own if getattr(p.units, "number", None)]
    return sorted(postings, key=lambda p: (-abs(p.units.number), p.units.number < 0))


def cited(citation: Citation, mask: Mask) -> Json:
    """An entry as the page lists it."""
    entry, postings = citation.entry, _postings(citation)
    marks = [f"#{tag}" for tag in sorted(getattr(entry, "tags", None) or ())]
    marks += [f"^{link}" for link in sorted(getattr(entry, "links", None) or ())]
    return {
        "date": entry.date.isoformat(),
        "payee": mask(getattr(entry, "payee", None) or ""),
        "description": mask(_description(entry)),
        "marks": list(map(mask, marks)),
        "postings": [
            account_link(p.account) | {"amount": mask(f"{p.units.number:,f} {p.units.currency}")}
            for p in postings[:POSTINGS_SHOWN]
        ],
        "more_postings": max(0, len(postings) - POSTINGS_SHOWN),
        "context": context_link(entry),
        "source": source_link(citation.filename, citation.lineno),
    }
