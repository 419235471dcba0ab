"""Turns a query's figure or table into its headline, its rows and a sentence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import numpy as np

from beancount_rag.query import tree
from beancount_rag.query.arithmetic import calculated, ratios
from beancount_rag.query.context import Context
from beancount_rag.query.evidence import Evidence
from beancount_rag.query.execute import as_figure
from beancount_rag.query.groups import Groups, label_of
from beancount_rag.query.ordering import row_labels
from beancount_rag.query.postings import Postings
from beancount_rag.query.result import Result, Row
from beancount_rag.query.sentence import as_total, phrase, side_labels, to_sentence
from beancount_rag.query.sizes import Display, sizes_of
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.table import Figure, Items, Outcome, Table, Values
from beancount_rag.query.values import NUMBERS, Money, Type
from beancount_rag.text import money
from beancount_rag.text.phrasing import counted, joined, listed, sentence

_MINUS = tree.Arithmetic("-", tree.Column("left"), tree.Column("right"))


def _rounded(number: Decimal) -> Decimal:
    return number.quantize(Decimal("0.01"), ROUND_HALF_UP) + 0


def _number(number: Decimal) -> int | Decimal:
    shown = money.to_cents(number)
    return int(shown) if shown % 1 == 0 else shown.normalize()


def _moneys(outcome: Outcome) -> Iterator[Any]:
    if isinstance(outcome, Figure):
        yield outcome.value
        for side in outcome.sides or ():
            yield from _moneys(side)
        if outcome.type == "boolean" and outcome.rows is not None:
            yield from _moneys(outcome.rows)
    elif isinstance(outcome, Postings) and not outcome.figures:
        yield Money.unvalued(
            dict.fromkeys(outcome.counted(None, None)[0].currencies.used(), Decimal(0))
        )
    else:
        if isinstance(outcome, Groups) and outcome.total:
            yield from _moneys(outcome.total)
        for table in filter(None, [outcome, outcome.runners_up]):
            yield from own.values if table.main and (own := table.column(table.main)) else ()


class Teller:
    """Tells one outcome. All its money is shown alike."""

    def __init__(self, outcome: Outcome, context: Context) -> None:
        self._context, self._display = context, Display([*_moneys(outcome)], context)

    def fields(self, kind: Type, value: Any) -> dict[str, Any]:
        """The fields of a headline that hold a value."""
        if isinstance(value, Money):
            shown = self._display.amounts(value)
            if kind == "units":
                shown = {name: money.plain(n) for name, n in value.booked.items() if n} or shown
            return {"amounts": shown}
        if isinstance(value, bool):
            return {"yes": value}
        if isinstance(value, Decimal):
            return {"percent": _rounded(value)} if kind == "percent" else {"count": _number(value)}
        if isinstance(value, date):
            return {"date": value}
        return {} if value is None else {"name": label_of(value, kind, self._context)}

    def say(self, value: Any, kind: Type = "money") -> str:
        """A value in words."""
        for name, shown in self.fields(kind, value).items():
            forms = {"count": "{:,}", "percent": "{}%", "yes": "yes" if shown else "no"}
            return money.spoken(shown) if name == "amounts" else forms.get(name, "{}").format(shown)
        return "none"

    def rows(self, table: Table) -> list[Row]:
        main, dates = table.column("value"), table.column("date")
        is_of_periods = (
            isinstance(table, Groups)
            and "day" not in table.keys
            and "period" in table.key_types.values()
        )
        rows = []
        for place, label in enumerate(row_labels(table)):
            own = self.fields(main.type, main.values[place]) if main else {}
            size = table.groups[place].size if isinstance(table, Groups) else None
            day = own.get("date") or (dates.values[place] if dates and not is_of_periods else None)
            if isinstance(table, Postings):
                size, day = (None, None) if table.source.is_state else (1, day)
            text = own.get("name") or ("yes" in own and self.say(own["yes"])) or None
            rows.append(
                Row(
                    label,
                    own.get("amounts", {}),
                    own.get("count", size),
                    day,
                    own.get("percent"),
                    text,
                )
            )
        return rows

    def _row_said(self, table: Table, place: int, row: Row) -> str:
        main, detail = table.column("value"), table.source.detail
        figure = self.say(main.values[place], main.type) if main else ""
        if isinstance(table, Items) and detail:
            is_own = not table.figures or figure in detail(table.items[place], self.say)
            return f"{row.label} ({joined('' if is_own else f'{figure};', detail(table.items[place], self.say))})"
        dated = f"on {row.date}" if row.date and str(row.date) not in (row.label, figure) else ""
        return joined(row.label, dated, figure and f"({figure})")

    def _listed(self, table: Table, rows: Sequence[Row], most: int = 4) -> str:
        first = table.take(table.every_row()[:most])
        said = [self._row_said(first, place, row) for place, row in enumerate(rows[:most])]
        return listed(said + [""] * len(rows[most:]), most)

    def _with_summary(self, result: Result, table: Table | None) -> Result:
        if not isinstance(table, Items) or not table.source.summary or not len(table):
            return result
        summary = table.source.summary(table.items, self.say, table.context)
        if summary is None:
            return result
        is_said = summary.text.rpartition(" is ")[2].rstrip(".") in result.text
        text = result.text if is_said else f"{result.text} {summary.text}"
        return replace(result, text=text, percent=result.percent or summary.percent)

    def _of_row(self, table: Table, row: Row) -> dict[str, Any]:
        main = table.column("value")
        own = self.fields(main.type, main.values[0]) if main else {}
        return {"name": row.label, "date": row.date} | own

    def _ranking(self, table: Table, reading: str) -> Result:
        rows = self.rows(table)
        if (
            isinstance(table, Postings)
            and len(table) == 1
            and table.runners_up is None
            and table.order == tree.Top()
        ):
            entry = table.legs[0].transaction
            told = [
                entry.payee,
                entry.narration and f"“{entry.narration}”",
                money.spoken(rows[0].amounts),
            ]
            text = (
                ", ".join(filter(None, [str(entry.date), *told]))
                if not table.source.is_state
                else ""
            )
            if text and not table.figures:
                return Result(
                    f"{reading}: {text}.", evidence=table.evidence(), **self._of_row(table, rows[0])
                )
        count = len(rows) if isinstance(table.order, tree.Top) and table.order.count else 4
        text = f"{reading}: {self._listed(table, rows, max(4, min(count, 5)))}."
        parts = [table.evidence(np.array([row])) for row in range(min(len(table), 20))]
        parts += [table.evidence(table.every_row()[20:])] if len(table) > 20 else []
        if table.runners_up is not None:
            is_entries = isinstance(table, Postings) and not table.source.is_state
            parts += [table.runners_up.evidence()] * is_entries
        others = self.rows(table.runners_up) if table.runners_up is not None else []
        headline = self._of_row(table, rows[0])
        if isinstance(table.order, tree.Sort):
            headline.setdefault("count", len(rows))
        key = table.order.of if table.order else None
        if isinstance(key, tree.Column) and (own := table.column(key.name)) and own.type == "date":
            headline["date"] = own.values[0]
        return Result(text, rows=[*rows, *others], evidence=Evidence.in_turn(parts), **headline)

    def _total(self, table: Table, node: tree.Expression) -> dict[str, Any]:
        """What a list adds up to, if that means anything."""
        main = table.column("value")
        if not main or main.type not in ("money", "units") or not table.is_additive:
            return {}
        if isinstance(table, Postings) and not table.figures and not _is_alike(table):
            return {}
        if isinstance(table, Items) and not table.figures and table.main == "price":
            return {}
        total = as_figure(replace(table, order=None), node)
        return self.fields(total.type, total.value)

    def _entries(self, table: Postings, node: tree.Expression) -> Result:
        evidence, total = replace(table.evidence(), by_date=True), self._total(table, node)
        first, last = (
            table.context.books.legs[int(own(table.ids))].date for own in (np.min, np.max)
        )
        best = evidence.citations(table.context.books, table.context.log.relevance, 1)
        entry = best[0].entry if best else table.legs[0].transaction
        amount = money.spoken(total["amounts"]) if total else ""
        if len(table) == 1:
            told = filter(
                None,
                [str(entry.date), entry.payee, entry.narration and f"“{entry.narration}”", amount],
            )
            text = f"one: {', '.join(told)}"
        else:
            dated = f"dated {first}" if first == last else f"dated {first} to {last}"
            text = f"{counted(len(table), 'transaction')}, {dated}" + f", {amount} in all" * bool(
                amount
            )
        name = label_of(table.context.books.position(entry), "transaction", table.context)
        return Result(
            text, count=len(table), date=entry.date, name=name, evidence=evidence, **total
        )

    def listing(self, table: Table, node: tree.Expression) -> Result:
        """Its text is a part of a sentence."""
        if isinstance(table, Postings) and not table.figures and not table.source.is_state:
            return self._entries(table, node)
        rows = self.rows(table)
        total = self._total(table, node) if rows[1:] else {}
        headline = {"count": len(rows)} | (total or {"name": rows[0].label, "date": rows[0].date})
        row = table.keys[0].replace("_", " ") if isinstance(table, Groups) else table.source.row
        text = self._listed(table, rows)
        if rows[1:]:
            in_all = f", {money.spoken(total['amounts'])} in all" if "amounts" in total else ""
            text = f"{counted(len(rows), row if len(table.keys) == 1 else 'row')}{in_all}: {text}"
            headline = {"name": rows[0].label} | headline
        else:
            headline |= self._of_row(table, rows[0])
        return Result(text, rows=rows, evidence=table.evidence(), **headline)

    def _breakdown(self, table: Groups, total: Figure, node: tree.Expression) -> Result:
        rows, reading = self.rows(table), to_sentence(node)
        if (
            total.sides
            and isinstance(node, tree.Arithmetic)
            and node.operator == "-"
            and table.time_key is None
        ):
            changed = table.take(
                np.flatnonzero([bool(value) for value in table.column("value").values])
            )  # type: ignore[union-attr]
            whole, rows = self._difference(total, None), self.rows(changed)
            if not rows:
                return whole
            causes = changed.take(changed.every_row()[:3])
            text = f"The largest {'changes are' if rows[1:] else 'change is'} {self._listed(causes, rows[:3])}."
            evidence = Evidence.in_turn([causes.evidence(), total.evidence])
            return replace(
                whole, text=f"{whole.text} {text}", name=rows[0].label, rows=rows, evidence=evidence
            )
        is_running = table.source.is_state and table.time_key is not None
        ending = (
            ""
            if len(rows) < 2
            else " at the end"
            if is_running
            else " in all"
            if table.is_additive
            else " overall"
        )
        text = f"{reading}: {self.say(total.value, total.type)}{ending}."
        return Result(
            text, rows=rows, evidence=total.evidence, **self.fields(total.type, total.value)
        )

    def table(self, table: Table, node: tree.Expression) -> Result:
        reading = to_sentence(node)
        table = (table.in_money() if table.order is None else table).merged()
        if not len(table):
            return Result(f"{reading}: there are none.", count=0)
        if table.order is not None:
            return self._with_summary(self._ranking(table, reading), table)
        if isinstance(table, Groups) and table.total and table.total.value is not None:
            return self._breakdown(table, table.total, node)
        found = self.listing(table, node)
        return self._with_summary(replace(found, text=f"{reading}: {found.text}."), table)

    def _side_rows(self, sides: Sequence[Figure]) -> list[Row]:
        labels = side_labels([side.node for side in sides if side.node])
        owns = (self.fields(side.type, side.value) for side in sides)
        return [
            Row(
                label, own.get("amounts", {}), own.get("count"), own.get("date"), own.get("percent")
            )
            for label, own in zip(labels, owns, strict=False)
        ]

    def _side_said(self, side: Figure) -> str:
        said = self.say(side.value, side.type)
        return (
            said
            if isinstance(side.node, tree.Number | None)
            else f"{_ungrouped(side.node)} ({said})"
        )

    def _difference(self, figure: Figure, operator: str | None) -> Result:
        assert figure.sides
        context, (left, right) = self._context, figure.sides
        one, other = (Values(side.type, [side.value]) for side in figure.sides)
        kind, (gap,) = calculated(_MINUS, one, other, context)
        size = sizes_of([[gap]], context, units=kind == "units")[0].numbers[0]
        # The share is only an aside here, so a missing price puts nothing in doubt.
        (ratio,) = ratios(
            Values(kind, [gap]), other, replace(context, log=type(context.log)())
        ).values
        is_priced = not isinstance(gap, Money) or len(self.fields(kind, gap)["amounts"]) == 1
        change = (
            _rounded(100 * abs(ratio) * (1 if size > 0 else -1))
            if ratio is not None and is_priced
            else None
        )
        verdict = "is the same as" if is_priced else f"differs by {self.say(gap, kind)} from"
        if size and is_priced:
            distance = self.say(
                gap if size > 0 else gap.scaled(-1) if isinstance(gap, Money) else -gap, kind
            )
            verdict = joined(
                "is",
                distance,
                "" if change is None else f"({abs(change)}%)",
                "more than" if size > 0 else "less than",
            )
        text = f"{self._side_said(left)} {verdict} {self._side_said(right)}."
        rows, yes = self._side_rows(figure.sides), figure.value if operator else None
        name = rows[(size < 0) != (operator in ("<", "<="))].label if size and rows[1:] else None
        text = sentence(text) if yes is None else f"{'Yes' if yes else 'No'}: {text}"
        headline = {"percent": change} | self.fields(kind, gap)
        return Result(text, yes=yes, name=name, rows=rows, evidence=figure.evidence, **headline)

    def _check(self, figure: Figure, node: tree.Expression) -> Result:
        verdict, table = "Yes" if figure.value else "No", figure.rows
        rows_of = _without_check(node)
        if table is None or rows_of is None:
            return Result(
                f"{to_sentence(node)}: {verdict.lower()}.",
                yes=figure.value,
                evidence=figure.evidence,
            )
        table = table.in_money().merged()
        if not len(table):
            return Result(f"{verdict}: there are no {phrase(rows_of)}.", count=0, yes=figure.value)
        found = self.listing(table, rows_of)
        result = replace(found, text=f"{verdict}: {found.text}.", yes=figure.value)
        if not figure.is_picked and not figure.value:
            # These rows only show why the answer is no. They are no figure of it.
            result = Result(
                f"No, none of {found.text}." if len(table) > 1 else result.text,
                count=0,
                yes=False,
                evidence=found.evidence,
            )
        return self._with_summary(result, table)

    def figure(self, figure: Figure, node: tree.Expression) -> Result:
        reading, sides = to_sentence(node), figure.sides
        operator = node.operator if isinstance(node, tree.Arithmetic | tree.Comparison) else None
        if sides and all(side.type in NUMBERS and side.value is not None for side in sides):
            if operator in ("-", "=", "<", "<=", ">", ">=") and "any" not in (
                s.type for s in sides
            ):
                return self._difference(figure, None if operator == "-" else operator)
        if figure.type == "boolean" and figure.value is not None:
            return self._check(figure, node)
        headline = self.fields(figure.type, figure.value)
        if figure.value is None or (
            figure.type in ("money", "units") and not figure.evidence and figure.rows is not None
        ):
            reason = (
                "it cannot be worked out" if sides and figure.evidence else "nothing is recorded"
            )
            return Result(
                f"{reading}: {reason}.", **(headline or {"count": 0} if not sides else {})
            )
        text, rows = f"{reading}: {self.say(figure.value, figure.type)}.", []
        if sides:
            headline = (
                self.fields(sides[0].type, sides[0].value) | headline
                if figure.type == "percent"
                else headline
            )
            rows = self._side_rows(sides) if all(side.node for side in sides) else []
            parts = listed([self.say(side.value, side.type) for side in sides])
            text = (
                f"{text[:-1]}, from {parts}."
                if not any(isinstance(side.node, tree.Number) for side in sides)
                else text
            )
        elif figure.rows is not None and len(figure.rows) == 1:
            (row,) = self.rows(figure.rows)
            headline = {"name": row.label, "date": row.date} | headline
            if figure.is_picked:
                dated = (
                    f"on {row.date}" if row.date and str(row.date) not in text + row.label else ""
                )
                text = f"{text[:-1]} ({joined(row.label, dated)})."
                headline = (
                    {"amounts": row.amounts} if row.amounts and figure.type == "date" else {}
                ) | headline
        result = Result(text, rows=rows, evidence=figure.evidence, **headline)
        return self._with_summary(result, figure.rows)


def _ungrouped(node: tree.Expression) -> str:
    """A grouped query's total, in words."""

    def whole(part: tree.Node) -> tree.Node:
        return (
            tree.Aggregate(part.measure, part.of, per=part.per)
            if isinstance(part, tree.Aggregate)
            else part
        )

    is_grouped = (
        isinstance(node, tree.Query) and node.steps and isinstance(node.steps[-1], tree.Aggregate)
    )
    if isinstance(node, tree.Query) and is_grouped:
        node = tree.Query(node.source, node.period, (*node.steps[:-1], whole(node.steps[-1])))  # type: ignore[arg-type]
    return as_total(node)


def _without_check(node: tree.Expression) -> tree.Query | None:
    if not isinstance(node, tree.Query):
        return None
    return tree.Query(
        node.source, node.period, tuple(s for s in node.steps if not isinstance(s, tree.Check))
    )


def _is_alike(table: Postings) -> bool:
    """False for entries of unlike sorts: an invoice and its payment are one sum twice."""
    if not table.is_whole:
        return table.source is not SOURCES["postings"] or len(table.every_leg.accounts.used()) == 1
    roots = {
        table.context.books.root(name) for name in table.counted(None, None)[0].accounts.used()
    }
    return len(roots) == 1 or roots.isdisjoint(("income", "expenses"))
