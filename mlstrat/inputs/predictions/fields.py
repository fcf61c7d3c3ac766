"""One reader for each kind of input: it finds the columns that could hold one."""

from collections.abc import Callable
from typing import NamedTuple

from mlstrat import formatting
from mlstrat.inputs.media_headers import announced_media
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles, first_cells, holds_lists
from mlstrat.inputs.tables.table import Table, key
from mlstrat.media.allowance import is_address
from mlstrat.media.fields import PICTURE_FIELD, FieldKind, FileKind, kind_of_name


class FieldReader(NamedTuple):
    kind: FieldKind
    candidates: Callable[[Roles], list[str]]


def kind_of_cells(table: Table, column: str) -> FileKind | None:
    """What most of its first cells are, or name."""
    if column in table.embedded:
        return table.embedded[column].kind
    cells = [cell.strip() for cell in first_cells(table, column) if isinstance(cell, str)]
    kinds = [kind_of_name(cell) or (announced_media(column) if is_address(cell) else None) for cell in cells]
    return next((kind for kind in kinds if kind and kinds.count(kind) > len(kinds) / 2), None)


def file_kind(roles: Roles, options: ImportOptions) -> FileKind | None:
    """Whether the column that was taken for the files has pictures or clips. None if there is no telling."""
    if (column := roles.taken.get(PICTURE_FIELD)) is None:
        return None
    return "audio" if options.audio is not None else kind_of_cells(roles.table, column)


def _picture_columns(roles: Roles) -> list[str]:
    """Or those of clips, where there are no pictures."""
    frame = roles.table.frame
    if inside := [name for name in roles.free() if name in roles.table.embedded]:
        return [name for name in inside if announced_media(name)] or inside
    textual = [name for name in roles.free("image", "id", None) if frame[name].dtype.kind == "O"]
    kinds = {name: kind_of_cells(roles.table, name) for name in textual}
    clips = [name for name in textual if kinds[name] == "audio"]
    by_content = (
        [name for name in textual if kinds[name] == "picture"]
        or [name for name in clips if announced_media(name)]
        or clips
    )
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
    if unused := [name for name in roles.free() if name in roles.table.embedded]:
        remark = f"left out, as an example has one picture or clip: {formatting.quoted(unused)}"
        roles = roles.spending(unused).saying(remark)
    return roles
