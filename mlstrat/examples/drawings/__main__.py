"""``python -m mlstrat.examples.drawings [FOLDER]``"""

import argparse
from pathlib import Path

from mlstrat.examples.drawings.build import build

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="python -m mlstrat.examples.drawings",
        description="Redraw the demo's pictures and retrain its classifiers. Takes a few minutes.",
    )
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("demo_images"), help="default: %(default)s"
    )
    folder = parser.parse_args().folder
    build(folder)
    print(f"Wrote {folder}")
