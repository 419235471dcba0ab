"""The Ask page for Fava. A ledger turns it on with `custom "fava-extension" "fava_ext"`."""

from fava_ext.extension import Ask

__all__ = ["Ask"]
