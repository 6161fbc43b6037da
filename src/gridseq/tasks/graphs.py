"""Graph algorithms on the three kinds of graph of SALSA-CLRS. "s" marks the source."""

from collections.abc import Callable, Mapping
from functools import partial
from math import log
from random import Random

import networkx as nx
import numpy as np
lazy from scipy.spatial import Delaunay

from gridseq.core.example import POINTS_TO, Example, Value
from gridseq.core.graphs import NO_SYMBOL, Graph
from gridseq.tasks.base import Draw, Task

SOURCE = "s"
Edges = list[list[int]]


def _erdos_renyi(rng: Random, n: int) -> nx.Graph:
    return nx.fast_gnp_random_graph(n, rng.uniform(1, 2) * log(n) / n, seed=rng)


def _watts_strogatz(rng: Random, n: int) -> nx.Graph:
    return nx.watts_strogatz_graph(n, min(n, rng.choice((4, 6, 8))), rng.uniform(0.05, 0.2), rng)


def _delaunay(rng: Random, n: int) -> nx.Graph:
    triangles = Delaunay([[rng.random(), rng.random()] for _ in range(n)]).simplices
    return nx.Graph(np.stack([triangles, np.roll(triangles, 1, 1)], 2).reshape(-1, 2).tolist())


class GraphTask(Task):
    """Graphs are connected Erdős-Rényi ones, and "ws:N" and "delaunay:N" are the other kinds."""

    kind = "attributed-graph"
    unit = "nodes"
    sizes = range(4, 17)
    limits = range(4, 100_001)
    report = ("160", "1600", "ws:1600", "delaunay:1600")

    def draw(self, rng: Random, size: int) -> Example:
        return self._draw(_erdos_renyi, rng, size)

    def cases(self) -> Mapping[str, Draw]:
        kinds = {"ws": _watts_strogatz, "delaunay": _delaunay}
        return {name: partial(self._draw, make) for name, make in kinds.items()}

    def _draw(self, make: Callable[[Random, int], nx.Graph], rng: Random, size: int) -> Example:
        shape = make(rng, size)
        while len(shape) < size or not nx.is_connected(shape):
            shape = make(rng, size)
        nodes = [NO_SYMBOL] * size
        nodes[rng.randrange(size)] = SOURCE
        graph = self.build(rng, nodes, sorted(map(sorted, shape.edges)))
        return Example(graph, self.solve(graph, _distances(graph)), size)

    def label(self, value: Value) -> Value:
        return self.solve(value, _distances(value)) if SOURCE in value["nodes"] else None

    def build(self, rng: Random, nodes: list[str], edges: Edges) -> Graph:
        return Graph(nodes, edges)

    def solve(self, graph: Graph, distances: dict[int, int]) -> Value:
        """The answer, from the distance of each node that the source reaches."""
        raise NotImplementedError


class BreadthFirst(GraphTask):
    """A node points to its lowest-numbered neighbour in the layer before; the source, to itself."""

    name = "bfs"

    def solve(self, graph: Graph, distances: dict[int, int]) -> Value:
        parents: dict[int, int] = {}
        for a, b, length in _arcs(graph):
            if a in distances and distances[a] + length == distances[b]:
                parents[b] = min(a, parents.get(b, a))
        return {POINTS_TO: [parents.get(node, node) for node in range(len(graph["nodes"]))]}


class ShortestPaths(BreadthFirst):
    """Edges have lengths 1-5. A node points to its lowest-numbered neighbour on a shortest path."""

    name = "shortest-paths"

    def build(self, rng: Random, nodes: list[str], edges: Edges) -> Graph:
        return Graph(nodes, [[a, b, rng.randint(1, 5)] for a, b in edges])


class TwoColouring(GraphTask):
    """The parity of a node's distance from the source: a proper colouring, if the graph has one."""

    name = "two-colouring"

    def solve(self, graph: Graph, distances: dict[int, int]) -> Value:
        return [distances.get(node, 0) % 2 for node in range(len(graph["nodes"]))]


class Reachability(GraphTask):
    """1 where a directed path leads from the source.

    Each direction of an edge is kept by chance, so that one to three leave a node on average.
    """

    name = "reachability"

    def build(self, rng: Random, nodes: list[str], edges: Edges) -> Graph:
        chance = min(0.75, rng.uniform(1, 3) * len(nodes) / (2 * len(edges)))
        kept = [arc for a, b in edges for arc in ([a, b], [b, a]) if rng.random() < chance]
        return Graph(nodes, kept, directed=True)

    def solve(self, graph: Graph, distances: dict[int, int]) -> Value:
        return [int(node in distances) for node in range(len(graph["nodes"]))]


def _arcs(graph: Graph) -> list[tuple[int, int, int]]:
    """(from, to, length). An edge without a number has length 1."""
    arcs = [(a, b, n[0] if n and isinstance(n[0], int) else 1) for a, b, *n in graph["edges"]]
    return arcs if graph["directed"] else arcs + [(b, a, length) for a, b, length in arcs]


def _distances(graph: Graph) -> dict[int, int]:
    sources = [node for node, symbol in enumerate(graph["nodes"]) if symbol == SOURCE]
    arcs = nx.DiGraph()
    arcs.add_nodes_from(sources)
    arcs.add_weighted_edges_from(sorted(_arcs(graph), reverse=True))  # the shortest twin stays
    return nx.multi_source_dijkstra_path_length(arcs, sources)


BFS, SHORTEST_PATHS = BreadthFirst(), ShortestPaths()
TWO_COLOURING, REACHABILITY = TwoColouring(), Reachability()
