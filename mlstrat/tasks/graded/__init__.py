"""Generated outputs, each of which passes or fails. The grade is the label, and it belongs to the run."""

from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.tables.table import Table
from mlstrat.media.fields import Field
from mlstrat.tasks.base import Outcomes, Task, Values, Words
from mlstrat.tasks.graded.columns import with_columns
from mlstrat.tasks.graded.reading import FAIL, read_targets
from mlstrat.tasks.graded.recognition import holds_generated_outputs


class Graded(Task):
    name = "graded"
    labels_by_run = True
    words = Words(label="grade", output="output", mislabeled="wrong grade")

    def recognises(self, table: Table, options: ImportOptions) -> bool:
        return holds_generated_outputs(table, options)

    def claim(self, roles: Roles, options: ImportOptions) -> Roles:
        return with_columns(roles, options)

    def read(self, examples: Examples, options: ImportOptions) -> Targets:
        return read_targets(examples, options)

    def judge(self, labels: Values, outputs: Values) -> Outcomes:
        judged = (labels.codes >= 0) & (outputs.codes >= 0)
        return Outcomes(judged, judged & (labels.codes == labels.texts.index(FAIL)))

    def present(
        self, label: str | None, output: str | None, wrong: bool, confidence: float | None
    ) -> list[Field]:
        """The output itself is long, and so is shown with the input."""
        return [Field("Grade", "value", label or "not graded", "run", label == FAIL)]
