"""Ask a Beancount ledger questions in your own words, offline, and get checked figures.

The names in `__all__`, and `__version__`, are the whole public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from beancount_rag.errors import (
    BeancountRagError,
    CorrectionError,
    LedgerError,
    MirrorError,
    ModelError,
    QueryError,
    SettingsError,
    StatementError,
    StoreError,
    UnclearStatementError,
)

if TYPE_CHECKING:
    from beancount_rag.ask.answer import Answer
    from beancount_rag.ask.correction import Correction
    from beancount_rag.assistant import Assistant
    from beancount_rag.reconcile.result import Reconciliation
    from beancount_rag.reconciling.reconciler import Reconciler
    from beancount_rag.settings import Settings
    from beancount_rag.text.periods import Period

    __version__: str

__all__ = [
    "Answer",
    "Assistant",
    "BeancountRagError",
    "Correction",
    "CorrectionError",
    "LedgerError",
    "MirrorError",
    "ModelError",
    "Period",
    "QueryError",
    "Reconciler",
    "Reconciliation",
    "Settings",
    "SettingsError",
    "StatementError",
    "StoreError",
    "UnclearStatementError",
]

# Imported on first use: `--help` and Fava's start must not wait for the models' libraries.
_HOMES = {
    "Answer": "ask.answer",
    "Assistant": "assistant",
    "Correction": "ask.correction",
    "Period": "text.periods",
    "Reconciler": "reconciling.reconciler",
    "Reconciliation": "reconcile.result",
    "Settings": "settings",
}

if not TYPE_CHECKING:  # so that a type checker still refuses a misspelt name

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("beancount-rag")
        if name in _HOMES:
            return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
