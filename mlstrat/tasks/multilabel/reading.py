"""A table's true and predicted sets of labels, and the scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.pairs import lacking, open_columns, refuse_options
from mlstrat.inputs.predictions.questions import which_model
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.spellings import is_number
from mlstrat.inputs.tables.table import Table
from mlstrat.messages import Message, UseOption
from mlstrat.tasks.multilabel.cells import Sets, read_sets
from mlstrat.tasks.multilabel.columns import (
    Columns,
    Model,
    Source,
    holds_sets,
    in_cells,
    in_families,
    named_labels,
    of,
)
from mlstrat.tasks.multilabel.families import Family
from mlstrat.tasks.multilabel.matrices import (
    Matrix,
    holds_flags,
    is_matrix,
    read_flags,
    read_matrix,
    read_numbers,
)
from mlstrat.tasks.multilabel.names import NAME_THEM, final_names
from mlstrat.tasks.multilabel.order import better_order
from mlstrat.tasks.multilabel.scores import as_probabilities, cut
from mlstrat.tasks.multilabel.sets import spelled
from mlstrat.tasks.second_file import second_table, with_columns, with_label_column

_ROLES = ("label", "prediction", "score")


def claim(roles: Roles, options: ImportOptions) -> Roles:
    refuse_options(roles.table, options, ("correct", "positive"), "multilabel")
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise roles.table.error(f"a threshold is a probability between 0 and 1, not {options.threshold:g}.")
    roles = replace(roles, may_be_empty=True)
    return roles if options.labels is not None else _with_columns(roles)


def _with_columns(roles: Roles) -> Roles:
    """The first column of each source stands for it, and the others are spent."""
    found = _find(roles)
    model = _one_model(roles, found.models)
    firsts = {
        role: of(source)[0] for role, source in zip(_ROLES, (found.labels, *model), strict=True) if source
    }
    others = {role: column for role, column in roles.taken.items() if role not in _ROLES}
    return replace(roles, taken=others | firsts).spending(found.all())


def _find(roles: Roles) -> Columns:
    named = named_labels(roles)
    listing = [name for name in named[:5] if holds_sets(roles, name)]
    found = None if listing else in_families(roles)
    if found is None and not named:
        raise lacking(roles, "label", "labels")
    return found or in_cells(roles, (listing or named)[0])


def _one_model(roles: Roles, models: list[Model]) -> Model:
    for role in ("prediction", "score"):
        if column := roles.taken.get(role):
            models = [model for model in models if any(column in of(source) for source in model)]
            if not models:
                needed = "the predicted labels" if role == "prediction" else "a score for each label"
                raise roles.table.error(f'"{column}" does not hold {needed}. Name another column, or none.')
    if not models:
        raise lacking(roles, "prediction", "predicted labels or scores")
    if len(models) > 1:
        firsts = [of(model.predicted or model.scores)[0] for model in models]
        raise which_model(
            roles.table, "prediction" if models[0].predicted else "score", firsts, is_evident=True
        )
    return models[0]


def _with_second_table(examples: Examples, options: ImportOptions) -> Roles:
    other = second_table(options)
    named = named_labels(other)
    listing = [name for name in named[:5] if holds_sets(other, name)]
    flags = [name for name in open_columns(other) if holds_flags(other.sample(name), name)]
    if "label" in other.taken or listing or len(flags) < 2:
        return with_label_column(examples, other, lambda _: (listing or named)[:1])
    return with_columns(examples, other, {name: f"true {name}" for name in flags})


def read_targets(examples: Examples, options: ImportOptions) -> Targets:
    roles = examples.roles if options.labels is None else _with_columns(_with_second_table(examples, options))
    unspent = replace(roles, spent=frozenset())
    found, table = _find(unspent), roles.table
    model = _one_model(unspent, found.models)
    classes = options.classes or table.class_names.get(roles.taken["label"])
    if options.threshold is not None and model.scores is None:
        raise table.error("a threshold needs a score for each label, and this file has none. Leave it out.")
    predicted = model.predicted if options.threshold is None else None
    true, *listed = _read_sets(table, [found.labels, predicted], classes)
    scores, said = _read_scores(table, model.scores, classes) if model.scores else (None, "")
    is_same_order = isinstance(found.labels, str) and is_matrix(table, found.labels)
    if not (is_same_order or options.choices("prediction") or options.choices("score")):
        _check_order(table, true, predicted or model.scores, classes)
    if listed:
        guessed = listed[0]
        if scores and _only_places(scores) and not all(map(is_number, true.names())):
            scores, said = None, Message("not used: the scores, which do not say whose they are.", NAME_THEM)
    else:
        assert scores is not None and scores.names is not None
        threshold = 0.5 if options.threshold is None else options.threshold
        guessed = Sets.of_flags(cut(scores.values, threshold), scores.names)
        said += f"; a label is predicted where its probability is {threshold:g} or more"
    sources = zip(_ROLES, (found.labels, *model), strict=True)
    return replace(
        _targets(roles, true, guessed, scores, classes, [said], found.labels),
        by_label=[role for role, source in sources if isinstance(source, Family)],
    )


def _check_order(table: Table, true: Sets, outputs: Source | None, classes: Sequence[str] | None) -> None:
    if not isinstance(outputs, str) or not is_matrix(table, outputs):
        return
    matrix = read_matrix(table, outputs)
    if matrix.names is not None or (classes and all(map(is_number, true.names()))):
        return
    if order := better_order(true, matrix.values, _names(table, matrix, outputs, classes)):
        remedies = [UseOption("Name them in the order that the data shows", {"classes": order})]
        if classes:
            remedies.append(
                UseOption("Or keep yours by naming the column", {"prediction": outputs}, [outputs])
            )
        raise table.error(f'the order of the numbers in "{outputs}" is not that of the labels.', *remedies)


def _read_sets(table: Table, sources: Sequence[Source | None], classes: Sequence[str] | None) -> list[Sets]:
    given = [source for source in sources if source is not None]
    listing = [source for source in given if isinstance(source, str) and not is_matrix(table, source)]
    listed = dict(zip(listing, read_sets(table, listing), strict=True))
    found = []
    for source in given:
        if isinstance(source, str) and source in listed:
            found.append(listed[source])
            continue
        if isinstance(source, Family):
            flags = read_flags(table, source.columns)
        else:
            flags = read_matrix(table, source)
            is_flag = (flags.values == 0) | (flags.values == 1) | np.isnan(flags.values)
            table.require_cells(source, is_flag.all(axis=1), "1, 0 or NaN for each label")
        found.append(Sets.of_flags(flags.values, _names(table, flags, of(source)[0], classes)))
    return found


def _names(table: Table, matrix: Matrix, column: str, classes: Sequence[str] | None) -> Sequence[str]:
    width = matrix.values.shape[1]
    if matrix.names is None and classes and len(classes) != width:
        raise table.error(
            f'"{column}" has {width:,} numbers in a row, but there are {len(classes):,} names.', NAME_THEM
        )
    return matrix.names or classes or [str(place) for place in range(width)]


def _only_places(scores: Matrix) -> bool:
    return all(map(is_number, scores.names or []))


def _read_scores(table: Table, source: Source, classes: Sequence[str] | None) -> tuple[Matrix, str]:
    if isinstance(source, Family):
        matrix, header = read_numbers(table, source.columns), source.header
    else:
        matrix, header = read_matrix(table, source), source
    values, form = as_probabilities(matrix.values, header)
    said = f"scores: {formatting.quoted(of(source), 3)}, read as {form}"
    return Matrix(values, _names(table, matrix, of(source)[0], classes)), said


def _targets(
    roles: Roles,
    true: Sets,
    guessed: Sets,
    scores: Matrix | None,
    classes: Sequence[str] | None,
    said: list[str],
    source: Source,
) -> Targets:
    scored = list(scores.names or []) if scores else []
    roles, names = final_names(roles, true.names(), [*guessed.names(), *scored], classes)
    if len({names[name] for name in scored}) < len(scored):
        raise roles.table.error(
            f"two of the scores are for one label: {formatting.quoted(scored)}. Rename one."
        )
    has_label, has_output = true.sizes() >= 0, guessed.sizes() >= 0
    roles = roles.leaving_out(~has_label, "no label").leaving_out(~has_output[has_label], "no prediction")
    kept = has_label & has_output
    labels = sorted(set(names.values()))
    summary = [f"task: multilabel; {formatting.count(len(labels), 'label')}: {formatting.quoted(labels, 7)}"]
    if isinstance(source, Family):
        summary.append(f"the labels' columns: {formatting.quoted(of(source), 3)}")
    unknown = np.array([len(one.unknown) if one else 0 for one in true.members])[true.codes[kept]].sum()
    if unknown:
        summary.append(f"unknown, and counted nowhere: {formatting.count(int(unknown), 'label')}")
    return Targets(
        roles,
        _spelled(true._replace(codes=true.codes[kept]), names),
        _spelled(guessed._replace(codes=guessed.codes[kept]), names),
        [*summary, *said],
        probabilities=scores.values[kept].astype(np.float32) if scores else None,
        probability_classes=[names[name] for name in scored],
    )


def _spelled(sets: Sets, names: Mapping[str, str]) -> pd.Categorical:
    codes, used = pd.factorize(sets.codes)
    rename = names.__getitem__
    members = filter(None, (sets.members[code] for code in used.tolist()))
    texts = [spelled(map(rename, one.names), map(rename, one.unknown)) for one in members]
    merged, distinct = pd.factorize(pd.Series(texts, dtype="str"))
    return pd.Categorical.from_codes(merged[codes], distinct)
