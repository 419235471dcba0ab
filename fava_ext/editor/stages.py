"""A query in the stages that the editor shows, and the edits that touch more than one of them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.tree import Aggregate, Expression, Query, Step
from fava_ext.editor.vocabulary import columns_of

Measure = Aggregate | tree.Get | tree.Check
Ranking = tree.Top | tree.Sort


def with_item(items: tuple[Any, ...], index: int, item: Any) -> tuple[Any, ...]:
    """The items with this one at `index`, or past the end added. None removes the item."""
    return (*items[:index], *([] if item is None else [item]), *items[index + 1 :])


def _columns_in(node: tree.Node) -> set[str]:
    """Leaves out those of an inner query."""
    own = {node.name} if isinstance(node, tree.Column) else set()
    inner = (child for _, child in tree.children(node) if not isinstance(child, Query))
    return own.union(*map(_columns_in, inner))


@dataclass(frozen=True)
class Stages:
    """A query's steps by what they do, in the order in which they apply."""

    source: str | Expression
    period: Expression | None = None
    filters: tuple[tree.FavaFilter, ...] = ()
    conditions: tuple[Expression, ...] = ()
    measure: Measure | None = None
    further: tuple[Step, ...] = ()
    ranking: Ranking | None = None
    currency: tree.Convert | None = None

    @classmethod
    def of(cls, node: Expression) -> Stages:
        """The stages of a query. Any other expression is the source of one without steps."""
        if not isinstance(node, Query):
            return cls(node)
        filters = tuple(step for step in node.steps if isinstance(step, tree.FavaFilter))
        currency = next((s for s in node.steps[::-1] if isinstance(s, tree.Convert)), None)
        steps: list[Any] = [
            s for s in node.steps if not isinstance(s, tree.Convert | tree.FavaFilter)
        ]
        has_rows, conditions = isinstance(node.source, str), []
        while has_rows and steps and isinstance(steps[0], tree.Where):
            conditions += tree.conjuncts(steps.pop(0).condition)
        measure = steps.pop(0) if has_rows and steps and isinstance(steps[0], Measure) else None
        ranking = steps.pop() if steps and isinstance(steps[-1], Ranking) else None
        return cls(
            node.source, node.period, filters, (*conditions,), measure, (*steps,), ranking, currency
        )

    def query(self) -> Expression:
        """The query that these stages make."""
        where = tree.Where(tree.all_of(self.conditions)) if self.conditions else None
        every = (*self.filters, where, self.measure, *self.further, self.ranking, self.currency)
        steps = tuple(step for step in every if step is not None)
        if isinstance(self.source, str):
            return Query(self.source, self.period, steps)
        return tree.piped(self.source, *steps) if steps else self.source

    @property
    def keys(self) -> tuple[Expression, ...]:
        """What its rows are grouped by."""
        return self.measure.by if isinstance(self.measure, Aggregate) else ()

    @property
    def is_figure(self) -> bool:
        """Whether the measure leaves one figure, which no further step could take."""
        return isinstance(self.measure, Aggregate | tree.Check) and not self.keys

    def _tidied(self) -> Stages:
        return replace(self, further=(), ranking=None) if self.is_figure else self

    def with_measure(self, measure: Measure | None) -> Stages:
        """Changes the measure. The grouping stays, where the measure can have one."""
        if isinstance(measure, Aggregate) and not measure.by:
            measure = structs.replace(measure, by=self.keys)
        return replace(self, measure=measure)._tidied()

    def with_key(self, index: int, key: Expression | None) -> Stages:
        """Changes, adds or removes one of the keys that it groups by."""
        measure = self.measure
        if not isinstance(measure, Aggregate):
            source = SOURCES.get(str(self.source))
            measure = Aggregate("sum" if source and source.main else "count")
        keys = tuple(dict.fromkeys(with_item(self.keys, index, key)))
        return replace(self, measure=structs.replace(measure, by=keys))._tidied()

    def with_ranking(self, ranking: Ranking | None) -> Stages:
        """Changes the ranking. One figure cannot be ranked, so the rows that made it are."""
        if ranking and self.is_figure:
            return replace(self, measure=None, ranking=ranking)
        if ranking and self.further and isinstance(self.further[-1], Aggregate | tree.Check):
            is_grouped = isinstance(self.further[-1], Aggregate) and self.further[-1].by
            return replace(
                self, further=self.further[: None if is_grouped else -1], ranking=ranking
            )
        return replace(self, ranking=ranking)

    def with_further(self, index: int, step: Step | None) -> Stages:
        """Changes a further step. One that is added comes last, after any ranking."""
        if index < len(self.further) or not self.ranking:
            return replace(self, further=with_item(self.further, index, step))
        return replace(
            self, further=with_item((*self.further, self.ranking), index + 1, step), ranking=None
        )

    def with_filter(self, index: int, given: tree.FavaFilter | None) -> Stages:
        """Changes or removes one of Fava's filters."""
        return replace(self, filters=with_item(self.filters, index, given))

    def with_source(self, source: str) -> Stages:
        """Changes the source, and drops the parts that need columns which it lacks."""
        known = {*columns_of(source), "value"}

        def fits(node: tree.Node) -> bool:
            return _columns_in(node) <= known

        measure = self.measure
        if isinstance(measure, Aggregate):
            measure = structs.replace(measure, by=tuple(filter(fits, measure.by)))
            needs_figures = measure.measure not in ("count", "distinct", "first", "last")
            if not fits(measure) or (needs_figures and not SOURCES[source].main):
                measure = Aggregate("sum" if SOURCES[source].main else "count", by=measure.by)
        return replace(
            self,
            source=source,
            conditions=tuple(filter(fits, self.conditions)),
            measure=measure if measure and fits(measure) else None,
            further=tuple(filter(fits, self.further)),
            ranking=self.ranking if self.ranking and fits(self.ranking) else None,
        )._tidied()

    def with_name(self, index: int, old: str, new: Expression | None) -> Stages:
        """Puts a condition, or nothing, in place of one of the names in a condition."""
        test = self.conditions[index]
        assert isinstance(test, tree.Comparison)
        assert isinstance(test.left, tree.Column)
        column = test.left.name
        added = None if new is None else tree.names_in(new, column)
        names = [name for name in tree.names_in(test, column) or () if name != old]
        # A parent would swallow the new account, and the change would do nothing.
        parents = {name for name in names for own in added or () if own.startswith(f"{name}:")}
        names = [*dict.fromkeys(name for name in (*names, *(added or ())) if name not in parents)]
        conditions = with_item(self.conditions, index, tree.named(column, names) if names else None)
        return replace(self, conditions=(*conditions, new) if new and not added else conditions)
