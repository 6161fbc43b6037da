"""Text and flat lists, as characters, words or list items."""

from collections.abc import Iterable, Sequence
from operator import attrgetter, truediv
from typing import Any, Literal

from torch import Tensor

from gridseq.core.errors import GridseqError, excerpt
from gridseq.core.example import Example, Value
from gridseq.core.limits import WHOLE_TEXT_LENGTH
from gridseq.kinds.text import uses_words
from gridseq.models.codecs.base import Codec, Vocabulary, stack_rows
from gridseq.networks.batch import END, PAD, Batch

Split = Literal["auto", "characters", "words", "items"]
FEW_ANSWERS = 256


class TextCodec(Codec):
    """`source` (B, T) and `target` (B, L) each end in END."""

    input_tokens: Split = "auto"
    output_tokens: Split = "auto"
    reverse_input: bool = False
    reverse_output: bool = False
    mean_output: float = 1.0
    """Tokens in an answer, on average."""
    longest_output: int = 1
    longest_input: int | None = None
    growth: float = 1.0
    """The most tokens that an answer had for each token of its input."""
    few_answers: bool = True
    """Whether the answers come from a small set, as labels do."""
    separator: Any = None
    """The symbol that occurs exactly once in every input, if just one does."""

    def fit(self, examples: Sequence[Example]) -> None:
        refuse_mixed(examples)
        inputs, outputs = [e.input for e in examples], [e.output for e in examples]
        self.input_tokens = _settle(self.input_tokens, inputs)
        self.output_tokens = _settle(self.output_tokens, outputs)
        questions = _split_all(inputs, self.input_tokens)
        answers = _split_all(outputs, self.output_tokens)
        self.inputs, self.outputs = Vocabulary.of(questions), Vocabulary.of(answers)
        self.mean_output = sum(map(len, answers)) / len(answers)
        self.longest_output = max(map(len, answers))
        self.few_answers = _are_few(answers, min(FEW_ANSWERS, len(answers) / 2))
        lengths = [len(tokens) + 1 for tokens in questions]  # with END
        self.longest_input = max(lengths)
        if (longest := max(max(lengths) - 1, self.longest_output)) > WHOLE_TEXT_LENGTH:
            raise GridseqError(
                f"training takes up to {WHOLE_TEXT_LENGTH:,} tokens; got {longest:,}"
            )
        self.separator = _separator(questions, self.inputs.symbols)
        self.growth = max(map(truediv, map(len, answers), lengths, strict=True))

    def tokens(self, value: Value) -> Sequence[Any]:
        """In the order in which the network reads them."""
        return _split(value, self.input_tokens, reverse=self.reverse_input)

    def check(self, value: Value) -> None:
        check_sort(value, self.input_tokens)
        self.inputs.check(_split(value, self.input_tokens))

    def length(self, value: Value) -> int:
        return len(_split(value, self.input_tokens)) + 1

    def encode(self, inputs: Sequence[Value], outputs: Sequence[Value] | None = None) -> Batch:
        batch = {"source": stack_rows([[*self.inputs.encode(self.tokens(v)), END] for v in inputs])}
        if outputs is not None:
            tokens = (_split(v, self.output_tokens, reverse=self.reverse_output) for v in outputs)
            answers = map(self.outputs.encode, tokens)
            batch["target"] = stack_rows([[*ids, END] for ids in answers])
        return batch

    def answer_limits(self, source: Tensor) -> Tensor:
        """The length (B,) at which an answer that has not ended is given up."""
        lengths = (source != PAD).sum(1)
        if self.longest_input is None:
            return 2 * self.longest_output + 3 * lengths
        # One long example must not let every short input run on as far.
        scaled = self.longest_output * (lengths / self.longest_input).clamp(min=1)
        return 2 * scaled.minimum(self.growth * lengths).ceil().long() + 3 * lengths

    def decode(self, value: Value, ids: list[int]) -> Value:
        if END not in ids:
            raise GridseqError("the model's answer did not come to an end")
        tokens = self.outputs.decode([n for n in ids[: ids.index(END)] if n != PAD])
        if self.reverse_output:
            tokens.reverse()
        if self.output_tokens == "items":
            return tokens
        return (" " if self.output_tokens == "words" else "").join(tokens)


def refuse_mixed(examples: Sequence[Example]) -> None:
    for side in ("input", "output"):
        sorts = list(map(type, map(attrgetter(side), examples)))
        if len(set(sorts)) > 1:
            odd = next(e for e, sort in zip(examples, sorts, strict=True) if sort is not sorts[0])
            raise GridseqError(f"{odd.where}: some {side}s are strings and some lists")


def check_sort(value: Value, split: Split) -> None:
    """A model of lists takes no string, and one of strings no list."""
    if isinstance(value, list) != (split == "items"):
        wanted = "a list" if split == "items" else "a string"
        raise GridseqError(f"this model takes {wanted}; got {excerpt(value)}")


def _separator(inputs: Iterable[Sequence[Any]], symbols: list[Any]) -> Any:
    for tokens in inputs:
        if not (symbols := [symbol for symbol in symbols if tokens.count(symbol) == 1]):
            break
    return symbols[0] if len(symbols) == 1 else None


def _are_few(answers: Iterable[Sequence[Any]], most: float) -> bool:
    distinct = set()
    for answer in answers:
        distinct.add(tuple(answer))
        if len(distinct) > most:
            return False
    return True


def _split_all(values: list[Value], split: Split) -> list[Sequence[Any]]:
    return [_split(value, split) for value in values] if split == "words" else values


def _settle(split: Split, values: list[Value]) -> Split:
    if isinstance(values[0], list):
        return "items"
    if split in ("characters", "words"):
        return split
    return "words" if uses_words(values) else "characters"


def _split(value: Value, split: Split, reverse: bool = False) -> Sequence[Any]:
    tokens: Sequence[Any] = value.split() if split == "words" else value
    return tokens[::-1] if reverse else tokens
