"""Train the demos' models, and write what they predict. What is true of each picture is known from its making."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier

from mlstrat import export
from mlstrat.examples.drawings.breeds import GREAT_CATS
from mlstrat.examples.drawings.dataset import SIZES, plan
from mlstrat.examples.drawings.demo_project import FILES
from mlstrat.examples.ocr.pipeline import train
from mlstrat.examples.ocr.scenes import unseen_scenes
from mlstrat.examples.other_tasks import MADE

_SIGNS = 200


def _write(task: str, name: str, table: pd.DataFrame) -> None:
    (MADE / task).mkdir(parents=True, exist_ok=True)
    export.write(MADE / task / f"{name}.csv", table)


def label_drawings() -> None:
    """What is in each drawing, from a few or from all of its embedding's components."""
    examples = [example for split, size in SIZES.items() for example in plan(split, size)]
    known = pd.DataFrame(map(vars, examples))
    labels = pd.DataFrame(
        {
            "cat": known["species"] == "cat",
            "dog": known["species"] == "dog",
            "great cat": known["species"].isin(GREAT_CATS),
            "indoors": known["scene"].isin(["room", "studio"]),
            "night": known["scene"] == "night",
        }
    ).astype(int)
    vectors = np.load(FILES / "embeddings.npy").astype(float)
    training, shown = (known["split"] == "train").to_numpy(), known["split"].isin(["dev", "test"]).to_numpy()
    rows = known.loc[shown, ["id", "split"]].assign(image="images/" + known["id"] + ".webp")
    for run, width in {"large": vectors.shape[1], "small": 16}.items():
        model = MultiOutputClassifier(LogisticRegression(C=30, max_iter=1000)).fit(
            vectors[training, :width], labels[training]
        )
        scores = {
            f"p_{name}": each[:, 1].round(3)
            for name, each in zip(labels, model.predict_proba(vectors[shown, :width]), strict=True)
        }
        _write("multilabel", run, rows.join(labels).assign(**scores))
    _write(
        "multilabel",
        "truth",
        rows[["id"]].assign(
            blurry=known["blurry"].astype(int), tiger=(known["species"] == "tiger").astype(int)
        ),
    )


def read_signs() -> None:
    """The photo OCR pipeline reads each sign, and its detector measures the word's width in pixels."""
    scenes = unseen_scenes(_SIGNS, np.random.default_rng([0, 3]))
    rows = pd.DataFrame({"id": [f"d{number:04}" for number in range(1, _SIGNS + 1)]})
    rows["image"] = "signs/" + rows["id"] + ".webp"
    (MADE / "signs").mkdir(parents=True, exist_ok=True)
    for scene, path in zip(scenes, rows["image"], strict=True):
        scene.image.save(MADE / path, quality=45, method=6)
    for run, seen in {"large": 700, "small": 150}.items():
        ocr = train(scenes=seen)
        found = [ocr.detect(scene) for scene in scenes]
        read = [ocr.classify(ocr.segment(each)) for each in found]
        _write("transcript", run, rows.assign(reference=[scene.word for scene in scenes], hypothesis=read))
        widths = [max((right - left for left, _, right, _ in boxes), default=0) for _, boxes in found]
        _write(
            "regression",
            run,
            rows.assign(label=[scene.box[2] - scene.box[0] for scene in scenes], prediction=widths),
        )
    contrast = np.array([np.asarray(scene.image.crop(scene.box).convert("L")).std() for scene in scenes])
    causes = {
        "faint": contrast < np.quantile(contrast, 0.25),
        "small letters": [scene.box[3] - scene.box[1] < 18 for scene in scenes],
    }
    for task in ("transcript", "regression"):
        _write(task, "truth", rows[["id"]].join(pd.DataFrame(causes).astype(int)))


if __name__ == "__main__":
    label_drawings()
    read_signs()
