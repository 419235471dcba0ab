"""Replacing a file so that a reader, or a crash, finds the old content or the new and no other."""

from __future__ import annotations

import codecs
import glob
import hashlib
import os
import re
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from beancount_rag.errors import LedgerError
from beancount_rag.settings import cache_folder


def sync_folder(folder: Path) -> None:
    """Makes a renaming in this folder last through a crash, where the system allows."""
    # The change is made by now, so an error would be untrue. Windows and some shares give one.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _copy_permissions(file: Path, draft: Path) -> None:
    status = file.stat()
    if os.name == "posix":
        # Only root can give a file away, but a member of its group can keep that.
        for owner in (-1, status.st_uid):
            with suppress(PermissionError):
                os.chown(draft, owner, status.st_gid)
    draft.chmod(stat.S_IMODE(status.st_mode))


def _is_mounted(file: Path) -> bool:
    """Whether it is bind-mounted alone, as in a container. Nothing can be renamed over it then."""
    try:
        lines = Path("/proc/self/mountinfo").read_bytes().splitlines()
    except OSError:
        return False
    escaped = re.sub(rb"[ \t\n\\]", lambda found: b"\\%03o" % ord(found[0]), os.fsencode(file))
    return any(line.split(b" ")[4] == escaped for line in lines)


def _copies(file: Path) -> tuple[Path, Path]:
    """Where a mounted file's old and new content are kept while it is overwritten."""
    folder, name = file.parent, f".{file.name}.rag"
    if not os.access(folder, os.W_OK):
        folder = cache_folder() / "writing"
        name = f"{hashlib.sha256(os.fsencode(file)).hexdigest()[:16]}-{file.name}"
    return folder / f"{name}-old", folder / f"{name}-new"


def _write_over(file: Path, old: bytes, new: bytes) -> None:
    """Line feeds make up any difference in length, so that only one write changes the meaning."""
    codec = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(old[:2])
    size, feeds = max(len(old), len(new)), "\n".encode(codec or "ascii") * abs(len(new) - len(old))
    with file.open("r+b") as stream:
        # Growing comes first, so that a full disk is met before anything is overwritten.
        for offset, content in ((len(old), feeds), (0, new + feeds)):
            stream.seek(offset)
            stream.write(content[: size - offset])
            stream.flush()
            os.fsync(stream.fileno())
        stream.truncate(len(new))
        os.fsync(stream.fileno())


@contextmanager
def _drafted_in_place(file: Path, content: bytes) -> Iterator[Callable[[], None]]:
    old, copies = file.read_bytes(), _copies(file)
    check_whole(file, old)
    copies[0].parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    is_whole = True

    def overwrite() -> None:
        nonlocal is_whole
        is_whole = False
        try:
            _write_over(file, old, content)
        except OSError:
            if not file.read_bytes().startswith(old):
                _write_over(file, file.read_bytes(), old)
            os.truncate(file, len(old))
            is_whole = True
            raise
        is_whole = True

    try:
        for copy, kept in zip(copies, (old, content), strict=True):
            replace_file(copy, kept)
        yield overwrite
    finally:
        for copy in copies if is_whole else ():
            copy.unlink(missing_ok=True)


def check_whole(file: Path, content: bytes) -> None:
    """Refuses a mounted file that a crash may have left half overwritten."""
    copies = _copies(Path(os.path.realpath(file)))
    try:
        versions = [copy.read_bytes().rstrip(b"\n\0") for copy in copies]
    except OSError:
        return
    if content.rstrip(b"\n\0") not in versions:
        raise LedgerError(
            f"A change to {file} was interrupted, and may have damaged it. {copies[0]} holds what"
            " it had before: copy that over it, or delete that if the file is as you want it."
        )


@contextmanager
def drafted(file: Path, content: bytes) -> Iterator[Callable[[], None]]:
    """Puts `content` on disk beside `file`, and gives what renames it into place. Needs a lock."""
    file = Path(os.path.realpath(file))
    if _is_mounted(file):
        with _drafted_in_place(file, content) as overwrite:
            yield overwrite
        return
    for left_by_a_kill in file.parent.glob(f".{glob.escape(file.name)}.rag-*.tmp"):
        left_by_a_kill.unlink(missing_ok=True)
    descriptor, name = tempfile.mkstemp(".tmp", f".{file.name}.rag-", file.parent)
    draft = Path(name)

    def rename() -> None:
        draft.replace(file)
        sync_folder(file.parent)

    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if file.exists():
            _copy_permissions(file, draft)
        yield rename
    finally:
        draft.unlink(missing_ok=True)


def replace_file(file: Path, content: bytes) -> None:
    """Replaces a file's content, under the caller's lock. An OSError leaves it as it was."""
    with drafted(file, content) as rename:
        rename()
