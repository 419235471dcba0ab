"""One page of an answer, with the Beancount text of its entries."""

from __future__ import annotations

from dataclasses import replace

from beancount.parser.printer import EntryPrinter
from mcp.types import CallToolResult

from beancount_rag.ask.answer import MAX_ROWS, ROWS_CUT, Answer
from beancount_rag.mcp.results import result
from beancount_rag.reflection import Citation, Json
from beancount_rag.requests.answer import ReportAnswer

ROWS_A_PAGE, ENTRY_CHARACTERS = 100, 1200
#: What a model has no use for, or finds in `reading` already.
_FOR_PROGRAMS = ("query", "route", "mql", "mql_collection", "bql", "bql_differs", "ms", "read_by")


def _source(citation: Citation) -> str:
    """As it was loaded, with every amount filled in."""
    printed = EntryPrinter(stringify_invalid_types=True)(citation.entry)
    lines = (" " * line.startswith(" ") + " ".join(line.split()) for line in printed.splitlines())
    text = "\n".join(lines)
    return text if len(text) <= ENTRY_CHARACTERS else f"{text[:ENTRY_CHARACTERS]}…"


def _brief(whole: Json) -> Json:
    kept = ("filename", "lineno", "is_rel", "source")
    reading = whole["reading"] and {name: whole["reading"][name] for name in ("text", "query")}
    others = (one["query"] for one in whole["readings"] if one["query"] != reading["query"])
    return {name: value for name, value in whole.items() if name not in _FOR_PROGRAMS} | {
        "reading": reading,
        "readings": [*others],
        "entries": [{name: entry[name] for name in kept} for entry in whole["entries"]],
    }


def paged(answer: Answer, row_offset: int, entry_offset: int, entry_limit: int) -> CallToolResult:
    """The object of `ask --json`, with a page of its rows and one of its entries."""
    rows, entries = answer.rows, answer.entries
    row_stop, entry_stop = row_offset + ROWS_A_PAGE, entry_offset + entry_limit
    is_cut = len(rows) == MAX_ROWS or len(entries) < min(entry_stop, answer.entry_count)
    if is_cut and answer.whole:
        rows, entries = answer.whole()
    cited = entries[entry_offset:entry_stop]
    notes = [note for note in answer.notes if not note.endswith(ROWS_CUT)]
    whole = replace(answer, rows=rows[row_offset:row_stop], entries=cited, notes=notes).to_json()
    for entry, citation in zip(whole["entries"], cited, strict=True):
        entry["source"] = _source(citation)
    whole |= {
        "row_count": len(rows),
        "next_row_offset": row_stop if row_stop < len(rows) else None,
        "next_entry_offset": entry_stop if entry_stop < answer.entry_count else None,
    }
    told = {"report": "\n".join(answer.to_lines())} if isinstance(answer, ReportAnswer) else {}
    return result(whole, _brief(whole) | told)
