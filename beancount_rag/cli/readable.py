"""An answer for people to read. Every text goes in as `Text`, so none is taken for markup."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path

from rich import box
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text

from beancount_rag.ask.answer import Answer
from beancount_rag.ask.tell.export import Cell, entry_words, row_table
from beancount_rag.cli.terminal import printable
from beancount_rag.reflection import Citation
from beancount_rag.text.money import plain, total

ROWS_SHOWN, ENTRIES_SHOWN = 40, 5
#: Wider than any line: one that is too long wraps in the terminal, and no figure is ever cut.
_WIDTH = 1_000_000


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _labelled(label: str, text: str, style: str = "dim") -> Text:
    return Text.assemble((f"{label}: ", style), printable(text))


def _doubt(answer: Answer) -> Iterator[Text]:
    if answer.status == "flagged":
        doubt = (
            f"DOUBTFUL (IsUse {answer.reflection.is_use} of 5): check how the question was read."
        )
        yield _text(doubt, "bold yellow")


def _sentence(answer: Answer) -> Iterator[Text]:
    yield from _doubt(answer)
    yield _text(answer.text, "bold" if answer.status == "answered" else "")
    if answer.reading and answer.status != "declined":
        yield _labelled("Read as", answer.reading.text)
        yield _labelled("Query", answer.reading.query)
    for number, step in enumerate(answer.steps, 1):
        yield _labelled(f"Step {number}", step)
    yield from _notes(answer.notes)


def _readings(answer: Answer) -> Iterator[Text]:
    if answer.status == "flagged" and (asked := answer.clarification):
        yield Text()
        yield _text(f"{asked.question} To pick one, ask again with its option:", "dim")
        for choice, label in asked.options.items():
            yield Text.assemble((f"  --reading {choice}  ", "cyan"), printable(label))
    if answer.nearest:
        yield Text("If it means an account, ask again with --account NAME --remember.", "dim")


def _cell(cell: Cell) -> Text:
    return _text("" if cell is None else f"{cell:,f}" if isinstance(cell, Decimal) else str(cell))


def _rows(answer: Answer) -> Iterator[RenderableType]:
    if not answer.rows:
        return
    (label, *headings), *lines = row_table(answer)
    columns = [Column(_cell(label)), *(Column(_cell(h), justify="right") for h in headings)]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for line in lines[:ROWS_SHOWN]:
        table.add_row(*map(_cell, line))
    yield from (Text(), table)
    if more := len(lines[ROWS_SHOWN:]):
        yield Text(f"and {more:,} more, which --csv and --json give", "dim")


def _place(citation: Citation) -> str:
    """As editors take it: from the working folder, where the file lies under it."""
    file = Path(citation.filename)
    shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    return f"{shown}:{citation.lineno}"


def _counted(citation: Citation) -> tuple[str, str]:
    """The account of the postings that were counted, and their sum in each commodity."""
    postings = citation.postings or getattr(citation.entry, "postings", ())
    if len(postings) == len(getattr(citation.entry, "postings", ())):
        # A whole entry sums to nothing, so its debits stand for it.
        postings = [p for p in postings if p.units and p.units.number > 0] or postings
    accounts = {posting.account for posting in postings}
    sums = total({p.units.currency: p.units.number} for p in postings if p.units)
    figures = ", ".join(f"{plain(number):,f} {currency}" for currency, number in sums.items())
    return f"{len(accounts)} accounts" if len(accounts) > 1 else "".join(accounts), figures


def _entries(answer: Answer) -> Iterator[RenderableType]:
    shown = answer.entries[:ENTRIES_SHOWN]
    if not shown:
        return
    some = f" ({len(shown)} of {answer.entry_count:,})" if answer.entry_count > len(shown) else ""
    columns = Column(), Column(), Column(), Column(justify="right"), Column()
    table = Table.grid(*columns, padding=(0, 2))
    for citation in shown:
        entry = citation.entry
        said = _text(entry_words(entry))
        said.truncate(40, overflow="ellipsis")
        counted = map(_text, _counted(citation))
        table.add_row(str(entry.date), said, *counted, _text(_place(citation), "dim"))
    yield from (Text(f"\nEntries{some}:", "dim"), table)


def _prose(answer: Answer) -> Iterator[Text]:
    for number, sentence in enumerate(answer.prose):
        first, count = sentence.entries[0], sentence.entry_count
        cited = _place(first) if count == 1 else f"{count:,} entries"
        doubt = {"full": "", "partial": ", partly supported"}.get(
            sentence.is_sup, ", not supported"
        )
        said = (printable(sentence.text), "bold" if answer.status == "answered" else "")
        yield Text.assemble("\n" * (number == 0), said, (f" [{printable(cited)}{doubt}]", "dim"))


def _notes(notes: Iterable[str]) -> Iterator[Text]:
    return (_labelled("Note", note, "yellow") for note in notes)


def readable(answer: Answer, early: Answer | None = None, *, colour: bool) -> str:
    """An answer as text. With `early`, only the notes, sentences and doubt added since.

    An LLM's answer is another answer, and follows whole.
    """
    written = io.StringIO()
    console = Console(file=written, width=_WIDTH, force_terminal=colour, highlight=False)
    parts = [_sentence, _readings, _rows, _entries, _prose]
    if early and early.read_by != answer.read_by:
        console.print()
    elif early:
        for note in _notes(note for note in answer.notes if note not in early.notes):
            console.print(note)
        parts = [_prose] if early.status == answer.status else [_prose, _doubt, _readings]
    for part in parts:
        for renderable in part(answer):
            console.print(renderable)
    return "".join(f"{line.rstrip()}\n" for line in written.getvalue().splitlines())
