"""A small ledger whose figures can be worked out by hand."""

EXTENSION = '2020-01-01 custom "fava-extension" "fava_ext"'
MARKUP = "<img src=x onerror=alert(1)>"

GROCERIES = "How much did I spend on groceries in 2024?"
GROCERIES_2024 = "1,042.80 USD"  # 12 × 80.40, and the month's number each month
GROCERIES_2023 = "922.80 USD"
RENT_2024 = "11,400.00 USD"
BY_MONTH = "Show my spending by month in 2024"
BY_CATEGORY = "Break down my spending by category in 2024"
AMBIGUOUS = "How much did I spend on 03/04/2024?"
ABSENT = "How much did I spend on yachts in 2024?"

_HEAD = """
option "operating_currency" "USD"
plugin "beancount.plugins.auto_accounts"

2023-01-01 price EUR 1.25 USD

2023-01-01 * "Opening balance"
  Assets:Bank:Checking  5000.00 USD
  Equity:Opening
"""
_MONTH = """
{month}-01 * "Northwind" "Salary"
  Assets:Bank:Checking  3210.00 USD
  Income:Salary

{month}-02 * "Oak Lettings" "Rent"
  Expenses:Home:Rent  950.00 USD
  Assets:Bank:Checking

{month}-12 * "Greenleaf Market" "Weekly shop"
  Expenses:Food:Groceries  {groceries}.40 USD
  Liabilities:Card
"""
_TAIL = f"""
2024-03-04 * "Trattoria Lume" "Dinner" #lisbon
  Expenses:Food:Restaurants  64.50 USD
  Liabilities:Card

2024-04-03 * "{MARKUP}" "=1+1"
  Expenses:Transport:Taxi  23.75 USD
  Liabilities:Card
"""


def ledger(title: str, config: str = "") -> str:
    months = [
        _MONTH.format(month=f"{year}-{month:02}", groceries=base + month)
        for year, base in ((2023, 70), (2024, 80))
        for month in range(1, 13)
    ]
    return "".join([f'option "title" "{title}"\n{EXTENSION} {config}\n', _HEAD, *months, _TAIL])
