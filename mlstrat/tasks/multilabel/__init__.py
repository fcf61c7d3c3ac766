"""Multi-label: each example has any number of labels, and an output is wrong if any known one is missed or extra."""

import numpy as np

from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.media.comparisons import LabelSets
from mlstrat.tasks.base import Kind, Loss, Outcomes, Task, Values
from mlstrat.tasks.multilabel import reading
from mlstrat.tasks.multilabel.metrics import LabelMetrics, label_metrics
from mlstrat.tasks.multilabel.recognition import holds_label_sets
from mlstrat.tasks.multilabel.sets import Cells, Matches, SetEditor, matches, parsed


class MultiLabel(Task):
    name = "multilabel"
    takes = ("only_label",)
    scores = ("micro_f1", "macro_f1")
    editor = SetEditor()

    recognises = staticmethod(holds_label_sets)
    claim = staticmethod(reading.claim)
    read = staticmethod(reading.read_targets)

    def _matches(self, labels: Values, outputs: Values) -> Matches:
        found, only = matches(labels, outputs), self.settings.only_label
        if not only:
            return found
        label = found.names.index(only) if only in found.names else -1
        return Matches(
            found.names, *(Cells(*(each[cells.labels == label] for each in cells)) for cells in found[1:])
        )

    def _mistakes(self, found: Matches, examples: int) -> Ints:
        return np.bincount(np.concatenate([found.missed.rows, found.extra.rows]), minlength=examples)

    def judge(self, labels: Values, outputs: Values) -> Outcomes:
        found, judged = self._matches(labels, outputs), (labels.codes >= 0) & (outputs.codes >= 0)
        if self.settings.only_label:
            judged[found.unknown.rows] = False
        return Outcomes(judged, judged & (self._mistakes(found, len(judged)) > 0))

    @property
    def rule(self) -> str:
        if self.settings.only_label:
            return f'The project is narrowed to the label "{self.settings.only_label}": only a mistake in it is an error.'
        return "An error is an example with any label missed or extra."

    def having(self, values: Values, name: str) -> Bools | None:
        if name not in self.editor.choices(values.texts):
            return None
        found = matches(values, values)
        label = found.names.index(name) if name in found.names else -1
        return np.isin(np.arange(len(values.codes)), found.right.rows[found.right.labels == label])

    def are_same(self, first: Values, second: Values) -> Bools:
        return self._mistakes(matches(first, second), len(first.codes)) == 0

    def loss(self, labels: Values, outputs: Values) -> Loss | None:
        if self.settings.only_label:
            return None
        mistakes = self._mistakes(matches(labels, outputs), len(labels.codes))
        return Loss("wrong labels per example", mistakes.astype(float), len(mistakes), is_rate=False)

    def kinds(self, labels: Values, outputs: Values) -> list[Kind]:
        found = self._matches(labels, outputs)
        sorts, by_label = {"missed": found.missed, "extra": found.extra}, []
        for sort, cells in sorts.items():
            order = np.argsort(cells.labels, kind="stable")
            present, starts = np.unique(cells.labels[order], return_index=True)
            groups = zip(present.tolist(), np.split(cells.rows[order], starts[1:]), strict=False)
            by_label += [Kind.of(f"{sort}: {found.names[label]}", rows) for label, rows in groups]
        totals = (
            [] if self.settings.only_label else [Kind.of(sort, cells.rows) for sort, cells in sorts.items()]
        )
        return totals + sorted(by_label, key=lambda kind: -kind.occurrences)

    def metrics(self, labels: Values, outputs: Values) -> LabelMetrics:
        return label_metrics(self._matches(labels, outputs), len(labels.codes))

    def compare(
        self, label: str, output: str, scores: dict[str, float], background: Floats | None
    ) -> LabelSets:
        (true, unknown), (guessed, unanswered) = parsed(label), parsed(output)
        groups = {
            "missed": [name for name in true if name not in (*guessed, *unanswered)],
            "extra": [name for name in guessed if name not in (*true, *unknown)],
            "right": [name for name in true if name in guessed],
            "unknown": sorted({*unknown, *unanswered}),
        }
        if only := self.settings.only_label:
            groups = {sort: [name for name in names if name == only] for sort, names in groups.items()}
        said = f'Only "{self.settings.only_label}" counts' if self.settings.only_label else ""
        return LabelSets(
            said,
            {sort: [(name, scores.get(name)) for name in names] for sort, names in groups.items() if names},
        )
