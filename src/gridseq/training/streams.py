"""Where training examples come from. A draw depends on its random generator alone."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Protocol

from gridseq.core.errors import GridseqError
from gridseq.core.example import Example, Value, key_of, symbol_count
from gridseq.data.splits import draw_distinct, is_reserved
from gridseq.recipes import Training
from gridseq.tasks import Task

LEAST_WINDOW = 32


class Stream(Protocol):
    sizes: list[int]
    validation: Sequence[Example]

    def draw(self, rng: Random, count: int, scores: Mapping[str, float]) -> list[Example]:
        """`scores` is the latest validation accuracy of each group."""

    def draw_near(self, rng: Random, count: int, size: int) -> list[Example]:
        """Examples of about one size."""

    def sample_inputs(self, most: int) -> list[Value]:
        """Training inputs in random order, none of them taken twice."""


class TaskStream:
    """Fresh examples, or with `settings.examples`, the same so many again and again."""

    def __init__(self, task: Task, sizes: range, seed: int, settings: Training) -> None:
        self.task, self.seed, self.pool = task, seed, settings.examples
        self._draw = task.draw_training if settings.hard_cases else task.draw_plain
        self.span, self.sizes = sizes, list(sizes)
        rng, validation = Random(f"validation/{seed}"), settings.validation
        found = draw_distinct(lambda: self._draw(rng, sizes), 2 * validation, reserved=False)
        # Where few inputs exist, training must keep most of them.
        kept = validation if len(found) == 2 * validation else len(found) // 10
        self.validation: Sequence[Example] = found[-kept:] if kept else []
        self._held = {key_of(example.input) for example in self.validation}
        self._made: dict[int, Example] = {}

    def _fresh(self, rng: Random, size: int | None = None) -> Example:
        for misses in range(10_000):
            # All the inputs of a tiny size may be held out. Then the next sizes stand in.
            sizes = (
                self.span if size is None else self.span[size - self.span[0] :][: 1 + misses // 8]
            )
            example = self._draw(rng, sizes)
            if not is_reserved(example) and key_of(example.input) not in self._held:
                return example
        raise GridseqError(f"{self.task.name} has too few inputs at these sizes to hold some out")

    def _pooled(self, index: int) -> Example:
        if index not in self._made:
            self._made[index] = self._fresh(Random(f"pool/{self.seed}/{index}"))
        return self._made[index]

    def draw(self, rng: Random, count: int, scores: Mapping[str, float]) -> list[Example]:
        if self.pool:
            return [self._pooled(rng.randrange(self.pool)) for _ in range(count)]
        return [self._fresh(rng) for _ in range(count)]

    def draw_near(self, rng: Random, count: int, size: int) -> list[Example]:
        if self.pool:
            return self.draw(rng, count, {})
        return [self._fresh(rng, size) for _ in range(count)]

    def sample_inputs(self, most: int) -> list[Value]:
        rng = Random(f"inputs/{self.seed}")
        return [self._fresh(rng).input for _ in range(most)]

    def sample(self) -> list[Example]:
        """Enough examples for a codec to meet every symbol and shape."""
        rng, sample, symbols = Random(f"sample/{self.seed}"), list(self.validation), 0
        while symbols < 60_000 and len(sample) < 5000:
            sample.append(self._fresh(rng))
            symbols += symbol_count(sample[-1].input)
        return [*sample, self.task.draw(rng, self.span[-1])]


class ListStream:
    """A user's examples. Where they fall into tasks, those with more errors are drawn more."""

    def __init__(self, examples: Sequence[Example], validation: Sequence[Example]) -> None:
        self.examples, self.validation = examples, validation
        self.sizes = sorted({example.size for example in examples})

    @cached_property
    def _groups(self) -> dict[str, list[Example]]:
        groups: dict[str, list[Example]] = defaultdict(list)
        for example in self.examples:
            groups[example.groups[0] if example.groups else ""].append(example)
        return groups

    @cached_property
    def _by_size(self) -> list[Example]:
        return sorted(self.examples, key=_size)

    def draw(self, rng: Random, count: int, scores: Mapping[str, float]) -> list[Example]:
        if count >= len(self.examples):  # so few that each is taken equally often
            return [*self.examples] * (count // len(self.examples))
        weights = [0.05 + min(0.25, 1 - scores.get(name, 0.0)) for name in self._groups]
        groups = rng.choices([*self._groups.values()], weights, k=count)
        return [rng.choice(group) for group in groups]

    def draw_near(self, rng: Random, count: int, size: int) -> list[Example]:
        """Of this size, and of the next smaller ones where it has few examples."""
        start, end = (bisect_right(self._by_size, n, key=_size) for n in (size - 1, size))
        start = max(0, min(start, end - LEAST_WINDOW))
        return [self._by_size[rng.randrange(start, end)] for _ in range(count)]

    def sample_inputs(self, most: int) -> list[Value]:
        return [e.input for e in Random(0).sample(self.examples, min(most, len(self.examples)))]


def draw_bucket(
    stream: Stream, rng: Random, count: int, buckets: int, scores: Mapping[str, float]
) -> list[Example]:
    """One of so many batches by length, which needs less padding. No example is favoured."""
    examples = stream.draw(rng, count * buckets, scores)
    if buckets == 1:
        return examples
    ordered, number = sorted(examples, key=lambda e: len(e.input)), rng.randrange(buckets)
    return ordered[number * len(ordered) // buckets : (number + 1) * len(ordered) // buckets]


def _size(example: Example) -> int:
    return example.size
