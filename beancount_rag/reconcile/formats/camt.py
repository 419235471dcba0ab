"""ISO 20022's CAMT.053 and CAMT.052, of any version."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from beancount_rag.errors import StatementError
from beancount_rag.reconcile.statement import Reading, Row, Statement, check_rows
from beancount_rag.text.normalise import normalise


def _text(node: Element, *paths: str) -> str:
    """That of the first path which has any."""
    texts = (" ".join(t for own in node.iterfind(path) for t in own.itertext()) for path in paths)
    return next(filter(None, map(normalise, texts)), "")


def _day(node: Element, path: str) -> date | None:
    text = _text(node, path)
    try:
        return date.fromisoformat(text[:10]) if text else None
    except ValueError as error:
        raise StatementError(f"The CAMT file has “{text[:40]}” for a date.") from error


def _number(node: Element) -> Decimal:
    text, side = _text(node, "Amt"), _text(node, "CdtDbtInd")
    whole, _, part = text.partition(".")
    if not f"{whole}{part}".isdecimal() or len(whole) > 15 or side not in ("CRDT", "DBIT"):
        raise StatementError(f"The CAMT file has “{text[:40]} {side[:9]}” for an amount.")
    return Decimal(text) if side == "CRDT" else -Decimal(text)


def _currency(report: Element) -> str:
    amounts = (*report.iterfind("Bal/Amt"), *report.iterfind("Ntry/Amt"))
    return _text(report, "Acct/Ccy") or next((own.get("Ccy", "") for own in amounts), "")


def _row(place: int, entry: Element) -> Row | None:
    """A batch is one row, as it is one amount on the account."""
    number, booked, value = _number(entry), _day(entry, "BookgDt"), _day(entry, "ValDt")
    if not (day := booked or value):
        return None
    details = entry.findall("NtryDtls/TxDtls")
    party = f"RltdPties/{'Cdtr' if number < 0 else 'Dbtr'}//Nm"
    payee = _text(details[0], party) if len(details) == 1 else ""
    purpose = _text(details[0], "RmtInf/Ustrd", "AddtlTxInf") if len(details) == 1 else ""
    text = purpose or _text(entry, "AddtlNtryInf")
    bank_id = _text(entry, "AcctSvcrRef", "NtryRef")
    return Row(day, number, text, "", payee, other_date=value, line=place, bank_id=bank_id)


def _balance(report: Element, *codes: str) -> Element | None:
    by_code = {_text(own, "Tp/CdOrPrtry"): own for own in report.iterfind("Bal")}
    return next((by_code[code] for code in codes if code in by_code), None)


def _statement(number: str, currency: str, reports: Sequence[Element]) -> Statement:
    """A file may have a report for each day."""
    reports = sorted(reports, key=lambda own: _text(own, "Bal/Dt")[:10])
    rows, pending = list[Row](), list[Row]()
    for place, entry in enumerate((e for own in reports for e in own.iterfind("Ntry")), 1):
        row, is_booked = _row(place, entry), _text(entry, "Sts") in ("BOOK", "")
        if is_booked and not row:
            raise StatementError(f"Entry {place} of the CAMT file has no date.")
        if row and row.number:
            (rows if is_booked else pending).append(row)
    opening, closing = _balance(reports[0], "OPBD", "PRCD"), _balance(reports[-1], "CLBD")
    closing_day = None if closing is None else _day(closing, "Dt")
    return Statement(
        sorted(rows, key=lambda row: row.date),
        currency,
        _day(reports[0], "FrToDt/FrDtTm"),
        _day(reports[-1], "FrToDt/ToDtTm") or closing_day,
        None if opening is None else _number(opening),
        None if closing is None else _number(closing),
        closing_day,
        balance_sign=1,
        is_sign_stated=True,
        pending=pending,
        number=number,
    )


def read_camt(text: str) -> Reading:
    """The statements in a CAMT file, one for each account and currency."""
    check_rows(text.count("Ntry>") // 2)
    try:
        root = fromstring(text.strip(), forbid_dtd=True)
    except DefusedXmlException as error:
        raise StatementError("The XML file declares a DTD, which no statement does.") from error
    except ParseError as error:
        raise StatementError(f"The XML file cannot be read: {error}.") from error
    for node in root.iter():
        node.tag = node.tag.rpartition("}")[2]
    reports = defaultdict(list)
    for report in (*root.iter("Stmt"), *root.iter("Rpt")):
        reports[_text(report, "Acct/Id/IBAN", "Acct/Id/Othr/Id"), _currency(report)].append(report)
    if not reports:
        raise StatementError("The XML file holds no CAMT.053 statement.")
    statements = [_statement(*key, own) for key, own in reports.items()]
    return Reading(statements, [("Format", "CAMT")], signature="camt")
