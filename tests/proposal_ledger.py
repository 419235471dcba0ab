"""A year of one household's habits, and an importer for its bank."""

from datetime import date

TODAY = date(2026, 1, 10)

_OPENS = """option "title" "{title}"
option "operating_currency" "USD"
2025-01-01 open Assets:Bank:Checking USD
2025-01-01 open Assets:Bank:Savings USD
2025-01-01 open Assets:Cash
2025-01-01 open Assets:Receivable:Friends
2025-01-01 open Assets:Receivable:Nordwind
2025-01-01 open Assets:TaxCredit
2025-01-01 open Liabilities:Visa USD
2025-01-01 open Liabilities:Mortgage
2025-01-01 open Income:Salary
2025-01-01 open Income:Freelance
2025-01-01 open Expenses:Taxes:Y2025
2025-01-01 open Expenses:Taxes:Y2026
2025-01-01 open Expenses:Food:Groceries
2025-01-01 open Expenses:Food:Restaurants
2025-01-01 open Expenses:Food:Coffee
2025-01-01 open Expenses:Transport:Taxi
2025-01-01 open Expenses:Home:Interest
2025-01-01 open Expenses:Home:Supplies
2025-01-01 open Expenses:Health:Gym
2025-01-01 open Expenses:Health:Dentist
2025-01-01 open Expenses:Books
2025-01-01 open Expenses:Work:Printing
2025-01-01 open Expenses:Newspaper
2025-06-30 close Expenses:Newspaper
"""
_RESTAURANTS = ["Thai Garden", "Casa Lupita", "Sushi Kan", "Bistro Marcel", "Burger Barn", "Pho 88"]


def _entry(day, payee, narration, *postings, marks=""):
    lines = [f"  {posting} USD" for posting in postings[:-1]] + [f"  {postings[-1]}"]
    return "\n".join([f'{day} * "{payee}" "{narration}"{marks}', *lines, ""])


def _month(month):
    def on(day):
        return date(2025, month, day)

    card, bank = "Liabilities:Visa", "Assets:Bank:Checking"
    pay = ["Income:Salary -4000.00", "Expenses:Taxes:Y2025 800.00", "Assets:Bank:Savings 200.00"]
    interest = 500 - 3 * month
    loan = [f"Expenses:Home:Interest {interest}.00", f"Liabilities:Mortgage {1200 - interest}.00"]
    printing = [f"Expenses:Work:Printing {20 + month}.00", f"Assets:TaxCredit {2 + month / 10:.2f}"]
    either = "Expenses:Books" if month % 2 else "Expenses:Home:Supplies"
    yield _entry(on(1), "Hill Credit Union", "Mortgage", *loan, bank)
    yield _entry(on(2), "Iron Temple", "Membership", "Expenses:Health:Gym 45.00", card)
    for day in (3, 17):
        shop = f"Expenses:Food:Groceries {50 + month + day}.10"
        yield _entry(on(day), "Whole Foods", "Groceries", shop, card)
        yield _entry(
            on(day + 1), "Lyft", "", f"Expenses:Transport:Taxi {9 + month}.{day + 20}", card
        )
        yield _entry(on(day + 2), "Blue Bottle", "", f"Expenses:Food:Coffee 4.{month + 40}", card)
        meal = f"Expenses:Food:Restaurants {20 + day + month}.00"
        yield _entry(on(day + 3), _RESTAURANTS[(month + day) % 6], "Dinner", meal, card)
    yield _entry(on(8), "Copy Corner", "Flyers", *printing, card, marks=" #work")
    yield _entry(on(9), "Megamart", "", f"{either} {30 + month // 2}.00", card)
    yield _entry(on(25), "Acme Robotics", "Payroll", *pay, bank)
    yield _entry(on(27), "Visa", "Card payment", f"{card} {300 + month}.00", bank)
    if month <= 6:
        yield _entry(on(10), "Daily Bugle", "", "Expenses:Newspaper 9.00", card)
    if month % 3 == 0:
        owed = "Assets:Receivable:Nordwind"
        yield _entry(on(5), "Nordwind", "Design work", f"Income:Freelance -{month}00.00", owed)
        if month < 12:
            yield _entry(on(26), "Nordwind", "Invoice paid", f"{owed} -{month}00.00", bank)


def habits(title="habits"):
    entries = sorted(entry for month in range(1, 13) for entry in _month(month))
    return "\n".join([_OPENS.format(title=title), *entries])


#: beangulp by itself takes both of the first two rows for the coffee of 19 December.
STATEMENT = """date,text,amount
2025-12-21,SQ *BLUE BOTTLE 0423,-4.52
2025-12-21,XQZV CAFE 0231,-4.60
2026-01-04,SQ *BLUE BOTTLE 0423,-5.25
2026-01-05,WHOLEFDS MKT 10234,-61.80
2026-01-06,"XQZV ""HOLDINGS"" 7731",-77.00
"""

IMPORT_CONFIG = """
import beangulp
from beangulp.importers import csvbase

from beancount_rag.hooks import PredictPayees, PredictPostings


class Card(csvbase.Importer):
    date = csvbase.Date("date", "%Y-%m-%d")
    narration = csvbase.Column("text")
    amount = csvbase.Amount("amount")

    def identify(self, filepath):
        return filepath.endswith(".csv")


CONFIG = [Card("Liabilities:Visa", "USD")]
HOOKS = [PredictPostings().hook, PredictPayees().hook]

if __name__ == "__main__":
    beangulp.Ingest(CONFIG, HOOKS)()
"""
