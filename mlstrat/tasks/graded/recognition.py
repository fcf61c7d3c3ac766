"""Telling a table of generated outputs from one of classes. In doubt, it is one of classes."""

import re
from dataclasses import replace

import pandas as pd

from mlstrat.errors import MlstratError
from mlstrat.inputs.generation_headers import Part, part_of
from mlstrat.inputs.headers import words_of
from mlstrat.inputs.predictions.examples import read_examples
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import SeveralModels
from mlstrat.inputs.predictions.roles import Roles, holds_fractions, holds_vectors, sample_rows
from mlstrat.inputs.spellings import class_key
from mlstrat.inputs.tables.table import Table, key
from mlstrat.tasks.classification.reading import read_targets as read_classes
from mlstrat.tasks.graded import columns
from mlstrat.tasks.graded.conversations import holds_chats, holds_replies
from mlstrat.tasks.graded.grades import candidates
from mlstrat.tasks.graded.matching import LONGEST_ANSWER

_OF_CLASSES = {"label", "labels", "class", "classes", "category", "intent", "sentiment", "y"}
_GENERATED = {"completion", "generation", "response", "output"}
_MOST_COLUMNS = 50


def holds_generated_outputs(table: Table, options: ImportOptions) -> bool:
    if table.log or options.choices("correct"):
        return True
    if any(option is not None for option in (options.labels, options.classes, options.positive)):
        return False
    if not options.choices("text") and not any(
        part_of(name) in (Part.QUESTION, Part.PROMPT, Part.CONTEXT) or key(name) in _GENERATED
        for name in table.columns
    ):
        return False
    roles = Roles.chosen(replace(table, frame=table.frame.iloc[sample_rows(len(table))]), options)
    given = [table.chosen(choice, "text") for choice in options.choices("text")] or columns.inputs(roles)
    chosen = [table.chosen(choice, "prediction") for choice in options.choices("prediction")]
    found = chosen or columns.outputs(roles)
    named = [name for name in table.columns if part_of(name)]
    if not found:
        # A classifier's answers about conversations have a column of their own, or scores.
        is_classified = roles.free("label") and (roles.free("score") or roles.free("class", "prediction"))
        return not is_classified and any(holds_replies(roles.table, name) for name in named)
    if part_of(found[0]) is Part.ANSWER and any(
        holds_chats(roles.table, name, answered=True) for name in named
    ):
        return True
    roles = replace(roles, taken={**roles.taken, "prediction": found[0]}, rivals=tuple(found[1:]))
    roles = roles.spending(given)
    references = columns.references(roles)
    found_grades = candidates(roles, None)
    grades = [marks.column for marks in found_grades]
    # Results that leave out their inputs, as HumanEval's do, are known by their verdicts.
    if not given and not (key(found[0]) in _GENERATED and any(marks.is_verdict for marks in found_grades)):
        return False
    is_asked = not given or any(part_of(name) is not Part.CONTEXT or "." in name for name in given)
    # A text beside a prediction, and nothing else, could be a transcript.
    if not (is_asked or references or grades):
        return False
    if _could_be_classes(roles, references, is_asked, bool(grades)):
        return False
    texts = [name for name in found if not _repeats(roles.table.text(name))] or found[:1]
    # The class reader is slow on long texts, and their beginnings tell it as much.
    cut = {
        name: roles.table.text(name).str.slice(0, LONGEST_ANSWER) for name in (*given, *texts, *references)
    }
    sample = replace(roles.table, frame=roles.table.frame.assign(**cut))
    return not _is_classified_elsewhere(sample, options, texts, grades)


def _is_classified_elsewhere(
    sample: Table, options: ImportOptions, outputs: list[str], grades: list[str]
) -> bool:
    """Whether the other columns read as a classifier's run. The supposed outputs are then what it classified."""
    try:
        targets = read_classes(read_examples(sample, options), options)
    except SeveralModels as question:
        answered = replace(options, **question.assumed)
        return answered != options and _is_classified_elsewhere(sample, answered, outputs, grades)
    except MlstratError:
        return False
    taken = targets.roles.taken
    if {taken["label"], taken.get("prediction")} & {*outputs, *grades}:
        return False
    return len(targets.labels.categories) <= max(3, len(targets.labels) / 2)


def _could_be_classes(roles: Roles, references: list[str], is_asked: bool, is_graded: bool) -> bool:
    table, output = roles.table, roles.taken["prediction"]
    texts = table.text(output)
    is_long = texts.str.len().median() > LONGEST_ANSWER
    is_prose = texts.str.count(" ").median() >= 4 and not texts.str.startswith("[").all()
    named_so = any(words_of(name) & _OF_CLASSES for name in (output, *references))
    is_predicted = bool(words_of(output) & {"pred", "preds", "predicted", "prediction", "predictions"})
    if holds_fractions(table, output) and not is_graded:
        return True
    if holds_vectors(table, output) and (named_so or is_predicted):
        return True
    if named_so and is_predicted and not (is_long and is_prose):
        return True
    outputs = _keys(texts)
    others = references or [name for name in roles.free()[:_MOST_COLUMNS] if not holds_fractions(table, name)]
    if any(_share_classes(_keys(table.text(name)), outputs) for name in others):
        return True
    if is_long or is_prose:
        return False
    if references and not named_so and _are_phrases_around(table.text(references[0]), texts):
        return False
    if _repeats(outputs):
        return bool(references) or not is_graded
    return named_so or not is_asked


def _are_phrases_around(references: pd.Series, outputs: pd.Series) -> bool:
    """Whether most outputs put some reference among other words, as "The answer is B" does."""
    answers = set(references.str.casefold())
    phrases = [re.findall(r"\w+", text.casefold()) for text in outputs if " " in text]
    return sum(not answers.isdisjoint(words) for words in phrases) > len(outputs) / 2


def _keys(texts: pd.Series) -> pd.Series:
    short = texts.str.slice(0, 4 * LONGEST_ANSWER)
    return short.map({text: class_key(text) for text in short.unique()})


def _repeats(cells: pd.Series) -> bool:
    filled = cells[cells != ""]
    return filled.nunique() <= len(filled) / 2


def _share_classes(labels: pd.Series, outputs: pd.Series) -> bool:
    """A classifier that errs names another class, while a generated answer that is wrong is seldom another row's."""
    classes = set(labels) - {""}
    wrong = outputs[(labels != outputs) & (outputs != "")]
    if _repeats(labels) and outputs.isin(classes).mean() > 0.5:
        return True
    return bool(len(wrong)) and wrong.isin(classes).mean() > 0.5
