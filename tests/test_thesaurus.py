import pytest

from beancount_rag.index.term_index import NARROWER, SYNONYM, TermIndex
from beancount_rag.text.thesaurus import Thesaurus


@pytest.mark.parametrize(
    ("phrase", "text", "score"),
    [
        ("settees", "Corner sofa in green velvet", SYNONYM),
        ("Kupplung", "New clutch and flywheel", SYNONYM),
        ("床垫", "King size mattress", SYNONYM),
        ("lawn mower", "Aufsitzrasenmäher gebraucht", SYNONYM),
        ("Lissabon", "trip-lisbon-2024", SYNONYM),
        ("woolies", "WOOLWORTHS 1234", SYNONYM),
        ("luckin", "瑞幸咖啡", SYNONYM),
        ("woolies", "Coles", 0),
        ("coat", "Down parka", NARROWER),
        ("supermarket", "Aldi", NARROWER),
        ("parka", "Rain coat", 0),
        ("Lidl", "Aldi", 0),
        ("Los Angeles", "la boulangerie", 0),
    ],
)
def test_a_text_is_found_in_other_words(phrase, text, score):
    assert TermIndex([text]).reworded(phrase).min() == pytest.approx(score)


def test_a_gloss_is_the_plainest_name_and_a_brand_gets_its_kind():
    words = Thesaurus("home.furniture: sofa | settee\nshop | Laden\n* Aldi | Lidl < shop\n")
    assert list(words.glosses("settees from Lidl and Ikea")) == ["sofa", "shop"]
