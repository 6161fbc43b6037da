"""Controllers read a sequence and give the features from which actions are chosen.

Each maps tokens (B, T, D), zero on padding, and a mask (B, T) to features (B, T, `width`).
"""

from collections.abc import Callable

from torch import Tensor, nn
from torch.nn.functional import pad

from gridseq.nn.gru import scan
from gridseq.nn.positions import sinusoids
from gridseq.nn.recurrent import TwoWay
from gridseq.nn.transformer import Stack, key_mask


class Window(nn.Module):
    """A convolution, then per-token layers. It acts alike at any length.

    With a span of 1 it is an MLP, and with no layers it is linear.
    """

    def __init__(self, dim: int, width: int, layers: int, span: int) -> None:
        super().__init__()
        self.span = span
        sizes = [dim * span] + [width] * (layers - 1)
        parts = [part for n in sizes for part in (nn.Linear(n, width), nn.ReLU())]
        self.layers = nn.Sequential(*(parts if layers else parts[:1]))

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        padded = pad(tokens, (0, 0, self.span // 2, (self.span - 1) // 2))
        features: Tensor = self.layers(padded.unfold(1, self.span, 1).mT.flatten(2))
        return features


class Forward(nn.Module):
    def __init__(self, cell: type[nn.GRU | nn.LSTM], dim: int, width: int, layers: int) -> None:
        super().__init__()
        self.cell = cell(dim, width, layers, batch_first=True)

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        return scan(self.cell, tokens)


class BothWays(nn.Module):
    def __init__(self, dim: int, width: int, layers: int) -> None:
        super().__init__()
        sizes = [dim] + [width] * (layers - 1)
        self.layers = nn.ModuleList(TwoWay(nn.GRU, n, width // 2) for n in sizes)

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        for layer in self.layers:
            tokens = layer(tokens, real.sum(1))
        return tokens


class Attending(nn.Module):
    def __init__(self, dim: int, width: int, layers: int) -> None:
        super().__init__()
        self.enter = nn.Linear(dim, width)
        self.stack = Stack(layers, width, 4, 2 * width)

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        x = self.enter(tokens)
        x = x + sinusoids(x.shape[1], x.shape[2], x.device).to(x.dtype)
        features: Tensor = self.stack(x, key_mask(real))[0]
        return features


CONTROLLERS: dict[str, Callable[[int, int, int, int], nn.Module]] = {
    "conv": Window,
    "linear": lambda dim, width, layers, span: Window(dim, width, 0, span),
    "mlp": lambda dim, width, layers, span: Window(dim, width, layers, 1),
    "gru": lambda dim, width, layers, span: Forward(nn.GRU, dim, width, layers),
    "lstm": lambda dim, width, layers, span: Forward(nn.LSTM, dim, width, layers),
    "bigru": lambda dim, width, layers, span: BothWays(dim, width, layers),
    "transformer": lambda dim, width, layers, span: Attending(dim, width, layers),
}
