"""What each example shows, decided before anything is drawn."""

from dataclasses import dataclass
from random import Random

from mlstrat.examples.drawings.breeds import GREAT_CATS, Species

SEED = 1
SIZES = {"train": 2000, "train-dev": 200, "dev": 550, "test": 250}

_PREFIXES = {"train": "r", "train-dev": "v", "dev": "d", "test": "t"}
_SPECIES: dict[Species, int] = {"cat": 50, "dog": 29, "lion": 6, "tiger": 7, "leopard": 8}
_PET_SCENES = {"room": 32, "garden": 22, "studio": 16, "snow": 10, "beach": 10, "savanna": 5, "jungle": 5}
_WILD_SCENES = {"savanna": 34, "jungle": 24, "studio": 14, "garden": 12, "snow": 8, "beach": 4, "room": 4}


@dataclass(frozen=True)
class Origin:
    """Where pictures come from, and the share of them that has each defect."""

    name: str
    blurry: float
    night: float
    mislabeled: float


WEB = Origin("web", blurry=0.02, night=0.03, mislabeled=0)
APP = Origin("app", blurry=0.2, night=0.17, mislabeled=0.03)


@dataclass(frozen=True)
class Example:
    id: str
    split: str
    source: str
    species: Species
    scene: str
    blurry: bool
    mislabeled: bool
    seed: int

    @property
    def true_label(self) -> str:
        return "cat" if self.species == "cat" else "non-cat"

    @property
    def label(self) -> str:
        return "cat" if (self.species == "cat") != self.mislabeled else "non-cat"


def plan(split: str, size: int) -> list[Example]:
    """A split's examples, the same on every call."""
    rng = Random(f"{SEED} {split}")
    source = APP if split in ("dev", "test") else WEB
    blurry = set(rng.sample(range(size), round(size * source.blurry)))
    mislabeled = set(rng.sample(range(size), round(size * source.mislabeled)))
    examples = []
    for i in range(size):
        species = rng.choices(list(_SPECIES), list(_SPECIES.values()))[0]
        scenes = _WILD_SCENES if species in GREAT_CATS else _PET_SCENES
        by_day = rng.choices(list(scenes), list(scenes.values()))[0]
        examples.append(
            Example(
                id=f"{_PREFIXES[split]}{i + 1:04d}",
                split=split,
                source=source.name,
                species=species,
                scene="night" if rng.random() < source.night else by_day,
                blurry=i in blurry,
                mislabeled=i in mislabeled,
                seed=rng.getrandbits(32),
            )
        )
    return examples
