"""Whether a table that seems to be for another task is a classifier's all the same."""

from collections.abc import Collection
from dataclasses import replace

from mlstrat.errors import MlstratError
from mlstrat.inputs.headers import label_claim
from mlstrat.inputs.predictions.examples import read_examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import SeveralModels
from mlstrat.inputs.predictions.roles import sample_rows
from mlstrat.inputs.tables.table import Table
from mlstrat.tasks.classification.reading import read_targets


def as_classes(table: Table, options: ImportOptions) -> Targets | None:
    """A sample of the rows as a classifier's run, if they read as one."""
    sample = replace(table, frame=table.frame.iloc[sample_rows(len(table))])
    try:
        return read_targets(read_examples(sample, options), options)
    except SeveralModels as several:
        answered = replace(options, **several.assumed)
        return as_classes(sample, answered) if answered != options else None
    except MlstratError:
        return None


def has_classes_beside(table: Table, options: ImportOptions, columns: Collection[str]) -> bool:
    """Whether the table reads as a classifier's run without these columns, which are then its inputs or metadata."""
    rest = [name for name in table.columns if name not in columns]
    found = (
        as_classes(replace(table, frame=table.frame[rest]), options) if any(map(label_claim, rest)) else None
    )
    return found is not None and len(found.labels.categories) <= max(3, len(found.labels) / 2)
