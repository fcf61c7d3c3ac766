"""Which classes are taken for which."""

from typing import Any

import altair as alt
import pandas as pd

from mlstrat.charts import ACCENT, INK, MUTED, Chart

MOST_CLASSES = 12
_PAIRS = 15
_LETTERS_ACROSS = 60
"""How many fit side by side above the matrix."""
_TOOLTIP: list[str | alt.Tooltip] = [
    "label:N",
    "prediction:N",
    alt.Tooltip("count:Q", format=","),
    alt.Tooltip("of_label:Q", title="of this label", format=".1%"),
]


def confusion_chart(cells: pd.DataFrame, classes: list[str]) -> Chart:
    """The matrix; with many classes, the most confused pairs. A click selects a label and a prediction."""
    click = alt.selection_point("cell", fields=["label", "prediction"])
    if len(classes) > MOST_CLASSES:
        top = cells[cells["wrong"]].head(_PAIRS).astype({"label": "str", "prediction": "str"})
        base = alt.Chart(top.assign(pair=top["label"] + " → " + top["prediction"])).encode(
            x=alt.X("count:Q", title="Errors", axis=alt.Axis(tickMinStep=1, tickCount=8)),
            y=alt.Y(
                "pair:N",
                sort=None,
                title="Label → prediction",
                axis=alt.Axis(labelLimit=320, labelFontSize=13),
            ),
        )
        marks = base.mark_bar(color=ACCENT, cursor="pointer", cornerRadiusEnd=3).encode(tooltip=_TOOLTIP)
        numbers = base.mark_text(align="left", dx=6, color=INK).encode(text=alt.Text("count:Q", format=","))
        return alt.layer(marks.add_params(click), numbers).properties(height=alt.Step(28))
    shade = cells["count"] / cells["count"].where(cells["wrong"]).max()
    frame = cells.astype({"label": "str", "prediction": "str"}).assign(
        shade=(0.08 + 0.62 * shade).where(cells["wrong"], 0.15)
    )
    scale = alt.Scale(domain=classes, paddingInner=0.06)
    axis: dict[str, Any] = {"labelFontSize": 13, "ticks": False, "domain": False}
    tilt = -35 if len(classes) * max(map(len, classes)) > _LETTERS_ACROSS else 0
    base = alt.Chart(frame).encode(
        x=alt.X(
            "prediction:N",
            title="Predicted",
            scale=scale,
            axis=alt.Axis(orient="top", labelAngle=tilt, **axis),
        ),
        y=alt.Y("label:N", title="Label", scale=scale, axis=alt.Axis(**axis)),
        tooltip=_TOOLTIP,
    )
    marks = base.mark_rect(cursor="pointer", cornerRadius=4).encode(
        color=alt.when(alt.datum.wrong).then(alt.value(ACCENT)).otherwise(alt.value(MUTED)),
        fillOpacity=alt.FillOpacity("shade:Q", scale=None),
    )
    numbers = base.mark_text(fontSize=14, color=INK, cursor="pointer").encode(
        text=alt.Text("count:Q", format=",")
    )
    return alt.layer(marks.add_params(click), numbers).properties(
        height=alt.Step(max(38, 240 // len(classes)))
    )
