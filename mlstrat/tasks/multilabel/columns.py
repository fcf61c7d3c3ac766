"""Where a table has its labels, predictions and scores. Each is in one column, or in a column for each label."""

from collections.abc import Sequence
from typing import NamedTuple

from mlstrat.inputs.headers import Claim, label_claim, prediction_claim, qualifiers, score_claim, words_of
from mlstrat.inputs.predictions.pairs import open_columns
from mlstrat.inputs.predictions.roles import Roles, holds_numbers
from mlstrat.inputs.tables.table import key
from mlstrat.tasks.classification.cells import are_sets, bare_names
from mlstrat.tasks.multilabel.cells import read_sets, tidy_name
from mlstrat.tasks.multilabel.families import Family, output_families, true_families, with_other_labels
from mlstrat.tasks.multilabel.matrices import holds_flags, is_matrix, read_matrix

Source = str | Family
OF_LABELS = {"label", "labels", "tag", "tags", "classes", "categories", "topics", "genres", "codes", "y"}
_MOST_CHECKED = 30
_INDEXES = r"\[\]|\d(?:, |[ ;|])\d|,\d+,"
_THOUSANDS = r"-?\d{1,3}(?:[ ,]\d{3})+(?:[.,]\d+)?"


class Model(NamedTuple):
    """It has predictions, scores or both."""

    predicted: Source | None
    scores: Source | None


class Columns(NamedTuple):
    labels: Source
    models: list[Model]

    def all(self) -> list[str]:
        return [
            name
            for source in (self.labels, *(s for model in self.models for s in model))
            for name in of(source)
        ]


def of(source: Source | None) -> list[str]:
    """Its columns."""
    if isinstance(source, Family):
        return list(source.columns.values())
    return [source] if source else []


def named_labels(roles: Roles) -> list[str]:
    """The columns that could list an example's labels, the likeliest first."""
    if "label" in roles.taken:
        return [roles.taken["label"]]
    free = open_columns(roles)
    subjects = {
        qualifiers(name) for name in roles.table.columns[:200] if prediction_claim(name) >= Claim.LIKELY
    }
    named = [
        name
        for name in free
        if not prediction_claim(name)
        and (label_claim(name) or key(name) in OF_LABELS or qualifiers(name) in subjects - {frozenset()})
    ]
    return sorted(named, key=lambda name: -label_claim(name)) or _like_predictions(roles, free[:50])


def _like_predictions(roles: Roles, free: list[str]) -> list[str]:
    """Whatever their header, the columns that list the names that the predictions do."""
    listed = [roles.taken["prediction"]] if "prediction" in roles.taken else free
    guesses = [name for name in listed if prediction_claim(name) and holds_sets(roles, name)][:1]
    if not guesses:
        return []
    guessed = _names_in(roles, guesses[0])
    others = [name for name in free if not prediction_claim(name) and not holds_one_number(roles, name)]
    return [name for name in others if len(guessed & _names_in(roles, name)) > len(guessed) / 2]


def _names_in(roles: Roles, column: str) -> set[str]:
    return {tidy_name(name).casefold() for name in read_sets(roles.sample(column), [column])[0].names()}


def holds_one_number(roles: Roles, column: str) -> bool:
    """Unlike lists of indexes, some of which read as numbers too: "[3]", "1,2"."""
    if not holds_numbers(roles.table, column):
        return False
    cells = roles.sample(column).text(column)
    return not (cells.str.contains(_INDEXES) & ~cells.str.fullmatch(_THOUSANDS)).any()


def holds_sets(roles: Roles, *columns: str) -> bool:
    """Whether some cells hold several labels or an empty list. A name that has a comma is one label."""
    cells = {cell for column in columns for cell in roles.sample(column).text(column).unique() if cell}
    names = bare_names(sorted(cells))
    joined = sum(any(sign in name for sign in ";|,") for name in names)
    return bool(names) and are_sets(names).sum() > joined / 4


def in_cells(roles: Roles, labels: str) -> Columns:
    """For labels in this one column."""
    sample = roles.sample(labels)
    if is_matrix(sample, labels):
        matrix = read_matrix(sample, labels)
        names = list(matrix.names or map(str, range(matrix.values.shape[1])))
    else:
        names = [tidy_name(name) for name in read_sets(sample, [labels])[0].names()]
    free = _open(roles, [labels])
    families = [with_other_labels(family, free) for family in output_families(free, names)]
    return Columns(labels, _models(roles, families, [name for name in free[:200] if name != labels], names))


def in_families(roles: Roles) -> Columns | None:
    """For labels in a column each: the family of 1 and 0 that the most columns of outputs go with."""
    free, found = _open(roles, []), []
    for family in true_families(free):
        others = [name for name in free if not family.header or name not in family.columns.values()]
        outputs = output_families(others, family.columns, bare=bool(family.header))
        if not outputs:
            continue
        family = family.only(name for name in family.columns if name in outputs[0].columns)
        is_chosen = roles.taken.get("label", family.first) in of(family)
        if is_chosen and _holds_flags(roles, family):
            outputs = [one.only(family.columns) for one in outputs]
            found.append(Columns(family, _models(roles, outputs, [], [])))
    return max(found, key=lambda columns: len(of(columns.labels)), default=None)


def _open(roles: Roles, but: Sequence[str]) -> list[str]:
    """The free columns, and those that the user named for a label or an output."""
    names = {*roles.free(), *map(roles.taken.get, ("label", "prediction", "score"))} - set(but)
    return [name for name in roles.table.columns if name in names]


def _holds_flags(roles: Roles, family: Family) -> bool:
    return all(holds_flags(roles.sample(name), name) for name in of(family)[:_MOST_CHECKED])


def _models(roles: Roles, families: list[Family], free: list[str], labels: list[str]) -> list[Model]:
    predicted: list[Source] = []
    scores: list[Source] = []
    for family in families:
        if _holds_flags(roles, family) and not score_claim(family.header):
            predicted.append(family)
        elif any(holds_numbers(roles.table, name) for name in of(family)[:_MOST_CHECKED]):
            scores.append(family)
    chosen = [roles.taken[role] for role in ("prediction", "score") if role in roles.taken]
    in_a_family = {name for family in families for name in of(family)}
    for name in free:
        is_named = prediction_claim(name) >= Claim.LIKELY or name == roles.taken.get("prediction")
        if name in in_a_family or not (is_named or score_claim(name) or name in chosen):
            continue
        sample = roles.sample(name)
        if is_matrix(sample, name):
            (predicted if is_named and read_matrix(sample, name).has_flags else scores).append(name)
        elif name == roles.taken.get("prediction") or (is_named and not holds_one_number(roles, name)):
            predicted.append(name)
    return _paired(_like_labels(roles, predicted, labels, chosen), scores, chosen)


def _like_labels(roles: Roles, predicted: list[Source], labels: list[str], chosen: list[str]) -> list[Source]:
    """Of several columns of predictions, such as ids and names, those in the labels' terms."""

    def fits(source: Source) -> bool:
        if not isinstance(source, str) or source in chosen or is_matrix(roles.sample(source), source):
            return True
        return not _names_in(roles, source).isdisjoint(map(str.casefold, labels))

    return list(filter(fits, predicted)) or predicted if len(predicted) > 1 else predicted


def _whose(source: Source) -> frozenset[str]:
    return qualifiers(source if isinstance(source, str) else source.header) - OF_LABELS


def _paired(predicted: list[Source], scores: list[Source], chosen: list[str]) -> list[Model]:
    """Each model's predictions with its scores."""

    def is_chosen(source: Source | None) -> bool:
        return not set(chosen).isdisjoint(of(source))

    def plainest(sources: list[Source]) -> Source | None:
        """Probabilities come before logits."""
        ranked = sorted(
            sources, key=lambda one: (not is_chosen(one), bool(words_of(of(one)[0]) & {"logit", "logits"}))
        )
        return ranked[0] if ranked else None

    if predicted:
        is_alone = len(predicted) == 1
        return [
            Model(
                one, plainest([s for s in scores if _whose(s) == _whose(one)] or (scores if is_alone else []))
            )
            for one in predicted
        ]
    owners = dict.fromkeys(map(_whose, scores))
    return [Model(None, plainest([one for one in scores if _whose(one) == owner])) for owner in owners]
