"""How often the intervals of macro precision, recall and F1 cover: python -m benchmarks.macro"""

from itertools import product

import numpy as np

from mlstrat.arrays import Floats
from mlstrat.tasks.classification.metrics import SCORES, class_metrics

_DRAWS = 200
_SIZES = [(3, 40, 1), (10, 5000, 0), (100, 500, 0), (1000, 5000, 0), (1000, 50_000, 0), (1000, 10_000, 1)]
"""Classes, examples, and the exponent of the classes' Zipf law."""
_RECALLS = [(0.75, 0.75), (0.95, 0.2)]
"""Of the commonest class, and of the rarest."""


def population(classes: int, zipf: float, recalls: Floats, *, favour_common: bool) -> Floats:
    """The chance of each label and prediction."""
    sizes = 1 / np.arange(1, classes + 1) ** zipf
    mistakes = (sizes if favour_common else 1) * (1 - np.eye(classes))
    cells = np.diag(recalls) + (1 - recalls[:, None]) * mistakes / mistakes.sum(axis=1, keepdims=True)
    return cells * sizes[:, None] / sizes.sum()


def outcomes(cells: Floats, examples: int, draws: int) -> Floats:
    """For each draw and score: 1 if its interval covers, 0 if not, and NaN if it has none."""
    rng, classes = np.random.default_rng(0), len(cells)
    hits, actual, predicted = np.diag(cells), cells.sum(axis=1), cells.sum(axis=0)
    truths = [(hits / base).mean() for base in (predicted, actual, (actual + predicted) / 2)]
    steps, names, rows = cells.cumsum() / cells.sum(), list(map(str, range(classes))), []
    for _ in range(draws):
        scored = class_metrics(*np.divmod(np.searchsorted(steps, rng.random(examples)), classes), names)
        pairs = zip((getattr(scored, name) for name in SCORES), truths, strict=True)
        rows.append([np.nan if np.isnan(e.low) else e.low <= truth <= e.high for e, truth in pairs])
    return np.array(rows, float)


def main() -> None:
    print("| Classes | Examples | Sizes | Has an interval | Precision | Recall | F1 |\n" + "| --- " * 7 + "|")
    for classes, examples, zipf in _SIZES:
        found = np.concatenate(
            [
                outcomes(
                    population(classes, zipf, np.linspace(*ends, classes), favour_common=favour),
                    examples,
                    _DRAWS,
                )
                for ends, favour in product(_RECALLS, (False, True))
            ]
        )
        shares = [np.isfinite(found).mean(), *np.nanmean(found, axis=0)]
        cells = [
            f"{classes:,}",
            f"{examples:,}",
            "Zipf" if zipf else "equal",
            *(f"{share:.0%}" for share in shares),
        ]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
