"""Running gpg, through pipes alone. A failure is an OSError with gpg's own reason."""

from __future__ import annotations

import errno
import subprocess
from collections.abc import Collection
from pathlib import Path

#: The key id of a recipient that a message does not name.
HIDDEN = "0" * 16


def _run(*arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = ["gpg", "--batch", "--quiet", "--no-auto-key-locate", *arguments]
    try:
        return subprocess.run(command, input=given, capture_output=True, check=False)
    except FileNotFoundError as error:
        raise OSError(errno.EIO, "gpg is not installed") from error


def _converted(content: bytes, passphrase: bytes | None, *arguments: str) -> bytes:
    if passphrase:
        # As the first line of the input, since `ps` would show an argument.
        arguments = ("--pinentry-mode", "loopback", "--passphrase-fd", "0", *arguments)
        content = passphrase + b"\n" + content
    ran = _run(*arguments, given=content)
    if ran.returncode:
        lines = ran.stderr.decode(errors="replace").strip().splitlines() or ["gpg failed"]
        raise OSError(errno.EIO, lines[-1].rstrip("."))
    return ran.stdout


def decrypt(message: bytes, passphrase: bytes | None = None) -> bytes:
    """The plain content of a message."""
    return _converted(message, passphrase, "--decrypt")


def encrypt_to(content: bytes, keys: Collection[str]) -> bytes:
    """HIDDEN stands for the user's default key."""
    named = [f"--recipient={key}" for key in keys if key != HIDDEN] or ["--default-recipient-self"]
    return _converted(content, None, "--trust-model", "always", *named, "--encrypt")


def encrypt_with(content: bytes, passphrase: bytes | None) -> bytes:
    """Given no passphrase, gpg asks the user. A given one must be random: it is not stretched."""
    quick = ["--s2k-count", "65536"] if passphrase else []
    return _converted(content, passphrase, *quick, "--symmetric")


def recipients(file: Path) -> set[str]:
    """The ids of the keys that a file is encrypted to. Decrypts nothing."""
    status = _run("--list-only", "--status-fd", "1", "--decrypt", "--", str(file)).stdout
    lines = (line.split() for line in status.decode(errors="replace").splitlines())
    return {words[2] for words in lines if words[1:2] == ["ENC_TO"]}


def has_key(key: str, *, secret: bool = False) -> bool:
    """Whether the keyring has this public key, or with `secret` its secret one."""
    return not _run("--list-secret-keys" if secret else "--list-keys", key).returncode
