"""The Ask and Review pages for Fava, turned on by `custom "fava-extension" "fava_ext"`."""

from fava_ext.extension import Ask
from fava_ext.review.extension import Review

__all__ = ["Ask", "Review"]
