"""What the fuzz tests of the readers share. `MLSTRAT_FUZZ=5000` runs their long form."""

import os

from hypothesis import settings

FUZZ = settings(max_examples=int(os.environ.get("MLSTRAT_FUZZ", "60")))
CELLS = [
    *(
        "id",
        "label",
        "",
        " ",
        "x",
        "yes",
        "?",
        "nan",
        "inf",
        "-",
        "total",
        "é",
        "\0",
        "\ufeff",
        "'=1",
        "[1, 2]",
        "tensor(1)",
    ),
    *("0", "1", "2", "-1", "1.0", "0.5", "0,5", "1,234", "50%", "1e999", "1e30", "9" * 30, "²", "٣"),
]
