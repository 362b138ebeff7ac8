import os
from pathlib import Path

import numpy as np
import pytest
from project import Project

from lapweave.core.namespaces import NAMESPACES


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def X(rng):
    return rng.normal(size=(60, 4))


@pytest.fixture
def mirror():
    if "LAPWEAVE_MIRROR" not in os.environ:
        pytest.skip("needs LAPWEAVE_MIRROR")
    return Path(os.environ["LAPWEAVE_MIRROR"]).resolve()


@pytest.fixture
def in_tmp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def own_registry():
    """What the test registers is gone afterwards."""
    before = {each for namespace in NAMESPACES for each in namespace.found.values()}
    yield
    for namespace in NAMESPACES:
        namespace.found = {n: r for n, r in namespace.found.items() if r in before or r.is_built_in}


def pytest_configure():
    # Tests change folders, and run side by side.
    if "LAPWEAVE_MIRROR" in os.environ:
        os.environ["LAPWEAVE_MIRROR"] = str(Path(os.environ["LAPWEAVE_MIRROR"]).resolve())


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A small project that has run. Tests that change anything take `project`, its copy."""
    project = Project(tmp_path_factory.mktemp("finished"))
    project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "a project")
