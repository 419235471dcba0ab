"""Trains the sentence tagger on its corpus, with the parser's questions as what is no statement."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from beancount.core.account import leaf

from beancount_rag.ask.parse.question import Question
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.models.parser import FRAME
from beancount_rag.propose.sentences.hints import SENTENCE_HINTS
from beancount_rag.text.name_words import is_bank_text
from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import readable
from training.corpus.case_files import STYLES
from training.corpus.concepts import concepts
from training.job import Job
from training.sentences.corpus import FOLDER, SCHEME
from training.sentences.knowing import known_hints
from training.sentences.restyling import Restyling
from training.tagging.markup import Line, Part, read_lines
from training.tagging.stage import Recipe, train_tagger
from training.tagging.variation import Swaps

_QUESTION = re.compile(rf"^[{''.join(STYLES)}]\+? (\S.*)$", re.MULTILINE)
_QUESTIONS = 3000
#: These files are never held out.
_KEPT = ("patterns", "contrasts", "woven")
#: Of the day, the month and the whole date.
_DAYS = {
    "en": "{2}, {1}/{0}, {0}/{1}, on {1}/{0}, {2:%b} {0}, {0} {2:%b}, on {2:%B} {0}, {2:%a},"
    " {2:%A}, on {2:%A}, last {2:%A}, {2:%a} {1}/{0}, yesterday, today, this morning, last night",
    "de": "{0}.{1}., am {0}.{1}., {2:%d.%m.%Y}, gestern, heute, montag, Mittwoch, samstag, sonntag",
    "zh": "{1}/{0}, {1}月{0}日, {1}月{0}号, 昨天, 今天, 前天",
}
_PURCHASES = ("noted", "spent", "refund", "billed", "nothing")


def _questions(case_files: Iterable[Path]) -> list[Line]:
    texts = (path.read_text(encoding="utf-8").partition("## questions")[2] for path in case_files)
    found = dict.fromkeys(normalise(one) for text in texts for one in _QUESTION.findall(text))
    return [Line("question", "en", (Part(FRAME, text),)) for text in found]


@cache
def _things(language: str) -> list[str]:
    """What the word lists call purchases, and their categories."""
    bought = [concept for concept in concepts().values() if concept.root == "expenses"]
    items = [words for one in bought for item in one.items for words in item.get(language, [])[1:]]
    return [*map(normalise, items + [p for one in bought for p in one.phrases.get(language, [])])]


def _parties(line: Line, ledger: Question) -> Sequence[str]:
    """Payees as people type them: whole, or by their first word."""
    if line.kind not in (*_PURCHASES, "received", "invoiced"):
        return ()
    names = [normalise(name) for name in ledger.names.catalogues["payees"].names]
    names = [name for name in names if name and not is_bank_text(name)]
    return 3 * names + [first for name in names if len(first := name.split()[0]) > 4]


def _purchases(line: Line, ledger: Question) -> Sequence[str]:
    if line.kind not in _PURCHASES:
        return ()
    accounts = sorted(ledger.books.under("expenses")) * 20 * (line.language == "en")
    return [*_things(line.language), *(readable(leaf(account) or "") for account in accounts)]


def _wallets(line: Line, ledger: Question) -> Sequence[str]:
    accounts = sorted(ledger.books.under(*BALANCE_ROOTS))
    kept = [name for name in accounts if len(ledger.books.legs_in.get(name, ())) > 20]
    return [readable(" ".join(name.split(":")[1:][-size:])) for name in kept for size in (1, 2)]


def _days(line: Line, ledger: Question) -> Sequence[str]:
    """Dates in figures, and weekdays, as people type them."""
    if line.kind == "nothing" or line.language not in _DAYS:
        return ()
    day = date(2024, 1, 1) + timedelta(zlib.crc32(line.text.encode()) % 1000)
    return [one.format(day.day, day.month, day) for one in _DAYS[line.language].split(", ")]


SWAPS = Swaps(
    freely=("amount", "each", "total", "rate", "asset", "debtor", "mark"),
    within_class=("who", "what", "when", "from", "to", "note", "label", "plus", "minus", "part"),
    from_ledger={
        "who": _parties,
        "what": _purchases,
        "from": _wallets,
        "to": _wallets,
        "when": _days,
    },
)
RECIPE = Recipe(
    SWAPS,
    variants=3,
    epochs=4,
    hidden=0.1,
    restyling=lambda lines, random: Restyling(lines, random).of,
    hints=SENTENCE_HINTS,
    hinted=known_hints,
)


def train_sentences(job: Job) -> dict[str, float]:
    """Writes the tagger, and returns its figures on unseen lines."""
    lines = read_lines(sorted(FOLDER.glob("*.txt")), SCHEME)
    patterns, *telling = (read_lines([FOLDER / f"{name}.txt"], SCHEME) for name in _KEPT)
    # Their kinds are rare in the rest, so they count twice.
    lines += (again := [line for own in telling for line in own])
    questions = _questions(job.files())
    lines += job.random("questions").sample(questions, min(_QUESTIONS, len(questions)))
    return train_tagger(job, "sentences", lines, SCHEME, RECIPE, kept={*patterns, *again})
