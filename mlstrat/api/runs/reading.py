"""Reading a predictions file: first its table of cells, then what the columns mean."""

from typing import Any

import numpy as np

from mlstrat.inputs.predictions.examples import read_examples
from mlstrat.inputs.predictions.file import PredictionFile, assemble
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.tables.formats import read_table
from mlstrat.tasks import DEFAULT_TASK, task_named
from mlstrat.tasks.base import Values


def read_predictions(source: Any, options: ImportOptions | None = None) -> PredictionFile:
    options = options or ImportOptions()
    task = task_named(options.task or DEFAULT_TASK)
    table = read_table(source, options.layout())
    examples = read_examples(table, options)
    targets = task.read(examples, options)
    texts = targets.labels.categories.union(targets.outputs.categories, sort=False)
    labels, outputs = (
        Values(np.append(texts.get_indexer(column.categories), -1)[column.codes], texts.tolist())
        for column in (targets.labels, targets.outputs)
    )
    return assemble(task.name, examples, targets, task.judge(labels, outputs).wrong, options)
