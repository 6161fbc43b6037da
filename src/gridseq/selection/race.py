"""The race: successive halving among the candidates, ranked on sizes that they did not fit.

Every decision follows from finished jobs, taken in the candidates' order. Workers may run later
jobs ahead of need, which changes the time and never the winner. A run resumes by racing again:
the jobs that it had finished are then done at once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import sqrt

from gridseq.evaluation.statistics import chance, wilson
from gridseq.selection.candidates import Candidate
from gridseq.selection.jobs import Job
from gridseq.selection.scheduler import Scheduler, diverged
from gridseq.selection.standings import Result, standing
from gridseq.tasks import TASKS
from gridseq.training.stages import Stage, StageState, Trial

PERFECT = 0.995
CLEAR_LEAD = 0.98  # with this, a finished candidate wins at the end of its round
FINALISTS = 2
MOST_HEATS = 3
FIRST_HEAT = 0.4  # the part of a network's own schedule that its first heat covers
SURE_LEAD = 0.9  # with this, stragglers drop out; with a budget, it ends the race
LEAST_GAIN = 0.03  # the share by which a heat must lower the held-out loss


@dataclass
class Entry:
    candidate: Candidate
    jobs: list[Job] = field(default_factory=list)
    """Its finished jobs that counted."""
    fate: str = ""

    @property
    def has_finished(self) -> bool:
        return bool(self.jobs) and self.jobs[-1].stage.cools


class Race:
    def __init__(
        self, scheduler: Scheduler, candidates: Sequence[Candidate], budget: float | None = None
    ) -> None:
        """`budget` is the most steps for all the heats. With one, there is no final."""
        self.scheduler, self.budget = scheduler, budget
        self._entries = [Entry(candidate) for candidate in candidates]
        self._chances = [chance(material.choosing) for material in scheduler.materials]

    def run(self) -> Result:
        field, winner, spent = self._entries, None, 0
        for heat in range(MOST_HEATS):
            spent += sum(_heat(entry, heat).stage.steps for entry in field)
            if self.budget is not None and spent > self.budget:
                break
            self.scheduler.monitor.note(f"Heat {heat + 1}: {len(field)} candidates.")
            if winner := self._round(field, [_heat(entry, heat) for entry in field]):
                break
            field = self._survivors(field) if self._lead() < CLEAR_LEAD else []
            if not field or (len(field) <= FINALISTS and any(map(self._has_skill, field))):
                break
        if not winner and field and self.budget is None:
            field = sorted(field, key=self._rank, reverse=True)[:FINALISTS]
            self.scheduler.monitor.note(f"Final: {' and '.join(e.candidate.name for e in field)}.")
            winner = self._round(field, [final(entry.jobs[-1]) for entry in field])
        return self._result([entry for entry in self._entries if entry.jobs], winner)

    def _round(self, field: Sequence[Entry], jobs: Sequence[Job]) -> Entry | None:
        """Run a job for each entry. Returns the first that proves perfect, if one does."""
        result = self.scheduler.result
        self.scheduler.run(lambda: [job for _, job in self._needed(field, jobs) if not result(job)])
        for entry, job in list(self._needed(field, jobs)):
            entry.jobs.append(job)
            entry.fate = "ran to its end" if job.stage.cools else f"out after {job.stage.name}"
            if self._ends_race(job):
                return entry
        return None

    def _needed(self, field: Sequence[Entry], jobs: Sequence[Job]) -> Iterator[tuple[Entry, Job]]:
        """A round's jobs, as far as finished ones show. Who takes the lead runs to its end."""
        lead = self._lead()
        for entry, job in zip(field, jobs, strict=True):
            if lead >= SURE_LEAD and entry.jobs and self._rank(entry)[1] < lead / 2:
                continue  # it has had a heat, and is too far behind
            yield entry, job
            skill, may_finish = self._choosing(job), self.budget is None and not job.stage.cools
            if may_finish and skill > lead and skill >= self._goal(job):
                job = final(job)
                lead = max(lead, self._choosing(job))
                yield entry, job
            if self._ends_race(job):
                return

    def _goal(self, job: Job) -> float:
        """`probe_goal` is a share of the way from the commonest answer's accuracy to 1."""
        least = self._chances[job.candidate.reading]
        return least + (1 - least) * job.candidate.settings.probe_goal

    def _lead(self) -> float:
        """The best accuracy of those that have run to their end."""
        return max((self._choosing(e.jobs[-1]) for e in self._entries if e.has_finished), default=0)

    def _choosing(self, job: Job) -> float:
        state = self.scheduler.result(job)
        return self._skill(job, state.choosing) if state else 0.0

    def _ends_race(self, job: Job) -> bool:
        if not (state := self.scheduler.result(job)):
            return False
        skill = self._skill(job, state.choosing)
        if self.budget is not None:
            return skill >= max(SURE_LEAD, job.candidate.settings.probe_goal)
        return job.stage.cools and min(skill, self._skill(job, state.validation)) >= enough(job)

    def _skill(self, job: Job, trial: Trial | None) -> float:
        """Accuracy, or 0 where the commonest answer might do as well."""
        if not (trial and trial.count):
            return 0.0
        least = wilson(round(trial.exact * trial.count), trial.count)[0]
        beats_chance = least > self._chances[job.candidate.reading] or trial.exact == 1
        return trial.exact if beats_chance else 0.0

    def _state(self, job: Job) -> StageState:
        return self.scheduler.checkpoint.snapshots[job.name].state

    def _rank(self, entry: Entry) -> tuple[float, float, float]:
        """Higher is better. While most choosing examples fail, the fitted sizes count too."""
        job, state = entry.jobs[-1], self._state(entry.jobs[-1])
        if not state.choosing:
            return -1.0, 0.0, 0.0
        choosing, fitted = self._skill(job, state.choosing), self._skill(job, state.validation)
        return choosing * (choosing >= 0.5), choosing + fitted, -state.choosing.loss

    def _has_skill(self, entry: Entry) -> bool:
        return self._rank(entry)[1] > 0

    def _is_learning(self, entry: Entry) -> bool:
        if self._state(entry.jobs[-1]).diverged:
            return False
        if len(entry.jobs) < 2 or self._has_skill(entry):
            return True
        before, now = (self._state(job).validation or Trial() for job in entry.jobs[-2:])
        least = max(LEAST_GAIN, 0.5 / sqrt(max(1, now.count)))  # few examples give noisy scores
        return now.loss < (1 - least) * before.loss or now.cell > before.cell + 2 * least

    def _survivors(self, field: Sequence[Entry]) -> list[Entry]:
        """The better half of those that are learning and have not run to their end."""
        running = [entry for entry in field if not entry.has_finished]
        for entry in running:
            entry.fate = entry.fate if self._is_learning(entry) else "learned nothing"
        ranked = sorted(filter(self._is_learning, running), key=self._rank, reverse=True)
        return ranked[: max(FINALISTS, (len(running) + 1) // 2)]

    def _result(self, entries: list[Entry], winner: Entry | None) -> Result:
        ranked = sorted(entries, key=self._rank, reverse=True)
        ended = [e for e in ranked if e.has_finished and not self._state(e.jobs[-1]).diverged]
        winner = winner or (ended or ranked)[0]
        if self._state(winner.jobs[-1]).diverged:
            raise diverged()
        winner.fate = "won"
        ranked.sort(key=lambda entry: entry is not winner)
        return Result(
            winner=winner.jobs[-1],
            standings=[standing(e.jobs[-1], self._state(e.jobs[-1]), e.fate) for e in ranked],
            jobs=[job for entry in entries for job in entry.jobs],
            is_hopeless=self.budget is None and not self._has_skill(winner),
        )


def enough(job: Job) -> float:
    """The accuracy that ends a race. A task's own recipe knows how much the task allows."""
    config = job.candidate.config
    is_own = config.task and TASKS[config.task].recipe == config.recipe.name
    return min(PERFECT, job.candidate.settings.goal or 1) if is_own else PERFECT


def _heat(entry: Entry, number: int) -> Job:
    """Each heat is twice as long as the one before."""
    settings, after = entry.candidate.settings, entry.jobs[-1] if entry.jobs else None
    steps = settings.heat_steps * 2**number
    start = after.stage.progress[1] if after else 0.0
    end = min(1.0, start + (1 - FIRST_HEAT) * steps / settings.steps) if after else FIRST_HEAT
    stage = Stage(f"heat {number + 1}", steps, progress=(start, end), cools=False)
    return Job(entry.candidate, stage, "small", after, is_ranked=True)


def final(heat: Job) -> Job:
    """The rest of a candidate's own budget."""
    settings = heat.candidate.settings
    left = settings.steps - sum(job.stage.steps for job in heat.chain())
    stage = Stage("final", max(left, settings.heat_steps), progress=(heat.stage.progress[1], 1.0))
    return Job(heat.candidate, stage, "small", heat, is_ranked=True)
