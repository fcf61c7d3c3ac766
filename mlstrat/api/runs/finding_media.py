"""Finding a file's pictures or clips, and recording in the project where they are."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.addresses import without_secrets
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.picture_arrays import holds_arrays, read_picture_arrays
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.media import archives, blobs
from mlstrat.media.allowance import is_address, store_of
from mlstrat.media.fields import NOUNS, PICTURE_FIELD, FileKind
from mlstrat.media.locate import Located, locate, locate_in_store, present, relative_names
from mlstrat.media.packs import Spool, write_pack
from mlstrat.messages import UseOption
from mlstrat.paths import user_path
from mlstrat.store import events
from mlstrat.store.dataset import Dataset
from mlstrat.store.store import Action, Store


def media_folder(images: str | Path) -> Path:
    """A folder or a zip that the user named."""
    folder = user_path(images).resolve()
    try:
        is_there = folder.is_dir() or archives.inside(str(folder))
    except OSError as error:
        raise MlstratError(f"{images}: {error.strerror or error}. Make it again, or unpack it.") from error
    if not is_there:
        raise MlstratError(
            f"{images}: no such folder or zip.",
            UseOption("Name the one that holds the pictures or clips", {"images": None}),
        )
    return folder


def look_in(place: str | Path, paths: pd.Series, ids: pd.Series | None, like: FileKind | None) -> Located:
    """In a folder, a zip or a folder of a store that the user named."""
    if not is_address(place):
        return locate(paths, ids, media_folder(place), named=True, kind=like)
    store_of(str(place))
    if str(place).partition("?")[0].lower().endswith((".zip", ".npy")):
        raise MlstratError(f"{place}: is not read from a store. Download it, and name the copy.")
    if not (paths != "").any():
        raise MlstratError(
            f"{place}: a store is not searched, so each file's name is needed.",
            UseOption("Name their column", {"image": None}),
        )
    names = relative_names(paths, str(place))
    located = locate_in_store(names, str(place), like or "picture")
    if not (moved := (names != paths).to_numpy()).any():
        return located
    old, new = (without_secrets(each.iloc[int(moved.argmax())]) for each in (paths, located.files))
    return replace(
        located, remarks=[f'the addresses are replaced: "{old}" is now {new}'] if old != new else []
    )


def find_pictures(file: PredictionFile, images: Any) -> Located:
    """`images` is the option of that name."""
    if holds_arrays(images) and not is_address(images):
        if file.file_kind == "audio":
            raise file.table.error("has clips, so it cannot have pictures too. Leave the pictures out.")
        spool = read_picture_arrays(images, file.rows_read)
        nothing = Located(Path.cwd(), pd.Series("", file.ids.index, "str"), np.zeros(len(file.ids), bool), [])
        return _with_spooled(nothing, spool, file.kept)
    paths = file.images if file.signed is None else file.signed
    if embedded := file.table.embedded.get(file.columns.get(PICTURE_FIELD, "")):
        records = file.table.frame.index.to_numpy()
        others = paths.mask(np.array(embedded.spool.members)[records] != "", "")
        return _with_spooled(_by_path(file, others, None, images), embedded.spool, records)
    has_other_input = not images and any(
        (cells != "").any() for name, cells in file.inputs.items() if name != PICTURE_FIELD
    )
    by_id = file.keyed_by == "id" and not has_other_input and (images or file.folder)
    return _by_path(file, paths, file.ids if by_id else None, images)


def _by_path(file: PredictionFile, paths: pd.Series, ids: pd.Series | None, images: Any) -> Located:
    if images:
        return look_in(images, paths, ids, file.file_kind)
    if file.table.address:
        folder = file.table.address.rpartition("/")[0]
        return locate_in_store(paths, folder, file.file_kind or "picture")
    return locate(paths, ids, file.folder or Path.cwd(), named=False, kind=file.file_kind)


def _with_spooled(located: Located, spool: Spool, records: Ints) -> Located:
    members = pd.Series(np.array(spool.members)[records], dtype="str")
    is_there = (members != "").to_numpy()
    files = located.files.mask(is_there, f"{spool.path.as_posix()}/" + members)
    remark = f"{formatting.count(int(is_there.sum()), NOUNS[located.kind])} without a file: the project keeps a copy"
    return replace(
        located, files=files, found=located.found | is_there, remarks=[*located.remarks, remark], spool=spool
    )


def with_known_pictures(dataset: Dataset, located: Located, rows: Ints, sought: Bools) -> Located:
    """As the run will show them: of the `sought` examples, those that the project has a picture for have that one."""
    positions = np.flatnonzero(sought & (rows >= 0))
    if not len(positions) or not any(layer.found for _, layer in dataset.sources.pictures):
        return located
    known = pd.Series(dataset.picture_files(rows[positions]), dtype="str").fillna("")
    there = present(known, located.root)
    files, found = located.files.copy(), located.found.copy()
    files.iloc[positions[there]], found[positions[there]] = known[there].array, True
    remarks = located.remarks if located.found.any() or not found.all() else []
    return replace(located, files=files, found=found, remarks=remarks, kind=dataset.file_kind)


def filling_gaps(dataset: Dataset, located: Located, rows: Ints) -> Located:
    """Pictures that were only found beside the file, by id, go to the examples that have none."""
    found = np.flatnonzero(located.found & (rows >= 0))
    has_one = np.zeros(len(rows), bool)
    has_one[found] = [blobs.exists(file) for file in dataset.picture_files(rows[found])]
    return replace(located, files=located.files.mask(has_one, ""), found=located.found & ~has_one)


def check_kind(dataset: Dataset, file: PredictionFile, located: Located) -> None:
    has_some = any(layer.found for _, layer in dataset.sources.pictures)
    if has_some and located.kind != dataset.file_kind and (located.files != "").any():
        raise file.table.error(
            f"has {NOUNS[located.kind]}s, but the project has {NOUNS[dataset.file_kind]}s, and cannot have both.",
            UseOption("Give it its own folder", {"project": None}),
        )


def add_pictures(
    store: Store, action: Action, rows: Ints, located: Located, replaced: Bools | None = None
) -> None:
    """Record where pictures are. A path that was only tried replaces an earlier one only if the input is `replaced`."""
    dataset = action.state.dataset
    if located.spool:
        located = _add_pack(store, action, rows, located, located.spool.path)
    known = rows < dataset.size
    if replaced is not None:
        known &= ~replaced
    chosen = (located.files != "").to_numpy() & (located.found | ~known)
    probe = np.flatnonzero(chosen)[:: max(1, int(chosen.sum()) // 50)]
    if (
        known[chosen].all()
        and dataset.picture_files(rows[probe]) == located.references(probe)
        and located.found.sum() <= max((layer.found for _, layer in action.state.catalog.pictures), default=0)
    ):
        return
    try:
        from_project = Path(os.path.relpath(located.root, store.folder)).as_posix()
    except ValueError:  # on another Windows drive
        from_project = located.root.as_posix()
    frame = pd.DataFrame({"row": rows[chosen].astype(np.int32), "file": located.files[chosen].array})
    probe_file = without_secrets(located.files.iloc[int(located.found.argmax())])
    snapshot, found = store.snapshots.write_table(frame), int(located.found.sum())
    root, in_store = located.root.as_posix(), located.stores
    action.add(
        events.PicturesLocated(snapshot, root, from_project, probe_file, found, located.kind, in_store)
    )


def _add_pack(store: Store, action: Action, rows: Ints, located: Located, spool: Path) -> Located:
    """Copy into the project what came inside the table, unless it has that. Gives the rest, which are files."""
    dataset, prefix = action.state.dataset, f"{spool.as_posix()}/"
    is_spooled = located.files.str.startswith(prefix).to_numpy()
    members, is_new = located.files.str.removeprefix(prefix), is_spooled.copy()
    known = np.flatnonzero(is_spooled & (rows < dataset.size))
    ours = store.snapshots.folder.as_posix()
    is_new[known] = [
        not (old and old.startswith(ours) and old.endswith(f"/{member}") and blobs.exists(old))
        for old, member in zip(dataset.picture_files(rows[known]), members.iloc[known], strict=True)
    ]
    if is_new.any():
        pack = store.snapshots.write_pack(
            lambda file: write_pack(file, spool, list(members[is_new].unique()))
        )
        frame = pd.DataFrame({"row": rows[is_new].astype(np.int32), "file": members[is_new].array})
        snapshot, found = store.snapshots.write_table(frame), int(is_new.sum())
        action.add(events.PicturesLocated(snapshot, "", "", "", found, located.kind, pack=pack))
    return replace(located, files=located.files.mask(is_spooled, ""), found=located.found & ~is_spooled)
