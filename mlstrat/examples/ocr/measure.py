"""Training and evaluating the example, and keeping what it measured."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from mlstrat import export
from mlstrat.analysis.spill.tree import build_trace
from mlstrat.examples.ocr.characters import character_set
from mlstrat.examples.ocr.pipeline import evaluate, train
from mlstrat.examples.ocr.scenes import training_scenes
from mlstrat.store.log import disk_errors


def character_trace(seed: int = 0) -> pd.DataFrame:
    """A cascade of SVMs over the 26 letters, with about 30 training examples each."""
    rng = np.random.default_rng([seed, 2])
    scenes = training_scenes(760, rng)
    # Whole scenes go to a split, since a scene's letters share its font and wall.
    parts = {"train": scenes[:160], "dev": scenes[160:460], "test": scenes[460:]}
    features, labels = zip(*(character_set(part, 1, rng) for part in parts.values()), strict=True)
    splits = np.repeat(list(parts), [len(part) for part in labels])
    trace = build_trace(
        np.concatenate(features),
        np.concatenate(labels),
        splits,
        SVC(C=10),
        branch=SVC(kernel="linear", C=0.01),
    )
    return trace.round({"score": 4})


def measure(seed: int = 0, into: Path | None = None) -> pd.DataFrame:
    """The pipeline's per-example results. `into` also gets a picture of the stages and the characters' trace."""
    results, picture = evaluate(train(seed), seed)
    if into:
        with disk_errors(into):
            into.mkdir(parents=True, exist_ok=True)
            export.write(into / "results.csv", results)
            picture.save(into / "stages.webp", quality=80)
            character_trace(seed).to_parquet(into / "trace.parquet", compression="zstd")
    return results
