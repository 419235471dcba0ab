"""The store of an encrypted ledger is encrypted as the ledger is."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

from beancount_rag.ledger import gpg
from beancount_rag.ledger.atomic import replace_file

SUFFIX = ".gpg"
#: Where there is no public key: a random passphrase, itself under the user's, so gpg asks once.
KEY = "key.gpg"

Encrypter = Callable[[bytes], bytes]

# A smartcard may want a touch for each decryption.
_decrypt = lru_cache(maxsize=32)(gpg.decrypt)


def _passphrase(folder: Path) -> bytes:
    return _decrypt((folder / KEY).read_bytes()).strip()


def decrypted(file: Path) -> bytes:
    """The plain content of an encrypted file of the store."""
    message = file.read_bytes()
    has_passphrase = (file.parent / KEY).exists() and not gpg.recipients(file)
    return _decrypt(message, _passphrase(file.parent) if has_passphrase else None)


def encrypter(folder: Path, like: Sequence[Path]) -> Encrypter:
    """What encrypts for all who can read every file in `like`. Needs the folder's lock."""
    common = set.intersection(*map(gpg.recipients, like))
    keys = [key for key in sorted(common - {gpg.HIDDEN}) if gpg.has_key(key)]
    if any(gpg.has_key(key, secret=True) for key in keys):
        return partial(gpg.encrypt_to, keys=keys)
    if gpg.HIDDEN in common:
        return partial(gpg.encrypt_to, keys=[gpg.HIDDEN])
    if not (folder / KEY).exists():
        replace_file(folder / KEY, gpg.encrypt_with(f"{secrets.token_hex(32)}\n".encode(), None))
    return partial(gpg.encrypt_with, passphrase=_passphrase(folder))
