"""A user's labelled examples, read whole and checked."""

from dataclasses import dataclass, field, replace
from typing import Any

from gridseq.core.collector import collector_paused
from gridseq.core.errors import GridseqError
from gridseq.core.example import Example
from gridseq.core.registry import unknown
from gridseq.data.kinds import settle_kind
from gridseq.data.readers import (
    FORMATS,
    ReadOptions,
    is_path,
    open_source,
    read_examples,
    read_source,
)
from gridseq.data.remarks import conflicts, remarks
from gridseq.kinds import KINDS
from gridseq.kinds.text import uses_words


@dataclass
class Dataset:
    kind: str
    examples: list[Example]
    test: list[Example]
    """Examples that the file itself sets aside."""
    digit_strings: bool = False
    """The matrices were written as strings of digits."""
    notes: list[str] = field(default_factory=list)
    """How the data was read, and anything odd in it."""


@collector_paused()
def load_dataset(data: Any, options: ReadOptions | None = None) -> Dataset:
    """Read training data from a path or a Python collection. The first bad row is an error."""
    options = options or ReadOptions()
    if options.kind and options.kind not in KINDS:
        raise unknown("kind", options.kind, list(KINDS))
    kind, why = options.kind, "as asked"
    reading: list[str] = []
    options = replace(options, report=reading.append)
    if is_path(data):
        source, name = open_source(data, options)
        rows = read_source(source, name)
        if not kind:
            kind, why = FORMATS[name].kind, "as the format implies"
    else:
        rows = read_examples(data, options)
    examples = [e if e.output is not None and not e.error else checked(e) for e in rows]
    if not any(not example.test for example in examples):
        raise GridseqError(f"{data if is_path(data) else 'the data'} holds no training examples")
    if not kind:
        found = settle_kind(examples)
        kind, why = found.name, f"since {found.sign} (--kind overrides this)"
    digit_strings = KINDS[kind].is_grid and isinstance(examples[0].output, str)
    digit_strings = digit_strings and isinstance(examples[0].input, str)
    words = kind == "text" and uses_words([example.input for example in examples])
    size_of = KINDS[kind].size
    for example in examples:
        if kind != "text" or type(example.input) is not str or type(example.output) is not str:
            conform(example, kind)  # two strings are text as they stand
        example.size = size_of(example.input, words)
    train, test = ([e for e in examples if e.test == test] for test in (False, True))
    note = f"{len(examples):,} example{'s' * (len(examples) > 1)} of {kind} data, {why}."
    if is_path(data):  # one line says both how the file was read, and what it gave
        note = f"{reading.pop(0)}. {note}"
    notes = [note, *reading, *conflicts(train), *remarks(examples)]
    return Dataset(kind, train, test, digit_strings, notes)


def checked(example: Example, needs_output: bool = True) -> Example:
    if example.error or (needs_output and example.output is None):
        problem = example.error or 'the output is missing. In CSV and JSON, "" is an empty one'
        raise GridseqError(f"{example.where}: {problem}")
    return example


def conform(example: Example, kind: str) -> None:
    """Put an example's values into the form that `kind` takes."""
    try:
        example.input = KINDS[kind].as_input(example.input)
        if example.output is not None:
            example.output = KINDS[kind].as_output(example.input, example.output)
    except GridseqError as error:
        raise GridseqError(f"{example.where}: {error}") from None
