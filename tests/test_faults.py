"""Stops, kills, full disks and second processes."""

import errno
import json
import os
import signal
import subprocess

import pytest
from helpers import FAMILIES, FLIPS, GRIDSEQ, QUICK, same_weights, sums, train_family

import gridseq
from gridseq import GridseqError
from gridseq.models.folder import all_finite
from gridseq.training.checkpoint import read_checkpoint
from gridseq.views.progress import Progress


def stop_after(monkeypatch, steps, number=signal.SIGINT):
    calls = iter(range(1, 10**6))
    monkeypatch.setattr(
        Progress, "advance", lambda *_: next(calls) == steps and signal.raise_signal(number)
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_twenty_steps_equal_ten_a_stop_and_ten_more(family, tmp_path, monkeypatch):
    train_family(family, tmp_path / "whole")
    stop_after(monkeypatch, 10)
    with pytest.raises(KeyboardInterrupt, match="--resume"):
        train_family(family, tmp_path / "parts")
    assert 10 <= read_checkpoint(tmp_path / "parts").steps <= 11
    assert not gridseq.load(tmp_path / "parts").config.finished
    train_family(family, tmp_path / "parts", resume=True)
    assert same_weights(tmp_path / "whole", tmp_path / "parts")


@pytest.mark.parametrize("step", [1, 3, 8, 18])
def test_a_stop_in_any_stage_resumes_exactly(step, tmp_path, monkeypatch):
    extra = {"probe_steps": 2, "probe_goal": 1.0, "curriculum": True}
    assert train_family("grid-scan", tmp_path / "whole", extra=extra, workers=1).summary.standings
    stop_after(monkeypatch, step, signal.SIGTERM)
    with pytest.raises(KeyboardInterrupt):
        train_family("grid-scan", tmp_path / "parts", extra=extra, workers=1)
    gridseq.train(FAMILIES["grid-scan"][0], tmp_path / "parts", resume=True, quiet=True)
    assert same_weights(tmp_path / "whole", tmp_path / "parts")


def test_resuming_with_other_options_or_data_is_refused(tmp_path, monkeypatch):
    stop_after(monkeypatch, 2)
    with pytest.raises(KeyboardInterrupt):
        gridseq.train(sums(40), tmp_path, steps=9, **QUICK)
    with pytest.raises(GridseqError, match="other options: seed = 0"):
        gridseq.train(sums(40), tmp_path, seed=1, resume=True)
    with pytest.raises(GridseqError, match="data or recipe differs"):
        gridseq.train(sums(41), tmp_path, resume=True)


KILLED = {
    "steps": 150,
    "recipe": "coordinates",
    "quiet": True,
    "settings": {"batch": 2, "validation": 10, "checkpoint_seconds": 0},
}
FORKER = """
import json, os, random, signal, sys, time
import gridseq, torch

(data, options), folder, rng = json.loads(sys.argv[1]), sys.argv[2], random.Random(0)
gridseq.train(data, **options | {"steps": 1})  # children start with everything imported
for kill in range(20):
    ready, tell = os.pipe()
    if (child := os.fork()) == 0:
        sync = os.fsync
        def saving(descriptor):
            os.write(tell, b".")
            time.sleep(0.005)
            sync(descriptor)
        os.fsync = saving
        gridseq.train(data, folder, resume=True, **options)
        os._exit(0)
    os.close(tell)
    os.read(ready, 1)
    time.sleep(rng.uniform(0, 0.08) * (kill % 4 > 0))  # each fourth kill lands within a save
    os.kill(child, signal.SIGKILL)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_twenty_kills_leave_a_folder_that_resumes_to_the_same_weights(tmp_path):
    command = [GRIDSEQ[0], "-c", FORKER, json.dumps([FLIPS, KILLED]), tmp_path / "killed"]
    subprocess.run(command, check=True, timeout=200)
    assert 0 < read_checkpoint(tmp_path / "killed").steps < 150
    gridseq.train(FLIPS, tmp_path / "killed", resume=True, **KILLED)
    gridseq.train(FLIPS, tmp_path / "whole", **KILLED)
    assert same_weights(tmp_path / "killed", tmp_path / "whole")


@pytest.mark.slow
def test_sigterm_saves_and_exits_and_a_second_process_is_refused(tmp_path):
    arguments = ["train", "transpose", "--size", "3", "--out", str(tmp_path), "--steps", "1000000"]
    with subprocess.Popen([*GRIDSEQ, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("step 100" in line for line in process.stderr)
            with pytest.raises(GridseqError, match="another process"):
                gridseq.train("transpose", tmp_path, resume=True)
        finally:
            process.terminate()
        assert "--resume" in process.stderr.read()
    assert process.returncode == 143
    assert read_checkpoint(tmp_path).steps >= 100


def test_a_full_disk_leaves_the_last_good_state(tmp_path, monkeypatch):
    train_family("grid-scan", tmp_path / "whole", extra={"checkpoint_seconds": 0})
    writes = iter(range(99))

    def fsync(descriptor):
        if next(writes) >= 10:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(GridseqError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        train_family("grid-scan", tmp_path / "full", extra={"checkpoint_seconds": 0})
    train_family("grid-scan", tmp_path / "full", extra={"checkpoint_seconds": 0}, resume=True)
    assert same_weights(tmp_path / "whole", tmp_path / "full")


def test_a_non_finite_loss_never_reaches_saved_weights(tmp_path):
    with pytest.raises(GridseqError, match="diverged"):
        train_family(
            "transformer", tmp_path, extra={"learning_rate": 1e30, "checkpoint_seconds": 0}
        )
    assert all(all_finite(s.tensors.values()) for s in read_checkpoint(tmp_path).snapshots.values())
    assert not (tmp_path / "model.safetensors").exists()


def test_an_existing_model_is_replaced_only_on_request(rough_model):
    folder = rough_model.folder
    before = (folder / "model.safetensors").read_bytes()
    with pytest.raises(GridseqError, match="--overwrite"):
        gridseq.train(sums(40), folder, steps=3, **QUICK)
    assert gridseq.train(sums(40), folder, resume=True, quiet=True).summary.steps == 2
    assert (folder / "model.safetensors").read_bytes() == before
    (folder / "notes.txt").write_text("mine")
    assert gridseq.train(sums(40), folder, steps=3, overwrite=True, **QUICK).summary.steps == 3
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_finished_run_refuses_other_options_or_data(rough_model):
    with pytest.raises(GridseqError, match="other options: steps = 2, not 5"):
        gridseq.train(sums(40), rough_model.folder, steps=5, resume=True)
    with pytest.raises(GridseqError, match="data or recipe differs"):
        gridseq.train(sums(41), rough_model.folder, resume=True)
