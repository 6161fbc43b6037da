"""Grid networks that give one output token for each column: s2g-scan, s2g-cnn and s2g-acnn."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from gridseq.errors import GridseqError
from gridseq.models.codecs import END, Batch
from gridseq.models.codecs.text import TextCodec
from gridseq.models.networks.answers import columns_loss, lay_out, read_columns, read_widening
from gridseq.models.networks.grids import GridNetwork, GridOptions
from gridseq.nn.convolutions import Bottleneck
from gridseq.nn.gated_scan import GatedScan
from gridseq.nn.grid import write_grid
from gridseq.nn.placement import landing_cells
from gridseq.nn.routing import RowRouter
from gridseq.recipes.schema import Depth, Width


def _likeliest(actions: Tensor) -> Tensor:
    return actions.argmax(-1) if actions.is_floating_point() else actions


class ScanOptions(GridOptions):
    width: Width = 64
    memory: Width = 32
    layers: Depth = 4
    routes: Depth | Literal[0] = 0
    """Scan this many rows, picked by what they say, where a row's role varies between inputs."""
    backwards: bool = True
    """Column 0 holds the answer's last token, as it holds the last token of each row."""


class ScanNetwork(GridNetwork):
    """Gated scans run down and up the grid's columns in turn. Each column gives one token."""

    Options = ScanOptions
    codecs = ("text",)
    MARGIN = 3

    def __init__(self, options: ScanOptions, codec: TextCodec) -> None:
        super().__init__(options, codec)
        self.options, self.codec, o = options, codec, options
        self.join = nn.Linear((o.routes or o.rows) * o.dim, o.width)
        self.router = RowRouter(o.dim, o.rows, o.routes, o.width) if o.routes else None
        self.scans = nn.ModuleList(
            GatedScan(o.width, o.memory, down=left % 2 == 0) for left in range(o.layers, 0, -1)
        )
        self.head = nn.Sequential(nn.LayerNorm(o.width), nn.Linear(o.width, codec.outputs.size))

    def widths(self, choices: Tensor) -> Tensor:
        row, col = landing_cells(choices)
        return (col * ((row >= 0) & (row < self.layer.rows))).amax(1) + 1 + self.MARGIN

    def _logits(self, actions: Tensor, tokens: Tensor, cols: int, widths: Tensor | None) -> Tensor:
        grid = write_grid(actions, tokens, self.layer.rows, cols)
        real = None if widths is None else torch.arange(cols, device=grid.device) < widths[:, None]
        grid, gist = self.router(grid) if self.router else (grid, 0.0)
        x = self.join(grid.transpose(1, 2).flatten(2)) + gist
        for scan in self.scans:
            x = scan(x, real)
        return self.head(x)

    def loss(self, batch: Batch, progress: float) -> Tensor:
        tokens, actions, penalty = self.act(batch["source"], progress)
        # One width for the batch, a little at random, so that it says nothing about an answer.
        needed = int(self.widths(_likeliest(actions)).max()) - self.MARGIN
        cols = max(needed, batch["target"].shape[1] - 1) + 1 + int(torch.randint(self.MARGIN, ()))
        laid = lay_out(batch["target"], self.options.backwards)
        return columns_loss(self._logits(actions, tokens, cols, None), laid, self.codec) + penalty

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, Tensor]:
        tokens, actions, _ = self.act(batch["source"])
        choices = _likeliest(actions)
        return read_widening(
            lambda widths: self._logits(choices, tokens, int(widths.max()), widths),
            self.widths(choices),
            self.codec.answer_limits(batch["source"]),
            self.options.backwards,
        )


class ConvOptions(GridOptions):
    width: Width = 128
    blocks: Depth = 3
    attention: bool = False


class ConvNetwork(GridNetwork):
    """The paper's decoder. The top row holds END, then the answer backwards, then blanks."""

    Options = ConvOptions
    codecs = ("text",)

    def __init__(self, options: ConvOptions, codec: TextCodec) -> None:
        super().__init__(options, codec)
        self.codec, o = codec, options
        if codec.longest_output + 2 > o.cols:
            raise GridseqError(
                f"answers of {codec.longest_output} tokens do not fit {o.cols} columns: "
                f"add --set cols={codec.longest_output + 2}, or use the s2g-scan recipe"
            )
        channels = [o.dim] + [4 * o.width] * (o.blocks - 1)
        self.blocks = nn.Sequential(*(Bottleneck(n, o.width, o.attention) for n in channels))
        self.head = nn.Linear(4 * o.width, codec.outputs.size)

    def _logits(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, Tensor | float]:
        tokens, actions, penalty = self.act(source, progress)
        grid = write_grid(actions, tokens, self.layer.rows, self.layer.cols)
        return self.head(self.blocks(grid)[:, 0]), penalty

    def loss(self, batch: Batch, progress: float) -> Tensor:
        logits, penalty = self._logits(batch["source"], progress)
        laid = pad(lay_out(batch["target"], True), (1, 0), value=END)
        return columns_loss(logits, laid, self.codec) + penalty

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, Tensor]:
        logits = self._logits(batch["source"])[0][:, 1:]
        return read_columns(logits, self.widths(batch["source"]) - 1, True)[:2]
