"""Matrices as sequences, the input and the output each in its own order."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

import numpy as np
from pydantic import Field
from torch import Tensor

from gridseq.core.errors import GridseqError
from gridseq.core.example import Example, Value, cells, is_matrix, shape_of, symbol_count
from gridseq.core.limits import MATRIX_SIDE
from gridseq.core.values import check_side
from gridseq.models.codecs.base import Codec, Vocabulary, stack
from gridseq.models.codecs.shapes import Shape, ShapeRule, learn_shape_rule
from gridseq.networks.batch import FILL, Batch
from gridseq.orders import ORDERS, flatten, reading_plan

Side = Annotated[int, Field(ge=1, le=MATRIX_SIDE)]


class MatrixCodec(Codec):
    """`source` (B, S) and `target` (B, T) hold cells in reading order; `source_cells` and
    `target_cells` (B, ., 2), their rows and columns; `source_shape` and `target_shape` are (B, 2).
    `target_real` (B, T) is 1 on an output cell, 2 on a filler and 0 on padding.

    Without a shape rule, the `target_` tensors are left out of a batch of inputs alone. The
    network then names the shape, and its ids begin with the two sides.
    """

    order: str = "diagonal"
    output_order: str | None = None
    square: bool = True
    """Fill a non-square matrix out to a square, so that a place always means the same cell."""
    rule: ShapeRule | None = None
    flat_output: bool = False
    largest_input: Side = 1
    largest_output: tuple[Side, Side] = (1, 1)

    def fit(self, examples: Sequence[Example]) -> None:
        self.flat_output = not is_matrix(examples[0].output)
        orders = ORDERS[self.order], ORDERS[self.output_order or self.order]
        for example in examples:
            try:
                if is_matrix(example.output) == self.flat_output:
                    raise GridseqError("some outputs are flat lists and some are matrices")
                check_side(len(example.output))
                if orders[0].symmetric:
                    flatten(example.input, self.order)
                if orders[1].symmetric and not self.flat_output:
                    flatten(example.output, self.output_order or self.order)
            except GridseqError as error:
                raise GridseqError(f"{example.where or 'the task'}: {error}") from None
        self.inputs = Vocabulary.of(cells(example.input) for example in examples)
        self.outputs = Vocabulary.of(cells(example.output) for example in examples)
        shapes = {(shape_of(example.input), shape_of(example.output)) for example in examples}
        self.rule = learn_shape_rule(shapes)
        self.largest_input = max(max(given) for given, _ in shapes)
        rows, cols = np.max([(*answer, 1)[:2] for _, answer in shapes], 0).tolist()
        self.largest_output = rows, cols

    def source_plan(self, shape: Shape) -> np.ndarray:
        """The row and column at each place of the source, (S, 2)."""
        return _plan(self.order, shape, self.square)

    def target_plan(self, shape: Shape) -> np.ndarray:
        shape = shape[:1] if self.flat_output else shape
        return _plan(self.output_order or self.order, shape, self.square)

    def check(self, value: Value) -> None:
        self.inputs.check(list(cells(value)), len(value[0]))
        if ORDERS[self.order].symmetric:
            flatten(value, self.order)
        if self.rule:
            self.rule.apply(shape_of(value))

    def length(self, value: Value) -> int:
        return max(shape_of(value)) ** 2 if self.square else symbol_count(value)

    def encode(self, inputs: Sequence[Value], outputs: Sequence[Value] | None = None) -> Batch:
        shapes = [shape_of(value) for value in inputs]
        plans = [self.source_plan(shape) for shape in shapes]
        batch = {
            "source": _read(self.inputs, inputs, plans),
            "source_cells": stack(plans),
            "source_shape": stack(shapes),
        }
        if outputs is not None:
            answers = [shape_of(value) for value in outputs]
            batch["target"] = _read(self.outputs, outputs, [self.target_plan(s) for s in answers])
            return batch | self.layout(answers)
        return batch | self.layout([self.rule.apply(s) for s in shapes]) if self.rule else batch

    def layout(self, shapes: Sequence[Shape]) -> Batch:
        """The `target_` tensors for outputs of these shapes."""
        plans, sides = [self.target_plan(s) for s in shapes], [(*s, 1)[:2] for s in shapes]
        real = [1 + (plan >= side).any(1) for plan, side in zip(plans, sides, strict=True)]
        return {
            "target_cells": stack(plans),
            "target_shape": stack(sides),
            "target_real": stack(real),
        }

    def decode(self, value: Value, ids: list[int]) -> Value:
        if self.rule:
            shape = self.rule.apply(shape_of(value))
        else:
            rows, cols, *ids = ids
            shape = (rows,) if self.flat_output else (rows, cols)
        if self.flat_output:
            return self.outputs.decode(ids[: shape[0]])
        plan = self.target_plan(shape)
        grid = np.empty(plan.max(0) + 1, np.int64)
        if ORDERS[self.output_order or self.order].symmetric:
            grid[plan[:, 1], plan[:, 0]] = ids[: len(plan)]
        grid[plan[:, 0], plan[:, 1]] = ids[: len(plan)]
        return [self.outputs.decode(row) for row in grid[: shape[0], : shape[1]].tolist()]


@lru_cache(maxsize=1024)
def _plan(order: str, shape: Shape, square: bool) -> np.ndarray:
    n = max(shape)
    if len(shape) == 1:
        return np.stack([np.arange(n), np.zeros(n, np.int64)], 1)
    plan = np.stack(np.divmod(reading_plan(order, n), n), 1)
    return plan if square else plan[(plan < shape).all(1)]


def _read(vocabulary: Vocabulary, values: Sequence[Value], plans: list[np.ndarray]) -> Tensor:
    sequences = []
    for value, plan in zip(values, plans, strict=True):
        ids = np.array(vocabulary.encode(cells(value))).reshape(len(value), -1)
        grid = np.full(np.maximum(plan.max(0) + 1, ids.shape), FILL)
        grid[: len(ids), : ids.shape[1]] = ids
        sequences.append(grid[plan[:, 0], plan[:, 1]])
    return stack(sequences)
