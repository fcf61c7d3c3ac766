"""Charts, measured on what Vega draws."""

import re
from xml.etree import ElementTree

import pandas as pd
import pytest
import vl_convert

import mlstrat
from mlstrat.charts.ceiling import waterfall
from mlstrat.charts.diagnosis import ladder_chart
from mlstrat.charts.shares import change_chart, tally_chart


def drawn(chart, role):
    svg = ElementTree.fromstring(vl_convert.vegalite_to_svg(chart.properties(width=500).to_dict()))
    return [element for element in svg.iter() if element.get("aria-roledescription") == role]


def assert_labels_at_the_bars_ends(chart, leftward):
    bars, labels = drawn(chart, "bar"), drawn(chart, "text mark")
    for bar, label, is_leftward in zip(bars, labels, leftward, strict=True):
        start, width = map(float, re.match(r"M([^,]+),[^h]+h([^v]+)", bar.get("d")).groups())
        at = float(re.match(r"translate\(([^,]+)", label.get("transform"))[1])
        assert at == pytest.approx(start - 6 if is_leftward else start + width + 6, abs=1)
        assert label.get("text-anchor") == ("end" if is_leftward else "start")


def test_a_label_sits_by_its_estimate(demo):
    assert_labels_at_the_bars_ends(tally_chart(demo.tally()), [False] * 5)
    assert_labels_at_the_bars_ends(ladder_chart(demo.diagnose()), [False] * 4)
    assert_labels_at_the_bars_ends(change_chart(demo.compare("small", "large")), [True, True, True, False])
    assert_labels_at_the_bars_ends(waterfall(demo.ceilings.get("photo OCR")), [False] * 4)
    falling = mlstrat.ceiling(pd.DataFrame({"stage": list("abc"), "error": [0.28, 0.11, 0.14]}))
    assert_labels_at_the_bars_ends(waterfall(falling), [False, True, False])
