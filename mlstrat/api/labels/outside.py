"""Corrections that were made outside the audit, and how far they moved each split's error."""

from dataclasses import dataclass

import numpy as np

from mlstrat import formatting
from mlstrat.api.view import View
from mlstrat.arrays import Bools, Ints
from mlstrat.store.corrections import ACCEPTED
from mlstrat.store.dataset import NONE
from mlstrat.store.state import State

AUDIT = "audit"
_FLATTERS_FROM = 0.05
"""The part of a split's error that unconfirmed changes may remove, beyond what they remove in the other split."""
_THINS_FROM = 0.01
"""The part of a split's examples that they may exclude, beyond the other split's."""
_FEWEST = 3
"""Fewer changes than this are reported, but fail no check."""


@dataclass(frozen=True)
class OutsideChanges:
    """One split's accepted corrections that the present audit did not propose."""

    split: str
    examples: int
    changed: int
    excluded: int
    """Of the changed."""
    confirmed: int
    """Of the changed, those that the audit drew and gave the same label."""
    unconfirmed_exclusions: int
    error_without: float | None
    error_without_unconfirmed: float | None
    error: float | None
    noun: str = "label"

    @property
    def headline(self) -> str:
        if not self.changed:
            return f"No {self.split} {self.noun} was changed outside the audit."
        done = [
            f"{formatting.count(count, f'{self.split} {noun} was', f'{self.split} {noun}s were')} {verb}"
            for count, noun, verb in (
                (self.changed - self.excluded, self.noun, "corrected"),
                (self.excluded, "example", "excluded"),
            )
            if count
        ]
        said = f"{' and '.join(done)} outside the audit"
        if self.confirmed:
            said += (
                f" (it confirmed {'all' if self.confirmed == self.changed > 1 else f'{self.confirmed:,}'})"
            )
        if self.error is None or self.error_without is None:
            return f"{said}."
        before, after = formatting.percent(self.error_without), formatting.percent(self.error)
        if self.error == self.error_without:
            return f"{said}, which left {self.split} error at {after}."
        moved = formatting.signed(self.error - self.error_without)
        if before == after:
            return f"{said}, which left {self.split} error at about {after} ({moved} points)."
        return f"{said}, which moved {self.split} error from {before} to {after} ({moved} points)."

    def _error_removed(self) -> float:
        before = self.error_without_unconfirmed
        return max(0, 1 - self.error / before) if before and self.error is not None else 0

    def _part_excluded(self) -> float:
        return self.unconfirmed_exclusions / max(self.examples, 1)

    def goes_beyond(self, other: "OutsideChanges") -> bool:
        """Whether changes that the audit did not confirm have set this split apart from the other."""
        return self.changed - self.confirmed >= _FEWEST and (
            self._error_removed() - other._error_removed() > _FLATTERS_FROM
            or self._part_excluded() - other._part_excluded() > _THINS_FROM
        )


def outside_changes(view: View, drawn: Ints) -> OutsideChanges:
    """For a view of the current labels, and the rows of the present audit."""
    state, dataset = view.state, view.state.dataset
    in_audit = set(dataset.ids(drawn))
    ids = [
        example
        for example, accepted in state.corrections.having(ACCEPTED).items()
        if example not in in_audit or all(proposal.source != AUDIT for proposal in accepted)
    ]
    rows = dataset.rows(ids)
    rows = rows[dataset.in_split(view.split)[rows]]
    now = state.labels[rows]
    answered, answers = _audit_answers(state, rows, in_audit)
    confirmed = answered & (answers == now)
    # Without the change, the label would be what the audit found, unless the audit only repeated the change.
    without = np.where(answered & ~confirmed, answers, state.given[rows])
    changed = without != now
    excluded = changed & (now == NONE)
    return OutsideChanges(
        split=view.split,
        examples=int(dataset.in_split(view.split).sum()),
        changed=int(changed.sum()),
        excluded=int(excluded.sum()),
        confirmed=int((changed & confirmed).sum()),
        unconfirmed_exclusions=int((excluded & ~confirmed).sum()),
        error_without=_error_with(view, rows, without),
        error_without_unconfirmed=_error_with(view, rows[~confirmed], without[~confirmed]),
        error=view.error_rate,
        noun=view.task.words.label,
    )


def _audit_answers(state: State, rows: Ints, in_audit: set[str]) -> tuple[Bools, Ints]:
    checks = [
        state.checks.get(example) if example in in_audit else None for example in state.dataset.ids(rows)
    ]
    answers = [state.dataset.code_of(check.label) if check else NONE for check in checks]
    return np.array([check is not None for check in checks], bool), np.array(answers, int)


def _error_with(view: View, rows: Ints, labels: Ints) -> float | None:
    """The view's error rate, if these rows had these labels."""
    if view.size is None:
        return None
    other = view.task.judge(*view.values(rows, labels))
    errors = view.wrong.sum() - view.wrong[rows].sum() + other.wrong.sum()
    size = view.size if view.errors_only else view.size - view.covered[rows].sum() + other.judged.sum()
    return float(errors / size) if size else None
