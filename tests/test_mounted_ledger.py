"""A ledger that is bind-mounted as a single file, as in `docker run -v main.beancount:...`."""

import os
import subprocess
import sys

import pytest
from isolation import unshared

TEXT = "2024-01-01 open Assets:Cash\n; first\n"
PRELUDE = """
import os, sys
from pathlib import Path
from beancount_rag.ledger import atomic, files
from beancount_rag.ledger.source import LineEdit, SourceFile
from beancount_rag.ledger.writing import undo, write
ledger = Path(sys.argv[1])
change = SourceFile(ledger).change([LineEdit(2, 0, ["; second" * 20])])
"""
CHANGED = TEXT.replace("; first", "; second" * 20 + "\n; first")


@pytest.fixture
def host(tmp_path):
    (tmp_path / "host.beancount").write_text(TEXT)
    return tmp_path / "host.beancount"


@pytest.fixture(params=["rw", "ro"], ids=["writable folder", "read-only folder"])
def mounted(request, host, tmp_path):
    ledger = tmp_path / "my books/main.beancount"
    ledger.parent.mkdir()
    ledger.touch()

    def run(code):
        mount = f'mount --bind -o {request.param} "$1" "$1" && mount --bind "$2" "$3"'
        shell = ["sh", "-c", f'{mount} && exec "$4" -B -c "$5" "$3"', "sh"]
        command = [*unshared("mount"), *shell, ledger.parent, host, ledger, sys.executable]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        ran = subprocess.run([*command, PRELUDE + code], env=environment, capture_output=True)
        return ran.stdout.decode() + ran.stderr.decode()

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_it_is_written_and_undone(mounted, host, tmp_path, encoding):
    host.write_text(TEXT, encoding)
    shown = f"print(ledger.read_text({encoding!r}), end='')"
    assert mounted(f"write(ledger, [change]); {shown}; undo(ledger, [change])") == CHANGED
    assert host.read_text(encoding) == TEXT
    assert [file.name for file in (tmp_path / "my books").iterdir()] == ["main.beancount"]


def test_a_full_disk_leaves_it_as_it_was(mounted, host):
    code = """
import resource
room = ledger.stat().st_size + 5
copy = atomic.replace_file
def copy_and_fill(file, content):
    copy(file, content)
    if file.name.endswith("new"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
atomic.replace_file = copy_and_fill
write(ledger, [change])
"""
    assert "WriteError: Cannot write" in mounted(code)
    assert host.read_text() == TEXT


KILLED = """
fsync, left = os.fsync, {}
def sync_and_die(descriptor):
    global left
    fsync(descriptor)
    left -= os.path.samestat(os.fstat(descriptor), ledger.stat())
    if not left:
        os._exit(1)
os.fsync = sync_and_die
write(ledger, [change])
undo(ledger, [change])
"""


@pytest.mark.parametrize(("syncs", "text"), [(1, TEXT), (2, CHANGED), (5, TEXT)])
def test_a_kill_between_steps_leaves_it_whole(mounted, host, syncs, text):
    assert mounted(KILLED.format(syncs)) == ""
    assert host.read_text().rstrip() == text.rstrip()
    assert mounted("print(files.load(ledger).books.accounts)") == "['Assets:Cash']\n"


def test_a_torn_write_is_noticed_and_the_former_content_is_kept(mounted, host):
    mounted(KILLED.format(1))
    host.write_text(CHANGED[:32] + TEXT[32:])
    message = mounted("files.load(ledger)").splitlines()[-1]
    assert "was interrupted" in message
    copy = message.partition("damaged it. ")[2].partition(" holds")[0]
    assert mounted(f"print(Path({copy!r}).read_text(), end='')") == TEXT
