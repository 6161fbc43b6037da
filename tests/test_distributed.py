"""Two processes on loopback. Under torchrun, this file is also the workers' script."""

import os
import signal
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
import torch
from helpers import FLIPS, same_weights, train_family

import gridseq
from gridseq.data import load_dataset
from gridseq.training.gradients import accumulate_gradients
from gridseq.training.processes import join_group
from gridseq.views.progress import Progress

OPTIONS = ["transpose", "--size", "1-6", "--steps", "250", "--set", "checkpoint_seconds=0.2"]


def torchrun(*arguments, restarts=0):
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command += [f"--max-restarts={restarts}", *map(str, arguments)]
    environment = os.environ | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})
    result = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=250)
    assert result.returncode == 0, result.stderr
    return result


def gradient(model, wrapped, examples):
    accumulate_gradients(model, wrapped, examples, 0.0)
    return torch.cat([p.grad.flatten() for p in model.network.parameters() if p.grad is not None])


@pytest.mark.slow
def test_the_gradient_of_two_processes_is_that_of_the_joined_batch(tmp_path):
    model = train_family(
        "transformer", tmp_path / "model", steps=2, extra={"tokens": 40, "precision": "float32"}
    )
    torchrun(__file__, "gradient", tmp_path)
    joined = gradient(model, model.network, load_dataset(FLIPS).examples[:12])
    for rank in (0, 1):
        torch.testing.assert_close(torch.load(tmp_path / f"{rank}.pt"), joined)


@pytest.mark.slow
def test_two_processes_generalise_and_survive_a_killed_worker(tmp_path):
    result = torchrun("-m", "gridseq", "train", *OPTIONS, "--out", tmp_path / "whole")
    assert result.stdout.count("Saved in") == 1
    assert gridseq.load(tmp_path / "whole").evaluate(sizes=[20], count=20).overall.exact == 1
    result = torchrun(__file__, "kill", tmp_path / "killed", restarts=1)
    assert "Resuming at step" in result.stderr
    assert same_weights(tmp_path / "whole", tmp_path / "killed")


def work(job, folder):
    if job == "gradient":
        model = gridseq.load(folder / "model", "cpu")
        with join_group("cpu") as group:
            world = weakref.ref(torch.distributed.group.WORLD)
            share = load_dataset(FLIPS).examples[group.rank : 12 : 2]
            torch.save(
                gradient(model, group.wrap(model.network), share), folder / f"{group.rank}.pt"
            )
        assert world() is None, "a group that lives on can abort the process as it exits"
        return
    if os.environ["RANK"] == "1" and os.environ["TORCHELASTIC_RESTART_COUNT"] == "0":
        Progress.advance = lambda _, label, done, left: (
            done > 0.5 and os.kill(os.getpid(), signal.SIGKILL)
        )
    from gridseq.cli import main

    sys.argv = ["gridseq", "train", *OPTIONS, "--out", str(folder), "--resume"]
    main()


if __name__ == "__main__":
    work(sys.argv[1], Path(sys.argv[2]))
