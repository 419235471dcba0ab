"""docs/reference/queries.md: its examples give what it shows, and it names all of the language."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest
from ledgers import answer

from beancount_rag.errors import QueryError
from beancount_rag.ledger import files
from beancount_rag.query import tokens, tree
from beancount_rag.query.functions import FUNCTIONS
from beancount_rag.query.json_form import from_json
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.text_parser import STEPS, from_text
from beancount_rag.text import money

DOCS = Path(__file__).parents[2] / "docs/reference"
PAGE = (DOCS / "queries.md").read_text()
ROLES = {"Assets:Bank": "cash", "Assets:Broker": "investments", "Assets:Receivable": "receivable"}
EXAMPLES = [
    example
    for block in re.findall(r"```query\n(.*?)```", PAGE, re.DOTALL)
    for example in re.findall(r"^(\S.*)\n((?: .*\n)*)", block, re.MULTILINE)
]


@pytest.fixture(scope="module")
def ledger():
    books = files.load(DOCS / "queries.beancount").books
    assert not books.errors
    return books


def figure(found):
    percent = found.percent is not None and f"{found.percent}%"
    figures = [*filter(None, [found.amounts and money.spoken(found.amounts), percent])]
    return ", ".join(figures) or str(found.date if found.count is None else found.count)


def shown(books, text):
    query = from_text(text)
    try:
        result = answer(books, query, roles=ROLES)
    except QueryError as error:
        return str(error)
    assert not result.log.doubts
    if result.yes is not None:
        return "yes" if result.yes else "no"
    if result.rows and isinstance(query, tree.Query | tree.Sides):
        return "; ".join(f"{row.label}: {figure(row)}" for row in result.rows)
    return f"{result.date}, {figure(result)}" if text.endswith("date") else figure(result)


@pytest.mark.parametrize(("query", "output"), EXAMPLES, ids=[query for query, _ in EXAMPLES])
def test_an_example_gives_what_the_page_shows(ledger, query, output):
    assert f"→ {shown(ledger, query)}" == " ".join(output.split())


def test_the_conditions_and_periods_in_the_tables_run(ledger):
    def first_cells(heading):
        section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
        cells = re.findall(r"^\| (`.*?`) \|", section, re.MULTILINE)
        return [code.replace(r"\|", "|") for cell in cells for code in cell.split("`")[1::2]]

    queries = [f"invoices | where {condition} | count" for condition in first_cells("Conditions")]
    queries += [f"spending in {period} | count" for period in first_cells("Periods")]
    assert len(queries) > 30
    for query in queries:
        assert answer(ledger, query, roles=ROLES).count is not None


def test_the_json_example_is_a_query():
    (text,) = re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL)
    assert from_json(json.loads(text)) == from_text("spending in 2025 | sum by year")


def test_the_page_names_every_part_of_the_language():
    tables = "\n".join(line for line in PAGE.splitlines() if line.startswith("|"))
    named = set(re.findall(r"`([a-z_]+)[`( ]", tables))
    columns = {name for source in SOURCES.values() for name in source.fields}
    assert {*SOURCES, *columns, *FUNCTIONS, *STEPS, *get_args(tree.Measure)} - named == set()
    limits = f"{tokens.MAX_CHARACTERS:,} characters, {tree.MAX_NODES:,} parts and {tree.MAX_DEPTH} "
    assert limits in PAGE
