"""Finding the examples whose input is in more than one split."""

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.soundness import Leakage
from mlstrat.api.labels.identical import file_sizes, identical_groups
from mlstrat.arrays import Bools, Ints
from mlstrat.caching import cached
from mlstrat.media.fields import NOUNS, PICTURE_FIELD
from mlstrat.messages import Message, UseOption
from mlstrat.split_names import in_order
from mlstrat.store.dataset import Dataset
from mlstrat.store.state import State

MOST_PICTURES = 100_000
"""Reading more takes over a few seconds, so it waits to be asked for."""


def _across_splits(dataset: Dataset, rows: Ints, keys: Ints) -> list[Ints]:
    """The groups of these rows that have one key and lie in several splits."""
    splits, some_split = dataset.splits.codes[rows], np.zeros(keys.max(initial=0) + 1, int)
    some_split[keys] = splits
    spread = np.flatnonzero(np.isin(keys, keys[splits != some_split[keys]]))
    spread = spread[np.argsort(keys[spread], kind="stable")]
    return np.split(rows[spread], np.flatnonzero(np.diff(keys[spread])) + 1) if len(spread) else []


def _same_cells(dataset: Dataset, columns: list[pd.Series], among: Bools) -> list[Ints]:
    rows = np.flatnonzero(among)
    keys = np.zeros(len(rows), np.int64)
    for cells in columns:
        keys = pd.factorize(keys * len(rows) + pd.factorize(cells[among])[0])[0]
    return _across_splits(dataset, rows, keys)


@cached(most=1)
def _with_repeated_paths(dataset: Dataset) -> Ints:
    paths = dataset.input(PICTURE_FIELD)
    return np.concatenate([np.zeros(0, int), *_same_cells(dataset, [paths], (paths != "").to_numpy())])


def _same_path(dataset: Dataset, among: Bools) -> list[Ints]:
    """Two imports can have one path for two files, each under its own folder."""
    if not among.any():
        return []
    paths, repeated = dataset.input(PICTURE_FIELD), _with_repeated_paths(dataset)
    rows = repeated[among[repeated]]
    files = [file or path for file, path in zip(dataset.picture_files(rows), paths.iloc[rows], strict=True)]
    return _across_splits(dataset, rows, pd.factorize(np.array(files, object))[0])


def _of_pictures(dataset: Dataset, shown: Bools, read: bool) -> tuple[list[Ints], list[str], list[str]]:
    """The groups, what was compared, and what the comparison would miss."""
    noun = NOUNS[dataset.file_kind]
    if not read:
        skipped = Message(
            f"The {formatting.count(int(shown.sum()), f'{noun} was', f'{noun}s were')} compared by path only, so a "
            "copy under another name would be missed.",
            UseOption("Compare their files", {"pictures": True}),
        )
        return _same_path(dataset, shown), [], [skipped]
    sizes = file_sizes(dataset) * shown
    found, missing = int((sizes > 0).sum()), shown & (sizes == 0)
    groups = identical_groups(dataset, sizes=sizes) + _same_path(dataset, missing)
    compared, caveats = [], []
    if found:
        compared.append(f"{formatting.count(found, noun)} byte for byte")
        changed = "resized" if dataset.has_pictures else "resampled"
        caveats.append(f"A copy that was {changed} or saved again does not count as identical.")
    if missing.any():
        lost = formatting.count(
            int(missing.sum()), f"{noun} is missing, and was", f"{noun}s are missing, and were"
        )
        caveats.append(f"{lost} compared by path only.")
    return groups, compared, caveats


def leakage(state: State, *, pictures: bool | None) -> Leakage:
    """An example with a picture goes by that, and any other by all of its texts. Excluded examples cannot leak.

    `pictures` says whether to read their files; None does so for up to MOST_PICTURES, unless they are in a store.
    """
    dataset, kept = state.dataset, state.kept
    if len(dataset.splits.categories) < 2:
        return Leakage([], [], [], [])
    noun = NOUNS[dataset.file_kind]
    texts = {name: cells.str.strip() for name, cells in dataset.filled_inputs().items()}
    has_text, has_picture = np.zeros((2, dataset.size), bool)
    if (paths := texts.pop(PICTURE_FIELD, None)) is not None:
        has_picture |= kept & (paths != "").to_numpy()
    elif dataset.has_files:  # found by their ids
        has_picture |= kept
    for cells in texts.values():
        has_text |= kept & (cells != "").to_numpy()
    groups, compared, caveats = list[Ints](), list[str](), list[str]()
    if has_picture.any():
        read = has_picture.sum() <= MOST_PICTURES and not dataset.stores if pictures is None else pictures
        groups, compared, caveats = _of_pictures(dataset, has_picture, bool(read))
    if has_text.any():
        compared.append(f"{formatting.count(int(has_text.sum()), 'text')} letter for letter")
        known = np.zeros(dataset.size, bool)
        known[np.concatenate([np.zeros(0, int), *groups])] = True
        groups += _same_cells(dataset, list(texts.values()), has_text & ~has_picture)
        if captions := _same_cells(dataset, list(texts.values()), has_text & has_picture & ~known):
            repeated = formatting.count(len(captions), "text is", "texts are")
            caveats.append(f"{repeated} in several splits with different {noun}s, which counts as no leak.")
    if bare := int((kept & ~has_text & ~has_picture).sum()):
        lacking = formatting.count(bare, "example has", "examples have")
        caveats.append(f"{lacking} no {noun} or text, so copies among them cannot be found.")
    groups.sort(key=lambda group: group[0])
    leaked = np.concatenate([np.zeros(0, int), *groups])
    ids = iter(dataset.ids(leaked))
    return Leakage(
        groups=[[next(ids) for _ in group] for group in groups],
        splits=in_order(list(dataset.splits[leaked].unique())),
        compared=compared,
        caveats=caveats,
    )
