"""The ladder of errors, and the learning curve."""

import altair as alt
import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.curve import Curve
from mlstrat.analysis.diagnose import Diagnosis
from mlstrat.charts import ACCENT, MUTED, SECOND, Chart, series
from mlstrat.charts.shares import interval_bars


def ladder_chart(diagnosis: Diagnosis) -> Chart:
    ends = diagnosis.spans.get(diagnosis.focus or "", ())
    rows = [
        (name, *vars(rung.estimate).values(), formatting.percent(rung.error), name in ends)
        for name, rung in diagnosis.ladder.items()
    ]
    return interval_bars(
        pd.DataFrame(rows, columns=["name", "value", "low", "high", "text", "strong"]),
        "Error (line: 95% interval)" if any(rung.examples for rung in diagnosis.ladder.values()) else "Error",
    )


def curve_chart(curve: Curve) -> Chart:
    styles = {"dev": (ACCENT, [1, 0])}
    rows: list[tuple[str, float, float, float | None, float | None]] = [
        ("dev", size, error, None, None) for size, error in zip(curve.sizes, curve.dev_errors, strict=True)
    ]
    if curve.train_errors:
        styles["train"] = (SECOND, [7, 3])
        rows += [
            ("train", size, error, None, None)
            for size, error in zip(curve.sizes, curve.train_errors, strict=True)
        ]
    for size in curve.sizes[-1] * np.geomspace(1, 10, 5):
        if ahead := curve.predict(size):
            styles["expected, with 95% range"] = (ACCENT, [2, 4])
            rows.append(("expected, with 95% range", size, ahead.value, ahead.low, ahead.high))
    if curve.human is not None:
        styles["human level"] = (MUTED, [12, 4])
        rows += [
            ("human level", size, curve.human, None, None)
            for size in (curve.sizes[0], max(row[1] for row in rows))
        ]
    frame = pd.DataFrame(rows, columns=["series", "size", "error", "low", "high"]).astype(
        {"low": float, "high": float}
    )
    x = alt.X(
        "size:Q",
        title="Training examples",
        scale=alt.Scale(type="log", nice=False, padding=12),
        axis=alt.Axis(format="~s", tickCount=6),
    )
    base = alt.Chart(frame).encode(x=x)
    line = base.mark_line(strokeWidth=2).encode(
        y=alt.Y("error:Q", title="Error", axis=alt.Axis(format="%", tickCount=6)), **series(styles)
    )
    dots = (
        base.transform_filter("datum.series == 'dev'")
        .mark_circle(color=ACCENT, size=60, opacity=1)
        .encode(y="error:Q", tooltip=["size:Q", alt.Tooltip("error:Q", format=".1%")])
    )
    band = (
        base.transform_filter("isValid(datum.low)")
        .mark_area(color=ACCENT, opacity=0.14)
        .encode(y="low:Q", y2="high:Q")
    )
    return alt.layer(line, band, dots).properties(height=340)
