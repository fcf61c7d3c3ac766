"""The public API: a project, and what can be done with it."""

import copy
from collections.abc import Sequence
from dataclasses import replace as changed
from pathlib import Path
from typing import Any

from mlstrat.analysis.cause import Causes
from mlstrat.analysis.choose import Choice
from mlstrat.analysis.compare import Comparison
from mlstrat.analysis.diagnose import Diagnosis
from mlstrat.analysis.tally import Tally
from mlstrat.api.base import clean_name, rows_of
from mlstrat.api.browse.embedding import Embedded, Embeddings, first_model
from mlstrat.api.browse.finding import Browse
from mlstrat.api.history import History
from mlstrat.api.judging import Judging
from mlstrat.api.labels.audit import Audit
from mlstrat.api.labels.corrections import Labels
from mlstrat.api.models.diagnosis import Diagnostics, Human
from mlstrat.api.models.goals import Goal
from mlstrat.api.models.scoring import Models
from mlstrat.api.models.synthesis import Synthesized, synthesize
from mlstrat.api.pipelines.ceilings import Ceilings
from mlstrat.api.pipelines.spills import Spills
from mlstrat.api.review import decisions
from mlstrat.api.review.categories import Categories
from mlstrat.api.review.guesses import Guesses
from mlstrat.api.review.queue import Queue, Served
from mlstrat.api.review.tags import Tags
from mlstrat.api.review.tallying import causes_of, tally_of
from mlstrat.api.runs.importing import Imported, store_runs
from mlstrat.api.runs.managing import Runs, Summary
from mlstrat.api.runs.preview import Preview, preview
from mlstrat.api.runs.reading import read_runs
from mlstrat.api.view import View
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.inputs.predictions.options import Column, ImportOptions
from mlstrat.locations import default_project
from mlstrat.media.pretrained import DEFAULT_MODELS
from mlstrat.paths import user_path
from mlstrat.public import public
from mlstrat.store.events import DemoMarked
from mlstrat.store.store import Store, default_reviewer


@public
class Project:
    """A folder with one data set's examples, its runs, and all that people decided about them.

    The first import makes the folder. `reviewer` signs every change, and is the OS user by default.
    `seed` fixes a new project's random order.
    """

    def __init__(
        self, path: str | Path | None = None, *, reviewer: str | None = None, seed: int | None = None
    ) -> None:
        self._store = Store(Path(path or default_project()), seed)
        self._served: Served = {}
        self._sign(reviewer or default_reviewer())

    def _sign(self, reviewer: str) -> None:
        self.reviewer = clean_name(reviewer, "reviewer")
        both = self._store, self.reviewer
        self.runs = Runs(*both)
        self.judging = Judging(*both)
        self.categories = Categories(*both)
        self.tags = Tags(*both)
        self.guesses = Guesses(*both)
        self.queue = Queue(*both, self._served)
        self.labels = Labels(*both)
        self.audit = Audit(*both)
        self.history = History(*both)
        self.browse = Browse(*both)
        self.models = Models(*both)
        self.ceilings = Ceilings(*both)
        self.spills = Spills(*both)
        self.diagnostics = Diagnostics(*both)
        self.embeddings = Embeddings(*both)

    def signed(self, reviewer: str) -> "Project":
        """The same open project, with changes signed by someone else."""
        other = copy.copy(self)
        other._sign(reviewer)
        return other

    @property
    def path(self) -> Path:
        """The project's folder."""
        return self._store.folder

    @property
    def exists(self) -> bool:
        """Whether the folder holds a project yet."""
        return self._store.exists

    @property
    def id(self) -> str:
        return self._store.read(lambda log: log.identity()[0])

    @property
    def position(self) -> int:
        """How far the log has come. It grows with every change."""
        return self._store.state().seq

    @property
    def task(self) -> str | None:
        """What the project's labels and outputs are. The first import decides."""
        return self._store.state().catalog.task

    @property
    def is_demo(self) -> bool:
        return self._store.state().catalog.is_demo

    def mark_as_demo(self) -> None:
        """Keep imports out of this project from now on."""
        with self._store.action(self.reviewer, title="") as action:
            action.add(DemoMarked())

    def import_run(
        self,
        source: Any,
        /,
        run: str | None = None,
        *,
        images: Any = None,
        total: int | None = None,
        embeddings: Any = None,
        replace: bool = False,
        task: str | None = None,
        id: Column | Sequence[Column] | None = None,
        image: Column | None = None,
        audio: Column | None = None,
        text: Column | Sequence[Column] | None = None,
        label: Column | None = None,
        prediction: Column | Sequence[Column] | None = None,
        score: Column | Sequence[Column] | None = None,
        correct: Column | Sequence[Column] | None = None,
        split: str | None = None,
        positive: str | None = None,
        threshold: float | None = None,
        classes: Sequence[str] | None = None,
        labels: Any = None,
        sheet: str | None = None,
        split_column: Column | None = None,
        encoding: str | None = None,
        run_column: Column | None = None,
        tolerance: str | float | None = None,
        strict: bool | None = None,
    ) -> Imported:
        """Import a model's predictions as a run, from a file, a DataFrame, or a mapping of lists, arrays or tensors.

        run: its name, by default the file's.
        images: the folder, zip or address that has the pictures or clips, by default the file's folder. Or the
            pictures themselves, one a row: an array, a tensor, a list of PIL images, or a .npy file.
        total: the number of examples, for a file of errors only.
        embeddings: a vector for each row, as an array or a .npy file.
        replace: replace a different run of that name, and take the file's inputs where they differ.
        task: "class", "graded", "multilabel", "transcript" or "regression"; by default the project's, else the file's.
        id, image, audio, text, label, prediction, score: that column, by name or by position from 1, if it is not found.
            Several ids make one together. Several predictions, or scores, are several models: each becomes a run,
            and the result is the last one's, with the rest as its `others`. Several texts are several named inputs.
            For graded outputs, the label is the reference and the prediction is the output.
        correct: the column that grades generated outputs, or "none" to go without. It implies the task "graded".
        split: the file's split, or the only one to take from it.
        positive, threshold: the class that a lone score is the probability of, and the score from which it is predicted.
            For graded outputs, the threshold is the lowest score that passes, on any scale.
        classes: names for the classes 0, 1, 2 and so on.
        labels: a second table with the labels, joined by id, picture, text or index, or else row by row.
        sheet: the sheet of a workbook.
        split_column: the column that gives each row's split.
        encoding: a text file's encoding, such as "cp1252", if it is detected wrongly.
        run_column: the column that names each row's model, where several models' rows are stacked.
        tolerance, strict: what counts as an error, for this run and all others. See `judging.set`.
        """
        if isinstance(source, PredictionFile):
            files = [source]
        else:
            options = ImportOptions(
                id=id,
                image=image,
                audio=audio,
                text=text,
                label=label,
                prediction=prediction,
                score=score,
                correct=correct,
                split=split,
                positive=positive,
                threshold=threshold,
                classes=classes,
                labels=labels,
                sheet=sheet,
                task=task or self.task,
                split_column=split_column,
                encoding=encoding,
                run_column=run_column,
                tolerance=tolerance,
                strict=strict,
                errors_only=total is not None,
                task_is_inherited=task is None,
            )
            files = read_runs(source, options, evident_models=run is None)
        return store_runs(
            self._store,
            self.reviewer,
            files,
            run=run,
            images=images,
            total=total,
            embeddings=embeddings,
            replace=replace,
        )

    def import_runs(
        self,
        source: Any,
        /,
        run: str | None = None,
        *,
        images: str | Path | None = None,
        replace: bool = False,
    ) -> Imported:
        """Import every model that a table holds, each as a run named after its column, behind `run` if that is given.

        The result is the last run's, with the rest as its `others`. The source may also be the result of `read_runs`.
        """
        is_read = isinstance(source, list) and source and isinstance(source[0], PredictionFile)
        files = (
            source
            if is_read
            else read_runs(source, ImportOptions(task=self.task, task_is_inherited=True), every_model=True)
        )
        return store_runs(
            self._store,
            self.reviewer,
            files,
            run=run,
            images=images,
            total=None,
            embeddings=None,
            replace=replace,
        )

    def preview_import(self, file: PredictionFile, *, images: str | Path | None = None) -> Preview:
        """What importing a file from `read_runs` would give. Nothing is stored."""
        return preview(self._store.state() if self.exists and not self.is_demo else None, file, images)

    def view(self, run: str | None = None, split: str | None = None) -> View:
        """A run (by default the newest) on a split (by default dev), as the project is now."""
        self._store.require()
        return View.of(self._store.state(), run, split)

    def summary(self, run: str | None = None) -> Summary:
        """A run's examples and errors in each split, by default the newest run's."""
        return self.runs.summary(run)

    def tally(
        self,
        run: str | None = None,
        split: str | None = None,
        *,
        assisted: bool = False,
        union: Sequence[str] = (),
    ) -> Tally:
        """Each category's share of the errors. `union` adds a row for those categories together."""
        return tally_of(self.view(run, split), assisted=assisted, union=union)

    def causes(self, run: str | None = None, split: str | None = None) -> Causes:
        """The error rate with and without each category, from samples of the errors and of the correct answers."""
        return causes_of(self.view(run, split))

    def compare(self, first: str, second: str, split: str | None = None) -> Comparison:
        """What the run `second` fixed and broke against `first`, overall and in each category."""
        return self.models.compare(first, second, split)

    def choose(self, goal: Goal | None = None, split: str | None = None) -> Choice:
        """The best run within a goal's limits. A goal given here is saved; without one, the saved goal is used."""
        return self.models.choose(goal, split)

    def diagnose(
        self,
        run: str | None = None,
        *,
        human: Human = None,
        train: float | None = None,
        train_dev: float | None = None,
        dev: float | None = None,
        test: float | None = None,
        without: Sequence[str] = (),
    ) -> Diagnosis:
        """Whether to work on bias, variance or data mismatch, from a run's error on each split.

        The keywords are error rates, as fractions, that add to the run's or override them. `human` may be several.
        `without` names splits on which the run's own error is left out. With neither, the rates that were typed on
        the Diagnose page are used.
        """
        typed = {"train": train, "train-dev": train_dev, "dev": dev, "test": test}
        return self.diagnostics.diagnose(run, human, typed, without)

    def embed(self, model: str | None = None) -> Embedded:
        """Embed the pictures, or in a project without any the input texts, for suggestions and the assisted tally.

        `model` is a Hugging Face name or a local folder. The default suits what the project has.
        """
        return self.embeddings.compute(model)

    def baseline(
        self, folder: str | Path, run: str = "baseline", *, model: str | None = None, seed: int = 0
    ) -> Imported:
        """Fit a linear classifier to the embeddings of a folder of class folders, and import its predictions."""
        model = model or DEFAULT_MODELS["picture"]
        first = first_model(user_path(folder), model, seed)
        imported = self.import_run(first.predictions, run, images=folder)
        self.embeddings.add(first.vectors, first.predictions["id"], model=model)
        self.diagnostics.save_curve(first.curve)
        return changed(imported, notes=first.notes)

    def synthesize(
        self,
        output: str | Path,
        folder: str | Path | None = None,
        *,
        split: str = "train",
        distortions: Sequence[str] = (),
        copies: int = 1,
        strength: float = 0.7,
        seed: int = 0,
    ) -> Synthesized:
        """Write distorted copies of a folder's pictures, or of the train split's. Held-out pictures are refused."""
        source = user_path(folder) if folder else None
        return synthesize(
            self._store.state(),
            user_path(output),
            source,
            split=split,
            distortions=distortions,
            copies=copies,
            strength=strength,
            seed=seed,
        )

    def undo(self) -> str:
        """Take back this reviewer's latest change, and say what it was."""
        return self.history.undo().title

    def redo(self) -> str:
        """Bring back the change that this reviewer undid last, and say what it was."""
        return self.history.redo().title

    def record(self, decision: dict[str, Any]) -> str:
        """Store a decision sent by the browser. Gives what its reviewer should be told, if anything."""
        return decisions.record(self._store, decision)

    def picture_file(self, example: str) -> str | None:
        """Where an example's picture or clip is, if it has one: a path, a path through a zip, or an address."""
        state = self._store.state()
        return state.dataset.picture_files(rows_of(state, [example]))[0]

    def backup(self, folder: str | Path) -> None:
        """Write a consistent copy, even while others are tagging. It opens like any project."""
        self._store.backup(user_path(folder))

    def close(self) -> None:
        """Let go of what is in memory. The project can still be used, and is then read again."""
        self._store.close()
