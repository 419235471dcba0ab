"""Reaching a MongoDB server. No message from here holds a password."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from bson.errors import BSONError
from dns import resolver
from pymongo import MongoClient, ReadPreference, WriteConcern, errors, timeout
from pymongo.database import Database
from pymongo.uri_parser import parse_uri

from beancount_rag.errors import MirrorError
from router.mql import Document

DEFAULT_DATABASE = "beancount_rag"
#: A URI names one of these to log in, not to have a ledger put there.
_SERVERS_OWN = ("admin", "config", "local", "$external")
#: Each yields to the same option in the URI.
_TIMEOUTS = {"serverSelectionTimeoutMS": 3000, "connectTimeoutMS": 3000, "socketTimeoutMS": 60_000}
_UNAUTHORIZED, _LOGIN_REFUSED = 13, 18
_SILENCE = ("No servers found yet", "operation cancelled")

_MALFORMED = (
    "The MongoDB URI cannot be used: check its host, its options and any files that they name."
    " Write it like mongodb://user:password@localhost:27017/database, with any @ : / ? or % in the"
    " name or password percent-encoded."
)


def _hosts(uri: str) -> str:
    authority, _, rest = uri.partition("://")[2].replace("?", "/").partition("/")
    if "@" in rest or authority.count("@") > 1:
        # Part of a password would be taken for the host, and so be looked up and shown.
        raise MirrorError(_MALFORMED)
    return authority.rpartition("@")[2]


def _failed_lookup(error: Exception, host: str) -> str | None:
    """A mongodb+srv:// URI is looked up in DNS as it is parsed."""
    cause = error.__cause__ or error.__context__
    if isinstance(cause, resolver.NXDOMAIN | resolver.NoAnswer):
        return f"Cannot reach MongoDB at {host} (DNS has no SRV record for it). Check the name."
    silent = resolver.NoNameservers | resolver.NoResolverConfiguration | resolver.LifetimeTimeout
    if isinstance(cause, silent):
        return f"Cannot reach MongoDB at {host} (no DNS server answers). Check the connection."
    return None


class Server:
    """The database that a URI names. Raises MirrorError for a URI that cannot be used."""

    def __init__(self, uri: str) -> None:
        self.hosts = _hosts(uri)
        try:
            parsed = parse_uri(uri, connect_timeout=3)
            given = {option.lower() for option in parsed["options"]}
            timeouts: dict[str, Any] = {
                option: ms for option, ms in _TIMEOUTS.items() if option.lower() not in given
            }
            client: MongoClient[Document] = MongoClient(uri, connect=False, **timeouts)
            named = parsed["database"]
            # A reader of a secondary, or a writer that does not wait, could meet half a sync.
            self.database: Database[Document] = client.get_database(
                named if named and named not in _SERVERS_OWN else DEFAULT_DATABASE,
                read_preference=ReadPreference.PRIMARY,
                write_concern=WriteConcern("majority"),
            )
        except (errors.PyMongoError, ValueError, TypeError, OSError) as error:
            # pymongo's own message quotes the part that it could not read.
            raise MirrorError(_failed_lookup(error, self.hosts) or _MALFORMED) from None

    def _cause(self, error: Exception) -> str:
        server = f"MongoDB at {self.hosts}"
        if isinstance(error, errors.ConnectionFailure):
            reason = str(error).partition(" (configured timeouts")[0].partition(", Timeout:")[0]
            reason = "it does not answer" if reason in _SILENCE else reason
            return f"Cannot reach {server} ({reason.removeprefix(f'{self.hosts}: ')})."
        if not isinstance(error, errors.OperationFailure):
            return f"Cannot use {server}: {str(error).rstrip('.')}."
        if error.code == _LOGIN_REFUSED:
            return f"{server} refused the login. Check the name, the password and authSource."
        if error.code == _UNAUTHORIZED:
            return f"{server} needs a login with the readWrite role on {self.database.name}."
        details = error.details or {}
        reason = [*details.get("writeErrors", ()), details][0].get("errmsg", type(error).__name__)
        return f"{server} failed: {reason.rstrip('.')}."

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns pymongo's errors into a MirrorError that says what to do."""
        try:
            yield
        except (errors.PyMongoError, BSONError, UnicodeError) as error:
            raise MirrorError(self._cause(error)) from None

    def check(self) -> None:
        """Fails as a sync would if the server is not there or does not let us in."""
        with self.explained():
            self.database.list_collection_names(filter={"name": ""})

    def ping(self) -> None:
        """Notices within seconds a server that fell silent, which a query would wait long for."""
        with self.explained(), timeout(self.database.client.options.server_selection_timeout):
            self.database.command("ping")


@lru_cache(maxsize=16)
def server_at(uri: str) -> Server:
    """One pool of connections for every version of every ledger."""
    return Server(uri.strip())
