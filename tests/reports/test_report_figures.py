"""Each figure is what its own query gives, and what Fava and beanquery give."""

from dataclasses import replace
from pathlib import Path

import pytest
from report_ledger import TODAY

from beancount_rag.ask.link.linker import Linker
from beancount_rag.assistant import build_snapshot
from beancount_rag.ledger import files
from beancount_rag.query.run import run
from beancount_rag.query.text_form import to_text
from beancount_rag.query.text_parser import from_text
from beancount_rag.settings import Settings
from benchmarks.reports.agreement import Peers

ROOT = Path(__file__).parents[2]


class Unchecked:
    """The report has had these sums checked by the mirror already."""

    def cells(self, query):
        return []


@pytest.mark.parametrize("name", ["december", "tax_year"])
def test_each_figure_opens_to_a_query_that_gives_it(name, request, studio_snapshot):
    report, books = request.getfixturevalue(name), studio_snapshot.books
    context = replace(Linker(studio_snapshot).context(TODAY), mirror=Unchecked())
    figures = {to_text(figure.query): figure for figure in report.figures()}
    assert len(figures) > 50
    for text, figure in figures.items():
        found = run(from_text(text), context)
        if figure.is_zero:
            assert not any((found.amounts or {}).values()), text
            continue
        field = next(
            f for f in ("amounts", "percent", "count", "date", "text") if getattr(figure, f)
        )
        assert getattr(found, "name" if field == "text" else field) == getattr(figure, field), text
        assert found.evidence.is_same(figure.cite(), books), text


def _assert_agreement(peers, month, year):
    pairs = [*peers.review(month), *peers.review(year), *peers.tax(year)]
    assert sum(bool(pair.ours) for pair in pairs) > 30
    assert [pair for pair in pairs if pair.ours != pair.theirs] == []


def test_the_totals_are_favas_and_beanquerys(studio, studio_snapshot):
    peers = Peers(studio, studio_snapshot, TODAY)
    _assert_agreement(peers, "2025-12", "2025")
    income, spending, _ = peers.converted("2025")
    assert (income.ours, spending.ours) == (income.theirs, spending.theirs)


def test_so_are_those_of_the_manuals_ledger_in_its_fiscal_year():
    path = ROOT / "docs/reference/queries.beancount"
    snapshot = build_snapshot(files.load(path).books, Settings(), most=0)
    _assert_agreement(Peers(path, snapshot, TODAY), "2025-04", "FY2025")
