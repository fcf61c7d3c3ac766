"""Finding each example's picture or clip from the path, name or id that the file gives."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from operator import eq
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat import formatting
from mlstrat.addresses import unsigned, without_secrets
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.media import archives, blobs
from mlstrat.media.allowance import ADDRESS, ALLOW, allowed_stores, is_address, store_of
from mlstrat.media.fields import MEDIA_ENDING, NOUNS, PICTURE_ENDING, FileKind, kind_of_name
from mlstrat.media.packs import Spool
from mlstrat.messages import Message, UseOption
from mlstrat.paths import is_allowed, is_confined
from mlstrat.progress import track

_PICTURE = re.compile(PICTURE_ENDING, re.IGNORECASE)
_MEDIA = re.compile(MEDIA_ENDING, re.IGNORECASE)
_MOST_NAMED = 3
_NEARBY = 300_000
"""The most entries searched under a folder that the user did not name. It may be their whole home."""


@dataclass(frozen=True)
class Located:
    root: Path
    files: pd.Series
    """For each example, its file (relative to `root`, or absolute), the path tried, or "" if it has none."""
    found: Bools
    """An address counts as found, since no store is asked."""
    remarks: list[str]
    """How the pictures were searched for."""
    kind: FileKind = "picture"
    spool: Spool | None = None
    """Holds those that came inside the table."""

    def references(self, positions: Ints) -> list[str]:
        root = self.root.as_posix()
        return [blobs.join(root, name) for name in self.files.array.take(positions).tolist()]

    @cached_property
    def stores(self) -> list[str]:
        """The hosts and buckets that the addresses are in."""
        addresses = self.files[_are_addresses(self.files)]
        starts, found = addresses.str.replace(r"(://[^/?#]*).*", r"\1", regex=True).unique(), set()
        for start in starts:
            with suppress(MlstratError):  # it will be a missing picture
                found.add(store_of(start))
        return sorted(found)

    @property
    def lacking(self) -> Bools:
        """The examples that name a picture which is not there."""
        return (self.files != "").to_numpy() & ~self.found

    @property
    def missing(self) -> int:
        return int(self.lacking.sum())

    @property
    def said(self) -> list[str]:
        allowed = allowed_stores() if self.stores else []
        waiting = [store for store in self.stores if store not in allowed]
        said = list(self.remarks)
        if waiting:
            more = f" and {len(waiting) - _MOST_NAMED:,} more" if len(waiting) > _MOST_NAMED else ""
            named = ", ".join(waiting[:_MOST_NAMED]) + more
            said.append(
                Message(f"the {NOUNS[self.kind]}s are at {named}, which is not contacted yet.", ALLOW)
            )
        if self.missing:
            (tried,) = self.references(np.flatnonzero(self.lacking)[:1])
            cause = f"{formatting.count(self.missing, NOUNS[self.kind])} missing, such as {tried}."
            said.append(Message(cause, UseOption("Say where they are", {"images": None})))
        return said


def _are_addresses(paths: pd.Series) -> Bools:
    return paths.str.contains(ADDRESS).to_numpy(bool)


def locate(
    paths: pd.Series, ids: pd.Series | None, root: Path, *, named: bool, kind: FileKind | None = None
) -> Located:
    """Look at each path as written, then search `root` by file name. Without any paths, search by `ids`.

    `root` is a folder or a zip. Without a `kind`, it is pictures unless there are only clips.
    """
    by_id = ids is not None and not (paths != "").any()
    written = (ids if ids is not None and by_id else paths).str.replace("\\", "/").str.removeprefix("./")
    found = np.zeros(len(written), bool) if by_id else present(written, root) & _allowed(written, root)
    # A local copy comes before an address.
    wanted = np.flatnonzero((written != "").to_numpy() & (~found | _are_addresses(written)))
    files, said = written.to_numpy(object, copy=True) if len(wanted) else written, []
    most = None if named else _NEARBY
    nearby = _listed(walk_pictures(root, most, _MEDIA)) if len(wanted) else []
    kind = kind or ("audio" if nearby and not any(map(_PICTURE.search, nearby)) else "picture")
    noun = NOUNS[kind]
    if len(wanted):
        names, used = list(map(without_secrets, files[wanted])), set(files[found]) - set(files[wanted])
        searched, doubts = _search(names, _index(nearby, kind), used)
        if len(searched) + len(used) < len(names) / 2 and (named or not by_id):
            in_zips, more_doubts = _search(names, _index(_listed(_in_zips(root, most)), kind), used)
            if len(in_zips) > len(searched) or not (searched or doubts):
                searched, doubts = in_zips | searched, more_doubts
        for position, file in searched.items():
            files[wanted[position]], found[wanted[position]] = file, True
        if searched:
            position, file = next(iter(searched.items()))
            example = f'"{names[position]}" is {root / file}'
            said.append(
                f"{formatting.count(len(searched), noun)} found by {'id' if by_id else 'name'}: {example}"
            )
        if doubts:
            name, candidates = next(iter(doubts.items()))
            cause = (
                f'{formatting.count(len(doubts), "name")} fit several {noun}s, so none was taken: "{name}" could be '
                f"{formatting.quoted(candidates, 3)}."
            )
            said.append(Message(cause, UseOption("Name the right folder", {"images": None})))
    # A few chance matches beside the file are not its pictures.
    if by_id and not named and found.mean() < 0.5:
        return Located(root, paths, np.zeros(len(paths), bool), [])
    tried = pd.Series(files, dtype="str")
    if (outside := ~_allowed(tried, root)).any():
        left_out = formatting.count(int(outside.sum()), noun)
        said.append(f"left out, as outside the folder that guests may use: {left_out}")
        tried = tried.mask(outside, "")
    return Located(root, tried, found, said, kind)


def locate_in_store(paths: pd.Series, folder: str, kind: FileKind) -> Located:
    """Paths under a folder of a store. None leads to a local file, and the store is not asked."""
    if is_confined():
        raise MlstratError(f"{folder}: a guest can use only what is in the server's folder.")
    names = paths.str.replace("\\", "/").str.removeprefix("./").str.lstrip("/")
    if folder.lower().startswith("http"):
        folder, mark, query = folder.partition("?")
        names = names.map(quote).astype("str") + (mark + query)
    files = paths.where(_are_addresses(paths) | (paths == ""), f"{folder.rstrip('/')}/" + names)
    return Located(Path.cwd(), files, (files != "").to_numpy(copy=True), [], kind)


def relative_names(paths: pd.Series, folder: str) -> pd.Series:
    """With each address as a path under this folder: from there if all lie in it, else from the folder they share."""
    are_addresses = _are_addresses(paths)
    if not are_addresses.any():
        return paths
    addresses = [without_secrets(address) for address in paths[are_addresses].tolist()]
    start = without_secrets(folder).partition("?")[0].rstrip("/") + "/"
    if not all(address.startswith(start) for address in addresses):
        start = _shared_folder(addresses)
    is_web = start.lower().startswith("http")
    names = [address.removeprefix(start) for address in addresses]
    is_merged = len(set(addresses)) < len(set(map(unsigned, paths[are_addresses].tolist())))
    if start.count("/") < 3 or is_merged or (is_web and any("?" in name or "#" in name for name in names)):
        raise MlstratError(
            f"{folder}: cannot stand in for addresses such as {addresses[0]}, which are no files of one folder. "
            "Import the table again with the new addresses in it."
        )
    paths = paths.copy()
    paths[are_addresses] = list(map(unquote, names)) if is_web else names
    return paths


def _shared_folder(addresses: list[str]) -> str:
    first, last = (address.split("/")[:-1] for address in (min(addresses), max(addresses)))
    return "/".join(first[: sum(takewhile(bool, map(eq, first, last)))]) + "/"


def _allowed(paths: pd.Series, root: Path) -> Bools:
    """A guest of a served page may name only the files under one folder, and nothing in the owner's stores."""
    if not is_confined():
        return np.ones(len(paths), bool)
    return np.array([not path or (not is_address(path) and is_allowed(root / path)) for path in paths], bool)


def present(paths: pd.Series, root: Path) -> Bools:
    """Which paths exist, or are addresses. Listing each folder once is far quicker than asking about each file."""
    are_addresses = _are_addresses(paths)
    in_folders = paths[paths.str.contains("/", regex=False) & ~are_addresses]
    parts = pc.split_pattern(pa.array(in_folders.array), "/", max_splits=1, reverse=True)
    folders = [f"{parent}/" for parent in pc.unique(pc.list_element(parts, 0)).to_pylist()]
    if len(parts) + are_addresses.sum() < len(paths):  # some are bare names
        folders.append("")
    listed = [pa.array([], pa.binary())]
    for folder in track(folders, "Looking for the files"):
        if "://" not in folder and not folder.startswith("//"):  # never reach out to another machine
            names = pa.array(blobs.names_in(str(root / folder)), pa.binary())
            listed.append(pc.binary_join_element_wise(folder.encode(), names, b""))
    return (
        np.array(pc.is_in(pa.array(paths.array).cast(pa.binary()), pa.concat_arrays(listed))) | are_addresses
    )


def _members(root: Path) -> list[str]:
    """The pictures and clips in a zip, or in a folder of one."""
    try:
        archive, folder = archives.inside(str(root)) or (None, "")
    except OSError:
        return []
    prefix = f"{folder}/" if folder else ""
    return [
        name.removeprefix(prefix)
        for name in (archive.members if archive else ())
        if name.startswith(prefix) and _MEDIA.search(name) and not re.search(r"(^|/)(\.|__MACOSX/)", name)
    ]


def _in_zips(root: Path, most: int | None) -> Iterator[str]:
    """The pictures and clips in `root` if that is a zip, else in the zips that lie directly in it."""
    yield from _members(root)
    seen = 0
    for name in sorted(map(os.fsdecode, blobs.names_in(str(root)))):
        if name.lower().endswith(".zip") and is_allowed(root / name):
            members = _members(root / name)
            if most and (seen := seen + len(members)) > most:
                raise OverflowError
            yield from (f"{name}/{member}" for member in members)


def walk_pictures(root: Path, most: int | None = None, ending: re.Pattern[str] = _PICTURE) -> Iterator[str]:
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
            pictures = (name for name in sorted(names) if name[0] != "." and ending.search(name))
            yield from (prefix + name for name in pictures if is_allowed(os.path.join(folder, name)))


def _parts(path: str) -> list[str]:
    return unicodedata.normalize("NFC", path).casefold().replace(".zip/", "/").split("/")


def _listed(files: Iterator[str]) -> list[str]:
    try:
        return list(files)
    except OverflowError:
        return []  # a partial search could miss a second picture of the same name


def _index(files: list[str], kind: FileKind) -> dict[str, list[str]]:
    """The files of that kind, by name with and without its ending."""
    index = defaultdict(list)
    for file in files:
        if kind_of_name(file) == kind:
            name = _parts(file)[-1]
            index[name].append(file)
            index[name.rpartition(".")[0]].append(file)
    return index


def _search(
    paths: list[str], index: dict[str, list[str]], used: set[str]
) -> tuple[dict[int, str], dict[str, list[str]]]:
    """The file that shares the longest ending with each path, where only one does; and the ties."""
    if not index:
        return {}, {}
    matches: dict[int, tuple[str, int, tuple[str, str]]] = {}
    doubts: dict[str, list[str]] = {}
    for position, path in enumerate(track(paths, "Matching files by name")):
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
    """File names without their folders, and without the endings of pictures and clips."""
    if (are_doubtful := paths.str.contains(ADDRESS + r".*\?")).any():
        paths = paths.mask(are_doubtful, paths[are_doubtful].map(without_secrets))
    names = paths.str.replace(r".*[\\/]", "", regex=True).str.replace("(?i)" + MEDIA_ENDING, "", regex=True)
    return names.reset_index(drop=True)
