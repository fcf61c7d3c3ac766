"""Where projects and the app's own files are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries app.py, pages/ and demo_images/ inside the package; a checkout has them beside it.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
STATIC = _PACKAGE / "ui" / "static"
DEMO_PROJECT = "mlstrat-demo"
USUAL_DEMO = "class"
"""The task of the demo that opens unless another is asked for."""
OWN_PROJECT = "mlstrat-project"


def demo_project(task: str) -> Path:
    """Each demo has a folder of its own.

    >>> demo_project("class").name, demo_project("graded").name
    ('mlstrat-demo', 'mlstrat-demo-graded')
    """
    return Path(DEMO_PROJECT if task == USUAL_DEMO else f"{DEMO_PROJECT}-{task}")


def default_project() -> Path:
    return Path(os.environ.get("MLSTRAT_PROJECT") or OWN_PROJECT)


def settings_folder() -> Path:
    """This user's, whichever project is open."""
    return Path(os.environ.get("MLSTRAT_SETTINGS") or platformdirs.user_config_dir("mlstrat", False))


def cache_folder() -> Path:
    return Path(os.environ.get("MLSTRAT_CACHE") or platformdirs.user_cache_dir("mlstrat", False))
