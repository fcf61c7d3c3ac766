"""The graded demo, built from the files in answered/."""

import msgspec

from mlstrat.examples.help_desk import ANSWERED
from mlstrat.project import Project
from mlstrat.store.events import About
from mlstrat.tasks.graded import Graded
from mlstrat.tasks.graded.reading import PASS

RUNS = ("careful", "friendly")
"""The last one is the newest, which the demo opens on."""
_CATEGORIES: dict[str, tuple[About, str]] = {
    "made up a fact": ("output", "States something that is not in the notes and does not follow from them."),
    "cut off": ("output", "Stops in the middle, at the limit on its length."),
    "needs arithmetic": ("input", "The answer is an amount or a date that has to be worked out."),
}


class Review(msgspec.Struct, frozen=True):
    run: str
    id: str
    categories: list[str]
    should_pass: bool
    """Whether the grader was wrong to fail it."""
    note: str | None
    output: str
    """What was read."""


def reviews() -> list[Review]:
    """Of the first failures in each run's queue, which are a random sample, and of all that only one run fails."""
    return msgspec.json.Decoder(Review).decode_lines((ANSWERED / "reviews.jsonl").read_bytes())


def fill(project: Project) -> None:
    for run in RUNS:
        project.import_run(ANSWERED / f"{run}.jsonl", task="graded")
    for name, (about, description) in _CATEGORIES.items():
        project.categories.add(name, description, about=about)
    project.categories.reorder(list(_CATEGORIES))
    for review in reviews():
        project.queue.review(
            review.id,
            [*review.categories, Graded.words.mislabeled] if review.should_pass else review.categories,
            label=PASS if review.should_pass else None,
            note=review.note,
            run=review.run,
        )
