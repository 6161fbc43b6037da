"""Message passing with narrow states on nodes and arcs. Each edge is two arcs, one each way.

States are (width, nodes) and (width, arcs): with so few features, that layout is the fast one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from gridseq.nn.devices import arrays
lazy from gridseq.nn import blocks_numba, messages_numba

BLOCK = 256  # nodes or arcs at a time, in the kernels
PIECE = 32_768
"""Arcs updated at a time in `settle`, which bounds its working memory."""


@dataclass
class Wiring:
    """Several graphs as one, with N nodes and A arcs."""

    symbols: Tensor
    """(N,): what each node is given."""
    owners: Tensor
    """(N,): the example that each node belongs to."""
    roles: Tensor
    """(A,): what each arc is given."""
    senders: Tensor
    receivers: Tensor
    reverses: Tensor
    """(A,): the arc that runs the other way."""
    links: Tensor
    """(A,): on a grid, which of its receiver's links each arc is. The passing does not see it."""

    def by_receiver(self) -> Wiring:
        """The same graph, with each node's incoming arcs side by side."""
        order = self.receivers.argsort(stable=True)
        places = torch.empty_like(order).scatter_(0, order, _count(len(order), order))
        arcs = self.roles, self.senders, self.receivers, places[self.reverses], self.links
        return Wiring(self.symbols, self.owners, *(x[order] for x in arcs))


class MessagePassing(nn.Module):
    """An arc is updated from itself, its reverse and its two ends. A node is then updated from the
    largest of its arcs' messages, and with `sums`, from the sum of their states too.
    """

    def __init__(self, symbols: int, roles: int, width: int, hidden: int, sums: bool) -> None:
        super().__init__()
        self.width, self.sums = width, sums
        self.node_start, self.arc_start = nn.Embedding(symbols, width), nn.Embedding(roles, width)
        self.node_bias, self.arc_bias = nn.Embedding(symbols, hidden), nn.Embedding(roles, hidden)
        self.arc_in = nn.Linear(4 * width, hidden, bias=False)
        self.arc_out = nn.Linear(hidden, 2 * width, bias=False)
        self.node_in = nn.Linear((2 + sums) * width, hidden, bias=False)
        self.node_out = nn.Linear(hidden, width, bias=False)
        for bias in (self.node_bias, self.arc_bias):
            nn.init.normal_(bias.weight, std=0.3)

    def start(self, wiring: Wiring) -> tuple[Tensor, Tensor]:
        """The first states of the nodes and of the arcs."""
        nodes = _columns(_normalise(self.node_start.weight.T), wiring.symbols)
        return nodes, _columns(_normalise(self.arc_start.weight.T), wiring.roles)

    def forward(
        self,
        wiring: Wiring,
        nodes: Tensor,
        arcs: Tensor,
        loops: int,
        noise: float = 0.0,
        fade: float = 1.0,
    ) -> tuple[Tensor, Tensor]:
        """The states after some loops over all nodes. A loop passes back `fade` of the gradient."""
        states = torch.cat([nodes, arcs], 1)
        biases = torch.cat(self._biases(wiring.symbols, wiring.roles), 1)
        run = self._run_in_kernels if states.is_cpu else self.run_in_torch
        at_once = max(1, loops) if torch.is_grad_enabled() else 1  # the kernels record every loop
        for _ in range(0, loops, at_once):
            shape = at_once, *states.shape
            jitter = (
                states.new_empty(shape).normal_(std=noise) if noise else states.new_zeros(shape)
            )
            states = run(wiring, states, biases, jitter, fade)
        return states[:, : nodes.shape[1]], states[:, nodes.shape[1] :]

    def run_in_torch(
        self, wiring: Wiring, states: Tensor, biases: Tensor, noise: Tensor, fade: float
    ) -> Tensor:
        """A loop for each of `noise` (T, width, N + A), on any device. Nodes come before arcs."""
        sizes = [len(wiring.symbols), len(wiring.roles)]
        node_biases, arc_biases = biases.split(sizes, 1)
        for jitter in noise:
            nodes, arcs = (states.detach().lerp(states, fade) + jitter).split(sizes, 1)
            heard = _columns(arcs, wiring.reverses), _columns(nodes, wiring.senders)
            new = self._update(nodes, arcs, heard, wiring.receivers, (node_biases, arc_biases))
            states = torch.cat(new, 1)
        return states

    def _run_in_kernels(
        self, wiring: Wiring, states: Tensor, biases: Tensor, noise: Tensor, fade: float
    ) -> Tensor:
        nodes, own = len(wiring.symbols), _count(len(wiring.roles), states)
        links = torch.stack(
            [nodes + own, nodes + wiring.reverses, wiring.senders, wiring.receivers]
        )
        layers = self.arc_in, self.arc_out, self.node_in, self.node_out
        return _Loops.apply(links, noise, fade, states, biases, *(x.weight for x in layers))

    def _biases(self, symbols: Tensor, roles: Tensor) -> tuple[Tensor, Tensor]:
        return _columns(self.node_bias.weight.T, symbols), _columns(self.arc_bias.weight.T, roles)

    def _update(
        self,
        nodes: Tensor,
        arcs: Tensor,
        heard: tuple[Tensor, Tensor],
        receivers: Tensor,
        biases: tuple[Tensor, Tensor],
    ) -> tuple[Tensor, Tensor]:
        """One loop for some nodes and the arcs into them, which hear reverses and senders."""
        seen = torch.cat([arcs, *heard, _columns(nodes, receivers)])
        hidden = torch.addmm(biases[1], self.arc_in.weight, seen).relu_()
        change, messages = (self.arc_out.weight @ hidden).float().chunk(2)
        arcs, into = _normalise(arcs + change), receivers.expand(self.width, -1)
        parts = [nodes, _Largest.apply(messages, into, nodes.shape[1])]
        if self.sums:
            parts.append(torch.zeros_like(nodes).scatter_add(1, into, arcs) / 2)
        hidden = torch.addmm(biases[0], self.node_in.weight, torch.cat(parts)).relu_()
        return _normalise(nodes + self.node_out.weight @ hidden), arcs

    @torch.no_grad()
    def settle(
        self, wiring: Wiring, tolerance: float, budgets: Tensor
    ) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Loop until nothing moves. `wiring` is ordered by receiver.

        A node is updated only if it or a neighbour has just moved by more than `tolerance`, so a
        wave costs only its front. An example is given up after `budgets` (B,) updates of nodes.
        After each loop, yields the states, which change in place, and who has been given up (B,).
        """
        nodes, arcs = self.start(wiring)
        degrees = torch.bincount(wiring.receivers, minlength=nodes.shape[1])
        firsts = degrees.cumsum(0) - degrees
        awake, left = _count(len(degrees), degrees), budgets.clone()
        given_up = torch.zeros_like(left, dtype=torch.bool)
        while len(awake):
            updates, stirred = [], []
            for some in _pieces(awake, degrees):
                local = torch.repeat_interleave(counts := degrees[some])
                into = (firsts[some] - counts.cumsum(0) + counts)[local] + _count(len(local), local)
                senders, old = wiring.senders[into], (_columns(nodes, some), _columns(arcs, into))
                heard = _columns(arcs, wiring.reverses[into]), _columns(nodes, senders)
                biases = self._biases(wiring.symbols[some], wiring.roles[into])
                new = self._update(*old, heard, local, biases)
                moves = [(a - b).abs().amax(0) for a, b in zip(new, old, strict=True)]
                moved = moves[0].scatter_reduce(0, local, moves[1], "amax") > tolerance
                stirred += [some[moved], senders[moved[local]]]
                updates += [(nodes, some, new[0]), (arcs, into, new[1])]
            for states, places, values in updates:  # only now, so that all pieces saw one loop
                states.scatter_(1, places.expand_as(values), values)
            left -= torch.bincount(wiring.owners[awake], minlength=len(left))
            awake = _distinct(torch.cat(stirred), len(degrees))
            owners = wiring.owners[awake]
            if (is_spent := left[owners] <= 0).any():
                given_up[owners[is_spent]] = True
                awake = awake[~is_spent]
            yield nodes, arcs, given_up


class _Loops(torch.autograd.Function):
    """`run_in_torch` without the cost of a hundred calls a loop."""

    @staticmethod
    def forward(
        ctx: Any, links: Tensor, noise: Tensor, fade: float, first: Tensor, *weights: Tensor
    ) -> Tensor:
        (loops, width, items), heard_rows = noise.shape, weights[3].shape[1]
        nodes = items - links.shape[1]
        states = torch.cat([noise, torch.zeros_like(noise[:1])])
        states[0] += first
        heard = noise.new_zeros(loops, heard_rows, nodes)
        winners = torch.full((loops, width, nodes), -1, dtype=torch.int32)
        size = max(16, min(BLOCK, blocks_numba.ONE_THREAD // weights[1].numel()))
        indices = links.numpy().astype(np.uint32)  # unsigned, they need no test for being negative
        ctx.given = indices, size, arrays(*weights), arrays(states, heard, winners)
        ctx.fade = fade
        messages_numba.forward(*ctx.given)
        return states[-1].clone()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_last: Tensor) -> tuple[Tensor | None, ...]:
        gradients = tuple(map(np.zeros_like, ctx.given[2]))
        d_first = messages_numba.backward(*ctx.given, ctx.fade, *arrays(d_last), gradients)
        return None, None, None, *map(torch.from_numpy, (d_first, *gradients))


class _Largest(torch.autograd.Function):
    """Each node's largest message, or 0 without any. torch's own gradient takes more passes."""

    @staticmethod
    def forward(ctx: Any, messages: Tensor, into: Tensor, count: int) -> Tensor:
        largest = messages.new_zeros(len(messages), count)
        largest.scatter_reduce_(1, into, messages, "amax", include_self=False)
        ctx.save_for_backward(messages, into, largest)
        return largest

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        messages, into, largest = ctx.saved_tensors
        won = (messages - largest.gather(1, into)).sign_().add_(1)
        ties = torch.zeros_like(largest).scatter_add_(1, into, won)
        return (gradient / ties).gather(1, into) * won, None, None


def _normalise(states: Tensor) -> Tensor:
    return states * ((states * states).sum(0) / len(states) + 1e-5).rsqrt()


def _columns(table: Tensor, index: Tensor) -> Tensor:
    return table.gather(1, index.expand(len(table), -1))


def _count(count: int, like: Tensor) -> Tensor:
    return torch.arange(count, device=like.device)


def _pieces(nodes: Tensor, degrees: Tensor) -> tuple[Tensor, ...]:
    """The nodes in runs with about PIECE arcs."""
    ends = degrees[nodes].cumsum(0)
    if ends[-1] <= PIECE:
        return (nodes,)
    return nodes.split((ends // PIECE).unique_consecutive(return_counts=True)[1].tolist())


def _distinct(nodes: Tensor, count: int) -> Tensor:
    """Sorting is quicker for a few of the `count` nodes, and marking for many."""
    if 50 * len(nodes) < count:
        return nodes.unique()
    return torch.bincount(nodes, minlength=count).nonzero()[:, 0]
