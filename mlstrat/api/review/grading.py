"""Grading by people, for a run that came without grades."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from mlstrat.api.base import rows_of
from mlstrat.api.review.answering import Seen, add_answers
from mlstrat.errors import MlstratError
from mlstrat.store.catalog import MISLABELED
from mlstrat.store.events import LabelsChecked
from mlstrat.store.ledger import CANT_TELL, NO, REVIEWED, UNCHECKED, YES
from mlstrat.store.store import Action

Grade = Literal["pass", "fail"]
GRADING = "grading"
"""The source of the checks that give an output its first grade."""


def add_grade(
    action: Action, seen: Seen, example: str, grade: Grade | None, answers: Mapping[str, int]
) -> None:
    """Store a grade, or None for "can't tell". A failure is reviewed in the same step: `answers` are its causes."""
    run, dataset = seen.view.run, action.state.dataset
    rows = rows_of(action.state, [example])
    if not dataset.lacks_grade(run.id)[rows[0]]:
        raise MlstratError(f'"{run.name}" has no output for "{example}" that came without a grade.')
    if not dataset.same_input_since(rows, seen.position)[0]:
        raise MlstratError(f'An import has given "{example}" another input meanwhile, so it was not graded.')
    action.add(LabelsChecked({example: dataset.label_named(grade)}, GRADING, run.id))
    seen = replace(seen, labels=np.array([dataset.code(grade)]))
    if grade == "pass":  # nobody looks for causes in an output that passes, so only a tick says something
        ticked = {id: YES if answer == YES else UNCHECKED for id, answer in answers.items()}
        add_answers(action, seen, rows, ticked, sampled=False)
    else:
        unticked = NO if grade else CANT_TELL
        given = {
            id: unticked if answer == NO else answer for id, answer in {MISLABELED: NO, **answers}.items()
        }
        add_answers(action, seen, rows, given | {REVIEWED: YES}, sampled=True)
    action.title = f"grading of {example}"
