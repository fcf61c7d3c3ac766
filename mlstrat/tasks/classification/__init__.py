"""Classification: each example has one class, and an output is wrong if it is another."""

from collections.abc import Iterable, Sequence

from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.spellings import match_classes
from mlstrat.tasks.base import Outcomes, Task, Values
from mlstrat.tasks.classification.abilities import OneClassEach
from mlstrat.tasks.classification.metrics import ClassMetrics, class_metrics
from mlstrat.tasks.classification.reading import read_targets


class Classification(Task):
    name = "class"
    scores = ("precision", "recall", "f1")
    classes = OneClassEach()

    def read(self, examples: Examples, options: ImportOptions) -> Targets:
        return read_targets(examples, options)

    def judge(self, labels: Values, outputs: Values) -> Outcomes:
        judged = (labels.codes >= 0) & (outputs.codes >= 0)
        return Outcomes(judged, judged & (labels.codes != outputs.codes))

    def metrics(self, labels: Values, outputs: Values) -> ClassMetrics:
        return class_metrics(labels.codes, outputs.codes, labels.texts)

    def respell(self, texts: Iterable[str], known: Sequence[str]) -> dict[str, str]:
        return match_classes(texts, known)
