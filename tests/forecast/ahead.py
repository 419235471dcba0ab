"""Small ledgers whose future is known, and forecasts of them."""

from datetime import date
from decimal import Decimal

from ledgers import USD, context_of, paid

from beancount_rag.query.view import View
from beancount_rag.reports.forecast.report import forecast
from beancount_rag.reports.report import Assumptions, Line, Table
from beancount_rag.reports.request import read_request
from beancount_rag.reports.runner import Runner

TODAY = date(2025, 6, 30)
BANK, SAVINGS, CARD = "Assets:Bank", "Assets:Savings", "Liabilities:Visa"
ROLES = {BANK: "cash", SAVINGS: "cash", "Assets:Euro": "cash", "Assets:Owed": "receivable"}


def opened(amount, day="2025-01-01"):
    return USD + paid(day, BANK, amount, None, "Opening", source="Equity:Opening")


def monthly(day, account, amount, payee, months=range(1, 7), **more):
    return "".join(paid(f"2025-{m:02}-{day:02}", account, amount, payee, **more) for m in months)


def invoice(day, amount, link, due):
    head = f'{day} * "Client" "Work" ^{link}\n  due: {due}\n'
    return f"{head}  Assets:Owed  {amount} USD\n  Income:Work\n"


RENT = monthly(3, "Expenses:Rent", 1000, "Landlord")
PAY = "".join(
    f'2025-0{month}-28 * "Acme" "Pay"\n  Income:Pay  -1500 USD\n  Expenses:Tax  500 USD\n  {BANK}\n'
    for month in range(1, 7)
)
#: 2,000 on TODAY. Each month the rent takes 1,000 on the 3rd, and pay brings it back on the 28th.
STEADY = opened(2000) + RENT + PAY


class Forecast:
    def __init__(self, books, today=TODAY, view=None, **request):
        self.context = context_of(books, today, ROLES)
        asked = read_request({"report": "forecast", **request})
        self.report = forecast(asked, Runner(self.context, view or View()))
        self.summary, self.doubts = self.report.summary, " ".join(self.report.doubts)

    def blocks(self, kind):
        blocks = (block for section in self.report.sections for block in section.blocks)
        return [block for block in blocks if isinstance(block, kind)]

    def on(self, day, edge="values"):
        (chart,) = self.blocks(Line)
        return getattr(chart, edge)[chart.days.index(date.fromisoformat(day))]

    def change(self, day):
        """From the day before."""
        before = date.fromordinal(date.fromisoformat(day).toordinal() - 1)
        return self.on(day) - self.on(str(before))

    @property
    def assumptions(self):
        return {one.key: one for block in self.blocks(Assumptions) for one in block.assumptions}

    def amount(self, key):
        return sum(self.assumptions[key].figure.amounts.values(), Decimal(0))

    @property
    def due(self):
        tables = [table for table in self.blocks(Table) if table.columns[0] == "Payment"]
        rows = [(row.label, *row.cells[:2]) for table in tables for row in table.rows]
        return [(name, str(day.date), *amount.amounts.values()) for name, day, amount in rows]
