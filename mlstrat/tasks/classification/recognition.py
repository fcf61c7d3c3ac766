"""Whether a table that seems to be for another task is a classifier's all the same."""

from collections.abc import Collection
from dataclasses import replace

from mlstrat.errors import MlstratError
from mlstrat.inputs.headers import label_claim
from mlstrat.inputs.predictions.examples import read_examples
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import SeveralModels
from mlstrat.inputs.predictions.roles import sample_rows
from mlstrat.inputs.tables.table import Table
from mlstrat.tasks.classification.reading import read_targets


def has_classes_beside(table: Table, options: ImportOptions, columns: Collection[str]) -> bool:
    """Whether the table reads as a classifier's run without these columns, which are then its inputs or metadata."""
    rest = [name for name in table.columns if name not in columns]
    if not any(map(label_claim, rest)):
        return False
    sample = replace(table, frame=table.frame.iloc[sample_rows(len(table))][rest])
    try:
        labels = read_targets(read_examples(sample, options), options).labels
    except SeveralModels as several:
        answered = replace(options, **several.assumed)
        return answered != options and has_classes_beside(table, answered, columns)
    except MlstratError:
        return False
    return len(labels.categories) <= max(3, len(labels) / 2)
