import pytest
from ledgers import paid

from beancount_rag.history.parties import may_be_misspelling, party_key, usual_spellings


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("AMZN MKTP DE*2K4", "Amzn Mktp DE*9X71B"),
        ("SQ *BLUE BOTTLE", "Blue Bottle"),
        ("Safeway #0423", "SAFEWAY #12"),
        ("REWE 4711", "Rewe"),
        ("Trader Joe's", "TRADER JOES #552"),
        ("Café Müller", "Cafe Mueller"),
        ("Amazon.com", "Amazon"),
        ("Sticker Mule", "StickerMule"),
        ("Anonymous Donor #11", "ANONYMOUS DONOR 11"),
    ],
)
def test_spellings_of_one_party(one, other):
    assert party_key(one) == party_key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Anonymous Donor 11", "Anonymous Donor 10"),
        ("Anonymous Donor 11", "Anonymous Donor"),
        ("MEMBER #1042", "MEMBER #1043"),
        ("Customer no. 100234", "Customer no. 100235"),
        ("Runner #12", "Runner #13"),
        ("Studio 54", "Studio"),
        ("Block 1-12", "Block 11-2"),
        ("UBER *EATS", "UBER *TRIP"),
        ("PAYPAL *SPOTIFY", "PAYPAL *EBAY"),
        ("Flat A", "Flat B"),
        ("招商银行", "工商银行"),
        ("ICBC", "CIBC"),
        ("UPS", "USPS"),
        ("BMO Bank", "BMW Bank"),
        ("TD Bank", "Bank"),
        ("Sparkasse Ulm", "Sparkasse Elm"),
        ("Volksbank", "Volvobank"),
        ("???", "!!!?"),
    ],
)
def test_another_number_or_word_is_another_party(one, other):
    assert party_key(one) != party_key(other)
    assert not (one[0].isalnum() and may_be_misspelling(one, other))


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        ("Safewya", "Safeway"),
        ("Lyt", "Lyft"),
        ("SHELL MIL LANE", "SHELL MILL LANE"),
        ("Pho SSaigon", "Pho Saigon"),
        ("Goa Goba", "Goba Goba"),
        ("Bo Company", "Bio Company"),
        ("Oak Letings", "Oak Lettings"),
        ("星克巴", "星巴克"),
    ],
)
def test_a_slip_is_suspected_but_not_merged(typed, usual):
    assert may_be_misspelling(typed, usual)
    assert party_key(typed) != party_key(usual)


def test_each_payee_gets_its_partys_commonest_spelling(books_from):
    payees = ["SAFEWAY #0423", "Safeway", "Safeway", "Donor 10", "Donor 10", "Donor 11", ""]
    books = books_from("".join(paid("2025-01-05", "Expenses:Food", 5, p) for p in payees))
    assert usual_spellings(books) == {
        "SAFEWAY #0423": "Safeway",
        "Safeway": "Safeway",
        "Donor 10": "Donor 10",
        "Donor 11": "Donor 11",
    }
