"""Which facts the rules tell, and how the critic's judgement of the reading bears on that."""

from dataclasses import replace

from beancount_rag.ask.brief import Brief, Fact
from beancount_rag.ask.tell.prose.decoding import decode
from beancount_rag.ask.tell.prose.direct import DirectWriter
from beancount_rag.settings import Settings

RENT = {"date": "2024-01-05", "amount": "900 EUR", "category": "Rent", "account": "Bank"}
FACTS = [
    Fact("spending", {"first": "May", "last": "June", "count": "9", "spent": "8,100 EUR"}, ()),
    Fact("payees", {"parts": "Ann and Bo"}, ()),
    Fact("purchase", RENT, (), ("first",)),
]
SUMMARY = Brief("", "summary", (), None, False, False, 9, FACTS)
TOTAL = "Between May and June, 9 entries came to 8,100 EUR of spending."


def written(brief, **settings):
    return decode(brief, DirectWriter(), Settings(**settings))


def test_each_focus_has_its_own_outline():
    summary, story = (written(replace(SUMMARY, focus=focus)) for focus in ("summary", "story"))
    assert [one.text for one in summary] == [TOTAL, "By payee, it went to Ann and Bo."]
    assert [one.text for one in story] == [
        TOTAL,
        "The first was on 2024-01-05, when 900 EUR was spent on Rent, paid from Bank.",
    ]


def test_an_irrelevant_fact_is_left_out():
    facts = [FACTS[0], replace(FACTS[1], is_rel=0.1)]
    assert [one.text for one in written(replace(SUMMARY, facts=facts))] == [TOTAL]


def test_no_sentence_is_judged_better_than_its_reading():
    doubted = replace(SUMMARY, is_sup="partial", is_use=3)
    assert [(one.is_sup, one.is_use) for one in written(doubted)] == [("partial", 3)] * 2
    assert written(doubted, full_support_only=True) == []


def test_a_reading_that_the_user_chose_is_told_whatever_the_critic_says():
    facts = [replace(fact, is_rel=0.1) for fact in FACTS]
    rejected = replace(SUMMARY, facts=facts, is_sup="none", is_use=1)
    assert written(rejected) == []
    assert written(replace(rejected, is_confirmed=True)) == written(SUMMARY)
