"""A table's outputs, their grades, and the other texts that belong to the run."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.arrays import Floats
from mlstrat.inputs.generation_headers import Part, part_of
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.field_names import field_names
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles, first_cells, holds_numbers, holds_vectors
from mlstrat.inputs.tables.table import key
from mlstrat.inputs.texts import readable
from mlstrat.media.fields import REASON, REFERENCE, SYSTEM_PROMPT
from mlstrat.messages import Message, UseOption
from mlstrat.tasks.graded import grades, matching
from mlstrat.tasks.graded.columns import is_template, nominated
from mlstrat.tasks.graded.matching import References

FAIL, PASS = "fail", "pass"
_LONG_TEXT = 100
"""In characters. A column of longer texts is of no use for filters and slices, so it is kept as a field."""


def read_targets(examples: Examples, options: ImportOptions) -> Targets:
    roles = examples.roles
    marks, remark = grades.grade_column(roles, options)
    roles = _with_companions(roles.taking("correct", [marks.column] if marks else []))
    table = roles.table
    outputs = readable(table, roles.taken["prediction"], lists=False)
    references = matching.read_references(table, roles.taken["label"]) if "label" in roles.taken else None
    if marks:
        passes, grader = grades.read_grades(table, marks, options.threshold)
        said = f"grades from {grader}, {grades.way_of_reading(table, marks, options.threshold)}"
    else:
        passes, grader, said = _without_grades(roles, outputs, references)
    roles, run_fields = _with_run_fields(roles)
    if grader:
        roles = roles.leaving_out(np.isnan(passes), "no grade" if marks else "no reference")
    kept = table.frame.index.isin(roles.table.frame.index)
    return Targets(
        _with_score_kept(roles, marks),
        pd.Categorical.from_codes(np.nan_to_num(passes[kept], nan=-1).astype(np.int8), [FAIL, PASS]),
        pd.Categorical.from_codes(*pd.factorize(outputs[kept])),
        [Message("task: graded;", said), remark],
        inputs={REFERENCE: references.shown[kept]} if references else {},
        run_fields={name: readable(roles.table, column) for name, column in run_fields.items()},
        grader=grader,
        role_names={"label": "reference", "prediction": "output"},
    )


def _with_companions(roles: Roles) -> Roles:
    """A log has an explanation for each of its grades, and perhaps an output. Those of the chosen one are taken."""
    log, grade = roles.table.log, roles.taken.get("correct", "")
    if log is None:
        return roles
    if roles.taken["prediction"] == "output" and grade in log.outputs:
        roles = replace(roles, taken={**roles.taken, "prediction": log.outputs[grade]})
    explanation = [name for name in roles.free() if name == log.reasons.get(grade)]
    return roles.taking(REASON, explanation).spending(["output", *log.outputs.values()])


def _without_grades(
    roles: Roles, outputs: pd.Series, references: References | None
) -> tuple[Floats, str, str]:
    """The passes, the grader and what to say, for a table with no column of grades."""
    matches, why_not = matching.exact_matches(outputs, references) if references else (None, "no reference")
    others = grades.could_grade(roles)
    hint = UseOption(f"To grade by {formatting.quoted(others, 4, 'or')}, name it", {"correct": None}, others)
    if matches is None:
        said = f"ungraded, since there are no grades and {why_not}. You can pass or fail a sample on the Tag page"
        matches, grader = np.full(len(outputs), np.nan), ""
    else:
        grader = matching.GRADER
        said = f"no grades, so they come from {grader}, ignoring case, spacing and final punctuation"
    return matches, grader, Message(f"{said}.", hint) if others else said


def _with_run_fields(roles: Roles) -> tuple[Roles, dict[str, str]]:
    """The column of each text that belongs to the run, by the name of its field."""
    texts = [name for name in roles.free() if name not in roles.rivals and _holds_text(roles, name)]
    systems = [name for name in nominated(roles, Part.SYSTEM) if name in texts and _has_spaces(roles, name)]
    roles = roles.taking(SYSTEM_PROMPT, [name for name in systems if "system" in key(name)][:1])
    if roles.table.log is None:
        roles = roles.taking(REASON, [name for name in nominated(roles, Part.REASON) if name in texts][:1])
    rest = [
        name
        for name in roles.free()
        if name in texts
        and (
            name in systems
            or part_of(name) in (Part.PROMPT, Part.RETRIEVED)
            or is_template(roles, name)
            or _is_long(roles, name)
        )
    ]
    named = {name: roles.taken[name] for name in (SYSTEM_PROMPT, REASON) if name in roles.taken}
    named |= field_names(rest, [*roles.fields, *named])
    if named:
        roles = roles.saying(f"kept as texts of the run: {formatting.quoted(named.values())}")
    return roles.spending(rest), named


def _holds_text(roles: Roles, column: str) -> bool:
    cells = first_cells(roles.table, column)
    is_vector = holds_vectors(roles.table, column) and not any(
        map(str.isalpha, str(cells[0]).replace("e", ""))
    )
    return (
        bool(cells)
        and not isinstance(cells[0], bool)
        and not holds_numbers(roles.table, column)
        and not is_vector
    )


def _has_spaces(roles: Roles, column: str) -> bool:
    """Unlike the name of a system or of a template."""
    return any(" " in str(cell) for cell in first_cells(roles.table, column))


def _is_long(roles: Roles, column: str) -> bool:
    lengths = roles.sample(column).text(column).str.len()
    return bool(lengths[lengths > 0].mean() > _LONG_TEXT)


def _with_score_kept(roles: Roles, marks: grades.Marks | None) -> Roles:
    """A score says more than the grade that was cut from it, so it is metadata too."""
    return roles if marks is None or marks.is_verdict else replace(roles, also_metadata=(marks.column,))
