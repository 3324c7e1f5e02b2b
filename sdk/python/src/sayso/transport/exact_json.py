"""JSON in which numbers keep their digits. Parsed, a number is an `int` or a `Decimal`."""

import dataclasses
import json
import math
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from json.encoder import encode_basestring
from pathlib import PurePath
from typing import Any, Self
from uuid import UUID

from pydantic import AnyUrl, BaseModel, RootModel
from pydantic_core import to_jsonable_python

from sayso.errors import ArgumentError

MAX_DEPTH = 64
_AS_TEXT = (UUID, PurePath, AnyUrl, IPv4Address, IPv6Address, IPv4Network, IPv6Network)


def loads(text: str | bytes) -> Any:
    return json.loads(text, parse_float=Decimal)


def dumps(data: Any) -> str:
    """Writes what `loads` or `convert` returned."""
    if isinstance(data, str):
        return encode_basestring(data)
    if isinstance(data, Decimal) or type(data) is int:
        return str(data)
    if isinstance(data, dict):
        members = [f"{encode_basestring(key)}:{dumps(item)}" for key, item in data.items()]
        return "{" + ",".join(members) + "}"
    if isinstance(data, list):
        return "[" + ",".join(map(dumps, data)) + "]"
    return json.dumps(data)


def convert(value: Any, path: str, depth: int = 0) -> Any:
    """A copy of `value` as JSON data. `path` names it in errors."""
    if depth > MAX_DEPTH:
        raise ArgumentError(f"{path} is nested more than {MAX_DEPTH} levels deep")
    # Large arguments are mostly of these very types, which need none of the slower checks.
    kind = type(value)
    if kind is int or (kind is str and value.isascii()):
        return value
    if kind is float and math.isfinite(value):
        return Decimal(repr(value))
    if kind is dict:
        return _object(value, path, depth)
    match value:
        case Enum():
            return convert(value.value, path, depth)
        case None | bool() | int():
            return value
        case str():
            return _text(value, path)
        case float() | Decimal():
            number = value if isinstance(value, Decimal) else Decimal(float.__repr__(value))
            if not number.is_finite():
                raise ArgumentError(f"{path} is {value}, which JSON cannot carry")
            return number
        case date() | time() | timedelta():
            return to_jsonable_python(value)
        case list() | tuple() | set() | frozenset():
            items = [convert(item, f"{path}[{i}]", depth + 1) for i, item in enumerate(value)]
            return sorted(items, key=dumps) if isinstance(value, set | frozenset) else items
        case RootModel():
            return convert(value.root, path, depth)
        case _ if isinstance(value, _AS_TEXT):
            return _text(str(value), path)
    return _object(_members(value, path), path, depth)


def _object(members: Mapping[Any, Any], path: str, depth: int) -> dict[str, Any]:
    converted = {}
    for key, item in members.items():
        name = key if type(key) is str and key.isascii() else _key(key, path)
        converted[name] = convert(item, f"{path}.{key}", depth + 1)
    return converted


def with_floats(data: Any, path: str, *, strict: bool) -> Any:
    """Turns each `Decimal` into a `float`. One that would lose digits is kept, or refused."""
    if isinstance(data, dict):
        return {k: with_floats(item, f"{path}.{k}", strict=strict) for k, item in data.items()}
    if isinstance(data, list):
        return [with_floats(item, f"{path}[{i}]", strict=strict) for i, item in enumerate(data)]
    if not isinstance(data, Decimal):
        return data
    if Decimal(repr(float(data))) == data:
        return float(data) if repr(float(data)) == str(data) else _Spelled.of(data)
    if strict:
        raise ArgumentError(f"{path} has more digits than the tool can take")
    return data


class _Spelled(float):
    """A float that Pydantic can turn back into the `Decimal` 10.50 rather than 10.5."""

    digits: str

    @classmethod
    def of(cls, number: Decimal) -> Self:
        spelled = cls(number)
        spelled.digits = str(number)
        return spelled

    def __str__(self) -> str:
        return self.digits


def _members(value: Any, path: str) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseModel):
        # Not model_dump, which can leave out or rewrite what the tool will see.
        aliases = {name: field.alias for name, field in type(value).model_fields.items()}
        return {aliases.get(name) or name: item for name, item in value}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise ArgumentError(f"{path} is of type {type(value).__name__}, which JSON cannot carry")


def _key(key: Any, path: str) -> str:
    name = key.value if isinstance(key, Enum) else key
    if not isinstance(name, str):
        raise ArgumentError(f"{path} has a key of type {type(key).__name__}; keys must be text")
    return _text(name, path)


def _text(text: str, path: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ArgumentError(f"{path} holds a lone surrogate, which is not text") from None
    return text
