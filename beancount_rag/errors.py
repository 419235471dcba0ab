"""Failures that the user can do something about. Their messages say what."""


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


class ModelError(BeancountRagError):
    """The encoder or the trained weights cannot be loaded."""


class SettingsError(BeancountRagError):
    """A setting has a value that makes no sense."""


class StoreError(BeancountRagError):
    """What the user taught or saved cannot be read or written."""


class CorrectionError(BeancountRagError):
    """A correction names a reading, an account or a period that does not exist."""
