"""Where the error comes from: the gaps on the ladder from human level to test."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import ALPHA, Estimate, combine, rate, tails
from mlstrat.errors import MlstratError
from mlstrat.messages import Message, UseOption
from mlstrat.split_names import SPLITS

RUNGS = ("human", *SPLITS)
NAMES = {
    "avoidable_bias": "avoidable bias",
    "variance": "variance",
    "data_mismatch": "data mismatch",
    "dev_overfit": "overfitting to dev",
}
REMEDIES = {
    "avoidable_bias": "Try a bigger model, longer training, a better optimizer or another architecture. "
    "More data will not help.",
    "variance": "Try more data, regularization, augmentation or another architecture. "
    "Early stopping helps too, but adds bias.",
    "data_mismatch": "Find how dev differs from the training data, "
    "then collect or synthesize training data that is like dev.",
    "dev_overfit": "Get a bigger or a fresh dev set: your choices have been tuned to this one.",
}
_HIDDEN = {
    "human": "Avoidable bias is the part of the train error that people would not make. "
    "Without the human error, it is unknown.",
    "train": "Without the train error, bias and variance cannot be told apart.",
    "train-dev": (
        "The gap from train to dev could be data mismatch as well as variance. A train-dev split, which is training "
        "data that the model was not trained on, would tell them apart."
    ),
    "dev": "Without the dev error, data mismatch is unknown.",
    "test": "Without the test error, overfitting to dev would go unseen.",
}
_CLOSE = 0.8


@dataclass(frozen=True)
class Rung:
    error: float
    examples: int | None = None
    """None for a typed figure, which is taken as exact."""

    @property
    def estimate(self) -> Estimate:
        return (
            rate(round(self.error * self.examples), self.examples)
            if self.examples
            else Estimate(*[self.error] * 3)
        )


def _chance(lower: Rung, upper: Rung) -> float:
    """The exact one-sided p-value that the upper rung's error is no higher."""
    from scipy.special import bdtr, bdtrc

    below, above = (round(rung.error * (rung.examples or 0)) for rung in (lower, upper))
    if lower.examples and upper.examples:
        return tails(above, upper.examples, below + above, lower.examples + upper.examples)[1]
    if upper.examples:
        return float(bdtrc(above - 1, upper.examples, lower.error)) if above else 1
    return (
        float(bdtr(below, lower.examples, upper.error))
        if lower.examples
        else float(upper.error <= lower.error)
    )


@dataclass(frozen=True)
class Unknown:
    """A stretch of the ladder that cannot be divided into gaps, for want of an error rate."""

    gaps: list[str]
    at_most: float
    missing: list[str]
    """The rungs that would tell."""

    @property
    def description(self) -> str:
        several = len(self.gaps) > 1
        names = " and ".join(NAMES[gap] for gap in self.gaps)
        return f"{names} {'are' if several else 'is'} unknown and could be up to {formatting.points(self.at_most)}"

    @property
    def request(self) -> str:
        return f"Give the {' and the '.join(self.missing)} error"


def _largest_unknown(ladder: Mapping[str, Rung]) -> Unknown | None:
    """From the human error, or from 0 without it, up to the highest rung that is known."""
    errors = {"human": 0.0} | {rung: ladder[rung].error for rung in RUNGS if rung in ladder}
    found = []
    for lower, upper in pairwise(errors):
        first, last = RUNGS.index(lower), RUNGS.index(upper)
        missing = [rung for rung in RUNGS[first:last] if rung not in ladder and rung != "train-dev"]
        if missing:
            gaps = [gap for gap in list(NAMES)[first:last] if gap != "data_mismatch" or "train-dev" in ladder]
            found.append(Unknown(gaps, round(errors[upper] - errors[lower], 12), missing))
    return max(found, key=lambda unknown: unknown.at_most, default=None)


def _could_be_larger(ladder: Mapping[str, Rung], gap: tuple[str, str], than: tuple[str, str]) -> bool:
    weights = dict.fromkeys([*gap, *than], 0)
    for rung, sign in zip([*gap, *than], (-1, 1, 1, -1), strict=True):
        weights[rung] += sign
    return combine([(weight, ladder[rung].estimate) for rung, weight in weights.items()]).high > 0


@dataclass(frozen=True)
class Diagnosis:
    ladder: dict[str, Rung]
    gaps: dict[str, float | None]
    intervals: dict[str, Estimate]
    spans: dict[str, tuple[str, str]]
    """The rungs that each known gap lies between."""
    focus: str | None
    close_behind: list[str]
    notes: list[str]
    unknown: Unknown | None = None
    """What could be larger than the focus."""

    @property
    def headline(self) -> str:
        if self.focus is None:
            if self.unknown:
                return (
                    f"These figures cannot tell which gap to work on: {self.unknown.description}. "
                    f"{self.unknown.request}."
                )
            return "These figures cannot tell which gap to work on."
        lower, upper = self.spans[self.focus]
        size = f"{formatting.points(self.gaps[self.focus] or 0)} from {lower} to {upper}"
        if self.close_behind:
            size += f", with {' and '.join(NAMES[gap] for gap in self.close_behind)} close behind"
        if self.unknown:
            return (
                f"The largest known gap is {NAMES[self.focus]}, {size}, but {self.unknown.description}. "
                f"{self.unknown.request} to tell which to work on."
            )
        return f"Work on {NAMES[self.focus]}: {size}."

    @property
    def remedy(self) -> str:
        if self.focus and self.unknown:
            return f"If it is {NAMES[self.focus]}: {REMEDIES[self.focus]}"
        return REMEDIES[self.focus] if self.focus else ""

    def frame(self) -> pd.DataFrame:
        rows = [(gap, *self.spans[gap], *vars(estimate).values()) for gap, estimate in self.intervals.items()]
        return pd.DataFrame(rows, columns=["gap", "from", "to", "size", "low", "high"])

    def table(self) -> pd.DataFrame:
        def told(gap: str) -> tuple[str, ...]:
            if gap not in self.intervals:
                return NAMES[gap], "", formatting.UNKNOWN, ""
            size = self.intervals[gap]
            ends = ", ".join(
                f"{rung} {formatting.percent(self.ladder[rung].error)}" for rung in self.spans[gap]
            )
            limits = (
                "none: typed in" if size.low == size.high else formatting.signed_span(size.low, size.high)
            )
            return NAMES[gap], ends, formatting.signed(size.value), limits

        return pd.DataFrame(map(told, NAMES), columns=["gap", "errors", "size in points", "95% interval"])


def diagnose(ladder: Mapping[str, Rung]) -> Diagnosis:
    """
    >>> diagnose({"human": Rung(0.01), "train": Rung(0.08), "dev": Rung(0.10)}).focus
    'avoidable_bias'
    """
    if not all(0 <= rung.error <= 1 for rung in ladder.values()):
        raise MlstratError("An error rate lies between 0 and 1, such as 0.015 for 1.5%.")
    spans = {
        "avoidable_bias": ("human", "train"),
        "variance": ("train", "train-dev" if "train-dev" in ladder else "dev"),
        "data_mismatch": ("train-dev", "dev"),
        "dev_overfit": ("dev", "test"),
    }
    spans = {gap: ends for gap, ends in spans.items() if set(ends) <= set(ladder)}
    notes = [
        _HIDDEN[rung] for rung in RUNGS if rung not in ladder and (rung != "train-dev" or "train" in ladder)
    ]
    past_human = "avoidable_bias" in spans and ladder["train"].error < ladder["human"].error
    if past_human:
        del spans["avoidable_bias"]
        notes.insert(0, "The model is past human level on train, so avoidable bias is unknown, not negative.")
    intervals = {
        gap: combine([(1, ladder[upper].estimate), (-1, ladder[lower].estimate)])
        for gap, (lower, upper) in spans.items()
    }
    sizes = {gap: round(estimate.value, 12) for gap, estimate in intervals.items()}
    # Bonferroni over the gaps, so that chance names any of them in at most one case in twenty.
    real = [
        gap
        for gap, (lower, upper) in spans.items()
        if _chance(ladder[lower], ladder[upper]) < ALPHA / len(spans)
    ]
    focus = max(real, key=lambda gap: sizes[gap], default=None)
    if focus and past_human and sizes[focus] <= ladder["train"].error:
        notes.insert(
            1, "It could still be as large as the other gaps, since the best possible error may be far lower."
        )
        focus = None
    elif spans and not real:
        notes.insert(0, "With this many examples, each measured gap could be chance.")
    close = [gap for gap in spans if focus and gap != focus and sizes[gap] >= _CLOSE * sizes[focus]]
    rivals = [
        NAMES[gap]
        for gap in spans
        if focus and gap not in (focus, *close) and _could_be_larger(ladder, spans[gap], spans[focus])
    ]
    if rivals:
        notes.insert(0, f"With this many examples, {' or '.join(rivals)} could be as large.")
    unknown = _largest_unknown(ladder)
    if unknown and unknown.at_most <= (sizes[focus] if focus else 0):
        unknown = None
    if unknown and "human" in unknown.missing:
        ask = UseOption("Enter how often people are wrong on this task", {"human": 0.01})
        notes[notes.index(_HIDDEN["human"])] = Message(_HIDDEN["human"], ask)
    notes += [
        f"The {upper} error is clearly below the {lower} error, so {upper} holds easier examples, "
        "or some leaked from training."
        for gap, (lower, upper) in spans.items()
        if _chance(ladder[upper], ladder[lower]) < ALPHA / len(spans)
    ]
    ordered = {rung: ladder[rung] for rung in RUNGS if rung in ladder}
    return Diagnosis(
        ordered, {gap: sizes.get(gap) for gap in NAMES}, intervals, spans, focus, close, notes, unknown
    )
