"""Multi-label data, transcripts and regression, each against classes."""

import numpy as np
import pandas as pd

from benchmarks.targets import bare_latency, fresh
from benchmarks.texts import prose
from benchmarks.timing import command, key_latency, new_page, seconds
from mlstrat import Project
from tests.server import Server

_ROWS = 100_000


def tables(rows=_ROWS):
    """By name, the task and its table."""
    random = np.random.default_rng(0)
    names = np.array([f"kind {letter}" for letter in "abcdefghijklmnopqrst"], object)
    label = random.integers(0, len(names), rows)
    has = random.random((rows, len(names))) < 0.1
    scores = (0.55 * has + 0.46 * random.random(has.shape)).round(3)
    said = prose(rows, 90, 1)
    truth = random.lognormal(3, 1, rows)
    columns = {
        "classes": (
            "class",
            {"label": names[label], "prediction": names[np.where(label % 5, label, label[::-1])]},
        ),
        "lists of 20 labels": (
            "multilabel",
            {
                name: [";".join(names[row]) for row in matrix]
                for name, matrix in {"labels": has, "predicted": scores > 0.58}.items()
            },
        ),
        "20 labels with probabilities": (
            "multilabel",
            dict(zip(names, has.T.astype(int), strict=True))
            | dict(zip("p_" + names, (scores * 0.9).T.round(3), strict=True)),
        ),
        "transcripts of 15 words": (
            "transcript",
            {
                "reference": said,
                "hypothesis": [text.replace(" e", " a", i % 3) for i, text in enumerate(said)],
            },
        ),
        "numbers": ("regression", {"label": truth, "prediction": truth * random.normal(1, 0.1, rows)}),
    }
    ids = {"id": [f"e{i}" for i in range(rows)]}
    return {name: (task, pd.DataFrame(ids | each)) for name, (task, each) in columns.items()}


def importing_tasks(scratch):
    classes = None
    for name, (task, table) in tables().items():
        table.to_csv(scratch / "task.csv", index=False)
        taken, peak = min(
            command("import", scratch / "task.csv", "--project", fresh(scratch)) for _ in range(2)
        )
        classes = classes or taken
        project = Project(scratch / "fresh")
        assert project.task == task
        yield (
            f"Import 100,000 rows of {name}",
            f"{taken:.1f} s, {taken / classes:.1f}× classes, {peak:.0f} MB",
            "2×",
        )
        yield (
            "Their first tally, and their scores",
            f"{seconds(project.tally, 1):.2f} s, {seconds(project.models.scores, 1):.2f} s",
            "",
        )


def tagging_tasks(scratch):
    bare = bare_latency(scratch)
    yield "Bare page that swaps a picture, p50 / p95", f"{bare[0]:.0f} / {bare[1]:.0f} ms", ""
    for name in ("20 labels with probabilities", "transcripts of 15 words", "numbers"):
        project = Project(fresh(scratch))
        project.import_run(tables(10_000)[name][1].assign(text=prose(10_000, 120, 2)))
        project.categories.add("vague")
        server = Server("open", "--project", project.path)
        with new_page() as page:
            page.goto(server.url)
            ours = key_latency(page, "Shift+Digit2")
        server.kill()
        yield (
            f"Tag and advance, {name}",
            f"{ours[0]:.0f} / {ours[1]:.0f} ms, {ours[1] / bare[1]:.2f}× bare",
            "1.25× at p95",
        )


PARTS = (importing_tasks, tagging_tasks)
