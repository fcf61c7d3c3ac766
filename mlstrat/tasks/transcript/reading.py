"""A table's references and hypotheses, as they are written."""

from dataclasses import replace

import numpy as np

from mlstrat import formatting
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.inputs.headers import Claim, score_claim, words_of
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.pairs import categorical, lacking, open_columns, refuse_options, taking_model
from mlstrat.inputs.predictions.roles import Roles, holds_fractions
from mlstrat.tasks.second_file import second_table, with_label_column
from mlstrat.tasks.transcript.columns import fitting_pair, named_hypotheses, named_references, resembles


def claim(roles: Roles, options: ImportOptions) -> Roles:
    refuse_options(roles.table, options, ("correct", "classes", "positive", "threshold"), "transcript")
    references, hypotheses = fitting_pair(roles)
    hypotheses = hypotheses or named_hypotheses(roles)
    if options.labels is None:
        roles = roles.taking("label", references or _references(roles, hypotheses))
        if "label" not in roles.taken:
            raise lacking(roles, "label", "references")
        hypotheses = hypotheses or [
            name for name in open_columns(roles)[:50] if resembles(roles, roles.taken["label"], name)
        ]
    roles = taking_model(roles, hypotheses)
    if "prediction" not in roles.taken:
        raise lacking(roles, "prediction", "transcripts by a model")
    others = named_hypotheses(Roles(roles.table))
    rivals = [name for name in others if name in roles.free()] if roles.taken["prediction"] in others else []
    return replace(roles.spending(rivals), rivals=tuple(rivals), may_be_empty=True)


def _references(roles: Roles, hypotheses: list[str]) -> list[str]:
    return next(iter(named_references(roles, hypotheses)), [])


def read_targets(examples: Examples, options: ImportOptions) -> Targets:
    roles = examples.roles
    is_gap = np.zeros(len(roles.table), bool)
    if options.labels is not None:
        roles = with_label_column(examples, second_table(options), lambda other: _references(other, []))
        is_gap = (roles.table.text(roles.taken["label"]) == "?").to_numpy()
    roles = _without_unlabelled(roles, examples.splits.codes, is_gap)
    roles = roles.taking("score", _confidences(roles)[:1])
    references, hypotheses = (roles.table.text(roles.taken[role]) for role in ("label", "prediction"))
    said = "task: transcript" + (f'; confidence: "{roles.taken["score"]}"' if "score" in roles.taken else "")
    return Targets(
        roles,
        categorical(references),
        categorical(hypotheses),
        [said],
        _confidence(roles),
        role_names={"label": "reference", "prediction": "hypothesis"},
    )


def _without_unlabelled(roles: Roles, splits: Ints, is_gap: Bools) -> Roles:
    """An empty reference is silence, or a blank page. But a split with nothing else has not been transcribed."""
    is_empty = (roles.table.text(roles.taken["label"]) == "").to_numpy()
    unlabelled = is_gap | ~np.isin(splits, splits[~is_empty & ~is_gap])
    roles = roles.leaving_out(unlabelled, "no reference")
    if silent := int((is_empty & ~unlabelled).sum()):
        rows = formatting.count(silent, "row")
        return roles.saying(f"kept with an empty reference, where any output is an insertion: {rows}")
    return roles


def _confidences(roles: Roles) -> list[str]:
    """The columns of this model's confidence. A plain "score" may as well be a grade."""
    return [
        name
        for name in open_columns(roles)
        if score_claim(name) >= Claim.LIKELY
        and words_of(name) & {"conf", "confidence"}
        and (not roles.rivals or roles.model_of(name) == roles.taken["prediction"])
        and holds_fractions(roles.table, name)
        and not (abs(roles.sampled_numbers(name) - 0.5) > 0.5).any()
    ]


def _confidence(roles: Roles) -> Floats | None:
    if "score" not in roles.taken:
        return None
    column = roles.taken["score"]
    values = roles.table.numbers(column, blanks=True)
    roles.table.require_cells(column, ~((values < 0) | (values > 100)), "a probability or a percentage")
    return (values / 100 if (values > 1.01).any() else values).astype(np.float32)
