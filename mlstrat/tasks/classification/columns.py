"""Which columns hold the label and the predicted class. Headers nominate them, and the cells decide."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations, permutations

from mlstrat.formatting import quoted
from mlstrat.inputs.headers import (
    Claim,
    label_claim,
    prediction_claim,
    qualifiers,
    says_true,
    score_claim,
    words_of,
)
from mlstrat.inputs.predictions.questions import Question, which_column, which_model
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.spellings import class_key
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.candidates import Candidate, Candidates, names_of
from mlstrat.tasks.classification.labels import scored_classes

_LATER_RANKS = {"second", "third", "runner", "next", "alt", "alternative"}


def nominated(
    roles: Roles, columns: Candidates, claim: Callable[[str], Claim], least: Claim
) -> list[Candidate]:
    return columns.among(name for name in roles.free() if claim(name) >= least)


def strongest(candidates: Sequence[Candidate], claim: Callable[[str], Claim]) -> list[Candidate]:
    best = max((claim(candidate.name) for candidate in candidates), default=Claim.NONE)
    return [candidate for candidate in candidates if claim(candidate.name) == best]


def named_predictions(roles: Roles, columns: Candidates) -> list[Candidate]:
    """The chosen prediction, else the columns that are named like one."""
    if "prediction" in roles.taken:
        return [columns[roles.taken["prediction"]]]
    return first_guesses(nominated(roles, columns, prediction_claim, Claim.LIKELY))


def first_guesses(found: list[Candidate]) -> list[Candidate]:
    """Without the columns that hold a model's second and third guesses."""
    by_rank = sorted(found, key=lambda candidate: _rank(candidate.name))
    later = {second.name for first, second in combinations(by_rank[:30], 2) if _is_later_guess(second, first)}
    return [candidate for candidate in found if candidate.name not in later]


def _rank(header: str) -> int:
    words = words_of(header)
    return (
        2 if words & _LATER_RANKS else max((int(word[:9]) for word in words if word.isdecimal()), default=0)
    )


def _is_later_guess(second: Candidate, first: Candidate) -> bool:
    """Two models agree now and then. One model's first and second guess never do."""
    fit = first.agreement(second)
    is_ranked = words_of(second.name) & {"top", "rank", *_LATER_RANKS} and _rank(second.name) > _rank(
        first.name
    )
    return not fit.hits and (bool(is_ranked) or fit.rows * fit.chance >= 3)


def with_label(roles: Roles, columns: Candidates | None = None) -> Roles:
    """Of the columns named like a label, the one that fits the predictions; failing that, any column that does."""
    if "label" in roles.taken:
        return roles
    columns = columns or Candidates(roles)
    guesses = named_predictions(roles, columns)
    named = [
        candidate
        for candidate in nominated(roles, columns, label_claim, Claim.FAINT)
        if not any(candidate.only_numbers_rows(guess) for guess in guesses)
    ]
    named = _without_verdicts(named, guesses)
    fitting = [candidate for candidate in named if any(map(candidate.shares_classes, guesses))]
    if fitting:
        return _best_fitting(roles, columns, fitting, named, guesses)
    if not guesses:
        return taking_one_form(roles, "label", _labels_beside_scores(roles, columns, named), numeric=False)
    return _without_shared_classes(roles, columns, strongest(named, label_claim), guesses)


def _labels_beside_scores(roles: Roles, columns: Candidates, named: list[Candidate]) -> list[Candidate]:
    """Where no column has predictions, the classes in the scores' headers show which columns could be the label."""
    scored = scored_classes(roles) | set(map(class_key, roles.free()))
    real = [one for one in named if len(one.classes) > 1 or one.classes <= scored or len(roles.table) < 3]
    named = real or named
    best = strongest(named, label_claim)
    if fitting := [one for one in best if one.classes & scored]:
        return [one for one in best if any(map(one.is_twin_of, fitting))]
    named = _with_classes_in(roles, columns, scored, named) or named
    return strongest(named, label_claim) or _namesakes(roles, columns)


def _with_classes_in(
    roles: Roles, columns: Candidates, scored: set[str], named: list[Candidate]
) -> list[Candidate]:
    """The columns whose classes are those that the scores' headers name."""
    others = []
    if all(one.is_unique for one in named):
        unnamed = (name for name in roles.free()[:50] if not prediction_claim(name))
        others = [one for one in columns.among(unnamed) if one.has_names and one not in named]
    return [one for one in (*named, *others) if len(one.classes & scored) > max(1, len(one.classes) / 2)]


def _namesakes(roles: Roles, columns: Candidates) -> list[Candidate]:
    """Such as "churn" or "is_churn" beside "churn_prob"."""
    outputs = [
        *(name for name in roles.free() if score_claim(name) or prediction_claim(name)),
        roles.taken.get("score"),
    ]
    subjects = {qualifiers(name) for name in outputs if name}
    named = [
        name
        for name in roles.free()
        if name not in outputs and qualifiers(name) - {"is", "has"} in subjects - {frozenset()}
    ]
    return columns.among(named)


def _without_shared_classes(
    roles: Roles, columns: Candidates, named: list[Candidate], guesses: list[Candidate]
) -> Roles:
    """No column that is named like a label has any predicted class. It may spell them otherwise, or be no label."""
    stand_ins, claim = (
        _stand_ins(roles, columns, guesses),
        label_claim(named[0].name) if named else Claim.NONE,
    )
    is_plain = claim == Claim.PLAIN and (len(named[0].classes) > 1 or len(roles.table) < 6)
    if is_plain or any(one.is_twin_of(other) for one in named for other in stand_ins):
        rivals = [
            one for one in stand_ins if one.has_names and not any(map(one.is_twin_of, [*named, *guesses]))
        ]
        return taking_one_form(roles, "label", [*rivals, *named], numeric=False)
    if stand_ins:
        return _taking_stand_in(roles, stand_ins, guesses)
    if (
        claim == Claim.FAINT
    ):  # "category" is not enough where the cells have nothing to do with the predictions
        named = [
            one
            for one in named
            if any(one.is_numeric != guess.is_numeric or one.is_respelled_by(guess) for guess in guesses)
        ]
    return taking_one_form(roles, "label", named, numeric=False)


def _without_verdicts(candidates: list[Candidate], others: list[Candidate]) -> list[Candidate]:
    """Without columns such as "correct", which follow from a label and a prediction."""
    verdicts = {
        flag.name
        for flag, column in permutations(candidates[:12], 2)
        if words_of(flag.name) & {"correct", "is", "true"}
        and qualifiers(flag.name) | words_of(flag.name) & {"correct"}
        if any(flag.marks_agreement(column, other) for other in others[:12])
    }
    return [candidate for candidate in candidates if candidate.name not in verdicts] or candidates


def _skill(candidate: Candidate, others: Sequence[Candidate]) -> float:
    return max((candidate.agreement(other).skill for other in others), default=0)


def _best_fitting(
    roles: Roles,
    columns: Candidates,
    fitting: list[Candidate],
    named: list[Candidate],
    guesses: list[Candidate],
) -> Roles:
    guess = max(guesses, key=lambda one: _skill(one, fitting))
    fitting = [one for one in fitting if len(one.classes) > 1 or len(roles.table) < 6] or fitting
    best = strongest(fitting, label_claim)
    if label_claim(best[0].name) == Claim.PLAIN:
        best += [
            one
            for one in fitting
            if label_claim(one.name) == Claim.LIKELY
            and says_true(one.name)
            and one.has_names
            and one.has_classes_of(guess)
        ]
    # A question suggests its first candidate, which must not be one that the data contradicts.
    standing = sorted(best, key=lambda one: any(_contradicts(other, one, guess) for other in best))
    if len(standing) == 1 and not standing[0].agreement(guess).is_good:
        # An outright "label" stays the label beside a column that merely drives a bad model, such as a background.
        is_plain = label_claim(standing[0].name) == Claim.PLAIN
        others = fitting if is_plain else _stand_ins(roles, columns, guesses)
        standing = [one for one in others if _contradicts(one, standing[0], guess)] + standing
    other_forms = [
        one
        for one in named
        if one.is_numeric != standing[0].is_numeric
        and one.is_twin_of(standing[0])
        and len(one.classes) > 1
        and max(label_claim(one.name), len(one.classes)) > 2
    ]
    if len(standing) == 1 and standing[0].is_numeric and len(other_forms) == 1:
        standing += other_forms
    return taking_one_form(roles, "label", standing, numeric=False)


def _contradicts(better: Candidate, worse: Candidate, guess: Candidate) -> bool:
    return worse.agreement(guess).is_contradicted_by(better.agreement(guess))


def _stand_ins(roles: Roles, columns: Candidates, guesses: list[Candidate]) -> list[Candidate]:
    """The columns that have the predictions' classes, whatever their header, best fit first."""
    if not guesses:
        return []
    others = columns.among(name for name in roles.free() if not prediction_claim(name))
    fitting = [
        one
        for one in others
        if any(one.has_classes_of(guess) or one.is_respelled_by(guess) for guess in guesses)
    ]
    return sorted(fitting, key=lambda one: -_skill(one, guesses))


def is_evident(candidate: Candidate, other: Candidate) -> bool:
    """Whether the cells alone show that these two are a label and its prediction, one way round or the other."""
    if candidate.is_respelled_by(other):
        return True
    fit = candidate.agreement(other)
    is_namesake = bool(qualifiers(candidate.name)) and qualifiers(candidate.name) <= words_of(other.name)
    if is_namesake:  # as "churn" and "predicted_churn"
        return True
    return fit.hits < fit.rows and (fit.is_good or (candidate.has_names and fit.skill > 0.2))


def _taking_stand_in(roles: Roles, stand_ins: list[Candidate], guesses: list[Candidate]) -> Roles:
    guess = max(guesses, key=lambda one: _skill(one, stand_ins))
    stand_ins = [
        one for one in stand_ins if qualifiers(one.name) == qualifiers(guess.name) != set()
    ] or stand_ins
    if len(stand_ins) == 1 and is_evident(stand_ins[0], guess):
        remark = f'"{stand_ins[0].name}" is taken as the label, since it has the classes of "{guess.name}"'
        return roles.taking("label", names_of(stand_ins)).saying(remark)
    fit = stand_ins[0].agreement(guess)
    likeliest = stand_ins[0].name if fit.beats_chance or fit.skill >= 0.5 else None
    raise Question(
        roles.table,
        f'no column is named like a label. The classes of "{guess.name}" are also in {quoted(names_of(stand_ins))}.',
        UseOption("Name the column with the true classes", {"label": likeliest}, names_of(stand_ins)),
        UseOption("Or take them from a second file", {"labels": None}),
        assumed={"label": stand_ins[0].name},
    )


def with_prediction(roles: Roles, columns: Candidates) -> Roles:
    """Of the columns named like a prediction, the one that has the labels' classes. Several are several models."""
    label = columns[roles.taken["label"]] if "label" in roles.taken else None
    if "prediction" in roles.taken:
        return replace(
            roles, rivals=tuple(_rivals(roles, columns, columns[roles.taken["prediction"]], label))
        )
    guesses = named_predictions(roles, columns)
    if label and len(guesses) > 1:
        guesses = [one for one in guesses if not one.only_numbers_rows(label)] or guesses
        fitting = [one for one in guesses if one.shares_classes(label)]
        guesses = [one for one in guesses if one in fitting or any(map(one.is_twin_of, fitting))] or guesses
        guesses = strongest(_without_verdicts(guesses, [label]), prediction_claim)
    if len(guesses) > 1 and not _say_the_same(roles, guesses):
        models = [one for one in guesses if label and one.shares_classes(label)] or guesses
        raise which_model(roles.table, "prediction", names_of(models if len(models) > 1 else guesses))
    return taking_one_form(roles, "prediction", guesses, numeric=bool(label and label.is_numeric))


def _rivals(roles: Roles, columns: Candidates, chosen: Candidate, label: Candidate | None) -> list[str]:
    """The columns of other models' predictions, whose scores must not be taken for this one's."""
    if prediction_claim(chosen.name) >= Claim.LIKELY:
        others = nominated(roles, columns, prediction_claim, Claim.LIKELY)
        others = [one for one in others if one.shares_classes(chosen) or one.shares_classes(label or chosen)]
    else:
        others = [
            one
            for one in columns.among(roles.free())
            if one.has_classes_of(chosen) or one.has_classes_of(label or chosen)
        ]
    return [one.name for one in others if not _is_later_guess(one, chosen)]


def _say_the_same(roles: Roles, candidates: list[Candidate]) -> bool:
    """In every row, as a class's number and its name do."""
    forms = [[one for one in candidates if one.is_numeric == numeric] for numeric in (True, False)]
    if any(one.agreement(form[0]).share < 1 for form in forms for one in form):
        return False
    groupings = [roles.table.text(one.name).factorize()[0] for one in candidates]
    return all((groupings[0] == other).all() for other in groupings)


def taking_one_form(roles: Roles, role: str, candidates: list[Candidate], *, numeric: bool) -> Roles:
    """Columns that say the same are no question: the wanted form is taken."""
    if len(candidates) < 2:
        return roles.taking(role, names_of(candidates))
    if not _say_the_same(roles, candidates):
        if all(len(one.classes) == 1 for one in candidates):
            return roles.taking(role, [candidates[0].name])
        raise which_column(roles.table, role, names_of(candidates))
    kept = next((one for one in candidates if one.is_numeric == numeric), candidates[0])
    return roles.spending(set(names_of(candidates)) - {kept.name}).taking(role, [kept.name])
