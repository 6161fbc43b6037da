"""One training step of a recipe, outside any run, for the benchmarks that time steps."""

from contextlib import nullcontext
from random import Random

import torch

from gridseq.models.predictor import Predictor
from gridseq.nn.devices import has_fast_bfloat16
from gridseq.selection.candidates import admit
from gridseq.selection.plan import make_plan
from gridseq.training.gradients import accumulate_gradients
from gridseq.training.optimizers import Optimizer
from gridseq.training.request import make_request
from gridseq.training.streams import draw_bucket

CPU = torch.device("cpu")


def best_precision():
    """What gridseq takes by default, for the peers to use too."""
    return torch.autocast("cpu", torch.bfloat16) if has_fast_bfloat16(CPU) else nullcontext()


class Stepper:
    """An untrained model, from the arguments of `gridseq.train`."""

    def __init__(self, source, device=CPU, **options):
        plan = make_plan(source, make_request(**options))
        self.model = next(admit(plan)).build(device, Predictor)
        self.stream = plan.materials[0].streams["all"]
        self.settings, self.rng = self.model.config.recipe.training, Random(plan.request.seed)
        self.network = self.model.network
        self.optimizer = Optimizer(self.network, self.settings)

    def draw(self):
        count = self.network.fresh_count(self.settings.batch)
        return draw_bucket(self.stream, self.rng, count, self.settings.buckets, {})

    def encode(self, examples):
        return self.model.encode([e.input for e in examples], [e.output for e in examples])

    def step(self, examples, rate=None):
        loss = accumulate_gradients(self.model, self.network, examples, 0.5)
        self.optimizer.step(rate or self.settings.learning_rate)
        return float(loss)  # which waits for a GPU
