"""Frozen dataclasses as JSON records, checked field by field on the way back."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from beancount_rag.store.folder import ContentError

Value = TypeVar("Value")

_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def _tag(kind: type) -> str:
    return getattr(kind, "TAG", "") or re.sub(r"(?<!^)(?=[A-Z])", "-", kind.__name__).lower()


def _fits(kind: type, record: dict[str, Any]) -> bool:
    """A record without a type is of the first class whose required fields it has."""
    if "type" in record:
        return bool(_tag(kind) == record["type"])
    return all(field.name in record for field in fields(kind) if field.default is MISSING)


def _choices(kind: Any) -> list[Any]:
    options = get_args(kind) if get_origin(kind) is UnionType else (kind,)
    return [option for option in options if option is not NoneType]


def to_record(value: Any, kind: Any = None) -> Any:
    """Defaults are left out. Where `kind` allows several classes, "type" tells which it is."""
    choices = _choices(kind)
    if is_dataclass(value):
        hints = _hints(type(value))
        record = {"type": _tag(type(value))} if choices[1:] else {}
        given = [f.name for f in fields(value) if getattr(value, f.name) != f.default]
        return record | {name: to_record(getattr(value, name), hints[name]) for name in given}
    if isinstance(value, tuple):
        return [to_record(part, get_args(choices[0])[0]) for part in value]
    if isinstance(value, date):
        return value.isoformat()
    return f"{value:f}" if isinstance(value, Decimal) else value


def _instance(kind: Any, record: dict[str, Any]) -> Any:
    values = {}
    for field in fields(kind):
        if field.name in record or field.default is MISSING:
            values[field.name] = _read(_hints(kind)[field.name], record.get(field.name), field.name)
    return kind(**values)


def _read(kind: Any, value: Any, name: str) -> Any:
    if value is None and NoneType in get_args(kind):
        return None
    choices = _choices(kind)
    if choices[1:] and isinstance(value, dict):
        fitting = [choice for choice in choices if _fits(choice, value)]
        choices = fitting if fitting or "type" in value else choices
    kind = choices[0] if choices else None
    try:
        if is_dataclass(kind) and isinstance(value, dict):
            return _instance(kind, value)
        if get_origin(kind) is tuple and isinstance(value, list):
            return tuple(_read(get_args(kind)[0], part, name) for part in value)
        if kind in (date, datetime) and isinstance(value, str):
            return kind.fromisoformat(value)
        if kind is Decimal and isinstance(value, str) and Decimal(value).is_finite():
            return Decimal(value)
    except (ValueError, ArithmeticError):
        pass
    if type(value) is (get_origin(kind) or kind) or (kind is float and type(value) is int):
        return value
    raise ContentError(f"“{name}” is missing or not valid")


def from_record(kind: type[Value] | UnionType, record: dict[str, Any]) -> Value:
    """Fields that `kind` lacks are passed over."""
    try:
        value: Value = _read(kind, record, "type")
    except ContentError as error:
        raise ContentError(f"in the line of {record.get('id')}, {error}") from error
    return value
