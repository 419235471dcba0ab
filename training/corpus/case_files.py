"""Case files: a ledger in brief, and questions about it that are labelled with queries."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from beancount.core.account import parents

from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.context import Context, Hits
from beancount_rag.query.text_parser import from_text
from beancount_rag.text.normalise import normalise
from router.query import Answerer, Condition, Key
from training.corpus.sketch_ledgers import TODAY, sketched_books

CASES = Path(__file__).parent / "cases"
#: The styles of open questions are what those are after.
OPEN_STYLES = {"p": "purpose", "s": "story", "o": "summary"}
STYLES = {"e": "everyday", "a": "accountant's", "c": "compositional", "l": "long", "t": "trap"}
STYLES |= OPEN_STYLES

_SECTION = re.compile(r"^## (\w+)\n", re.MULTILINE)
_QUESTION = re.compile(rf"([{''.join(STYLES)}])(\+?) (\S.*)")
_BRACES = re.compile(r"\{([^{}]+?)=([^{}]*)\}")


class CaseError(ValueError):
    """A line of a case file is not what the corpus's README describes."""


@dataclass(frozen=True)
class Span:
    """Some words of a question, and the part of the query's text that they call for."""

    start: int
    end: int
    #: Empty for an aside.
    fragment: str


@dataclass(frozen=True)
class Label:
    """One fair reading. Words that are in no span are the question's frame."""

    query: tree.Expression
    spans: tuple[Span, ...]
    #: For each `mentions` of the query, the @label of the entries that it means.
    meant: Mapping[str, str]


@dataclass(frozen=True)
class Case:
    """A question, with its label as written. A follow-up leans on the case before it."""

    lineno: int
    style: str
    follows: bool
    question: str
    written: str

    def labels(self) -> list[Label]:
        """The likeliest first. Raises CaseError or QueryError for a faulty one."""
        readings, _, asides = self.written.partition(" ;; ")
        return [_label(self.question, text, asides) for text in readings.split(" || ")]


def _find(words: str, question: str, taken: list[Span]) -> tuple[int, int]:
    """The first free place of some words, whole ones before parts. "a … b" is all from a to b."""
    pattern = ".*?".join(re.escape(normalise(part)) for part in words.split("…"))
    for bounded in (rf"(?<!\w){pattern}(?!\w)", pattern):
        for start in (found.start() for found in re.finditer(f"(?={bounded})", question, re.I)):
            found = re.compile(bounded, re.I).match(question, start)
            if found and not any(span.start < found.end() and start < span.end for span in taken):
                return found.span()
    raise CaseError(f"“{words}” is not in the question, or is taken by another span")


def _label(question: str, text: str, asides: str) -> Label:
    spans: list[Span] = []
    meant: dict[str, str] = {}
    for words in filter(None, map(str.strip, asides.split(" ;; "))):
        spans.append(Span(*_find(words, question, spans), ""))
    fragments = {}
    # The longest first, so that "pay" does not take the place of "take-home pay".
    for braces in sorted(_BRACES.finditer(text), key=lambda braces: -len(braces[1])):
        if braces[0] not in fragments:
            start, end = _find(braces[1], question, spans)
            said, fragment = json.dumps(question[start:end], ensure_ascii=False), braces[2].strip()
            if fragment.startswith("@"):
                meant[question[start:end]], fragment = fragment, f"mentions {said}"
            fragment = {"-": f"about {said} unmatched", "?": f"cannot {said}"}.get(
                fragment, fragment
            )
            if not fragment:
                raise CaseError(f"“{braces[1]}” calls for nothing")
            fragments[braces[0]] = fragment
            spans.append(Span(start, end, fragment))
    query = from_text(_BRACES.sub(lambda braces: fragments[braces[0]], text))
    return Label(query, tuple(sorted(spans, key=lambda span: span.start)), meant)


@dataclass(frozen=True)
class CaseFile:
    """One ledger and its questions."""

    name: str
    books: Books
    today: date
    roles: Mapping[str, str]
    #: The transactions that bear each @label.
    labelled: Mapping[str, set[int]]
    cases: list[Case]

    def context(self, label: Label, mirror: Answerer) -> Context:
        """A context in which a label's `mentions` find just the entries that it means."""

        def search(mentions: tree.Mentions) -> Hits:
            if label.meant.get(mentions.words) not in self.labelled:
                raise CaseError(f"no @label says which entries “{mentions.words}” means")
            found = self.labelled[label.meant[mentions.words]]
            return Hits(Condition("transactions", frozenset[Key](found)), dict.fromkeys(found, 1.0))

        return Context(self.books, mirror, self.today, self.roles, search)


def _cases(text: str, first_line: int) -> Iterator[Case]:
    lines = text.split("\n")
    for index, line in enumerate(lines):
        if line and not line.startswith(" "):
            if not (found := _QUESTION.fullmatch(line)):
                raise CaseError(f"line {first_line + index} is no question: {line}")
            below = lines[index + 1] if lines[index + 1 : index + 2] else ""
            written = below.strip() if below.startswith(" ") else ""
            yield Case(first_line + index, found[1], bool(found[2]), normalise(found[3]), written)


def cases_in(path: Path) -> list[Case]:
    """A file's questions, without the work of loading its ledger."""
    before, heading, questions = path.read_text(encoding="utf-8").partition("## questions\n")
    return [*_cases(questions, (before + heading).count("\n") + 1)]


def read_case_file(path: Path) -> CaseFile:
    """Reads one. Raises ValueError, with the line at fault, if its ledger has an error."""
    text = path.read_text(encoding="utf-8")
    head, *rest = _SECTION.split(text)
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    settings = [*filter(None, head.splitlines())]
    entries = [*filter(None, sections.get("entries", "").splitlines())]
    books, labelled = sketched_books(path.stem, settings, entries, sections.get("beancount", ""))
    words = [line.split() for line in settings]
    declared = {account: own[1] for own in words if own[0] == "role" for account in own[2:]}
    roles = {
        account: declared[named[0]]
        for account in books.accounts
        if (named := [parent for parent in parents(account) if parent in declared])
    }
    today = next((date.fromisoformat(own[1]) for own in words if own[0] == "today"), TODAY)
    return CaseFile(path.stem, books, today, roles, labelled, cases_in(path))
