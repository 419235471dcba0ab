"""The Review page, as someone at a browser uses it, and its endpoints."""

import json
import re
import shutil
from dataclasses import replace
from datetime import date

import pytest
from browsing import ask
from fava_server import eventually, fetch
from page_ledger import AMBIGUOUS, MARKUP, ledger
from playwright.sync_api import expect

from beancount_rag.ledger import files
from beancount_rag.review.finding import Finding, Fix, Precedent, Reminder, SetAccount, stable_id
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue

PLUGIN = 'plugin "beancount_rag.plugin"\n'
SHOP = "Greenleaf Market"
DECEMBER = f"""\
2024-12-12 * "{SHOP}" "Weekly shop"
  Expenses:Food:Groceries  92.40 USD
  Liabilities:Card
"""
MISTAKES = {
    "Duplicate": f"{DECEMBER}\n{DECEMBER}",
    "Wrong category": DECEMBER.replace("Food:Groceries", "Home:Rent     "),
}
WRITES = ["run", "preview", "fix", "dismiss", "snooze", "reopen", "accept", "settle", "undo"]


def with_queue(site, monkeypatch):
    monkeypatch.setenv("BEANCOUNT_RAG_STATE", str(site.state))
    queue = Queue(site.file)
    shutil.rmtree(queue.store.path, ignore_errors=True)
    return replace(site, page="Review"), queue


def record(queue):
    """Newest first: the shop twice, with a fix, and the taxi whose payee is markup, without."""
    books = files.load(queue.ledger).books
    places = Places(books.entries, books.errors)
    *earlier, november, december = (places.of(e) for e in books.transactions if e.payee == SHOP)
    [taxi] = (places.of(e) for e in books.transactions if e.narration == "=1+1")
    move = Fix("Move to Expenses:Home:Rent", (SetAccount(0, "Expenses:Home:Rent"),))
    precedents = (Precedent(earlier[-1], 0.9),)
    findings = [
        Finding(
            id=stable_id(kind, place),
            kind=kind,
            place=place,
            message=f"It's odd: {place.summary} {MARKUP}",
            is_use=2,
            fix=fix,
            precedents=precedents,
        )
        for kind, place, fix in [
            ("wrong-category", december, move),
            ("wrong-category", november, move),
            ("price-jump", taxi, None),
        ]
    ]
    reminder = Reminder(id="r1", kind="stale-price", message="EUR last cost 1.25 USD.")
    queue.record(findings, [reminder], date.today())
    return [finding.id for finding in findings]


@pytest.fixture
def empty(scratch, monkeypatch):
    scratch.rewrite(ledger("scratch") + PLUGIN)
    return with_queue(scratch, monkeypatch)


@pytest.fixture
def site(empty):
    record(empty[1])
    return empty[0]


def idle(page):
    expect(page.locator("#review")).to_have_attribute("aria-busy", "false")


def keys(page, *pressed):
    for key in pressed:
        idle(page)
        page.keyboard.press(key)
    idle(page)


def current(page):
    return page.locator(".review-item.current")


def heading(page):
    return page.locator("#review-head h2")


@pytest.mark.parametrize("kind", MISTAKES)
def test_a_planted_mistake_is_audited_shown_fixed_and_undone_to_the_byte(page, empty, kind):
    site, text = empty[0], ledger("scratch") + PLUGIN + "; café\n"
    versions = text, text.replace(DECEMBER, MISTAKES[kind])
    clean, planted = (version.replace("\n", "\r\n").encode() for version in versions)
    site.file.write_bytes(planted)
    page.goto(site.url())
    expect(page.get_by_text("No audit has run yet")).to_be_visible()
    page.get_by_role("button", name="Run audit now").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    item = page.locator(".review-item", has=page.get_by_text(kind, exact=True))
    expect(item).to_have_count(1, timeout=120_000)
    expect(page.get_by_text("Last audit: today")).to_be_visible()
    item.locator(".review-top").click()
    expect(item.locator("del", has_text="92.40 USD")).to_be_visible()
    assert site.file.read_bytes() == planted

    keys(page, "a")
    expect(item).to_have_count(0)
    assert site.file.read_bytes() == clean
    keys(page, "u")
    expect(current(page)).to_contain_text(kind)
    assert site.file.read_bytes() == planted


def test_the_queue_is_emptied_by_keyboard_alone(page, site):
    page.goto(site.url())
    expect(page.locator("aside .review-count")).to_have_text("3")
    keys(page, "j", "j")
    expect(current(page)).to_contain_text(MARKUP)
    keys(page, "a", "k")
    expect(current(page).locator("ins")).to_contain_text("Expenses:Home:Rent")
    expect(current(page).get_by_role("region", name="Precedents")).to_contain_text("2024-10-12")
    for key in "sdd":  # faster than Fava answers
        page.keyboard.press(key)
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    expect(page.locator("aside .review-count")).to_have_count(0)
    page.reload()
    keys(page, "u")
    expect(heading(page)).to_have_text("1 to review")
    page.get_by_text("Dismissed and snoozed (2)").click()
    page.locator("li", has_text="Snoozed until").get_by_role("button", name="Reopen").click()
    expect(heading(page)).to_have_text("2 to review")
    assert site.file.read_text() == ledger("scratch") + PLUGIN


def test_one_kind_is_selected_and_fixed_after_one_diff(page, site):
    page.goto(site.url())
    keys(page, "]")
    expect(page.locator(".review-item")).to_have_count(2)
    keys(page, "X", "a")
    expect(page.get_by_role("dialog").locator("ins")).to_have_count(2)
    keys(page, "d", "a")  # the list's keys rest while the diff is open
    expect(heading(page)).to_have_text("1 to review")
    assert site.file.read_text().count("Expenses:Home:Rent") == 24 + 2
    expect(current(page)).to_contain_text("Price jump")


def test_a_selection_names_what_it_leaves_out_outlasts_a_refusal_and_can_be_undone(page, site):
    page.goto(site.url())
    keys(page, "X", "a")
    expect(page.get_by_role("list", name="Left out")).to_contain_text("23.75 USDIt has no fix")
    site.file.write_text("; mine\n" + site.file.read_text())
    keys(page, "a")
    expect(page.locator("#review-bar .fault")).to_contain_text("has changed")
    expect(page.locator("#review-bar")).to_contain_text("3 selected")
    keys(page, "a", "a")
    expect(page.locator("#review-bar")).to_contain_text("Fixed 2 items")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(heading(page)).to_have_text("3 to review")


def test_a_fix_to_a_file_that_changed_is_refused_and_offered_afresh(page, site):
    page.goto(site.url())
    idle(page)
    site.file.write_text(edited := "; mine\n" + site.file.read_text())
    keys(page, "a")
    expect(page.locator("#review-bar .fault")).to_contain_text("has changed")
    assert site.file.read_text() == edited
    keys(page, "a")
    expect(heading(page)).to_have_text("2 to review")
    assert site.file.read_text().startswith("; mine\n")


def test_the_editor_opens_at_the_entry_and_the_journal_follows_decisions(page, empty):
    site, queue = empty
    # Fava's journal takes a payee for markup. The findings' messages still have theirs.
    site.rewrite(site.file.read_text().replace(MARKUP, "Cab"))
    record(queue)
    page.goto(site.url())
    keys(page, "j", "d")
    page.keyboard.press("e")
    expect(page.locator(".cm-activeLine")).to_contain_text("2024-04-03")
    page.locator("aside").get_by_role("link", name="Journal").click()
    expect(page.locator("aside .review-count")).to_have_text("2")
    rows = page.locator(".journal > li")
    expect(rows.first).to_be_visible()
    notes = rows.evaluate_all("rows => rows.map((row) => getComputedStyle(row, '::after').content)")
    assert [MARKUP in note for note in notes if note != "none"] == [True, True]
    page.locator("aside").get_by_role("link", name="Review").click()
    expect(current(page)).to_contain_text("2024-04-03")
    current(page).get_by_role("link", name="Context").click()
    expect(page.get_by_role("dialog")).to_contain_text("Expenses:Transport:Taxi")


def test_an_answer_still_links_to_an_entry_that_the_plugin_marked(site):
    [entry] = replace(site, page="Ask").ask("How much did I spend on taxis in 2024?")["entries"]
    entry_hash = entry["context"].removeprefix("#context-")
    assert fetch(f"{site.base}/api/context?entry_hash={entry_hash}")[0] == 200


def test_a_flagged_answer_is_read_anew_and_then_answered_that_way(page, home):
    home.post("flag", q=AMBIGUOUS)
    page.goto(replace(home, page="Review").url())
    readings = current(page).get_by_role("group", name="Readings").get_by_role("button")
    expect(readings.first).to_contain_text("Confirm")
    day = re.search(r"2024-\d\d-\d\d", readings.nth(1).inner_text())[0]
    keys(page, "2")
    expect(page.locator(".review-item")).to_have_count(0)
    reply = home.ask(AMBIGUOUS)
    assert (reply["status"], reply["reading"]["first"]) == ("answered", day)

    page.goto(home.url())
    page.get_by_role("region", name="Confirmed readings").get_by_role("button").click()
    eventually(lambda: home.ask(AMBIGUOUS)["status"] == "flagged")


def test_a_flagged_answer_is_given_a_period(page, home):
    home.post("flag", q=AMBIGUOUS)
    page.goto(replace(home, page="Review").url())
    account = current(page).get_by_label("The account that was meant")
    account.fill("Expenses:Fod")
    account.press("Enter")
    expect(page.locator("#review-bar .fault")).to_contain_text("Expenses:Fod")
    idle(page)
    expect(account).to_have_value("Expenses:Fod")
    account.clear()
    current(page).get_by_label("From").fill("2024-02-01")
    current(page).get_by_role("button", name="Use these").click()
    expect(page.locator(".review-item")).to_have_count(0)
    reply = home.ask(AMBIGUOUS)
    assert (reply["status"], reply["reading"]["first"]) == ("answered", "2024-02-01")


def test_the_sidebar_counts_an_answer_as_soon_as_it_is_flagged(page, home):
    page.goto(home.url())
    ask(page, AMBIGUOUS)
    expect(page.locator("aside .review-count")).to_have_text("1", timeout=8000)


def test_rival_explanations_are_a_list_and_old_history_is_titled_so(page, empty):
    site, queue = empty
    record(queue)
    rivals = "It is off. Each of these would explain it: (1) a slip (of 4.50); (2) a copy."
    first, second, _ = queue.report().findings
    findings = replace(first, message=rivals), replace(second, kind="old-history")
    queue.record(findings, [], date.today())
    page.goto(site.url())
    expect(page.locator(".review-point")).to_have_text(["a slip (of 4.50)", "a copy."])
    expect(page.locator(".review-title").last).to_contain_text("Older entries")


def test_on_a_phone_nothing_is_wider_than_the_screen_and_taps_will_do(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(site.url())
    current(page).get_by_role("button", name="Dismiss").dblclick()
    page.get_by_role("region", name="Reminders").get_by_role("button", name="Dismiss").click()
    expect(page.get_by_role("region", name="Reminders")).to_have_count(0)
    expect(heading(page)).to_have_text("2 to review")
    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport()
    page.reload()
    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport()
    assert page.locator("article").evaluate("node => node.scrollWidth") <= 360


def test_read_only_and_incognito_show_the_queue_without_figures_or_controls(
    page, guarded, monkeypatch
):
    site, queue = with_queue(guarded, monkeypatch)
    ids = record(queue)
    before = site.stored(), site.file.read_bytes()
    page.goto(site.url())
    keys(page, "a", "d")
    expect(current(page).locator("ins")).to_contain_text("XX.XX USD")
    expect(page.get_by_role("button", name=re.compile("Dismiss|Move to|Run audit"))).to_have_count(
        0
    )
    sent = json.dumps([site.get("queue"), *(site.get("item", id=one) for one in ids)])
    assert not re.search(r"9[0-2]\.40|23\.75|1\.25", sent)
    body, headers = json.dumps({"ids": ids}).encode(), {"Content-Type": "application/json"}
    assert {fetch(site.url(name), body, headers)[0] for name in WRITES} == {401}
    assert (site.stored(), site.file.read_bytes()) == before
    shutil.rmtree(site.state)


@pytest.mark.parametrize(
    "headers",
    [
        {"Content-Type": "text/plain"},
        {"Content-Type": "application/json", "Origin": "https://elsewhere.example"},
        {"Content-Type": "application/json", "Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_origin_can_change_nothing(home, monkeypatch, headers):
    site, queue = with_queue(home, monkeypatch)
    body, before = json.dumps({"ids": record(queue), "days": 1}).encode(), site.stored()
    assert {fetch(site.url(name), body, headers)[0] for name in WRITES} == {403}
    assert site.stored() == before


def test_a_bad_request_or_a_damaged_file_gets_its_cause(home, monkeypatch):
    site, queue = with_queue(home, monkeypatch)
    ids = record(queue)
    for endpoint, body, cause in [
        ("dismiss", {"ids": "all"}, "list of texts"),
        ("dismiss", {"ids": ["gone"]}, "no item gone"),
        ("snooze", {"ids": ids, "days": 10**30}, "3,660 days"),
        ("accept", {"before": 2024}, "not a date"),
        ("fix", {"ids": ids[:1], "seen": "0"}, "has changed"),
        ("fix", {"ids": ids, "seen": "0"}, "has no fix"),
        ("settle", {"ids": ids, "key": "k"}, "no flagged answer"),
        ("undo", {"step": "none"}, "nothing to undo"),
    ]:
        assert cause in site.post(endpoint, body)["error"]["message"]
    (queue.store.path / "flagged.jsonl").write_text("{")
    shown = site.get("queue")["data"]
    assert (len(shown["items"]), "flagged.jsonl" in shown["faults"][0]) == (3, True)


def test_a_ledger_that_fava_reads_only_in_part_keeps_its_findings(empty):
    site, queue = empty
    site.file.write_bytes(ledger("scratch").replace("Weekly shop", "Marché").encode("cp1252"))
    ids = record(queue)
    assert [item["id"] for item in site.get("queue")["data"]["items"]] == ids
    seen = site.get("item", id=ids[0])["data"]["seen"]
    assert site.post("fix", {"ids": ids[:1], "seen": seen})["ok"]
    assert '"Marché"\n  Expenses:Home:Rent'.encode("cp1252") in site.file.read_bytes()
