"""What `scripts/check-wheel` runs in each install of the wheel, away from the checkout."""

import importlib
import json
import pkgutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from beancount_rag.cli import main

TESTS, PACKAGES = Path(__file__).parent, Path(sysconfig.get_path("purelib"))
NEED_TORCH = {"beancount_rag.ask.tell.prose.generator", "beancount_rag.models.torch_layers"}
QUESTION = "how much did I spend on groceries in 2025?"
TODAY = "--today", "2025-10-15", "--json"


def check_contents():
    assert not any(map(find_spec, ("torch", "transformers"))), "a plain install has torch"
    sizes = (file.stat().st_size for file in PACKAGES.rglob("*") if file.suffix != ".pyc")
    megabytes = sum(sizes) / 1e6
    print(f"{megabytes:.0f} MB without bytecode")
    assert megabytes < 600, "with its bytecode, a plain install must stay under 700 MB"


def check_imports():
    """A dependency that is not declared, or is too old to have a name, fails here."""
    for package in map(importlib.import_module, ("beancount_rag", "fava_ext", "router")):
        assert Path(package.__file__).is_relative_to(PACKAGES), package.__file__
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if module.name not in NEED_TORCH:
                importlib.import_module(module.name)


def check_answers(folder):
    sys.path.append(str(TESTS / "unbreakable"))
    from in_fava import HEAD, AskPage

    ledger = Path(folder, "main.beancount")
    ledger.write_bytes((TESTS / "fixtures/home.beancount").read_bytes() + HEAD.encode())
    command = [Path(sys.executable).with_name("beancount-rag"), "ask", ledger, QUESTION, *TODAY]
    answer = json.loads(subprocess.check_output(command))
    print(answer["text"])
    assert (answer["status"], answer["amounts"]) == ("answered", {"EUR": "115.25"})

    def run(name, *rest):
        arguments = [*name.split(), *map(str, (ledger, *rest)), *TODAY]
        ran = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert ran.stdout, ran.output
        return json.loads(ran.stdout)

    assert "findings" in run("audit")
    assert "12.40" in run("propose", "paid Lidl 12.40 yesterday")["entry"]
    assert run("report review")["sections"]
    statement = Path(folder, "statement.csv")
    statement.write_text("Date,Description,Amount\n2025-10-14,Café Zoé,-3.21\n", "cp1252")
    reconciled = run("reconcile", "--account", "Assets:Bank:Checking", "--statement", statement)
    assert [row["text"] for row in reconciled["missing"]] == ["Café Zoé"]
    opened = run("ask", "what was the last Lidl payment for?", "--generate")
    assert 'pip install "beancount-rag[generator]"' in opened["warnings"][0]
    assert AskPage(ledger).get("ask", q=QUESTION)["data"]["figure"] == "115.25 EUR"


if __name__ == "__main__":
    check_contents()
    check_imports()
    with TemporaryDirectory() as scratch:
        check_answers(scratch)
