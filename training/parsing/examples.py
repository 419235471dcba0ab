"""The parser's examples, from the case files."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from beancount_rag.ask.parse.actions import WHOLE, Action, Slot, actions_of
from beancount_rag.ask.parse.earlier import Earlier, hint_of
from beancount_rag.ask.parse.periods import PERIOD_SLOTS, datings
from beancount_rag.ask.parse.question import Question, words_of
from beancount_rag.errors import QueryError
from beancount_rag.index.names import Names
from beancount_rag.models.parser import ASIDE, FOCUSES, FRAME, MAX_ACTIONS, SPECIAL, Vocabulary
from beancount_rag.models.pieces import START, Pieces
from beancount_rag.query import tree
from beancount_rag.query.mirror.duck import Mirror
from beancount_rag.query.run import run
from beancount_rag.text.words import fold
from training.corpus.case_files import OPEN_STYLES, Case, CaseError, CaseFile
from training.data.vocabulary import typo
from training.parsing.alignment import Alignment
from training.parsing.canonical import canonical
from training.parsing.example import Example, Step, Word

_ENGLISH = re.compile(r"\b(?:how|what|the|my|our|which|when|did|last)\b", re.IGNORECASE)
_FRAGMENT_WORD = re.compile(r"[\w%]+|[<>=]+|[-+*/]")
#: Of the actions that a fragment has, its words are tagged with the first in this order.
_TELLING = ("from", "call", "text", "column", "node", "step", "arithmetic", "comparison", "clause")
_UNTELLING = ("where", "sum", "by", "of", "=", "amount", "value", "role", "root", "in", "has")
#: An action is learnt once this many questions have it.
_LEAST_USES = 3
#: A word is familiar if more than this share of its uses are outside a slot.
_FRAMING = 0.3


@dataclass(frozen=True)
class Aligned:
    """A case with its question as the parser sees it, and its outline."""

    case: Case
    alignment: Alignment
    query: tree.Expression
    outline: tree.Expression
    #: The query of the case before it, if it follows that up.
    previous: tree.Expression | None


def _generalises(alignment: Alignment, query: tree.Expression, file: CaseFile) -> bool:
    """Whether a role or a root gives the same answer as the accounts that it stands for."""
    general = tree.rewritten(query, lambda part: alignment.generalised.get(part, part))
    mirror = file.books.derived("mirror", lambda: Mirror(file.books))
    theirs, ours = (run(one, file.context(alignment.label, mirror)) for one in (query, general))
    return (theirs.amounts, theirs.count) == (ours.amounts, ours.count)


def aligned(file: CaseFile, pieces: Pieces) -> Iterator[Aligned]:
    """The cases whose every name, date and number has words that call for it."""
    names, previous = Names(file.books), None
    for case in file.cases:
        question = Question(
            case.question, words_of(case.question, pieces), file.today, file.books, names
        )
        try:
            label = case.labels()[0]
            query = canonical(label, case.question, file.books)
            before, previous = previous if case.follows else None, query
            alignment = Alignment(question, label, Earlier.of(before, file.books), file.roles)
            outline = alignment.outline(query)
            if not alignment.generalised or _generalises(alignment, query, file):
                yield Aligned(case, alignment, query, outline, before)
        except (CaseError, QueryError):
            continue


def _tag(fragment: str, actions: Sequence[Action]) -> str:
    said = _FRAGMENT_WORD.findall(fragment.replace("party", "payee").replace("!=", "not"))
    named = {(*re.split(r":|/(?=\d)| ", name)[:2], name) for name, slot in actions if not slot}
    own = [
        (word in _UNTELLING, _TELLING.index(kind) if kind in _TELLING else len(_TELLING), name)
        for kind, word, name in named
        if word in said
    ]
    return min(own)[-1] if own else FRAME


def _tags(one: Aligned, actions: Sequence[Action]) -> list[str]:
    tags = [FRAME] * len(one.alignment.question.words)
    for span in one.alignment.label.spans:
        first, last = one.alignment.words(span)
        tag = _tag(span.fragment, actions) if span.fragment else ASIDE
        tags[first : last + 1] = [tag] * (last + 1 - first)
    for name, slot in actions:
        if slot and not slot.is_kept and slot.first != WHOLE:
            tag = "slot:period" if slot.kind in PERIOD_SLOTS else name
            tags[slot.first : slot.last + 1] = [tag] * (slot.last + 1 - slot.first)
    return tags


def _sort(slot: Slot, one: Aligned, source: str) -> str:
    question, meanings = one.alignment.question, one.alignment.meanings.get(slot)
    if slot.is_kept or slot.first == WHOLE or slot.kind == "cannot":
        return ""
    if slot.kind == "topic" and meanings:
        is_absent = isinstance(meanings[0], tree.About)
        return f"topic {source} {is_absent or hint_of(meanings[0], question.books)}"
    if slot.kind not in PERIOD_SLOTS:
        return "" if slot.kind == "key" else slot.kind
    around = question.dates_at(*question.extent(slot.first, slot.last))
    read = datings(question, slot.first, slot.last, None)
    if not read or read[0].unread or any(m.earlier or m.later for m in around):
        return ""
    period = read[0].period
    is_ahead = period.first is not None and period.first >= question.today
    return f"period {not period.first} {not period.last} {period.grain} {is_ahead}"


def _packed(hints: Iterable[np.ndarray]) -> list[bytes]:
    return [(255 * row).astype(np.uint8).tobytes() for row in hints]


def _as_earlier(earlier: Earlier) -> tuple[tuple[str, bytes], ...]:
    return tuple(zip(earlier.actions, _packed(earlier.hints), strict=True))


def _example(one: Aligned, pool: str, ledger: str, pieces: Pieces, random: Random) -> Example:
    question, actions = one.alignment.question, [*actions_of(one.outline)]
    whole, *hints = _packed(question.hints)
    long = [w.text.lower() for w in question.words if len(w.text) > 4 and w.text.isalpha()]
    mistyped = dict(zip(long, pieces.encode([typo(word, random) for word in long]), strict=True))
    words = [
        Word(
            word.tokens,
            own,
            tag,
            (*slip.ids[1:-1],) if (slip := mistyped.get(word.text.lower())) else (),
        )
        for word, own, tag in zip(question.words, hints, _tags(one, actions), strict=True)
    ]
    steps, source = [], ""
    for name, slot in actions:
        source = name if name.startswith("from:") else source
        if slot is None:
            steps.append(Step(name))
        else:
            first, last = (place + (not slot.is_kept) for place in (slot.first, slot.last))
            steps.append(Step(name, first, last, slot.is_kept, _sort(slot, one, source)))
    return Example(
        (Word((START,), whole, FRAME), *words),
        tuple(steps),
        _as_earlier(one.alignment.earlier),
        _as_earlier(Earlier.of(one.query, question.books)),
        one.case.follows,
        FOCUSES.index(OPEN_STYLES.get(one.case.style, "none")),
        pool,
        ledger,
    )


@dataclass(frozen=True)
class Examples:
    """One ledger's examples, and the text of each of their words."""

    examples: list[Example]
    texts: list[list[str]]


def examples_of(file: CaseFile, pieces: Pieces) -> Examples:
    """A question that is too long, or has a word without a token, is left out."""
    is_english = 2 * sum(bool(_ENGLISH.search(c.question)) for c in file.cases) > len(file.cases)
    made, random = Examples([], []), Random(file.name)
    for one in aligned(file, pieces):
        pool = "English" if is_english and one.case.question.isascii() else file.name
        example = _example(one, pool, file.name, pieces, random)
        if len(example.steps) < MAX_ACTIONS and all(word.tokens for word in example.words):
            made.examples.append(example)
            made.texts.append(["", *(fold(word.text) for word in one.alignment.question.words)])
    return made


def vocabulary_of(made: Iterable[Examples]) -> Vocabulary:
    """The actions that are used often enough, and the words that often frame a question."""
    uses: Counter[str] = Counter()
    said, framing = Counter[str](), Counter[str]()
    for own in made:
        for example, texts in zip(own.examples, own.texts, strict=True):
            uses.update({step.action for step in example.steps})
            for word, text in zip(example.words, texts, strict=True):
                said[text] += word.tag != ASIDE
                framing[text] += word.tag != ASIDE and not word.tag.startswith("slot:")
    actions = sorted(name for name, count in uses.items() if count >= _LEAST_USES)
    familiar = (text for text, count in framing.items() if text and count > _FRAMING * said[text])
    return Vocabulary([*SPECIAL, *actions], sorted(familiar))
