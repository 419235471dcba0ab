"""The tools that answer questions. Their docstrings are what the client's model reads.

Whatever is slow to import waits for a call, so that the handshake is answered at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from mcp.types import CallToolResult
from pydantic import Field

from beancount_rag.mcp.arguments import EntryLimit, Offset, Today
from beancount_rag.mcp.results import page, result, text_result
from beancount_rag.mcp.served import Served
from beancount_rag.query import tree
from beancount_rag.query.guide import examples, guide
from beancount_rag.query.json_form import to_json

NAMES_A_PAGE = 100

NameKind = Literal["accounts", "payees", "narrations", "tags", "links", "commodities", "metadata"]
Words = Annotated[str, Field(min_length=1, max_length=500)]


@dataclass(frozen=True)
class QuestionTools:
    """The tools that read the ledger."""

    served: Served

    def describe(self, today: Today = None) -> CallToolResult:
        """What the ledger holds: its span, currency, errors, accounts with their roles, payees,
        tags, links, commodities and metadata keys. Call it once, before the first query.

        The most used names come first. `left_out` counts the others, which `names` lists.
        """
        with self.served.turn() as assistant:
            from beancount_rag.mcp.description import described
            from beancount_rag.store import Store

            taught = Store(self.served.path).taught()
            return result(described(assistant.snapshot(), taught, self.served.today(today)))

    def language(self) -> CallToolResult:
        """The whole query language, with examples. Call it once, before the first query."""
        shown = "\n".join(f"{question}\n  {query}" for question, query in examples())
        return text_result(f"{guide('text')}\n\nEXAMPLES, about another ledger\n{shown}")

    def names(self, kind: NameKind, containing: str = "", offset: Offset = 0) -> CallToolResult:
        """The ledger's names of one kind, the most used first, or those `containing` some letters.

        Only needed for names that `describe` left out. Metadata is listed as "key: value".
        """
        with self.served.turn() as assistant:
            from beancount_rag.mcp.description import names
            from beancount_rag.store import Store

            found = names(kind, containing, assistant.snapshot(), Store(self.served.path).taught())
            return result(page("names", found, offset, NAMES_A_PAGE))

    def query(
        self,
        query: Annotated[str | dict[str, Any], Field(description="As text, or as a JSON tree.")],
        today: Today = None,
        entry_limit: EntryLimit = 10,
        entry_offset: Offset = 0,
        row_offset: Offset = 0,
    ) -> CallToolResult:
        """Runs a query, and gives exact figures with the entries behind them. This is the surest
        way to answer. Call `describe` and `language` once first.

        spending in 2025 | where Expenses:Food and not #trip | sum by month
        spending in last month | where payee = "Grocer" and with Liabilities:Card | count
        balances on 2025-06-30 | where Assets:Bank | sum
        invoices | where role = "receivable" and overdue | get outstanding
        (income in 2025 | sum by payee) - (income in 2024 | sum by payee) | top 3

        Let one query do all the arithmetic, and quote its figures as they are. The headline is in
        `amounts`, `count`, `percent`, `date`, `yes` or `name`; a breakdown is in `rows`. Check
        `reading`, `notes` and `entries` against the question. The status `flagged` means that
        `notes` has a doubt. An empty result may mean that the thing is booked under another name:
        `search` finds it.
        """
        with self.served.turn() as assistant:
            from beancount_rag.mcp.answers import paged

            answer = assistant.query(query, today=self.served.today(today))
            return paged(answer, row_offset, entry_offset, entry_limit)

    def ask(
        self,
        question: str,
        today: Today = None,
        history: Annotated[Sequence[str], Field(description="Earlier ones, oldest first.")] = (),
        entry_limit: EntryLimit = 10,
        entry_offset: Offset = 0,
        row_offset: Offset = 0,
    ) -> CallToolResult:
        """Answers a short, plain question in words, as `query` would.

        A small model reads it, and may misread a long or unusual one, so prefer `query`. Check that
        `reading` is what was meant; `reading.query` is a draft that you can mend and run. A request
        for a report ("how was December?", "can I afford 3,000 in March?") gets it in `report`.
        """
        with self.served.turn() as assistant:
            from beancount_rag.mcp.answers import paged

            answer = assistant.ask(question, today=self.served.today(today), history=history)
            return paged(answer, row_offset, entry_offset, entry_limit)

    def search(
        self,
        words: Annotated[Words, Field(description='What they are about, such as "dentist".')],
        period: Annotated[str, Field(description="Such as 2025 or 2024-11..2025-02.")] = "",
        strictness: tree.Strictness = "usually",
        today: Today = None,
        entry_limit: EntryLimit = 20,
        entry_offset: Offset = 0,
    ) -> CallToolResult:
        """Finds transactions by what their payee and narration mean, in any wording or language,
        the most relevant first. Use it to see how something is booked.

        It may find too much or too little, so take totals from a `query` on exact names.
        """
        with self.served.turn() as assistant:
            from beancount_rag.mcp.answers import paged

            where = tree.Where(tree.Mentions(words, strictness))
            query = tree.Query("transactions", tree.When(period) if period else None, (where,))
            answer = assistant.query(to_json(query), today=self.served.today(today))
            # Its rows would only repeat its entries.
            whole = answer.whole
            bare = replace(answer, rows=(), whole=whole and (lambda: ((), whole()[1])))
            return paged(bare, 0, entry_offset, entry_limit)
