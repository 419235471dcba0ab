"""Ledgers as people save them give the clean file's answers, or a message with the cause."""

import re
import unicodedata
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from in_fava import HEAD, AskPage
from ledgers import paid

import beancount_rag
from beancount_rag import CorrectionError, LedgerError, Settings
from beancount_rag.ledger import division, files

TODAY = date(2025, 10, 15)
CURRENCY = 'option "operating_currency" "EUR"\n'
AUTO = 'plugin "beancount.plugins.auto_accounts"\n'
CAFE = "Expenses:Food:Café"
ENTRIES = [
    paid("2025-01-01", "Assets:Bank", "5000.00 EUR", None, "Opening", source="Equity:Opening"),
    paid("2025-03-04", "Expenses:Food:Groceries", "80.00 EUR", "Lidl", "Weekly shop"),
    paid("2025-04-03", "Expenses:Food:Groceries", "35.25 EUR", "Aldi", "Weekly shop"),
    paid("2025-08-01", CAFE, "12.40 EUR", "Chez Zoé", "Crème brûlée", "#paris"),
    paid("2025-08-08", CAFE, "4.00 EUR", "Chez Zoé", "Thé"),
    paid("2025-08-09", "Expenses:Furniture", "1234.56 EUR", "Müller", "Sofa"),
]
CLEAN = "\n".join([CURRENCY + AUTO, *ENTRIES])
GLOB = f'{CURRENCY}{AUTO}include "parts/*.bean"\n'
FIGURES = {
    "how much did I spend on groceries?": "115.25",
    "how much did I spend at Chez Zoé?": "16.40",
    "how much did I spend on café in 2025?": "16.40",
    "what did the crème brûlée cost?": "12.40",
    "what is my net worth?": "3633.79",
}


def decomposed(text):
    return unicodedata.normalize("NFD", text)


OPENS = "".join(
    f"2025-01-01 open {account}\n" for account in sorted(set(re.findall(r"\w+:[\w:]+", CLEAN)))
)
ORG_MODE = "#+TITLE: Books\n" + CLEAN.replace("\n\n", '\n** 12" 1/0\n:PROPERTIES:\n:END:\n')
NO_PAYEES = re.sub(r'(\* "[^"]*)" "', r"\1 ", CLEAN)
RENAMED = CLEAN.replace("Food:Groceries", "Groceries", 1).replace(AUTO, OPENS) + (
    "2025-01-01 open Expenses:Groceries\n2025-03-31 close Expenses:Groceries\n"
    "2025-05-01 close Expenses:Food:Groceries\n"
)
IN_9999 = paid("9999-12-31", "Expenses:Food:Groceries", "5.00 EUR", "Lidl", "Weekly shop") + (
    "9999-12-31 balance Assets:Bank 3633.79 EUR\n9999-12-31 price USD 1 EUR\n"
    "9999-12-31 close Expenses:Furniture\n"
)
PLUGINS = 'plugin "beancount_rag.plugin"\nplugin "beancount.plugins.implicit_prices"\n'
#: Forms that have nothing to do with each other share a ledger, since each takes a second.
SAVED = {
    "byte-order mark, glob include, plugins": (GLOB + PLUGINS).encode("utf-8-sig"),
    "CRLF, org-mode": ORG_MODE.replace("\n", "\r\n"),
    "Latin-1, thousands separators": re.sub(r"(\d)(\d{3}\.)", r"\1,\2", CLEAN).encode("latin-1"),
    "decomposed accents": decomposed(CLEAN),
    "a payee in both forms, dates in 9999": CLEAN.replace("Zoé", decomposed("Zoé"), 1) + IN_9999,
    "no payees, no operating currency": NO_PAYEES.replace(CURRENCY, ""),
    "accounts closed and renamed": 'option "name_expenses" "Kosten"\n'
    + RENAMED.replace("Expenses:", "Kosten:"),
    "18 decimals": CLEAN.replace(" EUR\n", f"{'0' * 16} EUR\n"),
}


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "parts").mkdir()
    for number, entry in enumerate(ENTRIES):
        (tmp_path / f"parts/{number}.bean").write_bytes(entry.encode())

    def save(content):
        file = tmp_path / "main.beancount"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return save


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_asking_auditing_and_proposing_go_as_with_the_clean_file(saved, content):
    from beancount_rag.audit.run import audit_ledger
    from beancount_rag.propose.proposer import Proposer

    file = saved(content)
    assistant = beancount_rag.Assistant(file)
    for question, figure in FIGURES.items():
        answer = assistant.ask(question, today=TODAY)
        expected = "answered", {"EUR": Decimal(figure)}, []
        assert (answer.status, answer.amounts, answer.warnings) == expected, question

    books = files.load(file).books
    findings = audit_ledger(file, books, TODAY, Settings()).findings
    assert [finding.message for finding in findings if finding.date <= TODAY] == []

    draft = Proposer(books, Settings()).propose("paid Chez Zoé 5.50 yesterday", TODAY)
    [cafe] = [account for account in books.accounts if ":Caf" in account]
    booked = {posting.account: posting.units.number for posting in draft.transaction.postings}
    assert booked == {cafe: Decimal("5.50"), "Assets:Bank": Decimal("-5.50")}


def test_the_eighteenth_decimal_is_kept_and_can_be_asked_for(saved):
    amounts = "1.000000000000000001", "123456789.000000000000000002"
    mined = [
        paid("2025-02-01", "Assets:Wallet", f"{n} ETH", "Pool", source="Income:Mining")
        for n in amounts
    ]
    assistant = beancount_rag.Assistant(saved(CLEAN + "".join(mined)))
    held = assistant.ask("what is my wallet balance?", today=TODAY)
    assert held.amounts == {"ETH": Decimal("123456790.000000000000000003")}
    found = assistant.ask(f"find the {amounts[0]} ETH transaction", today=TODAY)
    assert (found.status, found.entry_count) == ("answered", 1)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("#paris", "#été", r"main.beancount:16: .* only the letters A to Z, unlike #été\.$"),
        ("#paris", decomposed("^reçu"), "main.beancount:16: .* only the letters A to Z"),
        ("  80.00", "\xa080.00", r"main.beancount:9: .* U\+00A0 \(no-break space\)"),
        ('"Lidl"', "“Lidl”", r"main.beancount:8: .* U\+201C \(left double quotation mark\)"),
        ("2025-03-04", "\ufeff2025-03-04", r"main.beancount:8: .* U\+FEFF"),
        ('"Lidl"', '"“Lidl” #é" oops', r"main.beancount:8: Invalid token: 'oops'\.$"),
        (AUTO, f'{AUTO}plugin "absent_plugin"\n', r"No module named 'absent_plugin'\.$"),
        (CAFE, decomposed(CAFE), f"^{CAFE} is written with its accents in two Unicode forms"),
    ],
    ids=["tag", "link", "space", "quotes", "joined files", "other", "plugin", "twin accounts"],
)
def test_what_beancount_reads_otherwise_than_it_looks_is_named(saved, old, new, cause):
    warning = files.error_warning(files.load(saved(CLEAN.replace(old, new, 1))).books)
    assert re.search(cause, warning), warning


def test_a_taught_name_in_the_other_unicode_form_is_explained(saved):
    text = CLEAN.replace("Zoé", decomposed("Zoé"), 1).replace("Müller", decomposed("Müller"))
    assistant = beancount_rag.Assistant(saved(text))
    with pytest.raises(CorrectionError, match="“Müller” with its accents in that Unicode form"):
        assistant.teach("the shop", payees=["Müller"])
    question = "how much did I spend at the bistro?"
    assistant.teach("bistro", payees=["Chez Zoé"])
    assert "another Unicode form" in assistant.ask(question, today=TODAY).warnings[0]
    assistant.teach("bistro", payees=["Chez Zoé", decomposed("Chez Zoé")])
    answer = assistant.ask(question, today=TODAY)
    assert (answer.amounts, answer.warnings) == ({"EUR": Decimal("16.40")}, [])


def test_lines_that_end_in_cr_alone_are_not_taken_for_one_comment(saved, tmp_path):
    (tmp_path / "parts/1.bean").write_bytes(f"; March\n{ENTRIES[1]}".replace("\n", "\r").encode())
    with pytest.raises(LedgerError, match=r"1\.bean has lines that end in CR alone"):
        files.load(saved(GLOB))


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("utf-8-sig", "starts with a byte-order mark"), ("latin-1", "is not UTF-8 text")],
)
def test_the_pages_read_and_name_an_encoding_that_fava_cannot_read(saved, encoding, cause):
    page = AskPage(saved(f"; My books\n{HEAD}{CLEAN}".encode(encoding)))
    assert f"main.beancount {cause}" in page.html("Review")
    reply = page.get("ask", q="how much did I spend on groceries?")["data"]
    assert (reply["status"], reply["figure"], reply["warnings"]) == ("answered", "115.25 EUR", [])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        *[
            (paid("2025-01-01", CAFE, f"{amount} EUR"), 2)
            for amount in ("1/0", "0 / 0.00", "1/-0", "1/0,000", "1/(2-2)", "1/(1+1/0)", "6/2/0")
        ],
        (paid("2025-01-01", "Assets:Fund", "1 ABC {1/0 EUR}"), 2),
        ('* A 12" heading\n2025-01-01 price ABC 1/0 EUR', 2),
        ('2025-01-01 * "a\\"" ; "\n  share: 1/0\n', 2),
        ('2025-01-01 custom "two\nlines" 1/0\n', 2),
        ('2025-01-01 custom "a" "\n1/0\n"\n2025-01-01 custom "b" 1/0\n', 4),
    ],
)
def test_a_division_by_zero_is_refused_with_its_place(saved, tmp_path, text, line):
    main, part = saved(GLOB), tmp_path / "parts/1.bean"
    cause = rf"1\.bean:{line}: an amount is divided by zero"
    with pytest.raises(LedgerError, match=cause):
        files.errors_with(main, {part: text.encode()})
    for encoding in ("utf-8", "utf-16"):
        part.write_text(text, encoding=encoding)
        with pytest.raises(LedgerError, match=cause):
            files.load(main)
    assert files.errors_with(main, {part: ENTRIES[1].encode()}) == []


HARMLESS = f"""{AUTO}\
* Won 1/0
; 1/0
2025/01/05 * "1/0" "Won 1/0 (a/(b))" #cup-1/0 ^1/0 ; 1/0
  Expenses:Bets:Home  1/0.5 EUR
  Expenses:Bets:Away  119/(1 + 0.19) EUR
  Expenses:Bets:Draw  6/03 EUR
  Assets:Bank
"""


def test_what_only_looks_like_a_division_by_zero_loads(saved):
    note = '2025-01-06 note Assets:Bank "Scores:\n  1/0\n"\n'
    books = files.load(saved(HARMLESS + note)).books
    assert (books.errors, [leg.number for leg in books.legs]) == ([], [2, 100, 2, -104])


def test_only_suspect_lines_of_a_sound_ledger_are_lexed(monkeypatch):
    lexed, lex = set(), division.lexer.lex_iter_string
    monkeypatch.setattr(division.lexer, "lex_iter_string", lambda t: lexed.add(t) or lex(t))
    usual = paid("2025/01/05", CAFE, "100/3 EUR", "Shop", "03/04 example.org/01") * 1000
    assert division.line_dividing_by_zero((usual + HARMLESS).encode()) is None
    assert {text.decode().removeprefix('"') for text in lexed} == {
        line for line in HARMLESS.splitlines(keepends=True) if re.search(r"1/0\s|/\(", line)
    }


SUMS = st.recursive(
    st.sampled_from(["0", "1", "2", "0.0", "0.5"]),
    lambda part: st.tuples(part, st.sampled_from(["+", "-", "*", "/", " / -"]), part).flatmap(
        lambda parts: st.sampled_from(["{}{}{}", "({}{}{})"]).map(lambda form: form.format(*parts))
    ),
    max_leaves=6,
)


@settings(max_examples=60)
@given(SUMS)
def test_a_sum_is_refused_exactly_when_it_divides_by_zero(amount):
    try:
        eval(re.sub(r"[0-9.]+", r"Decimal('\g<0>')", amount))
        expected = None
    except ArithmeticError:
        expected = 1
    assert division.line_dividing_by_zero(f"2025-01-01 price A {amount} B".encode()) == expected


@pytest.mark.parametrize("amount", ["0 ABC {{1 EUR}}", "123456789012.000000000000000002 SHIB"])
def test_an_amount_that_beancount_cannot_work_out_is_refused_with_its_place(saved, amount):
    text = AUTO + ENTRIES[0] + paid("2025-09-01", "Assets:Fund", amount) + ENTRIES[1]
    with pytest.raises(LedgerError, match=r"main\.beancount:5: Beancount cannot work out"):
        files.load(saved(text))
