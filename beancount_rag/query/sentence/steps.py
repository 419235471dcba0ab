"""The steps of a query in words. Each rewords the result before it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from beancount_rag.query import tree
from beancount_rag.query.measures import MEASURES
from beancount_rag.query.sentence.conditions import Conditions
from beancount_rag.query.sentence.selections import Selection
from beancount_rag.query.sentence.vocabulary import DATED, Words, noun
from beancount_rag.query.tree import Expression
from beancount_rag.text.phrasing import joined, plural, series

_VALUE = tree.Column("value")
_CONVERSIONS = {"units": "as booked", "cost": "at cost"}
_EVERY = {"day": "daily", **{name: f"{name}ly" for name in ("week", "month", "quarter", "year")}}
_ORDINALS = ("", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


@dataclass(frozen=True)
class Said:
    """A result in each of the forms that a later step may need."""

    #: The result as a whole, one of its rows, all of them, and what their figures are.
    text: str
    one: str
    rows: str
    figure: str
    #: What a row is, in a word.
    row: str
    conditions: Conditions
    #: While the rows are a source's own.
    selection: Selection | None = None
    #: While they are groups, their keys.
    by: tuple[Expression, ...] = ()
    has_clauses: bool = False

    @classmethod
    def selected(cls, own: Selection) -> Said:
        """The forms of a source's own rows."""
        one, rows, figure = own.of(own.row), own.of(plural(own.row)), own.figure(None)
        return cls(rows, one, rows, figure, own.row, own.conditions, own, (), own.has_clauses)

    @classmethod
    def grouped(cls, figure: str, by: tuple[Expression, ...], words: Words, *, comma: bool) -> Said:
        """The forms of a figure, for each group of these keys."""
        keys = series([words.phrase(key) for key in by], "and")
        text = f"{figure}{',' * comma} by {keys}" if by else figure
        one, rows = (f"{kind} with {figure}" for kind in _groups(by, words))
        row = _groups(by, words)[0]
        return cls(text, one, rows, figure, row, Conditions(words), None, by, comma and not by)

    def of(self, value: Expression | None) -> str:
        """The figures that a step is about."""
        if value is None or value == _VALUE:
            return self.figure
        if self.selection:
            return self.selection.figure(value)
        return f"{self.conditions.words.phrase(value)} of {self.rows if not self.by else self.text}"

    def followed(self, words: str) -> Said:
        """The result with more words at the end of each form."""
        one, rows, figure = (f"{form}, {words}" for form in (self.one, self.rows, self.figure))
        own = self.selection and replace(self.selection, after=f"{self.selection.after}, {words}")
        forms = replace(self, text=f"{self.text}, {words}", one=one, rows=rows, figure=figure)
        return replace(forms, selection=own, has_clauses=True)


def _groups(by: Sequence[Expression], words: Words) -> tuple[str, str]:
    """What one group is called, and what several are."""
    keys = series([words.phrase(key) for key in by], "and")
    if by[1:]:
        return f"combination of {keys}", f"combinations of {keys}"
    if not by or isinstance(by[0], tree.Column):
        return keys or "figure", plural(keys or "figure")
    return keys, f"groups by {keys}"


def _is_date(value: Expression | None) -> bool:
    return isinstance(value, tree.Column) and value.name in DATED


def _measured(said: Said, step: tree.Aggregate) -> str:
    measure = MEASURES[step.measure]
    if step.of is None and step.measure == "count":
        return measure.words.format(said.rows)
    if step.of is None and step.measure in ("first", "last"):
        return measure.words.format(said.one)
    if step.measure == "distinct":
        kind = plural(noun(step.of.name)) if isinstance(step.of, tree.Column) else ""
        kind = kind or f"values of {said.conditions.words.phrase(step.of or _VALUE)}"
        return f"{measure.words.format(kind)} among {said.rows}"
    if step.measure == "count":
        return f"number of {said.rows} that have {said.conditions.words.phrase(step.of or _VALUE)}"
    figure, extreme = said.of(step.of), {"min": "earliest", "max": "most recent"}.get(step.measure)
    if extreme and _is_date(step.of):
        return f"{extreme} {figure}"
    if said.by:
        keys = series([*map(said.conditions.words.phrase, said.by)], "and")
        return f"{measure.words.format(figure)}, taken by {keys}"
    if step.measure == "sum":
        is_total = said.selection and not isinstance(step.of, tree.Call | tree.Arithmetic)
        return figure if is_total else measure.words.format(figure)
    if step.of is None and said.selection and said.figure == said.selection.figure(None):
        size = {"min": "smallest", "max": "largest"}.get(step.measure)
        return f"{size} {said.one}" if size else measure.words.format(f"amount per {said.one}")
    return measure.words.format(figure)


def _aggregate(said: Said, step: tree.Aggregate) -> Said:
    figure = _measured(said, step)
    if step.per in _EVERY:
        figure = f"average {_EVERY[step.per]} {figure}"
    elif step.per:
        figure = f"average {figure}, per {noun(step.per)}"
    found = Said.grouped(figure, step.by, said.conditions.words, comma=said.has_clauses)
    is_picked = MEASURES[step.measure].picks is not None
    return replace(found, text=f"the {found.text}") if is_picked else found


def _top(said: Said, step: tree.Top) -> Said:
    words, count = said.conditions.words, step.count or 1
    is_ordinal = count == 1 and step.skip < len(_ORDINALS)
    place = _ORDINALS[step.skip] if is_ordinal else ""
    number = str(count) if count > 1 else ""
    if said.selection and step.of is None and said.figure == said.selection.figure(None):
        size = "smallest" if step.lowest else "largest"
        text = joined("the", number, place, size, said.rows if number else said.one)
    else:
        ends = ("most recent", "earliest") if _is_date(step.of) else ("highest", "lowest")
        rows = _groups(said.by, words)[1] if said.by else plural(said.row)
        rank = joined("with the", place, ends[step.lowest], said.of(step.of))
        text = joined("the", number, rows if number else said.row, rank)
    if not is_ordinal and step.skip:
        text += f", after the first {step.skip}"
    if step.within is not None:
        text += f", for each {words.phrase(step.within)}"
    figure = f"{words.phrase(step.of or _VALUE)} of {text}"
    return Said(text, f"one of {text}", text, figure, said.row, said.conditions, has_clauses=True)


def _where(said: Said, condition: Expression) -> Said:
    clause = said.conditions.clause(condition)
    kept = said.followed(f"only those {clause.after_noun}")
    if not said.by or _VALUE not in tree.walk(condition):
        return kept
    kinds = _groups(said.by, said.conditions.words)
    one, rows = (f"{kind} whose {said.figure} {clause.with_verb}" for kind in kinds)
    return replace(kept, one=one, rows=rows)


def _sort(said: Said, step: tree.Sort) -> Said:
    ends = ("earliest", "latest") if _is_date(step.of) else ("lowest", "highest")
    key = "" if step.of is None else said.conditions.words.phrase(step.of)
    return said.followed(joined(ends[step.descending], key, "first"))


def _refigured(said: Said, figure: str) -> Said:
    """The same rows with other figures."""
    if said.by:
        return Said.grouped(figure, said.by, said.conditions.words, comma=True)
    return replace(said, text=figure, figure=figure)


def _in_sequence(said: Said, step: tree.Running | tree.Change) -> Said:
    if isinstance(step, tree.Running):
        return replace(_refigured(said, f"running total of {said.figure}"), selection=None)
    rest = f"from one {said.row} to the next in {said.figure}"
    one, rows = f"change {rest}", f"changes {rest}"
    return Said(rows, one, rows, one, said.row, said.conditions)


def checked(said: Said, quantifier: str, condition: Expression) -> str:
    """The statement that "any", "every" or "no" row meets a condition."""
    clause = said.conditions.clause(condition)
    if said.by and _VALUE in tree.walk(condition):
        return f"the {said.figure} {clause.with_verb} for {quantifier} {said.row}"
    return f"{quantifier} {said.one}{',' * said.has_clauses} {clause.with_verb}"


def _check(said: Said, step: tree.Check) -> Said:
    if step.condition is None:
        return replace(said, text=f"whether there are any {said.rows}")
    quantifier = "any" if step.quantifier == "any" else "every"
    return replace(said, text=f"whether {checked(said, quantifier, step.condition)}")


def _filter(step: tree.FavaFilter) -> str:
    parts = {"account filter": step.account, "filter": step.filter}
    named = [f"{name} “{text}”" for name, text in parts.items() if text]
    return f"under Fava's {series(named, 'and') or 'filters'}"


def stepped(said: Said, step: tree.Step) -> Said:
    """A result after one more step."""
    match step:
        case tree.Aggregate():
            return _aggregate(said, step)
        case tree.Top():
            return _top(said, step)
        case tree.Where(condition):
            return _where(said, condition)
        case tree.Sort():
            return _sort(said, step)
        case tree.Running() | tree.Change():
            return _in_sequence(said, step)
        case tree.Get(value):
            return _refigured(said, said.of(value))
        case tree.Check():
            return _check(said, step)
        case tree.Convert(to):
            return said.followed(_CONVERSIONS.get(to, f"in {to}"))
    return said.followed(_filter(step))
