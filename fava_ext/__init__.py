"""The Ask, Reports and Review pages for Fava, turned on by `custom "fava-extension" "fava_ext"`."""

from beancount_rag.collector import collector_paused

# Fava has just loaded the ledger, and these imports would set the collector walking it.
with collector_paused():
    from fava_ext.extension import Ask
    from fava_ext.reports.extension import Reports
    from fava_ext.review.extension import Review

__all__ = ["Ask", "Reports", "Review"]
