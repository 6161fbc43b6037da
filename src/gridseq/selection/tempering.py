"""Held-out examples are only a little larger than the trained ones. This checks what they say."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from statistics import fmean

from gridseq.evaluation.statistics import wilson
from gridseq.evaluation.verdict import LEARNED, SEEN_ONLY, UNSEEN, Verdict
from gridseq.evaluation.withholding import GuardedPredictor
from gridseq.models.predictor import Predictor
from gridseq.selection.candidates import Candidate
from gridseq.selection.jobs import Job
from gridseq.selection.material import MOST_CHOOSING
from gridseq.selection.plan import Plan
from gridseq.selection.race import PERFECT
from gridseq.selection.scheduler import Scheduler
from gridseq.training.stages import Stage

FRESH_STARTS = 4


def demote_if_slipping(verdict: Verdict, choosing: float | None) -> None:
    """`choosing` is the accuracy that the winner had in a full race."""
    seen, unseen = verdict.seen, verdict.unseen
    if not (verdict.level == UNSEEN and seen and unseen):
        return
    if choosing is not None and choosing < LEARNED:
        verdict.level = SEEN_ONLY
        verdict.reason = "In the race, it did not carry over to the choosing sizes."
    elif wilson(unseen.right, unseen.count)[1] < min(PERFECT, seen.share):
        verdict.level, verdict.reason = SEEN_ONLY, "Its mistakes grow with the size."


def inherit_evidence(verdict: Verdict, plan: Plan) -> None:
    """A model that goes on with its parent's data has no larger sizes left to be tested on."""
    parent = plan.parent
    if parent and verdict.level == SEEN_ONLY and not verdict.unseen:
        same_data = plan.fingerprint().partition("-")[0] == parent.data_checksum
        if same_data and (before := parent.model.evidence.verdict).level == UNSEEN:
            verdict.level, verdict.unseen, verdict.trained_on_unseen = UNSEEN, before.unseen, True
            verdict.reason = "The larger sizes were tested on the model that it went on from."


def fresh_starts(
    winner: Candidate, scheduler: Scheduler, jobs: list[Job], accuracy: float
) -> Iterator[Job]:
    """Starts from other weights, on all sizes, that reach the winner's `accuracy` on the largest.

    `jobs` gets every start that is tried.
    """
    stream = scheduler.materials[winner.reading].streams["all"]
    largest = stream.draw_near(Random(0), MOST_CHOOSING, stream.sizes[-1])
    for number in range(1, FRESH_STARTS + 1):
        other = replace(winner, name=f"{winner.name}, fresh start {number}")
        jobs.append(job := Job(other, Stage("training", other.settings.steps), "all"))
        if scheduler.finish(job).diverged:
            continue
        outcomes = scheduler.group.judge(scheduler.model(job, Predictor), largest)
        if fmean(outcome.exact for outcome in outcomes) >= min(PERFECT, accuracy):
            yield job


def add_witness(model: GuardedPredictor, witness: Predictor | None) -> None:
    verdict = model.evidence.verdict
    if witness:
        model.witnesses, model.evidence.witnesses = [witness], 1
        model.evidence.says = [1.0]  # where the two disagree, the guess is the surer one's
        verdict.reason = "It answers where a second start agrees."
    else:
        verdict.level, verdict.reason = SEEN_ONLY, "No second start learned the rule as well."
