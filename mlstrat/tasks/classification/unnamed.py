"""Files in which no header says "prediction": a tool may call the model's answer "label", or after the model."""

from collections.abc import Callable
from itertools import combinations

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
from mlstrat.inputs.predictions.questions import Question, which_model
from mlstrat.inputs.predictions.roles import Roles, holds_numbers
from mlstrat.inputs.spellings import is_number
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.candidates import Candidate, Candidates, names_of
from mlstrat.tasks.classification.columns import (
    first_guesses,
    is_evident,
    nominated,
    strongest,
    taking_one_form,
    with_label,
    with_prediction,
)
from mlstrat.tasks.classification.evidence import are_twins
from mlstrat.tasks.classification.labels import folder_candidate
from mlstrat.tasks.classification.scores import class_scores, descend

Follows = Callable[[Candidate], bool]
"""Whether a column is the answer that the file's scores give."""


def with_unnamed_prediction(roles: Roles, columns: Candidates) -> Roles:
    """The label and, unless the scores are to give it, the prediction."""
    named = [] if "label" in roles.taken else nominated(roles, columns, label_claim, Claim.FAINT)
    unused = columns.among(name for name in roles.free() if not score_claim(name))
    if len(unused) + len(folder_candidate(roles)) + ("label" in roles.taken) < 2:
        return with_label(roles, columns)
    follows = _answer_of_scores(roles, [columns[roles.taken["label"]]] if "label" in roles.taken else named)
    answers = names_of(one for one in named if _is_a_models_label(roles, unused, one, follows))
    if len(answers) > 1:
        raise which_model(roles.table, "prediction", answers)
    if answers:
        remark = f'"{answers[0]}" is taken as the model\'s answer, and not as the true class'
        return with_prediction(
            with_label(roles.taking("prediction", answers).saying(remark), columns), columns
        )
    is_given = "label" in roles.taken
    roles = with_label(roles, columns)
    if "label" not in roles.taken:
        pairs = combinations([one for one in unused[:30] if one.has_names], 2)
        if pair := next(
            (pair for pair in pairs if pair[0].has_classes_of(pair[1]) and is_evident(*pair)), None
        ):
            raise _which_way(roles, *pair)
        return roles
    label = columns[roles.taken["label"]]
    others = [one for one in unused if one.name in roles.free() and _could_answer(one, label)]
    if follows:
        others = [one for one in others if follows(one) and not one.is_twin_of(label)][:1]
        return roles.taking("prediction", names_of(others))
    others = first_guesses(others)
    if not is_given and len(others) == 1 and _could_be_reversed(roles, label, others[0]):
        raise _which_way(roles, label, others[0])
    return _taking_unnamed(roles, others, label)


def _which_way(roles: Roles, first: Candidate, second: Candidate) -> Question:
    """Agreement is the same both ways round, so the data cannot tell. Answers are mostly added after the truth."""
    first, second = sorted((first, second), key=lambda one: roles.table.columns.index(one.name))
    ways = [
        {"label": one.name, "prediction": other.name} for one, other in ((first, second), (second, first))
    ]
    return Question(
        roles.table,
        f'"{first.name}" and "{second.name}" hold the same classes. Which is the true one, and which the model\'s?',
        *(
            UseOption(f'If "{way["label"]}" is the true one, say so', way, [first.name, second.name])
            for way in ways
        ),
        assumed=ways[0],
    )


def _could_be_reversed(roles: Roles, label: Candidate, other: Candidate) -> bool:
    """A bare "label" may be a pipeline's if it comes second, or has a confidence that is not the other column's."""
    scores = [name for name in roles.free() if score_claim(name) == Claim.PLAIN]
    if says_true(label.name) or prediction_claim(other.name) or other.is_twin_of(label):
        return False
    order = roles.table.columns.index
    if not scores:
        return other.has_names and order(other.name) < order(label.name)
    has_the_score = _leads_a_score(roles, other, Claim.FAINT)
    return bool(label_claim(other.name)) or order(other.name) < order(label.name) or not has_the_score


def _could_answer(candidate: Candidate, label: Candidate) -> bool:
    """Whether it has the label's classes; or, under a header that a model's answer could have, others for them."""
    if is_surely_true(candidate.name):
        return False
    if candidate.has_classes_of(label) or label.is_respelled_by(candidate):
        return True
    is_other_form = candidate.is_numeric != label.is_numeric and 1 < len(candidate.classes) <= len(
        label.classes
    )
    return _has_answers_header(candidate) and is_other_form and not candidate.is_twin_of(label)


def _has_answers_header(candidate: Candidate) -> bool:
    """Once the true class is found, a bare "label" beside it is named like a model's answer too."""
    name = candidate.name
    return bool(prediction_claim(name)) or (label_claim(name) == Claim.PLAIN and not says_true(name))


def _answer_of_scores(roles: Roles, labels: list[Candidate]) -> Follows | None:
    """None where no score could give a prediction, as a confidence cannot."""
    found = (
        class_scores(roles, list(one.classes), None, sampled=True)[1]
        for one in strongest(labels, label_claim)[:5]
    )
    scores = next(filter(None, found), None) if labels else class_scores(roles, [], None, sampled=True)[1]
    if scores is not None and scores.matrix is not None:
        if all(map(is_number, scores.classes)) and descend(scores.matrix):
            return lambda candidate: _leads_ranked_scores(roles, candidate, labels)
        largest = pd.Categorical(scores.matrix.argmax(axis=1))
        return lambda candidate: (
            len(largest) >= 8 and len(candidate.classes) > 1 and are_twins(candidate.cells, largest)
        )
    if not any(len(label.classes) <= 2 for label in labels):
        return None
    named = [
        name
        for name in roles.free()
        if score_claim(name) >= Claim.LIKELY or prediction_claim(name) >= Claim.LIKELY
    ]
    named = [roles.taken["score"]] if "score" in roles.taken else named
    numbers = [roles.sampled_numbers(name) for name in named if holds_numbers(roles.table, name)]
    low = [values < (50 if (values > 50).any() else 0.5) for values in numbers]
    sides = [values for values, is_low in zip(numbers, low, strict=True) if is_low.any()]
    # Beside a confidence, a score that is always low is the runner-up's.
    if not sides or (len(sides) < len(numbers) and all(is_low.all() for is_low in low if is_low.any())):
        return None
    return lambda candidate: any(_is_cut_from(candidate, values) for values in sides)


def _leads_ranked_scores(roles: Roles, candidate: Candidate, labels: list[Candidate]) -> bool:
    """Scores that always fall are a constant model's, unless a column that fits the labels comes just before them."""
    return _leads_a_score(roles, candidate, Claim.FAINT) and any(
        0.5 <= candidate.agreement(label).skill < 1 for label in labels
    )


def _is_cut_from(candidate: Candidate, values: Floats) -> bool:
    in_order = candidate.cells.codes[np.argsort(values)][: np.isfinite(values).sum()]
    return len(in_order) >= 8 and np.count_nonzero(np.diff(in_order)) == 1


def _is_a_models_label(
    roles: Roles, unused: list[Candidate], candidate: Candidate, follows: Follows | None
) -> bool:
    """Whether a bare "label" or "class" is the model's answer, as in a Hugging Face pipeline's `label, score`."""
    leads_a_score = _leads_a_score(roles, candidate)
    if says_true(candidate.name) or (follows and not follows(candidate)):
        return False
    words = words_of(candidate.name)
    if not words & {"label", "labels"} and not (leads_a_score and "class" in words):
        return False
    others = [
        one
        for one in (*unused, *folder_candidate(roles))
        if one is not candidate and not prediction_claim(one.name) and not _repeats(one, candidate)
    ]
    if follows:  # a flag has the same 1 and 0 as the labels of a model that is always right, or always wrong
        others = [
            one
            for one in others
            if one.has_names or not one.shares_classes(candidate) or one.agreement(candidate).skill > 0.3
        ]
        others = [one for one in others if not says_true(one.name) or label_claim(one.name) > Claim.FAINT]
    truths = [one for one in others if says_true(one.name) and label_claim(one.name) >= Claim.LIKELY]
    if any(one.has_classes_of(candidate) and "original" not in words_of(one.name) for one in truths):
        return True
    if not follows and not leads_a_score:
        return False
    if any(len(one.classes) > 1 and not one.only_numbers_rows(candidate) for one in truths):
        return True
    alike = [one for one in others if one.has_classes_of(candidate) or one.is_respelled_by(candidate)]
    if follows:
        return any(one.has_names or label_claim(one.name) or leads_a_score for one in alike)
    return bool(alike) or any(
        label_claim(one.name) and len(one.classes) == len(candidate.classes) for one in others
    )


def _repeats(first: Candidate, second: Candidate) -> bool:
    """Whether they say the same, in the same or in other terms."""
    return first.agreement(second).share == 1 if first.shares_classes(second) else first.is_twin_of(second)


def _leads_a_score(roles: Roles, candidate: Candidate, least: Claim = Claim.LIKELY) -> bool:
    """Whether the next column is a score."""
    names = roles.table.columns
    following = names[names.index(candidate.name) + 1 :][:1]
    return any(score_claim(name) >= least and holds_numbers(roles.table, name) for name in following)


def _taking_unnamed(roles: Roles, others: list[Candidate], label: Candidate) -> Roles:
    others = [one for one in others if prediction_claim(one.name) or one.agreement(label).share < 1]
    others = strongest(others, prediction_claim)
    others = [one for one in others if _has_answers_header(one)] or others
    likely = [
        one
        for one in others
        if _has_answers_header(one)
        or one.has_names
        or not one.shares_classes(label)
        or one.agreement(label).beats_chance
        or is_evident(one, label)
    ]
    if len(likely) > 1 and not all(map(likely[0].is_twin_of, likely)):
        raise which_model(roles.table, "prediction", names_of(likely))
    is_clear = (
        len(others) == 1
        and not says_true(others[0].name)
        and (
            _has_answers_header(others[0])
            or is_evident(others[0], label)
            or not others[0].shares_classes(label)
        )
    )
    if likely and (prediction_claim(likely[0].name) or is_clear):
        roles = taking_one_form(roles, "prediction", likely, numeric=label.is_numeric)
        return roles.saying(
            f'"{roles.taken["prediction"]}" is taken as the prediction, as the only column that fits the labels'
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
