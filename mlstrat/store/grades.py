"""Labels that belong to a run: the grades of its outputs, and what people have said about those very outputs."""

from typing import NamedTuple

import numpy as np

from mlstrat.arrays import Bools, Ints
from mlstrat.caching import cached
from mlstrat.store.corrections import Corrections, standing_checks
from mlstrat.store.dataset import NONE, Dataset
from mlstrat.store.notes import Notes


@cached(most=32)
def on_outputs_of(corrections: Corrections, dataset: Dataset, run: str) -> Corrections:
    """The proposals and checks that were made under this run, or under one with the same output for the example."""
    return corrections.narrowed(_same_outputs(dataset, run, [*corrections.proposals, *corrections.checks]))


@cached(most=32)
def notes_on_outputs_of(notes: Notes, dataset: Dataset, run: str) -> Notes:
    return notes.narrowed(_same_outputs(dataset, run, list(notes.written)))


def _same_outputs(dataset: Dataset, run: str, examples: list[str]) -> set[tuple[str, str]]:
    """Each example with each run that has the same output for it as this one."""
    rows = dataset.rows(examples)
    outputs = dataset.predictions(run).outputs[rows]
    return {
        (examples[position], other)
        for other in dataset.sources.predictions
        for position in np.flatnonzero(dataset.predictions(other).outputs[rows] == outputs).tolist()
    }


class Grades(NamedTuple):
    """Each array has an entry for every example of the project."""

    given: Ints
    """From the run's file; where that has none, from the people who graded a random sample."""
    by_people: Bools
    """The examples of that sample. One that they could not judge has no grade."""


@cached(most=32)
def grades(corrections: Corrections, dataset: Dataset, run: str) -> Grades:
    """`corrections` are those on the run's outputs.

    People's grades count for the longest stretch from the front of each split's random order. Those further on, such
    as the ones that carry over from another run with the same output, are no random sample.
    """
    in_file, to_grade = dataset.grades(run), dataset.lacks_grade(run)
    if not to_grade.any():
        return Grades(in_file, to_grade)
    checks = standing_checks(corrections, dataset)
    rows = dataset.rows(list(checks))
    said = np.full(dataset.size, NONE, np.int32)
    said[rows] = [dataset.code_of(check.label) for check in checks.values()]
    is_checked, by_people = np.zeros((2, dataset.size), bool)
    is_checked[rows] = True
    for split in dataset.splits.categories:
        order = dataset.shuffled(to_grade & dataset.in_split(split))
        by_people[order[np.logical_and.accumulate(is_checked[order])]] = True
    return Grades(np.where(by_people, said, in_file), by_people)
