"""Where projects and the app's own files are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries app.py, pages/ and demo_images/ inside the package; a checkout has them beside it.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
STATIC = _PACKAGE / "ui" / "static"
DEMO_PROJECT = "mlstrat-demo"
OWN_PROJECT = "mlstrat-project"


def default_project() -> Path:
    return Path(os.environ.get("MLSTRAT_PROJECT") or OWN_PROJECT)
