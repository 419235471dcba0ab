"""From a finding's fix to a change of that entry's lines and no others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, assert_never

from beancount.core import data
from beancount.parser import parser

from beancount_rag.errors import ReviewError, StaleError, WriteError
from beancount_rag.ledger.draft_marks import GUESSES, REASON
from beancount_rag.ledger.source import Change, LineEdit, SourceFile
from beancount_rag.review import entry_text as text
from beancount_rag.review import finding as edits
from beancount_rag.review.finding import Edit, Finding, Place
from beancount_rag.review.places import Places, position


def _identity(entry: data.Directive) -> tuple[object, ...]:
    names = ("date", "flag", "payee", "narration", "account")
    # A string that runs over several lines has the file's line ends in it.
    return type(entry), *(str(getattr(entry, name, None)).replace("\r", "") for name in names)


def _numbers_on(lineno: int, entry: data.Directive) -> list[Any]:
    postings = getattr(entry, "postings", [])
    return [getattr(p.units, "number", None) for p in postings if position(p.meta)[1] == lineno]


class _Draft:
    """One entry's statements, by the number of the line that each begins on."""

    def __init__(self, entry: data.Directive, source: SourceFile) -> None:
        self._entry, self._source = entry, source
        self._first = position(entry.meta)[1]
        self._old = {
            part.start + 1: "\n".join(source.lines[part.start : part.stop])
            for part in text.statements(source.lines, max(self._first - 1, 0))
        }
        self._new = dict(self._old)
        # A comment may be in any encoding.
        spelt = "\n".join([*self._old.values(), ""]).encode(errors="replace")
        written = parser.parse_string(spelt, report_firstline=self._first)[0]
        if list(map(_identity, written)) != [_identity(entry)]:
            raise self._unlike()
        self._written = written[0]

    def _unlike(self) -> WriteError:
        return StaleError(
            f"Line {self._first} of {self._source.path.name} does not read as the loaded entry:"
            " the file has changed, or a plugin alters the entry. Edit it by hand."
        )

    def _posting_line(self, index: int) -> int:
        postings = getattr(self._entry, "postings", [])
        if not 0 <= index < len(postings):
            raise self._unlike()
        lineno = position(postings[index].meta)[1]
        if text.account_of(self._old.get(lineno, "")) != postings[index].account:
            raise self._unlike()
        return lineno

    def _set_number(self, edit: edits.SetNumber) -> None:
        lineno = self._posting_line(edit.posting)
        edited = text.with_number(self._new[lineno], edit.number)
        if edited == self._new[lineno]:
            return
        loaded = _numbers_on(lineno, self._entry)
        if loaded[1:]:
            raise WriteError("That posting is booked against several lots. Edit it by hand.")
        if loaded != _numbers_on(lineno, self._written):
            raise self._unlike()
        if text.has_total(edited) and edit.number not in (loaded[0], -loaded[0]):
            raise WriteError("That posting's total price would not follow. Edit it by hand.")
        self._new[lineno] = edited

    def _clear_flags(self) -> None:
        if getattr(self._entry, "flag", None) == "!":
            self._new[self._first] = text.with_flag(self._new[self._first], "*")
        for lineno, line in self._new.items():
            if text.account_of(line):
                self._new[lineno] = text.without_flag(line)
            elif text.key_of(line) in (REASON, GUESSES):
                self._new[lineno] = ""

    def apply(self, edit: Edit) -> None:
        head = self._new[self._first]
        if not isinstance(self._entry, data.Transaction) and not isinstance(edit, edits.SetDate):
            raise self._unlike()
        match edit:
            case edits.SetAccount():
                lineno = self._posting_line(edit.posting)
                self._new[lineno] = text.with_account(self._new[lineno], edit.account)
                if text.account_of(self._new[lineno]) != edit.account:
                    raise WriteError(f"“{edit.account}” is not the name of an account.")
            case edits.SetNumber():
                self._set_number(edit)
            case edits.SetDate():
                self._new[self._first] = text.with_date(head, edit.date.isoformat())
            case edits.SetPayee():
                self._new[self._first] = text.with_payee(head, edit.payee)
            case edits.SetNarration():
                self._new[self._first] = text.with_narration(head, edit.narration)
            case edits.ClearFlags():
                self._clear_flags()
            case edits.DeleteEntry():
                raise ValueError("A deletion is no edit of a statement.")
            case _:
                assert_never(edit)

    def line_edits(self) -> Iterator[LineEdit]:
        for lineno, old in self._old.items():
            if (new := self._new[lineno]) != old:
                yield LineEdit(lineno, old.count("\n") + 1, new.split("\n") if new else [])


def _deletions(lines: Sequence[str], firsts: Iterable[int]) -> list[LineEdit]:
    """Each entry takes with it one of the blank lines that would otherwise meet."""
    gone: list[int] = []
    above = -1  # the nearest line before the entry that stays
    for first in sorted(firsts):
        if not gone or gone[-1] != first - 1:
            above = first - 1
        own = text.span(lines, first)
        gone += own
        if above >= 0 and lines[above].strip():
            continue
        if own.stop < len(lines) and not lines[own.stop].strip():
            gone.append(own.stop)
        elif own.stop == len(lines) and above >= 0:
            gone.append(above)
    return [LineEdit(index + 1, 1, []) for index in sorted(gone)]


def _change(source: SourceFile, wanted: Iterable[tuple[data.Directive, list[Edit]]]) -> Change:
    line_edits: list[LineEdit] = []
    deleted = []
    for entry, own in wanted:
        draft = _Draft(entry, source)
        if edits.DeleteEntry() in own:
            deleted.append(position(entry.meta)[1] - 1)
            continue
        _check_compatible(own)
        for edit in own:
            draft.apply(edit)
        if not (made := list(draft.line_edits())):
            raise WriteError("That fix would change nothing in the file. Edit the entry by hand.")
        line_edits += made
    return source.change(line_edits + _deletions(source.lines, deleted))


def _check_compatible(own: Sequence[Edit]) -> None:
    targets = [(type(edit), getattr(edit, "posting", None)) for edit in set(own)]
    if len(set(targets)) < len(targets):
        raise WriteError("Two of these fixes change the same thing. Make one at a time.")


def changes_for(findings: Sequence[Finding], places: Places) -> list[Change]:
    """One change for each file. Writes nothing."""
    wanted: dict[Place, list[Edit]] = defaultdict(list)
    for finding in (part for whole in findings for part in whole.parts or [whole]):
        if finding.fix is None:
            raise ReviewError("It has no fix. Edit its entry by hand.")
        wanted[finding.fixed_place] += finding.fix.edits
    by_file = defaultdict(list)
    for place, own in wanted.items():
        entry = places.entry_at(place)
        if entry is None or place.filename.startswith("<") or places.is_shared(entry):
            raise WriteError("That entry has no lines of its own to change. Edit it by hand.")
        by_file[place.filename].append((entry, own))
    return [_change(SourceFile(file), entries) for file, entries in by_file.items()]
