"""Numbers as a project keeps them: as the shortest text that reads back as the same number."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from mlstrat.arrays import Floats
from mlstrat.inputs.tables.table import Table
from mlstrat.tasks.base import Values


def spelled(numbers: Floats) -> pd.Series:
    """
    >>> import numpy as np
    >>> spelled(np.array([3.0, -0.0, 0.1])).tolist()
    ['3', '0', '0.1']
    """
    return pd.Series(pa.array(numbers + 0.0).cast(pa.large_string()), dtype="str")


def numbers_in(values: Values) -> Floats:
    """NaN where there is none."""
    return values.cells().cast(pa.float64()).to_numpy(zero_copy_only=False)


class NumberEditor:
    kind = "number"

    def spell(self, typed: str, choices: Sequence[str]) -> str:
        table = Table(
            pd.DataFrame({"label": pd.Series([typed], dtype="str")}), "A correction", lambda _: "of a number"
        )
        return spelled(table.numbers("label")).iloc[0]

    def choices(self, known: Sequence[str]) -> list[str]:
        return []
