"""Gathering the examples that a model is scored on, from its task or from a user's data."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from gridseq.core.errors import GridseqError
from gridseq.core.example import Example, symbol_count
from gridseq.data import ReadOptions, read_examples
from gridseq.data.dataset import checked, conform
from gridseq.data.readers import is_path
from gridseq.data.splits import draw_test_set
from gridseq.models.predictor import Predictor
from gridseq.tasks import TASKS, Task
from gridseq.tasks.sampling import set_drawer

Sets = dict[str, tuple[int, Sequence[Example]]]


def default_sets(model: Predictor) -> list[str]:
    """The largest trained size and the task's usual sets, less those the model cannot take."""
    task = TASKS[str(model.config.task)]
    names, largest = list(task.report), model.config.trained_sizes[-1]
    if all(set_drawer(task, name)[1] != largest for name in names):
        names.append(str(largest))
    if 2 * largest in task.limits and not task.report:
        names.append(str(2 * largest))
    usable = []
    for name in sorted(names, key=lambda name: set_drawer(task, name)[1]):
        with suppress(GridseqError):
            task_sets(model, [name], 1)
            usable.append(name)
    return usable


def task_sets(
    model: Predictor, names: Iterable[object], count: int | None, seed: int | str = 0
) -> Sets:
    """Test sets drawn from the model's task, by size or by name.

    Without a `count`, a set has 1,000 examples, or fewer where they are very large.
    """
    task, sets = TASKS[str(model.config.task)], {}
    for name in (str(name).strip() for name in names):
        examples = draw_test_set(task, name, count or _usual_count(task, name), seed)
        if not examples:
            raise GridseqError(f"size {name} has too few inputs to keep any out of training")
        for example in examples:
            example.where = f"test set {name}"
        try:  # a size that is past the model is a mistake in the request
            model.accept(examples[0].input)
        except GridseqError as error:
            raise GridseqError(f"test set {name}: {error}") from None
        sets[name] = set_drawer(task, name)[1], examples
    return dict(sets)


def _usual_count(task: Task, name: str) -> int:
    symbols = symbol_count(set_drawer(task, name)[0](Random(0)).input)
    return min(1000, max(10, round(200_000 // symbols, -1)))


def measure_examples(model: Predictor, examples: Iterable[Example]) -> list[Example]:
    """Copies in the model's form and with its measure of size, or with an error."""
    measured = [replace(example) for example in examples]
    for example in measured:
        try:
            conform(example, model.config.kind)
            example.size = model.size_of(example.input)
        except (GridseqError, TypeError) as error:
            example.error = str(error).removeprefix(f"{example.where}: ")
    return measured


def read_test_data(model: Predictor, data: Any, options: ReadOptions) -> list[Example]:
    """A user's examples. Labels may be missing where the task can label or check an answer."""
    examples = list(read_examples(data, replace(options, kind=model.config.kind)))
    if model.config.own_test and any(example.test for example in examples):
        examples = [example for example in examples if example.test]
    if not examples:
        raise GridseqError(f"{data if is_path(data) else 'the data'} holds no examples")
    examples = measure_examples(model, (checked(e, needs_output=False) for e in examples))
    for example in (example for example in examples if not example.error):
        if example.output is None and model.task:
            example.output = model.task.label(example.input)
        checked(example, needs_output=not model.kind.has_checker)
    return examples
