"""Changing a ledger's files."""

import signal
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beancount_rag.errors import StaleError, WriteError
from beancount_rag.ledger.source import LineEdit, SourceFile
from beancount_rag.ledger.writing import undo, write

TEXT = """\
2024-01-01 open Assets:Cash
2024-01-01 open Expenses:Food

2024-01-05 * "Café Ré" "Lunch"  ; très bon
  Expenses:Food  10.00 EUR
  Assets:Cash
"""
ENTRY = ['2024-02-01 * "Crêperie" ""', "  Expenses:Food  1.00 EUR", "  Assets:Cash"]
APPEND = """
import sys
from pathlib import Path
from beancount_rag.errors import StaleError
from beancount_rag.ledger.source import LineEdit, SourceFile
from beancount_rag.ledger.writing import write

ledger, name, count = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
done = 0
while done < count:
    source = SourceFile(ledger)
    try:
        write(ledger, [source.change([LineEdit(len(source.lines) + 1, 0, [f"; {name} {done}"])])])
    except StaleError:
        continue
    done += 1
    print(done, flush=True)
"""


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "main.beancount").write_text(TEXT)
    return tmp_path / "main.beancount"


def appending(file, lines):
    source = SourceFile(file)
    return source.change([LineEdit(len(source.lines) + 1, 0, lines)])


def appender(ledger, name, count):
    command = [sys.executable, "-c", APPEND, str(ledger), name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_file_keeps_its_encoding_and_line_ends_and_undo_restores_it(ledger, codec, end):
    original = TEXT.replace("\n", end).encode(codec)
    ledger.write_bytes(original)
    source = SourceFile(ledger)
    renamed = LineEdit(4, 1, [source.lines[3].replace("Lunch", "Déjeuner")])
    change = source.change([LineEdit(7, 0, ENTRY), renamed])
    write(ledger, [change])
    wanted = TEXT.replace("Lunch", "Déjeuner") + "\n".join([*ENTRY, ""])
    assert ledger.read_bytes() == wanted.replace("\n", end).encode(codec)
    undo(ledger, [change])
    assert ledger.read_bytes() == original


@given(
    lines=st.lists(st.binary(max_size=5).map(lambda b: b.replace(b"\n", b"")), max_size=6),
    data=st.data(),
)
def test_any_edit_leaves_the_other_lines_and_can_be_reversed(tmp_path, lines, data):
    file, lines = tmp_path / "any.beancount", [b"x" + line for line in lines]
    file.write_bytes(b"\n".join(lines))
    first = data.draw(st.integers(0, len(lines)))
    count = data.draw(st.integers(0, len(lines) - first))
    new = data.draw(st.lists(st.just("new"), max_size=3))
    change = SourceFile(file).change([LineEdit(first + 1, count, new)])
    edited = change.applied(file.read_bytes())
    wanted = [*lines[:first], *map(str.encode, new), *lines[first + count :]]
    assert [ln.rstrip(b"\r") for ln in edited.split(b"\n") if ln] == [
        ln.rstrip(b"\r") for ln in wanted
    ]
    assert change.reversed().applied(edited) == file.read_bytes()


@pytest.mark.parametrize(("codec", "word"), [("gbk", "全家便利店"), ("cp932", "ローソン")])
def test_new_text_is_written_in_the_encoding_that_the_file_was_read_in(tmp_path, codec, word):
    (file := tmp_path / "main.beancount").write_text(f"; {word}\n", codec)
    change = SourceFile(file).change([LineEdit(2, 0, [f"; {word[:2]}"])])
    assert change.applied(file.read_bytes()) == f"; {word}\n; {word[:2]}\n".encode(codec)


def test_a_letter_that_the_encoding_lacks_is_refused(ledger):
    ledger.write_bytes(TEXT.encode("cp1252"))
    with pytest.raises(WriteError, match="save it as UTF-8"):
        appending(ledger, ["; 午饭"])


def test_a_file_that_changed_is_neither_written_nor_undone(ledger):
    first, second = appending(ledger, ENTRY), appending(ledger, ["; late"])
    write(ledger, [first])
    with pytest.raises(StaleError, match="changed meanwhile"):
        write(ledger, [second])
    ledger.write_text(edited := ledger.read_text() + "; by hand\n")
    with pytest.raises(StaleError):
        undo(ledger, [first])
    assert ledger.read_text() == edited


def test_an_editor_that_saves_during_the_check_wins(ledger):
    with pytest.raises(StaleError):
        write(ledger, [appending(ledger, ENTRY)], lambda: ledger.write_text(TEXT + "; mine\n"))
    assert ledger.read_text() == TEXT + "; mine\n"


def test_an_error_added_in_another_file_is_refused_and_an_old_one_is_no_obstacle(ledger):
    main = ledger.with_name("all.beancount")
    main.write_text('include "main.*"\n2024-03-01 balance Assets:Cash -10.00 EUR\n')
    with pytest.raises(WriteError, match=r"add an error on 2024-03-01.*Balance failed"):
        write(main, [appending(ledger, ENTRY)])
    assert ledger.read_text() == TEXT
    main.write_text(main.read_text().replace("-10.00", "-99.00") + "nonsense\n")
    write(main, [appending(ledger, ENTRY)])
    assert "Crêperie" in ledger.read_text()


def test_only_the_ledgers_own_writable_files_are_written(ledger):
    other = ledger.with_name("notes.txt")
    other.write_text("mine\n")
    with pytest.raises(WriteError, match="not a file of this ledger"):
        write(ledger, [appending(other, ["x"])])
    ledger.chmod(0o444)
    with pytest.raises(WriteError, match="read-only"):
        write(ledger, [appending(ledger, ENTRY)])


def test_a_linked_file_stays_linked_and_keeps_its_mode(ledger, tmp_path):
    link = tmp_path / "link.beancount"
    link.symlink_to(ledger)
    ledger.chmod(0o640)
    write(link, [appending(link, ENTRY)])
    assert link.is_symlink()
    assert "Crêperie" in ledger.read_text()
    assert ledger.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [link, ledger]


def test_two_writers_at_once_lose_nothing(ledger):
    for writer in [appender(ledger, name, 15) for name in "ab"]:
        writer.communicate(timeout=120)
        assert writer.returncode == 0
    added = ledger.read_text().removeprefix(TEXT).splitlines()
    assert sorted(added) == sorted(f"; {name} {n}" for name in "ab" for n in range(15))


@pytest.mark.parametrize("call", ["os.fsync", "os.replace"])
def test_a_kill_in_the_middle_of_a_write_leaves_the_ledger_whole(ledger, tmp_path, call):
    dying = f"import os\n{call} = lambda *_: os.kill(os.getpid(), 9)\n{APPEND}"
    killed = subprocess.run([sys.executable, "-c", dying, str(ledger), "a", "1"], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert ledger.read_text() == TEXT
    write(ledger, [appending(ledger, ENTRY)])
    assert list(tmp_path.iterdir()) == [ledger]


def test_a_kill_at_any_moment_keeps_every_write_that_was_reported(ledger):
    for name, pause in enumerate((0.003, 0.011)):
        writer = appender(ledger, str(name), 10**6)
        writer.stdout.readline()
        time.sleep(pause)
        writer.kill()
        reported = 1 + len(writer.communicate()[0].split())
        own = [line for line in ledger.read_text().splitlines() if line.startswith(f"; {name} ")]
        assert own == [f"; {name} {n}" for n in range(len(own))]
        assert len(own) >= reported
        assert ledger.read_text().startswith(TEXT)


def test_a_cache_that_cannot_be_written_stops_no_change(ledger, monkeypatch):
    monkeypatch.setenv("BEANCOUNT_RAG_CACHE", str(ledger / "not a folder"))
    source = SourceFile(ledger)
    write(ledger, [source.change([LineEdit(len(source.lines) + 1, 0, ENTRY)])])
    assert ledger.read_text() == TEXT + "\n".join(ENTRY) + "\n"
