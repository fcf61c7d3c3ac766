"""The examples on which two runs differ."""

from dataclasses import dataclass
from functools import cached_property

from mlstrat.analysis.compare import Groups
from mlstrat.api.view import View
from mlstrat.arrays import Ints
from mlstrat.store.catalog import Category


@dataclass(frozen=True)
class Changes:
    """Each group of rows is in the project's random order."""

    before: View
    after: View

    @cached_property
    def fixed(self) -> Ints:
        return self.before.state.dataset.shuffled(self.before.wrong & self.after.right)

    @cached_property
    def broken(self) -> Ints:
        return self.before.state.dataset.shuffled(self.before.right & self.after.wrong)

    @cached_property
    def still_wrong(self) -> Ints:
        return self.before.state.dataset.shuffled(self.before.wrong & self.after.wrong)

    def _by_mistake(self, about_output: bool) -> tuple[Ints, Ints]:
        """The rows still wrong: those for which one answer serves both runs, and those that need one for each."""
        rows = self.still_wrong
        if not about_output:
            return rows, rows[:0]
        same = self.before.predictions.outputs[rows] == self.after.predictions.outputs[rows]
        return rows[same], rows[~same]

    def groups(self, category: Category) -> Groups:
        same, other = self._by_mistake(category.about == "output")
        before, after, id = self.before, self.after, category.id
        return Groups(
            fixed=before.marks(id, self.fixed),
            broken=after.marks(id, self.broken),
            same=after.marks(id, same),
            other_before=before.marks(id, other),
            other_after=after.marks(id, other),
        )

    def to_review(self) -> list[tuple[View, Ints]]:
        """The groups that a comparison by category needs samples of, each with the run that makes its mistakes."""
        categories = self.after.state.catalog.categories
        _, other = self._by_mistake(any(category.about == "output" for category in categories))
        return [
            (self.before, self.fixed),
            (self.after, self.broken),
            (self.before, other),
            (self.after, other),
        ]
