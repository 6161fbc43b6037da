"""An automaton with stacks and queues that reads the whole input, then writes the answer."""

from collections import deque
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn
from torch.nn.functional import linear, pad
from torch.nn.utils.rnn import pad_sequence

from gridseq.core.errors import GridseqError
from gridseq.core.settings import Settings
from gridseq.networks.base import Network, answer_head, answer_loss
from gridseq.networks.batch import END, PAD, Batch
from gridseq.networks.steps import Steps, number_states
from gridseq.nn.automaton import POP, PUSH, STAY, Automaton, Layout, run_in_torch
from gridseq.nn.devices import arrays
from gridseq.recipes.schema import Width
lazy from gridseq.nn.automaton_numba import transduce

if TYPE_CHECKING:
    from gridseq.models.codecs.text import TextCodec

MOST_SYMBOLS = 128  # of the inputs, and of the outputs: each has a matrix to be learned
LONGEST_TRAINED = 2000  # an input and its answer together
ENTRIES_SHOWN = 6
FIRM = 0.001  # the mean square of old noise in a view that is free of charge
LEANING, SURE = 1.0, 15.0  # the logits with which an action starts out ahead

Memories = Annotated[int, Field(ge=0, le=32)]


class AutomatonOptions(Settings):
    """See `Layout` and `Automaton`."""

    state: Width = 32
    hidden: Width = 128
    stacks: Memories = 0
    queues: Memories = 0
    value: Width = 16
    depth: Width = 64
    steered: bool = False
    noise: NonNegativeFloat = 0.25
    action_noise: NonNegativeFloat = 1.0
    single_entry: bool = False
    firmness: NonNegativeFloat = 0.0
    """Once its schedule is over, the price of noise that lives on in later states."""


def _as_read(ids: Tensor) -> Tensor:
    """The automaton's symbols take turns, so that either vocabulary can grow."""
    return 2 * ids


def _as_written(ids: Tensor) -> Tensor:
    return 2 * ids + 1


class AutomatonNetwork(Network):
    """A linear head reads each token of the answer off the view. The automaton then hears it."""

    Options = AutomatonOptions
    codecs = ("text", "nested-text")

    def __init__(self, options: AutomatonOptions, codec: TextCodec) -> None:
        super().__init__(options, codec)
        self.options, self.codec, o = options, codec, options
        if max(len(codec.inputs.symbols), len(codec.outputs.symbols)) > MOST_SYMBOLS:
            raise GridseqError(f"an automaton reads and writes up to {MOST_SYMBOLS} symbols")
        if (codec.longest_input or 0) + codec.longest_output > LONGEST_TRAINED:
            raise GridseqError(f"an automaton trains on pairs of up to {LONGEST_TRAINED:,} tokens")
        if not (o.steered or codec.few_answers):  # the answer must then be held in its state
            raise GridseqError("this automaton needs answers from a small set: try many-stacks")
        layout = Layout(o.state, o.stacks, o.queues, o.value, o.depth)
        symbols = 2 * max(codec.inputs.size, codec.outputs.size)
        self.automaton = Automaton(
            symbols, layout, o.hidden, o.steered, o.noise, o.action_noise, o.single_entry
        )
        self.head = nn.Linear(layout.view, codec.outputs.size)
        self._lean(symbols, getattr(codec, "pairs", []) if o.stacks else [])

    def _lean(self, symbols: int, pairs: list[tuple[Any, Any]]) -> None:
        """Memories start out inclined to fill while reading, and to empty while writing.

        Where symbols nest, the first stack starts out sure to follow them.
        """
        ids = torch.arange(symbols // 2)
        actions = torch.full((symbols,), POP).index_fill(0, _as_read(ids), PUSH)
        self.automaton.incline(slice(None), actions, LEANING)
        if pairs:
            ids = torch.tensor([self.codec.inputs.encode(pair) for pair in pairs])
            actions = torch.full((symbols,), STAY)
            actions[_as_read(ids)] = torch.tensor([PUSH, POP])
            self.automaton.incline(slice(1), actions, SURE)

    def rates(self) -> dict[str, float]:
        return {"head": 1.0, "automaton.bias": 1.0}

    def _heard(self, source: Tensor, answer: Tensor) -> tuple[Tensor, Tensor]:
        """source (B, T), answer (B, L) -> the symbols (B, T + L) heard in reading and writing,
        and the step (B, L) after which each token of the answer is written.
        """
        places = torch.arange(answer.shape[1], device=answer.device)
        steps = (source != PAD).sum(1, keepdim=True) - 1 + places
        heard = pad(_as_read(source), (0, answer.shape[1]))
        return heard.scatter(1, steps + 1, _as_written(answer)), steps

    def loss(self, batch: Batch, progress: float) -> Tensor:
        source, target = batch["source"], batch["target"]
        symbols, steps = self._heard(source, target)
        lengths = steps[:, 0] + (target != PAD).sum(1)
        views = self.automaton(symbols, lengths)
        is_firming = self.training and self.options.firmness and progress >= 1
        straying = self._straying(symbols, lengths, views) if is_firming else 0.0
        views = views.gather(1, steps[..., None].expand(-1, -1, views.shape[2]))
        loss = answer_loss(linear(views, *answer_head(self.head)), target).mean()
        return loss + self.options.firmness * straying

    def _straying(self, symbols: Tensor, lengths: Tensor, views: Tensor) -> Tensor:
        """How far noisy views lie from clean ones. Where noise fades at once, nothing can drift."""
        with torch.no_grad():
            clean = self.automaton.eval()(symbols, lengths)
            self.automaton.train()
        real = torch.arange(symbols.shape[1], device=views.device) < lengths[:, None]
        return ((views - clean)[real].square().mean() - self.options.noise**2 - FIRM).relu()

    def answer(self, batch: Batch, quick: bool = False) -> tuple[Tensor, Tensor]:
        """One symbol at a time, which the CPU does soonest wherever the weights are."""

        source = batch["source"]
        layout, weights = tuple(self.automaton.layout), arrays(*self.automaton.weights())
        head = arrays(*answer_head(self.head), _as_written(torch.arange(self.head.out_features)))
        rows = arrays(_as_read(source), (source != PAD).sum(1), self.codec.answer_limits(source))
        answers = [
            transduce(layout, weights, head, symbols[:length], limit, END)
            for symbols, length, limit in zip(*rows, strict=True)
        ]
        ids = pad_sequence([torch.from_numpy(tokens) for tokens, _ in answers], batch_first=True)
        scores = torch.tensor([score for _, score in answers])
        return ids.to(source.device), scores.to(source.device)

    def steps(self, batch: Batch, tokens: list[str]) -> Steps:
        ids = self.answer(batch)[0][:, : LONGEST_TRAINED + len(tokens)]
        ids = ids[ids != END][None]
        written = list(map(str, self.codec.outputs.decode(ids[0].tolist())))
        symbols = self._heard(batch["source"], ids)[0] if written else _as_read(batch["source"])
        layout = self.automaton.layout._replace(depth=symbols.shape[1])
        views, chances = run_in_torch(layout, self.automaton.weights(), symbols, hard=True)
        columns = {
            "reads": tokens + [""] * len(written),
            "writes": [""] * len(tokens) + written,
            "state": list(map(str, number_states(views[0, :, : layout.state]))),
        }
        for memory, actions in enumerate(chances[0].argmax(-1).T.tolist()):
            is_stack = memory < layout.stacks
            name = f"stack {memory + 1}" if is_stack else f"queue {memory + 1 - layout.stacks}"
            if PUSH in actions:
                columns[name] = _contents(actions, tokens + written, is_stack)
        caption = "The state after each token"
        if len(columns) > 3:
            caption += ", and the tokens that filled each memory (next out first)"
        return Steps(caption, columns)


def _contents(actions: list[int], tokens: list[str], is_stack: bool) -> list[str]:
    """What a memory holds after each step, with each entry named by the token that pushed it."""
    held: deque[str] = deque()
    shown = []
    for action, token in zip(actions, tokens, strict=True):
        if action == PUSH:
            (held.appendleft if is_stack else held.append)(token)
        elif action == POP and held:
            held.popleft()
        more = f" and {len(held) - ENTRIES_SHOWN} more" * (len(held) > ENTRIES_SHOWN)
        shown.append(" ".join(islice(held, ENTRIES_SHOWN)) + more)
    return shown
