"""Replacing a file so that a reader, or a crash, finds the old content or the new and no other."""

from __future__ import annotations

import glob
import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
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


def replace_file(file: Path, content: bytes, check: Callable[[], object] | None = None) -> None:
    """Call it under a lock. `check` runs at the last moment, and stops the change by raising."""
    file = Path(os.path.realpath(file))
    for left_by_a_kill in file.parent.glob(f".{glob.escape(file.name)}.rag-*.tmp"):
        left_by_a_kill.unlink(missing_ok=True)
    descriptor, name = tempfile.mkstemp(".tmp", f".{file.name}.rag-", file.parent)
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if file.exists():
            _copy_permissions(file, draft)
        if check:
            check()
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(file.parent)
