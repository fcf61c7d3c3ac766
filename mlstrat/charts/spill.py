"""A cascade's frontier, and where examples stop along it."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.spill.result import Point, Spill
from mlstrat.charts import ACCENT, INK, MUTED, SECOND, THIRD, Chart, series

_DRAWN = 150


def _thinned(points: Sequence[Point]) -> list[Point]:
    return [*points[: -1 : max(1, len(points) // _DRAWN)], points[-1]]


def frontier_chart(spill: Spill, chosen: Point) -> Chart:
    tested = chosen.test_cost is not None
    best = "best settings, on dev" if tested else "best settings"
    styles = {
        best: (ACCENT, [1, 0]),
        "k heuristic": (SECOND, [6, 4]),
        "best of random settings": (MUTED, [2, 3]),
    }
    lines = zip(styles, (spill.frontier, spill.heuristic, spill.envelope), strict=True)
    rows: list[tuple[str, float, float, float | None, float | None]] = [
        (name, point.cost, point.accuracy, None, None) for name, points in lines for point in _thinned(points)
    ]
    if tested:
        styles["best settings, on test"] = (THIRD, [9, 2])
        rows += [
            ("best settings, on test", *p.quoted(), p.test_low, p.test_high) for p in _thinned(spill.frontier)
        ]
    frame = pd.DataFrame(rows, columns=["series", "cost", "accuracy", "low", "high"]).astype(
        {"low": float, "high": float}
    )
    frame["step"] = range(len(frame))
    x = alt.X("cost:Q", title="Average cost of an example", axis=alt.Axis(tickCount=6))
    y = alt.Y(
        "accuracy:Q",
        title="Accuracy (band: 95% interval on test)" if tested else "Accuracy",
        scale=alt.Scale(zero=False),
        axis=alt.Axis(format="%", tickCount=6),
    )
    base = alt.Chart(frame).encode(x=x)
    band = (
        base.transform_filter("isValid(datum.low)")
        .mark_area(color=THIRD, opacity=0.14)
        .encode(y="low:Q", y2="high:Q")
    )
    drawn = base.mark_line(strokeWidth=2).encode(y=y, order="step:Q", **series(styles))
    # Where the answer above the chart has it: on test, if there is one.
    cost, accuracy = chosen.quoted()
    mark = alt.Chart(pd.DataFrame([{"cost": cost, "accuracy": accuracy}])).encode(x="cost:Q", y="accuracy:Q")
    is_far_right = cost > 0.7 * frame["cost"].max()
    label = mark.mark_text(
        text=f"chosen: {formatting.percent(accuracy)}" + (" on test" if tested else ""),
        align="right" if is_far_right else "left",
        dx=-8 if is_far_right else 8,
        dy=-16 if is_far_right else 18,
        fontSize=13,
        fontWeight=600,
        color=INK,
    )
    ring = mark.mark_point(size=130, color=INK, strokeWidth=2, opacity=1)
    return alt.layer(drawn, band, ring, label).properties(height=340)


def stops_chart(spill: Spill, chosen: Point) -> Chart:
    rows = [
        (point.cost, name, level, share)
        for point in _thinned(spill.frontier)
        for level, (name, share) in enumerate(zip(spill.levels, point.stops, strict=True))
    ]
    legend = alt.Legend(title=None, orient="top", labelFontSize=13, columns=4)
    areas = (
        alt.Chart(pd.DataFrame(rows, columns=["cost", "stage", "level", "share"]))
        .mark_area(opacity=0.85)
        .encode(
            x=alt.X(
                "cost:Q",
                title="Average cost of an example" + ("" if chosen.test_cost is None else ", on dev"),
                scale=alt.Scale(nice=False, zero=False),
                axis=alt.Axis(tickCount=5),
            ),
            y=alt.Y(
                "share:Q",
                title="Where examples stop",
                stack="normalize",
                axis=alt.Axis(format=".0%", tickCount=5),
            ),
            color=alt.Color(
                "stage:O",
                scale=alt.Scale(domain=spill.levels, scheme=alt.SchemeParams("viridis", extent=[0.2, 0.9])),
                legend=legend,
            ),
            order="level:Q",
            tooltip=["stage:N", alt.Tooltip("share:Q", format=".1%")],
        )
    )
    mark = alt.Chart(pd.DataFrame({"cost": [chosen.cost]})).encode(x="cost:Q")
    label = mark.mark_text(text="chosen", y=-8, fontSize=13, fontWeight=600, color=INK)
    return alt.layer(areas, mark.mark_rule(color=INK, strokeWidth=2), label).properties(height=340)
