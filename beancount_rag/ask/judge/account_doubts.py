"""Doubts about accounts that have a phrase's words, and hold something else."""

from __future__ import annotations

from collections.abc import Iterator

from beancount.core.account import leaf

from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.tax_years import yearless
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.index.term_index import NARROWER, TermIndex
from beancount_rag.ledger.books import FLOW_ROOTS
from beancount_rag.query import tree
from beancount_rag.text.thesaurus import senses_of, slots_of
from beancount_rag.text.words import readable

_OF_EVENTS = ("first", "last", "count")
_FEW = 3


def _is_a_side_matter(link: Link, account: str, one: Attempt) -> bool:
    """Whether only its parent has the phrase, as Dental:Insurance has "dentist"."""
    name = leaf(account) or ""
    is_own = TermIndex([name], names=True).in_any_words(link.words)[0] > 0
    is_a_thing = any(slot.is_common for slot in slots_of(name))
    is_loose = not link.match.spelt or one.candidate.kind in _OF_EVENTS
    return one.books.root(account) in FLOW_ROOTS and is_a_thing and is_loose and not is_own


def _is_one_kind(link: Link, account: str, one: Attempt, question: str) -> bool:
    """Whether a little-used account is for one kind of the thing, as Office-Chairs is of chairs."""
    first, *others = slots_of(readable(leaf(account) or "")) or [None]
    if not (first and others and first.is_common) or len(one.books.legs_in[account]) > _FEW:
        return False
    is_said = TermIndex([question]).in_any_words(first.text)[0] > 0
    return link.way == "name" and one.books.root(account) in FLOW_ROOTS and not is_said


def _counts_other_parties(one: Attempt, parse: Parse) -> bool:
    """Whether it asks about clients, these books keep them apart, and it counts others too."""
    books, clients = one.books, slots_of("client")[0].senses
    if not parse.speaks_of("client"):
        return False
    named = [a for a in books.accounts if not clients.isdisjoint(senses_of(leaf(a) or "")[0])]
    own = books.with_children(a for a in named if books.root(a) == "assets")
    theirs = books.legs.where(books.columns.account.among(own)).transaction_mask
    counted = one.result.evidence.legs(books).transaction_mask
    return bool(theirs.any()) and not theirs[counted].all()


def account_doubts(one: Attempt, parse: Parse) -> Iterator[str]:
    """Each as a sentence."""
    books, name = one.books, one.result.name
    for link in (own for own in one.candidate.links if own.way in ("name", "meaning")):
        used = [str(key) for key in link.conditions[0].keys if key in books.legs_in]
        units = {unit for account in used for unit in books.legs_in[account].currencies.used()}
        if units and link.cover <= NARROWER + 0.01 and not any(map(books.is_money, units)):
            yield f"“{link.words}” was taken for an account that holds no money."
        elif (
            len(used) == 1
            and link.cover >= NARROWER
            and (
                _is_a_side_matter(link, used[0], one)
                or _is_one_kind(link, used[0], one, parse.question.text)
            )
        ):
            yield f"Of “{link.words}”, this has only what is booked to {used[0]}."
    if _counts_other_parties(one, parse):
        yield "This also counts entries that did not go through the account for clients."
    is_change = any(isinstance(part, tree.Arithmetic) for part in tree.walk(one.query))
    if is_change and name in books.legs_in and yearless([name]) != {name}:
        yield "That account is new each year, so its change is only its total."
