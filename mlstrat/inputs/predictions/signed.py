"""Taking the secrets out of a table's addresses, before any becomes an id or can be exported."""

from dataclasses import replace
from hashlib import sha256

import pandas as pd

from mlstrat.addresses import unsigned, without_secrets
from mlstrat.inputs.predictions.fields import kind_of_cells
from mlstrat.inputs.predictions.roles import Roles, first_cells
from mlstrat.media.allowance import ADDRESS, is_address
from mlstrat.media.fields import PICTURE_FIELD

_MOST_COLUMNS = 200


def without_signatures(roles: Roles) -> tuple[Roles, pd.Series | None]:
    """Also gives the cells of the pictures or clips as they were, if they had secrets.

    Other addresses stay whole, since they may be what the model was given.
    """
    table, files = roles.table, roles.taken.get(PICTURE_FIELD)
    written = table.text(files) if files else None

    def names_files(name: str) -> bool:
        if table.frame[name].dtype.kind != "O" or not any(map(is_address, first_cells(table, name))):
            return False
        return bool(kind_of_cells(table, name)) or (written is not None and table.text(name).equals(written))

    others = [*filter(None, [roles.taken.get("id")]), *roles.free()[:_MOST_COLUMNS]]
    changed = {}
    for name in (*filter(None, [files]), *filter(names_files, others)):
        cells = table.text(name)
        doubtful = cells[cells.str.contains(ADDRESS + ".*[?@]")]
        if len(doubtful) and not (shown := doubtful.map(_names(doubtful.unique().tolist()))).equals(doubtful):
            changed[name] = cells.mask(cells.index.isin(doubtful.index), shown)
    if not changed:
        return roles, None
    roles = replace(roles, table=replace(table, frame=table.frame.assign(**changed)))
    return roles, written if files in changed else None


def _names(addresses: list[str]) -> dict[str, str]:
    """Where only a possible secret tells files apart, a digest of it does so in their names."""
    names = {address: without_secrets(address) for address in addresses}
    if len(set(names.values())) == len(names):
        return names
    files: dict[str, set[str]] = {}
    for address, name in names.items():
        files.setdefault(name, set()).add(unsigned(address))
    return {
        address: f"{name}#{sha256(unsigned(address).encode()).hexdigest()[:16]}"
        if len(files[name]) > 1
        else name
        for address, name in names.items()
    }
