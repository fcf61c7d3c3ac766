"""The names under which columns of text are kept as fields."""

from collections.abc import Iterable

from mlstrat.inputs.generation_headers import bare
from mlstrat.inputs.sheets import EXPORT_COLUMNS
from mlstrat.inputs.tables.table import key
from mlstrat.media.fields import OUTPUT, PICTURE_FIELD, REASON, REFERENCE

_IN_SNAPSHOTS = ("id", "order", "split", "label", "row", "before", "after")
_RESERVED = {*_IN_SNAPSHOTS, *EXPORT_COLUMNS, PICTURE_FIELD, OUTPUT, REASON, REFERENCE, "grade"} - {"text"}


def field_names(columns: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """Each column, by a name that no other field and no column of a snapshot or a spreadsheet has.

    >>> list(field_names(["doc.question", "vars.order", "question"]))
    ['question', 'order text', 'question text']
    """
    used, named = {key(name) for name in (*_RESERVED, *taken)}, {}
    for column in columns:
        name = bare(column)
        while key(name) in used:
            name += " text"
        used.add(key(name))
        named[name] = column
    return named
