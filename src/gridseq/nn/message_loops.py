"""Message passing as training runs it: over all nodes and arcs, for a set number of loops."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad

from gridseq.nn import messages_numba as kernels
from gridseq.nn.blocks_numba import folded, unfolded
from gridseq.nn.devices import arrays
from gridseq.nn.lanes import LANES
from gridseq.nn.messages import MessagePassing, Wiring, columns
from gridseq.nn.noise import gaussian


class Loops:
    """The loops on one wiring. States are (width, M): the nodes, and then the arcs.

    Each of the two is padded to a multiple of LANES. Spare arcs lead into a spare node.
    """

    def __init__(self, passing: MessagePassing, wiring: Wiring) -> None:
        self.passing, self.nodes, self.arcs = passing, len(wiring.symbols), len(wiring.roles)
        self.first_arc = self.nodes + LANES - self.nodes % LANES
        links = torch.stack([wiring.reverses + self.first_arc, wiring.senders, wiring.receivers])
        self.links = pad(links, (0, -self.arcs % LANES), value=self.nodes)
        symbols = pad(wiring.symbols, (0, self.first_arc - self.nodes))
        roles = pad(wiring.roles, (0, -self.arcs % LANES))
        self.start = torch.cat(passing.start(symbols, roles), 1)
        self.biases = torch.cat(passing.biases(symbols, roles), 1)

    def split(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The states of the real nodes, and of the real arcs."""
        return states[:, : self.nodes], states[:, self.first_arc : self.first_arc + self.arcs]

    def run(
        self, states: Tensor, loops: int, noise: float = 0.0, fade: float = 1.0, quiet: int = 0
    ) -> Tensor:
        """The states (1 + quiet, width, M) after some noisy loops, and after each further one.

        A noisy loop passes back only `fade` of the gradient.
        """
        while loops > 1 and not torch.is_grad_enabled():  # the kernels record every loop
            states, loops = self.run(states, 1, noise)[0], loops - 1
        tape = gaussian((loops + quiet + 1, *states.shape), noise, states.device)
        tape[loops:] = 0
        run = self._run_in_kernels if states.is_cpu else self._run_in_torch
        return run(states, tape, [fade] * loops + [1.0] * quiet, 1 + quiet)

    def _run_in_torch(self, states: Tensor, noise: Tensor, fades: list[float], kept: int) -> Tensor:
        sizes, history = [self.first_arc, self.links.shape[1]], []
        (reverses, senders, receivers), biases = self.links, self.biases.split(sizes, 1)
        for jitter, fade in zip(noise, fades, strict=False):
            states = states.detach().lerp(states, fade) + jitter
            heard = columns(states, reverses), columns(states, senders)
            nodes, arcs = states.split(sizes, 1)
            new = self.passing.update(nodes, arcs, heard, receivers, biases)
            history.append(states := torch.cat(new, 1))
        return torch.stack(history[-kept:])

    def _run_in_kernels(
        self, states: Tensor, noise: Tensor, fades: list[float], kept: int
    ) -> Tensor:
        p = self.passing
        weights = (layer.weight for layer in (p.arc_in, p.arc_out, p.node_in, p.node_out))
        return _Fused.apply(self.links, noise, fades, kept, states, self.biases, *weights)


class _Fused(torch.autograd.Function):
    """The loops without the cost of a hundred calls each. `states` comes as the noise."""

    @staticmethod
    def forward(
        ctx: Any, links: Tensor, states: Tensor, fades: list[float], kept: int, first: Tensor,
        *tensors: Tensor,
    ) -> Tensor:  # fmt: skip
        weights, nodes = arrays(*tensors), first.shape[1] - links.shape[1]
        states[0] += first
        heard = states.new_zeros(len(fades), weights[3].shape[1], nodes)
        winners = torch.full((len(fades), len(first), nodes), -1, dtype=torch.int32)
        rooms = kernels.make_room(*weights[1:3]), kernels.make_room(*weights[3:])
        indices = links.numpy().astype(np.uint32)  # unsigned, they need no test for being negative
        ctx.given, ctx.fades = (indices, weights, arrays(states, heard, winners), *rooms), fades
        kernels.forward(*ctx.given)
        return states[-kept:].clone()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_kept: Tensor) -> tuple[Tensor | None, ...]:
        (biases, *matrices), (states, heard, _) = ctx.given[1:3]
        d_states = pad(d_kept, (0, 0, 0, 0, len(states) - len(d_kept), 0))
        d_biases, d_matrices = d_kept.new_zeros(biases.shape), folded(*matrices)
        d_tape = arrays(d_states, d_kept.new_empty(heard.shape[1:]))
        fades = np.array(ctx.fades, np.float32)
        kernels.backward(*ctx.given, fades, d_tape, (d_biases.numpy(), *d_matrices))
        return None, None, None, None, d_states[0], d_biases, *map(unfolded, d_matrices)
