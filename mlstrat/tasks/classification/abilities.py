"""The confusion matrix, and which labels the model doubts."""

import numpy as np
import pandas as pd

from mlstrat.arrays import Floats, Ints
from mlstrat.tasks.base import Values
from mlstrat.tasks.classification.metrics import confusions


class OneClassEach:
    def confusion(self, labels: Values, outputs: Values) -> pd.DataFrame:
        classes = pd.Index(labels.texts, dtype="str")
        truth, guess, counts = confusions(labels.codes, outputs.codes, len(classes))
        frame = pd.DataFrame(
            {
                "label": pd.Categorical.from_codes(truth, classes),
                "prediction": pd.Categorical.from_codes(guess, classes),
                "count": counts,
                "of_label": counts / np.bincount(truth, counts)[truth] if len(counts) else counts,
                "wrong": truth != guess,
            }
        )
        return frame.sort_values("count", ascending=False, kind="stable", ignore_index=True)

    def doubt(self, probabilities: Floats, labels: Ints) -> Floats:
        """The normalized margin: 0 where the model is sure of another class, 1 where it is sure of the label.

        >>> OneClassEach().doubt(np.array([[0.9, 0.1], [0.9, 0.1]]), np.array([0, 1])).round(2).tolist()
        [0.9, 0.1]
        """
        rows, others = np.arange(len(labels)), probabilities.copy()
        others[rows, labels] = 0
        return (probabilities[rows, labels] - others.max(axis=1) + 1) / 2
