"""Prepares a question for the reader: finds its dates and amounts, and looks up its words."""

from __future__ import annotations

from datetime import date

import torch

from beancount_rag.index.names import Names
from beancount_rag.ledger.books import Books
from beancount_rag.models.encoder import Encoder
from beancount_rag.models.question import HINTS, NAME_HINTS, Question, Word
from beancount_rag.text.amounts import AmountMention, find_amounts
from beancount_rag.text.dates import DateMention, find_dates
from beancount_rag.text.words import WORD, is_cjk, is_filler, terms


def _inside_a_name(mention: DateMention | AmountMention, text: str, names: Names) -> bool:
    """June is no date in "June Park", nor "21" an amount in "Forever 21"."""
    before, after = text[: mention.start].split()[-1:], text[mention.end :].split()[:1]
    own = text[mention.start : mention.end].split()
    payees = names.catalogues["payees"].index
    for neighbour, pair in ((before, [*before, own[0]]), (after, [own[-1], *after])):
        if neighbour and not is_filler(neighbour[0]):
            cover = payees.cover(terms(" ".join(pair)))
            if ((cover.phrase == 1) & (cover.text > 0.9)).any():
                return True
    return False


def _words(text: str, today: date, books: Books, names: Names) -> list[Word]:
    dates = find_dates(text, today, books.fiscal_year_end)
    amounts = find_amounts(text, [(d.start, d.end) for d in dates], books.commodities)
    mentions: list[DateMention | AmountMention] = [*dates, *amounts]
    words, position = [], 0
    for mention in sorted(mentions, key=lambda mention: mention.start):
        if not _inside_a_name(mention, text, names):
            words += [Word(*m.span(), m[0]) for m in WORD.finditer(text, position, mention.start)]
            words.append(
                Word(mention.start, mention.end, text[mention.start : mention.end], mention)
            )
            position = mention.end
    return words + [Word(*m.span(), m[0]) for m in WORD.finditer(text, position)]


def _hints(word: Word, text: str, names: Names) -> list[float]:
    if word.mention:
        return [0.0] * NAME_HINTS + word.shape
    forms = [word.text]
    if is_cjk(word.text):
        forms = [text[max(word.start - 1, 0) : word.end], text[word.start : word.end + 1]]
    return [max(column) for column in zip(*map(names.hints, forms), strict=True)] + word.shape


def prepare(text: str, today: date, books: Books, names: Names, encoder: Encoder) -> Question:
    """A normalised question with its words, masks and hints."""
    words = _words(text, today, books, names)
    masked = ""
    owner_at: dict[int, int] = {}
    for index, word in enumerate(words):
        spaced = index and (
            word.start > words[index - 1].end or word.mention or words[index - 1].mention
        )
        masked += " " * bool(spaced)
        owner_at |= dict.fromkeys(range(len(masked), len(masked) + len(word.masked)), index)
        masked += word.masked
    owners: list[int | None] = []
    tokens: list[list[int]] = [[] for _ in words]
    for token, (start, end) in enumerate(encoder.pieces.encode([masked])[0].offsets):
        covered = sorted({owner_at[at] for at in range(start, end) if at in owner_at})
        owners.append(covered[-1] if covered else None)
        for index in covered:
            tokens[index].append(token)
    per_word = [_hints(word, text, names) for word in words]
    hints = [[0.0] * HINTS if owner is None else per_word[owner] for owner in owners]
    return Question(text, words, masked, owners, tokens, torch.tensor(hints, dtype=torch.float32))
