"""The Python API for reconciling one ledger file."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path

from beancount_rag.errors import StatementError
from beancount_rag.history.unreconciled import Unreconciled, unreconciled
from beancount_rag.ledger import files
from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.reconcile import reading
from beancount_rag.reconcile.account import Account, evidence_of, likeliest_account
from beancount_rag.reconcile.formats import importers
from beancount_rag.reconcile.remembered import Remembered
from beancount_rag.reconcile.result import Reconciliation
from beancount_rag.reconcile.statement import Layout, Reading, check_size
from beancount_rag.reconcile.tables.figures import figure, signed
from beancount_rag.text.normalise import normalise


def _money(number: Decimal | str) -> Decimal:
    # As the bank writes it, where that has only one meaning.
    if isinstance(number, str) and (typed := figure(normalise(number))):
        meanings = {signed([typed], mark)[0] for mark in ".,"} - {None}
        number = meanings.pop() or Decimal(0) if len(meanings) == 1 else number
    try:
        own = None if isinstance(number, float) else Decimal(number)
    except (ArithmeticError, TypeError, ValueError):
        own = None
    if own is None or not own.is_finite() or not -15 < own.adjusted() < 15:
        raise StatementError(f"“{str(number)[:40]}” is no balance. Write it like -1234.56.")
    return own


class Reconciler:
    """Compares a ledger's accounts with their banks'. It loads no model and changes no ledger."""

    def __init__(
        self, ledger: str | Path, *, today: date | None = None, loaded: files.Loaded | None = None
    ) -> None:
        """`loaded` is for this package's own use."""
        self.path, self._today = Path(ledger).expanduser().absolute(), today
        self._loaded = loaded or files.load(self.path)
        self.remembered = Remembered(self.path)

    @property
    def today(self) -> date:
        """The day that was given as today, or else the real one."""
        return self._today or date.today()

    @property
    def loaded(self) -> files.Loaded:
        """The ledger as its files are now."""
        if not self._loaded.is_current():
            self._loaded = files.load(self.path)
        return self._loaded

    def unreconciled(self) -> list[Unreconciled]:
        """Each open account's last balance assertion, and what came after it."""
        return unreconciled(self.loaded.books, self.today)

    def balance(
        self, account: str, number: Decimal | str, day: date, currency: str | None = None
    ) -> Reconciliation:
        """Compares with the bank's balance at the end of `day`, and explains a difference."""
        books = self.loaded.books
        if not 1 < day.year < 9999:
            raise StatementError(f"No bank has a balance for {day}.")
        found = Account(books, account).with_balance(_money(number), day, currency)
        return replace(found, warnings=[*filter(None, [files.error_warning(books)])])

    def _imported(
        self, books: Books, file: Path, content: bytes | None, config: Path, account: str | None
    ) -> Reading | None:
        own = importers.importers_in(config)
        with tempfile.TemporaryDirectory() as folder:
            if content is not None:  # importers go by a file's name as well
                file = Path(folder, file.name or "statement")
                file.write_bytes(content)
            return importers.read_imported(own, file.absolute(), account, books)

    def statement(
        self,
        file: str | Path,
        account: str | None = None,
        *,
        content: bytes | None = None,
        closing: Decimal | str | None = None,
        importer: str | Path | bool = True,
        **layout: str | None,
    ) -> Reconciliation:
        """Compares with the statement in `file`, or in `content` under that name.

        Without `account` it is the one that has the statement's rows. `closing` is the balance
        at its end. `importer` is a file of beangulp importers, or whether to try those of Fava's
        `import-config`. `layout` answers what an UnclearStatementError asks, by its `topic`.
        """
        books, given, file = self.loaded.books, Layout(**layout), Path(file).expanduser()
        own = Account(books, account) if account else None
        raw = reading.content_of(file) if content is None else content
        check_size(len(raw))
        read, warnings = None, [*filter(None, [files.error_warning(books)])]
        if not isinstance(importer, bool):
            read = self._imported(books, file, content, Path(importer).expanduser(), account)
            if read is None:
                raise StatementError(f"No importer of {importer} finds the account in {file.name}.")
        elif importer and given == Layout() and (config := importers.configured(books)):
            try:
                read = self._imported(books, file, content, config, account)
            except StatementError as error:
                warnings.append(f"The statement was read without your importers. {error}")
        own = own or Account(books, self._account_of(books, read, raw, given))
        remembered = partial(self.remembered.layout, own.name)
        read = read or reading.read(raw, own.evidence, given, remembered, self.today)
        balance = None if closing is None else _money(closing)
        found = own.with_statement(read, given, remembered(read.signature), balance)
        return replace(found, warnings=[*warnings, *found.warnings])

    def _account_of(self, books: Books, read: Reading | None, raw: bytes, given: Layout) -> str:
        if read and read.account:
            return read.account
        held = books.under(*BALANCE_ROOTS)

        def remembered(signature: str) -> Layout:
            """That of the one account which has had such a file."""
            known = self.remembered.layouts(held, signature)
            return known.pop() if len(known) == 1 else Layout()

        read = read or reading.read(raw, evidence_of(books, held), given, remembered, self.today)
        return likeliest_account(books, read)

    def remember(self, found: Reconciliation, *, for_good: bool = True) -> None:
        """Keeps how a statement was read for the account's next, in the store or else the cache."""
        keep = partial(self.remembered.keep, found.account, for_good=for_good)
        if found.signature:
            keep(found.signature, found.layout)
        if found.layout.encoding:
            keep(reading.ENCODING, Layout(encoding=found.layout.encoding))
