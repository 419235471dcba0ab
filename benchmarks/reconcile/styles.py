"""Statements as different banks write them. The layouts are typical ones, and no bank's own."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import accumulate
from xml.sax.saxutils import escape


@dataclass(frozen=True)
class BankRow:
    """`day` is when the bank booked it, and `bought` when it was paid."""

    day: date
    bought: date
    number: Decimal
    name: str
    reference: str


@dataclass(frozen=True)
class Bank:
    """What a statement says. Numbers have the ledger's sign."""

    rows: Sequence[BankRow]
    opening: Decimal
    currency: str
    first: date
    last: date

    @property
    def running(self) -> list[tuple[BankRow, Decimal]]:
        balances = [*accumulate((row.number for row in self.rows), initial=self.opening)]
        return [*zip(self.rows, balances[1:], strict=True)]

    @property
    def closing(self) -> Decimal:
        return self.opening + sum(row.number for row in self.rows)


def _table(lines: Iterable[Sequence[object]], separator: str = ",", *, quote: bool = False) -> str:
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if quote else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(lines)  # type: ignore[arg-type]
    return text.getvalue()


def _comma(number: Decimal, thousands: str = ".") -> str:
    return f"{number:,.2f}".translate({ord(","): thousands, ord("."): ","})


def _sides(number: Decimal, spell: Callable[[Decimal], str]) -> tuple[str, str]:
    return (spell(-number), "") if number < 0 else ("", spell(number))


def american_checking(bank: Bank) -> bytes:
    """Newest first, month first, with a running balance."""
    lines = [
        [
            "DEBIT" if r.number < 0 else "CREDIT",
            f"{r.day:%m/%d/%Y}",
            f"{'POS DEBIT' if r.number < 0 else 'ACH CREDIT'} {r.name.upper()[:22]} {r.reference}",
            f"{r.number:.2f}",
            f"{balance:.2f}",
            "",
            "",
        ]
        for r, balance in reversed(bank.running)
    ]
    head = ["Details", "Posting Date", "Description", "Amount", "Balance", "Check or Slip #"]
    return _table([head, *lines]).encode()


def american_card(bank: Bank) -> bytes:
    """Charges are positive. It has two dates, short years and no balance."""
    lines = [
        [
            f"{r.bought:%m/%d/%y}",
            f"{r.day:%m/%d/%y}",
            f"SQ *{r.name.upper()[:18]}\nOAKLAND CA",
            -r.number,
        ]
        for r in bank.rows
    ]
    return _table([["Trans. Date", "Post Date", "Description", "Amount"], *lines]).encode()


def headless(bank: Bank) -> bytes:
    """No headings, brackets for money out, and no words but a reference's."""

    def spelt(number: Decimal) -> str:
        return f"(${-number:,.2f})" if number < 0 else f"${number:,.2f}"

    lines = [
        [f"{r.day:%d %b %Y}", spelt(r.number), "*", f"TRANSFER {r.reference}"] for r in bank.rows
    ]
    return _table(lines, quote=True).encode()


def british(bank: Bank) -> bytes:
    """Day first, with a column for each direction and a balance brought forward."""
    lines = [
        [
            f"{r.day:%d/%m/%Y}",
            "DEB",
            r.name.upper()[:18],
            *_sides(r.number, "£{:,.2f}".format),
            balance,
        ]
        for r, balance in bank.running
    ]
    head = ["Date", "Type", "Description", "Paid out", "Paid in", "Balance"]
    opening = [f"{bank.first:%d/%m/%Y}", "", "BALANCE BROUGHT FORWARD", "", "", bank.opening]
    return _table([head, opening, *lines]).encode("cp1252", "replace")


def german(bank: Bank) -> bytes:
    """Title rows, semicolons, decimal commas, S and H, and the balances below."""
    title = [["Umsatzanzeige"], ["Zeitraum:", f"{bank.first:%d.%m.%Y} - {bank.last:%d.%m.%Y}"], []]
    head = ["Buchungstag", "Valuta", "Empfänger", "Verwendungszweck", "Währung", "Umsatz", " "]

    def amount(number: Decimal) -> list[str]:
        return [bank.currency, _comma(abs(number)), "S" if number < 0 else "H"]

    lines = [
        [
            f"{r.day:%d.%m.%Y}",
            f"{r.day:%d.%m.%Y}",
            r.name[:27],
            f"SEPA {r.reference}",
            *amount(r.number),
        ]
        for r in reversed(bank.rows)
    ]
    ends = [
        [f"{bank.first:%d.%m.%Y}", "", "", "Anfangssaldo", *amount(bank.opening)],
        [f"{bank.last:%d.%m.%Y}", "", "", "Endsaldo", *amount(bank.closing)],
    ]
    return _table([*title, head, *lines, [], *ends], ";", quote=True).encode("cp1252", "replace")


def french(bank: Bank) -> bytes:
    """Tabs in UTF-16, spaces between thousands, negative debits and a total."""
    lines = [
        [
            f"{r.day:%d/%m/%y}",
            f"CB {r.name.upper()[:16]} {r.bought:%d/%m}",
            *(_comma(r.number, "\u00a0") if side else "" for side in _sides(r.number, str)),
        ]
        for r in bank.rows
    ]
    out, into = (sum((r.number for r in bank.rows if r.number * s > 0), Decimal()) for s in (-1, 1))
    total = ["", "Total des opérations", _comma(out, " "), _comma(into, " ")]
    return _table([["Date", "Libellé", "Débit", "Crédit"], *lines, total], "\t").encode("utf-16")


def foreign_headings(bank: Bank) -> bytes:
    """Headings in a language that the reader does not know, and the minus after the number."""

    def spelt(number: Decimal) -> str:
        return _comma(abs(number)) + "-" * (number < 0)

    lines = [[f"{r.day:%Y%m%d}", spelt(own), r.name, spelt(r.number)] for r, own in bank.running]
    return _table([["Siku", "Salio", "Maelezo", "Kiasi"], *lines], "|").encode("utf-8-sig")


def ofx(bank: Bank) -> bytes:
    rows = "".join(
        f"<STMTTRN><TRNTYPE>OTHER<DTPOSTED>{r.day:%Y%m%d}220000[-8:PST]<TRNAMT>{r.number}"
        f"<FITID>{r.reference}<NAME>{escape(r.name.upper()[:32])}</STMTTRN>\n"
        for r in bank.rows
    )
    return (
        "OFXHEADER:100\nDATA:OFXSGML\nVERSION:102\nENCODING:UTF-8\n\n<OFX><BANKMSGSRSV1><STMTTRNRS>"
        f"<STMTRS><CURDEF>{bank.currency}<BANKACCTFROM><ACCTID>1234</BANKACCTFROM><BANKTRANLIST>"
        f"<DTSTART>{bank.first:%Y%m%d}<DTEND>{bank.last:%Y%m%d}\n{rows}</BANKTRANLIST><LEDGERBAL>"
        f"<BALAMT>{bank.closing}<DTASOF>{bank.last:%Y%m%d}</LEDGERBAL></STMTRS></STMTTRNRS>"
        "</BANKMSGSRSV1></OFX>\n"
    ).encode()


def camt(bank: Bank) -> bytes:
    def amount(number: Decimal) -> str:
        side = "DBIT" if number < 0 else "CRDT"
        return f'<Amt Ccy="{bank.currency}">{abs(number)}</Amt><CdtDbtInd>{side}</CdtDbtInd>'

    def entry(r: BankRow) -> str:
        party = "Cdtr" if r.number < 0 else "Dbtr"
        return (
            f"<Ntry>{amount(r.number)}<Sts>BOOK</Sts><BookgDt><Dt>{r.day}</Dt></BookgDt>"
            f"<AcctSvcrRef>{r.reference}</AcctSvcrRef><NtryDtls><TxDtls><RltdPties><{party}>"
            f"<Nm>{escape(r.name)}</Nm></{party}></RltdPties></TxDtls></NtryDtls></Ntry>\n"
        )

    balances = "".join(
        f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{amount(n)}<Dt><Dt>{day}</Dt></Dt></Bal>"
        for code, n, day in (("OPBD", bank.opening, bank.first), ("CLBD", bank.closing, bank.last))
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>'
        f"<Acct><Id><IBAN>XX001234</IBAN></Id></Acct>{balances}{''.join(map(entry, bank.rows))}"
        "</Stmt></BkToCstmrStmt></Document>\n"
    ).encode()


STYLES: dict[str, Callable[[Bank], bytes]] = {
    style.__name__.replace("_", " "): style
    for style in (
        *(american_checking, american_card, headless, british, german, french),
        *(foreign_headings, ofx, camt),
    )
}
