"""What counts as an error in this project, where its task leaves a choice."""

from mlstrat import formatting
from mlstrat.api.base import Capability
from mlstrat.api.view import View, task_of
from mlstrat.errors import MlstratError
from mlstrat.messages import DoFirst
from mlstrat.settings import Settings
from mlstrat.store.events import JudgingSet
from mlstrat.store.store import Action


def change_settings(action: Action, settings: Settings) -> None:
    """A run that lists only its errors cannot say which of its other outputs a stricter rule would fail."""
    state = action.state
    for run in state.catalog.runs:
        if settings.is_stricter_than(run.judged_by) and any(
            View(state, run, split).errors_only for split in run.splits
        ):
            raise MlstratError(
                f'"{run.name}" lists only its errors, and lacks those that a stricter rule would add.',
                DoFirst("Import all of its predictions", "import"),
            )
    action.add(JudgingSet.of(settings))


class Judging(Capability):
    """The tolerance and the like. They hold for every run and every reviewer, and no tag is lost by changing one."""

    def rule(self) -> str:
        """What an error is now, in a sentence. "" for a task that leaves no choice."""
        return task_of(self._state()).rule

    def only_label(self) -> str:
        """The one that the project is narrowed to, if any."""
        return self._state().catalog.settings.only_label or ""

    def labels(self) -> list[str]:
        """Those that a multi-label project can be narrowed to."""
        state = self._state()
        editor = task_of(state).editor
        return editor.choices(state.dataset.classes) if editor else []

    def set(
        self,
        *,
        tolerance: str | float | None = None,
        strict: bool | None = None,
        only_label: str | None = None,
    ) -> None:
        """Change what is given, and leave the rest.

        tolerance: how far a number may miss, or how many words a transcript may get wrong; or a part, as in "10%".
        strict: whether case and punctuation count in a transcript.
        only_label: narrow a multi-label project to this label. "" widens it again.
        """
        asked = Settings.parse(tolerance, strict, only_label)
        with self._action("change to what counts as an error") as action:
            task = task_of(action.state)
            settings = task.with_settings(asked.over(task.settings)).settings
            if only_label and only_label not in (labels := self.labels()):
                raise MlstratError(
                    f'There is no label "{only_label}". The labels are {formatting.quoted(labels)}.'
                )
            if settings != task.settings:
                change_settings(action, settings)
