"""A model's guesses in the order of their scores: a list of {label, score}, two lists, or columns for each rank."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, combinations, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from mlstrat.arrays import Floats
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import (
    Claim,
    is_surely_true,
    label_claim,
    prediction_claim,
    says_true,
    score_claim,
    words_of,
)
from mlstrat.inputs.predictions.questions import which_model
from mlstrat.inputs.predictions.roles import Roles, first_cells, holds_fractions, holds_vectors
from mlstrat.inputs.spellings import class_key
from mlstrat.inputs.tables.table import Table, unwrap
from mlstrat.tasks.classification.candidates import Candidates
from mlstrat.tasks.classification.cells import bare_names
from mlstrat.tasks.classification.families import sampled_matrix
from mlstrat.tasks.classification.scores import Scores, descend, from_confidence, from_matrix

_Guess = tuple[str, float]


@dataclass(frozen=True)
class Source:
    """The columns of one model's ranking."""

    classes: Sequence[str]
    """One column of lists, or a column for each rank."""
    scores: Sequence[str] = ()
    """The same for the scores, unless they are in the same lists or missing."""
    repeats: Sequence[str] = ()
    """Columns that list the same classes in other terms."""


@dataclass(frozen=True)
class Ranking:
    source: Source
    best: pd.Categorical
    """Each row's first guess, or "" for a row with none."""
    scores: Scores | None


def read_ranking(roles: Roles, columns: Candidates) -> Ranking | None:
    chosen = [roles.taken[role] for role in ("prediction", "score") if role in roles.taken]
    names = (
        [name for name in roles.table.columns if name in chosen or name in set(roles.free())]
        if chosen
        else roles.free()
    )
    found = [*_in_lists(roles, columns, names), *_in_columns(roles, columns, names)]
    if picked := [one for one in found if set(chosen) & {*one.classes[:1], *one.scores[:1]}]:
        found = picked
    elif chosen and (
        len(found) > 1 or "score" in roles.taken or any(set(chosen) & set(one.classes) for one in found)
    ):
        return None
    # Ranks may be given by number and by name alike, beside the same scores.
    by_scores = {
        tuple(one.scores or one.classes): one
        for one in sorted(found, key=lambda one: not columns[one.classes[0]].is_numeric)
    }
    if len(by_scores) > 1:
        raise which_model(roles.table, "prediction", [one.classes[0] for one in by_scores.values()])
    if not by_scores:
        return None
    (source,) = by_scores.values()
    repeats = [one.classes[0] for one in found if len(one.classes) == 1 and one is not source]
    return _read(roles.table, replace(source, repeats=repeats))


def _in_lists(roles: Roles, columns: Candidates, names: list[str]) -> list[Source]:
    table = roles.table
    lists = {name: cells for name in names if not says_true(name) and (cells := _first_lists(table, name))}

    def are_of_a_column(guessed: Iterable[str]) -> bool:
        """Whether most of these are the classes of a plain column, such as the labels."""
        keys = set(map(class_key, guessed))
        plain = columns.among(name for name in table.columns[:50] if name not in lists)
        return any(len(keys & one.classes) > max(1, len(keys) / 2) for one in plain)

    found = [
        Source([name])
        for name, cells in lists.items()
        if all(guesses := list(map(guesses_in, cells)))
        and (_could_be_output(name) or are_of_a_column(guess for row in guesses for guess, _ in row))
    ]
    vectors = [
        name
        for name in lists
        if (score_claim(name) or "values" in words_of(name)) and holds_vectors(table, name)
    ]
    for name, cells in lists.items():
        items = [_items(cell) for cell in cells]
        is_of_classes = all(1 < len(set(row)) == len(row) for row in items) and not holds_vectors(table, name)
        if (
            not is_of_classes
            or any(map(guesses_in, cells))
            or not (_could_be_output(name) or words_of(name) & {"index", "indices", "idx", "ids"})
        ):
            continue
        lengths = list(map(len, items))
        scores = [other for other in vectors if [len(_items(cell)) for cell in lists[other]] == lengths]
        scores.sort(key=lambda other: -len(words_of(other) & words_of(name)))
        # Without scores, only the header tells a ranking from the several labels of a multi-label model.
        if scores or (words_of(name) & {"top", "topk", "ranked", "ranking"} and len(set(lengths)) == 1):
            found.append(Source([name], scores[:1]))
    # Of the lists beside one list of scores, as of ids and of names, the one in the labels' terms goes last.
    return sorted(found, key=lambda one: are_of_a_column(chain(*map(_items, lists[one.classes[0]]))))


def _could_be_output(header: str) -> bool:
    """Unlike "entities" or "boxes"."""
    words = words_of(header) & {
        "topk",
        "ranked",
        "ranking",
        "results",
        "outputs",
        "categories",
        "classification",
    }
    return bool(words or prediction_claim(header) or score_claim(header)) or bool(label_claim(header))


def _first_lists(table: Table, name: str) -> list[Any]:
    """The first cells, if they are lists or records, real or printed."""
    if table.frame[name].dtype.kind != "O":
        return []
    cells = [
        cell
        for cell in first_cells(table, name)
        if not isinstance(cell, Sequence) or (len(cell) and cell != "[]")
    ]
    are_lists = all(
        re.match(r"\s*([\w.]+\()?[\[({]", cell)
        if isinstance(cell, str)
        else isinstance(cell, Mapping | list | tuple | np.ndarray)
        for cell in cells
    )
    return cells if are_lists else []


def parsed_cell(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell.tolist() if isinstance(cell, np.ndarray) else cell
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(re.sub(r"(?:np\.\w+|tensor)\(([^(),]*)\)", r"\1", cell).strip())
    return None


def guesses_in(cell: Any) -> list[_Guess]:
    """
    >>> guesses_in("[{'label': 'cat', 'score': 0.9}]"), guesses_in([("n02", "cat", 0.9)]), guesses_in("[0.9, 0.1]")
    ([('cat', 0.9)], [('cat', 0.9)], [])
    """
    value = parsed_cell(cell)
    if single := _guess(value):
        return [single]
    if not isinstance(value, list | tuple):
        return []
    if len(value) == 1 and isinstance(value[0], list | np.ndarray) and not _guess(value[0]):  # a batch of one
        value = value[0]
    guesses = [guess for item in value if (guess := _guess(item))]
    return guesses if len(guesses) == len(value) else []


def _guess(item: Any) -> _Guess | None:
    if isinstance(item, Mapping):
        fields = {str(name): value for name, value in item.items()}
        # Under a score's name anything counts, so that one missing number does not hide what the list is.
        scores = [
            name for name, value in fields.items() if score_claim(name) == Claim.PLAIN or _is_score(value)
        ]
        score = max(scores, key=score_claim, default=None)
        others = [name for name, value in fields.items() if name != score and isinstance(value, str | int)]
        if score is None or not others or not (score_claim(score) or isinstance(fields[others[0]], str)):
            return None
        best = max(
            others, key=lambda name: (isinstance(fields[name], str), not words_of(name) & {"id", "mid"})
        )
        return str(fields[best]), _number(fields[score])
    is_pair = isinstance(item, list | tuple) and len(item) in (2, 3) and _is_score(item[-1])
    if is_pair and (
        isinstance(item[-2], str)
        or (isinstance(item, tuple) and isinstance(item[-2], int) and isinstance(item[-1], float))
    ):
        return str(item[-2]), float(item[-1])
    return None


def _number(value: Any) -> float:
    with suppress(ValueError, TypeError, OverflowError):
        return number if _is_score(number := float(value)) else np.nan
    return np.nan


def _is_score(value: Any) -> bool:
    return (
        isinstance(value, int | float | np.floating)
        and not isinstance(value, bool)
        and bool(-1e30 < value < 1e30)
    )


def _items(cell: Any) -> list[str]:
    """The items of a flat list, real or printed by Python, NumPy or PyTorch."""
    if isinstance(cell, list | tuple | np.ndarray):
        return [str(item) for item in cell]
    if not isinstance(cell, str):
        return []
    inner = re.sub(r"np\.\w+\(", "(", found[0] if (found := re.search(r"(?s)\[.*\]", cell)) else cell)
    bare = r"[^,\[\]()]+" if "," in inner and not re.search(r"['\"]", inner) else r"[^\s,\[\]()]+"
    return [
        item.strip().strip("'\"")
        for item in re.findall(rf"""'[^']*'|"[^"]*"|{bare}""", inner)
        if item.strip()
    ]


def _in_columns(roles: Roles, columns: Candidates, names: list[str]) -> list[Source]:
    """Families such as index_0, index_1 and prob_0, prob_1, where no class comes twice and the scores only fall."""
    families: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for name in names:
        if found := re.fullmatch(r"(.*?)([0-9]{1,4})(\D*)", name):
            families[f"{found[1]}#{found[3]}"][int(found[2])] = name
    ranked = [
        [by_rank[rank] for rank in sorted(by_rank)] for by_rank in families.values() if len(by_rank) > 1
    ]
    of_scores = [family for family in ranked if holds_fractions(roles.table, family[0])]
    of_classes = [family for family in ranked if family not in of_scores and not is_surely_true(family[0])]
    falling = [family for family in of_scores if of_classes and descend(sampled_matrix(roles, family[:10]))]
    sources = []
    for family in of_classes if falling else ():
        guesses = columns.among(family[:5])
        is_distinct = all(not one.agreement(other).hits for one, other in combinations(guesses, 2))
        if len(guesses) > 1 and guesses[0].name == family[0] and is_distinct:
            header = words_of(family[0])
            scores = max(falling, key=lambda one: (len(words_of(one[0]) & header), score_claim(one[0])))
            size = min(len(family), len(scores))
            sources.append(Source(family[:size], scores[:size]))
    return sources


def _read(table: Table, source: Source) -> Ranking:
    classes, values = _from_columns(table, source) if len(source.classes) > 1 else _from_lists(table, source)
    codes, found = pd.factorize(classes.ravel())
    names, spelled = pd.factorize(np.array(bare_names(found), object))
    codes = names[codes].reshape(classes.shape)
    is_guess = spelled[codes] != ""
    is_unscored = (is_guess & np.isnan(values)).any(axis=1)  # such a row is taken to be in rank order
    values = np.where(is_unscored[:, None], np.nan, values)
    first = np.where(is_guess, np.nan_to_num(values), -np.inf).argmax(axis=1)
    rows = np.arange(len(first))
    best = pd.Categorical.from_codes(codes[rows, first], spelled)
    if np.isnan(values).all():
        return Ranking(source, best, None)
    where = quoted(source.scores or source.classes, 3)
    listed = np.flatnonzero(spelled != "")
    if len(listed) > 1 and np.isin(is_guess.sum(axis=1), (0, len(listed))).all():
        matrix = np.full((len(rows), len(spelled)), np.nan, np.float32)
        matrix[rows[:, None], codes] = values
        return Ranking(
            source, best, from_matrix(table, matrix[:, listed], list(spelled[listed]), f"{where}, by rank")
        )
    return Ranking(source, best, from_confidence(values[rows, first], f"the highest score in {where}"))


def _from_columns(table: Table, source: Source) -> tuple[np.ndarray, Floats]:
    classes = np.column_stack([unwrap(table.text(name)).to_numpy(object) for name in source.classes])
    return classes, np.column_stack([table.numbers(name, blanks=True) for name in source.scores])


def _from_lists(table: Table, source: Source) -> tuple[np.ndarray, Floats]:
    name = source.classes[0]
    cells = table.frame[name].tolist()
    if source.scores or not guesses_in(_first_lists(table, name)[0]):
        classes = list(map(_items, cells))
        numbers = (
            list(map(_items, table.frame[source.scores[0]]))
            if source.scores
            else [["nan"] * len(row) for row in classes]
        )
        table.require(
            np.array([len(one) == len(other) for one, other in zip(classes, numbers, strict=True)]),
            lambda i: f'"{name}" lists {len(classes[i])} classes, but there are {len(numbers[i])} scores.',
        )
        rows = [
            list(zip(one, map(_number, other), strict=True))
            for one, other in zip(classes, numbers, strict=True)
        ]
    else:
        rows = list(map(guesses_in, cells))
        table.require(
            np.array([bool(row) or not _items(cell) for row, cell in zip(rows, cells, strict=True)]),
            lambda _: f'"{name}" does not list classes with their scores here, as it does in the first row.',
        )
    ranks = list(zip_longest(*rows, fillvalue=("", np.nan)))
    return (
        np.array([[guess for guess, _ in rank] for rank in ranks], object).T,
        np.array([[score for _, score in rank] for rank in ranks], float).T,
    )
