"""The demo project, built from the drawings in demo_images/."""

from contextlib import closing
from pathlib import Path

import pandas as pd

from mlstrat.api.pipelines.spills import spill
from mlstrat.api.review.pools import Source
from mlstrat.drafts import draft_folder
from mlstrat.errors import MlstratError
from mlstrat.examples.ocr import MEASURED, OCR_CEILING
from mlstrat.locations import APP_ROOT
from mlstrat.messages import UseOption
from mlstrat.project import Project
from mlstrat.store.log import disk_errors

FILES = APP_ROOT / "demo_images"
_REVIEWS = 26
_ELSEWHERE = UseOption("Give the demo another folder", {"project": None})
_CATEGORIES = {
    "dog": "A dog of any breed.",
    "great cat": "A lion, tiger or leopard.",
    "blurry": "Out of focus.",
}


def ensure_demo(folder: Path) -> None:
    """Build the demo in that folder, unless it is there already."""
    existing = Project(folder)
    if existing.exists:
        if not existing.is_demo:
            raise MlstratError(f"{folder}: this is a project of your own.", _ELSEWHERE)
        # mlstrat may have been installed somewhere else since.
        if not Path(existing.picture_file("d0001") or "").exists():
            existing.runs.point_at(FILES)
        existing.close()
        return
    if existing.path.exists() and (existing.path.is_file() or any(existing.path.iterdir())):
        raise MlstratError(f"{folder}: is not an empty folder.", _ELSEWHERE)
    with draft_folder(existing.path) as draft:
        with closing(Project(draft, reviewer="demo", seed=2)) as project:
            _fill(project)
        with disk_errors(folder):
            if existing.path.exists():
                existing.path.rmdir()
            draft.rename(existing.path)


def _fill(project: Project) -> None:
    project.import_run(FILES / "large.csv")
    project.import_run(FILES / "small.csv", embeddings=FILES / "embeddings.npy")
    for run, figures in pd.read_csv(FILES / "runs.csv", index_col="run").iterrows():
        project.runs.attach(run, figures.to_dict())
    for name, description in _CATEGORIES.items():
        project.categories.add(name, description, about="input")
    project.categories.reorder(list(_CATEGORIES))
    truth = pd.read_csv(FILES / "truth.csv", index_col="id")
    queues = {
        Source(): _REVIEWS,
        Source("changed", versus="large"): 12,
        Source("correct"): 12,
        Source(run="large"): 6,
    }
    for source, want in queues.items():
        for card in project.queue.next(source, want=want).cards:
            known = truth.loc[card.id]
            yes = [name for name in project.categories.names() if known[name]]
            project.queue.review(card.id, yes, label=known["true_label"] if known["mislabeled"] else None)
    project.ceilings.add(OCR_CEILING, MEASURED / "results.csv")
    project.spills.save("OCR characters", spill(MEASURED / "trace.parquet"))
    project.diagnostics.save_curve(FILES / "curve.csv")
    project.mark_as_demo()
