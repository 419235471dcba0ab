"""The words and the menus of a query's measure, grouping, ranking and further steps."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.intervals import INTERVALS
from beancount_rag.query.text_form import to_text
from beancount_rag.query.tree import Aggregate, Check, Expression, Sort, Step, Top
from beancount_rag.query.values import NUMBERS, TEXTS, TIMES
from beancount_rag.text.phrasing import joined, listed, plural
from fava_ext.editor.choice import Choice, matching, parsed, parsed_step
from fava_ext.editor.conditions import Conditions
from fava_ext.editor.vocabulary import Column, Columns, Vocabulary
from fava_ext.editor.words import condition, phrase

_MEASURES: dict[tree.Measure, str] = {
    "sum": "total",
    "count": "how many",
    "mean": "average",
    "median": "median",
    "max": "highest",
    "min": "lowest",
    "last": "latest",
    "first": "first",
}
_USUAL_KEYS = ("account", "payee", "month", "quarter", "year", "tag")
LISTED = "list them"


def _clause(words: str, node: Expression | None) -> str:
    return "" if node is None else joined(words, phrase(node))


def _measure_said(step: Aggregate) -> str:
    words = joined(_MEASURES.get(step.measure, step.measure), _clause("", step.of))
    if step.measure == "distinct" and step.of:
        words = f"how many different {plural(phrase(step.of))}"
    if step.per:
        words = joined("average", words.removeprefix("total").strip(), "per", step.per)
    return joined(words.replace("_", " "), "by " * bool(step.by) + listed([*map(phrase, step.by)]))


def said(step: Step) -> str:
    """A step in a few plain words."""
    match step:
        case Aggregate():
            return _measure_said(step)
        case Top(count, lowest, skip, of, within):
            head = joined("the", str(count or ""), "lowest" if lowest else "highest")
            rest = _clause("by", of), _clause("in each", within)
            return joined(head, *rest, f"after the first {skip}" * bool(skip))
        case Sort(of, descending):
            return joined("highest first" if descending else "lowest first", _clause("by", of))
        case tree.Where(test):
            return f"only those {condition(test)}"
        case tree.Running():
            return "running total"
        case tree.Change():
            return "change from one to the next"
        case tree.Get(value):
            return f"the {phrase(value).removeprefix('the ')} of each"
        case Check(quantifier, test):
            question = "are there any" if quantifier == "any" else "are they all"
            return joined(question, condition(test) if test else "") + "?"
    return to_text(step)


def _menu(steps: list[Step], typed: str, kinds: tuple[type[Step], ...]) -> Iterator[Choice]:
    """The steps that match what was typed, and then that text itself if it is a step."""
    yield from matching((Choice(said(step), step) for step in steps), typed)
    if isinstance(written := parsed_step(typed), kinds):
        yield Choice(said(written), written)


def measures(columns: Columns, main: str | None, typed: str) -> Iterator[Choice]:
    """The menu of measures: those of the main column first, and then of the others."""
    usual = [*_MEASURES] if main else [m for m in _MEASURES if m in ("count", "last", "first")]
    steps: list[Step] = [*map(Aggregate, usual), Check("any")]
    if "date" in columns:
        steps += [Aggregate("sum" if main else "count", per=name) for name in INTERVALS[:5]]
    for name, (kind, meaning) in columns.items():
        column = tree.Column(name)
        if kind in NUMBERS and name != main:
            steps += [Aggregate(each, column) for each in _MEASURES if each != "count"]
        elif name in ("payee", "account", "tag", "commodity"):
            steps.append(Aggregate("distinct", column))
        if meaning and kind not in ("transaction", "names") and name != main:
            steps.append(tree.Get(column))
    found = [*_menu(steps, typed, (Aggregate, tree.Get, Check))]
    yield from (*found[:2], *matching([Choice(LISTED)], typed), *found[2:])


def keys(columns: Columns, vocabulary: Vocabulary, typed: str) -> Iterator[Choice]:
    """What rows can be grouped by."""
    names = [name for name, (kind, _) in columns.items() if kind in (*TEXTS, *TIMES, "boolean")]
    names.sort(key=lambda name: (*_USUAL_KEYS, name).index(name))
    found = [Choice(phrase(tree.Column(n)), tree.Column(n), columns[n].meaning) for n in names]
    for depth in (3, 2) if "account" in columns else ():
        level = tree.Call("level", (tree.Column("account"), tree.Number(Decimal(depth))))
        found.insert(1, Choice(phrase(level), level, f"the first {depth} parts of its name"))
    for name in vocabulary.names("metadata") if "narration" in columns else ():
        key = tree.Call("meta", (tree.Text(name),))
        found.append(Choice(phrase(key), key, "metadata"))
    yield from matching(found, typed)
    if isinstance(written := parsed(typed), tree.Call):
        yield Choice(phrase(written), written)


def rankings(now: Top | Sort | None, columns: Columns, typed: str) -> Iterator[Choice]:
    """The menu of rankings. A new count or direction keeps the other clauses."""
    top = now if isinstance(now, Top) else Top(of=now.of if now else None)
    digits = [int(word) for word in typed.split() if word.isdecimal() and len(word) < 9]
    usual = (None, 3, 5, 10)
    counts = [count for count in digits if count][:1] or usual
    steps: list[Step] = [
        structs.replace(top, count=count, lowest=lowest)
        for lowest in (False, True)
        for count in counts
    ]
    steps += [Sort(top.of, descending=True), Sort(top.of)]
    sizes = [tree.Column(name) for name, own in columns.items() if own.type in (*NUMBERS, "date")]
    steps += [structs.replace(now or top, of=column) for column in (*sizes, None)]
    groups = [tree.Column(name) for name in _USUAL_KEYS[:5] if name in columns]
    steps += [structs.replace(top, within=column) for column in (*groups, None)]
    steps.append(structs.replace(top, skip=int(not top.skip)))
    return _menu([step for step in steps if step != now], typed, (Top, Sort))


def further(now: Step | None, vocabulary: Vocabulary, typed: str) -> Iterator[Choice]:
    """What can be done with the rows of a result."""
    conditions = Conditions({"value": Column("number", "keeps only those rows")}, vocabulary)
    is_test = isinstance(now, tree.Where | Check)
    tests = (
        conditions.instead_of(now.condition, typed)
        if isinstance(now, tree.Where | Check) and now.condition
        else conditions.new(typed)
    )
    having = []
    for test in tests:
        kept = now if isinstance(now, Check) else tree.Where(test.value)
        step = structs.replace(kept, condition=test.value)
        having.append(test if test.begins else Choice(said(step), step, test.hint))
    steps: list[Step] = [tree.Running(), tree.Change(), *map(Aggregate, _MEASURES), Check("any")]
    kinds = (tree.Where, Aggregate, Top, Sort, tree.Get, Check)
    others = [*_menu([*steps, Top(), Top(lowest=True)], typed, kinds)]
    yield from (*having, *others) if is_test else (*others[:2], *having, *others[2:])
