"""Maximum independent set, with the label of Peng, Wang and Wu."""

from collections.abc import Mapping
from functools import partial
from random import Random

import numpy as np

from gridseq.core.example import Example, Value
from gridseq.tasks.base import Draw, Task
lazy from gridseq.tasks import graph_families
lazy from gridseq.tasks.independent_search import draw_graph, label_graphs

EDGE_CHANCE = 0.4
MOST_NODES = 62  # a set of nodes is one machine word


class IndependentSet(Task):
    """The path [[0,1,0],[1,0,1],[0,1,0]] has the label [0,1,0]: 0 marks a member.

    Of several maximum sets, the label is the lexicographically first. Training draws sparse, dense
    and structured graphs. The plain test set is the paper's: G(n, 0.4) without isolated nodes.
    """

    name = "independent-set"
    recipe = "looped"
    kind = "graph"
    unit = "nodes"
    sizes = range(2, 23)
    limits = range(2, MOST_NODES + 1)
    report = ("12", "16", "25", "mixed:25")

    def draw(self, rng: Random, size: int) -> Example:
        graph, label = draw_graph(rng.getrandbits(32), size, EDGE_CHANCE)
        return Example(graph.tolist(), label.tolist(), size)

    def draw_training(self, rng: Random, sizes: range) -> Example:
        # Graphs that people write are often numbered along their structure.
        return self._draw_from("mixed", rng, _mostly_large(rng, sizes), in_order=0.25)

    def cases(self) -> Mapping[str, Draw]:
        families = ("tree", "cycle", "grid", "regular", "mixed")
        chances = {
            f"p{tenths / 10}": partial(self._draw_random, tenths / 10) for tenths in range(1, 10)
        }
        return chances | {name: partial(self._draw_from, name) for name in families}

    def _draw_random(self, chance: float, rng: Random, size: int) -> Example:
        upper = np.triu(np.random.default_rng(rng.getrandbits(64)).random((size, size)) < chance, 1)
        return self._labelled(upper | upper.T)

    def _draw_from(self, family: str, rng: Random, size: int, in_order: float = 0.0) -> Example:
        """`in_order` is the chance that the nodes keep their numbers."""

        graph = getattr(graph_families, family)(rng, size)
        numbers = range(size) if rng.random() < in_order else rng.sample(range(size), size)
        matrix = np.zeros((size, size), bool)
        for u, v in graph.edges:
            matrix[numbers[u], numbers[v]] = matrix[numbers[v], numbers[u]] = True
        return self._labelled(matrix)

    def _labelled(self, adjacent: np.ndarray) -> Example:
        graph = adjacent.astype(int).tolist()
        return Example(graph, self.label(graph), len(graph))

    def label(self, value: Value) -> Value:
        if len(value) > MOST_NODES:
            return None
        return label_graphs(np.array([value], np.uint8))[0].tolist()

    def is_valid(self, value: Value, answer: Value) -> bool:
        members = np.array(answer) == 0
        return not np.array(value)[members][:, members].any()

    def objection(self, value: Value, answer: Value) -> str:
        members = np.array(answer) == 0
        covered = members | np.array(value)[members].any(0)
        return "" if covered.all() else "the set is not maximal: another node could join it"

    def marks(self, example: Example, answer: Value) -> dict[str, bool]:
        valid = self.is_valid(example.input, answer)
        return {"maximum": valid and answer.count(0) == example.output.count(0)}

    def describe(self, names: list[object], answer: Value) -> dict[str, object]:
        return {"members": [name for name, label in zip(names, answer, strict=True) if label == 0]}


class PaperIndependentSet(IndependentSet):
    """The same, trained on the paper's graphs alone."""

    name = "paper-independent-set"
    sizes = range(8, 17)
    report = ("12", "14", "20", "25")

    def draw_training(self, rng: Random, sizes: range) -> Example:
        return self.draw(rng, _mostly_large(rng, sizes))


def _mostly_large(rng: Random, sizes: range) -> int:
    return sizes[-1 - int(len(sizes) * rng.random() ** 3)]


TASK, PAPER_TASK = IndependentSet(), PaperIndependentSet()
