"""The one training loop. It knows no task or network by name."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean

import torch

from gridseq.core.example import Example
from gridseq.evaluation.scoring import summarise
from gridseq.models.batching import to_device
from gridseq.models.folder import all_finite
from gridseq.models.predictor import Predictor
from gridseq.training import curriculum
from gridseq.training.gradients import accumulate_gradients
from gridseq.training.optimizers import Optimizer, learning_rate
from gridseq.training.processes import ProcessGroup
from gridseq.training.stages import Snapshot, Stage, StageState, share_done
from gridseq.training.streams import Stream, draw_bucket

NEGLIGIBLE_LOSS = 1e-5  # at the goal and below this, a cooldown has nothing left to gain

Pause = Callable[[StageState], bool]
"""Is called after each step, and says whether to pause."""


def seed_torch(seed: int, device: torch.device) -> None:
    if device.type == "cpu":
        torch.default_generator.manual_seed(seed)
    else:
        torch.manual_seed(seed)


@dataclass
class Trainer:
    """Trains a model through a stage. Where it is paused and taken up again changes no weight."""

    model: Predictor
    stage: Stage
    stream: Stream
    group: ProcessGroup
    seed: str
    augment: Callable[[Example, Random], Example] | None = None

    def advance(self, start: Snapshot, pause: Pause) -> Snapshot:
        """Go on from a snapshot, until the stage ends or `pause` says so."""
        network, settings, group = self.model.network, self.model.config.recipe.training, self.group
        state, optimizer = start.state.model_copy(deep=True), Optimizer(network, settings)
        if weights := start.part("weights"):
            network.load_state_dict(weights)
        if state.step:
            optimizer.restore(start.part("optimizer"))
        network.set_carried_state(to_device(start.part(f"carried{group.rank}"), group.device))
        wrapped = group.wrap(network)
        loss_sum = torch.tensor(state.loss_sum, device=group.device)
        began, paused = time.monotonic() - state.seconds, False
        while not (state.finished or paused):
            done = share_done(self.stage, state, settings)[0]
            first, last = self.stage.progress
            examples = self._draw(state)
            loss_sum += accumulate_gradients(
                self.model, wrapped, examples, progress=first + done * (last - first)
            )
            optimizer.step(learning_rate(settings, state.step, done * self.stage.cools))
            state.step += 1
            if settings.curriculum and state.step % curriculum.TEST_EVERY == 0:
                rng = Random(f"{self.seed}/mastery/{state.step}")
                top = curriculum.next_top(self.model, self.stream, rng, state.top_size)
                state.top_size = group.gather(top)[0]

            in_step = group.size == 1 or state.step % 10 == 0  # all must go by the same clock
            if in_step:
                state.seconds = group.gather(time.monotonic() - began)[0]
            state.finished = share_done(self.stage, state, settings)[0] >= 1
            if state.step % settings.check_every == 0 or state.finished:
                steps = (state.step - 1) % settings.check_every + 1
                self._check(state, loss=fmean(group.gather(float(loss_sum) / steps)))
                loss_sum.zero_()
            paused = in_step and any(group.gather(pause(state)))
        state.loss_sum = float(loss_sum)
        return self._snapshot(state, optimizer)

    def _draw(self, state: StageState) -> Sequence[Example]:
        settings, group = self.model.config.recipe.training, self.group
        rng = Random(f"{self.seed}/{state.step}/{group.rank}")
        seed_torch(rng.getrandbits(63), group.device)
        count = self.model.network.fresh_count(max(1, settings.batch // group.size))
        if settings.curriculum:
            state.top_size = max(state.top_size, curriculum.first_top(self.stream))
            examples = curriculum.draw(self.stream, rng, count, state.top_size)
        else:
            examples = draw_bucket(self.stream, rng, count, settings.buckets, state.groups)
        return [self.augment(example, rng) for example in examples] if self.augment else examples

    def _check(self, state: StageState, loss: float) -> None:
        """Record the loss and the validation accuracy, and begin to cool down at the goal."""
        settings = self.model.config.recipe.training
        examples = self.stream.validation[: settings.validation] if math.isfinite(loss) else []
        self.group.share_buffers(self.model.network)
        outcomes = self.group.judge(self.model, examples, quick=True)
        if not all(map(math.isfinite, [loss, *(o.prediction.confidence or 0 for o in outcomes)])):
            state.finished = state.diverged = True
            return
        record = {
            "stage": self.stage.name,
            "step": state.earlier_steps + state.step,
            "seconds": round(state.seconds, 2),
            "loss": loss,
        }
        if settings.curriculum:
            record["size"] = state.top_size
        if outcomes:
            score = summarise(outcomes)
            state.groups = score.groups
            record |= {"exact": score.exact, "cell": score.cell or 0.0}
            met = settings.goal is not None and score.exact >= settings.goal
            early = share_done(self.stage, state, settings)[0] < 1 - settings.cooldown
            if met and early and self.stage.cools and state.goal_step is None:
                state.goal_step = state.step
            state.finished |= met and self.stage.cools and loss < NEGLIGIBLE_LOSS
        state.history.append(record)

    def _snapshot(self, state: StageState, optimizer: Optimizer) -> Snapshot:
        network, snapshot = self.model.network, Snapshot(state)
        self.group.share_buffers(network)
        snapshot.put("weights", network.state_dict())
        if not state.finished:
            snapshot.put("optimizer", optimizer.tensors())
            carried = to_device(network.get_carried_state(), torch.device("cpu"))
            for rank, tensors in enumerate(self.group.gather(carried)):
                snapshot.put(f"carried{rank}", tensors)
        if state.diverged or not (
            all_finite(snapshot.tensors.values()) and state.loss_sum < math.inf
        ):
            state.finished, state.diverged, state.loss_sum = True, True, 0.0
            return Snapshot(state)
        return snapshot
