"""Running jobs: here, on workers or on torchrun's ranks, with saves along the way."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import torch

from gridseq.core.errors import GridseqError
from gridseq.core.files import FileInUse
from gridseq.models.folder import save_model
from gridseq.models.predictor import Predictor
from gridseq.selection.jobs import Job, run_job
from gridseq.selection.material import Material
from gridseq.selection.spawning import has_spare
from gridseq.selection.workers import SLICE_SECONDS, Worker, hire, wait_for_any
from gridseq.training.checkpoint import Checkpoint
from gridseq.training.monitor import Monitor
from gridseq.training.processes import ProcessGroup
from gridseq.training.signals import Stopped, caught_signals
from gridseq.training.stages import Snapshot, StageState, share_done

HIRE_AFTER = 1.0  # seconds; a shorter race would be over before a worker had started


@dataclass
class Scheduler:
    materials: Sequence[Material]
    checkpoint: Checkpoint
    group: ProcessGroup
    folder: Path | None
    monitor: Monitor
    is_race: bool = False
    """In a race, each job has one thread of one process. A lone candidate has them all."""
    workers: int = 1
    first: Snapshot = field(default_factory=Snapshot)
    """Where a job starts if it follows no other."""
    _hired: list[Worker] = field(default_factory=list)
    _shown: Counter[str] = field(default_factory=Counter)
    _signals: list[int] = field(default_factory=list)
    _saved_at: float = 0.0
    _began: float = 0.0

    def result(self, job: Job) -> StageState | None:
        """How a job ended. None if it has not."""
        snapshot = self.checkpoint.snapshots.get(job.name)
        return snapshot.state if snapshot and snapshot.state.finished else None

    def finish(self, job: Job) -> StageState:
        self.run(lambda: [] if self.result(job) else [job])
        return self.checkpoint.snapshots[job.name].state

    def model[P: Predictor](self, job: Job, family: type[P]) -> P:
        """The job's model, as far as it has come."""
        model = job.candidate.build(self.group.device, family)
        model.network.load_state_dict(self.checkpoint.snapshots[job.name].part("weights"))
        model.config.trained_sizes = self.materials[job.candidate.reading].streams[job.reach].sizes
        return model

    def run(self, wanted: Callable[[], Sequence[Job]]) -> None:
        """Work until `wanted` names no job. It lists unfinished ones, the most urgent first."""
        state = self.checkpoint.state
        self._began, self._saved_at = time.monotonic() - state.seconds, state.seconds
        with caught_signals() as self._signals, _one_thread(self.is_race):
            while jobs := wanted():
                if self.is_race and self.group.size > 1:
                    self._share_among_ranks(jobs)
                else:
                    self._share_among_workers(jobs)
                reports = self.group.gather((self._clock(), max(self._signals, default=0)))
                state.seconds, stop = reports[0][0], max(number for _, number in reports)
                if stop or self._save_is_due(jobs[0], state.seconds):
                    self.save(export=jobs[0] if stop else None)
                if stop:
                    raise Stopped(stop)
        if self._signals and self.group.size == 1:  # it came during the last save
            raise Stopped(self._signals[0])

    def save(self, export: Job | None = None) -> None:
        """Write the checkpoint, and with `export`, that job's model so that it can be used."""
        self._saved_at = self.checkpoint.state.seconds
        if not (folder := self.folder):
            return
        snapshots, chain = self.checkpoint.snapshots, export.chain() if export else []
        begun = [job for job in chain if job.name in snapshots and snapshots[job.name].tensors]
        try:
            self.group.on_main(lambda: self.checkpoint.write(folder))
            if begun:
                self.group.on_main(lambda: save_model(self.model(begun[-1], Predictor), folder))
        except FileInUse as error:
            self.monitor.note(f"Not saved this time: {error}. The last save stands.")

    def dismiss_workers(self) -> None:
        while self._hired:
            self._hired.pop().close()

    def _clock(self) -> float:
        return time.monotonic() - self._began

    def _save_is_due(self, job: Job, seconds: float) -> bool:
        return seconds - self._saved_at >= job.candidate.settings.checkpoint_seconds

    def _start_of(self, job: Job) -> Snapshot:
        snapshots = self.checkpoint.snapshots
        if job.name in snapshots:
            self._shown.setdefault(job.name, len(snapshots[job.name].state.history))
            return snapshots[job.name]
        return (snapshots[job.after.name] if job.after else self.first).next_stage()

    def _keep(self, job: Job, snapshot: Snapshot) -> None:
        if snapshot.state.diverged and not self.is_race:
            raise diverged()
        self.checkpoint.snapshots[job.name] = snapshot
        self._show_checks(job, snapshot.state)

    def _show_checks(self, job: Job, state: StageState) -> None:
        for record in state.history[self._shown[job.name] :]:
            self.monitor.record(record | {"candidate": job.candidate.name})
        self._shown[job.name] = len(state.history)

    def _run_here(self, job: Job, group: ProcessGroup, enough: Callable[[], bool]) -> Snapshot:
        def pause(state: StageState) -> bool:
            self.monitor.advance(job.name, *share_done(job.stage, state, job.candidate.settings))
            self._show_checks(job, state)
            return bool(self._signals) or self._save_is_due(job, self._clock()) or enough()

        return run_job(job, self.materials, self._start_of(job), group, pause)

    def _share_among_ranks(self, jobs: Sequence[Job]) -> None:
        until, snapshot = self._clock() + SLICE_SECONDS, None
        if self.group.rank < len(jobs):
            alone = ProcessGroup(self.group.device)
            snapshot = self._run_here(jobs[self.group.rank], alone, lambda: self._clock() >= until)
        for job, theirs in zip(jobs, self.group.gather(snapshot), strict=False):
            assert theirs
            self._keep(job, theirs)

    def _share_among_workers(self, jobs: Sequence[Job]) -> None:
        """Take the first free job, and give the next ones to idle workers."""
        busy = {worker.job.name for worker in self._hired if worker.job}
        free = [job for job in jobs if job.name not in busy]
        lacking = min(self.workers, len(jobs)) - 1 - len(self._hired)
        if lacking > 0 and (has_spare() or self._clock() >= HIRE_AFTER):
            self._hired += hire(lacking, self.materials)
            lacking = 0
        idle = [worker for worker in self._hired if not worker.future]
        for worker, job in zip(idle, free[1:], strict=False):
            worker.start(job, self._start_of(job))

        def workers_need_attention() -> bool:
            returned = any(worker.future and worker.future.done() for worker in self._hired)
            return returned or (lacking > 0 and self._clock() >= HIRE_AFTER)

        if free:
            self._keep(free[0], self._run_here(free[0], self.group, workers_need_attention))
        else:
            wait_for_any(self._hired, seconds=0.2)
        for worker in self._hired:
            for job, snapshot in worker.collect():
                self._keep(job, snapshot)


def diverged() -> GridseqError:
    return GridseqError(
        "training diverged: the loss or weights are not finite. Nothing from after that was "
        "saved. Start again with a lower --set training.learning_rate"
    )


@contextmanager
def _one_thread(wanted: bool) -> Iterator[None]:
    """Sums come out differently on several threads, and these networks gain nothing from them."""
    before = torch.get_num_threads()
    torch.set_num_threads(1 if wanted else before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
