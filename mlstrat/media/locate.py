"""Finding each example's picture from the path, name or id that the file gives."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat import formatting
from mlstrat.arrays import Bools
from mlstrat.media.fields import PICTURE_ENDING
from mlstrat.messages import Message, UseOption
from mlstrat.paths import is_allowed, is_confined
from mlstrat.progress import track

_PICTURE = re.compile(PICTURE_ENDING, re.IGNORECASE)
_NEARBY = 300_000
"""The most entries searched under a folder that the user did not name. It may be their whole home."""


@dataclass(frozen=True)
class Located:
    root: Path
    files: pd.Series
    """For each example, its file (relative to `root`, or absolute), the path tried, or "" if it has none."""
    found: Bools
    remarks: list[str]
    """How the pictures were searched for."""

    @property
    def lacking(self) -> Bools:
        """The examples that name a picture which is not there."""
        return (self.files != "").to_numpy() & ~self.found

    @property
    def missing(self) -> int:
        return int(self.lacking.sum())

    @property
    def said(self) -> list[str]:
        if not self.missing:
            return self.remarks
        tried = self.root / self.files[self.lacking].iloc[0]
        cause = f"{formatting.count(self.missing, 'picture')} missing, such as {tried}."
        return [*self.remarks, Message(cause, UseOption("Say where they are", {"images": None}))]


def locate(paths: pd.Series, ids: pd.Series | None, root: Path, *, named: bool) -> Located:
    """Look at each path as written, then search `root` by file name. Without any paths, search by `ids`."""
    by_id = ids is not None and not (paths != "").any()
    written = (ids if ids is not None and by_id else paths).str.replace("\\", "/").str.removeprefix("./")
    found = np.zeros(len(written), bool) if by_id else present(written, root) & _allowed(written, root)
    wanted = np.flatnonzero((written != "").to_numpy() & ~found)
    files, said = written.to_numpy(object, copy=True) if len(wanted) else written, []
    index = _index(root, None if named else _NEARBY) if len(wanted) else {}
    if index:
        searched, doubts = _search(files[wanted].tolist(), index, set(files[found]))
        for position, file in searched.items():
            files[wanted[position]], found[wanted[position]] = file, True
        if searched:
            position, file = next(iter(searched.items()))
            example = f'"{written.iloc[wanted[position]]}" is {root / file}'
            said.append(
                f"{formatting.count(len(searched), 'picture')} found by {'id' if by_id else 'name'}: {example}"
            )
        if doubts:
            name, candidates = next(iter(doubts.items()))
            cause = (
                f'{formatting.count(len(doubts), "name")} fit several pictures, so none was taken: "{name}" could be '
                f"{formatting.quoted(candidates, 3)}."
            )
            said.append(Message(cause, UseOption("Name the right folder", {"images": None})))
    # A few chance matches beside the file are not its pictures.
    if by_id and not named and found.mean() < 0.5:
        return Located(root, paths, np.zeros(len(paths), bool), [])
    tried = pd.Series(files, dtype="str")
    if (outside := ~_allowed(tried, root)).any():
        left_out = formatting.count(int(outside.sum()), "picture")
        said.append(f"left out, as outside the folder that guests may use: {left_out}")
        tried = tried.mask(outside, "")
    return Located(root, tried, found, said)


def _allowed(paths: pd.Series, root: Path) -> Bools:
    """A guest of a served page may name only the pictures under one folder."""
    if not is_confined():
        return np.ones(len(paths), bool)
    return np.array([not path or is_allowed(root / path) for path in paths], bool)


def present(paths: pd.Series, root: Path) -> Bools:
    """Which paths exist. Listing each folder once is far quicker than asking about each file."""
    parts = pc.split_pattern(
        pa.array(paths[paths.str.contains("/", regex=False)].array), "/", max_splits=1, reverse=True
    )
    folders = [f"{parent}/" for parent in pc.unique(pc.list_element(parts, 0)).to_pylist()]
    if len(parts) < len(paths):  # some are bare names
        folders.append("")
    listed = [pa.array([], pa.binary())]
    for folder in track(folders, "Looking for pictures"):
        if "://" not in folder and not folder.startswith("//"):  # never reach out to another machine
            with suppress(OSError, ValueError):
                names = pa.array(os.listdir(os.fsencode(root / folder)), pa.binary())
                listed.append(pc.binary_join_element_wise(folder.encode(), names, b""))
    return np.array(pc.is_in(pa.array(paths.array).cast(pa.binary()), pa.concat_arrays(listed)))


def walk_pictures(root: Path, most: int | None = None) -> Iterator[str]:
    """The pictures under a folder, as relative paths, without those that the present user may not read.

    Raises OverflowError past `most` entries.
    """
    seen, visited = 0, set()
    for folder, children, names in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        is_wanted = real not in visited and is_allowed(real)
        children[:] = sorted(c for c in children if c[0] != "." and c != "__MACOSX") if is_wanted else []
        seen += 20 + len(names)
        if most and seen > most:
            raise OverflowError
        if is_wanted:
            visited.add(real)
            prefix = "" if folder == str(root) else Path(folder).relative_to(root).as_posix() + "/"
            pictures = (name for name in sorted(names) if name[0] != "." and _PICTURE.search(name))
            yield from (prefix + name for name in pictures if is_allowed(os.path.join(folder, name)))


def _parts(path: str) -> list[str]:
    return unicodedata.normalize("NFC", path).casefold().split("/")


def _index(root: Path, most: int | None) -> dict[str, list[str]]:
    """The pictures under `root`, by file name with and without its ending."""
    index = defaultdict(list)
    try:
        for file in walk_pictures(root, most):
            name = _parts(file)[-1]
            index[name].append(file)
            index[name.rpartition(".")[0]].append(file)
    except OverflowError:
        return {}  # a partial search could miss a second picture of the same name
    return index


def _search(
    paths: list[str], index: dict[str, list[str]], used: set[str]
) -> tuple[dict[int, str], dict[str, list[str]]]:
    """The file that shares the longest ending with each path, where only one does; and the ties."""
    matches: dict[int, tuple[str, int, tuple[str, str]]] = {}
    doubts: dict[str, list[str]] = {}
    for position, path in enumerate(track(paths, "Matching pictures by name")):
        *mine, name = _parts(path)
        ranked = []
        for file in index.get(name, ()):
            theirs = _parts(file)[:-1]
            shared = sum(takewhile(bool, map(eq, reversed(mine), reversed(theirs))))
            move = "/".join(mine[: len(mine) - shared]), "/".join(theirs[: len(theirs) - shared])
            ranked.append((file, shared, move))
        best = max((shared for _, shared, _ in ranked), default=0)
        ranked = [match for match in ranked if match[1] == best]
        if len(ranked) > 1:
            doubts[path] = [match[0] for match in ranked]
        elif ranked and ranked[0][0] not in used:
            matches[position] = ranked[0]
    # A path whose folders differ from the file's is believed only if most pictures moved in that same way.
    moves = Counter(move for _, _, move in matches.values())
    usual = {move for move, times in moves.items() if times > (len(matches) + len(used)) / 2}
    flat = all("/" not in file for file, _, _ in matches.values())
    believed = {p: m for p, m in matches.items() if not all(m[2]) or m[2] in usual or flat}
    claims = defaultdict(set)
    for position, (file, _, _) in believed.items():
        claims[file].add(paths[position])
    return {position: file for position, (file, _, _) in believed.items() if len(claims[file]) == 1}, doubts


def stems(paths: pd.Series) -> pd.Series:
    """File names without their folders and picture endings."""
    names = paths.str.replace(r".*[\\/]", "", regex=True).str.replace("(?i)" + PICTURE_ENDING, "", regex=True)
    return names.reset_index(drop=True)
