"""One name for each class among the labels, the predictions and the scores, where some go by number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.arrays import Bools
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import label_claim, prediction_claim
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.spellings import class_key, is_number, renamed
from mlstrat.inputs.tables.table import Table, tidy
from mlstrat.messages import Message, UseOption
from mlstrat.tasks.classification.candidates import Candidates
from mlstrat.tasks.classification.cells import commonest_spellings, read_classes
from mlstrat.tasks.classification.evidence import abbreviations, agreement, are_twins
from mlstrat.tasks.classification.scores import Scores


@dataclass(frozen=True)
class Reading:
    """What has been read so far. Each part has an entry for every row of `roles.table`."""

    roles: Roles
    labels: pd.Categorical
    predicted: pd.Categorical | None = None
    scores: Scores | None = None

    @property
    def model_classes(self) -> list[str]:
        """Those of the predictions and the scores."""
        predicted = [] if self.predicted is None else self.predicted.categories
        return list(dict.fromkeys([*predicted, *(self.scores.classes if self.scores else [])]))

    def saying(self, remark: str) -> "Reading":
        return replace(self, roles=self.roles.saying(remark))

    def leaving_out(self, rows: Bools, lacking: str) -> "Reading":
        if not rows.any():
            return self
        return Reading(
            self.roles.leaving_out(rows, lacking),
            self.labels[~rows].remove_unused_categories(),
            None if self.predicted is None else self.predicted[~rows].remove_unused_categories(),
            self.scores and self.scores.at(~rows),
        )

    def renaming(self, of_labels: dict[str, str], of_model: dict[str, str]) -> "Reading":
        scores = self.scores and replace(
            self.scores, classes=[of_model.get(n, n) for n in self.scores.classes]
        )
        if scores and len(set(scores.classes)) < len(scores.classes):
            raise self.roles.table.error("two columns of scores belong to one class. Remove one.")
        predicted = None if self.predicted is None else renamed(self.predicted, of_model)
        return Reading(self.roles, renamed(self.labels, of_labels), predicted, scores)


def numbered_slots(numbers: Sequence[str], size: int) -> list[int] | None:
    """The numbers that a list of `size` names stands for: from 0, else from 1, else these very ones in order.

    >>> numbered_slots(["0", "2"], 3), numbered_slots(["1", "3"], 3), numbered_slots(["1", "-1"], 2)
    ([0, 1, 2], [1, 2, 3], [-1, 1])
    """
    found = {int(class_key(name)) for name in numbers}
    for start in (0, 1):
        if found <= set(range(start, start + size)):
            return list(range(start, start + size))
    return sorted(found) if len(found) == size else None


def with_given_names(reading: Reading, classes: Sequence[str]) -> Reading:
    """With the user's names for numbered classes. Names that are numbers themselves renumber the model's alone."""
    table, given = reading.roles.table, [tidy(name) for name in classes]
    if len(set(given)) < len(given) or "" in given:
        raise table.error("the list of classes has an empty or repeated name.")
    if all(map(is_number, given)) and set(map(class_key, reading.labels.categories)) <= set(
        map(class_key, given)
    ):
        return reading.renaming(
            {}, _names_for(table, [n for n in reading.model_classes if is_number(n)], given)
        )
    numbers = [
        n for n in [*reading.labels.categories, *reading.model_classes] if is_number(n) and n not in given
    ]
    if not numbers:
        return reading.saying("not used: the names for classes, since no class goes by a number")
    names = _names_for(table, numbers, given)
    return reading.renaming(names, names)


def _names_for(table: Table, numbers: Sequence[str], given: Sequence[str]) -> dict[str, str]:
    slots = numbered_slots(numbers, len(given))
    if slots is None:
        beyond = dict.fromkeys(name for name in numbers if not 0 <= int(class_key(name)) < len(given))
        raise table.error(
            f"there is no name for class {quoted(beyond, last='or')}: "
            f"the list has {formatting.count(len(given), 'name')}, {quoted(given, 3)}, counted from 0.",
            UseOption("Name them all", {"classes": None}),
        )
    names = dict(zip(slots, given, strict=True))
    return {name: names[int(class_key(name))] for name in numbers}


def with_names_in_file(reading: Reading) -> Reading:
    """With the names that the file itself has for numbered classes: in its metadata, or in a second column."""
    roles, labels, predicted = reading.roles, reading.labels, reading.predicted
    for role in ("label", "prediction"):
        if listed := roles.table.class_names.get(roles.taken.get(role, "")):
            by_number = {str(number): tidy(name) for number, name in enumerate(listed)}
            names = {
                n: by_number.get(class_key(n), n)
                for n in [*labels.categories, *reading.model_classes]
                if n not in listed
            }
            return reading.renaming(names, names).saying(
                "the names of the classes come from the file's metadata"
            )
    if names := _names_of_winning_scores(reading):
        return reading.renaming(names, names)
    model = reading.model_classes if predicted is None else list(predicted.categories)
    if not model or set(map(class_key, model)) & set(map(class_key, labels.categories)):
        return reading
    for role, cells, others in (("label", labels, model), ("prediction", predicted, list(labels.categories))):
        if cells is not None and (found := _second_form(roles, role, cells, others)):
            column, twin = found
            pairs = dict(zip(np.asarray(cells), np.asarray(twin), strict=True))
            if not all(map(is_number, cells.categories)):
                pairs = {number: name for name, number in pairs.items()}
            by_key = {class_key(number): name for number, name in pairs.items()}
            names = {
                name: by_key.get(class_key(name), name)
                for name in [*labels.categories, *reading.model_classes]
            }
            remark = f'"{roles.taken[role]}" and "{column}" show which name goes with which number'
            return replace(reading, roles=roles.spending([column])).renaming(names, names).saying(remark)
    return reading


def _names_of_winning_scores(reading: Reading) -> dict[str, str]:
    """Where predictions go by number and scores by name, each number is the class whose score it wins."""
    predicted, scores = reading.predicted, reading.scores
    if predicted is None or scores is None or scores.matrix is None or any(map(is_number, scores.classes)):
        return {}
    if not all(map(is_number, predicted.categories)) or not are_twins(predicted, largest := scores.largest()):
        return {}
    names = dict(pd.DataFrame({"number": predicted, "name": largest}).dropna().drop_duplicates().to_numpy())
    return names if all(name in names or not is_number(name) for name in reading.labels.categories) else {}


def _second_form(
    roles: Roles, role: str, cells: pd.Categorical, others: Sequence[str]
) -> tuple[str, pd.Categorical] | None:
    """A column that says the same as `cells`, in the terms of the `others`."""
    claim, wanted = label_claim if role == "label" else prediction_claim, set(map(class_key, others))
    columns = Candidates(roles)
    unused = [name for name in roles.table.columns[:200] if name not in roles.taken.values()]
    for candidate in columns.among(sorted(unused, key=claim, reverse=True)):
        is_telling = claim(candidate.name) or len(cells) >= 4 * len(candidate.classes) > 4
        if is_telling and candidate.classes & wanted and candidate.is_twin_of(columns[roles.taken[role]]):
            twin = read_classes(roles.table, candidate.name, role)
            if are_twins(cells, twin):
                return candidate.name, twin
    return None


def spelled_alike(reading: Reading) -> Reading:
    """Each class gets its commonest spelling among the labels."""
    reading = reading.renaming({}, {name: tidy(name) for name in reading.model_classes})
    scored = reading.scores.classes if reading.scores else []
    predicted = scored if reading.predicted is None else reading.predicted.categories
    usual = commonest_spellings(reading.labels, predicted, scored)
    return _without_abbreviations(reading.renaming(usual, usual))


def _without_abbreviations(reading: Reading) -> Reading:
    """Such as "POSITIVE" for the label "pos", or "5 stars" for "5", if the rows bear that out."""
    labels, predicted = reading.labels, reading.predicted
    if (
        predicted is None
        or len(labels.categories) > 200
        or len(predicted.categories) > len(labels.categories)
    ):
        return reading
    if set(labels.categories) & set(predicted.categories):
        return reading
    if not (names := abbreviations(labels, predicted)):
        return reading
    name, label = next(iter(names.items()))
    return reading.renaming({}, names).saying(
        f'the predictions spell the classes otherwise: "{name}" is taken for "{label}"'
    )


def with_scores_named_after_predictions(reading: Reading) -> Reading:
    """Scores that go by number are named after the prediction that each wins, unless the numbers fit as they are."""
    scores, predicted = reading.scores, reading.predicted
    if (
        scores is None
        or scores.matrix is None
        or predicted is None
        or not all(map(is_number, scores.classes))
    ):
        return reading
    largest = scores.largest()
    is_alike = set(predicted.categories) <= set(scores.classes)
    if is_alike and (agreement(predicted, largest).share == 1 or len(predicted) < 8):
        return reading
    if are_twins(largest, predicted):
        wins = dict(zip(np.asarray(largest), np.asarray(predicted), strict=True))
        spare = [name for name in reading.labels.categories if name not in wins.values()]
        idle = [name for name in scores.classes if name not in wins]
        wins |= dict(zip(idle, spare, strict=True)) if len(idle) == len(spare) == 1 else {}
        if all(name in wins for name in scores.classes):
            return replace(reading, scores=replace(scores, classes=[wins[name] for name in scores.classes]))
    if is_alike:
        return reading
    remark = Message(
        "the scores go by number, and the file does not show which class each is for.",
        UseOption("To keep them all, name the classes in order", {"classes": None}),
    )
    top = Scores("confidence in the prediction: the largest score", confidence=scores.matrix.max(axis=1))
    return replace(reading, scores=top).saying(remark)
