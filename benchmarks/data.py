"""Seeded inputs of any size, and projects made from them."""

import os
from functools import cache

import numpy as np
import pandas as pd
from PIL import Image

from mlstrat import Project
from mlstrat.examples.drawings.demo_project import FILES
from mlstrat.store.events import Answered, Step
from mlstrat.store.ledger import REVIEWED
from mlstrat.store.log import Log

DISTINCT_PICTURES = 1000
EVENTS = 100_000
CATEGORIES = ["dog", "great cat", "blurry"]


def pictures(scratch, count):
    """500x375 JPEGs of about 45 kB. Each row has a file of its own, linked to one of a thousand pictures."""
    folder, rng = scratch / "images", np.random.default_rng(0)
    (folder / "more").mkdir(parents=True, exist_ok=True)
    drawings = sorted((FILES / "images").iterdir())
    for number in range(len(os.listdir(folder)) - 1 + len(os.listdir(folder / "more")), count):
        if number < DISTINCT_PICTURES:
            pixels = np.asarray(Image.open(drawings[number]).convert("RGB").resize((500, 375)), float)
            noisy = (pixels + rng.normal(0, 6, pixels.shape)).clip(0, 255).astype(np.uint8)
            Image.fromarray(noisy).save(folder / f"{number}.jpg", quality=88)
        else:
            os.link(
                folder / f"{number % DISTINCT_PICTURES}.jpg",
                folder / ("more" * (number >= 100_000)) / f"{number}.jpg",
            )


def predictions(rows, classes, error=0.1, seed=1):
    truth, rng, number = (
        np.random.default_rng(0),
        np.random.default_rng(seed),
        pd.Series(range(rows)).astype("str"),
    )
    labels = truth.integers(classes, size=rows)
    guesses = np.where(rng.random(rows) < error, (labels + rng.integers(1, classes, rows)) % classes, labels)
    names = np.array([f"class {code}" for code in range(classes)])
    return pd.DataFrame(
        {
            "id": "e" + number,
            "image": np.where(np.arange(rows) < 100_000, "images/", "images/more/") + number + ".jpg",
            "split": np.where(np.arange(rows) % 5, "dev", "test"),
            "label": names[labels],
            "prediction": names[guesses],
            "confidence": rng.uniform(0.5, 1, rows).round(4),
        }
    )


def predictions_file(scratch, rows, classes=10):
    path = scratch / f"run-{rows}-{classes}.csv"
    if not path.exists():
        pictures(scratch, rows)
        predictions(rows, classes).to_csv(path, index=False)
    return path


def with_probabilities(frame, classes):
    matrix = np.random.default_rng(0).random((len(frame), classes), np.float32) / classes / 2
    matrix[np.arange(len(frame)), frame.prediction.str.removeprefix("class ").astype(int)] = frame.confidence
    return frame.drop(columns="confidence").join(
        pd.DataFrame(matrix, columns=[f"p_class {code}" for code in range(classes)])
    )


@cache
def busy_project(scratch, rows, classes):
    """Two runs, metadata, embeddings, and 100,000 reviews in the log, which cover at most half of the errors."""
    project, rng = Project(scratch / f"project-{rows}-{classes}", seed=0), np.random.default_rng(0)
    if project.exists:
        return project.path
    project.import_run(predictions_file(scratch, rows, classes), "small")
    large = predictions(rows, classes, 0.08, seed=2).assign(
        camera=rng.choice(list("abcdef"), rows), width=rng.integers(200, 4000, rows)
    )
    large = with_probabilities(large, classes) if rows * classes <= 10**8 else large
    project.import_run(large, "large", images=scratch, embeddings=rng.standard_normal((rows, 64), np.float32))
    for name in CATEGORIES:
        project.categories.add(name)
    view, ids = project.view(), [category.id for category in project.categories.all()]
    reviewed = view.state.dataset.ids(np.r_[view.errors[: len(view.errors) // 2], view.correct[:100]])
    steps = []
    for number, letters in enumerate(np.where(rng.random((EVENTS, len(ids))) < 0.2, "y", "n").tolist()):
        seq, example = view.state.seq + 1 + number, reviewed[number % len(reviewed)]
        answers = dict(zip(ids, letters, strict=True)) | {REVIEWED: "y"}
        event = Answered([example], answers, view.run.id, seq - 1, sampled=True)
        steps.append(
            Step(seq, f"step {number}", "2027-01-01T00:00:00.000+00:00", "bench", "", "review", [event])
        )
    log = Log(project.path)
    with log.transaction():  # one transaction, since 100,000 separate ones would take minutes
        log.append(steps)
    project.ceilings.add("pipeline", {"stage": list("abc"), "metric": [70, 90, 100]})
    project.diagnostics.save_curve(FILES / "curve.csv")
    project.spills.save("cascade", project.spills.of_runs(["small", "large"], [1, 10]))
    project.close()
    return project.path


def trace(examples, depth):
    """A full binary tree, in which a low score makes a wrong branch likelier."""
    rng, pieces = np.random.default_rng(0), []
    node, on_track = np.ones(examples, int), np.ones(examples, bool)
    for level in range(depth + 1):
        score, classes = rng.random(examples), 2 ** (depth + 2 - level)
        columns = {
            "id": range(examples),
            "split": np.where(np.arange(examples) % 2, "dev", "test"),
            "level": level,
            "node": node,
        }
        correct = on_track & (rng.random(examples) < 0.9 + 0.01 * level)
        costs = {"branch_cost": 1, "stop_cost": classes * (classes - 1) // 2}
        pieces.append(
            pd.DataFrame(
                columns
                | {"score": score.round(5) if level < depth else np.nan, "correct": correct.astype(int)}
                | costs
            )
        )
        node, on_track = (
            2 * node + rng.integers(2, size=examples),
            on_track & (rng.random(examples) > 0.3 * (1 - score) ** 4),
        )
    return pd.concat(pieces).sort_values(["id", "level"])
