"""`messages` for grids and graphs: a local rule, run until nothing moves."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from math import ceil, sqrt
from typing import TYPE_CHECKING, Any, ClassVar, Literal, cast

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat
from torch import Tensor

from gridseq.core.errors import GridseqError
from gridseq.core.settings import Settings
from gridseq.networks.base import Network
from gridseq.networks.batch import FIRST_SYMBOL, PAD, Batch
from gridseq.networks.node_answers import Labels, Pointers
from gridseq.networks.wiring import EDGE_ROLES, wire_graphs, wire_grids
from gridseq.nn.messages import MessagePassing, Wiring
from gridseq.recipes.schema import Depth, Width
lazy from gridseq.nn import message_loops

if TYPE_CHECKING:
    from gridseq.models.codecs.cells import CellsCodec
    from gridseq.models.codecs.graph import GraphCodec

MOST_TRAINING_LOOPS = 96
REMEMBERED = 2_000_000  # the most updates of nodes and arcs that a gradient goes back through
QUIET_LOOPS = 3  # the last of these should move nothing
CLARITY = 5.0  # training sets its doubt for noisy states, and an answer comes from clean ones
MOST_TRACED = 2000


class MessageOptions(Settings):
    width: Width = 4
    hidden: Width = 24
    links: Literal[4, 8] = 4
    directions: bool = False
    """Whether a cell can tell its links apart."""
    sums: bool = False
    noise: NonNegativeFloat = 0.2
    loops: Depth = 4
    reach: NonNegativeFloat = 2.0
    """Training runs at least `loops` loops, and `reach` more for each unit of sqrt(nodes)."""
    settles: bool = True
    """Without this, there are always just `loops` loops, which is enough for a local rule."""
    stillness: NonNegativeFloat = 0.1
    """The price of a state that still moves at the end."""
    fade: float = Field(default=0.8, gt=0, le=1)
    """The share of the gradient that a loop passes back. All of it would often explode."""
    tolerance: PositiveFloat = 0.01


class MessageNetwork(Network):
    """The loss is taken after a random number of noisy loops, so an answer has to be held."""

    Options = MessageOptions
    codecs: ClassVar[tuple[str, ...]] = ("cells", "graph")
    head: Any

    def __init__(self, options: MessageOptions, codec: CellsCodec | GraphCodec) -> None:
        super().__init__(options, codec)
        self.options, o = options, options
        roles, points = int(o.links) if o.directions else 1, False
        if codec.name == "graph":
            codec = cast("GraphCodec", codec)
            roles, points = EDGE_ROLES * codec.edges.size, codec.points
        elif cast("CellsCodec", codec).per_row:
            raise GridseqError(
                "message passing on a grid needs a label for each cell. For adjacency matrices, "
                "pass --kind attributed-graph"
            )
        self.passing = MessagePassing(codec.inputs.size, roles, o.width, o.hidden, o.sums)
        self.head = Pointers(o.width) if points else Labels(o.width, len(codec.outputs.symbols))

    def _wire(self, batch: Batch) -> Wiring:
        if "edges" in batch:
            return wire_graphs(batch)
        return wire_grids(batch["source"], self.options.links, self.options.directions)

    def _loops(self, nodes: float) -> int:
        return self.options.loops + ceil(self.options.reach * sqrt(nodes))

    def _training_loops(self, nodes: int) -> int:
        if not self.options.settles:
            return self.options.loops
        least = min(MOST_TRAINING_LOOPS, self._loops(nodes))
        most = least + least // 2
        return int(torch.randint(least, most + 1, ())) if self.training else most

    def _target(self, batch: Batch, loops: int) -> Tensor:
        """What the answer should be after so many loops."""
        return batch["target"]

    def loss(self, batch: Batch, progress: float) -> Tensor:
        o, wiring, real = self.options, self._wire(batch), batch["source"] != PAD
        loops = self._training_loops(int(real.flatten(1).sum(1).max()))
        remembered = max(o.loops, REMEMBERED // (len(wiring.symbols) + len(wiring.roles)))
        noise, looper = o.noise * self.training, message_loops.Loops(self.passing, wiring)
        states, quiet = looper.start, QUIET_LOOPS * (self.training and o.settles)
        if loops > remembered:
            with torch.no_grad():
                states = looper.run(states, loops - remembered, noise)[0]
        ends = looper.run(states, min(loops, remembered), noise, o.fade, quiet).unbind()
        target = self._target(batch, loops)[real]
        known = target != PAD
        scores = self.head(wiring, *looper.split(ends[0]), (target - FIRST_SYMBOL) * known)
        loss = -scores[known].mean()
        if not quiet:
            return loss
        moves = ((ends[-1] - ends[-2]).square().sum(0, keepdim=True) + o.tolerance**2).sqrt()
        return loss + o.stillness * progress * torch.cat(looper.split(moves), 1).mean()

    def _settle(self, wiring: Wiring, quick: bool) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        sizes = torch.bincount(wiring.owners)
        sweeps = torch.tensor([self._loops(size) for size in sizes.tolist()], device=sizes.device)
        budgets = sizes * (sweeps + 24) * (1 if quick else 4)
        if self.options.settles:
            return self.passing.settle(wiring, self.options.tolerance, budgets)
        return islice(self.passing.settle(wiring, 0.0, budgets), self.options.loops)

    def _settled(self, batch: Batch, quick: bool) -> tuple[Wiring, Tensor, Tensor, Tensor]:
        """The wiring, and the last that `_settle` yields."""
        wiring = self._wire(batch).by_receiver()
        return wiring, *deque(self._settle(wiring, quick), maxlen=1)[0]

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, ...]:
        wiring, nodes, arcs, given_up = self._settled(batch, quick)
        best = self.head.best(wiring, nodes, arcs)
        scores = self.head(wiring, CLARITY * nodes, CLARITY * arcs, best)
        totals = scores.new_zeros(len(given_up)).index_add(0, wiring.owners, scores)
        return _lay_out(best, batch["source"]), totals, ~given_up

    def trace(self, batch: Batch) -> dict[str, Tensor]:
        wiring = self._wire(batch).by_receiver()
        loops = islice(self._settle(wiring, quick=False), MOST_TRACED)
        answers = [self.head.best(wiring, nodes, arcs) for nodes, arcs, _ in loops]
        return {"loops": torch.cat([_lay_out(best, batch["source"]) for best in answers])}


def _lay_out(answers: Tensor, source: Tensor) -> Tensor:
    """An answer for each node (N,) -> ids in the shape of the source."""
    return torch.zeros_like(source).masked_scatter(source != PAD, answers + FIRST_SYMBOL)
