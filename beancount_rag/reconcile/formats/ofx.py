"""OFX and QFX, both the SGML and the XML kind, read by ofxparse."""

from __future__ import annotations

import io
import re
import warnings
from datetime import datetime
from decimal import Decimal
from typing import Any

from ofxparse import OfxParser
from ofxparse.ofxparse import OfxParserException

from beancount_rag.errors import StatementError
from beancount_rag.reconcile.statement import Reading, Row, Statement, check_rows
from beancount_rag.text.normalise import normalise

#: Banks leave these empty, which the library takes for a fault.
_EMPTY = re.compile(
    r"<(NAME|MEMO|CHECKNUM|SIC|DTUSER|CURDEF|FITID)>\s*(?:</\1>|(?=<[^!]))", re.IGNORECASE
)
#: A field without its end tag. The library would add those too, but in quadratic time.
_UNCLOSED = re.compile(r"<([\w.]+)>(\s*+[^<]++)(?!</\1>)", re.IGNORECASE)
#: The library wants an id, and takes a transaction's first.
_END, _NO_ID = re.compile("(?=</STMTTRN>)", re.IGNORECASE), "-"
_OUTWARD = frozenset({"debit", "check", "fee", "srvchg", "atm", "pos", "directdebit", "repeatpmt"})


class _Parser(OfxParser):  # type: ignore[misc]
    @classmethod
    def parseOfxDateTime(cls, text: str) -> datetime | None:  # noqa: N802
        """The bank's own day, or None for zeros. The library would give that in Greenwich."""
        return datetime.strptime(text[:8], "%Y%m%d") if text[:8].strip("0") else None


def _row(place: int, own: Any, *, is_unsigned: bool) -> Row:
    number = Decimal(own.amount)
    if own.date is None:
        raise StatementError(f"Transaction {place} of the OFX file has no date.")
    if not number.is_finite() or number.adjusted() >= 15:
        raise StatementError(f"Transaction {place} of the OFX file has “{number}” for an amount.")
    cheque = own.checknum if own.checknum.strip("0") not in f"{own.payee} {own.memo}" else ""
    texts = dict.fromkeys(normalise(text) for text in (own.payee, own.memo, cheque) if text)
    other = own.user_date.date() if getattr(own, "user_date", None) else None
    number = -number if is_unsigned and own.type in _OUTWARD else number
    text, bank_id = "\n".join(texts), "" if own.id == _NO_ID else own.id
    return Row(own.date.date(), number, text, other_date=other, line=place, bank_id=bank_id)


def _statement(account: Any) -> Statement:
    own = account.statement
    first, last, closing_day = (
        day.date() if (day := getattr(own, name, None)) else None
        for name in ("start_date", "end_date", "balance_date")
    )
    # Against the standard, some banks leave the direction to each transaction's type.
    is_unsigned = not any(Decimal(one.amount).is_signed() for one in own.transactions)
    rows = [_row(*one, is_unsigned=is_unsigned) for one in enumerate(own.transactions, 1)]
    # A bank that has no balance to give writes zeros for it and its day.
    closing = getattr(own, "balance", None)
    closing = closing if closing or closing_day else None
    return Statement(
        sorted((row for row in rows if row.number), key=lambda row: row.date),
        (own.currency or "").upper(),
        first,
        last,
        closing=closing if closing is not None and closing.is_finite() else None,
        closing_day=closing_day,
        is_sign_stated=True,
        number=account.account_id,
    )


def read_ofx(text: str) -> Reading:
    """The statements of bank accounts and cards in an OFX file."""
    upper = text.upper()
    check_rows(upper.count("<STMTTRN>"))
    start = re.search("<OFX>", text, re.IGNORECASE)
    if not start or "</OFX>" not in upper:
        raise StatementError("The OFX file is cut short. Download it again.")
    # The text is decoded already, whatever its own header says.
    body = _END.sub(f"<FITID>{_NO_ID}", _EMPTY.sub("", text[start.start() :]))
    body = "ENCODING:UTF-8\n\n" + _UNCLOSED.sub(r"<\1>\2</\1>", body)
    try:
        with warnings.catch_warnings(action="ignore"):
            accounts = _Parser.parse(io.BytesIO(body.encode(errors="replace"))).accounts
    except (OfxParserException, ValueError, AttributeError, LookupError, RecursionError) as error:
        raise StatementError(f"The OFX file cannot be read: {str(error)[:200]}.") from error
    held = [own for own in accounts if own.statement and not hasattr(own.statement, "positions")]
    if not held:
        raise StatementError("The OFX file has no statement of a bank account or a card.")
    return Reading([*map(_statement, held)], [("Format", "OFX")], signature="ofx")
