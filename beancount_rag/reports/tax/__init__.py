"""Tax time: what the books say of one year. It applies no tax law."""

from __future__ import annotations

from collections.abc import Callable

from beancount_rag.history.roles import AccountProfiles
from beancount_rag.history.taught import Taught
from beancount_rag.reports.periods import name_of, report_period
from beancount_rag.reports.report import Report, Section
from beancount_rag.reports.request import TaxRequest
from beancount_rag.reports.runner import Runner, chosen_sections
from beancount_rag.reports.tax.deductible import deductible
from beancount_rag.reports.tax.flows import Flows
from beancount_rag.reports.tax.kinds import Kinds
from beancount_rag.reports.tax.sales import sales
from beancount_rag.reports.tax.wages import wages

_NO_ADVICE = "This reports the books. It applies no tax rules, and is no tax advice."


def tax(request: TaxRequest, runner: Runner, profiles: AccountProfiles, taught: Taught) -> Report:
    """The report for a tax year. Raises ReportError."""
    books = runner.context.books
    period = report_period(request.period, "fiscal_year", runner)
    flows, kinds = Flows(period, request.basis, runner), Kinds.of(books, profiles, taught)
    sections: dict[str, Callable[[], Section]] = {
        "income": flows.income,
        "wages": lambda: wages(flows, kinds, runner),
        "investments": lambda: flows.investments(kinds),
        "sales": lambda: sales(period, kinds, runner),
        "deductible": lambda: deductible(request.deductible, taught, flows, runner),
        "spending": flows.spending,
    }
    made = [sections[key]() for key in chosen_sections(request, [*sections])]
    title = f"Tax time, {name_of(period, runner)}"
    return runner.report(request, title, period, f"{flows.summary()} {_NO_ADVICE}", made)
