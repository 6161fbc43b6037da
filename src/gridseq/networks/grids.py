"""What the networks that lay text out with the Seq2Grid layer have in common."""

from typing import TYPE_CHECKING

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad

from gridseq.core.settings import Settings
from gridseq.networks.base import Network
from gridseq.networks.batch import END, PAD, Batch
from gridseq.nn.controllers import Window
from gridseq.nn.grid import write_grid
from gridseq.nn.placement import PUSH, SKIP, UPDATE
from gridseq.nn.seq2grid import Seq2Grid, entropy
from gridseq.recipes.schema import Depth, Width

if TYPE_CHECKING:
    from gridseq.models.codecs import Codec

PIECE = 2048  # tokens or columns of a long input that are worked on at a time
LONGEST_SOFT = 1024  # soft actions on a grid as wide as the input take quadratic memory


class GridOptions(Settings):
    dim: Width = 24
    rows: Depth = 3
    cols: Width = 25
    controller: str = "conv"
    controller_width: Width = 32
    controller_layers: Depth = 1
    controller_rate: PositiveFloat = 1.0
    controller_muon: bool = False
    """Train the controller as the decoder is trained, and not with Adam at its own rate."""
    span: Depth = 5
    noise: NonNegativeFloat = 0.0
    skips: bool = True
    entropy: NonNegativeFloat = 0.0
    """The weight of the penalty on soft actions, ramped in between progress 0.05 and 0.2."""
    freeze_at: float | None = Field(None, ge=0, le=1)
    """The progress at which the controller stops learning, and its likeliest actions are used."""
    split_at: str | None = None
    """Give the actions instead of learning them: each of these symbols starts a new row."""


def likeliest(actions: Tensor) -> Tensor:
    """The chosen actions (B, T), from either form that `GridNetwork.act` gives."""
    return actions.argmax(-1) if actions.is_floating_point() else actions


def grid_trace(actions: Tensor, rows: int, cols: int) -> dict[str, Tensor]:
    """`Network.trace` for one example's actions (1, T, 3)."""
    numbers = torch.arange(1, actions.shape[1] + 1, device=actions.device)[None, :, None]
    grid = write_grid(actions.argmax(-1), numbers, rows, cols)
    return {"actions": actions[0], "grid": grid[0, ..., 0]}


class GridNetwork(Network):
    """Embeds the input and chooses the actions. Subclasses decode the grid."""

    def __init__(self, options: GridOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        self.grid_options = o = options
        self.embed = nn.Embedding(codec.inputs.size, o.dim, padding_idx=PAD)
        self.layer = Seq2Grid(
            o.dim,
            o.rows,
            o.cols,
            controller=o.controller,
            width=o.controller_width,
            layers=o.controller_layers,
            span=o.span,
            noise=o.noise,
            skips=o.skips,
        )
        # A controller that will be frozen needs embeddings that the decoder does not move.
        self.cues = None if o.freeze_at is None else nn.Embedding(codec.inputs.size, o.dim)
        if self.cues and o.controller == "linear":
            nn.init.zeros_(self.cues.weight)  # a symbol then acts like any other until it matters
        self.breaks = [codec.inputs.ids.get(symbol, END) for symbol in o.split_at or ""]

    def rates(self) -> dict[str, float]:
        o = self.grid_options
        return {"layer.choose" if o.controller_muon else "layer": o.controller_rate, "head": 1.0}

    def act(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, Tensor, Tensor | float]:
        """source (B, T) -> tokens (B, T, dim), actions (B, T, 3) or (B, T), and a penalty."""
        o, tokens, real = self.grid_options, self.embed(source), source != PAD
        if self.breaks:
            skipped = torch.isin(source, source.new_tensor([*self.breaks, END, PAD]))
            written = torch.where(pad(skipped[:, :-1], (1, 0)), PUSH, UPDATE)
            return tokens, torch.where(skipped, SKIP, written), 0.0
        if o.freeze_at is not None and (progress >= o.freeze_at or source.shape[1] > LONGEST_SOFT):
            with torch.no_grad():
                return tokens, self._frozen_choices(source), 0.0
        actions = self._chances(source)
        weight = o.entropy * min(1.0, max(0.0, (progress - 0.05) / 0.15))
        return tokens, actions, weight * (entropy(actions) / real.sum(1)).mean()

    @property
    def acts_in_pieces(self) -> bool:
        """Whether the controller is frozen in prediction, and sees only a token's neighbours."""
        return self.cues is not None and isinstance(self.layer.controller, Window)

    def _frozen_choices(self, source: Tensor) -> Tensor:
        """The likeliest actions (B, T), from overlapping pieces where the controller allows it."""
        size, overlap = PIECE if self.acts_in_pieces else source.shape[1], self.grid_options.span
        choices = []
        for start in range(0, source.shape[1], size):
            before = min(start, overlap)
            chances = self._chances(source[:, start - before : start + size + overlap], frozen=True)
            choices.append(chances[:, before : before + size].argmax(-1))
        return torch.cat(choices, 1)

    def _chances(self, source: Tensor, frozen: bool = False) -> Tensor:
        cues = (self.cues or self.embed)(source)
        actions = self.layer.chances(cues, source != PAD, noisy=not frozen)
        if self.grid_options.skips:
            return actions
        # END may start a row, but must not shift the last one out of line: it skips instead.
        return torch.where((source == END)[..., None], actions.flip(-1), actions)

    def trace(self, batch: Batch) -> dict[str, Tensor]:
        source = batch["source"]
        actions = one_hot(self.act(source)[1], 3).float() if self.breaks else self._chances(source)
        return grid_trace(actions, self.layer.rows, int(self.widths(actions.argmax(-1))[0]))

    def widths(self, choices: Tensor) -> Tensor:
        """The columns (B,) that these actions (B, T) get."""
        return torch.full_like(choices[:, 0], self.layer.cols)
