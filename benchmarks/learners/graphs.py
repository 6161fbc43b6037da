"""Breadth-first search by message passing, with PyTorch Geometric's maximum aggregation.

As in SALSA-CLRS, a node is given its place in the order, and the network is told how many loops a
graph needs. gridseq is told no such thing.
"""

from functools import cache
from unittest.mock import patch

import networkx as nx
import torch
from torch import nn

from benchmarks.learners.base import Peer
from gridseq.core.example import POINTS_TO
from gridseq.tasks.graphs import SOURCE

# PyTorch Geometric 2.8 calls TorchScript on import, for parts not used here. torch has dropped it.
with patch.object(torch.jit, "script", lambda scripted: scripted, create=True):
    from torch_geometric.nn import MaxAggregation
    from torch_geometric.utils import scatter, softmax


def _mlp(inputs, hidden, outputs):
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class MaxLayer(nn.Module):
    """What the library's `MessagePassing` does. That class cannot be built on Python 3.15."""

    def __init__(self, width):
        super().__init__()
        self.send, self.renew = _mlp(2 * width, width, width), _mlp(3 * width, width, width)
        self.aggregate, self.norm = MaxAggregation(), nn.LayerNorm(width)

    def forward(self, states, given, arcs):
        messages = self.send(_both_ends(states, arcs))
        heard = self.aggregate(messages, arcs[1], dim_size=len(states))
        return self.norm(states + self.renew(torch.cat([states, given, heard], 1)))


def _both_ends(states, arcs):
    return torch.cat([states.index_select(0, ends) for ends in arcs], 1)


@cache
def _tensors(nodes, edges):
    """A graph's features (N, 2), its arcs (2, A) with one from each node to itself, its depth."""
    count, source = len(nodes), nodes.index(SOURCE)
    features = torch.tensor([[node == source, node / count] for node in range(count)])
    arcs = [*edges, *((b, a) for a, b in edges), *((node, node) for node in range(count))]
    return features, torch.tensor(arcs).T, nx.eccentricity(nx.Graph(edges), source)


class MaxNetwork(Peer):
    batch = 16

    def __init__(self, examples, width=32):
        super().__init__()
        self.enter, self.layer = nn.Linear(2, width), MaxLayer(width)
        self.score = _mlp(2 * width, width, 1)

    def _chances(self, examples):
        """For graphs of one size: each arc's chance of being its receiver's pointer, whether it is,
        and that receiver.
        """
        graphs = (e.input for e in examples)
        parts = (_tensors(tuple(g["nodes"]), tuple(map(tuple, g["edges"]))) for g in graphs)
        features, arcs, depths = zip(*parts, strict=True)
        count = len(features[0])
        arcs = torch.cat([own + number * count for number, own in enumerate(arcs)], 1)
        states = given = self.enter(torch.cat(features))
        for _ in range(max(depths) + 1):
            states = self.layer(states, given, arcs)
        senders, receivers = arcs
        scores = self.score(_both_ends(states, arcs))[:, 0]
        parents = torch.tensor([e.output[POINTS_TO] for e in examples]).flatten()
        return softmax(scores, receivers), senders % count == parents[receivers], receivers

    def loss(self, examples):
        chances, is_parent, _ = self._chances(examples)
        return -(chances[is_parent] + 1e-9).log().mean()

    def are_right(self, examples):
        chances, is_parent, receivers = self._chances(examples)
        own, rival = (
            scatter(chances * x, receivers, reduce="max") for x in (is_parent, ~is_parent)
        )
        return (own > rival).view(len(examples), -1).all(1)
