"""Parts of the data, by metadata, in which a run makes more than its share of errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import ALPHA, Estimate, estimate_columns, rate, tails
from mlstrat.arrays import Bools, Floats, Ints

_MOST_LEVELS = 200
_BINS = 5
_FEW_NUMBERS = 12
_SMALLEST = 5
MISSING = "(empty)"


def _by_value(column: pd.Series) -> pd.Categorical:
    codes, distinct = pd.factorize(column, sort=True)
    # Two floats that differ only in their last bit have one name.
    same_name, names = pd.factorize(np.array([formatting.number(v) for v in distinct.to_numpy()], object))
    return pd.Categorical.from_codes(np.append(same_name, -1)[codes], names.tolist())


def _by_range(values: Floats, sample: Floats, whole: bool) -> pd.Categorical:
    finite = sample[np.isfinite(sample)]
    edges = np.unique(np.quantile(finite, np.arange(1, _BINS) / _BINS)) if len(finite) else np.zeros(1)
    edges = np.unique(np.ceil(edges)) if whole else edges
    for digits in range(3, 18):  # as few as tell the edges apart
        shown = [formatting.number(edge, digits) for edge in edges]
        if len(set(shown)) == len(edges):
            break
    codes = np.searchsorted(np.array(shown, float), values, side="right")
    names = [f"under {shown[0]}", *(f"{a} to under {b}" for a, b in pairwise(shown)), f"{shown[-1]} and over"]
    return pd.Categorical.from_codes(np.where(np.isnan(values), -1, codes), names)


def levels(column: pd.Series, *, whole: bool = False) -> pd.Categorical:
    """A column as named groups: its commonest values, or a number's fifths, which are cut at `whole` numbers if asked."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(float, na_value=np.nan)
        known = values[~np.isnan(values)]
        sample = known[:: max(1, len(known) // 20_000)]
        is_few = len(np.unique(sample)) <= _FEW_NUMBERS and len(np.unique(known)) <= _MOST_LEVELS
        groups = _by_value(column) if is_few else _by_range(values, sample, whole)
    else:
        groups = pd.Categorical(column.astype("category").cat.rename_categories(str))
        if len(groups.categories) > _MOST_LEVELS:
            groups = groups.set_categories(
                pd.Series(groups).value_counts().index[:_MOST_LEVELS].astype("str")
            )
    if column.isna().any() and MISSING not in groups.categories:
        groups = groups.add_categories(MISSING)
        groups[column.isna().to_numpy()] = MISSING
    return groups


def holm(p_values: Floats) -> Floats:
    """P-values adjusted so that the chance of any false finding stays at the test's level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)))
    return adjusted


@dataclass(frozen=True)
class Slice:
    column: str
    value: str
    examples: int
    errors: int
    error_rate: Estimate
    elsewhere: float
    excess_errors: float
    """Errors beyond what the rate elsewhere would give."""
    p_value: float
    """Fisher's exact test, one-sided, adjusted for the number of slices tested."""


@dataclass(frozen=True)
class Slices:
    errors: int
    tested: int
    findings: list[Slice]
    restating: list[str]
    """Columns that were left out, since each of their values has only errors or none."""

    @property
    def headline(self) -> str:
        if not self.restating:
            return self._finding()
        return (
            f"{self._finding()} Left out, since the value alone tells whether an example is an error: "
            f"{formatting.quoted(self.restating)}."
        )

    def _finding(self) -> str:
        if not self.errors:
            return "The model makes no errors here, so no slice has too many."
        if not self.tested:
            return (
                f"There is nothing to slice by. That takes a word, a length or a column's value that {_SMALLEST} or more "
                "examples share, and others do not."
            )
        if not self.findings:
            return (
                f"No slice stands out: of {formatting.count(self.tested, 'group')} of examples that share a column's "
                "value or a word, none has clearly more errors than the rest."
            )
        top = self.findings[0]
        return (
            f'Where {top.column} is "{top.value}", error is {formatting.percent(top.error_rate.value)} against '
            f"{formatting.percent(top.elsewhere)} elsewhere: {top.excess_errors:,.0f} more errors than expected."
        )

    def frame(self) -> pd.DataFrame:
        rows = [
            {"column": s.column, "value": s.value, "examples": s.examples, "errors": s.errors}
            | estimate_columns("error_rate", s.error_rate)
            | {"elsewhere": s.elsewhere, "excess_errors": s.excess_errors, "p_value": s.p_value}
            for s in self.findings
        ]
        columns = ["column", "value", "examples", "errors", *estimate_columns("error_rate", None)]
        return pd.DataFrame(rows, columns=[*columns, "elsewhere", "excess_errors", "p_value"])

    def table(self) -> pd.DataFrame:
        rows = [
            (
                s.column,
                s.value,
                s.examples,
                str(s.error_rate),
                formatting.percent(s.elsewhere),
                round(s.excess_errors),
                formatting.p_value(s.p_value),
            )
            for s in self.findings
        ]
        return pd.DataFrame(
            rows,
            columns=[
                "column",
                "value",
                "examples",
                "error rate (95% interval)",
                "error rate elsewhere",
                "extra errors",
                "p-value",
            ],
        )


class Counts(NamedTuple):
    """For each value of a column, its examples and their errors. The groups may overlap, as those of words do."""

    values: Sequence[str]
    sizes: Ints
    misses: Ints


def _counts_by_level(groups: pd.Categorical, wrong: Bools) -> Counts:
    codes = groups.codes.astype(np.intp) + 1
    sizes, misses = (np.bincount(c, minlength=len(groups.categories) + 1)[1:] for c in (codes, codes[wrong]))
    return Counts(list(groups.categories), sizes, misses)


def find_slices(columns: Mapping[str, pd.Categorical | Counts], wrong: Bools) -> Slices:
    total, errors = len(wrong), int(wrong.sum())
    tested, restating = [], []
    for name, groups in columns.items():
        values, sizes, misses = groups if isinstance(groups, Counts) else _counts_by_level(groups, wrong)
        # A column such as "correct" only restates the outcome.
        if not isinstance(groups, Counts) and ((misses == 0) | (misses == sizes)).all():
            if 0 < errors < total and 0 < np.count_nonzero(sizes) <= total / _SMALLEST:
                restating.append(name)
            continue
        rows = zip(values, sizes.tolist(), misses.tolist(), strict=True)
        tested += [(name, value, size, missed) for value, size, missed in rows if _SMALLEST <= size < total]
    adjusted = holm(np.array([tails(missed, size, errors, total)[1] for _, _, size, missed in tested]))
    standing_out = [(row, p) for row, p in zip(tested, adjusted.tolist(), strict=True) if p < ALPHA]
    # A slice is shown because its rate came out high, so its interval must be wider (Benjamini and Yekutieli).
    alpha = ALPHA * len(standing_out) / max(len(tested), 1)
    findings = []
    for (name, value, size, missed), p in standing_out:
        elsewhere = (errors - missed) / (total - size)
        error_rate = rate(missed, size, alpha)
        findings.append(Slice(name, value, size, missed, error_rate, elsewhere, missed - size * elsewhere, p))
    return Slices(errors, len(tested), sorted(findings, key=lambda found: -found.excess_errors), restating)
