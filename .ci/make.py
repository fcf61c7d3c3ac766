"""Set up a virtual environment in .venv, then run the demo or the tests. Needs only Python.

python3 .ci/make.py demo [options of `mlstrat demo`]
python3 .ci/make.py test [options of pytest]
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(extras: str) -> None:
    stamp = (
        VENV / f"installed{extras}-{hashlib.sha256((ROOT / 'pyproject.toml').read_bytes()).hexdigest()[:12]}"
    )
    if stamp.exists():
        return
    if not Path(PYTHON).exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    print("Installing into .venv. This takes a minute or two, once.", flush=True)
    subprocess.run(
        [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT, check=True
    )
    stamp.touch()


def main(task: str = "", *options: str) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mlstrat needs Python 3.11 or newer.")
    if task == "demo":
        install("")
        return subprocess.call([PYTHON, "-m", "mlstrat", "demo", *options], cwd=ROOT)
    if task == "test":
        install("[dev]")
        if not any(
            map(shutil.which, [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"])
        ):
            subprocess.call([PYTHON, "-m", "playwright", "install", "chromium"])
        return subprocess.call([PYTHON, "-m", "pytest", *options], cwd=ROOT)
    sys.exit(__doc__)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
