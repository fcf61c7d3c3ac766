"""What the labels are called: the names for numbers, one spelling for each, and none that a set cannot hold."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from mlstrat import formatting, limits
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.spellings import class_key, is_number, match_classes, renamed
from mlstrat.inputs.tables.table import Table
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.cells import commonest_spellings
from mlstrat.tasks.multilabel.cells import tidy_name
from mlstrat.tasks.multilabel.sets import EMPTY, UNKNOWN, SetEditor, parsed, spelled

NAME_THEM = UseOption("Name the labels 0, 1, 2 and so on", {"classes": None})


def final_names(
    roles: Roles, true: Sequence[str], guessed: Sequence[str], classes: Sequence[str] | None
) -> tuple[Roles, dict[str, str]]:
    """The project's name for each that the labels and the outputs have."""
    table = roles.table
    if len({*true, *guessed}) > limits.CLASSES:
        raise table.error(
            f"it has {len({*true, *guessed}):,} different labels; the limit is {limits.CLASSES:,}."
        )
    named = {name: _named(table, tidy_name(name), classes) for name in (*true, *guessed)}
    ours, theirs = ([named[name] for name in side] for side in (true, guessed))
    alike = commonest_spellings(pd.Categorical(ours), theirs)
    named = {written: alike.get(name, name) for written, name in named.items()}
    _require_shared(table, *(list(dict.fromkeys(map(named.__getitem__, side))) for side in (true, guessed)))
    kept = {written: _storable(name) for written, name in named.items()}
    changed = {
        f'"{name}" as "{kept[written]}"': None for written, name in named.items() if name != kept[written]
    }
    if changed:
        roles = roles.saying(f"respelled, to fit in a list of labels: {', '.join(list(changed)[:5])}")
    return roles, kept


def with_known_spellings(file: PredictionFile, known_sets: Sequence[str]) -> PredictionFile:
    """With its labels spelled as the project has them, unless the file tells apart spellings of one."""
    sets = [*file.labels.categories, *file.outputs.categories]
    names = SetEditor().choices([*sets, *file.probability_classes])
    meant = {name: name for name in names} | match_classes(names, SetEditor().choices(known_sets))
    if len(set(meant.values())) < len(names) or all(name == known for name, known in meant.items()):
        return file
    respelled = {text: spelled(*([meant[name] for name in part] for part in parsed(text))) for text in sets}
    return replace(
        file,
        labels=renamed(file.labels, respelled),
        outputs=renamed(file.outputs, respelled),
        probability_classes=[meant[name] for name in file.probability_classes],
    )


def _named(table: Table, name: str, classes: Sequence[str] | None) -> str:
    if not classes or not is_number(name) or name in classes:
        return name
    if not 0 <= int(class_key(name)) < len(classes):
        raise table.error(
            f"there is a label {name}, but the {len(classes):,} names are for 0 to {len(classes) - 1:,}.",
            NAME_THEM,
        )
    return tidy_name(classes[int(class_key(name))])


def _require_shared(table: Table, true: list[str], guessed: list[str]) -> None:
    if not true or not guessed or set(true) & set(guessed):
        return
    cause = f"no predicted label ({formatting.quoted(guessed, 3)}) is among the true ones ({formatting.quoted(true, 3)})."
    if all(map(is_number, true)) != all(map(is_number, guessed)):
        raise table.error(cause, NAME_THEM)
    if len(table) >= 4 * len(true):
        remedy = "Use the same names in both, or name the right columns"
        raise table.error(cause, UseOption(remedy, {"label": None, "prediction": None}))


def _storable(name: str) -> str:
    """
    >>> [_storable(name) for name in ("a; b", "joy (?)", "(none)")]
    ['a, b', 'joy?', 'none']
    """
    if name in (EMPTY, ""):
        return "none"
    name = name.replace(";", ",")
    return f"{name.removesuffix(UNKNOWN)}?" if name.endswith(UNKNOWN) else name
