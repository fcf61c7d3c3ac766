"""What makes a class or function part of the public API: a wrong option gets an error that lists the right ones."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

from mlstrat import formatting
from mlstrat.errors import MlstratError, UnknownOptionError

T = TypeVar("T", bound=Callable[..., Any])

_NOT_TEXT = {bool: "True or False", int: "a whole number", float: "a number", Sequence[float]: "numbers"}


def public(target: T) -> T:
    """Check the options of a function, or of a class's constructor and public methods."""
    if not inspect.isclass(target):
        return _checking_options(target, target.__name__)
    for name, member in list(vars(target).items()):
        if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
            setattr(target, name, _checking_options(member, target.__name__ if name == "__init__" else name))
    return target


def _checking_options(function: Any, name: str) -> Any:
    @functools.cache
    def parameters() -> Mapping[str, inspect.Parameter]:
        return inspect.signature(function).parameters

    @functools.wraps(function)
    def checked(*args: Any, **keywords: Any) -> Any:
        allowed = [p.name for p in parameters().values() if p.name != "self" and p.kind != p.POSITIONAL_ONLY]
        if unknown := [keyword for keyword in keywords if keyword not in allowed]:
            listed = f"Its options are {formatting.quoted(allowed, 30)}." if allowed else "It has none."
            raise UnknownOptionError(f"{name} has no option {formatting.quoted(unknown)}. {listed}")
        for option, value in (*zip(parameters(), args, strict=False), *keywords.items()):
            if isinstance(value, str) and (wanted := _instead_of_text(parameters()[option].annotation)):
                raise MlstratError(f'{name} takes {wanted} as "{option}", not the text "{value}".')
        return function(*args, **keywords)

    return checked


def _instead_of_text(annotation: Any) -> str | None:
    """What an option takes, if that cannot be a text. Python would take "no" for true."""
    kinds = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    named = [
        f"a {kind.__name__}" if is_dataclass(kind) and isinstance(kind, type) else _NOT_TEXT.get(kind)
        for kind in kinds
        if kind is not NoneType
    ]
    return None if None in named else named[0]


def require_choice(option: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that an option cannot take."""
    if value not in choices:
        raise MlstratError(f'{option} can be {formatting.quoted(choices, 20, last="or")}, but not "{value}".')
