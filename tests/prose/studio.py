"""A small studio's books, with a story or two in them."""

TEXT = """
option "operating_currency" "EUR"
plugin "beancount.plugins.auto_accounts"

2024-01-02 * "Opening balance"
  Assets:Bank:Checking  9000.00 EUR
  Equity:Opening

2024-02-12 * "Chubb" "{narration}"
  Expenses:Insurance  887.00 EUR
  Assets:Bank:Checking

2024-03-01 * "Velora" "Website redesign" ^inv-7
  due: 2024-03-31
  Assets:Receivable  5000.00 EUR
  Income:Design

2024-04-10 * "VELORA GMBH" "First instalment" ^inv-7
  Assets:Bank:Checking  2000.00 EUR
  Assets:Receivable

2024-05-03 * "Deutsche Bahn" "Return ticket" #berlin-trip
  Expenses:Travel:Trains  120.00 EUR
  Liabilities:Card

2024-05-05 * "Hotel Spree" "Three nights" #berlin-trip
  Expenses:Travel:Hotels  450.00 EUR
  Liabilities:Card

2024-05-06 * "Markthalle" "Dinner" #berlin-trip
  Expenses:Meals  38.50 EUR
  Liabilities:Card

2024-05-20 * "Deutsche Bahn" "Delay compensation" #berlin-trip
  Expenses:Travel:Trains  -30.00 EUR
  Liabilities:Card
"""


def studio(narration="Liability cover"):
    return TEXT.format(narration=narration)
