"""A run and its folder: starting or resuming it, and saving what it found."""

import multiprocessing
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import torch

from gridseq.core.errors import GridseqError
from gridseq.core.files import remove
from gridseq.evaluation.storage import load_guarded, save_guarded
from gridseq.evaluation.withholding import GuardedPredictor
from gridseq.models.folder import CONFIG, RESUME, SUMMARY, write_json
from gridseq.models.predictor import Predictor
from gridseq.networks import NETWORKS
from gridseq.selection.advice import advise
from gridseq.selection.candidates import Candidate, admit
from gridseq.selection.course import Course, afforded
from gridseq.selection.few import has_few
from gridseq.selection.plan import Plan, make_plan
from gridseq.selection.resuming import check_finished, heir_of, other_data
from gridseq.selection.scheduler import Scheduler
from gridseq.selection.summary import Summary
from gridseq.tasks import TASKS
from gridseq.training.checkpoint import (
    INHERITED,
    Checkpoint,
    RunState,
    read_checkpoint,
    write_metrics,
)
from gridseq.training.claims import (
    claim,
    clear_report,
    clear_witnesses,
    refuse_existing,
    refuse_foreign,
)
from gridseq.training.monitor import Monitor
from gridseq.training.processes import ProcessGroup
from gridseq.training.request import Request, continued
from gridseq.training.stages import Snapshot

Existing = Literal["refuse", "resume", "overwrite"]
MOST_WORKERS = 8
FEW_WORKERS = 2  # one candidate's starts on few examples are over before more would be ready


def train[G: GuardedPredictor](
    source: Any,
    request: Request,
    *,
    folder: Path | None,
    existing: Existing,
    group: ProcessGroup,
    workers: int | None,
    monitor: Monitor,
    family: type[G],
) -> tuple[G, Summary | None]:
    """Train a model of the class `family`. There is no summary if the run had already finished."""
    if folder and request.from_model and Path(request.from_model).resolve() == folder.resolve():
        raise GridseqError("--from leaves its model as it is: give another folder as --out")
    with ExitStack() as stack:
        stack.enter_context(torch.random.fork_rng([group.device] * (group.device.type == "cuda")))
        stack.enter_context(torch.enable_grad())
        saved = None
        if folder:
            group.on_main(lambda: refuse_foreign(folder))
        if folder and existing == "refuse":
            group.on_main(lambda: refuse_existing(folder))
        if folder and existing == "resume":
            saved = group.on_main(lambda: _claim_unfinished(folder, stack))
            if not saved and group.on_main((folder / CONFIG).exists):
                model = group.on_main(lambda: load_guarded(folder, group.device, family))
                group.on_main(lambda: check_finished(folder, model.config, source, request))
                monitor.note(f"The run in {folder} has already finished.")
                return model, None
        plan = make_plan(source, continued(saved.state.request, request) if saved else request)
        state = RunState(
            request=plan.request.model_dump(mode="json"), fingerprint=plan.fingerprint()
        )
        if saved and saved.state.fingerprint not in (state.fingerprint, ""):
            raise other_data(folder)
        checkpoint = saved or Checkpoint(state)
        checkpoint.state.fingerprint = state.fingerprint
        scheduler = Scheduler(plan.materials, checkpoint, group, folder, monitor)
        stack.callback(scheduler.dismiss_workers)
        candidates = _line_up(plan, scheduler)
        scheduler.is_race = len(candidates) > 1 or has_few(plan, candidates, scheduler)
        scheduler.workers = _count_workers(workers, candidates, group) if scheduler.is_race else 1
        for note in plan.notes:
            monitor.note(note)
        if saved:
            monitor.note(f"Resuming at step {checkpoint.steps:,}.")
        elif folder:
            group.on_main(lambda: _begin(folder, checkpoint, existing, stack))
        return _finish(Course(plan, candidates, scheduler, family))


def _claim_unfinished(folder: Path, stack: ExitStack) -> Checkpoint | None:
    if (folder / RESUME).exists():
        stack.enter_context(claim(folder))
    return read_checkpoint(folder) if (folder / RESUME).exists() else None


def _begin(folder: Path, checkpoint: Checkpoint, existing: Existing, stack: ExitStack) -> None:
    stack.enter_context(claim(folder))
    if existing != "overwrite":
        refuse_existing(folder)  # again, now that no one else can be writing
    checkpoint.write(folder)


def _line_up(plan: Plan, scheduler: Scheduler) -> list[Candidate]:
    """The candidates. A lone one may start from weights that the scheduler is given here."""
    if inherited := scheduler.checkpoint.snapshots.get(INHERITED):
        candidates, scheduler.first = [heir_of(inherited, admit(plan), scheduler.folder)], inherited
    else:
        candidates = afforded(admit(plan), plan)
    if plan.parent:
        fresh = candidates[0].build(torch.device("cpu"), Predictor).network.state_dict()
        scheduler.first = Snapshot()
        scheduler.first.put("weights", plan.parent.inherit(fresh))
        plan.notes.append(f"Going on from {plan.request.from_model}.")
    names = ", ".join(dict.fromkeys(candidate.config.recipe.name for candidate in candidates))
    if len(candidates) == 1:
        plan.notes += [f"Recipe: {names}.", *plan.materials[0].verdict_notes]
    else:
        plan.notes.append(f"A race of {len(candidates)} candidates, from the recipes {names}.")
        plan.notes += [*plan.materials[0].race_notes, *plan.materials[0].verdict_notes]
    return candidates


def _count_workers(asked: int | None, candidates: Sequence[Candidate], group: ProcessGroup) -> int:
    """One a core. A new process would not know what the user has registered in this one."""
    configs = [candidate.config for candidate in candidates]
    portable = all(NETWORKS.is_built_in(c.recipe.network["name"]) for c in configs)
    portable &= all(c.task is None or TASKS.is_built_in(c.task) for c in configs)
    if not portable or group.device.type != "cpu" or multiprocessing.current_process().daemon:
        return 1
    if group.size > 1:
        return 1
    most = MOST_WORKERS if len(candidates) > 1 else FEW_WORKERS
    return asked or min(most, torch.get_num_threads())


def _finish[G: GuardedPredictor](course: Course[G]) -> tuple[G, Summary]:
    plan, scheduler = course.plan, course.scheduler
    model, result, assessor = course.run()
    snapshots = scheduler.checkpoint.snapshots
    counted = [snapshots[job.name].state for job in (*result.jobs, *course.jobs)]
    verdict = model.evidence.verdict
    examples = None if model.task else len(assessor.material.sample)
    summary = Summary(
        notes=plan.notes,
        standings=result.standings,
        stages=assessor.tables,
        verdict=verdict,
        advice=assessor.notes + advise(verdict, examples, model.kind.size_matters),
        request=plan.request,
        fingerprint=scheduler.checkpoint.state.fingerprint,
        history=[r for job in result.winner.chain() for r in snapshots[job.name].state.history],
        steps=sum(state.step for state in counted),
        seconds=scheduler.checkpoint.state.seconds,
        parameters=sum(p.numel() for p in model.network.parameters()),
        device=_describe_device(scheduler),
    )
    model.config.largest_scored = max((table.overall.size for table in summary.stages), default=0)
    model.config.finished = True

    def save(folder: Path) -> None:
        write_metrics(folder, (record for state in counted for record in state.history))
        write_json(folder / SUMMARY, summary.model_dump())
        clear_witnesses(folder)
        clear_report(folder)
        save_guarded(model, folder)
        remove(folder / RESUME)

    if folder := scheduler.folder:
        scheduler.group.on_main(lambda: save(folder))
    return model, summary


def _describe_device(scheduler: Scheduler) -> str:
    group = scheduler.group
    threads = scheduler.workers if scheduler.is_race else torch.get_num_threads()
    cores = f"{threads} CPU core{'s' * (threads > 1)}"
    device = cores if group.device.type == "cpu" else str(group.device)
    return f"{group.size} x {device}" if group.size > 1 else device
