import json
import os
import sys

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from mlstrat import Project
from mlstrat.cli import main
from tests.helpers import SHARED, animals, with_pictures
from tests.server import ANOTHER_USER
from tests.stores import WebStore

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLSTRAT_PROJECT", raising=False)
    monkeypatch.setenv("MLSTRAT_USER", "tester")
    monkeypatch.setenv("MLSTRAT_SETTINGS", str(tmp_path / ".settings"))
    monkeypatch.setenv("MLSTRAT_CACHE", str(tmp_path / ".cache"))


@pytest.fixture
def web(tmp_path, monkeypatch):
    """A store with run.csv and twelve pictures, which are also in ".site", where no search finds them."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with_pictures(animals(12), tmp_path / ".site")
    store = WebStore(tmp_path / ".site")
    yield store
    store.close()


@pytest.fixture
def empty(tmp_path):
    project = Project(tmp_path / "mlstrat-project", seed=0)
    yield project
    project.close()


@pytest.fixture
def project(empty):
    """300 dev and 100 test examples, of which every third is an error."""
    empty.import_run(animals(), "first")
    return empty


@pytest.fixture
def shared(unavailable):
    if not SHARED.is_dir():
        unavailable("the real data sets are not here")
    return SHARED


@pytest.fixture
def pets(empty, shared):
    empty.import_run(shared / "data/pets/large.csv")
    empty.import_run(shared / "data/pets/small.csv", embeddings=shared / "data/pets/embeddings.npy")
    return empty


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    from mlstrat.examples.demo import ensure_demo

    folder = tmp_path_factory.mktemp("demo") / "project"
    ensure_demo(folder)
    return folder


@pytest.fixture
def demo(demo_folder, tmp_path):
    Project(demo_folder).backup(tmp_path / "demo")
    return Project(tmp_path / "demo")


@pytest.fixture
def cli():
    """Runs a command. Gives its JSON if it asks for JSON, else its text."""

    def run(*args, code=0):
        result = CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in args and code != 2 else result.output

    return run


@pytest.fixture(scope="session")
def unavailable():
    """Skips a test for want of a tool or of data, except in CI, which must have them all."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture
def another_user():
    """The id of an OS user to connect as."""
    if sys.platform != "linux" or os.geteuid():
        pytest.skip("only root on Linux can connect as another user")
    return ANOTHER_USER
