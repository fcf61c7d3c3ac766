import time
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from mlstrat import Source

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def animals(count=400, wrong=lambda i: i % 3 == 0, classes=("cat", "dog")):
    index = np.arange(count)
    labels = index // 2 % len(classes)
    guesses = (labels + np.array([wrong(i) for i in index])) % len(classes)
    return pd.DataFrame(
        {
            "id": [f"e{i:04}" for i in index],
            "split": np.where(index < count * 3 // 4, "dev", "test"),
            "label": np.array(classes)[labels],
            "prediction": np.array(classes)[guesses],
            "confidence": 0.55 + 0.4 * (index * 37 % 100) / 100,
        }
    )


def with_pictures(frame, folder):
    """Gives each row a picture of its own colour, and writes the table beside them."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for i in range(len(frame)):
        Image.new("RGB", (160, 120), (i % 256, i // 256 * 40, 120)).save(folder / f"images/{i}.png")
    frame.assign(image=[f"images/{i}.png" for i in range(len(frame))]).to_csv(folder / "run.csv", index=False)
    return folder / "run.csv"


def review(project, count, tags=lambda example: [], **source):
    """Reviews the next examples of the queue, and gives their ids."""
    ids = [card.id for card in project.queue.next(Source(**source), want=count).cards]
    for example in ids:
        project.queue.review(example, tags(example))
    return ids


def decision(kind, **fields):
    return {"kind": kind, "uid": uuid.uuid4().hex, "at": time.time() * 1000, "who": "tester", **fields}


def row(tally, name):
    return next(share for share in tally.rows() if share.name == name)


def sheet(project, **options):
    return project.tags.export(**options).set_index("id")


def answers(
    count=200,
    fails=lambda i: i % 2 == 0,
    output=lambda i: f"I think that the answer must be {i}.",
    graded=True,
):
    """A language model's answers to questions, for the graded task."""
    frame = pd.DataFrame(
        {
            "id": [f"q{i:04}" for i in range(count)],
            "question": [f"What is the number on parcel {i}?" for i in range(count)],
            "reference": [
                f"If you look at the label of the parcel, you can see that its number is {i}."
                for i in range(count)
            ],
            "output": [output(i) for i in range(count)],
        }
    )
    return frame.assign(correct=[not fails(i) for i in range(count)]) if graded else frame


def number_of(example):
    return int(example[1:])
