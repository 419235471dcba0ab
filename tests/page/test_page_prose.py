"""Open questions, and a ledger that is still being indexed, on the page."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product

from fava_server import eventually
from page_ledger import GROCERIES, GROCERIES_2024, MARKUP, ledger
from playwright.sync_api import expect

LUME = "what was the Trattoria Lume payment for?"


def sentences(page):
    return page.get_by_role("list", name="In words")


def test_the_rules_sentences_come_with_the_answer(home):
    reply = home.ask(LUME)
    assert not reply["is_writing"]
    assert "64.50 USD paid to Trattoria Lume" in reply["prose"][0]["text"]


def test_the_entries_come_before_the_generators_sentences_and_each_opens_its_own(page, scratch):
    scratch.rewrite(ledger("scratch", """ "{'generate': True}" """))
    held = []
    page.route("**/prose?*", lambda route: held.append(route))
    page.goto(scratch.url(q=LUME))
    expect(page.get_by_role("region", name="Evidence")).to_contain_text("Dinner")
    expect(page.get_by_text("Writing…")).to_be_visible()
    page.unroute("**/prose?*")
    expect(sentences(page)).to_contain_text("64.50 USD paid to Trattoria Lume", timeout=120_000)
    sentences(page).get_by_text("1 entry, fully supported").click()
    sentences(page).get_by_role("link", name="2024-03-04").click()
    expect(page.get_by_role("dialog")).to_contain_text("Trattoria Lume")


def test_a_sentence_is_text_and_is_masked_under_incognito(page, guarded):
    page.goto(guarded.url(q="what was the taxi payment for?"))
    expect(sentences(page)).to_contain_text("XX.XX USD", timeout=120_000)
    expect(sentences(page)).to_contain_text(MARKUP.replace("1", "X"))


def test_a_large_ledger_is_answered_while_it_is_indexed(page, scratch):
    parts = product(["red", "tin", "oak", "wool", "clay"], "bcdfghjklmnp", "aeiou", "bdfglmnprstvz")
    gifts = [
        f'2022-05-05 * "Fair" "a {sort} box from the stall of {"".join(name)}o"\n'
        "  Expenses:Gifts  1 USD\n  Assets:Cash\n"
        for sort, *name in parts
    ]
    scratch.rewrite(ledger("scratch") + "".join(gifts))
    assert scratch.settled()["indexing"]
    assert GROCERIES_2024 in scratch.ask(GROCERIES)["text"]
    page.goto(scratch.url(q=GROCERIES))
    expect(page.locator("#ask-index")).to_contain_text("Indexing the ledger")
    eventually(lambda: not scratch.settled()["indexing"])
    expect(page.locator("#ask-index")).to_be_empty()


def test_eight_clients_get_one_version_each_while_fava_reloads(scratch):
    def version(number):
        return ledger("scratch").replace("950.00", f"{number}.00")

    seen_by = [set() for _ in range(8)]

    def client(seen):
        while 904 not in seen:
            reply = scratch.get("ask", q="how much was the rent in 2024?")
            if reply["ok"]:
                (each,) = {entry["postings"][0]["amount"] for entry in reply["data"]["entries"]}
                assert reply["data"]["figure"] == f"{12 * int(each[:3]):,}.00 USD"
                seen.add(int(each[:3]))
            else:
                assert reply["error"]["kind"] == "not-ready"
                scratch.settled()
        return seen

    def save(number):
        draft = scratch.file.with_suffix(".draft")
        draft.write_text(version(number))
        draft.replace(scratch.file)
        eventually(lambda: f"{12 * number:,}" in str(scratch.get("ask", q="rent in 2024")))

    scratch.rewrite(version(900))
    with ThreadPoolExecutor(8) as pool:
        clients = pool.map(client, seen_by)
        try:
            eventually(lambda: any(seen_by))
        finally:
            for number in range(901, 905):
                save(number)
        assert len(set().union(*clients)) > 1
