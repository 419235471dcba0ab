import os
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st

from beancount_rag.ask.answer import Answer, Interpretation
from beancount_rag.ask.flagging import flag
from beancount_rag.ask.lessons import lesson
from beancount_rag.errors import CorrectionError, StoreError
from beancount_rag.history.taught import Alias, Taught, alias_key
from beancount_rag.reflection import Reflection
from beancount_rag.store import Store, folder, questions, taught
from beancount_rag.store.unknown import taught_warnings
from router.paths import Route

VERSION_1 = Path(__file__).parent / "fixtures" / "store-v1"
TODAY = date(2026, 1, 15)
TAXI = Alias("accounts", ("Expenses:Transport:Taxi",))
UBER = Alias("payees", ("Uber",))
DOUBTFUL = Answer("flagged", "You spent 1.00 USD.", Reflection(False, None, "partial", 2))

READS = {
    "taught.toml": Store.taught,
    "saved.toml": Store.saved,
    "history.jsonl": Store.history,
    "flagged.jsonl": Store.flagged,
}
WRITES = {
    "taught.toml": lambda store: store.teach("rides", UBER),
    "saved.toml": lambda store: store.save("rides?"),
    "history.jsonl": lambda store: store.remember("rides?"),
    "flagged.jsonl": lambda store: flag(store, "rides?", TODAY, [], DOUBTFUL),
}


@pytest.fixture
def ledger(tmp_path, monkeypatch):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    return tmp_path / "main.beancount"


@pytest.fixture
def store(ledger):
    return Store(ledger)


@pytest.fixture
def old(store):
    shutil.copytree(VERSION_1 / "main.rag", store.path)
    return store


def python(code, *arguments):
    prelude = "import sys; from beancount_rag.store import Store; store = Store(sys.argv[1])\n"
    command = [sys.executable, "-c", prelude + code, *map(str, arguments)]
    return subprocess.Popen(command, cwd=Path(__file__).parent.parent)


def test_version_1_opens(old):
    assert old.taught() == Taught(
        {
            "cabs": TAXI,
            "the landlord": Alias("payees", ("Oak Lettings",)),
            "holiday": Alias("tags", ("trip-lisbon",)),
        },
        {"Assets:Clients": "receivable"},
    )
    assert old.saved() == ["what did I spend last month?", "我的净资产是多少"]
    assert old.history() == ["net worth", "rent in 2025"]
    [item] = old.flagged()
    assert (item.today, item.history, item.is_use) == (TODAY, ("rent in 2025",), 2)
    flag(old, item.question, TODAY, item.history, DOUBTFUL)
    assert [again.id for again in old.flagged()] == [item.id]


def test_reading_and_changing_nothing_create_nothing(store, tmp_path):
    assert [read(store) for read in READS.values()] == [Taught(), [], [], []]
    assert not store.forget("cabs")
    store.unsave("anything")
    store.clear_history()
    store.remember("  ")
    store.remember("x" * 100_000)
    assert not list(tmp_path.iterdir())


def test_the_store_lies_beside_the_ledger_and_is_private(store, tmp_path):
    for write in WRITES.values():
        write(store)
    assert list(tmp_path.iterdir()) == [tmp_path / "main.rag"]
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in store.path.iterdir()} == {0o600}


def test_git_sees_only_what_is_worth_keeping(store, tmp_path):
    for write in WRITES.values():
        write(store)
    subprocess.run(["git", "init", "-q"], cwd=store.path, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=store.path)
    own = [b".gitattributes", b".gitignore", b".ledger"]
    assert seen.split() == [*own, b"flagged.jsonl", b"saved.toml", b"taught.toml"]


def test_ledgers_of_one_name_do_not_share_a_state_folder(tmp_path):
    home, work = Store(tmp_path / "home/main.beancount"), Store(tmp_path / "work/main.beancount")
    home.save("mine")
    assert (home.saved(), work.saved()) == (["mine"], [])
    assert home.path.parent == Path(os.environ["BEANCOUNT_RAG_STATE"])


def test_every_path_to_a_ledger_leads_to_one_store(store, ledger, tmp_path, monkeypatch):
    store.save("mine")
    (tmp_path / "link.bean").symlink_to(ledger)
    monkeypatch.chdir(tmp_path)
    assert Store("link.bean").saved() == Store("main.beancount").saved() == ["mine"]


def test_teaching_replaces_any_spelling_and_keeps_comments(old):
    old.teach("The Cab", UBER)
    old.teach("holidays", TAXI)
    old.teach("rides", TAXI)
    assert old.forget("Landlord")
    assert old.taught().aliases == {"cabs": UBER, "holiday": TAXI, "rides": TAXI}
    text = (old.path / "taught.toml").read_text()
    assert "# The driver insists on this word." in text
    assert "# not buses" in text


@pytest.mark.parametrize(
    "layout",
    [
        "",
        'aliases = { cabs = { tags = "a" }, bus = { tags = "b" } }',
        'aliases.cabs.tags = "a"\naliases.bus.tags = "b"',
        '[aliases]\ncabs.tags = "a"\ncab.tags = "c"\nbus.tags = "b"',
        '[aliases.cabs]\ntags = "a"\n[roles]\nAssets = "cash"\n[aliases.bus]\ntags = "b"',
    ],
)
def test_any_toml_layout_can_be_taught(store, layout):
    store.path.mkdir()
    (store.path / "taught.toml").write_text(f"version = 1\n{layout}")
    store.teach("cabs", TAXI)
    store.teach("rides", UBER)
    store.forget("bus")
    assert store.taught().aliases == {"cabs": TAXI, "rides": UBER}


@settings(max_examples=60)
@given(st.text().filter(alias_key), st.text().filter(str.strip))
def test_any_text_stays_text_in_toml(phrase, name):
    alias = Alias("payees", (name,))
    assert taught.parse(taught.with_alias("", phrase, alias)).aliases == {phrase: alias}
    for saved in questions.Saved(name), questions.Saved(name, phrase, date(2025, 3, 14)):
        assert questions.saved(questions.with_saved("", saved)) == [saved]


@pytest.mark.parametrize(
    ("phrase", "alias"),
    [("", TAXI), ("?!", TAXI), ("cabs", Alias("accounts", ())), ("cabs", Alias("links", ("a",)))],
)
def test_nonsense_is_not_taught(store, phrase, alias):
    with pytest.raises(StoreError, match="alias"):
        store.teach(phrase, alias)
    assert not store.path.exists()


def test_an_edit_by_hand_shows_at_once(old):
    assert old.taught() is old.taught()
    file = old.path / "taught.toml"
    file.write_text(file.read_text().replace("cabs", "vans"))
    assert old.taught().alias("van") == TAXI


def test_saved_questions_keep_order_and_comments(old):
    old.save("rent?")
    old.save("Rent")
    old.unsave("What did I spend last month")
    assert old.saved() == ["我的净资产是多少", "rent?"]
    assert "# for the yearly review" in (old.path / "saved.toml").read_text(encoding="utf-8")
    with pytest.raises(StoreError, match="500 characters"):
        old.save("x" * 501)


def test_history_is_newest_first_without_repeats_and_bounded(store, monkeypatch):
    monkeypatch.setattr(questions, "MAX_RECENT", 3)
    for question in ["one", "two", "three", "Two?", "four\n\ud83d"]:
        store.remember(question)
    assert store.history() == ["four ?", "Two?", "three"]
    store.clear_history()
    assert store.history() == []


def test_a_conversation_is_queued_once_with_its_latest_answer(store):
    store.doubts = replace(store.doubts, limit=2)
    flag(store, "cabs?", TODAY, [], DOUBTFUL)
    flag(store, "cabs?", TODAY, ["rent"], replace(DOUBTFUL, follows=True))
    flag(store, "Cabs", date(2026, 2, 1), [], replace(DOUBTFUL, text="a\u2028b"))
    assert [(item.history, item.text) for item in store.flagged()] == [
        ((), "a\u2028b"),
        (("rent",), DOUBTFUL.text),
    ]
    flag(store, "vans?", TODAY, [], DOUBTFUL)
    assert [item.question for item in store.flagged()] == ["cabs?", "vans?"]


@pytest.mark.parametrize("name", READS)
def test_windows_files_are_read_and_keep_their_line_ends(old, name):
    file, before = old.path / name, READS[name](old)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert READS[name](old) == before
    WRITES[name](old)
    assert READS[name](old) != before
    assert file.read_bytes().count(b"\n") == file.read_bytes().count(b"\r\n")


def test_a_linked_file_stays_linked_and_keeps_its_permissions(old, tmp_path):
    shared = (old.path / "taught.toml").rename(tmp_path / "shared.toml")
    shared.chmod(0o664)
    (old.path / "taught.toml").symlink_to(shared)
    old.teach("rides", UBER)
    assert "Uber" in shared.read_text()
    assert stat.S_IMODE(shared.stat().st_mode) == 0o664


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("taught.toml", b"version = 1\n<<<<<<< HEAD", "not valid TOML.*line 2"),
        ("taught.toml", b"version = 2\n[rules]", "version 2.*upgrade"),
        ("taught.toml", b"[aliases]", "version = 1"),
        ("taught.toml", b"version = 1\n[alias]", "“alias”"),
        ("taught.toml", b"version = 1\naliases = 3", "must be a table"),
        ("taught.toml", b'version = 1\naliases.cabs = "Expenses"', "“cabs” needs exactly one"),
        ("taught.toml", b"version = 1\naliases.cabs.tags = [1]", "one or more names"),
        ("taught.toml", b'version = 1\nroles.Assets = "piggy"', "role of Assets"),
        ("taught.toml", b"version = 1 # caf\xe9", "not UTF-8"),
        ("saved.toml", b"version = 1\nquestions = [1]", "list of texts"),
        ("saved.toml", b"version = true", "version = 1"),
        ("history.jsonl", b'{"version": 1}\n{"question": "cut of', "line 2 is not valid JSON"),
        ("history.jsonl", b'{"version": 1}\n[]', "line 2 is not a JSON object"),
        ("history.jsonl", b"\0" * 64, "line 1"),
        ("flagged.jsonl", b'{"version": 9}', "version 9"),
        ("flagged.jsonl", b'{"version": 1}\n\n{"id": 4}', "line 3 has no valid “id”"),
    ],
)
def test_a_damaged_file_is_named_and_never_overwritten(old, name, content, cause):
    (old.path / name).write_bytes(content)
    for use in READS[name], WRITES[name]:
        with pytest.raises(StoreError, match=f"{name}: .*{cause}"):
            use(old)
    assert (old.path / name).read_bytes() == content
    assert all(read(old) for other, read in READS.items() if other != name)


def test_a_store_that_cannot_be_written_says_what_to_do(store):
    store.path.write_text("a file where the folder should be")
    assert store.saved() == []
    with pytest.raises(StoreError, match=r"Cannot write .*BEANCOUNT_RAG_STATE"):
        store.save("rent?")


def test_a_writer_does_not_wait_for_ever(old, monkeypatch):
    monkeypatch.setattr(folder, "LOCK_SECONDS", 0.05)
    with FileLock(old.path / ".lock"):
        assert old.saved()
        with pytest.raises(StoreError, match="holds the lock"):
            old.save("rent?")


def test_two_processes_at_once_lose_nothing(store, ledger):
    code = """
store.save(sys.argv[2])
while len(store.saved()) < 2: pass
for number in range(60): store.remember(f"{sys.argv[2]} {number}")
"""
    writers = [python(code, ledger, name) for name in ("page", "cron")]
    try:
        assert [writer.wait(120) for writer in writers] == [0, 0]
    finally:
        for writer in writers:
            writer.kill()
    assert len(store.history()) == 120


def test_threads_lose_nothing(store):
    asked = [f"question {number}" for number in range(20)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(store.save, asked))
    assert sorted(store.saved()) == sorted(asked)


def test_a_kill_during_a_write_loses_nothing_and_blocks_nobody(old, ledger):
    before = old.saved()
    code = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9); store.save('cut short')"
    assert python(code, ledger).wait() == -signal.SIGKILL
    old.save("next")
    assert old.saved() == [*before, "next"]
    assert not list(old.path.glob("*.tmp"))


def test_the_store_loads_no_model(ledger):
    assert python("store.taught(); sys.exit('onnxruntime' in sys.modules)", ledger).wait() == 0


def test_names_that_the_ledger_lacks_are_pointed_out(old, books_from):
    books = books_from((VERSION_1 / "main.beancount").read_text(encoding="utf-8"))
    old.teach("meals", Alias("accounts", ("Expenses:Food",)))
    assert taught_warnings(old.taught(), books) == []
    stale = Taught({"a": UBER, "b": Alias("tags", ("rome",))}, {"Assets:Client": "cash"})
    [warning] = taught_warnings(stale, books)
    assert "the payee “Uber”, the tag “rome”, the account “Assets:Client”" in warning


def corrected(source, accounts, payees=(), phrase="cabs"):
    reading = Interpretation("", "total", None, accounts, payees, (), None, None, phrase)
    return replace(DOUBTFUL, reading=reading, route=Route(source, "postings"))


def test_a_correction_teaches_what_its_phrase_was_linked_to():
    assert lesson(corrected("accounts", TAXI.names)) == ("cabs", TAXI)
    assert lesson(corrected("payees", ["Expenses"], ["Uber"])) == ("cabs", UBER)
    assert lesson(corrected("accounts", ["Expenses:Transport"]), TAXI.names) == ("cabs", TAXI)


@pytest.mark.parametrize(
    "answer",
    [
        corrected("transactions", ["Expenses:Food"]),
        corrected("accounts", ["Expenses"]),
        corrected("accounts", TAXI.names, phrase=None),
    ],
)
def test_a_search_or_a_bare_root_teaches_nothing(answer):
    with pytest.raises(CorrectionError):
        lesson(answer)
