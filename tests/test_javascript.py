"""Runs the unit tests in tests/js. They need node, but no package from npm."""

import shutil
import subprocess
from pathlib import Path

import pytest

SUITES = Path(__file__).parent / "js"


@pytest.mark.parametrize("suite", sorted(path.name for path in SUITES.glob("*.test.js")))
def test_the_unit_tests_of_the_browser_code_pass(suite, unavailable):
    node = shutil.which("node")
    if node is None:
        unavailable("node is not installed")
    done = subprocess.run([node, "--test", SUITES / suite], capture_output=True, encoding="utf-8", timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
