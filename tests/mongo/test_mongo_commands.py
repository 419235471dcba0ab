"""The commands on MongoDB, and what they say when it cannot be used."""

import json
import os
import shutil
import signal
import time
import traceback
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from ledgers import having, paid
from mongo_server import free_port, mongod
from pymongo import MongoClient

from beancount_rag import MirrorError, Settings
from beancount_rag.cli import main
from beancount_rag.cli.options import mongo_option, settings_options
from beancount_rag.query.mirror import fallback
from beancount_rag.query.mirror.server import server_at
from router.query import Query

GROCERIES = "How much did I spend on groceries in 2025?"
SECRET = "hunter2"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("ledger")


@pytest.fixture
def ledger(folder):
    return Path(shutil.copy(Path(__file__).parents[1] / "fixtures/store-v1/main.beancount", folder))


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """A server that wants a login, with a user who may write one database."""
    with mongod(tmp_path_factory.mktemp("mongod")) as server:
        with MongoClient(server.uri) as client:
            roles = [{"role": "readWrite", "db": "books"}]
            client.admin.command(
                "createUser", "me", pwd=f"{SECRET}@/", roles=roles, writeConcern={"j": True}
            )
        server.stop()
        server.options = ["--auth"]
        server.start()
        yield server


def login(server, password=f"{SECRET}%40%2F", database="books"):
    return f"mongodb://me:{password}@127.0.0.1:{server.port}/{database}?authSource=admin"


def run(*arguments, command=main):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def printed(result):
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def refusal(result):
    assert (result.exit_code, result.stdout) == (2, "")
    assert SECRET not in result.stderr
    return result.stderr


def added(ledger, uri):
    report = printed(run("mirror", ledger, "--mongo-uri", uri, "--json"))
    return sum(counts["added"] for counts in report["collections"].values())


def append(ledger):
    entry = paid("2025-07-01", "Expenses:Food:Groceries", 100, source="Expenses:Food:Groceries")
    ledger.write_text(f"{ledger.read_text()}\n{entry}")


def test_mirror_tells_what_it_wrote(ledger, mongo_uri, monkeypatch):
    assert "--mongo-uri" in refusal(run("mirror", ledger))
    monkeypatch.setenv("BEANCOUNT_RAG_MONGO_URI", mongo_uri)
    assert run("mirror", ledger).stdout.startswith("Synced: database beancount_rag at 127.0.0.1")
    assert run("mirror", ledger).stdout.startswith("Already up to date")
    append(ledger)
    assert added(ledger, mongo_uri) == 4  # the transaction, two postings and the payee


def test_ask_answers_from_mongodb_as_from_the_embedded_store(ledger, mongo_uri):
    def ask(*options):
        answer = printed(run("ask", ledger, GROCERIES, "--json", "--today", "2026-01-15", *options))
        return answer | {"ms": 0}

    answer = ask("--mongo-uri", mongo_uri)
    assert answer == ask()
    assert answer["amounts"] == {"USD": "73.50"}
    assert {"account_id": {"$in": ["Expenses:Food:Groceries"]}} in answer["mql"][0]["$match"][
        "$and"
    ]

    with MongoClient(mongo_uri) as client:
        rows = answer["mql_collection"].replace(".", ".rows.")
        client.beancount_rag[rows].update_many({}, {"$mul": {"number": 2}})
    damaged = ask("--mongo-uri", mongo_uri)
    assert damaged["status"] == "flagged"
    assert "disagree" in damaged["notes"][0]
    assert added(ledger, mongo_uri)
    assert ask("--mongo-uri", mongo_uri) == answer


def test_a_command_that_writes_the_ledger_leaves_the_mirror_in_step(ledger, mongo_uri):
    @click.command()
    @click.argument("ledger")
    @mongo_option
    def write(ledger):
        append(Path(ledger))
        raise SystemExit(1)

    assert run(ledger, "--mongo-uri", mongo_uri, command=write).exit_code == 1
    assert added(ledger, mongo_uri) == 0


def test_a_command_with_settings_gets_the_uri_among_them(ledger, mongo_uri):
    @click.command()
    @click.argument("ledger")
    @settings_options
    @mongo_option
    def tell(ledger, **tuning):
        click.echo(Settings(**tuning).mongo_uri)

    assert run(ledger, "--mongo-uri", mongo_uri, command=tell).stdout == f"{mongo_uri}\n"


def test_every_command_takes_the_uri():
    def leaves(command):
        inner = getattr(command, "commands", {}).values()
        return [leaf for one in inner for leaf in leaves(one)] or [command]

    for command in leaves(main):
        assert any("--mongo-uri" in option.opts for option in command.params), command.name


def test_an_unreachable_server_is_named_within_seconds(ledger):
    address, began = f"127.0.0.1:{free_port()}", time.monotonic()
    message = refusal(run("ask", ledger, "rent", "--mongo-uri", f"mongodb://me:{SECRET}@{address}"))
    assert f"Cannot reach MongoDB at {address}" in message
    assert "refused" in message
    assert time.monotonic() - began < 10


def test_a_login_that_may_write_one_database_is_enough(ledger, locked):
    report = printed(run("mirror", ledger, "--mongo-uri", login(locked), "--json"))
    assert report["database"] == "books"
    assert SECRET not in run("mirror", ledger, "--mongo-uri", login(locked)).output


def test_a_refused_login_is_explained(ledger, locked):
    for uri, cause in [
        (login(locked, SECRET), "refused the login"),
        (login(locked, database="other"), "readWrite role on other"),
        (locked.uri, "readWrite role on beancount_rag"),
    ]:
        assert cause in refusal(run("mirror", ledger, "--mongo-uri", uri))


@pytest.mark.parametrize(
    "uri",
    [
        "me:{secret}@{address}",
        "mongo://me:{secret}@{address}",
        "mongodb://127.0.0.1:{secret}",
        "mongodb://me:a@{secret}@{address}",
        "mongodb://me:%zz{secret}@{address}",
        "mongodb://{address}/{secret}@{address}",
        "mongodb://{address}?{secret}@{address}",
        "mongodb://{address}/?pasword={secret}",
        "mongodb://{address}/?w={secret}&journal={secret}",
        "mongodb://{address}/?tlsCAFile=missing&tlsCertificateKeyFilePassword={secret}",
    ],
)
def test_a_faulty_uri_is_never_repeated(ledger, uri, recwarn):
    uri = uri.format(secret=SECRET, address=f"127.0.0.1:{free_port()}")
    assert "URI cannot be used" in refusal(run("mirror", ledger, "--mongo-uri", uri))
    with pytest.raises(MirrorError) as caught:
        server_at(uri)
    told = [*traceback.format_exception(caught.value), *map(str, recwarn.list)]
    assert SECRET not in "".join([*told, repr(Settings(mongo_uri=uri))])


def test_a_uri_in_the_wrong_place_is_not_repeated(ledger, mongo_uri):
    uri = f"mongodb://me:{SECRET}@127.0.0.1:{free_port()}"
    assert "extra argument" in refusal(run("mirror", ledger, uri))
    assert "Cannot read the ledger" in refusal(run("mirror", uri, "--mongo-uri", mongo_uri))
    for name in main.commands:
        assert SECRET not in run(name, "missing.beancount", uri).output


@pytest.mark.parametrize("fate", ["killed", "frozen"])
def test_the_fallback_outlasts_a_server_and_returns_to_it(books_from, locked, monkeypatch, fate):
    monkeypatch.setattr(fallback, "RETRY_SECONDS", 0)
    books = books_from(paid("2024-01-05", "Expenses:Food", 12))
    mirror = fallback.FallbackMirror(books, f"{login(locked)}&serverSelectionTimeoutMS=1000")
    query = Query((having("accounts", "Expenses:Food"),))
    cells = mirror.cells(query)
    assert (cells[0].number, mirror.warning) == (12, None)

    locked.process.send_signal(signal.SIGKILL if fate == "killed" else signal.SIGSTOP)
    os.waitid(os.P_PID, locked.process.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
    with monkeypatch.context() as patched:
        patched.setattr(fallback.MongoMirror, "cells", lambda *_: pytest.fail("it would wait long"))
        assert mirror.cells(query) == cells
    assert mirror.warning.startswith("Cannot reach MongoDB")
    assert SECRET not in mirror.warning

    locked.stop()
    locked.start()
    deadline = time.monotonic() + 60
    while mirror.warning and time.monotonic() < deadline:
        assert mirror.cells(query) == cells
        time.sleep(0.1)
    assert (mirror.cells(query), mirror.warning) == (cells, None)
