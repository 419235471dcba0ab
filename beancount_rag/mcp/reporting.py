"""The tools that make reports. Their docstrings are what the client's model reads."""

from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Annotated, Literal

from mcp.types import CallToolResult
from pydantic import Field

from beancount_rag.mcp.arguments import Today
from beancount_rag.mcp.results import result, text_result
from beancount_rag.mcp.served import Served
from beancount_rag.reflection import Json

if TYPE_CHECKING:
    from beancount_rag.reports.report import Report

ROWS_A_TABLE = 100

When = Annotated[
    str | None, Field(description="Such as 2025-12, 2025-Q4, FY2025 or 2025-01..2025-06.")
]
ReviewSection = Literal["statement", "changes", "cash", "budgets", "owed", "recurring", "to-close"]
TaxSection = Literal["income", "wages", "investments", "sales", "deductible", "spending"]


def _shortened(report: "Report") -> "Report":
    from beancount_rag.reports.report import Block, Note, Table

    def cut(block: Block) -> list[Block]:
        if not isinstance(block, Table) or len(block.rows) <= ROWS_A_TABLE:
            return [block]
        more = f"{len(block.rows) - ROWS_A_TABLE:,} more rows are left out. `query` pages all."
        return [replace(block, rows=block.rows[:ROWS_A_TABLE]), Note(more)]

    sections = (replace(s, blocks=[p for b in s.blocks for p in cut(b)]) for s in report.sections)
    return replace(report, sections=[*sections])


@dataclass(frozen=True)
class ReportTools:
    """The tools that make reports. None of them writes."""

    served: Served

    def _report(self, request: Json, today: date | None) -> CallToolResult:
        """The text is the report as people read it. The object has each figure's query."""
        with self.served.turn() as assistant:
            from beancount_rag.reports.render.json_form import to_json
            from beancount_rag.reports.render.text import to_lines

            report = _shortened(assistant.report(request, today=self.served.today(today)))
            whole = result(to_json(report, 0, trees=False))
            text = text_result("\n".join(to_lines(report)))
            return whole.model_copy(update={"content": text.content})

    def period_review(
        self,
        period: When = None,
        against: When = None,
        sections: tuple[ReviewSection, ...] = (),
        depth: int | None = None,
        today: Today = None,
    ) -> CallToolResult:
        """A month, quarter or year in review, by default the last month: the income statement
        beside earlier periods (or `against` one), what changed most, cash, budgets, who owes what,
        recurring payments that changed, and what is left to close. `sections` picks some of these.

        Each figure of the structured result has a `query_text`. Give it to `query` for the entries.
        """
        asked = {"period": period, "against": against, "sections": sections, "depth": depth}
        return self._report({"report": "review", **asked}, today)

    def tax_report(
        self,
        year: Annotated[
            str | None, Field(description="Such as 2025, FY2025 or UK 2024/25.")
        ] = None,
        basis: Literal["accrual", "cash"] = "accrual",
        deductible: Annotated[tuple[str, ...], Field(description="Accounts, and #tags.")] = (),
        sections: tuple[TaxSection, ...] = (),
        today: Today = None,
    ) -> CallToolResult:
        """What the books say of a tax year, by default the last: income by source, wages and
        withholding, dividends and interest, sales by lot, and totals of what the owner calls
        deductible, with the entries that lack a receipt. It applies no tax law.
        """
        asked = {"period": year, "basis": basis, "deductible": deductible, "sections": sections}
        return self._report({"report": "tax", **asked}, today)

    def forecast(
        self,
        question: Literal["due", "runway", "lowest", "afford", "balance"] | None = None,
        days: int | None = None,
        period: When = None,
        amount: Annotated[str | None, Field(description="What is to be afforded: 3000.00")] = None,
        accounts: tuple[str, ...] = (),
        drop: tuple[str, ...] = (),
        keep: tuple[str, ...] = (),
        change: dict[str, str] | None = None,
        move: dict[str, date] | None = None,
        today: Today = None,
    ) -> CallToolResult:
        """An estimate of cash in the `days` or `period` ahead, with a range and its assumptions.
        Pass it on as an estimate, never as a fact. `accounts` are by default all cash.

        By an assumption's key, `drop` it, `keep` one that is left out, `change` its amount or
        `move` it to another day.
        """
        asked: Json = {"question": question, "days": days, "period": period, "amount": amount}
        asked |= {"accounts": accounts, "drop": drop, "keep": keep}
        asked |= {"change": [*(change or {}).items()], "move": [*(move or {}).items()]}
        return self._report({"report": "forecast", **asked}, today)
