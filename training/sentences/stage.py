"""Trains the sentence tagger on its corpus, with the parser's questions as what is no statement."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from beancount.core.account import leaf

from beancount_rag.ask.parse.question import Question
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.models.parser import FRAME
from beancount_rag.text.name_words import is_bank_text
from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import readable
from training.corpus.case_files import STYLES
from training.corpus.concepts import concepts
from training.job import Job
from training.sentences.corpus import FOLDER, SCHEME
from training.tagging.markup import Line, Part, read_lines
from training.tagging.stage import train_tagger
from training.tagging.variation import Swaps

_QUESTION = re.compile(rf"^[{''.join(STYLES)}]\+? (\S.*)$", re.MULTILINE)
_QUESTIONS, _VARIANTS, _EPOCHS = 2000, 2, 5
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


SWAPS = Swaps(
    freely=("amount", "each", "total", "rate", "asset", "debtor", "mark"),
    within_class=("who", "what", "when", "from", "to", "note", "label", "plus", "minus", "part"),
    from_ledger={"who": _parties, "what": _purchases, "from": _wallets, "to": _wallets},
)


def train_sentences(job: Job) -> dict[str, float]:
    """Writes the tagger, and returns its figures on unseen lines."""
    lines = read_lines(sorted(FOLDER.glob("*.txt")), SCHEME)
    patterns = frozenset(read_lines([FOLDER / "patterns.txt"], SCHEME))
    questions = _questions(job.files())
    lines += job.random("questions").sample(questions, min(_QUESTIONS, len(questions)))
    return train_tagger(
        job, "sentences", lines, SCHEME, SWAPS, variants=_VARIANTS, epochs=_EPOCHS, kept=patterns
    )
