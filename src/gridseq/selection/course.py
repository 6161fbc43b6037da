"""A run's course: the race, the winner's training on larger sizes, and its verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gridseq.evaluation.verdict import CARRIES_OVER, LEARNED, UNSEEN
from gridseq.evaluation.withholding import GuardedPredictor
from gridseq.models.predictor import Predictor
from gridseq.selection.assessment import Assessor
from gridseq.selection.candidates import Candidate
from gridseq.selection.few import has_few, race_on_few
from gridseq.selection.jobs import Job
from gridseq.selection.material import Material, Reach
from gridseq.selection.plan import Plan
from gridseq.selection.race import PERFECT, Race
from gridseq.selection.scheduler import Scheduler
from gridseq.selection.standings import Result
from gridseq.selection.tempering import (
    add_witness,
    demote_if_slipping,
    fresh_starts,
    inherit_evidence,
)
from gridseq.training.request import Request
from gridseq.training.stages import Stage

HEATS_SHARE, LAST_SHARE = 0.5, 0.2  # of a budget: the most for the race; for the largest sizes
SECONDS_A_STEP = 0.03  # a rough figure, to keep the heats within a budget of minutes
RESTART = 0.2  # where in its own schedule a network goes on from inherited weights
LEAST_SCORING_SECONDS = 10.0


def heat_budget(request: Request) -> float | None:
    """The most steps for the race, where the user set a budget."""
    steps = request.steps or (request.minutes and 60 * request.minutes / SECONDS_A_STEP)
    return HEATS_SHARE * (1 - LAST_SHARE) * steps if steps else None


def afforded(candidates: Iterator[Candidate], plan: Plan) -> list[Candidate]:
    """Those whose first heats fit in the budget, and at least one."""
    budget = heat_budget(plan.request)
    if budget is None:
        return list(candidates)
    entered = [next(candidates)]
    spent = entered[0].settings.heat_steps
    while spent < budget and not plan.materials[0].is_few:
        candidate = next(candidates, None)
        if not candidate or (spent := spent + candidate.settings.heat_steps) > budget:
            break
        entered.append(candidate)
    return entered


@dataclass
class Course[G: GuardedPredictor]:
    plan: Plan
    candidates: list[Candidate]
    scheduler: Scheduler
    family: type[G]
    jobs: list[Job] = field(default_factory=list)
    """The winner's, after the race."""

    def run(self) -> tuple[G, Result, Assessor]:
        result = self._race()
        self.scheduler.dismiss_workers()
        job, state = result.winner, self.scheduler.checkpoint.state
        if state.winner is None:
            state.winner, state.race_seconds = job.candidate.name, state.seconds
        material = self.plan.materials[job.candidate.reading]
        assessor = Assessor(material, self.scheduler.group, LEAST_SCORING_SECONDS)
        goes_on = not (material.is_few or result.is_hopeless)
        choosing = result.standings[0].choosing if result.standings else None
        if goes_on and job.reach == "small" and self._needs_middle(result, material):
            job = self._train(job, self._middle_stage(result, material), "middle")
        starts: Iterator[Job] = iter(())
        if goes_on and material.largest:
            assessor.test_largest(self._ready(job, assessor))
            accuracy = assessor.tables[-1].overall.exact
            if self._needs_witness(job) and accuracy >= LEARNED:
                starts = fresh_starts(job.candidate, self.scheduler, self.jobs, accuracy)
        if goes_on and material.streams[job.reach] is not material.streams["all"]:
            fresh = next(starts, None) if job.candidate.config.recipe.starts_afresh else None
            job = fresh or self._train_on_all(job, assessor)
        model = self._ready(job, assessor)
        witnesses = [self.scheduler.model(other, Predictor) for other in result.witnesses]
        assessor.test_saved(model, witnesses, result.says)
        self._temper(model, job, choosing, starts)
        result.winner = job
        return model, result, assessor

    def _race(self) -> Result:
        request, material = self.plan.request, self.plan.materials[self.candidates[0].reading]
        if has_few(self.plan, self.candidates, self.scheduler):
            return race_on_few(self.scheduler, self.candidates)
        if len(self.candidates) > 1:
            return Race(self.scheduler, self.candidates, heat_budget(request)).run()
        start = RESTART if self.scheduler.first.tensors else 0.0
        stage = self._main_stage(self.candidates[0], material, start)
        job = Job(self.candidates[0], stage, "middle")
        self.scheduler.finish(job)
        return Result(job, jobs=[job])

    def _needs_middle(self, result: Result, material: Material) -> bool:
        """Whether the winner trains on the choosing sizes before the verdict."""
        if self.plan.request.has_budget:
            return True
        has_middle = material.streams["small"] is not material.streams["middle"]
        return has_middle and (result.standings[0].choosing < PERFECT or not material.largest)

    def _main_stage(
        self, candidate: Candidate, material: Material, progress: float, spent: int = 0
    ) -> Stage:
        """What the race and the last stage leave of the budget."""
        settings, has_last = candidate.settings, bool(material.largest)
        share = 1 - LAST_SHARE if has_last and self.plan.request.has_budget else 1
        raced = self.scheduler.checkpoint.state.race_seconds if spent else 0.0
        seconds = settings.minutes and max(0.1, 60 * settings.minutes * share - raced)
        steps = max(1, int(settings.steps * share) - spent)
        return Stage("training", steps, seconds, progress=(progress, 1.0))

    def _middle_stage(self, result: Result, material: Material) -> Stage:
        job = result.winner
        if not self.plan.request.has_budget:
            return Stage("larger sizes", _later_steps(job), progress=(1.0, 1.0))
        spent = sum(heat.stage.steps for heat in result.jobs)
        return self._main_stage(job.candidate, material, job.stage.progress[1], spent)

    def _last_stage(self, job: Job) -> Stage:
        settings, steps = job.candidate.settings, _later_steps(job)
        if self.plan.request.has_budget:
            steps = settings.steps - int(settings.steps * (1 - LAST_SHARE))
        seconds = settings.minutes and 60 * settings.minutes * LAST_SHARE
        return Stage("all sizes", steps, seconds, progress=(1.0, 1.0))

    def _train(self, after: Job, stage: Stage, reach: Reach) -> Job:
        job = Job(after.candidate, stage, reach, after)
        self.jobs.append(job)
        return after if self.scheduler.finish(job).diverged else job

    def _train_on_all(self, job: Job, assessor: Assessor) -> Job:
        longer = self._train(job, self._last_stage(job), "all")
        return job if self._has_spoiled(longer, assessor) else longer

    def _has_spoiled(self, job: Job, assessor: Assessor) -> bool:
        """Whether training on lost a rule that held at every size, or most of what was right."""
        if not assessor.tables:
            return False
        before = assessor.tables[-1].overall.exact
        after = self.scheduler.checkpoint.snapshots[job.name].state.history[-1].get("exact", 1.0)
        lost_rule = before >= PERFECT and after < CARRIES_OVER
        return lost_rule or after < before / 2

    def _ready(self, job: Job, assessor: Assessor) -> G:
        """The job's model, to be scored. It is saved first, in case the scoring is cut short."""
        scheduler = self.scheduler
        scheduler.save(export=job)
        scheduler.monitor.note("Scoring.")
        states = [scheduler.checkpoint.snapshots[each.name].state for each in job.chain()]
        assessor.quick = all(r.get("exact", 1) < 0.05 for state in states for r in state.history)
        assessor.seconds = max(LEAST_SCORING_SECONDS, scheduler.checkpoint.state.seconds)
        model = scheduler.model(job, self.family)
        if parent := self.plan.parent:
            sizes = {*model.config.trained_sizes, *parent.model.config.trained_sizes}
            same_unit = parent.model.unit == model.unit
            model.config.trained_sizes = sorted(sizes) if same_unit else model.config.trained_sizes
        return model

    def _needs_witness(self, job: Job) -> bool:
        return job.candidate.config.recipe.needs_witness and not self.plan.request.has_budget

    def _temper(self, model: G, winner: Job, choosing: float | None, starts: Iterator[Job]) -> None:
        verdict = model.evidence.verdict
        if self.plan.materials[winner.candidate.reading].largest:
            if verdict.level == UNSEEN and self._needs_witness(winner):
                second = next(starts, None)
                add_witness(model, self.scheduler.model(second, Predictor) if second else None)
            else:
                demote_if_slipping(verdict, None if self.plan.request.has_budget else choosing)
        inherit_evidence(verdict, self.plan)


def _later_steps(job: Job) -> int:
    return max(1, job.candidate.settings.steps // 4)
