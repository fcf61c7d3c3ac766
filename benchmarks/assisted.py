"""How much the assisted tally gains, and whether its interval covers, on real pictures.

python -m benchmarks.assisted DATA    (a folder with pets/ and cifar10/; needs the vision extra)
"""

import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageFilter

from mlstrat import Project
from mlstrat.analysis.assisted import assisted_share
from mlstrat.analysis.sample import Marks
from mlstrat.api.browse.features import facts
from mlstrat.api.browse.vectors import embedding_pieces, embeddings

SAMPLES = 1000


def simulate(feature_sets, truth, reviews, samples=SAMPLES):
    """The assisted estimate's squared error over the plain one's, its coverage, and the reviews it was worth."""
    rng, seen, rows = np.random.default_rng(0), np.arange(len(truth)) < reviews, []
    for _ in range(samples):
        order = rng.permutation(len(truth))
        marks = Marks(truth[order] & seen, ~truth[order] & seen, seen)
        estimate, worth = assisted_share(marks, [features[order] for features in feature_sets])
        misses = estimate.value - truth.mean(), marks.estimate.value - truth.mean()
        rows.append((misses[0] ** 2, misses[1] ** 2, estimate.low <= truth.mean() <= estimate.high, worth))
    assisted, plain, coverage, worth = np.mean(rows, axis=0)
    return {"error ratio": assisted / plain, "coverage": coverage, "said to be worth": worth}


def error_features(project):
    view = project.view()
    return view.state.dataset.ids(view.errors), [
        facts(view, view.errors),
        embeddings(view.state.dataset, embedding_pieces(view.state), view.errors),
    ]


def pets(data, scratch):
    project = Project(scratch / "pets", seed=0)
    project.import_run(data / "pets/small.csv", embeddings=data / "pets/embeddings.npy")
    ids, features = error_features(project)
    return features, pd.read_csv(data / "pets/truth.csv", index_col="id").loc[ids].iloc[:, 1:] == 1


def cifar(data, scratch):
    """The 706 errors at 154 px, a seeded 30% of them blurred."""
    errors = pd.read_csv(data / "cifar10/predictions.csv", dtype={"id": str}).query("label != prediction")
    blurred = np.random.default_rng(0).random(len(errors)) < 0.3
    project = Project(scratch / "cifar", seed=0)
    if not project.exists:
        (scratch / "images").mkdir()
        with zipfile.ZipFile(data / "cifar10/images.zip") as archive:
            for name, blur in zip(errors.image, blurred, strict=True):
                image = Image.open(archive.open(name)).resize((154, 154), Image.Resampling.BICUBIC)
                image.filter(ImageFilter.GaussianBlur(5 if blur else 0)).save(scratch / name, quality=95)
        project.import_run(errors.assign(split="dev"), images=scratch)
        project.embed()
    votes = pd.read_csv(data / "cifar10/votes.csv", dtype={"id": str})
    truth = {
        "blurry": blurred,
        "vehicle": errors.label.isin(["airplane", "automobile", "ship", "truck"]),
        "dog": errors.label == "dog",
        "mislabeled": errors.id.isin(votes.id[votes.votes_label < 3]),
    }
    ids, features = error_features(project)
    return features, pd.DataFrame(truth).set_axis(errors.id).loc[ids]


def main(data, scratch):
    rows = []
    for load, sizes in ((cifar, (50, 100)), (pets, (50,))):
        features, truth = load(data, scratch)
        truth["random"] = np.random.default_rng(1).random(len(truth)) < 0.3
        for reviews in sizes:
            for name in truth:
                rows.append(
                    {"data": load.__name__, "reviews": reviews, "category": name}
                    | simulate(features, truth[name].to_numpy(), reviews)
                )
                if (
                    name in ("vehicle", "dog") and load is cifar
                ):  # these follow from the label, which is a feature
                    alone = simulate(features[1:], truth[name].to_numpy(), reviews)
                    rows.append(rows[-1] | alone | {"category": f"{name}, embeddings alone"})
    print(pd.DataFrame(rows).round(3).to_string(index=False))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else folder))
