"""How many planted copies the search for near-duplicates finds, and how many false pairs it lists.

python -m benchmarks.duplicates PICTURES [MODEL]    (a folder of distinct pictures; MODEL needs the vision extra)
"""

import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import ImageOps

from mlstrat import Filter, Project
from mlstrat.media.locate import walk_pictures
from mlstrat.media.pictures import load


def _cropped(left, top, right, bottom, image):
    width, height = image.size
    return image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


COPIES = {
    "half size": lambda image: image.resize((image.width // 2, image.height // 2)),
    "mirrored": ImageOps.mirror,
    "a tenth cropped, centred": partial(_cropped, 0.05, 0.05, 0.05, 0.05),
    "a tenth cropped, at a corner": partial(_cropped, 0.1, 0.1, 0, 0),
    "a tenth off every side": partial(_cropped, 0.1, 0.1, 0.1, 0.1),
}


def plant(files, folder, each, copies=COPIES):
    """A table of the pictures, of which a third are test, and of `each` copies in test of dev pictures for every kind."""
    files = np.random.default_rng(0).permutation([str(file) for file in files])
    table = pd.DataFrame({"image": files, "source": range(len(files)), "copy": ""})
    table["split"] = np.where(table.index < len(files) * 2 // 3, "dev", "test")
    for source, kind in enumerate(np.repeat(list(copies), each)):
        copies[kind](load(files[source])).save(folder / f"copy-{source}.jpg", quality=85)
        table.loc[len(table)] = [str(folder / f"copy-{source}.jpg"), source, kind, "test"]
    return table.assign(id="e" + table.index.astype(str))


def search(table, folder, vectors=None, *, pictures=True):
    """The number of pairs of each kind of copy, and of "false" ones."""
    columns = table[["id", "split", *["image"] * pictures]].assign(label="a", prediction="a")
    columns.loc[columns.index[::2], "label"] = columns.loc[columns.index[2::4], "prediction"] = "b"
    project = Project(tempfile.mkdtemp(dir=folder), seed=0)
    project.import_run(columns, "run", embeddings=vectors)
    listed = table.set_index("id").loc[project.browse.ids(Filter(near_duplicates=True))]
    project.close()
    ours, theirs = listed.iloc[::2], listed.iloc[1::2]
    return Counter(
        np.where(ours["source"].to_numpy() == theirs["source"].to_numpy(), theirs["copy"], "false").tolist()
    )


def main(pictures, model, scratch):
    files = [pictures.resolve() / name for name in walk_pictures(pictures)]
    each = min(20, len(files) * 2 // 3 // len(COPIES))
    table = plant(files, scratch, each)
    plain, found = (table["copy"] == "").to_numpy(), {}
    ways = {"pictures": (None, True)}
    if model:
        from mlstrat.media.vision import Embedder

        vectors = np.concatenate([batch for _, batch in Embedder(model).batches(table["image"].tolist())])
        ways |= {"both": (vectors, True), "embeddings": (vectors, False)}
    for name, (given, shown) in ways.items():
        found[name] = search(table, scratch, given, pictures=shown)
        without = search(table[plain], scratch, None if given is None else given[plain], pictures=shown)
        found[name]["false, with no copies"] = without["false"]
    print(f"{len(files)} pictures, and {each} copies of each kind")
    print(pd.DataFrame(found, [*COPIES, "false", "false, with no copies"]).fillna(0).astype(int).to_string())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else None, Path(folder))
