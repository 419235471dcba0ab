import shutil
from datetime import date
from pathlib import Path

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import save_file

from beancount_rag import Settings
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.place import Place
from beancount_rag.ask.link.route_wording import Wording
from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.assistant import build_snapshot
from beancount_rag.cli import main as cli
from beancount_rag.errors import ModelError, SettingsError
from beancount_rag.ledger import files
from beancount_rag.store import Store
from beancount_rag.store.conversation import conversation_id
from beancount_rag.store.readings import ConfirmedReading
from fava_ext.config import settings_from
from router.paths import Route
from training.routing import finetune
from training.routing.network import RouteNetwork

HOME = Path(__file__).parents[1] / "fixtures/home.beancount"
TODAY = date(2025, 10, 15)
AT_BOLT = "how much did I spend at Bolt?"


@pytest.fixture
def ledger(tmp_path):
    return Path(shutil.copy(HOME, tmp_path))


def snapshot_of(ledger, **settings):
    return build_snapshot(files.load(ledger).books, Settings(**settings))


def sources(snapshot, question, phrase):
    linker = Linker(snapshot, wording=Wording(question, {"postings": 1}))
    return linker.sources(phrase, Place("spending", "total"))


def best(snapshot, question, phrase):
    chances = sources(snapshot, question, phrase)
    return max(chances, key=chances.get)


def review(ledger, question, query):
    row = ConfirmedReading(conversation_id((), question), question, "", query, TODAY)
    Store(ledger).readings.put({row.id: row})


def run(ledger):
    options = ["--out", str(ledger.parent / "router"), "--today", str(TODAY)]
    return CliRunner().invoke(finetune.main, [str(ledger), *options])


def test_one_question_takes_different_routes_in_different_ledgers(books_from):
    entry = '2025-01-05 * "{}" "{}"\n  Expenses:{}  20 EUR\n  Assets:Bank\n'
    found = []
    for parts in [("Ann", "", "Zorbing"), ("Zorbing", "", "Rent"), ("Ann", "Zorbing", "Rent")]:
        snapshot = build_snapshot(books_from(entry.format(*parts)), Settings())
        found.append(best(snapshot, "how much did I spend on Zorbing?", "Zorbing"))
    assert found == ["accounts", "payees", "transactions"]


def test_routing_and_linking_embed_a_phrase_once(monkeypatch):
    snapshot, embedded = snapshot_of(HOME), []
    embed = snapshot.models.embed
    monkeypatch.setattr(
        snapshot.models, "embed", lambda *args: embedded.append(args[0]) or embed(*args)
    )
    question = "how much did I spend on groceries with the credit card?"
    Pipeline(snapshot).answer(Request(question, TODAY))
    texts = [text for batch in embedded for text in batch]
    assert len(texts) == len({*texts})
    assert any({"credit card", "groceries"} <= {*batch} for batch in embedded)


def test_a_reviewed_question_teaches_its_topic_and_nothing_else(ledger):
    review(ledger, "how much did I spend on the tent?", "spending | where Expenses:Shopping | sum")
    result = run(ledger)
    assert "0 of 1 before, 1 now" in result.output
    shipped, tuned = snapshot_of(ledger), snapshot_of(ledger, router=ledger.parent / "router")
    reworded = "what did the tent cost in 2025?"
    assert best(shipped, reworded, "tent") == "transactions"
    assert best(tuned, reworded, "tent") == "accounts"
    assert sources(tuned, AT_BOLT, "Bolt") == sources(shipped, AT_BOLT, "Bolt")
    assert best(snapshot_of(ledger), reworded, "tent") == "transactions"


def test_a_question_teaches_only_if_it_has_one_phrase():
    snapshot, route = snapshot_of(HOME), Route("payees", "postings")
    asked = ["what did I spend last month?", AT_BOLT, "did I spend more at Lidl than at Aldi?"]
    lessons = [finetune.lesson(question, route, snapshot, TODAY) for question in asked]
    assert [lesson is not None for lesson in lessons] == [False, True, False]


def test_without_reviews_nothing_is_written(ledger):
    result = run(ledger)
    assert result.exit_code == 1
    assert "no reviewed question" in result.output
    assert not (ledger.parent / "router").exists()


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.write_bytes(b"half a file"), "header"),
        (lambda path: save_file({"x": torch.ones(1)}, path), "not a version 2 router"),
        (lambda path: save_file({"x": torch.ones(1)}, path, {"version": "2"}), "its features"),
        (lambda path: RouteNetwork(["a"], ["b"]).model().save(path), "another release"),
    ],
)
def test_a_folder_without_a_usable_router_is_explained(tmp_path, write, cause):
    write(tmp_path / "router.safetensors")
    with pytest.raises(ModelError, match=f"Cannot use the router .*{cause}.*Fine-tune it again"):
        snapshot_of(HOME, router=tmp_path)


def test_the_flag_and_the_extension_name_the_folder(tmp_path):
    result = CliRunner().invoke(cli, ["ask", str(HOME), AT_BOLT, "--router", str(tmp_path)])
    assert result.exit_code == 2
    assert "Cannot use the router" in result.output
    assert settings_from("{'router': 'mine'}", tmp_path).router == tmp_path / "mine"
    with pytest.raises(SettingsError, match="router must be the path"):
        Settings(router=5)
