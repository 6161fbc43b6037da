"""Networks that answer a story with one label: an encoder, then a linear head."""

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from gridseq.errors import GridseqError
from gridseq.models.codecs import FIRST_SYMBOL, PAD, Batch, Codec
from gridseq.models.networks.base import Network, answer_loss, choose, only_symbols
from gridseq.models.networks.grids import GridNetwork, GridOptions
from gridseq.models.networks.recurrent import RecurrentOptions
from gridseq.nn.convolutions import TextCNN
from gridseq.nn.grid import write_grid
from gridseq.nn.positions import sinusoids
from gridseq.nn.sentences import SentenceLoop
from gridseq.nn.transformer import Stack, UniversalStack, key_mask
from gridseq.recipes import Settings
from gridseq.recipes.schema import Depth, Width


class LabelOptions(Settings):
    smoothing: float = Field(0.1, ge=0, lt=1)
    dropout: float = Field(0.0, ge=0, lt=1)


class Labeller(Network):
    """Subclasses call `add_head` and write `features`."""

    codecs = ("story",)

    def add_head(self, options: LabelOptions, codec: Codec, width: int) -> None:
        self.smoothing = options.smoothing
        self.head = nn.Sequential(nn.Dropout(options.dropout), nn.Linear(width, codec.outputs.size))

    def features(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, Tensor | float]:
        """Features (B, K, width) for K attempts at the label, the last being final; a penalty."""
        raise NotImplementedError

    def rates(self) -> dict[str, float]:
        return {"head": 1.0}

    def loss(self, batch: Batch, progress: float) -> Tensor:
        features, penalty = self.features(batch["source"], progress)
        target = batch["target"].expand(-1, features.shape[1])
        return answer_loss(self.head(features), target, self.smoothing).mean() + penalty

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, Tensor]:
        logits = self.head(self.features(batch["source"])[0][:, -1:])
        ids, scores = choose(only_symbols(logits, FIRST_SYMBOL))
        return ids, scores[:, 0]


class RecurrentLabelOptions(RecurrentOptions, LabelOptions):
    pass


class RecurrentLabeller(Labeller):
    Options = RecurrentLabelOptions

    def __init__(self, options: RecurrentLabelOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        self.embed = nn.Embedding(codec.inputs.size, options.width)
        self.core = options.core()
        self.query = nn.Linear(options.width, options.width) if options.attention else None
        self.add_head(options, codec, options.width)

    def features(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, float]:
        real = source != PAD
        x = self.core(self.embed(source))[0]
        last = x[torch.arange(len(x), device=x.device), real.sum(1) - 1][:, None]
        if self.query:
            last = last + scaled_dot_product_attention(self.query(last), x, x, real[:, None])
        return last, 0.0


class AttentionOptions(LabelOptions):
    width: Width = 128
    heads: Depth = 4
    hidden: Width = 512
    layers: Depth = 2
    universal: bool = False
    ponder: float = Field(0.001, ge=0)


class TransformerLabeller(Labeller):
    Options = AttentionOptions

    def __init__(self, options: AttentionOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        self.ponder, o = options.ponder, options
        self.embed = nn.Embedding(codec.inputs.size, o.width)
        self.stack = (UniversalStack if o.universal else Stack)(
            o.layers, o.width, o.heads, o.hidden
        )
        self.add_head(o, codec, o.width)

    def features(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, Tensor | float]:
        x, real = self.embed(source), source != PAD
        x, cost = self.stack(x + sinusoids(x.shape[1], x.shape[2], x.device), key_mask(real))
        penalty = 0.0 if cost is None else self.ponder * ((cost * real).sum(1) / real.sum(1)).mean()
        return x[:, :1], penalty


class FilterOptions(LabelOptions):
    dim: Width = 128
    filters: Width = 128


class TextCNNLabeller(Labeller):
    Options = FilterOptions

    def __init__(self, options: FilterOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        self.embed = nn.Embedding(codec.inputs.size, options.dim, padding_idx=PAD)
        self.filters = TextCNN(options.dim, options.filters, [(1, 2), (1, 3), (1, 4)])
        self.add_head(options, codec, 3 * options.filters)

    def features(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, float]:
        return self.filters(self.embed(source)[:, None], source != PAD)[:, None], 0.0


class GridFilterOptions(GridOptions, FilterOptions):
    rows: int = Field(4, ge=4, le=128)
    cols: int = Field(8, ge=4, le=8192)


class GridLabeller(GridNetwork, Labeller):
    """S2G-TextCNN."""

    Options = GridFilterOptions

    def __init__(self, options: GridFilterOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        self.filters = TextCNN(options.dim, options.filters, [(2, 2), (3, 3), (4, 4)])
        self.add_head(options, codec, 3 * options.filters)

    def features(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, Tensor | float]:
        tokens, actions, penalty = self.act(source, progress)
        grid = write_grid(actions, tokens, self.layer.rows, self.layer.cols)
        return self.filters(grid)[:, None], penalty


class SentenceOptions(LabelOptions):
    width: Width = 96
    heads: Depth = 4
    hidden: Width = 192
    loops: Depth = 5
    supervised: Depth = 2
    """The last loops, whose answers are each trained."""


class SentenceLabeller(Labeller):
    """`looped` for stories: the question's token is read after the last loop."""

    Options = SentenceOptions

    def __init__(self, options: SentenceOptions, codec: Codec) -> None:
        super().__init__(options, codec)
        if not getattr(codec, "by_sentence", False):
            raise GridseqError("the sentence-loop network needs codec.by_sentence = true")
        self.options = o = options
        self.block = SentenceLoop(codec.inputs.size, o.width, o.heads, o.hidden)
        self.add_head(o, codec, o.width)

    def rates(self) -> dict[str, float]:
        return {"head": 1.0, "block.gates": 1.0, "block.time": 5.0, "block.slope": 5.0}

    def _loops(self, source: Tensor) -> Tensor:
        tokens, bias = self.block.prepare(source)
        state, questions = torch.zeros_like(tokens), []
        for _ in range(self.options.loops):
            state = self.block(state, tokens, bias)
            questions.append(state[:, 0])
        return torch.stack(questions, 1)

    def features(self, source: Tensor, progress: float = 1.0) -> tuple[Tensor, float]:
        return self._loops(source)[:, -self.options.supervised :], 0.0

    def trace(self, batch: Batch) -> dict[str, Tensor]:
        logits = only_symbols(self.head(self._loops(batch["source"])), FIRST_SYMBOL)
        return {"loops": logits[0].argmax(-1, keepdim=True)}
