"""Labels that are in no one column: they are spread over a column for each class, or name the pictures' folders."""

import re
from collections import defaultdict
from os.path import commonprefix

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.errors import MlstratError
from mlstrat.inputs.generation_headers import Part, part_of
from mlstrat.inputs.headers import Claim, around_class, label_claim, prediction_claim, score_claim
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.spellings import class_key
from mlstrat.inputs.transcript_headers import names_hypothesis, names_transcripts
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.candidates import Candidate, Candidates
from mlstrat.tasks.classification.cells import one_hot_classes


def with_one_hot_labels(roles: Roles, columns: Candidates) -> Roles:
    """From columns of 1 and 0, such as `true_cat` and `true_dog`, or `cat` and `dog` beside `p_cat` and `p_dog`."""
    if "label" in roles.taken or any(label_claim(name) == Claim.PLAIN for name in roles.free()):
        return roles
    scored, families = scored_classes(roles), defaultdict[str, dict[str, str]](dict)
    for name in roles.free():
        found = re.fullmatch(r"(?i)(label|true|target|y|gt|actual|is)[_ .](.+)", name)
        if (
            found
            and not prediction_claim(name)
            and (found[1].lower() != "is" or class_key(found[2]) in scored)
        ):
            families[found[1]][name] = found[2]
        elif class_key(name) in scored:
            families[""][name] = name
    for family in families.values():
        flags = [one for one in columns.among(family) if one.classes <= {"0", "1"}]
        if len(flags) > 1 and len(flags) == min(len(family), 200):
            remark = f"the labels come from a column for each class: {formatting.quoted(family, 3)}"
            labels = one_hot_classes(roles.table, family)
            return roles.spending(family).deriving("label", "the column with a 1", labels).saying(remark)
    return roles


def scored_classes(roles: Roles) -> set[str]:
    """The classes that headers such as `p_cat` name, also behind words that all share, as in `pet_cat_score`."""
    around = {
        name: around_class(name) for name in roles.free() if score_claim(name) or prediction_claim(name)
    }
    names = [name.removeprefix(parts[0]).removesuffix(parts[1]) for name, parts in around.items() if parts]
    shared = re.sub(r"[^\W_]*$", "", commonprefix(names))  # noqa: RUF071  (these are no paths)
    return {class_key(form) for name in names for form in (name, name.removeprefix(shared))}


def _folders(paths: pd.Series) -> pd.Series:
    return paths.str.extract(r"([^\\/]+)[\\/][^\\/]*$")[0].fillna("")


def folder_candidate(roles: Roles) -> list[Candidate]:
    """The folders of the pictures, if there are any, as a column that could hold the labels."""
    if PICTURE_FIELD not in roles.taken:
        return []
    column = roles.taken[PICTURE_FIELD]
    folders = Candidate.of("folder", _folders(roles.sample(column).text(column)))
    return [folders] if folders.classes and not folders.cells.isna().any() else []


def with_folder_labels(roles: Roles, columns: Candidates, options: ImportOptions) -> Roles:
    """Each picture's folder, if the folders are named as the predictions or the scores are."""
    if "prediction" in roles.taken:
        guessed = set(columns[roles.taken["prediction"]].classes)
    else:
        guessed = scored_classes(roles) | set(map(class_key, roles.free()))
    for folders in folder_candidate(roles):
        named = folders.classes
        if np.mean([name in guessed for name in named]) > 0.5 or (options.classes and len(named) > 1):
            column = roles.taken[PICTURE_FIELD]
            roles = roles.deriving("label", f"the folder in {column}", _folders(roles.table.text(column)))
            return roles.saying(
                "no column has the labels, so the names of the pictures' folders are taken as labels"
            )
    return roles


def no_labels(roles: Roles, cause: str) -> MlstratError:
    return roles.table.error(
        cause,
        UseOption("Name the column with the true classes", {"label": None}, roles.free()),
        UseOption("Or take them from a second file", {"labels": None}),
        *graded_remedies(roles),
        *transcript_remedies(roles),
    )


def transcript_remedies(roles: Roles) -> list[UseOption]:
    """For a column that is named as a recognizer's output, and was not recognised as one."""
    named = [name for name in roles.free()[:200] if names_transcripts(name) and names_hypothesis(name)]
    if not named:
        return []
    return [
        UseOption(f'If "{named[0]}" holds transcripts, say so', {"task": "transcript"}),
        UseOption("Or, if it holds translations or answers,", {"task": "graded", "prediction": named[0]}),
    ]


def graded_remedies(roles: Roles) -> list[UseOption]:
    """The way to the other task, if a column is named like outputs and holds sentences."""
    columns = [name for name in roles.table.columns[:200] if part_of(name) in (Part.OUTPUT, Part.ANSWER)]
    texts = (roles.sample(name).text(name) for name in columns if roles.table.frame[name].dtype == "str")
    if any(text.str.count(r"[^\W\d] [^\W\d]").median() >= 3 for text in texts):
        return [UseOption("If the outputs are generated text, say so", {"task": "graded"})]
    return []
