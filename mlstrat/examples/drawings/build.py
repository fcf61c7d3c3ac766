"""Draw the data set, train the classifiers and write the demo's files."""

import csv
import time
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from mlstrat.examples.drawings.breeds import GREAT_CATS
from mlstrat.examples.drawings.classifiers import RECIPES, PatchClassifier, embed, train
from mlstrat.examples.drawings.dataset import SEED, SIZES, Example, plan
from mlstrat.examples.drawings.features import Floats, Pixels, thumbnail
from mlstrat.examples.drawings.picture import draw, encode

_CURVE_FRACTIONS = (0.05, 0.1, 0.2, 0.4, 0.7, 1)


def build(folder: Path) -> None:
    examples = [example for split, size in SIZES.items() for example in plan(split, size)]
    (folder / "images").mkdir(parents=True, exist_ok=True)
    write_tables(folder, examples, [_photograph(folder, example) for example in examples])


def write_tables(folder: Path, examples: Sequence[Example], pictures: Sequence[Pixels]) -> None:
    training = _split("train", examples, pictures)
    models = {run: train(recipe, *training, seed=SEED) for run, recipe in RECIPES.items()}
    for run, model in models.items():
        _write_run(folder / f"{run}.csv", examples, model.p_cat(pictures))
    _write_truth(folder / "truth.csv", examples)
    _write_curve(folder / "curve.csv", examples, pictures)
    _write_csv(
        folder / "runs.csv",
        "run,train_size,latency_ms",
        ([run, len(training[0]), f"{_latency_ms(model, pictures):.2f}"] for run, model in models.items()),
    )
    np.save(folder / "embeddings.npy", embed(models["large"].bank, pictures))


def _image_path(example: Example) -> str:
    return "" if example.split == "train" else f"images/{example.id}.webp"


def _photograph(folder: Path, example: Example) -> Pixels:
    # Training pictures are compressed too, or train and train-dev would differ in distribution.
    encoded = encode(draw(example))
    if path := _image_path(example):
        (folder / path).write_bytes(encoded)
    return thumbnail(Image.open(BytesIO(encoded)))


def _split(
    name: str, examples: Sequence[Example], pictures: Sequence[Pixels]
) -> tuple[list[Pixels], list[bool]]:
    rows = [i for i, example in enumerate(examples) if example.split == name]
    return [pictures[i] for i in rows], [examples[i].label == "cat" for i in rows]


def _write_run(path: Path, examples: Sequence[Example], p_cat: Floats) -> None:
    rows = []
    for e, p in zip(examples, p_cat, strict=True):
        prediction = "cat" if p >= 0.5 else "non-cat"
        rows.append(
            [
                e.id,
                _image_path(e),
                e.split,
                e.label,
                prediction,
                f"{p:.4f}",
                f"{1 - p:.4f}",
                e.scene,
                e.source,
            ]
        )
    _write_csv(path, "id,image,split,label,prediction,p_cat,p_non-cat,scene,source", rows)


def _write_truth(path: Path, examples: Sequence[Example]) -> None:
    rows = (
        [e.id, e.true_label, *map(int, (e.species == "dog", e.species in GREAT_CATS, e.blurry, e.mislabeled))]
        for e in examples
        if e.split in ("dev", "test")
    )
    _write_csv(path, "id,true_label,dog,great cat,blurry,mislabeled", rows)


def _write_curve(path: Path, examples: Sequence[Example], pictures: Sequence[Pixels]) -> None:
    training, is_cat = _split("train", examples, pictures)
    dev = _split("dev", examples, pictures)
    rows = []
    for fraction in _CURVE_FRACTIONS:
        size = round(fraction * len(training))
        subset = training[:size], is_cat[:size]
        model = train(RECIPES["large"], *subset, seed=SEED)
        rows.append([size, f"{_error_rate(model, *subset):.4f}", f"{_error_rate(model, *dev):.4f}"])
    _write_csv(path, "size,train_error,dev_error", rows)


def _error_rate(model: PatchClassifier, pictures: Sequence[Pixels], is_cat: Sequence[bool]) -> float:
    return float(np.mean((model.p_cat(pictures) >= 0.5) != np.array(is_cat)))


def _latency_ms(model: PatchClassifier, pictures: Sequence[Pixels]) -> float:
    """The median time to classify one thumbnail, features included."""
    seconds = []
    for pixels in pictures[:200]:
        start = time.perf_counter()
        model.p_cat([pixels])
        seconds.append(time.perf_counter() - start)
    return 1000 * float(np.median(seconds))


def _write_csv(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])
