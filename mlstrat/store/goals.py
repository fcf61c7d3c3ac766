"""A goal's metrics and limits are typed with class names, and stored with class ids."""

import re

from mlstrat.store.classes import Classes
from mlstrat.store.events import Metric

_OF_A_CLASS = re.compile(r"(\s*(?:precision|recall|f1):)(.+?)(\s*(?:(?:<=|>=|≤|≥)[^<>≤≥]*)?)")


def metric_with_class(text: str, classes: Classes) -> Metric:
    """Take the class out of a metric such as "recall:cat", or of a limit such as "recall:cat >= 80%"."""
    found = _OF_A_CLASS.fullmatch(text)
    if found and (id := classes.find(found[2])) is not None:
        return Metric(found[1], id, found[3])
    return Metric(text)


def metric_text(metric: Metric, classes: Classes) -> str:
    """The metric as it would be typed now."""
    if metric.of_class is None:
        return metric.text
    return metric.text + classes.name(metric.of_class) + metric.rest
