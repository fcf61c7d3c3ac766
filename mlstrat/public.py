"""What makes a class or function part of the public API: a wrong option gets an error that lists the right ones."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from mlstrat import formatting
from mlstrat.errors import MlstratError, UnknownOptionError

T = TypeVar("T", bound=Callable[..., Any])


def public(target: T) -> T:
    """Check the keywords of a function, or of a class's constructor and public methods."""
    if not inspect.isclass(target):
        return _checking_keywords(target, target.__name__)
    for name, member in list(vars(target).items()):
        if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
            setattr(target, name, _checking_keywords(member, target.__name__ if name == "__init__" else name))
    return target


def _checking_keywords(function: Any, name: str) -> Any:
    @functools.cache
    def allowed() -> list[str]:
        parameters = inspect.signature(function).parameters.values()
        return [p.name for p in parameters if p.name != "self" and p.kind != p.POSITIONAL_ONLY]

    @functools.wraps(function)
    def checked(*args: Any, **keywords: Any) -> Any:
        if unknown := [keyword for keyword in keywords if keyword not in allowed()]:
            listed = f"Its options are {formatting.quoted(allowed(), 30)}." if allowed() else "It has none."
            raise UnknownOptionError(f"{name} has no option {formatting.quoted(unknown)}. {listed}")
        return function(*args, **keywords)

    return checked


def require_choice(option: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that an option cannot take."""
    if value not in choices:
        raise MlstratError(f'{option} can be {formatting.quoted(choices, 20, last="or")}, but not "{value}".')
