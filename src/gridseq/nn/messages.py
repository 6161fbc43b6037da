"""Message passing with narrow states on nodes and arcs. Each edge is two arcs, one each way.

States are (width, nodes) and (width, arcs): with so few features, that layout is the fast one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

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

    def start(self, symbols: Tensor, roles: Tensor) -> tuple[Tensor, Tensor]:
        """The first states of the nodes and of the arcs."""
        nodes = columns(_normalise(self.node_start.weight.T), symbols)
        return nodes, columns(_normalise(self.arc_start.weight.T), roles)

    def biases(self, symbols: Tensor, roles: Tensor) -> tuple[Tensor, Tensor]:
        return columns(self.node_bias.weight.T, symbols), columns(self.arc_bias.weight.T, roles)

    def update(
        self,
        nodes: Tensor,
        arcs: Tensor,
        heard: tuple[Tensor, Tensor],
        receivers: Tensor,
        biases: tuple[Tensor, ...],
    ) -> tuple[Tensor, Tensor]:
        """One loop for some nodes and the arcs into them, which hear reverses and senders."""
        seen = torch.cat([arcs, *heard, columns(nodes, receivers)])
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
        nodes, arcs = self.start(wiring.symbols, wiring.roles)
        degrees = torch.bincount(wiring.receivers, minlength=nodes.shape[1])
        firsts = degrees.cumsum(0) - degrees
        awake, left = _count(len(degrees), degrees), budgets.clone()
        given_up = torch.zeros_like(left, dtype=torch.bool)
        while len(awake):
            updates, stirred = [], []
            for some in _pieces(awake, degrees):
                local = torch.repeat_interleave(counts := degrees[some])
                into = (firsts[some] - counts.cumsum(0) + counts)[local] + _count(len(local), local)
                senders, old = wiring.senders[into], (columns(nodes, some), columns(arcs, into))
                heard = columns(arcs, wiring.reverses[into]), columns(nodes, senders)
                biases = self.biases(wiring.symbols[some], wiring.roles[into])
                new = self.update(*old, heard, local, biases)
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


def columns(table: Tensor, index: Tensor) -> Tensor:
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
