"""An LLM's reading on the page."""

from dataclasses import replace

import pytest
from llm_server import raw, stand_in, writes
from page_ledger import GROCERIES, ledger
from playwright.sync_api import expect

from beancount_rag.store.conversation import conversation_id

#: The built-in parser declines it.
ODD = "should I buy a house?"
RENT = "spending in 2024 | top"


def configured(config):
    return ledger("scratch").replace('"fava_ext"', f'"fava_ext" "{config}"')


@pytest.fixture
def llm(scratch):
    with stand_in() as server:
        scratch.rewrite(configured({"llm_url": server.url, "llm_model": "own", "llm_always": True}))
        assert scratch.settled()["state"] == "ready"
        yield server


def test_the_parsers_answer_stands_until_the_llms_comes_and_that_can_be_kept(page, scratch, llm):
    llm.replies.append(writes(RENT))
    llm.go_on.clear()
    page.goto(scratch.url(q=ODD))
    answer = page.get_by_role("region", name="Answer")
    expect(answer).to_contain_text("not something this ledger can answer")
    expect(answer).to_contain_text("Asking own")
    llm.go_on.set()
    expect(answer).to_contain_text("Read by the language model own.")
    expect(answer).not_to_contain_text("Asking own")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert "950.00" in download.value.path().read_text()
    page.get_by_role("button", name="Keep this reading").click()
    expect(answer).to_contain_text("needs no LLM next time")
    page.reload()
    expect(answer).to_contain_text("Read as it was confirmed")
    expect(answer).to_contain_text("950.00")
    assert len(llm.requests) == 1


def test_a_failure_is_a_note_under_the_parsers_answer(page, scratch, llm):
    llm.replies.append(raw(500, {"error": "<b>out of memory</b>"}))
    page.goto(scratch.url(q=GROCERIES))
    expect(page.locator("#ask-llm")).to_contain_text("HTTP 500: “<b>out of memory</b>”")
    expect(page.get_by_role("region", name="Evidence")).to_be_visible()


def test_a_doubtful_reading_is_offered_in_review_without_the_llm(scratch, llm):
    question, review = f"{ODD} in 2023", replace(scratch, page="Review")
    llm.replies.append(writes(RENT))
    assert scratch.ask(question, llm="yes")["status"] == "flagged"
    assert scratch.post("flag", q=question, llm="yes")["ok"]
    own = conversation_id((), question)
    assert review.post("settle", {"ids": [own], "key": "llm"})["ok"]
    assert (scratch.ask(question, llm="yes")["read_by"], len(llm.requests)) == ("user", 1)


def test_a_ledger_cannot_name_a_remote_llm_alone(scratch):
    scratch.rewrite(configured({"llm_url": "https://llm.invalid/v1", "llm_model": "m"}))
    assert "llm.invalid is not this machine" in scratch.settled()["message"]
