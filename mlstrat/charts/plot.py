"""Prediction against truth."""

import altair as alt
import pandas as pd

from mlstrat.charts import ACCENT, BAD, INK, Chart


def plot_chart(cells: pd.DataFrame) -> Chart:
    """A click selects a cell. What is exact lies on the diagonal."""
    ends = [
        cells[["label_from", "prediction_from"]].min(axis=None),
        cells[["label_to", "prediction_to"]].max(axis=None),
    ]
    scale = alt.Scale(domain=ends, nice=False, zero=False)
    frame = cells.assign(
        are=(2 * cells["errors"] > cells["examples"]).map({True: "mostly errors", False: "mostly right"})
    )
    most = int(cells["examples"].max())
    shades = alt.Legend(
        title="Examples",
        orient="right",
        symbolType="square",
        symbolFillColor=ACCENT,
        symbolStrokeWidth=0,
        values=sorted({1, round(most**0.5), most}),
        format=",d",
    )
    marks = (
        alt.Chart(frame)
        .mark_rect(cursor="pointer", cornerRadius=2)
        .encode(
            x=alt.X("label_from:Q", title="Label", scale=scale, axis=alt.Axis(tickCount=8, grid=False)),
            x2="label_to:Q",
            y=alt.Y("prediction_from:Q", title="Predicted", scale=scale, axis=alt.Axis(tickCount=8)),
            y2="prediction_to:Q",
            color=alt.Color(
                "are:N",
                title=None,
                scale=alt.Scale(domain=["mostly right", "mostly errors"], range=[ACCENT, BAD]),
                legend=alt.Legend(orient="right", symbolType="square"),
            ),
            opacity=alt.Opacity(
                "examples:Q",
                scale=alt.Scale(type="log", domain=[1, max(2, most)], range=[0.4, 1]),
                legend=shades,
            ),
            tooltip=[alt.Tooltip("examples:Q", format=","), alt.Tooltip("errors:Q", format=",")],
        )
        .add_params(alt.selection_point("cell", fields=["cell"]))
    )
    diagonal = (
        alt.Chart(pd.DataFrame({"at": ends}))
        .mark_line(color=INK, strokeWidth=1, strokeDash=[4, 4])
        .encode(x="at:Q", y="at:Q")
    )
    return alt.layer(marks, diagonal).properties(height=480)
