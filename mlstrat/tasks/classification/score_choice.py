"""Which of a table's lone scores is the model's: not the true class's probability, and not another model's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat.arrays import Bools, Floats
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import Claim, prediction_claim, says_true, score_claim, words_of
from mlstrat.inputs.predictions.questions import Question, which_column, which_model
from mlstrat.inputs.predictions.roles import (
    Roles,
    holds_fractions,
    holds_numbers,
    sample_rows,
)
from mlstrat.inputs.spellings import class_key, longer_or_shorter
from mlstrat.inputs.tables.table import tokens
from mlstrat.messages import Message, UseOption
from mlstrat.tasks.classification.evidence import agreement

_MOST_COLUMNS = 50


@dataclass(frozen=True, eq=False)
class _Score:
    name: str
    claim: Claim
    values: Floats
    """In the sampled rows, with percentages as fractions."""

    @property
    def is_probability(self) -> bool:
        return not ((self.values < 0) | (self.values > 1.001)).any() and "logit" not in self.name.lower()


def _lone_scores(roles: Roles) -> list[_Score]:
    """The columns named like a score, and all others that hold fractions."""
    table, found = roles.table, []
    for name in sorted(roles.free(), key=lambda name: not (score_claim(name) or prediction_claim(name)))[
        :_MOST_COLUMNS
    ]:
        if not holds_numbers(table, name) or not (score_claim(name) or holds_fractions(table, name)):
            continue
        values = roles.sampled_numbers(name)
        if np.isnan(values).all():
            continue
        claim = score_claim(name) or min(prediction_claim(name), Claim.LIKELY)
        if is_log_probability(name):
            values = np.exp(np.minimum(values, 0))
        elif claim >= Claim.LIKELY and 50 < np.nanmax(values) <= 100:
            values = values / 100
        found.append(_Score(name, claim, values))
    return found


def is_log_probability(header: str) -> bool:
    words = words_of(header)
    return "logprob" in words or ("log" in words and bool(words & {"p", "prob", "proba", "probability"}))


def class_in_header(header: str, classes: Sequence[str]) -> str | None:
    """
    >>> [class_in_header(header, ["bats", "non-bats"]) for header in ["p_bat", "P(non-bats)", "top_score"]]
    ['bats', 'non-bats', None]
    """
    words, by_words = tokens(header), {" ".join(tokens(name)): name for name in classes}
    spans = [
        " ".join(words[at : at + size])
        for size in range(min(len(words), 6), 0, -1)
        for at in range(len(words) - size + 1)
    ]
    if len(by_words) == len(classes) and (named := next((span for span in spans if span in by_words), None)):
        return by_words[named]
    if len(words) > 1 and words[-1].isdecimal():
        return next((name for name in classes if class_key(name) == words[-1]), None)
    own = [word for word in words if len(word) > 2 and not (score_claim(word) or prediction_claim(word))]
    return (
        next(filter(None, (longer_or_shorter(word, classes) for word in own)), None)
        if len(classes) <= 50
        else None
    )


def with_deciding_score(roles: Roles, labels: pd.Categorical) -> Roles:
    """For a file without predictions: the score from which they follow."""
    if "score" in roles.taken:
        return roles
    found = [
        one
        for one in _lone_scores(roles)
        if not says_true(one.name) or class_in_header(one.name, labels.categories)
    ]
    named = [one for one in found if one.claim >= Claim.LIKELY]
    if not named and len(labels.categories) == 2:
        truth = labels[sample_rows(len(labels))]
        fitting = [one for one in found if one.is_probability and _cut_fits(one, truth)]
        named = [one for one in fitting if one.claim]
        if not named and fitting:
            guess = {"score": fitting[0].name}
            raise Question(
                roles.table,
                f"no column is named like a prediction, but {quoted(_names(fitting), last='or')} could be a probability.",
                UseOption("If it is the model's, name it", guess, _names(fitting)),
                assumed=guess,
            )
    named = _one_form_each([one for one in named if one.claim == Claim.PLAIN] or named)
    # Beside the probability of one class, a confidence cannot tell which class is meant.
    named = [one for one in named if (one.values < 0.5).any()] or named
    if len(named) > 1 and len(labels.categories) == 2:
        raise which_model(roles.table, "score", _names(named))
    return roles.taking("score", _names(named)[:1])


def _cut_fits(score: _Score, labels: pd.Categorical) -> bool:
    above = (score.values >= 0.5).astype(int)
    fits = [
        agreement(labels, pd.Categorical.from_codes(side, labels.categories)) for side in (above, 1 - above)
    ]
    return any(fit.is_good or (score.claim and fit.skill >= 0.4) for fit in fits)


def with_score_of_predictions(roles: Roles, labels: pd.Categorical, predicted: pd.Categorical) -> Roles:
    """The score that goes with the predictions, with a word on any that looks like it and is not."""
    if "score" in roles.taken:
        return roles
    rows = sample_rows(len(labels))
    classes = list(labels.categories.union(predicted.categories))
    guesses = predicted[rows]
    wrong = np.asarray(labels[rows], object) != np.asarray(guesses, object)
    found = _lone_scores(roles)
    if roles.rivals:
        found = [one for one in found if roles.model_of(one.name) not in roles.rivals]
    if len(classes) == 2 and (deciding := [one for one in found if _decides(one, guesses)]):
        return roles.taking("score", [max(deciding, key=lambda one: (one.is_probability, one.claim)).name])
    # Whatever its header, one that is never under 1/k and far lower in the errors is worth a word.
    found = [
        one for one in found if one.claim or (_could_be_largest(one, len(classes)) and _warns_of(one, wrong))
    ]
    candidates = []
    for one in found:
        if objection := _objection(roles, one, found, classes, wrong):
            is_expected = one.claim >= Claim.LIKELY or objection.startswith(
                "it is the probability of the true"
            )
            roles = roles.saying(f'"{one.name}" is not the confidence: {objection}') if is_expected else roles
        else:
            candidates.append(one)
    best = max((_claim(roles, one, wrong, len(classes)) for one in candidates), default=Claim.NONE)
    if best < Claim.LIKELY:
        if doubtful := _names([one for one in candidates if _could_be_largest(one, len(classes))]):
            advice = UseOption("If that is the model's confidence, say so", {"score": doubtful[0]}, doubtful)
            return roles.saying(Message(f"not taken as a score: {quoted(doubtful)}.", advice))
        return roles
    candidates = _one_form_each(
        [one for one in candidates if _claim(roles, one, wrong, len(classes)) == best]
    )
    candidates = [one for one in candidates if _could_be_largest(one, len(classes))] or candidates
    highest = [
        one for one in candidates if not any((one.values < other.values).any() for other in candidates)
    ]
    if len(highest or candidates) > 1:
        raise which_column(roles.table, "score", _names(candidates))
    return roles.taking("score", _names(highest or candidates))


def _names(scores: list[_Score]) -> list[str]:
    return [score.name for score in scores]


def _one_form_each(scores: list[_Score]) -> list[_Score]:
    """A probability, its logit and its percentage put the rows in one order. The probability is kept."""
    kept: list[_Score] = []
    for score in sorted(scores, key=lambda one: not one.is_probability):
        if not any(_is_form_of(score, other) for other in kept):
            kept.append(score)
    return kept


def _is_form_of(score: _Score, other: _Score) -> bool:
    if score.is_probability:
        return np.allclose(score.values, other.values, atol=0.006, equal_nan=True)
    return not (np.diff(other.values[np.argsort(score.values)]) < -0.006).any()


def _decides(score: _Score, guesses: pd.Categorical) -> bool:
    """Whether a threshold on it gives the predictions. The less its header says, the more rows must show that."""
    known = np.isfinite(score.values)
    sides = [score.values[known & (guesses.codes == code)] for code in np.unique(guesses.codes)]
    if len(sides) != 2 or not all(map(len, sides)) or (score.claim < Claim.LIKELY and known.sum() < 10):
        return False
    low, high = sorted(sides, key=np.mean)
    if not score.claim or (score.claim == Claim.FAINT and min(len(low), len(high)) < 5):
        return score.is_probability and low.max() <= 0.5 <= high.min() and low.min() < 0.5
    return low.max() <= high.min() and low.min() < min(0.5, high.min())


def _objection(
    roles: Roles, score: _Score, others: list[_Score], classes: Sequence[str], wrong: Bools
) -> str | None:
    if roles.rivals and roles.model_of(score.name) is None:
        return "nothing shows which model it belongs to"
    named = class_in_header(score.name, classes)
    if named and len(classes) == 2 and not says_true(score.name):
        return None
    if _is_of_true_class(score, others, len(classes), wrong):
        return "it is the probability of the true class"
    if named and not (named.isdecimal() and _could_be_largest(score, len(classes))):
        return f'it is the score of one class, "{named}"'
    return None if score.is_probability else "it is no probability"


def _is_of_true_class(score: _Score, others: list[_Score], classes: int, wrong: Bools) -> bool:
    """That probability is never over one half in an error, and equals the confidence where the model is right."""
    values = score.values
    if (values[wrong] > 0.5).any() or not score.is_probability:
        return False
    if says_true(score.name):
        return True
    for other in others:
        is_equal = np.isclose(values, other.values, atol=0.006)
        if is_equal[~wrong].all() and (~wrong).any() and (values[wrong] < other.values[wrong] - 0.006).any():
            return True
    too_low = values < 1 / classes - 0.01
    return bool(
        min(wrong.sum(), (~wrong).sum()) >= 3 and too_low[wrong].mean() > 0.5 and not too_low[~wrong].any()
    )


def _could_be_largest(score: _Score, classes: int) -> bool:
    """The largest of k probabilities is at least 1/k."""
    return score.is_probability and not (score.values < 1 / classes - 0.01).any()


def _claim(roles: Roles, score: _Score, wrong: Bools, classes: int) -> Claim:
    """Its header's claim. A faint one, as of "svm_score", holds if it is this model's, or lower in the errors."""
    if score.claim != Claim.FAINT or not _could_be_largest(score, classes):
        return score.claim
    prediction = roles.taken["prediction"]
    if roles.rivals or words_of(score.name) & words_of(prediction):
        return Claim.LIKELY
    return Claim.LIKELY if _warns_of(score, wrong) else Claim.FAINT


def _warns_of(score: _Score, wrong: Bools) -> bool:
    """Whether it is lower in the errors, by three standard errors."""
    known = np.isfinite(score.values)
    errors, rest = score.values[known & wrong], score.values[known & ~wrong]
    if min(len(errors), len(rest)) < 3:
        return False
    noise = np.sqrt(errors.var(ddof=1) / len(errors) + rest.var(ddof=1) / len(rest))
    return bool(rest.mean() - errors.mean() > 3 * noise)
