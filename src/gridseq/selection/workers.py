"""Processes that each train one candidate at a time, beside the main one."""

import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

import torch

from gridseq.core.errors import GridseqError
from gridseq.selection.jobs import Job, run_job
from gridseq.selection.material import Material
from gridseq.selection.spawning import spawn
from gridseq.training.processes import ProcessGroup
from gridseq.training.stages import Snapshot

SLICE_SECONDS = 2.0
"""A worker hands its job back this often, so that it can be saved, or given up."""

_materials: list[Material] = []  # a worker's own copy


class Worker:
    def __init__(self, materials: bytes) -> None:
        self._executor = spawn()
        self.future: Future[Any] | None = self._executor.submit(_set_up, materials)
        self.job: Job | None = None

    def start(self, job: Job, snapshot: Snapshot) -> None:
        self.job, self.future = job, self._executor.submit(_work, pickle.dumps((job, snapshot)))

    def collect(self) -> Iterator[tuple[Job, Snapshot]]:
        """Its job's new snapshot, if that has come."""
        if not (self.future and self.future.done()):
            return
        job, future, self.job, self.future = self.job, self.future, None, None
        try:
            result = future.result()
        except BrokenExecutor:
            raise GridseqError(
                "a worker process died, perhaps for lack of memory. Go on with --resume --workers 1"
            ) from None
        if job:
            yield job, pickle.loads(result)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def hire(count: int, materials: Sequence[Material]) -> list[Worker]:
    pickled = pickle.dumps(materials)
    return [Worker(pickled) for _ in range(count)]


def wait_for_any(workers: Sequence[Worker], seconds: float) -> None:
    wait([w.future for w in workers if w.future], seconds, return_when=FIRST_COMPLETED)


def _set_up(materials: bytes) -> None:
    torch.set_num_threads(1)
    _materials[:] = pickle.loads(materials)


def _work(message: bytes) -> bytes:
    job, start = pickle.loads(message)
    until = start.state.seconds + SLICE_SECONDS
    group = ProcessGroup(torch.device("cpu"))
    return pickle.dumps(run_job(job, _materials, start, group, lambda s: s.seconds >= until))
