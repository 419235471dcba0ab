"""The tools that reconcile. Their docstrings are what the client's model reads."""

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Annotated

from mcp.types import CallToolResult
from pydantic import Field

from beancount_rag.errors import StatementError, UnclearStatementError
from beancount_rag.mcp.arguments import Offset, Today
from beancount_rag.mcp.results import page, result
from beancount_rag.mcp.served import Served

if TYPE_CHECKING:
    from beancount_rag.assistant import Assistant
    from beancount_rag.reconciling.reconciler import Reconciler

#: Of each list.
ITEMS = 50
_LISTS = ("missing", "extra", "differing", "outstanding", "unusual")

Statement = Annotated[str | None, Field(description="The text of a CSV, OFX or CAMT.053 file.")]
Balance = Annotated[str | None, Field(description='The closing balance, such as "1234.56".')]
Day = Annotated[date | None, Field(description="Without a statement, the day that it closes.")]
Layout = Annotated[
    dict[str, str] | None,
    Field(description='Answers to what an earlier call asked, such as {"dates": "dmy"}.'),
]


@dataclass(frozen=True)
class ReconcilingTools:
    """They read no file but the ledger's, and write nothing."""

    served: Served

    def _reconciler(self, assistant: "Assistant", today: date | None) -> "Reconciler":
        from beancount_rag.ledger.files import Loaded
        from beancount_rag.reconciling.reconciler import Reconciler

        loaded = Loaded(assistant.snapshot().books, {}, {})
        return Reconciler(self.served.path, today=self.served.today(today), loaded=loaded)

    def unreconciled(self, today: Today = None, offset: Offset = 0) -> CallToolResult:
        """Each open account's last balance assertion, and how many postings came after it."""
        with self.served.turn() as assistant:
            found = [own.to_json() for own in self._reconciler(assistant, today).unreconciled()]
            return result(page("accounts", found, offset, ITEMS))

    def reconcile(
        self,
        account: str,
        statement: Statement = None,
        balance: Balance = None,
        day: Day = None,
        currency: str | None = None,
        layout: Layout = None,
        today: Today = None,
    ) -> CallToolResult:
        """Compares an account with its bank's statement, or with a balance alone. It tells what is
        missing from the books, extra in them or booked with another amount, and explains the
        closing difference. If it returns a `question`, ask the owner and do not guess.
        """
        with self.served.turn() as assistant:
            own = self._reconciler(assistant, today)
            try:
                if statement:
                    content = statement.encode(errors="replace")
                    found = own.statement(
                        "statement",
                        account,
                        content=content,
                        closing=balance,
                        importer=False,
                        **({"currency": currency} | _checked(layout)),
                    )
                elif balance:
                    found = own.balance(account, balance, day or own.today, currency)
                else:
                    raise StatementError("Give a statement or a balance.")
            except UnclearStatementError as error:
                return result({"question": str(error), "layout": {error.topic: error.choices}})
        whole = found.to_json()
        counts = {name: len(whole[name]) for name in _LISTS}
        return result(whole | {name: whole[name][:ITEMS] for name in _LISTS} | {"counts": counts})


def _checked(layout: dict[str, str] | None) -> dict[str, str]:
    from beancount_rag.reconcile.statement import Layout

    if unknown := [name for name in layout or () if name not in vars(Layout())]:
        raise StatementError(f"A layout has {', '.join(vars(Layout()))}, and no {unknown[0][:40]}.")
    return layout or {}
