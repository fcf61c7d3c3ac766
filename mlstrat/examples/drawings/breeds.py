"""The animals that can be drawn: their colours, markings and ears."""

from dataclasses import dataclass
from typing import Literal

Species = Literal["cat", "dog", "lion", "tiger", "leopard"]
Pattern = Literal["plain", "stripes", "patches", "points", "spots", "rosettes", "saddle"]
Face = Literal["plain", "blaze", "mask", "tan", "flat"]
Ears = Literal["pointed", "floppy", "folded"]

GREAT_CATS: tuple[Species, ...] = ("lion", "tiger", "leopard")
WHITE = "#fff8ee"
CREAM = "#fbe9cf"
INK = "#2b2230"
PINK = "#f2a0a1"


@dataclass(frozen=True)
class Breed:
    coat: str
    marking: str
    belly: str
    pattern: Pattern = "plain"
    face: Face = "plain"
    ears: Ears = "pointed"
    fluffy: bool = False


BREEDS: dict[Species, dict[str, Breed]] = {
    "cat": {
        "ginger": Breed("#f2a65a", "#d97b36", CREAM, "stripes"),
        "ginger and white": Breed("#ee9a50", "#d47632", WHITE, "stripes", "blaze"),
        "silver tabby": Breed("#aab0bb", "#767d8e", WHITE, "stripes"),
        "maine coon": Breed("#a98467", "#725442", CREAM, "stripes", fluffy=True),
        "black": Breed("#3d3a4b", "#2f2c3b", "#4c485c"),
        "tuxedo": Breed("#3b3948", "#2f2c3b", WHITE, face="blaze"),
        "persian": Breed("#f8efe4", "#e4d3c2", "#ffffff", fluffy=True),
        "calico": Breed("#fbf1e4", "#ec9548", "#ffffff", "patches"),
        "siamese": Breed("#eedcc3", "#6b5048", "#f9eedd", "points"),
        "british blue": Breed("#8290a8", "#69768e", "#a3afc3"),
        "grey and white": Breed("#8d8c9b", "#716f80", WHITE, face="blaze", fluffy=True),
    },
    "dog": {
        "beagle": Breed("#d08f4e", "#8a532f", WHITE, "saddle", "blaze", "floppy"),
        "retriever": Breed("#e9b96e", "#cf9547", "#f8dfae", ears="floppy", fluffy=True),
        "labrador": Breed("#835843", "#5f3d30", "#a4775c", ears="floppy"),
        "dalmatian": Breed("#faf4ec", "#3b3948", "#ffffff", "spots", ears="floppy"),
        "husky": Breed("#6f7789", "#525869", WHITE, face="mask", fluffy=True),
        "shiba": Breed("#e59a4e", "#c97a35", WHITE, face="tan"),
        "corgi": Breed("#e5933f", "#c67530", WHITE, face="blaze"),
        "collie": Breed("#423f4f", "#2f2c3b", WHITE, face="blaze", ears="folded", fluffy=True),
        "pug": Breed("#e6c9a0", "#54444a", "#f4e0c1", face="flat", ears="folded"),
        "pinscher": Breed("#443c47", "#322b36", "#d08f56", face="tan"),
        "terrier": Breed("#faf2e6", "#b9773f", "#ffffff", "patches", ears="folded"),
    },
    "lion": {
        "golden": Breed("#eeb661", "#b8622f", CREAM),
        "dark-maned": Breed("#e2ac66", "#7f472e", CREAM),
    },
    "tiger": {
        "bengal": Breed("#f28c32", "#38282c", WHITE, "stripes", fluffy=True),
        "siberian": Breed("#efa04a", "#422d2c", WHITE, "stripes", fluffy=True),
    },
    "leopard": {
        "african": Breed("#ecbb62", "#43302a", CREAM, "rosettes"),
        "amur": Breed("#e6b06c", "#3d2c2a", WHITE, "rosettes"),
    },
}
