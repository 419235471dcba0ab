"""Statements as banks write them. The books have none of their rows, so each file stands alone."""

from decimal import Decimal

import pytest
from bank import CARD, entry, reconciled, reconciler, rows

from beancount_rag import StatementError, UnclearStatementError
from beancount_rag.reconcile.statement import MAX_MEGABYTES, MAX_ROWS

TRUE = [("03-04", "-12.40"), ("03-14", "3000.00"), ("03-25", "-1900.00")]
PLAIN = (
    "Date,Text,Amount\n2025-03-04,Lyft,-12.40\n2025-03-14,Acme,3000.00\n2025-03-25,Rent,-1900.00\n"
)

WITHOUT_BALANCE = {
    "no headings": '"03/04/2025","-12.40","*","","LYFT"\n"03/14/2025","3000.00","*","","ACME"\n'
    '"03/25/2025","-1900.00","*","1042","CHECK # 1042"',
    "brackets and symbols": 'Date,Payee,Amount\n"Mar 4, 2025",Lyft,($12.40)\n'
    '"Mar 14, 2025",Acme,"$3,000.00"\n"Tue, 25 Mar 2025",Rent,"-$1,900.00"\nTotal,,"1,087.60"',
    "af and bij": '"Datum";"Naam / Omschrijving";"Rekening";"Code";"Af Bij";"Bedrag (USD)"\n'
    '"20250325";"Huur";"NL01";"GT";"Af";"1900,00"\n"20250314";"Acme";"NL01";"OV";"Bij";"3000,00"\n'
    '"20250304";"Lyft";"NL01";"BA";"Af";"12,40"',
    "credits marked": "Date|Details|Amount\n04-MAR-25|Lyft|12.40\n14-MAR-25|Acme|3,000.00 CR\n"
    "25-MAR-25|Rent|1,900.00",
    "trailing minus and a pending row": "sep=;\nBuchungstag;Valuta;Verwendungszweck;Betrag;Info\n"
    "26.03.25;26.03.25;Tanken;50,00-;Umsatz vorgemerkt\n25.03.25;24.03.25;Miete;1.900,00-;gebucht\n"
    '14.03.25;14.03.25;"Gehalt\nMärz";3.000,00;gebucht\n04.03.25;04.03.25;Lyft;12,40-;gebucht',
    "named months": "Fecha\tConcepto\tCargo\tAbono\n4 de marzo de 2025\tLyft\t12,40\t\n"
    "14 mars 2025\tAcme\t\t3\u00a0000,00\n25. März 2025\tAlquiler\t1\u202f900,00\t",
    "a foreign amount": "Date,Payee,Original Amount,Original Currency,Amount (USD)\n"
    "2025-03-04T23:10:00-08:00,Lyft,-11.00,EUR,-12.4\n2025-03-14 09:00 AM,Acme,3000,USD,3000\n"
    "2025-03-25 10:00:01,Rent,-1900,USD,-1900",
    "another currency and a declined row": "Date,Name,Status,Currency,Gross,Fee,Net\n"
    "03/04/2025,Lyft,Completed,USD,-12.40,0.00,-12.40\n03/05/2025,Shop,Denied,USD,-5.00,0.00,-5.00\n"
    "03/14/2025,Acme,Completed,USD,3090.00,-90.00,3000.00\n03/15/2025,Tea,Completed,GBP,-3,0,-3\n"
    "03/25/2025,Rent,Completed,USD,-1900.00,0.00,-1900.00",
    "years in the title": "Statement from 01/03/2025 to 31/03/2025\nDate,Details,Out,In\n"
    "04 Mar,Lyft,12.40,\n14 Mar,Acme,,3000.00\n25 Mar,Rent,1900.00,",
    "a spreadsheet's days": "Date,Text,Amount\n45720,Lyft,-1.24E+01\n"
    "45730,Acme,3000\n45741,Rent,−1900",
    "the Persian calendar": "تاریخ,شرح,برداشت,واریز\n"
    "۱۴۰۳/۱۲/۱۴,تاکسی,۱۲٫۴۰,۰\n۱۴۰۳/۱۲/۲۴,حقوق,۰,۳۰۰۰\n"
    "۱۴۰۴/۰۱/۰۵,اجاره,۱۹۰۰,۰",
    "Chinese": (
        "微信支付账单明细\n共3笔记录\n交易时间,交易对方,收/支,金额(元),交易单号\n"
        "2025年3月4日 12:00:01,滴滴出行,支出,12.40,4200001\t\n"
        "2025年3月14日 12:00:01,某某公司工资,收入,3000.00,4200002\t\n"
        "2025年3月25日 12:00:01,房东租金,支出,1900.00,4200003\t\n"
    ).encode("gbk"),
    "an amount in a currency": "Buchungstag;Buchungstext;Umsatz in USD\n04.03.2025;Lyft;-12,4\n"
    "14.03.2025;Acme;3000\n25.03.2025;Miete;-1900",
    "UTF-16 with old line ends": PLAIN.replace("\n", "\r").encode("utf-16"),
}
WITH_BALANCE = {
    "a summary above": 'Description,,Summary Amt.\nBeginning balance as of 03/01/2025,,"2,000.00"\n'
    'Total credits,,"3,000.00"\n\nDate,Description,Amount,Running Bal.\n'
    '03/01/2025,Beginning balance as of 03/01/2025,,"2,000.00"\n03/04/2025,LYFT,-12.40,"1,987.60"\n'
    '03/14/2025,ACME,"3,000.00","4,987.60"\n03/25/2025,RENT,"-1,900.00","3,087.60"',
    "pounds in Latin-1": (
        "Date,Description,Paid out,Paid in,Balance\n04 Mar 2025,Café,£12.40,,£1987.60\n"
        "14 Mar 2025,Acme,,£3000.00,£4987.60\n25 Mar 2025,Rent,£1900.00,,£3087.60"
    ).encode("cp1252"),
    "unknown headings, newest first": "Siku;Salio;Maelezo;Kutoa;Kuweka\n"
    "2025/03/25;3087,60;Kodi;1900,00;\n2025/03/14;4987,60;Acme;;3000,00\n"
    "2025/03/04;1987,60;Lyft;12,40;",
    "the opposite sign": "Date,Text,Amount,Balance\n2025-03-04,Lyft,12.40,1987.60\n"
    "2025-03-14,Acme,-3000,4987.60\n2025-03-25,Rent,1900,3087.60",
    "no signs": "Date,Text,Amount,Balance\n2025-03-04,Lyft,12.40,1987.60\n"
    "2025-03-14,Acme,3000,4987.60\n2025-03-25,Rent,1900,3087.60",
    "a fee apart": "Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance\n"
    "2025-03-03 10:00:00,2025-03-04 10:00:00,Lyft,-12.40,0.00,USD,COMPLETED,1987.60\n"
    "2025-03-14 10:00:00,2025-03-14 10:00:00,Acme,3000.00,0.00,USD,COMPLETED,4987.60\n"
    "2025-03-20 10:00:00,,Hotel,-80.00,0.00,USD,REVERTED,\n"
    "2025-03-25 10:00:00,2025-03-25 10:00:00,Rent,-1899.00,1.00,USD,COMPLETED,3087.60\n"
    "2025-03-26 10:00:00,,Fuel,-50.00,0.00,USD,PENDING,",
    "a balance in the title": '"Kontostand vom 31.03.2025:";"3.087,60 USD"\n""\n'
    '"Buchungsdatum";"Empfänger";"Betrag"\n"25.03.25";"Miete";"-1.900"\n"14.03.25";"Acme";"3.000"\n'
    '"04.03.25";"Lyft";"-12,4"',
    "OFX in XML": '<?xml version="1.0"?><?OFX OFXHEADER="200"?><OFX><STMTRS><CURDEF>USD</CURDEF>'
    "<BANKTRANLIST>"
    + "".join(
        f"<STMTTRN><TRNTYPE>OTHER</TRNTYPE><DTPOSTED>2025{day.replace('-', '')}230000[-8:PST]"
        f"</DTPOSTED><TRNAMT>{number}</TRNAMT><FITID>{day}</FITID><NAME></NAME><MEMO>Café</MEMO>"
        "</STMTTRN>"
        for day, number in TRUE
    )
    + "</BANKTRANLIST><LEDGERBAL><BALAMT>3087.60</BALAMT><DTASOF>20250331</DTASOF></LEDGERBAL>"
    "</STMTRS></OFX>",
}


@pytest.mark.parametrize("style", [*WITHOUT_BALANCE, *WITH_BALANCE])
def test_each_style_gives_the_same_rows(style):
    found = reconciled((WITHOUT_BALANCE | WITH_BALANCE)[style])
    assert rows(found) == TRUE
    assert [f"{row.number}" for row in found.missing] == [number for _, number in TRUE]
    assert all(row.words for row in found.missing)
    balances = [(own.bank, own.parts) for own in found.closings]
    assert balances == [(Decimal("3087.60"), {"missing": Decimal("-1087.60")})] * (
        style in WITH_BALANCE
    )


def test_a_running_balance_gives_the_order_within_a_day_and_shows_a_gap():
    found = reconciled("""\
        Date,Text,Amount,Balance
        2025-03-14,Lyft,-10.00,1970.00
        ,Tea,-1.00,1969.00
        2025-03-04,Bus,-5.00,1995.00
        ,Shop,-15.00,1980.00
        2025-03-01,Nothing,0.00,2000.00
    """)
    assert [row.text for row in found.missing] == ["Bus", "Shop", "Lyft", "Tea"]
    assert (found.closings[0].bank, found.warnings) == (1969, [])
    lines = [f"2025-03-{day:02},Tea,-1.00,{2000 - day}" for day in range(1, 9) if day != 4]
    found = reconciled("\n".join(["Date,Text,Amount,Balance", *lines]))
    assert "line 5: the file lacks rows" in found.warnings[0]
    assert found.closings[0].parts == {"missing": 7, "gap": 1}


def test_a_card_has_the_ledgers_sign_and_so_has_its_balance():
    found = reconciled(
        "Date,Text,Amount,Balance\n2025-03-04,A,12.40,12.40\n2025-03-05,B,7.60,20.00\n"
        "2025-03-06,Refund,-5.00,15.00\n2025-03-07,C,1.00,16.00",
        account=CARD,
    )
    assert [number for _, number in rows(found)] == ["-12.40", "-7.60", "5.00", "-1.00"]
    assert (found.closings[0].bank, found.is_trusted) == (-16, False)


@pytest.mark.parametrize(
    ("statement", "topic", "answer", "first"),
    [
        ("03/04/2025,Lyft,-12.40\n05/04/2025,Tea,-3.10", "dates", "dmy", ("04-03", "-12.40")),
        ("2025-03-04;Lyft;-1.240\n2025-03-05;Tea;-3.105", "decimal", ",", ("03-04", "-1240.00")),
        (
            "2025-03-04,Lyft,-12.40,-11.00\n2025-03-05,Tea,-3.10,-2.9",
            "columns",
            "amount=4",
            ("03-04", "-11.00"),
        ),
        ("2025-03-04,Lyft,12.40\n2025-03-05,Tea,-3.10", "sign", "reversed", ("03-04", "-12.40")),
    ],
)
def test_what_cannot_be_told_is_asked_once(statement, topic, answer, first):
    own, content = reconciler(), f"{statement}\n".encode()
    # Each case is another bank's, and the cache outlives a test.
    content = content.replace(b"\n", b"," * len(topic) + b"\n") if b";" not in content else content
    account = CARD if topic == "sign" else "Assets:Bank"
    with pytest.raises(UnclearStatementError) as asked:
        own.statement("s", account, content=content)
    assert (asked.value.topic, answer in asked.value.choices) == (topic, True)
    found = own.statement("s", account, content=content, **{topic: answer})
    own.remember(found)
    assert rows(found)[0] == rows(own.statement("s", account, content=content))[0] == first


def test_the_books_tell_day_from_month_but_not_by_one_row():
    statement = "Day,Text,Amount\n03/04/2025,Lyft,-12.40\n05/04/2025,Tea,-3.10"
    lyft, tea = entry("04-03", "Lyft", "-12.40"), entry("04-04", "Tea", "-3.10")
    found = reconciled(statement, lyft, tea)
    assert (found.matched, "the books agree" in dict(found.facts)["Dates"]) == (2, True)
    with pytest.raises(UnclearStatementError, match="Which day is “03/04/2025”"):
        reconciled(statement, lyft)


def test_each_currency_is_reconciled_apart():
    found = reconciled(
        "Date,Text,Amount,Currency\n2025-03-04,Tea,-3.00,EUR\n2025-03-04,Tea,-3.00,USD",
        entry("03-04", "Tea", "-3.00", currency="EUR"),
    )
    assert (found.matched, [row.currency for row in found.missing]) == (1, ["USD"])


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (PLAIN.replace("-12.40", "n/a"), "Line 2: “n/a” in “Amount” is no amount"),
        (PLAIN.replace("-12.40", '"-12,40"'), "Line 2: .* with the decimal mark “.”"),
        (PLAIN.replace("3000.00", "3,000.00"), "Line 3 has 4 cells"),
        (PLAIN.replace("03-14", "02-30"), "Line 3 has an amount, but “2025-02-30” is no date"),
        (PLAIN.replace("Lyft", '"Lyft'), "Line 2 has a quotation mark that is never closed"),
        ("Date,Amount\n13/03/2025,1.00\n03/14/2025,2.00", "not all written one way"),
        (PLAIN.replace("Amount", "Amount (EUR)"), "is in EUR, and the account in USD"),
        ("Date,Text,Amount\n", "headings, but no rows"),
        ("", "is empty"),
        ("Dear customer,\nthank you.", "No column of dates"),
        ("%PDF-1.7", "is a PDF"),
        ("OFXHEADER:100\n\n<OFX><STMTRS>", "cut short"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><Document>&b;</Document>', "declares a DTD"),
        ("<html></html>", "no CAMT.053 statement"),
        (b"x" * (MAX_MEGABYTES * 10**6 + 1), "larger than 20 MB"),
        (b"2025-03-04,1\n" * (MAX_ROWS + 1000), "more than 200,000 rows"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "flood",
)
def test_what_cannot_be_read_is_refused_with_its_cause(statement, cause):
    with pytest.raises(StatementError, match=cause):
        reconciled(statement)


def test_amounts_without_signs_are_refused_where_the_books_have_both_directions():
    numbers = ["-1.10", "-2.20", "3.30", "4.40"]
    lines = [f"2025-03-1{at},Shop {at},{number.lstrip('-')}" for at, number in enumerate(numbers)]
    entries = [entry(f"03-1{at}", "Shop", number) for at, number in enumerate(numbers)]
    with pytest.raises(StatementError, match="have no signs"):
        reconciled("\n".join(lines), *entries)
    ways = [
        f"{line},{'Nje' if n[0] == '-' else 'Ndani'}"
        for line, n in zip(lines, numbers, strict=True)
    ]
    assert reconciled("\n".join(ways), *entries).matched == 4
