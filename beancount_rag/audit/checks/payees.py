"""A payee one slip of the finger from a usual one. Without payees, the same in a narration."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from rapidfuzz.distance import OSA

from beancount_rag.audit.case import Case
from beancount_rag.audit.suspicion import Suspicion
from beancount_rag.history.bookings import Booking, day_of, grouped
from beancount_rag.history.parties import may_be_misspelling
from beancount_rag.review import kinds
from beancount_rag.review.finding import Fix, SetNarration, SetPayee
from beancount_rag.text.name_words import Words, is_bank_text, split_words, undated_words
from beancount_rag.text.phrasing import counted
from beancount_rag.text.words import FILLERS, is_cjk

#: A spelling used more often than this is a habit.
_RARE = 2
_LONGEST = 80


def _forms(text: str) -> set[str]:
    """Two texts one slip apart share a form, so that no text is compared with all the others."""
    return {text, *(text[:at] + text[at + 1 :] for at in range(len(text)))}


class _Spellings:
    def __init__(self, usual: Iterable[str]) -> None:
        self._by_form = defaultdict(list)
        for text in usual:
            if (2 if is_cjk(text) else 3) <= len(text) <= _LONGEST:
                for form in _forms(text):
                    self._by_form[form].append(text)

    def near(self, text: str) -> list[str]:
        forms = _forms(text) if len(text) <= _LONGEST else ()
        found = {usual for form in forms for usual in self._by_form.get(form, ())}
        return sorted(usual for usual in found if usual != text and _is_slip(text, usual))


def _is_slip(typed: str, usual: str) -> bool:
    """Not so "Tax Jun" and "Tax Jul", which are two things."""
    changed = [(a, b) for a, b in zip(typed.split(), usual.split(), strict=False) if a != b]
    is_dated = len(changed) == 1 and all(map(_is_month, changed[0]))
    # Punctuation, spaces and accents are a matter of taste.
    is_restyled = "".join(split_words(typed)) == "".join(split_words(usual))
    is_other = is_dated or is_restyled or not undated_words(typed)
    return not is_other and may_be_misspelling(typed, usual)


def _is_month(word: str) -> bool:
    return undated_words(f"x {word}") == ("x",)


class _Usual:
    """The entries that have one spelling."""

    def __init__(self, bookings: list[Booking]) -> None:
        self.first, self.count = bookings[0], len(bookings)
        self.dated = sorted(bookings, key=day_of)
        self.accounts = {account for one in bookings for account in one.flows or one.accounts}
        [(self.payee, _)] = Counter(str(one.entry.payee) for one in bookings).most_common(1)


def _is_cut_short(booking: Booking, other: Booking) -> bool:
    """A bank cuts a name off wherever its field ends."""
    ours, theirs = (one.party if one.entry.payee else one.narration for one in (booking, other))
    changed = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b]
    return any(a.startswith(b) or b.startswith(a) for a, b in changed[:1])


def _odds(booking: Booking, typed: str, rare: int, usual: _Usual) -> float:
    # Written so twice, "Dominos" is a way to write "Domino's".
    is_variant = booking.party == usual.first.party or booking.name[:5].isupper()
    if usual.count < 2 * rare or (rare > 1 and is_variant and len(typed) < 9):
        return 0
    if is_bank_text(booking.name) and _is_cut_short(booking, usual.first):
        return 0
    fits = not usual.accounts.isdisjoint(booking.flows or booking.accounts)
    # Short names are often a letter apart.
    length = 1 if len(typed) >= 5 or is_cjk(typed) else 0.5 if len(typed) >= 3 else 0.2
    fit = 1 if fits else 0.03 if len(typed) < 8 else 0.15
    return min(usual.count, 30) * length * fit / rare**2


def _suspicion(
    case: Case, booking: Booking, odds: float, usual: _Usual, claim: str, fix: Fix | None
) -> Suspicion:
    message = f"{claim}, which {counted(usual.count, 'other transaction')} have."
    cited = case.cite_dated(booking, usual.dated)
    if odds >= 1:
        booking.party = usual.first.party
    return Suspicion(kinds.PAYEE, booking.entry, odds, message, fix, cited, like=(claim,))


def _in_payees(case: Case) -> Iterator[Suspicion]:
    named = (booking for booking in case.bookings if booking.entry.payee)
    uses = grouped(named, lambda booking: " ".join(str(booking.entry.payee).casefold().split()))
    spellings = _Spellings(payee for payee, group in uses.items() if len(group) > 1)
    usual = cache(lambda payee: _Usual(uses[payee]))
    for typed, group in uses.items():
        near = spellings.near(typed) if len(group) <= _RARE else []
        # Again as they are written, where capitals tell initials from words.
        near = [u for u in near if may_be_misspelling(str(group[0].entry.payee), usual(u).payee)]
        for booking in group if near else ():
            odds, best = max((_odds(booking, typed, len(group), usual(u)), u) for u in near)
            if odds:
                name = usual(best).payee
                claim = f"The payee {booking.name} looks like a misspelling of “{name}”"
                fix = Fix(f"Change the payee to {name}", (SetPayee(name),))
                yield _suspicion(case, booking, odds, usual(best), claim, fix)


def _mended(narration: str, typed: Words, usual: Words, example: str) -> str | None:
    """`narration` with the misspelt words as `example` writes them."""

    def span(text: str, wanted: Words) -> re.Match[str] | None:
        pattern = r"\W*".join("['’]?".join(map(re.escape, word)) for word in wanted)
        return re.search(rf"\b{pattern}\b", text, re.IGNORECASE)

    wrong, right = span(narration, typed), span(example, usual)
    if wrong and right:
        return narration[: wrong.start()] + right[0] + narration[wrong.end() :]
    return None


def _in_narrations(case: Case) -> Iterator[Suspicion]:
    """Compares the first few words, where a name would stand, or else the whole text."""
    unnamed = [booking for booking in case.bookings if not booking.entry.payee]
    seen = Counter(word for booking in case.bookings for word in set(booking.narration))
    starts: dict[str, list[Booking]] = defaultdict(list)
    for booking in unnamed:
        for size in range(1, min(len(booking.narration), 8) + 1):
            starts[" ".join(booking.narration[:size])].append(booking)
    spellings = _Spellings(start for start, group in starts.items() if len(group) > 2)
    usual = cache(lambda start: _Usual(starts[start]))
    for booking in unnamed:
        rare = [at for at, word in enumerate(booking.narration[:8]) if seen[word] <= _RARE]
        if not rare:
            continue
        options = []
        for size in range(rare[0] + 1, min(len(booking.narration), rare[0] + 3) + 1):
            typed = " ".join(booking.narration[:size])
            for near in spellings.near(typed):
                if _is_misspelt(typed, near):
                    # Words that go on alike leave no doubt that the same thing was meant.
                    sure = size > 1 or size == len(booking.narration) or len(typed) > 5
                    odds = _odds(booking, typed, len(starts[typed]) or 1, usual(near))
                    options.append((odds * (0.7 if sure else 0.3), typed, near))
        odds, typed, best = max(options, default=(0, "", ""))
        if odds:
            pair, example = (tuple(typed.split()), tuple(best.split())), usual(best).first.entry
            text = _mended(booking.entry.narration or "", *pair, example.narration or "")
            fix = Fix(f"Change the text to {text}", (SetNarration(text),)) if text else None
            claim = f"“{typed}” looks like a misspelling of “{best}”"
            yield _suspicion(case, booking, odds, usual(best), claim, fix)


def _is_misspelt(typed: str, usual: str) -> bool:
    """Free text has plurals and tenses."""
    pairs = [(a, b) for a, b in zip(typed.split(), usual.split(), strict=False) if a != b]
    short, long = sorted(pairs[0], key=len) if pairs else ("", "")
    inflected = long.startswith(short) and long[len(short) :] in ("", "s", "d", "n", "e")
    is_word = inflected or pairs[0][0] in FILLERS
    return OSA.distance(typed, usual) == 1 and not is_word


def check(case: Case) -> Iterator[Suspicion]:
    """Suspects misspelt names, and gives the likely ones their usual party."""
    yield from _in_payees(case)
    yield from _in_narrations(case)
