"""Prices, assertions, notes, documents, events and metadata."""

from datetime import date
from decimal import Decimal

from ledgers import answer, usd


def test_the_latest_price_is_the_one_in_the_usual_currency(books):
    """
    option "operating_currency" "USD"
    2025-01-01 price GLD 100 USD
    2025-02-01 price GLD 110.125 USD
    2025-02-01 price GLD 95 EUR
    2026-01-01 price GLD 999 USD
    """
    latest = answer(books, "prices | where commodity = GLD | last")
    assert latest.text == "The latest price of GLD: 110.125 USD on 2025-02-01."
    assert latest.amounts == usd(Decimal("110.125"))
    assert answer(books, "prices on 2025-01-31 | last").amounts == usd(100)
    assert answer(books, "prices | last | in EUR").amounts == {"EUR": 95}
    assert answer(books, "prices on 2024-12-31 | last").amounts is None
    assert answer(books, "prices").amounts is None


def test_assertions_of_different_days_have_no_total(books):
    """
    2025-01-01 * "Opening"
      Assets:Bank  50 USD
      Equity:Opening
    2025-02-01 balance Assets:Bank  50 USD
    2025-03-01 balance Assets:Bank  50 USD
    """
    listed = answer(books, "assertions")
    assert (listed.count, listed.amounts) == (2, None)
    assert answer(books, "assertions | where Assets:Bank | last").text == (
        "The latest balance assertion of Assets:Bank: 50.00 USD on 2025-03-01."
    )


def test_a_field_is_read_from_the_posting_asked_about(books):
    """
    2025-01-01 * "Bytes" "Two gadgets"
      Expenses:Phone  300 USD
        warranty: 2026-01-01
      Expenses:Laptop  900 USD
        warranty: 2028-01-01
      Assets:Bank
        cheque: 114
    """
    laptop = "spending | where Expenses:Laptop"
    assert answer(books, f'{laptop} | get meta("warranty")').date == date(2028, 1, 1)
    assert answer(books, f'{laptop} | get meta("warranty") | sort date').date == date(2028, 1, 1)
    assert answer(books, 'transactions | get meta("cheque")').count == 114
    assert answer(books, f'{laptop} | sum meta("hours")').text.endswith(": nothing is recorded.")


def test_notes_and_documents_are_found_by_account_and_by_word(books_from, tmp_path):
    (tmp_path / "lease.pdf").touch()
    books = books_from(f"""
        2025-01-01 note Assets:Bank "Asked about the overdraft"
        2025-02-01 note Assets:Bank "New card ordered"
        2025-03-01 note Expenses:Rent "Landlord called"
        2025-03-02 document Expenses:Rent "{tmp_path}/lease.pdf"
    """)
    assert answer(books, "notes | where Assets").count == 2
    assert answer(books, 'notes | where mentions "overdraft"').date == date(2025, 1, 1)
    assert answer(books, "documents | where Expenses").name == "lease.pdf"
    assert answer(books, "documents | where Assets | any").yes is False


def test_an_event_holds_until_the_next_of_its_type(books):
    """
    2024-01-01 event "location" "Lyon"
    2024-06-01 event "employer" "Acme"
    2024-09-01 event "location" "Oslo"
    2030-01-01 event "location" "Lima"
    """

    def location(period):
        return answer(books, f'events in {period} | where type = "location" | last').name

    assert location("all time") == "Oslo"
    assert location("2024-07") == "Lyon"
    assert location("2024-08..2024-09") == "Oslo"
    assert location("2023") is None
    assert answer(books, 'days(events | where text = "Lyon")').count == 244
