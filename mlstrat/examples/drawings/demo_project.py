"""The classification demo, built from the drawings in demo_images/."""

import pandas as pd

from mlstrat.api.pipelines.spills import spill
from mlstrat.api.review.pools import Source
from mlstrat.examples.ocr import MEASURED, OCR_CEILING
from mlstrat.locations import APP_ROOT
from mlstrat.project import Project

FILES = APP_ROOT / "demo_images"
_REVIEWS = 26
_CATEGORIES = {
    "dog": "A dog of any breed.",
    "great cat": "A lion, tiger or leopard.",
    "blurry": "Out of focus.",
}


def fill(project: Project) -> None:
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
