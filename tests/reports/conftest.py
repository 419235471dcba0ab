import pytest
from report_ledger import LEDGER, TODAY

from beancount_rag.assistant import build_snapshot
from beancount_rag.ledger import files
from beancount_rag.reports.making import make_report
from beancount_rag.reports.request import ReviewRequest, TaxRequest
from beancount_rag.review.queue import Queue
from beancount_rag.settings import Settings


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    file = tmp_path_factory.mktemp("studio") / "main.beancount"
    file.write_text(LEDGER)
    return file


@pytest.fixture(scope="session")
def studio_snapshot(studio):
    books = files.load(studio).books
    assert not books.errors
    return build_snapshot(books, Settings(), most=0)


@pytest.fixture(scope="session")
def reported(studio, studio_snapshot):
    def make(request, view=None, today=TODAY):
        return make_report(request, studio_snapshot, Queue(studio), today, view)

    return make


@pytest.fixture(scope="session")
def december(reported):
    return reported(ReviewRequest())


@pytest.fixture(scope="session")
def tax_year(reported):
    return reported(TaxRequest(deductible=("Expenses:Office", "#work")))
