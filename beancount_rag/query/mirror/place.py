"""One ledger's collections, indexes, validators and views in a database. Nothing is dropped."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bson import ObjectId
from pymongo import IndexModel
from pymongo.collection import Collection
from pymongo.database import Database
from pymongo.errors import DuplicateKeyError, OperationFailure

from beancount_rag.errors import MirrorError
from beancount_rag.query.mirror.documents import FIELDS
from beancount_rag.query.mirror.versions import HEAD, view_of_current
from router.mql import Document

#: The title of every validator, by which a collection is known to be ours and in this format.
FORMAT = "beancount-rag mirror, format 1"

_NAMESPACE_EXISTS = 48
_TYPES = {"id": "string", "text": "string", "date": "date", "money": "decimal"}
_NULLABLE = ("account_id", "filename", "flag", "narration")
_INDEXES = {
    "transactions": ["id", "date", "payee_id date"],
    "postings": ["id", "transaction_id", "account_id date", "payee_id date"],
    "tags": ["name", "transaction_id"],
    "links": ["name", "transaction_id"],
    "metadata": ["name", "posting_id"],
    "prices": ["commodity_id date"],
    "events": ["name date"],
    **{name: ["id"] for name in ("accounts", "payees", "commodities")},
    **{name: ["account_id date"] for name in ("balances", "budgets", "documents", "notes")},
}


def _validated(types: dict[str, Any], **optional: str) -> Document:
    properties = {field: {"bsonType": kind} for field, kind in (types | optional).items()}
    schema = {"title": FORMAT, "required": list(types), "properties": properties}
    return {"validator": {"$jsonSchema": schema}}


def _row_options(collection: str) -> Document:
    types = {
        field: [_TYPES[kind], "null"] if field in _NULLABLE else _TYPES[kind]
        for field, kind in FIELDS[collection].items()
    }
    return _validated(types | {"_added": "number"}, _removed="array")


@dataclass(frozen=True)
class Place:
    """The collections of one ledger in a database, whose names all begin with `name`."""

    database: Database[Document]
    name: str

    @property
    def rows_prefix(self) -> str:
        """What the names of the collections of rows begin with."""
        return f"{self.name}.rows."

    @property
    def head(self) -> Collection[Document]:
        """The collection of the one document that says which version is current."""
        return self.database[f"{self.name}.sync"]

    @property
    def digests(self) -> Collection[Document]:
        """The digests of a version's parts. They are not in the head, which views join to rows."""
        return self.database[f"{self.name}.digests"]

    def rows(self, collection: str) -> Collection[Document]:
        """The stored rows of a collection, of every version that is kept."""
        return self.database[self.rows_prefix + collection]

    def _wanted(self) -> dict[str, Document]:
        numbers = dict.fromkeys(("issued", "current", "oldest"), "number")
        wanted = {self.head.name: _validated(numbers | {"unfinished": "array"})}
        wanted[self.digests.name] = _validated({"digest": "string", "parts": "object"})
        view = view_of_current(self.head.name)
        for collection in FIELDS:
            rows = self.rows(collection).name
            wanted[rows] = _row_options(collection)
            wanted[f"{self.name}.{collection}"] = {"viewOn": rows, "pipeline": view}
        return wanted

    def _missing(self) -> dict[str, Document]:
        wanted = self._wanted()
        ours = {"name": {"$regex": f"^{re.escape(self.name)}\\."}}
        for found in self.database.list_collections(filter=ours):
            if expected := wanted.pop(found["name"], None):
                options = found.get("options", {})
                title = options.get("validator", {}).get("$jsonSchema", {}).get("title")
                view = expected.get("viewOn")
                if options.get("viewOn") != view or (not view and title != FORMAT):
                    raise MirrorError(
                        f"{self.database.name}.{found['name']} exists, and this version of"
                        " beancount-rag did not make it. It was left as it is: name another"
                        " database in the URI."
                    )
        return wanted

    def _highest_mark(self) -> int:
        marks = (self.rows(name).distinct(f) for name in FIELDS for f in ("_added", "_removed"))
        return max((int(number) for numbers in marks for number in numbers), default=0)

    def prepare(self, *, thorough: bool) -> None:
        """Makes whatever is missing."""
        missing = self._missing()
        if missing and self.head.name not in missing:
            # Rows may have gone with a collection, and this process may not live to replace them.
            self.head.update_one(HEAD, {"$set": {"digest": None}})
        for name, options in missing.items():
            try:
                self.database.create_collection(name, check_exists=False, **options)
            except OperationFailure as error:
                if error.code != _NAMESPACE_EXISTS:  # another sync was quicker
                    raise
        if not thorough and not missing and self.head.find_one(HEAD):
            return
        for collection, indexes in _INDEXES.items():
            models = [IndexModel(fields.split()) for fields in indexes]
            self.rows(collection).create_indexes([*models, IndexModel("_removed", sparse=True)])
        if self.head.find_one(HEAD):
            return
        # Rows that outlived a head keep their numbers, which no later sync may draw again.
        start = dict.fromkeys(("issued", "current", "oldest"), self._highest_mark())
        empty: Document = {**start, "unfinished": [], "digest": None}
        with suppress(DuplicateKeyError):
            self.head.insert_one({**HEAD, "lineage": ObjectId(), **empty})
