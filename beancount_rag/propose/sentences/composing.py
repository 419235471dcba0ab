"""Composes a reading's spans into a statement. A span that finds no place in it is a doubt."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from beancount_rag.ask.parse.tagged import Span, Tagged
from beancount_rag.errors import DraftError
from beancount_rag.propose.draft import MissingError
from beancount_rag.propose.judging import Case
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.days import day_of, has_a_day, names_a_day
from beancount_rag.propose.sentences.figures import count_of, figure_of, rate_of, size_of
from beancount_rag.propose.sentences.reading import Reading
from beancount_rag.propose.sentences.replies import Replies, need_amount
from beancount_rag.propose.sentences.statement import Extra, Figure, Item, Share, Size, Statement

_PHRASES = ("who", "what", "when", "from", "to", "label", "asset", "note", "aside", "cannot")
_NO_PLACE_AFTER = {"paid by": ("note", "aside", "what"), "not": ("what", "from", "when")}
_ACCOUNT = re.compile(r"[^\W\d_][\w-]*(?::[\w-]+)+")


def _gap(one: Span, other: Span) -> int:
    return max(one.first - other.last, other.first - one.last)


def _is_count(word: str) -> bool:
    return (counted := count_of(word)) is not None and counted[0] != 1 and counted[0] < 100


def _paired(names: Sequence[Span], figures: Sequence[Span]) -> dict[Span, Span]:
    """Each figure's name: in turn where they alternate, and else the nearest that is left."""
    pairs = [
        sorted(pair, key=lambda span: span.first) for pair in zip(names, figures, strict=False)
    ]
    places = [span.first for pair in pairs for span in pair]
    if len(names) == len(figures) and places == sorted(places):
        return dict(zip(figures, names, strict=True))
    found: dict[Span, Span] = {}
    for figure, name in sorted(((f, n) for f in figures for n in names), key=lambda p: _gap(*p)):
        if figure not in found and name not in found.values() and _gap(figure, name) <= 3:
            found[figure] = name
    return found


def _joined(read: Tagged) -> list[Span]:
    """The spans with words in them. Names and phrases that touch are one."""
    spans: list[Span] = []
    for span in read.spans:
        last = spans[-1] if spans else None
        # "150 DAI" is one sum, and "12.40 13.50" two.
        has_figures = last and all(re.search(r"\d", one.text) for one in (last, span))
        is_sum = span.tag in ("amount", "total", "rate") and not has_figures
        is_phrase = last and last.tag == span.tag and (span.tag in _PHRASES or is_sum)
        if last and is_phrase and last.last + 1 == span.first and ":" not in last.text + span.text:
            text = read.question.said(last.first, span.last)
            spans[-1] = replace(last, text=text, last=span.last, end=span.end)
        elif any(map(str.isalnum, span.text)):
            spans.append(span)
    return spans


class _Composer:
    def __init__(self, reading: Reading, case: Case) -> None:
        self._question, self._case = reading.tagged.question, case
        self._every = _joined(reading.tagged)
        self._label_parts()

    def _label_parts(self) -> None:
        """In "groceries 40, including 5 for coffee" the coffee is the part's label."""
        for before, span in zip(self._every, self._every[1:], strict=False):
            is_own = (
                before.tag in ("plus", "part") and span.tag == "what" and _gap(before, span) <= 2
            )
            if is_own and not self.of("label") and self.of("what", "who")[1:]:
                self._every[self._every.index(span)] = replace(span, tag="label")
        # In a list of sums that has no extra, a label names one more item.
        if self.of("amount")[2:] and not self.of("plus", "minus", "part"):
            self._every = [replace(s, tag="what") if s.tag == "label" else s for s in self._every]

    def of(self, *tags: str) -> list[Span]:
        return [span for span in self._every if span.tag in tags]

    def texts(self, *tags: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(span.text for span in self.of(*tags)))

    def unused(self, spans: Sequence[Span]) -> None:
        self._case.doubts += [f"“{span.text}” has no place in the entry." for span in spans]

    def sole(self, tag: str) -> Span | None:
        spans = self.of(tag)
        self.unused([one for one in spans if one.text != spans[0].text])
        return spans[0] if spans else None

    def _whole(self, span: Span) -> str:
        """With a currency's sign or a decimal comma that the tagger left outside."""
        text = self._question.text
        before = re.search(r"(?:[$€£¥₹] ?|(?<!\w)\.|\d[,'])$", text[: span.start])
        after = re.match(r" ?[$€£¥₹%](?! ?\d)|[,']\d+", text[span.end :])
        is_own = before and not re.search(r"\d ?[$€£¥₹] ?$", text[: span.start])
        return f"{before[0] if before and is_own else ''}{span.text}{after[0] if after else ''}"

    def figure(self, span: Span) -> Figure:
        text = self._question.text
        if re.match(r"(?:^| )[-−][$€£]?\d", text[max(span.start - 2, 0) :]) or span.text[0] == "-":
            self._case.doubts.append(
                "The minus sign was left out: say “refund” if money came back."
            )
        return figure_of(self._whole(span), text, self._question.books)

    def size(self, span: Span) -> Size:
        return size_of(self._whole(span), self._question.text, self._question.books)

    def _item(self, what: Sequence[Span], price: Span | None, count: Span | None) -> Item:
        item = Item(tuple(span.text for span in what))
        if price:
            figure = self.figure(price)
            item = (
                replace(item, each=figure) if price.tag == "each" else replace(item, amount=figure)
            )
        if not count:
            return item
        if not (counted := count_of(count.text)):
            raise MissingError(need_amount(f"How much was it in all, with “{count.text}”?"))
        is_product = price and re.fullmatch(r" ?[x×*@] ?", self._between(count, price))
        if is_product and item.amount:
            item = replace(item, amount=None, each=item.amount)
        return replace(item, count=counted[0], counted=count.text, is_number=counted[1])

    def _between(self, one: Span, other: Span) -> str:
        return self._question.text[min(one.end, other.end) : max(one.start, other.start)]

    def items(self, what: Sequence[Span]) -> tuple[tuple[Item, ...], Span | None]:
        """And the total, which an amount is where it stands beside one price for each."""
        prices, total = self.of("amount", "each"), self.sole("total")
        if sorted(span.tag for span in prices) == ["amount", "each"] and not (total or what[1:]):
            prices, total = self.of("each"), self.of("amount")[0]
        if not prices and total and not self.of("plus", "minus"):
            prices, total = [total], None
        if not prices[1:]:
            return (self._item(what, next(iter(prices), None), self.sole("count")),), total
        if len(self.texts("who")) > 1:
            raise DraftError("It tells of several transactions. Give each its own sentence.")
        # In "dues: football 80, tennis 60" the first word holds for each item.
        is_headed = len(what) > len(prices) and ":" in self._between(what[0], what[1])
        heading, what = what[:is_headed], what[is_headed:]
        names = _paired(what, prices)
        if len(names) != len(prices) or len(what) != len(prices):
            choices = [span.text for span in prices]
            raise MissingError(need_amount("It names several amounts. Which was paid?", choices))
        # In "dentist 240, insurance covered 190" the second is no item.
        verbs = [start for start, _ in cues(self._question.text, "pays")]
        self.unused([p for p in prices if any(names[p].end <= at < p.start for at in verbs)])
        counts = _paired(self.of("count"), [names[price] for price in prices])
        self.unused([span for span in self.of("count") if span not in counts.values()])
        found = (self._item([*heading, names[p]], p, counts.get(names[p])) for p in prices)
        return tuple(found), total

    def _is_included(self, label: Span) -> bool:
        """As in "92 including tip", which gives no sum to keep apart."""
        found = cues(self._question.text, "included")
        return any(0 <= label.start - end <= 1 or start - label.end == 1 for start, end in found)

    def extras(self) -> tuple[Extra, ...]:
        sizes = self.of("plus", "minus", "part")
        labels = _paired(self.of("label"), sizes)
        alone = [span for span in self.of("label") if span not in labels.values()]
        self.unused([span for span in alone if not self._is_included(span)])
        named = {size: label.text for size, label in labels.items()}
        text = self._question.text
        is_less = bool(cues(text, "less") or re.search(r" [-−] ?[$€£]?\d", text))
        return tuple(Extra(one.tag, self.size(one), named.get(one, ""), is_less) for one in sizes)

    def _is_size(self, span: Span) -> bool:
        try:
            self.size(span)
        except MissingError:
            return any(map(str.isdigit, span.text))
        return True

    def share(self) -> tuple[Share | None, bool]:
        """And whether it says that nothing is shared: "alone"."""
        owed, mine = self.sole("owed"), self.sole("mine")
        if mine and not self._is_size(mine):
            self.unused(self.of("ways", "owed", "debtor"))
            return None, True
        if not self.of("ways", "owed", "debtor", "mine"):
            return None, False
        counts = [count_of(re.sub(r"[- ]?ways?$", "", text)) for text in self.texts("ways")]
        numbers = {n if n >= 1 else 1 / n for n, _ in filter(None, counts)} - {Fraction(1)}
        is_uneven = any(
            re.search(r"\d", text) and not count
            for text, count in zip(self.texts("ways"), counts, strict=True)
        )
        if len(numbers) > 1 or is_uneven or any(number.denominator > 1 for number in numbers):
            self.unused(self.of("ways"))
        debtors = self.texts("debtor")
        ways = int(min(numbers)) if numbers else None
        if self.of("ways") and not (ways or owed or mine) and debtors:
            ways = len(debtors) + 1
        theirs, own = (self.size(span) if span else None for span in (owed, mine))
        return Share(ways, theirs, own, debtors), False

    def narration(self, left_out: Sequence[Span]) -> str:
        """What was bought, with its count, and the notes."""
        text, last = "", None
        for span in self.of("count", "what", "note", "mark"):
            following = self._every[self._every.index(span) + 1 :][:1]
            if span.tag == "count" and [one.tag for one in following] != ["what"]:
                continue
            if span in left_out:
                continue
            between = self._between(last, span) if last else ""
            is_next = last and self._every.index(span) == self._every.index(last) + 1
            if last and not (is_next and (last.tag == "count" or len(between) <= 1)):
                between = " " if span.tag != "what" else ", "
            text, last = text + between + span.text, span
        return re.sub(r"^an? ", "", text)

    def notice_hidden(self, *, has_day: bool) -> None:
        """A day or a sum among words that were passed over may be the entry's."""
        question = self._question
        sums = [m.start for m in question.amounts if m.currency or (m.low or 0) % 1]
        for span in self.of("note", "aside", "what"):
            is_dated = not has_day and names_a_day(span.text, question.today)
            has_sum = span.tag != "what" and any(span.start <= at < span.end for at in sums)
            has_sum |= span.tag == "aside" and bool(cues(span.text, "changes"))
            is_quoted = question.text[: span.start].endswith('"')
            if not is_quoted and (is_dated or has_sum):
                self._case.doubts.append(f"Not all of “{span.text}” was understood.")
        if (
            self.of("amount")
            and cues(question.text, "each")
            and not self.of("each", "owed", "mine", "ways")
        ):
            self._case.doubts.append("It is not clear whether the price is of each or of all.")
        is_bare = self.of("count") and self.of("each") and not self.of("asset", "total")
        if is_bare and not (cues(question.text, "times") or cues(question.text, "each")):
            self._case.doubts.append("No word says that its two numbers are multiplied.")
        # "Paid by Dad" names who paid, and "not groceries" what it was not for.
        for cue, tags in _NO_PLACE_AFTER.items():
            ends = [end + 1 for _, end in cues(question.text, cue)]
            self.unused([span for span in self.of(*tags) if span.start in ends])
        # A day after "Al owes me 30" may be when that is due, or since when.
        self.unused(
            [day for day in self.of("when") for owed in self.of("owed") if day.first > owed.last]
        )

    def notice_unsayable(self, limits: Case, *, is_replied: bool) -> None:
        """A word beside the amount, and a count with none, are settled by saying what was paid."""
        prices = self.of("amount", "each", "total")
        passed = [] if prices or self.of("count") else self.of("note", "aside", "what")
        counted = [span for span in passed if any(map(_is_count, span.text.split()))]
        for span in [*self.of("cannot"), *counted]:
            rest = [one.text for one in self.of("what") if one.first == span.last + 1]
            doubt = f"The entry does not allow for “{' '.join([span.text, *rest])}”."
            if span not in counted and not any(_gap(span, price) == 1 for price in prices):
                limits.doubts.append(doubt)
            elif not is_replied:
                limits.needs.append(need_amount(f"{doubt} How much was paid?"))


def _with_amount(said: Statement, figure: Figure, stated: Sequence[Item]) -> Statement:
    """The reply to "what did it come to in USD?" adds to the one amount in EUR."""
    price = stated[0].amount if len(stated) == 1 else None
    is_foreign = price and (price.currency or said.kind == "moved")
    if price and is_foreign and figure.currency not in (None, price.currency):
        return replace(said, items=tuple(stated), total=figure)
    return replace(said, items=(replace(said.items[0], amount=figure),))


def composed(reading: Reading, replies: Replies, case: Case, limits: Case) -> Statement:
    """What is odd about it is added to `case`, and what no entry can express to `limits`.

    Raises DraftError.
    """
    spans, question = _Composer(reading, case), reading.tagged.question
    spans.notice_unsayable(limits, is_replied=bool(replies.amount))
    days = [replies.dated] if replies.dated else spans.texts("when")
    day, needs = day_of(days, question.today)
    spans.notice_hidden(has_day=has_a_day(days, question.today))
    case.needs += needs
    if day > question.today and not replies.dated:
        limits.doubts.append(f"Its day, {day}, has not come yet.")
    named = [span for span in spans.of("what") if _ACCOUNT.fullmatch(span.text)]
    what = [span for span in spans.of("what") if span not in named]
    spans.unused(named[1:])
    (share, is_alone), asset = spans.share(), spans.sole("asset")
    who, other_party = (*spans.texts("who"), "", "")[:2]
    spans.unused([span for span in spans.of("who") if span.text not in (who, other_party)])
    said = Statement(
        reading.kind,
        question.text,
        day,
        (Item(tuple(span.text for span in what)),),
        who=who,
        other_party=other_party,
        source=spans.texts("from"),
        target=spans.texts("to"),
        asset=asset.text if asset else "",
        share=share,
        is_alone=is_alone,
        has_asides=bool(spans.of("aside")),
        notes=spans.texts("note"),
        references=spans.texts("mark"),
        narration=spans.narration(named),
        accounts=({"": named[0].text} if named else {}) | replies.booked_to,
        owed_on=replies.owed_on,
    )
    if replies.amount:
        figure = figure_of(replies.amount, question.text, question.books)
        try:
            stated = _Composer(reading, Case()).items(what)[0]
        except DraftError:
            stated = ()
        counted = replace(stated[0], amount=figure, each=None) if len(stated) == 1 else None
        if counted and said.asset:
            return replace(said, items=(counted,), extras=spans.extras())
        return _with_amount(said, figure, stated)
    (items, total), rate = spans.items(what), spans.sole("rate")
    return replace(
        said,
        items=items,
        extras=spans.extras(),
        total=spans.figure(total) if total else None,
        rate=rate_of(rate.text, question.books) if rate else None,
    )
