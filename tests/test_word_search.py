import pytest

from beancount_rag.index.term_index import TermIndex
from beancount_rag.text.words import content_terms, terms

NAMES = [
    "Café Müller",
    "AMZN MKTP",
    "Sticker Giant",
    "Dental",
    "Accomodation",
    "宜家书桌",
    "O'Neill's",
]


@pytest.mark.parametrize(
    ("phrase", "found"),
    [
        ("cafe mueller", "Café Müller"),
        ("amazon", "AMZN MKTP"),
        ("stickergiant", "Sticker Giant"),
        ("the dentl bills", "Dental"),
        ("accommodations", "Accomodation"),
        ("书桌", "宜家书桌"),
        ("oneills", "O'Neill's"),
        ("rental", None),
        ("", None),
    ],
)
def test_a_name_is_found_however_it_is_typed(phrase, found):
    cover = TermIndex(NAMES, names=True).cover(content_terms(phrase)).phrase
    assert [name for name, share in zip(NAMES, cover, strict=True) if share > 0.75] == [
        found
    ] * bool(found)


def test_an_iphone_is_no_phone_bill():
    assert TermIndex(["Phone", "MyPhone"]).cover(terms("iPhone")).best == 0
