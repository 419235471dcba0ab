"""Failures that the user can do something about. Their messages say what."""

import re

# To the last @, since a password that was not percent-encoded may hold anything.
_LOGIN = re.compile(r"(mongodb(?:\+srv)?:/*).*@", re.IGNORECASE | re.DOTALL)
# Beancount cuts a URI without quotes into tokens, and names the one that holds the password.
_TOKEN = re.compile(r"(Invalid token: ')(?!.*mongodb).*@")
_SECRET_OPTION = re.compile(r"(password|authMechanismProperties)=[^&'\"]*", re.IGNORECASE)


def without_passwords(text: str) -> str:
    """The text with any URI's password hidden, for a message that repeats the user's."""
    return _SECRET_OPTION.sub(r"\1=…", _LOGIN.sub(r"\1…@", _TOKEN.sub(r"\1…@", text)))


class BeancountRagError(Exception):
    """Base of every error this package raises on purpose."""


class LedgerError(BeancountRagError):
    """The ledger cannot be read."""


class WriteError(BeancountRagError):
    """A change to the ledger was refused or failed. Its files are as they were."""


class StaleError(WriteError):
    """The file is no longer the one that the change was worked out for."""


class ReviewError(BeancountRagError):
    """The review queue has no such item, or the item allows no such decision."""


class MirrorError(BeancountRagError):
    """MongoDB cannot be reached or used."""


class DraftError(BeancountRagError):
    """An entry cannot be drafted, or is not one that Beancount would take."""


class StatementError(BeancountRagError):
    """A bank's statement cannot be read, or is not one of this account."""


class UnclearStatementError(StatementError):
    """A statement can be read in several ways. `choices` has the answers to `topic`, explained."""

    def __init__(self, question: str, topic: str, choices: dict[str, str]) -> None:
        super().__init__(question)
        self.topic, self.choices = topic, choices


class ModelError(BeancountRagError):
    """The encoder or the trained weights cannot be loaded."""


class LlmError(BeancountRagError):
    """The user's language model cannot be reached, or gave nothing of use."""


class SettingsError(BeancountRagError):
    """A setting has a value that makes no sense."""


class StoreError(BeancountRagError):
    """What the user taught or saved cannot be read or written."""


class CorrectionError(BeancountRagError):
    """A correction names a reading, an account or a period that does not exist."""


class QueryError(BeancountRagError):
    """A query is not valid. The message says where, and `node` is the part at fault."""

    def __init__(self, message: str, node: object = None) -> None:
        super().__init__(message)
        self.node = node


class ReportError(BeancountRagError):
    """A report was asked for with a period, an account or an option that makes no sense."""
