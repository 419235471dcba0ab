"""What a sync writes, and what readers see while it runs, fails or meets another."""

import random
import re
import subprocess
import sys
import threading
from decimal import Decimal
from pathlib import Path

import pytest
from bson import Decimal128, json_util
from ledgers import having, paid
from pymongo import MongoClient
from pymongo.errors import WriteError
from random_ledgers import random_transaction

from beancount_rag.errors import MirrorError
from beancount_rag.ledger import files
from beancount_rag.query.mirror.documents import FIELDS
from beancount_rag.query.mirror.mongo import MongoMirror
from beancount_rag.query.mirror.names import mirror_name
from router.query import Query

ROOT = Path(__file__).parents[2]
EVERYTHING = ROOT / "tests/fixtures/mirror-v1/main.beancount"
FOOD = Query((having("accounts", "Expenses:Food"),))


def lunches(*amounts):
    return "".join(paid("2024-03-05", "Expenses:Food", n, marks="#lunch") for n in amounts)


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    """One path for all, since making a mirror's collections takes a second."""
    return tmp_path_factory.mktemp("ledger") / "main.beancount"


@pytest.fixture
def load(ledger):
    def books(text, path=ledger):
        path.write_text(f'plugin "beancount.plugins.auto_accounts"\n{text}')
        return files.load(path).books

    return books


def view(mirror, collection):
    return mirror.place.database[f"{mirror.place.name}.{collection}"]


def food(mirror):
    """As a question sees it."""
    return sum(cell.number for cell in mirror.cells(FOOD))


def viewed_food(mirror):
    """As somebody in mongosh sees it."""
    rows = view(mirror, "postings").find({"account_id": "Expenses:Food"})
    return sum(row["number"].to_decimal() for row in rows)


def contents(collections):
    return {
        name: sorted(json_util.dumps({**row, "_id": None}, sort_keys=True) for row in rows)
        for name, rows in collections.items()
    }


def is_whole(mirror):
    seen = {name: view(mirror, name).find() for name in FIELDS}
    return contents(seen) == contents({name: mirror.documents.of(name) for name in FIELDS})


def written(mirror):
    return {name: counts for name, counts in mirror.synced.written.items() if any(counts)}


def test_every_collection_is_written_with_validators_and_indexes(load, mongo_uri):
    mirror = MongoMirror(load(EVERYTHING.read_text()), mongo_uri)
    assert is_whole(mirror)
    for name in FIELDS:
        assert view(mirror, name).find_one(), name
        assert len(mirror.place.rows(name).index_information()) > 2
    posting = view(mirror, "postings").find_one({"account_id": "Expenses:Food"}, {"_id": 0})
    assert posting["number"] == Decimal128("12.50")
    with pytest.raises(WriteError, match="validation"):
        mirror.place.rows("postings").insert_one(posting | {"number": 12.5, "_added": 1})


def test_the_manual_lists_every_field():
    page = (ROOT / "docs/reference/mongodb.md").read_text()
    for name, fields in FIELDS.items():
        listed = re.search(rf"^\| `{name}` \| (.*?) \|", page, re.MULTILINE)[1]
        assert listed.replace("*", "").split(", ") == list(fields)


def test_a_mirror_in_the_first_format_is_read_and_needs_no_rewriting(load, mongo_uri):
    books = load(EVERYTHING.read_text())
    place = MongoMirror(books, mongo_uri).place
    stored = EVERYTHING.with_name("mirror.json").read_text()
    stored = stored.replace("/books/main.beancount", books.options["filename"])
    for name, rows in json_util.loads(stored).items():
        place.database[f"{place.name}.{name}"].delete_many({})
        place.database[f"{place.name}.{name}"].insert_many(rows)
    mirror = MongoMirror(books, mongo_uri, thorough=True)
    assert (written(mirror), food(mirror)) == ({}, Decimal("12.50"))


def test_an_entry_put_before_all_others_writes_only_itself(load, mongo_uri):
    rest = lunches(*range(1, 200))
    MongoMirror(load(rest), mongo_uri)
    first = paid("2020-01-01", "Expenses:Books", "9 EUR", "Aardvark", marks="#gift")
    mirror = MongoMirror(load(first + rest), mongo_uri)
    one = dict.fromkeys(["accounts", "payees", "commodities", "transactions", "tags"], (1, 0))
    assert written(mirror) == one | {"postings": (2, 0)}
    marked = {"_added": mirror.synced.version.number}
    assert sum(mirror.place.rows(name).count_documents(marked) for name in FIELDS) == 7

    mirror = MongoMirror(load(first + rest.replace(" 77 ", " 77.50 ")), mongo_uri)
    assert written(mirror) == {"transactions": (1, 1), "postings": (2, 2), "tags": (1, 1)}
    assert is_whole(mirror)


def test_after_an_edit_only_the_months_that_changed_are_read_back(load, mongo_uri):
    def dated(day, amount):
        return f"{day} price EUR {amount} USD\n" + paid(day, "Expenses:Food", amount, marks="#a ^b")

    rest = lunches(*range(1, 100)) + "2024-03-05 price EUR 1 USD\n"
    old = MongoMirror(load(rest + dated("2024-02-29", 7) + dated("9999-12-31", 8)), mongo_uri)
    database = old.place.database
    database.command("profile", 2)
    mirror = MongoMirror(load(rest + dated("2024-04-01", 7) + dated("9999-12-31", 9)), mongo_uri)
    database.command("profile", 0)
    reads = database.system.profile.find({"ns": re.compile(rf"{old.place.name}\.rows\.")})
    assert sum(read.get("nreturned", 0) for read in reads) == 2 * 6
    assert is_whole(mirror)


def test_the_digests_of_another_version_are_not_trusted(load, mongo_uri):
    place = MongoMirror(load(lunches(1)), mongo_uri).place
    former = place.digests.find_one()
    MongoMirror(load(lunches(2)), mongo_uri)
    place.digests.replace_one({}, former)
    mirror = MongoMirror(load(lunches(1) + paid("2024-05-01", "Expenses:Food", 4)), mongo_uri)
    assert (food(mirror), is_whole(mirror)) == (5, True)


def test_an_unchanged_ledger_writes_nothing(load, mongo_uri):
    version = MongoMirror(load(lunches(1, 1, 2)), mongo_uri).synced.version
    for thorough in False, True:
        books = load("; a comment\n" + lunches(1, 1, 2))
        assert MongoMirror(books, mongo_uri, thorough=thorough).synced.version == version


def test_any_series_of_edits_leaves_the_ledger_and_little_else(load, mongo_uri):
    rng = random.Random(0)
    entries = [random_transaction(rng) for _ in range(10)]
    for _ in range(12):
        entries.pop(rng.randrange(len(entries)))
        entries.insert(rng.randrange(9), rng.choice([random_transaction(rng), *entries[:1]]))
        mirror = MongoMirror(load("\n".join(entries)), mongo_uri)
        assert is_whole(mirror)
        for name, (_, removed) in mirror.synced.written.items():
            stored = mirror.place.rows(name).count_documents({})
            assert stored == mirror.documents.counts[name] + removed


def test_readers_see_nothing_of_a_sync_until_it_is_whole(load, mongo_uri):
    old, seen = MongoMirror(load(lunches(1, 2)), mongo_uri), []

    def look(stage, done, total):
        if stage.startswith("Writing"):
            seen.append((food(old), is_whole(old)))

    new = MongoMirror(load(lunches(2, 40)), mongo_uri, look)
    assert seen == [(3, True)] * 6
    assert (food(old), food(new), viewed_food(new)) == (3, 42, 42)


def test_a_reader_whose_version_has_gone_does_not_answer_from_what_is_left(load, mongo_uri):
    oldest = MongoMirror(load(lunches(1, 2)), mongo_uri)
    for amount in 10, 20:
        MongoMirror(load(lunches(1, amount)), mongo_uri)
    assert food(oldest) == 3


KILLED = """
import os, signal, sys
from pathlib import Path
from beancount_rag.ledger.files import load
from beancount_rag.query.mirror.mongo import MongoMirror
def die(stage, done, total):
    if stage.startswith("Writing") and done == total:
        os.kill(os.getpid(), signal.SIGKILL)
MongoMirror(load(Path(sys.argv[1])).books, sys.argv[2], die)
"""


def test_a_killed_sync_leaves_the_old_mirror_whole(load, ledger, mongo_uri):
    old = MongoMirror(load(lunches(1, 2)), mongo_uri)
    load(lunches(2, 40))
    killed = subprocess.run([sys.executable, "-c", KILLED, ledger, mongo_uri], cwd=ROOT)
    assert killed.returncode == -9
    left_behind = {"number": Decimal128("40")}
    assert old.place.rows("postings").find_one(left_behind)
    assert (food(old), is_whole(old)) == (3, True)

    new = MongoMirror(load(lunches(1, 2, 500)), mongo_uri)
    assert (food(new), is_whole(new)) == (503, True)
    assert not new.place.rows("postings").find_one(left_behind)


@pytest.mark.parametrize("stage", ["Comparing", "Writing"])
@pytest.mark.parametrize("theirs", [(2, 40), (1, 7)])
def test_a_sync_that_is_overtaken_starts_again(load, mongo_uri, stage, theirs):
    MongoMirror(load(lunches(1, 2)), mongo_uri)
    other_books, others = load(lunches(*theirs)), []

    def overtake(now, done, total):
        if now.startswith(stage) and not others:
            others.append(MongoMirror(other_books, mongo_uri))
        elif others:
            assert viewed_food(others[0]) == food(others[0]) == sum(theirs)

    mine = MongoMirror(load(lunches(2, 40)), mongo_uri, overtake)
    assert (food(mine), food(others[0]), is_whole(mine)) == (42, sum(theirs), True)


def test_several_first_syncs_at_once_make_one_mirror(load, mongo_uri, tmp_path):
    books, mirrors = load(lunches(*range(1, 101)), tmp_path / "main.beancount"), []
    threads = [
        threading.Thread(target=lambda: mirrors.append(MongoMirror(books, mongo_uri)))
        for _ in range(3)
    ]
    for step in threading.Thread.start, threading.Thread.join:
        list(map(step, threads))
    assert [food(mirror) for mirror in mirrors] == [5050] * 3
    assert mirrors[0].place.rows("postings").count_documents({}) == 200


def test_ledgers_of_one_name_share_a_database_with_its_owner(load, mongo_uri, tmp_path):
    with MongoClient(mongo_uri) as client:
        client.beancount_rag.postings.insert_one({"mine": True})
        one = MongoMirror(load(lunches(1)), mongo_uri)
        other = MongoMirror(load(lunches(20), tmp_path / "main.beancount"), mongo_uri)
        assert (viewed_food(one), viewed_food(other)) == (1, 20)
        assert client.beancount_rag.postings.count_documents({"mine": True}) == 1


@pytest.mark.parametrize("taken", ["postings", "rows.postings", "sync"])
def test_a_collection_that_we_did_not_make_is_left_alone(load, mongo_uri, taken):
    books, database = load(lunches(1)), f"taken_{taken.replace('.', '_')}"
    name = f"{mirror_name(books)}.{taken}"
    with MongoClient(mongo_uri) as client:
        client[database][name].insert_one({"_id": "head"})
        with pytest.raises(MirrorError, match=f"{name} exists"):
            MongoMirror(books, f"{mongo_uri}/{database}")
        assert client[database].list_collection_names() == [name]
        assert list(client[database][name].find()) == [{"_id": "head"}]


def test_damage_is_mended(load, mongo_uri):
    books = load(lunches(1, 2))
    mirror = MongoMirror(books, mongo_uri)
    mirror.place.rows("postings").update_many({}, {"$set": {"number": Decimal128("9")}})
    assert food(mirror) == 18
    assert is_whole(MongoMirror(books, mongo_uri, thorough=True))

    mirror.place.rows("tags").drop()
    assert is_whole(MongoMirror(books, mongo_uri))


def test_rows_that_outlived_their_head_do_not_come_back(load, mongo_uri, tmp_path):
    path = tmp_path / "main.beancount"
    MongoMirror(load(lunches(1, 2), path), mongo_uri)
    mirror = MongoMirror(load(lunches(2, 40), path), mongo_uri)
    mirror.place.head.drop()
    assert (food(mirror), is_whole(mirror)) == (42, True)
    assert is_whole(MongoMirror(load(lunches(2, 500), path), mongo_uri))
