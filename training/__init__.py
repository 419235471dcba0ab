"""Generates the data and trains every shipped weight: `python -m training`."""

from beancount_rag.extras import missing_extra

# Here, since every command of the package would otherwise fail among its imports.
if _advice := missing_extra("training"):
    raise SystemExit(f"{_advice} In a checkout: scripts/setup training")
