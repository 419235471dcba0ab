"""Replacing a file so that a reader, or a crash, finds the old content or the new and no other."""

from __future__ import annotations

import glob
import os
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def sync_folder(folder: Path) -> None:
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


@contextmanager
def drafted(file: Path, content: bytes) -> Iterator[Callable[[], None]]:
    """Puts `content` on disk beside `file`, and gives what renames it into place. Needs a lock."""
    file = Path(os.path.realpath(file))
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
    """Call it under a lock. After an OSError the file is as it was."""
    with drafted(file, content) as rename:
        rename()
