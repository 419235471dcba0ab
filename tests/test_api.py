import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

import beancount_rag
from beancount_rag.store import Store

ROOT = Path(__file__).parent.parent
TODAY = date(2026, 1, 15)
GROCERIES = "How much did I spend on groceries in 2025?"


def usd(number):
    return {"USD": Decimal(number)}


@pytest.fixture
def ledger(tmp_path, monkeypatch):
    monkeypatch.delenv("BEANCOUNT_RAG_STATE")
    return Path(shutil.copy(ROOT / "tests/fixtures/store-v1/main.beancount", tmp_path))


@pytest.fixture
def assistant(ledger):
    return beancount_rag.Assistant(ledger)


def test_importing_the_package_loads_no_model():
    code = (
        "from beancount_rag import Answer, Period, Settings, StoreError, __version__;"
        "import sys; sys.exit('onnxruntime' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_every_public_name_exists_and_is_documented():
    page = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")
    for name in [*beancount_rag.__all__, "__version__"]:
        assert getattr(beancount_rag, name)
        assert f"`{name}" in page
    assert not hasattr(beancount_rag, "Pipeline")


def test_the_documented_example_runs(ledger, monkeypatch, capsys):
    page = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(ledger.parent)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "73.50" in capsys.readouterr().out


def test_a_question_is_answered_with_its_entries(assistant, ledger):
    answer = assistant.ask(GROCERIES, today=datetime(2026, 1, 15, 9, 30))
    assert (answer.status, answer.amounts, answer.warnings) == ("answered", usd("73.50"), [])
    places = {(citation.filename, citation.lineno) for citation in answer.entries}
    assert places == {(str(ledger), 22), (str(ledger), 26)}


def test_asking_writes_nothing_even_when_in_doubt(assistant, ledger, monkeypatch):
    from beancount_rag.ask import verdicts

    judge = verdicts.judge
    monkeypatch.setattr(
        verdicts, "judge", lambda *a, **k: [replace(v, is_use=2) for v in judge(*a, **k)]
    )
    assert assistant.ask(GROCERIES, today=TODAY).status == "flagged"
    assert list(ledger.parent.iterdir()) == [ledger]


def test_a_changed_ledger_is_read_again(assistant, ledger):
    with ledger.open("a") as stream:
        stream.write('2025-07-01 * "Shop"\n  Expenses:Food:Groceries 1 USD\n  Assets:Clients\n')
    assert assistant.ask(GROCERIES, today=TODAY).amounts == usd("74.50")


def test_threads_get_their_own_answers(assistant):
    asked = [GROCERIES, GROCERIES.replace("2025", "2024")] * 3
    with ThreadPoolExecutor(3) as pool:
        amounts = list(pool.map(lambda text: assistant.ask(text, today=TODAY).amounts, asked))
    assert amounts == [usd("73.50"), usd("40.25")] * 3


def test_a_correction_changes_account_and_period(assistant):
    def ask(**changes):
        correction = beancount_rag.Correction(**changes)
        return assistant.ask(GROCERIES, today=TODAY, correction=correction).amounts

    assert ask(accounts=["Expenses:Home"]) == usd("900.00")
    assert ask(period=beancount_rag.Period(last=date(2024, 12, 31))) == usd("40.25")
    with pytest.raises(beancount_rag.CorrectionError, match="no reading number 999"):
        ask(choice=999)


def test_a_correction_carries_into_a_follow_up(assistant):
    earlier = "How much did I spend on groceries in 2024?"
    home = beancount_rag.Correction(accounts=["Expenses:Home"])
    answer = assistant.ask("and in 2025?", today=TODAY, history=[(earlier, home)])
    assert (answer.amounts, answer.follows) == (usd("900.00"), True)
    assert not assistant.ask(GROCERIES, today=TODAY, history=[(earlier, home)]).follows


def test_a_readings_key_holds_on_another_day(assistant):
    question = "How much did I spend on groceries last year?"
    key = assistant.ask(question, today=TODAY).reading_keys[0]
    then = assistant.ask(question, today=date(2025, 3, 1), correction=beancount_rag.Correction(key))
    assert (then.amounts, list(then.warnings)) == (usd("40.25"), [])


@pytest.mark.parametrize(
    ("meaning", "expected"),
    [
        ({"accounts": ["Expenses:Home"]}, "900.00"),
        ({"payees": ["Corner Market"]}, "61.10"),
        ({"tags": ["#trip-lisbon"]}, "23.00"),
    ],
)
def test_what_is_taught_outlives_the_assistant(assistant, ledger, meaning, expected):
    assistant.teach("gadgets", **meaning)
    question = "How much did I spend on gadgets in 2025?"
    answer = beancount_rag.Assistant(ledger).ask(question, today=TODAY)
    assert (answer.status, answer.amounts) == ("answered", usd(expected))


def test_a_declared_role_is_used(assistant, ledger):
    question = "What are my investments worth?"
    assert assistant.ask(question, today=TODAY).amounts != usd("1963.25")
    Store(ledger).path.mkdir()
    roles = 'version = 1\nroles."Assets:Bank" = "investments"'
    (Store(ledger).path / "taught.toml").write_text(roles)
    assert assistant.ask(question, today=TODAY).amounts == usd("1963.25")


def test_only_the_ledgers_own_names_can_be_taught(assistant, ledger):
    with pytest.raises(beancount_rag.CorrectionError, match="the account “Expenses:Yacht”"):
        assistant.teach("boats", accounts=["Expenses:Yacht"])
    with pytest.raises(beancount_rag.CorrectionError, match="one of the three"):
        assistant.teach("boats")
    with pytest.raises(TypeError, match="not one string"):
        assistant.teach("boats", accounts="Expenses:Home")
    assert not Store(ledger).path.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("version = ", "not valid TOML"),
        ('version = 1\nroles."Assets:Gone" = "cash"', "Assets:Gone"),
    ],
)
def test_a_fault_in_the_store_is_only_a_warning(assistant, ledger, content, cause):
    Store(ledger).path.mkdir()
    (Store(ledger).path / "taught.toml").write_text(content)
    answer = assistant.ask(GROCERIES, today=TODAY)
    [warning] = answer.warnings
    assert answer.amounts == usd("73.50")
    assert re.search(f"taught.toml.*{cause}", warning)


def test_a_missing_ledger_is_a_ledger_error(tmp_path):
    with pytest.raises(beancount_rag.LedgerError, match="No such file"):
        beancount_rag.Assistant(tmp_path / "none.beancount")


def test_numpy_leaves_the_cores_to_the_encoder():
    script = (
        "from beancount_rag.models.loading import shared_models; import threadpoolctl as t;"
        "shared_models(None);"
        "print({p['num_threads'] for p in t.threadpool_info() if p['user_api'] == 'blas'})"
    )
    env = os.environ | {"OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True) == "{1}\n"
