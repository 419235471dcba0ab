"""The query tree. Its nodes are immutable, and hold nothing of one ledger's internals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, structs

from beancount_rag.errors import QueryError

MAX_NODES, MAX_DEPTH, MAX_DIGITS = 5000, 24, 18

Name = Annotated[str, Meta(pattern=r"^[a-z][a-z_]*$")]
Interval = Literal["day", "week", "month", "quarter", "year", "fiscal_quarter", "fiscal_year"]
Measure = Literal["sum", "count", "distinct", "mean", "median", "min", "max", "first", "last"]
Operator = Literal["=", "<", "<=", ">", ">=", "in", "is", "contains"]
Strictness = Literal["usually", "strictly", "loosely", "literally"]


class Node(Struct, frozen=True, tag_field="op", omit_defaults=True, forbid_unknown_fields=True):
    """Any part of a query."""


class Column(Node, tag="column", frozen=True):
    """A column of the rows at hand."""

    name: Name


class Text(Node, tag="text", frozen=True):
    """A text, or the exact name of an account, payee, tag, link or commodity."""

    value: str


class Number(Node, tag="number", frozen=True):
    """A number. With a unit it is an amount of that commodity, or with % a percentage."""

    value: Decimal
    unit: Annotated[str, Meta(pattern=r"^(%|[A-Z][A-Z0-9'._-]*)$")] | None = None


class When(Node, tag="period", frozen=True):
    """A day or a period: 2025-03-14, 2025-Q3, FY2025, last month, 2024..2025-06, all time."""

    value: str


class OneOf(Node, tag="list", frozen=True):
    """Several values, for the right side of `in`."""

    items: tuple[Expression, ...]


class Call(Node, tag="call", frozen=True):
    """A function of its arguments."""

    function: Name
    arguments: tuple[Expression, ...]


class Arithmetic(Node, tag="arithmetic", frozen=True):
    """Of two figures, dates or columns, or row by row of two grouped results."""

    operator: Literal["+", "-", "*", "/"]
    left: Expression
    right: Expression


class Comparison(Node, tag="comparison", frozen=True):
    """With = and `in` an account includes its children. With `is` it does not."""

    operator: Operator
    left: Expression
    right: Expression


class And(Node, tag="and", frozen=True):
    """All of the conditions hold."""

    conditions: Annotated[tuple[Expression, ...], Meta(min_length=2)]


class Or(Node, tag="or", frozen=True):
    """At least one of the conditions holds."""

    conditions: Annotated[tuple[Expression, ...], Meta(min_length=2)]


class Not(Node, tag="not", frozen=True):
    """The condition does not hold."""

    condition: Expression


class Has(Node, tag="has", frozen=True):
    """The row has a value here: a tag, a link, a payee, a metadata key."""

    value: Expression


class With(Node, tag="with", frozen=True):
    """Some posting of the same transaction meets the condition."""

    condition: Expression


class Mentions(Node, tag="mentions", frozen=True):
    """The entry's text is about these words, in any wording unless `literally`."""

    words: str
    strictness: Strictness = "usually"


class About(Node, tag="about", frozen=True):
    """A phrase still to be linked to the ledger's accounts, payees, tags or text.

    One that is `unmatched` has been looked for in vain, and selects nothing.
    """

    words: str
    unmatched: bool = False


class Cannot(Node, tag="cannot", frozen=True):
    """These words ask for something that the language cannot say."""

    words: str


class Sides(Node, tag="compare", frozen=True):
    """Several figures side by side, a row each."""

    sides: Annotated[tuple[Expression, ...], Meta(min_length=2)]


class Query(Node, tag="from", frozen=True):
    """The rows of a source in a period, or another result, taken through steps."""

    source: Name | Expression
    period: Expression | None = None
    steps: tuple[Step, ...] = ()


class Where(Node, tag="where", frozen=True):
    """Keeps the rows that meet the condition."""

    condition: Expression


class Aggregate(Node, tag="aggregate", frozen=True):
    """One figure, or one for each group. `per` spreads it evenly over the period's intervals."""

    measure: Measure
    of: Expression | None = None
    by: tuple[Expression, ...] = ()
    per: Interval | None = None


class Top(Node, tag="top", frozen=True):
    """The highest or lowest rows, of all or within each group. Without a count, the one."""

    count: Annotated[int, Meta(ge=1)] | None = None
    lowest: bool = False
    skip: Annotated[int, Meta(ge=0)] = 0
    of: Expression | None = None
    within: Expression | None = None


class Sort(Node, tag="sort", frozen=True):
    """Orders the rows."""

    of: Expression | None = None
    descending: bool = False


class Running(Node, tag="running", frozen=True):
    """Each row's figure becomes the total so far."""


class Change(Node, tag="change", frozen=True):
    """Each row's figure becomes its difference from the row before."""


class Get(Node, tag="get", frozen=True):
    """Makes this the figure of each row."""

    value: Expression


class Check(Node, tag="check", frozen=True):
    """Yes or no: whether any row, or every row, meets the condition."""

    quantifier: Literal["any", "all"]
    condition: Expression | None = None


class Convert(Node, tag="convert", frozen=True):
    """States money in a currency, in `units` as booked, or at `cost`."""

    to: Annotated[str, Meta(pattern=r"^(units|cost|[A-Z][A-Z0-9'._-]*)$")]


class FavaFilter(Node, tag="fava", frozen=True):
    """The source sees only the entries that pass Fava's account filter and its advanced filter."""

    account: str = ""
    filter: str = ""


Expression = (
    Column
    | Text
    | Number
    | When
    | OneOf
    | Call
    | Arithmetic
    | Comparison
    | And
    | Or
    | Not
    | Has
    | With
    | Mentions
    | About
    | Cannot
    | Sides
    | Query
)
Step = Where | Aggregate | Top | Sort | Running | Change | Get | Check | Convert | FavaFilter
Tree = TypeVar("Tree", bound=Node)


def children(node: Node) -> Iterator[tuple[str, Node]]:
    """A node's children, each with its place in the JSON form."""
    for field in node.__struct_fields__:
        value = getattr(node, field)
        if isinstance(value, Node):
            yield field, value
        elif isinstance(value, tuple):
            yield from ((f"{field}[{index}]", child) for index, child in enumerate(value))


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, parents first."""
    yield node
    for _, child in children(node):
        yield from walk(child)


def with_children(node: Tree, change: Callable[[Any], Node]) -> Tree:
    """The node with `change` applied to each of its children."""
    fields: dict[str, object] = {}
    for field in node.__struct_fields__:
        value = getattr(node, field)
        if isinstance(value, Node):
            fields[field] = change(value)
        elif isinstance(value, tuple):
            fields[field] = tuple(map(change, value))
    return structs.replace(node, **fields)


def rewritten(node: Tree, change: Callable[[Any], Any]) -> Tree:
    """The tree with `change` applied to every node, children first."""
    changed: Tree = change(with_children(node, lambda child: rewritten(child, change)))
    return changed


def check_number(number: Number) -> None:
    """Raises QueryError for a number that is too long, or is none."""
    value, most = number.value, MAX_DIGITS
    if not value.is_finite() or value.adjusted() >= most or -int(value.as_tuple().exponent) > most:
        raise QueryError(f"A number may have {most} digits before the point and {most} after it.")


def check_size(tree: Node) -> None:
    """Raises QueryError for a tree past the limits."""
    level, count = [tree], 0
    for _ in range(MAX_DEPTH):
        if (count := count + len(level)) > MAX_NODES:
            raise QueryError(f"The query has too many parts. The limit is {MAX_NODES:,}.")
        for node in level:
            if isinstance(node, Number):
                check_number(node)
        level = [child for node in level for _, child in children(node)]
    if level:
        raise QueryError(f"The query is nested too deeply. The limit is {MAX_DEPTH} levels.")


def columns_in(node: Node) -> set[str]:
    """The columns of the rows at hand that an expression reads."""
    if isinstance(node, Column | Query | With):
        return {node.name} if isinstance(node, Column) else set()
    return {name for _, child in children(node) for name in columns_in(child)}


def conjuncts(condition: Expression) -> list[Expression]:
    """The conditions that must all hold."""
    if isinstance(condition, And):
        return [part for each in condition.conditions for part in conjuncts(each)]
    return [condition]


def all_of(conditions: Iterable[Expression]) -> Expression:
    """One or more conditions as one."""
    distinct = tuple(dict.fromkeys(conditions))
    return And(distinct) if distinct[1:] else distinct[0]


def any_of(conditions: Iterable[Expression]) -> Expression:
    """One or more alternatives as one condition."""
    distinct = tuple(dict.fromkeys(conditions))
    return Or(distinct) if distinct[1:] else distinct[0]


def named(column: str, names: Iterable[str]) -> Comparison:
    """The condition that a column has one of these names."""
    texts = tuple(map(Text, names))
    if len(texts) == 1:
        return Comparison("=", Column(column), texts[0])
    return Comparison("in", Column(column), OneOf(texts))


def names_in(condition: Node, column: str) -> list[str] | None:
    """The names of a condition such as `named` makes on this column, or else None."""
    match condition:
        case Comparison("=" | "is" | "in", Column(name), right) if name == column:
            items = right.items if isinstance(right, OneOf) else (right,)
            names = [item.value for item in items if isinstance(item, Text)]
            return names if len(names) == len(items) else None
    return None


def piped(start: Expression, *steps: Step) -> Query:
    """A result taken through more steps."""
    if isinstance(start, Query):
        return structs.replace(start, steps=(*start.steps, *steps))
    return Query(start, steps=steps)
