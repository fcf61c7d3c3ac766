"""``python -m mlstrat.examples.help_desk [FOLDER]``"""

import argparse
from pathlib import Path

from mlstrat.examples.help_desk import ANSWERED
from mlstrat.examples.help_desk.answering import MODEL, write_runs

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="python -m mlstrat.examples.help_desk",
        description=f"Have {MODEL} answer the graded demo's questions again. Takes a few minutes.",
    )
    parser.add_argument("folder", nargs="?", type=Path, default=ANSWERED, help="default: the demo's own")
    folder = parser.parse_args().folder
    write_runs(folder)
    print(f"Wrote {folder}")
