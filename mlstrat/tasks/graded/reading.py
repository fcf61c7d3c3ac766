"""A table's outputs, their grades, and what the model was given."""

import numpy as np
import pandas as pd

from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.media.fields import REFERENCE

FAIL, PASS = "fail", "pass"


def read_targets(examples: Examples, options: ImportOptions) -> Targets:
    roles, table = examples.roles, examples.roles.table
    roles = roles.taking("prediction", [table.need("output")])
    grade, reference = table.find("correct", "is_correct"), table.find("reference")
    roles = roles.spending(filter(None, [grade, reference]))
    codes = table.flags(grade).astype(int) if grade else np.full(len(table), -1)
    return Targets(
        roles,
        pd.Categorical.from_codes(codes, [FAIL, PASS]),
        pd.Categorical.from_codes(*pd.factorize(table.text(roles.taken["prediction"]))),
        inputs={REFERENCE: table.text(reference)} if reference else {},
        grader=f'the column "{grade}"' if grade else "",
    )
