"""A codec and a network, joined: users' values in, answers out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch

from gridseq.core.errors import GridseqError
from gridseq.core.example import Example, Value, cells
from gridseq.core.settings import parse
from gridseq.kinds import KINDS
from gridseq.models.batching import cut, to_device
from gridseq.models.codecs import CODECS, Codec
from gridseq.models.config import Config
from gridseq.networks import Network, find_network
from gridseq.networks.batch import Batch
from gridseq.recipes import Recipe
from gridseq.tasks import TASKS, Task


@dataclass(slots=True)
class Prediction:
    input: Value
    output: Value = None
    confidence: float | None = None
    """The model's probability for the whole answer."""
    error: str = ""
    """Why there is no output."""
    guess: Value = None
    """The answer, where it was withheld."""
    flags: list[str] = field(default_factory=list)
    """Reasons to doubt the output."""
    extras: dict[str, Any] = field(default_factory=dict)
    log_probability: float = -math.inf
    """The confidence's logarithm, which does not vanish for a long answer."""
    settled: bool = True
    doubt: str = ""
    """Why a vote of several starts did not carry the answer."""
    accepted: bool = True
    """Whether the model could take the input."""
    size: int = 0
    """The input's, once the answer has been checked against the evidence."""

    def as_json(self) -> dict[str, Any]:
        record = {"input": self.input, "output": self.output, "confidence": self.confidence}
        guess = {} if self.guess is None else {"guess": self.guess}
        notes = {"error": self.error, "flags": self.flags}
        return record | guess | self.extras | {key: note for key, note in notes.items() if note}


def make_codec(settings: dict[str, Any]) -> Codec:
    return parse(CODECS[str(settings.get("name"))], settings, "codec")


def make_network(recipe: Recipe, codec: Codec) -> Network:
    family, options = find_network(recipe.network, codec.name)
    try:
        return family(options, codec)
    except ValueError as error:
        raise GridseqError(f"recipe {recipe.name}: {error}") from None


class Predictor:
    on_progress: Callable[[int, int], None] | None = None
    """Is told how many more inputs have been taken on, and how many more answered."""

    def __init__(self, config: Config, device: torch.device) -> None:
        self.config, self.device = config, device
        self.kind = KINDS[config.kind]
        self.codec = make_codec(config.codec)
        self.network = make_network(config.recipe, self.codec).to(device).eval()

    @cached_property
    def task(self) -> Task | None:
        """The task whose checker and measure of size apply. It never supplies an answer."""
        name = self.config.task
        return TASKS[name] if name and name in TASKS else None

    def is_valid(self, value: Value, answer: Value) -> bool | None:
        """What the task's checker says of an answer, or else the kind's. None without one."""
        valid = self.task.is_valid(value, answer) if self.task else None
        return self.kind.is_valid(value, answer) if valid is None else valid

    @property
    def unit(self) -> str:
        return self.task.unit if self.task else self.kind.unit

    def size_of(self, value: Value) -> int:
        size = self.task.size_of(value) if self.task else None
        words = self.config.codec.get("input_tokens") == "words"
        return self.kind.size(value, words) if size is None else size

    def output_tokens(self, value: Value) -> list[Any]:
        """An answer's symbols, as accuracy per cell counts them."""
        if self.config.codec.get("output_tokens") == "words":
            return value.split()
        return [value] if self.codec.whole_outputs else list(cells(value))

    def has_seen(self, size: int) -> bool:
        """Lengths of text count as seen between the shortest and longest in training."""
        sizes = self.config.trained_sizes
        return size in sizes if self.kind.is_grid else sizes[0] <= size <= sizes[-1]

    def accept(self, value: Value) -> Value:
        """The input in the model's form, or an error that says why the model cannot take it."""
        value = self.kind.as_input(value)
        if len(value) > (longest := self.network.longest):
            raise GridseqError(f"this model takes up to {longest:,} symbols; got {len(value):,}")
        self.codec.check(value)
        self.network.check(value)
        return value

    def encode(self, inputs: Sequence[Value], outputs: Sequence[Value] | None = None) -> Batch:
        return to_device(self.codec.encode(inputs, outputs), self.device)

    def run(self, inputs: Sequence[Value], quick: bool = False) -> list[Prediction]:
        """The network's answers to accepted inputs, in their order."""
        results = [Prediction(value) for value in inputs]
        lengths = [self.codec.length(value) for value in inputs]
        self.network.eval()
        tell = self.on_progress or (lambda taken, answered: None)
        tell(len(inputs), 0)
        tokens = self.config.recipe.training.tokens * self.network.batches_at_once
        for group in cut(lengths, tokens):
            with torch.no_grad():
                batch = self.encode([inputs[i] for i in group])
                ids, scores, *further = (x.tolist() for x in self.network.answer(batch, quick))
            tell(0, len(group))
            settled = further[0] if further else [True] * len(group)
            for index, row, score, steady in zip(group, ids, scores, settled, strict=True):
                result = results[index]
                try:
                    result.output = self.codec.decode(result.input, row)
                    result.confidence, result.log_probability = math.exp(score), score
                    result.settled = steady
                except GridseqError as error:
                    result.error = str(error)
        return results

    def run_forced(self, examples: Sequence[Example]) -> list[Value]:
        """Teacher-forced outputs, for scoring alone: the network is shown the right answer."""
        outputs: list[Value] = [None] * len(examples)
        lengths = [self.codec.length(example.input) for example in examples]
        self.network.eval()
        for group in cut(lengths, self.config.recipe.training.tokens):
            inputs, labels = [examples[i].input for i in group], [examples[i].output for i in group]
            with torch.no_grad():
                rows = self.network.forced(self.encode(inputs, labels)).tolist()
            for index, value, row in zip(group, inputs, rows, strict=True):
                outputs[index] = self.codec.decode(value, row)
        return outputs

    def attempt(self, examples: Sequence[Example], quick: bool = False) -> list[Prediction]:
        """`run` for any examples. One that the model cannot take gets an error."""
        errors, accepted = {}, []
        for index, example in enumerate(examples):
            try:
                if example.error:
                    raise GridseqError(example.error)
                accepted.append(self.accept(example.input))
            except GridseqError as error:
                errors[index] = Prediction(example.input, error=str(error), accepted=False)
        answers = iter(self.run(accepted, quick))
        return [errors.get(index) or next(answers) for index in range(len(examples))]
