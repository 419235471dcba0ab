"""The doubts that code raises about a reading, whatever the critic makes of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from beancount_rag.ask.judge.account_doubts import account_doubts
from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.lookup import accounts_in
from beancount_rag.ask.link.shaping import NOT_IN_UNITS
from beancount_rag.ask.parse.caveats import sums_a_pick
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.index.names import below_root
from beancount_rag.ledger.books import FLOW_ROOTS
from beancount_rag.query import tree
from beancount_rag.query.parts import has_twin_sides, leading_conditions, selections
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.thesaurus import are_rivals, is_a_place, names_a_firm, slots_of
from beancount_rag.text.words import content_terms, fold, is_grammar, terms

_PROPER_NAMES = ("payees", "links", "metadata")
_BY_MEANING = ("meaning", "name", "text", "cut")
#: From this chance a phrase is the name of a business, with or without capitals.
_MERCHANT = 0.5


def _of_a_link(link: Link) -> Iterator[str]:
    is_near = link.way == "payees" and link.cover < 0.99 and link.words.islower()
    is_other = link.way == "payees" and max(link.cover, link.name_cover) < TYPO
    is_other |= link.way == "text" and " " in link.words and 0 < link.match.spelt < TYPO
    if (link.way in _PROPER_NAMES and link.cover < 0.6) or (is_other and link.words.istitle()):
        yield f"Only a part of “{link.words}” is in the name that it was taken for."
    elif link.way == "payees" and link.name_cover < 0.6 and is_a_place(link.words):
        yield f"“{link.words}” is a place, and only a part of the name that it was taken for."
    elif is_near and all(
        slot.is_common and slot.text in link.words.split() for slot in slots_of(link.words)
    ):
        yield f"“{link.words}” is only spelt like the name that it was taken for."
    elif link.way in _BY_MEANING and (name := next(_missed_names(link), None)):
        yield f"No name or entry has “{name}”, so this goes by what it seems to mean."
    elif link.way == "payees" and (name := next(_missed_names(link), None)):
        yield f"“{name}” is not in the name that “{link.words}” was taken for."
    elif link.way == "name" and any(thing.is_missed for thing in link.match.things):
        accounts = map(str, link.conditions[0].keys)
        if all(are_rivals(link.words, below_root(account)) for account in accounts):
            yield f"“{link.words}” shares a word with the account, which is for something else."


def _missed_names(link: Link) -> Iterator[str]:
    """The proper names in a phrase that its link lacks. German nouns have capitals too."""
    match, (first, *others) = link.match, link.words.split() or [""]
    is_merchant = match.merchant >= _MERCHANT
    others += [first] * first.isupper()
    named = {*terms(" ".join(word for word in others if word[0].isupper() and len(word) > 1))}
    for thing in match.things:
        is_name = (is_merchant or thing.words[:1].isupper()) and not thing.is_common
        is_name |= names_a_firm(thing.words)
        is_marked = not named.isdisjoint(terms(thing.words)) or thing.words.isupper()
        if thing.is_missed and (is_marked or is_name) and not is_grammar(thing.words):
            yield thing.words
    # "Bill" is no thing to search for, and the thesaurus has rival firms as synonyms.
    is_lost = named - {term for thing in match.things for term in terms(thing.words)}
    if match.things and (is_lost or (is_merchant and first.istitle())) and not match.spelt:
        yield link.words


def _is_plainly_named(link: Link) -> bool:
    """Whether the phrase is a whole name, or surely means one, and is not just a word of it."""
    if link.way not in ("name", "payees", "metadata", "tags", "links"):
        return link.cover >= TYPO or link.score >= 0.9
    if link.way != "name":
        return link.cover >= TYPO and link.name_cover >= 0.3
    parts = (part for key in link.conditions[0].keys for part in str(key).split(":"))
    size = len(content_terms(link.words))
    is_whole = (
        0 < len(own) <= size and own[-1][:4] in fold(link.words)
        for own in map(content_terms, parts)
    )
    return any(is_whole) or (link.cover < 0.99 and link.score >= 0.9)


def _is_half_a_result(query: tree.Query, one: Attempt) -> bool:
    accounts = (accounts_in(own, one.books) for own in leading_conditions(query)[0])
    return query.source == "profit" and any(
        len({*map(one.books.root, own)}) == 1 for own in accounts
    )


def _is_dated_by_itself(query: tree.Query) -> bool:
    """Whether its period is that before or after its own latest or first entry."""
    period, own = query.period, {*leading_conditions(query)[0]}
    if not (own and isinstance(period, tree.Call) and period.function in ("before", "after")):
        return False
    inner = (part for part in tree.walk(period) if isinstance(part, tree.Query))
    return any({*leading_conditions(one)[0]} == own for one in inner)


def _is_toss_up(one: Attempt, attempts: Sequence[Attempt]) -> bool:
    """Whether the dates can as well be read another way, which gives another answer."""
    own = one.candidate
    return any(
        other is not one
        and other.candidate.dates == 1
        and (other.candidate.outline, other.candidate.links) == (own.outline, own.links)
        and not other.is_answered_by(one)
        for other in attempts
    )


def _is_confirmed(one: Attempt, attempts: Sequence[Attempt]) -> bool:
    """Whether the same outline, linked beyond doubt in another way, cites the same entries."""
    return bool(one.result.evidence) and any(
        other is not one
        and other.candidate.outline is one.candidate.outline
        and all(
            link.match.spelt == 1 and not any(_of_a_link(link)) for link in other.candidate.links
        )
        and other.result.evidence.is_same(one.result.evidence, one.books)
        for other in attempts
    )


def _is_also_a_party(link: Link, one: Attempt, attempts: Sequence[Attempt]) -> bool:
    """Whether a firm was taken for an account, as Amazon for its web services, and is elsewhere."""
    if link.way != "name" or link.name_cover >= 0.5 or not names_a_firm(link.words):
        return False
    return one.books.root(str(min(link.conditions[0].keys))) in FLOW_ROOTS and any(
        own.way == "text" and own.words == link.words and not other.is_answered_by(one)
        for other in attempts
        for own in other.candidate.links
    )


def _is_a_past_price(one: Attempt, parse: Parse) -> bool:
    """Whether "a month" became the average of all time, for a fixed charge that is now another."""
    query, amounts = one.query, [*(one.result.amounts or {}).values()]
    if not isinstance(query, tree.Query) or query.period or parse.speaks_of("average"):
        return False
    if query.steps[-1:] != (tree.Aggregate("sum", per="month"),) or len(amounts) != 1:
        return False
    latest = {abs(leg.number) for leg in [*one.result.evidence.legs(one.books)][-3:]}
    return len(latest) == 1 and latest != {amounts[0]}


def _lacks_its_units(one: Attempt, parse: Parse) -> bool:
    """Whether it was asked for units of a holding, and counted something else."""
    named = one.books.held_at_cost & {word.text for word in parse.question.words}
    is_other = one.result.amounts and named and named.isdisjoint(one.result.amounts)
    return one.candidate.kind == "units" and bool(is_other) and not one.candidate.caveats


def doubts(one: Attempt, attempts: Sequence[Attempt], parse: Parse) -> Iterator[str]:
    """The doubts about one of a question's attempts, each as a sentence."""
    links, sides = one.candidate.links, [*selections(one.query)]
    is_confirmed = any(any(_of_a_link(link)) for link in links) and _is_confirmed(one, attempts)
    for link in links:
        if not is_confirmed:
            yield from _of_a_link(link)
        if _is_also_a_party(link, one, attempts):
            yield f"“{link.words}” is a part of an account's name, and other entries name it too."
        if link.is_nothing and not one.absent:
            yield f"Nothing in this ledger is “{link.words}”."
    yield from account_doubts(one, parse)
    if not one.candidate.caveats and _is_toss_up(one, attempts):
        yield "The dates can be read in two ways."
    outline = one.candidate.outline
    is_summed = outline and one.candidate.follows and sums_a_pick(outline, parse)
    if is_summed and one.result.evidence.count(one.books) > 1:
        yield "This adds up all such entries, and not just the one that was last shown."
    if _is_a_past_price(one, parse):
        yield "This is the average of all time, and not what is charged now."
    if _lacks_its_units(one, parse):
        yield NOT_IN_UNITS
    is_part = one.candidate.kind == "share" and len({side.source for side in sides}) == 1
    if is_part and (one.result.percent or 0) > 100:
        yield "The part is larger than the whole."
    if has_twin_sides(one.query):
        yield "This holds a figure against itself."
    if any(map(_is_dated_by_itself, sides)):
        yield "This leaves out one of the very entries that it is about."
    if any(_is_half_a_result(side, one) for side in sides):
        yield "This counts only income or only expenses, and so is no profit."
    guessed = [link.words for link in links if not (link.is_nothing or _is_plainly_named(link))]
    if guessed and not one.result.evidence and not one.absent:
        yield f"Nothing was found, but “{guessed[0]}” may be booked under another name."
