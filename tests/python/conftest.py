"""What the tests of the Python package share."""

import os
import subprocess
import sys

import huggingface_hub.constants
import pytest
import tiny_model

SKIPPED = 77


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_model.write(tmp_path_factory.mktemp("tiny model"))


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """A misspelt name must not reach the hub. hub_test.py overrides this."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)


@pytest.fixture
def command():
    """Runs `vdc`, and checks its exit code."""

    def run(*words, code=0, stdin=None, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "vdc", *map(str, words)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | environment,
        )
        assert done.returncode == code, done.stderr
        return done

    return run


def pytest_sessionfinish(session, exitstatus):
    """Lets CTest name a run in which every test was skipped."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes:
        session.exitstatus = SKIPPED
