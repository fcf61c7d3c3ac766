"""Files in which no header says "prediction": a tool may call the model's answer "label", or after the model."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mlstrat.formatting import quoted
from mlstrat.inputs.headers import Claim, label_claim, prediction_claim, says_true, score_claim
from mlstrat.inputs.predictions.questions import Question, which_model
from mlstrat.inputs.predictions.roles import Roles, holds_fractions
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.candidates import Candidate, Candidates, names_of
from mlstrat.tasks.classification.columns import is_evident, nominated, strongest, taking_one_form, with_label
from mlstrat.tasks.classification.evidence import are_twins
from mlstrat.tasks.classification.labels import folder_candidate
from mlstrat.tasks.classification.scores import class_scores

Follows = Callable[[Candidate], bool]
"""Whether a column is the answer that the file's scores give."""


def with_unnamed_prediction(roles: Roles, columns: Candidates) -> Roles:
    """The label and, unless the scores are to give it, the prediction."""
    named = [] if "label" in roles.taken else nominated(roles, columns, label_claim, Claim.FAINT)
    follows = _answer_of_scores(
        roles, named or [columns[name] for name in filter(None, [roles.taken.get("label")])]
    )
    answer = next((one for one in named if _is_a_models_label(roles, columns, one, follows)), None)
    if answer is not None:
        remark = f'"{answer.name}" is taken as the model\'s answer, and not as the true class'
        return with_label(roles.taking("prediction", [answer.name]).saying(remark), columns)
    roles = with_label(roles, columns)
    if "label" not in roles.taken:
        return roles
    label = columns[roles.taken["label"]]
    if follows and not any(prediction_claim(name) for name in roles.free()) and len(roles.table.columns) > 50:
        return roles
    others = [
        one for one in columns.among(roles.free()) if one.has_classes_of(label) or _is_other_form(one, label)
    ]
    if follows:
        others = [one for one in others if follows(one) and not one.is_twin_of(label)][:1]
        return roles.taking("prediction", names_of(others))
    return _taking_unnamed(
        roles, [one for one in others if not says_true(one.name) or prediction_claim(one.name)], label
    )


def _is_other_form(candidate: Candidate, label: Candidate) -> bool:
    """Numbers where the labels are names, or the reverse, under a header that hints at a model."""
    is_hinted = prediction_claim(candidate.name) and 1 < len(candidate.classes) <= len(label.classes)
    return bool(is_hinted) and candidate.is_numeric != label.is_numeric and not candidate.is_twin_of(label)


def _answer_of_scores(roles: Roles, labels: list[Candidate]) -> Follows | None:
    """None where no score could give a prediction, as a confidence cannot."""
    known = [name for label in strongest(labels, label_claim) for name in label.classes]
    _, scores = class_scores(roles, known, None, sampled=True)
    if scores is not None and scores.matrix is not None:
        largest = pd.Categorical(scores.matrix.argmax(axis=1))
        return lambda candidate: are_twins(candidate.cells, largest)
    if not any(len(label.classes) <= 2 for label in labels):
        return None
    named = [
        name
        for name in roles.free()
        if score_claim(name) >= Claim.LIKELY or prediction_claim(name) >= Claim.LIKELY
    ]
    named = [roles.taken["score"]] if "score" in roles.taken else named
    numbers = [roles.sampled_numbers(name) for name in named if roles.table.is_numeric(name)]
    sides = [values for values in numbers if (values < (50 if (values > 50).any() else 0.5)).any()]
    if not sides:
        return None
    return lambda candidate: any(_is_cut_from(candidate, values) for values in sides)


def _is_cut_from(candidate: Candidate, values: np.ndarray) -> bool:
    in_order = candidate.cells.codes[np.argsort(values)][: np.isfinite(values).sum()]
    return len(in_order) >= 8 and np.count_nonzero(np.diff(in_order)) == 1


def _is_a_models_label(
    roles: Roles, columns: Candidates, candidate: Candidate, follows: Follows | None
) -> bool:
    """Whether a bare "label" or "class" is the model's answer, as in a Hugging Face pipeline's `label, score`."""
    if says_true(candidate.name) or (
        label_claim(candidate.name) == Claim.FAINT and not _leads_a_score(roles, candidate)
    ):
        return False
    if follows and not follows(candidate):
        return False
    others = [
        *columns.among(name for name in roles.free() if name != candidate.name),
        *folder_candidate(roles),
    ]
    others = [one for one in others if not prediction_claim(one.name) and not one.is_twin_of(candidate)]
    truths = [one for one in others if says_true(one.name) and label_claim(one.name) >= Claim.LIKELY]
    if any(one.has_classes_of(candidate) for one in truths):
        return True
    if not follows and not _leads_a_score(roles, candidate):
        return False
    if any(len(one.classes) > 1 and not one.only_numbers_rows(candidate) for one in truths):
        return True
    return any(
        (one.has_classes_of(candidate) and (one.has_names or label_claim(one.name) or not follows))
        or (not follows and label_claim(one.name) and len(one.classes) == len(candidate.classes))
        for one in others
    )


def _leads_a_score(roles: Roles, candidate: Candidate) -> bool:
    """Whether the next column is a score."""
    names = roles.table.columns
    at = names.index(candidate.name)
    return any(
        score_claim(name) >= Claim.LIKELY and holds_fractions(roles.table, name)
        for name in names[at + 1 : at + 2]
    )


def _taking_unnamed(roles: Roles, others: list[Candidate], label: Candidate) -> Roles:
    others = [one for one in others if prediction_claim(one.name)] or others
    others = [one for one in others if prediction_claim(one.name) or one.agreement(label).share < 1]
    likely = [
        one
        for one in others
        if prediction_claim(one.name) or one.has_names or one.agreement(label).beats_chance
    ]
    if len(likely) > 1 and not all(map(likely[0].is_twin_of, likely)):
        raise which_model(roles.table, "prediction", names_of(likely))
    if likely and (prediction_claim(likely[0].name) or (len(others) == 1 and is_evident(likely[0], label))):
        roles = taking_one_form(roles, "prediction", likely, numeric=label.is_numeric)
        return roles.saying(
            f'"{roles.taken["prediction"]}" is taken as the prediction, since it has the classes of the labels'
        )
    if not likely:
        return roles
    guess = {"prediction": likely[0].name}
    raise Question(
        roles.table,
        f"no column is named like a prediction. The classes of the labels are also in {quoted(names_of(others))}.",
        UseOption("Name the column with the model's answers", guess, names_of(others)),
        assumed=guess,
    )
