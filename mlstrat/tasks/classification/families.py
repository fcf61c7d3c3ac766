"""Families of columns with a score for each class, such as p_cat and p_dog, found by what their headers share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mlstrat.arrays import Floats
from mlstrat.inputs.headers import around_class, prediction_claim, role_of, score_claim, words_of
from mlstrat.inputs.predictions.roles import (
    Roles,
    holds_fractions,
    holds_numbers,
)
from mlstrat.inputs.spellings import class_key, is_number, longer_or_shorter
from mlstrat.inputs.tables.formats import UNNAMED

_SUMMARIES = {"max", "true", "label", "pred", "predicted", "prediction", "top", "top1", "value", "correct"}
"""What stands in place of a class in `p_max` or `prob_true`, which sum up the others."""


@dataclass(frozen=True)
class Family:
    classes: dict[str, str]
    """The class of each column."""
    frame: str
    """The words that their headers share."""

    @property
    def first(self) -> str:
        return next(iter(self.classes))

    @property
    def is_named(self) -> bool:
        """Whether those words say "score" or "prediction"."""
        return bool(score_claim(self.frame) or prediction_claim(self.frame)) or role_of(self.frame) == "class"

    @property
    def is_numbered(self) -> bool:
        return all(map(is_number, self.classes.values()))


def find_families(roles: Roles, names: Sequence[str], known: Sequence[str]) -> list[Family]:
    keys = set(map(class_key, known))
    numeric = [name for name in names if holds_numbers(roles.table, name)]
    frames = [("", ""), *filter(None, map(around_class, numeric))]
    frames += [frame for name in numeric[:40] for frame in _frames_around(name, keys)]
    found: list[Family] = []
    for before, after in dict.fromkeys(frames):
        classes = _members(numeric, before, after, keys)
        if len(classes) > 1:
            family = Family(_matched(classes, known, keys), f"{before} {after}".strip())
            found += [_completed(roles, family, numeric, keys)] if _could_be_classes(family, keys) else []
    largest: list[Family] = []
    for family in sorted(
        found, key=lambda one: (-len(keys & set(map(class_key, one.classes.values()))), -len(one.classes))
    ):
        if not any(family.classes.keys() & other.classes.keys() for other in largest):
            largest.append(family)
    return sorted(largest, key=lambda family: names.index(family.first))


def _frames_around(header: str, keys: set[str]) -> Iterable[tuple[str, str]]:
    """What stands before and after each class that a header names, and its last number."""
    words = list(re.finditer(r"[^\W_]+", header))[:12]
    for position, first in enumerate(words):
        for last in words[position:]:
            middle = header[first.start() : last.end()]
            if class_key(middle) in keys or (middle.isdecimal() and last is words[-1]):
                yield header[: first.start()], header[last.end() :]


def _members(names: Sequence[str], before: str, after: str, keys: set[str]) -> dict[str, str]:
    members = {}
    for name in names:
        rest = name[len(before) : len(name) - len(after)]
        if not (rest and name.startswith(before) and name.endswith(after)):
            continue
        if class_key(rest) not in keys:
            rest = re.sub(r"(?i)^class[ _]?(?=\d+$)", "", rest)
        if class_key(rest) in keys or rest.isdecimal() or (before + after and rest.lower() not in _SUMMARIES):
            members[name] = rest
    if before == UNNAMED:  # a matrix without a header
        return {name: str(number) for number, name in enumerate(members)}
    numbered = {name: rest for name, rest in members.items() if rest.isdecimal() or class_key(rest) in keys}
    is_numbered = sum(map(str.isdecimal, members.values())) > max(1, len(members) / 2)
    return numbered if is_numbered or before[-1:].isalnum() else members


def _matched(classes: dict[str, str], known: Sequence[str], keys: set[str]) -> dict[str, str]:
    """Headers may shorten the classes, as `p_pos` and `p_neg` do."""
    if len(classes) > 50 or len(keys) > 50 or all(map(is_number, classes.values())):
        return classes
    unclaimed = keys - set(map(class_key, classes.values()))
    free = {class_key(name): name for name in known if class_key(name) in unclaimed}
    longer = {
        column: name if class_key(name) in keys else longer_or_shorter(name, free.values()) or name
        for column, name in classes.items()
    }
    return longer if len(set(longer.values())) == len(longer) else classes


def covers(family: Family, keys: set[str]) -> bool:
    """Whether it has most of the known classes, by name or by number: a file may use both."""
    own = set(map(class_key, family.classes.values()))
    return any(len(form & own) > len(form) / 2 for form in _forms(keys))


def _forms(keys: set[str]) -> tuple[set[str], set[str]]:
    numbers = set(filter(is_number, keys))
    return numbers, keys - numbers


def _could_be_classes(family: Family, keys: set[str]) -> bool:
    """It may also go by number where the classes go by name, or the reverse."""
    numbers, names = _forms(keys)
    is_large_enough = len(family.classes) >= max(len(numbers), len(names))
    return covers(family, keys) or (
        is_large_enough and (family.is_numbered or (not names and family.is_named))
    )


def sampled_matrix(roles: Roles, columns: Iterable[str]) -> Floats:
    return np.column_stack([roles.sampled_numbers(name) for name in columns])


def sum_to_one(matrix: Floats) -> bool:
    """Or to 100, allowing for rounding."""
    sums = np.nansum(matrix[~np.isnan(matrix).all(axis=1)], axis=1)
    is_whole = any(np.mean(abs(sums / whole - 1) < 0.03) > 0.9 for whole in (1, 100)) if len(sums) else False
    return is_whole and not (matrix < 0).any()


def _completed(roles: Roles, family: Family, numeric: Sequence[str], keys: set[str]) -> Family:
    """The columns that add up to 1: with classes that no label has, and without figures such as `p_margin`."""
    certain = [name for name, rest in family.classes.items() if class_key(rest) in keys]
    if family.is_numbered or not certain or (family.frame and len(family.classes) > 100):
        return family
    others = (
        []
        if family.frame
        else [
            name
            for name in numeric
            if name not in family.classes
            and not words_of(name) & _SUMMARIES
            and not score_claim(name)
            and holds_fractions(roles.table, name)
        ]
    )
    if len(certain) == len(family.classes) and not others:
        return family
    values = {name: roles.sampled_numbers(name) for name in [*family.classes, *others]}
    others = [name for name in others if not ((values[name] < 0) | (values[name] > 1)).any()]
    for columns in ([*family.classes, *others], list(family.classes), certain):
        if len(columns) > 1 and sum_to_one(np.column_stack([values[name] for name in columns])):
            return Family({name: family.classes.get(name, name) for name in columns}, family.frame)
    return family
