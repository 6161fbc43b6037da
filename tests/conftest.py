import os

os.environ["OMP_NUM_THREADS"] = "1"  # tests run side by side, and so do their subprocesses

import pytest
from helpers import QUICK, sums
from hypothesis import settings

import gridseq

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def adder():
    return gridseq.load("builtin:addition")


@pytest.fixture(scope="session")
def transposer():
    return gridseq.load("builtin:transpose")


@pytest.fixture
def rough_model(tmp_path):
    """A barely trained text model in a folder of its own."""
    return gridseq.train(sums(40), tmp_path / "rough", steps=2, **QUICK)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command line in this process, and returns (status, stdout, stderr)."""
    from gridseq.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["gridseq", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run


@pytest.fixture
def write(tmp_path):
    """Saves a text or bytes under a name, and returns the path."""

    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write
