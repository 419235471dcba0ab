"""The labelled requests, and the questions that they are to be told from."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import log
from pathlib import Path
from random import Random

from beancount_rag.models.parser import FRAME
from beancount_rag.text.words import WORD, fold
from training.corpus.case_files import cases_in
from training.tagging.markup import Line, Part, Scheme, read_lines

FOLDER = Path(__file__).parent.parent / "corpus" / "requests"
SCHEME = Scheme(
    classes=(
        *("question", "law", "review", "statement", "closing", "unreconciled", "tax"),
        *("forecast", "balance", "due", "bills", "runway", "lowest", "afford"),
    ),
    tags=(
        *("period", "against", "amount", "item", "account", "cash", "accrual"),
        *("shortfall", "aside", "topic", "cannot"),
    ),
    untagged=("question", "law"),
)
_SCRIPTS = {"zh": re.compile("[\u3400-\u9fff]"), "fa": re.compile("[\u0600-\u06ff]")}


def request_lines() -> list[Line]:
    """Every labelled line."""
    return read_lines(sorted(FOLDER.glob("*.txt")), SCHEME)


def _language(text: str) -> str:
    """Only its script matters, for the choice of a ledger."""
    return next((name for name, script in _SCRIPTS.items() if script.search(text)), "en")


def question_lines(case_files: Iterable[Path], labelled: Collection[Line]) -> list[Line]:
    """The questions of these files, each once, but for those that are labelled as requests."""
    known = {line.text.casefold() for line in labelled}
    texts = {case.question.casefold(): case.question for p in case_files for case in cases_in(p)}
    return [
        Line("question", _language(text), (Part(FRAME, text),))
        for key, text in texts.items()
        if key not in known
    ]


def _words(line: Line) -> set[str]:
    return {*WORD.findall(fold(" ".join(p.text for p in line.parts if p.tag == FRAME)))}


def telling_sample(
    questions: Sequence[Line], labelled: Sequence[Line], count: int, random: Random
) -> list[Line]:
    """Half are the questions whose words are most like a request's, and half are any others."""
    requests = [line for line in labelled if line.kind != "question"]
    ours, theirs = (Counter(w for one in own for w in _words(one)) for own in (requests, questions))
    scale = len(questions) / len(requests)

    def likeness(line: Line) -> float:
        words = _words(line)
        odds = [log((scale * ours[word] + 1) / (theirs[word] + scale)) for word in words]
        return max(odds, default=0) + sum(odds) / (len(odds) + 1)

    ranked = sorted(questions, key=likeness, reverse=True)
    near, rest = ranked[: count // 2], ranked[count // 2 :]
    return near + random.sample(rest, min(count // 2, len(rest)))
