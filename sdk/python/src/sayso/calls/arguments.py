"""Between a Python function's arguments and the JSON that reviewers see."""

import copy
import inspect
import typing
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from sayso.approval import Params
from sayso.errors import ArgumentError, CannotGate
from sayso.transport import exact_json

_VARIADIC = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
_IMMUTABLE = frozenset({str, int, float, bool, type(None)})


class Function:
    """A user's function. Its arguments are handled by name, with `**kwargs` among the others."""

    def __init__(self, function: Callable[..., Any], ignore: Collection[str] = ()) -> None:
        self.function = function
        self.name: str = function.__name__
        self.signature = inspect.signature(function)
        self.parameters = self.signature.parameters
        if unknown := set(ignore) - self.parameters.keys():
            raise CannotGate(f"{self.name} has no parameter {', '.join(sorted(unknown))}")
        self.ignored = {*ignore, *({"self", "cls"} & set(list(self.parameters)[:1]))}
        kinds = {parameter.kind: name for name, parameter in self.parameters.items()}
        self._rest, self._keywords = (kinds.get(kind) for kind in _VARIADIC)

    def bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[dict[str, Any], Params]:
        """The arguments with their defaults, safe from later changes, and what reviewers see."""
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        values = dict(bound.arguments)
        keywords = values.pop(self._keywords) if self._keywords else {}
        if clash := keywords.keys() & values.keys():
            raise ArgumentError(f"{self.name} was given two arguments named {min(clash)}")
        values |= keywords
        shown = {name: value for name, value in values.items() if name not in self.ignored}
        params = exact_json.convert(shown, self.name)
        return values | {name: _snapshot(value) for name, value in shown.items()}, params

    def with_edits(self, values: dict[str, Any], params: Params, edited: Params) -> dict[str, Any]:
        result = {name: values[name] for name in self.ignored if name in values}
        for name, data in edited.items():
            if name in self.ignored or not (name in self.parameters or self._keywords):
                raise ArgumentError(f"{self.name} takes no argument {name} from a reviewer")
            # Compared as text, since in Python 1 equals True.
            if name in params and exact_json.dumps(params[name]) == exact_json.dumps(data):
                result[name] = values[name]
            else:
                result[name] = self.revive(name, data, like=values.get(name))
        self.arrange(result)
        return result

    def select(self, params: Params) -> dict[str, Any]:
        """Those of another tool's arguments that this function takes."""
        names = [name for name in params if name in self.parameters or self._keywords]
        return {name: self.revive(name, params[name]) for name in names}

    def arrange(self, values: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        args: list[Any] = []
        kwargs = dict(values)
        for name, parameter in self.parameters.items():
            if name == self._rest:
                args += kwargs.pop(name, ())
            elif name == self._keywords:
                continue
            elif name not in kwargs and parameter.default is parameter.empty:
                raise ArgumentError(f"{self.name} needs the argument {name}")
            elif parameter.kind != parameter.KEYWORD_ONLY:
                args.append(kwargs.pop(name, parameter.default))
        return args, kwargs

    def revive(self, name: str, data: Any, like: Any = None) -> Any:
        """`data` as its annotation has it, or else as the value that it replaces."""
        path = f"{self.name}.{name}"
        hint = self.hints.get(name, Any)
        if name == self._rest:
            hint = tuple[hint, ...]  # type: ignore[valid-type]
        elif hint is Any and not isinstance(like, int | float | str | None):
            hint = type(like)
        plain = exact_json.with_floats(data, path, strict=False)
        return validated(lambda: TypeAdapter(hint).validate_python(plain), data, path)

    @cached_property
    def hints(self) -> dict[str, Any]:
        try:
            return typing.get_type_hints(self.function, include_extras=True)
        except NameError:
            # Names that exist only for type checkers.
            return {}


def validated(validate: Callable[[], Any], data: Any, path: str) -> Any:
    """The result of `validate`, provided that it still holds all of `data`."""
    try:
        value = validate()
    except ValidationError as error:
        # Pydantic's own text would quote the value.
        fault = error.errors()[0]
        place = ".".join(map(str, (path, *fault["loc"])))
        raise ArgumentError(f"{place} does not fit: {fault['msg']}") from None
    except PydanticUserError:
        raise ArgumentError(f"{path} is of a type that cannot be built from JSON") from None
    if not _holds(exact_json.convert(value, path), data):
        raise ArgumentError(f"{path} would not reach the tool exactly as it is written")
    return value


def _holds(rebuilt: Any, data: Any) -> bool:
    """Text may be respelled, as dates are, and defaults added. Nothing is rounded or dropped."""
    if isinstance(data, dict):
        return isinstance(rebuilt, dict) and all(
            key in rebuilt and _holds(rebuilt[key], item) for key, item in data.items()
        )
    if isinstance(data, list):
        if not isinstance(rebuilt, list) or len(rebuilt) != len(data):
            return False
        # A set comes back sorted.
        return all(map(_holds, rebuilt, data)) or rebuilt == sorted(data, key=exact_json.dumps)
    return isinstance(data, str) or bool(rebuilt == data)


def _snapshot(value: Any) -> Any:
    # `deepcopy` is several times slower on plain data, as it looks for cycles, and there are none.
    kind = type(value)
    if kind in _IMMUTABLE:
        return value
    if kind is dict:
        return {key: _snapshot(item) for key, item in value.items()}
    if kind is list:
        return list(map(_snapshot, value))
    try:
        return copy.deepcopy(value)
    except TypeError as error:
        raise ArgumentError(f"an argument cannot be copied while it waits: {error}") from None
