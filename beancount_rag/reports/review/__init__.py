"""The period in review."""

from __future__ import annotations

from beancount_rag.query import tree
from beancount_rag.query.parts import selecting
from beancount_rag.reports.report import FavaLink, Report, Row, Section, Table, Tile, Tiles
from beancount_rag.reports.request import ReviewRequest
from beancount_rag.reports.runner import Runner, chosen_sections
from beancount_rag.text.money import spoken


def review(request: ReviewRequest, runner: Runner) -> Report:
    chosen_sections(request, ["statement"])
    span = runner.span(request.period or "last month")
    when, by = runner.when(span.period), (tree.Column("account"),)
    tiles, rows = [], []
    for label, source in (("Income", "income"), ("Spending", "spending"), ("Result", "profit")):
        total = runner.figure(selecting(source, when, [], tree.Aggregate("sum")))
        tiles.append(Tile(label, total))
        if source != "profit":
            parts = runner.breakdown(selecting(source, when, [], tree.Aggregate("sum", by=by)))
            rows += [Row(name, [part], account=name) for (name,), part in parts.items()]
        rows.append(Row(label, [total], is_total=True))
    blocks = Tiles(tiles), Table("", ["Account", span.label], rows)
    link = FavaLink("Income statement", "income_statement", span.period)
    section = Section("statement", "Income and spending", blocks, [link])
    summary = f"The result {span.period} is {spoken(tiles[-1].figure.amounts or {})}."
    return runner.report(request, f"{span.label} in review", span.period, summary, [section])
