"""Which digits incognito hides."""

import pytest

from fava_ext.incognito import Mask


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("in 2025: 1,234.50 USD (12.5%)", "in 2025: X,XXX.XX USD (XX.X%)"),
        ("2025-03-04, 2025-Q1, FY2025, March 2025", "2025-03-04, 2025-Q1, FY2025, March 2025"),
        ("of exactly 2025, or in 2025.50 USD", "of exactly XXXX, or in XXXX.XX USD"),
        (
            "Assets:401k:Cash and Assets:401k, total:500",
            "Assets:401k:Cash and Assets:401k, total:XXX",
        ),
        ("۱۲۰ تومان", "XXX تومان"),
    ],
)
def test_figures_are_masked_but_not_dates_or_accounts(text, masked):
    assert Mask(True, ["Assets:401k:Cash"])(text) == masked
