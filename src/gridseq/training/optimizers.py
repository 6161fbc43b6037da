"""Adam, with Muon for the hidden matrices, and the learning-rate schedules."""

from collections import defaultdict

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from gridseq.networks import Network
from gridseq.recipes import Training

MOMENTUM = 0.95
ADAM_STATE = ("exp_avg", "exp_avg_sq", "step")


def orthogonalise(x: Tensor) -> Tensor:
    """Five Newton-Schulz steps that bring the singular values of (K, m, n) matrices near 1."""
    if x.shape[1] > x.shape[2]:
        return orthogonalise(x.mT).mT
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.baddbmm(x, polynomial, x, beta=3.4445)
    return x


class Optimizer:
    """torch's own Muon works in bfloat16, which many CPUs only emulate, a matrix at a time.

    Adam is torch's function, since its class takes two seconds to import the compiler.
    """

    def __init__(self, network: Network, settings: Training) -> None:
        self.settings, self.parameters = settings, list(network.parameters())
        tables = {id(m.weight) for m in network.modules() if isinstance(m, nn.Embedding)}
        by_rate: dict[float, list[nn.Parameter]] = defaultdict(list)
        by_shape: dict[torch.Size, list[nn.Parameter]] = defaultdict(list)
        for name, p in network.named_parameters():
            rate = next((r for start, r in network.rates().items() if name.startswith(start)), None)
            is_hidden = p.ndim == 2 and min(p.shape) >= 8 and id(p) not in tables
            if settings.optimizer == "muon" and is_hidden and rate is None:
                by_shape[p.shape].append(p)
            else:
                by_rate[rate or 1.0].append(p)
        self.matrices = list(by_shape.values())
        self.momenta = [group[0].new_zeros(len(group), *group[0].shape) for group in self.matrices]
        self.by_rate = dict(by_rate)
        self.adam_state = {
            p: (torch.zeros_like(p), torch.zeros_like(p), p.new_zeros((), dtype=torch.float32))
            for group in by_rate.values()
            for p in group
        }

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        if self.settings.clip:
            nn.utils.clip_grad_norm_(self.parameters, self.settings.clip)
        for rate, group in self.by_rate.items():
            self._adam_step(group, learning_rate * rate)
        for group, momentum in zip(self.matrices, self.momenta, strict=True):
            grads = torch.stack([torch.zeros_like(p) if p.grad is None else p.grad for p in group])
            momentum.lerp_(grads, 1 - MOMENTUM)
            scale = 0.2 * max(grads.shape[1:]) ** 0.5  # as large as Adam's steps
            for p, update in zip(
                group, orthogonalise(grads.lerp_(momentum, MOMENTUM)), strict=True
            ):
                p.mul_(1 - learning_rate * self.settings.weight_decay)
                p.add_(update, alpha=-learning_rate * scale)
        for p in self.parameters:
            p.grad = None

    def _adam_step(self, group: list[nn.Parameter], rate: float) -> None:
        rows = [(p, p.grad, *self.adam_state[p]) for p in group if p.grad is not None]
        if rows:
            weights, grads, means, squares, steps = map(list, zip(*rows, strict=True))
            adam(
                weights, grads, means, squares, [], steps, fused=True, lr=rate,
                beta1=0.9, beta2=0.98, eps=1e-8, weight_decay=0, amsgrad=False, maximize=False,
            )  # fmt: skip

    def tensors(self) -> dict[str, Tensor]:
        """The state, by the names that a checkpoint has for it."""
        named = {f"muon.{i}": momentum for i, momentum in enumerate(self.momenta)}
        for i, state in enumerate(self.adam_state.values()):
            named |= {f"adam.{i}.{key}": x for key, x in zip(ADAM_STATE, state, strict=True)}
        return named

    def restore(self, tensors: dict[str, Tensor]) -> None:
        own = self.tensors()
        for name, tensor in tensors.items():
            own[name].copy_(tensor)


def learning_rate(settings: Training, step: int, done: float) -> float:
    """The rate at `step`, with the share `done` of the schedule behind."""
    warm = (step + 1) / (settings.warmup + 1)
    decay = {
        "cooldown": (1 - done) / settings.cooldown,
        "inverse-sqrt": warm**-0.5,
        "constant": 1.0,
    }[settings.schedule]
    return settings.learning_rate * min(1.0, warm, decay)
