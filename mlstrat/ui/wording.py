"""How a page words a remedy: as the control that carries it out."""

from mlstrat.messages import DoFirst, Operation, Remedy

CONTROLS = {
    "id": "Id",
    "image": "Image",
    "audio": "Audio",
    "text": "Text",
    "label": "Label",
    "prediction": "Prediction",
    "score": "Score",
    "correct": "Correct",
    "sheet": "Sheet",
    "positive": "The score is the probability of",
    "classes": "Names of classes 0, 1, 2…",
    "labels": "Path of a file with labels",
    "split_column": "Split column",
    "run_column": "Column that names the run",
    "task": "Task",
    "encoding": "Text encoding",
    "split": "Split name",
    "threshold": "Threshold",
    "tolerance": "Tolerance",
    "images": "Folder with the pictures or clips",
    "run": "Name of this run",
    "project": "Project folder",
    "total": "Examples in all",
    "replace": "Replace",
    "dev": "Dev examples",
    "test": "Test examples",
    "human": "Human error, %",
    "pictures": "Compare the files",
    "source": "Source",
    "target": "The source that matters",
}
"""The label of the control for each option. Pages take their labels from here, so that remedies cannot name others."""

_PLACES: dict[Operation, str] = {
    "import": "on the Data page",
    "point at pictures": "under Data → Pictures",
    "set total": "under Data → Runs",
    "attach figures": "under Models → Add a measurement",
    "start audit": "under Labels → Audit",
    "offer twins": "under Labels → Review → All at once",
    "embed": "under Data → Embeddings",
    "baseline": "under Data → Pictures or, if this project is of texts, with the command mlstrat baseline",
    "synthesize": "under Data → Pictures",
    "allow store": "under Data → Stores",
}


def as_control(remedy: Remedy) -> str:
    if isinstance(remedy, DoFirst):
        return _PLACES[remedy.operation]
    controls = " and ".join(f'"{CONTROLS.get(option, option.capitalize())}"' for option in remedy.options)
    return f"with {controls}" if remedy.options[remedy.option] is True else f"under {controls}"
