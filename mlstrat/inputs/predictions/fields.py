"""One reader for each kind of input: it finds the columns that could hold one."""

import re
from collections.abc import Callable
from typing import NamedTuple

from mlstrat.inputs.predictions.roles import Roles, first_cells, holds_lists
from mlstrat.inputs.tables.table import key
from mlstrat.media.fields import PICTURE_ENDING, PICTURE_FIELD, FieldKind


class FieldReader(NamedTuple):
    kind: FieldKind
    candidates: Callable[[Roles], list[str]]


def _picture_columns(roles: Roles) -> list[str]:
    frame = roles.table.frame

    def names_pictures(column: str) -> bool:
        cells = [cell.strip() for cell in first_cells(roles.table, column) if isinstance(cell, str)]
        return sum(bool(re.search(PICTURE_ENDING, cell, re.IGNORECASE)) for cell in cells) > len(cells) / 2

    textual = [name for name in roles.free("image", "id", None) if frame[name].dtype.kind == "O"]
    by_content = [name for name in textual if names_pictures(name)]
    by_header = [
        name
        for name in roles.free("image")
        if not holds_lists(roles.table, name) and first_cells(roles.table, name)
    ]
    candidates = [name for name in by_content if name in by_header] or by_content
    if (
        not candidates and not roles.fields
    ):  # beside named texts, a "file" is more likely where they came from
        candidates = by_header
    file_names = {
        tuple(roles.sample(name).text(name).str.replace(r".*[\\/]", "", regex=True)) for name in candidates
    }
    if len(candidates) > 1 and len(file_names) == 1:  # a file name beside its full path
        return [max(candidates, key=lambda name: roles.sample(name).text(name).str.len().sum())]
    return candidates


def _text_columns(roles: Roles) -> list[str]:
    candidates = [] if roles.fields else roles.free("text")
    return [name for name in candidates if key(name) == "text"] or candidates


READERS = {
    PICTURE_FIELD: FieldReader("picture", _picture_columns),
    "text": FieldReader("text", _text_columns),
}
"""By the name of the field, in the order in which a card shows them."""


def with_fields(roles: Roles) -> Roles:
    for name, reader in READERS.items():
        if name not in roles.taken:
            roles = roles.taking(name, reader.candidates(roles))
    return roles
