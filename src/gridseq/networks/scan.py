"""s2g-scan: a learned grid, and one output token for each of its columns."""

from typing import TYPE_CHECKING, Literal, cast

import torch
from torch import Tensor, nn

from gridseq.core.limits import TEXT_LENGTH
from gridseq.networks.answers import columns_loss, lay_out, read_widening
from gridseq.networks.batch import Batch
from gridseq.networks.grids import PIECE, GridNetwork, GridOptions, likeliest
from gridseq.nn.gated_scan import GatedScan
from gridseq.nn.grid import write_grid
from gridseq.nn.placement import landing_cells
from gridseq.nn.routing import RowRouter
from gridseq.recipes.schema import Depth, Width

if TYPE_CHECKING:
    from gridseq.models.codecs.text import TextCodec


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
    batches_at_once = 4  # it is so narrow that calls to torch would be much of the time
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
        if self.acts_in_pieces and not self.router:
            self.longest = TEXT_LENGTH

    def widths(self, choices: Tensor) -> Tensor:
        row, col = landing_cells(choices)
        return (col * ((row >= 0) & (row < self.layer.rows))).amax(1) + 1 + self.MARGIN

    def _columns(self, grid: Tensor) -> Tensor:
        """grid (B, rows, cols, dim) -> (B, cols, width)."""
        grid, gist = self.router(grid) if self.router else (grid, 0.0)
        return self.join(grid.transpose(1, 2).flatten(2)) + gist

    def _logits_in_pieces(self, source: Tensor, choices: Tensor, widths: Tensor) -> Tensor:
        """For prediction, which then needs little more memory than the columns take."""
        cols = int(widths.max())
        ids = write_grid(choices, source[..., None].int(), self.layer.rows, cols)[..., 0]
        real = torch.arange(cols, device=ids.device) < widths[:, None]
        size = cols if self.router else PIECE  # a router weighs whole rows
        columns = [self._columns(self.embed(part)) for part in ids.split(size, 2)]
        for scan in cast("list[GatedScan]", self.scans):
            scan.update_pieces(list(zip(columns, real.split(size, 1), strict=True)))
        for number, x in enumerate(columns):  # each piece makes room for the next one's logits
            columns[number] = self.head(x)
        return torch.cat(columns, 1)

    def loss(self, batch: Batch, progress: float) -> Tensor:
        tokens, actions, penalty = self.act(batch["source"], progress)
        # One width for the batch, a little at random, so that it says nothing about an answer.
        needed = int(self.widths(likeliest(actions)).max()) - self.MARGIN
        cols = max(needed, batch["target"].shape[1] - 1) + 1 + int(torch.randint(self.MARGIN, ()))
        laid = lay_out(batch["target"], self.options.backwards)
        x = self._columns(write_grid(actions, tokens, self.layer.rows, cols))
        for scan in self.scans:
            x = scan(x)
        return columns_loss(self.head(x), laid, self.codec) + penalty

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, Tensor]:
        choices = likeliest(self.act(batch["source"])[1])
        return read_widening(
            lambda widths: self._logits_in_pieces(batch["source"], choices, widths),
            widths=self.widths(choices),
            limits=self.codec.answer_limits(batch["source"]),
            backwards=self.options.backwards,
        )
