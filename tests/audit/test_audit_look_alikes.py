"""Sound entries that look like mistakes."""

from ledgers import paid


def close_2024(home, flag="*"):
    legs = [leg for leg in home.write().legs if leg.date.year == 2024]
    flows = {leg.account for leg in legs if leg.account.startswith(("Income", "Expenses"))}
    totals = {a: sum(leg.number for leg in legs if leg.account == a) for a in sorted(flows)}
    home.head += "2000-01-01 open Equity:Capital\n"
    lines = "".join(f"  {account}  {-total} USD\n" for account, total in totals.items())
    return home.insert(f'2024-12-31 {flag} "2024"\n{lines}  Equity:Capital\n')


def test_a_closing_entry_is_no_reversed_sign(either):
    close_2024(either)
    assert either.audit() == []


def test_a_flag_on_a_closing_entry_is_still_reported(home):
    assert home.only("flag", close_2024(home, "!")).fix


def test_two_banks_are_not_one_misspelt(home):
    for usual, other in (("招商银行", "工商银行"), ("BMO Bank", "BMW Bank"), ("CIBC", "ICBC")):
        for month in range(1, 7):
            day = f"2025-0{month}-1{len(usual)}"
            home.insert(paid(day, "Assets:Savings", 20 + ord(usual[0]) % 50, usual))
        home.insert(paid(f"2025-03-2{len(usual)}", "Assets:Savings", ord(other[0]) % 70, other))
    assert home.audit() == []


def test_a_placeholder_is_offered_the_account_of_a_bank_worded_merchant(home):
    home.insert(paid("2025-03-17", "Expenses:Uncategorized", "58.13", "SQ *FRESH MARKET 0423"))
    assert home.only("placeholder").fix.label == "Move to Expenses:Groceries"


def test_equal_gifts_from_two_numbered_donors_are_no_duplicate(home):
    for donor in ("Anonymous Donor 10", "Anonymous Donor 11"):
        home.insert(paid("2025-03-17", "Assets:Savings", "25.17", donor))
        home.insert(paid("2025-04-17", "Expenses:Books", "21.35", donor))
    assert home.audit() == []
