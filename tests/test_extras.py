"""A plain install needs no extra, and using one that is missing names the command to install it."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
HOME = ROOT / "tests/fixtures/home.beancount"
OPTIONAL = {"torch", "transformers", "sentence_transformers", "peft", "gymnasium", "onnx"}
#: Python takes a module that is None here for one that is not installed.
WITHOUT_EXTRAS = f"import sys; sys.modules.update(dict.fromkeys({OPTIONAL}))\n"
EVERY_JOB = """
import json, sys
from pathlib import Path
from beancount import loader
from beancount.parser import parser
from click.testing import CliRunner
from unbreakable.in_fava import HEAD, AskPage
from beancount_rag.cli import main
from beancount_rag.hooks import PredictPostings
from beancount_rag.index import vector_cache

vector_cache.MANY_TEXTS = 10  # so that a first indexing is among them
ledger = Path(sys.argv[2], "main.beancount")
ledger.write_text(Path(sys.argv[1]).read_text() + HEAD)

def run(command, *rest):
    arguments = [command, str(ledger), *rest, "--json", "--today", "2025-10-15"]
    return json.loads(CliRunner().invoke(main, arguments).stdout)

half, _, _ = parser.parse_string('2025-10-14 * "Lidl" ""\\n  Assets:Bank:Checking  -9 EUR')
imported = PredictPostings().hook([("x.csv", half, "", None)], loader.load_file(ledger)[0])
print(json.dumps({
    "figure": run("ask", "how much did I spend on groceries this year?")["amounts"],
    "sentences": run("ask", "what was the last Lidl payment for?")["prose"],
    "audit": run("audit"),
    "draft": run("propose", "paid Lidl 12.40 yesterday")["entry"],
    "booked": [posting.account for posting in imported[0][1][0].postings],
    "page": AskPage(ledger).get("ask", q="how much did I spend on groceries in 2025?")["data"],
    "modules": [*sys.modules],
}))
"""


def python(script, *arguments):
    path = f"import sys; sys.path.append({str(ROOT / 'tests')!r})\n"
    command = [sys.executable, "-c", path + script, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_no_job_imports_an_extra(tmp_path):
    ran = python(EVERY_JOB, HOME, tmp_path)
    assert ran.returncode == 0, ran.stderr
    done = json.loads(ran.stdout)
    assert (done["figure"], done["page"]["figure"]) == ({"EUR": "115.25"}, "115.25 EUR")
    assert "Lidl" in done["sentences"][0]["text"]
    assert "findings" in done["audit"]
    assert "12.40" in done["draft"]
    assert any("Groceries" in account for account in done["booked"])
    assert "onnxruntime" in done["modules"]
    assert not (OPTIONAL | {"pyarrow"}) & {*done["modules"]}


def test_no_extra_is_a_plain_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    plain = {re.split(r"[<>=\[]", line)[0].replace("-", "_") for line in project["dependencies"]}
    assert plain & {*OPTIONAL, "onnxruntime"} == {"onnxruntime"}


def test_without_their_extras_the_gpu_and_the_generator_name_them_and_answer(tmp_path, monkeypatch):
    monkeypatch.setenv("BEANCOUNT_RAG_CACHE", str(tmp_path))
    script = (
        "from beancount_rag.index import vector_cache; vector_cache.MANY_TEXTS = 1\n"
        "from beancount_rag.cli import main; main()"
    )
    asked = "ask", HOME, "what was the last Lidl payment for?", "--today", "2025-10-15", "--json"
    ran = python(WITHOUT_EXTRAS + script, *asked, "--gpu", "--generate")
    assert ran.stderr.count('pip install "beancount-rag[gpu]"') == 1
    answer = json.loads(ran.stdout)
    assert (answer["status"], answer["prose"]) == ("answered", [])
    assert 'pip install "beancount-rag[generator]"' in answer["warnings"][0]


def test_without_its_extra_training_names_it():
    ran = python(WITHOUT_EXTRAS + "import runpy; runpy.run_module('training', run_name='__main__')")
    assert ran.returncode == 1
    assert ran.stderr.startswith('Training needs an extra: pip install "beancount-rag[training]".')
