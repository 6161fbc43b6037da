"""A type for Numba's kernels: one float32 for each of 64 items, held in vector registers.

Numba's own loops keep their sums in memory, and BLAS copies its operands first. On narrow layers,
either takes longer than the multiplications. Lanes have + - * and /, among themselves and with
numbers. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

LANES = 64
FOLDED = 16

Lanes = Any
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_VECTOR, None)


class _LanesType(types.Type):  # type: ignore[misc]
    def can_convert_from(self, typingctx: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Number) else None


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def get(x: np.ndarray, row: int, start: int = 0) -> Lanes:
    """x[row, start : start + LANES], of a contiguous float32 matrix."""


def put(lanes: Lanes, x: np.ndarray, row: int, start: int = 0) -> None:
    """x[row, start : start + LANES] = lanes"""


def get_repeated(x: np.ndarray, row: int, start: int = 0) -> Lanes:
    """x[row, start : start + FOLDED], over and over."""


def add_folded(lanes: Lanes, x: np.ndarray, row: int, start: int = 0) -> None:
    """The adjoint of `get_repeated`: each of the FOLDED places gains the lanes that repeat it."""


def splat(number: float) -> Lanes:
    """The number in every lane."""


def where_positive(test: Lanes, lanes: Lanes) -> Lanes:
    """0 wherever `test` is not positive."""


def sqrt(lanes: Lanes) -> Lanes:
    """Each lane's square root."""


def _pick(builder: Any, vector: Any, places: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(places)), places)
    return builder.shuffle_vector(vector, vector, mask)


@lower_cast(types.Number, _lanes)
def _from_number(context: Any, builder: Any, kind: Any, _: Any, value: Any) -> Any:
    single = context.cast(builder, value, kind, types.float32)
    return _pick(builder, builder.insert_element(_ZEROS, single, ir.IntType(32)(0)), [0] * LANES)


def _elementwise(function: Any, count: int, build: Callable[..., Any]) -> None:
    """Teach Numba a function of `count` lanes. An operator needs one that is not a number."""

    def typer(first: Any, second: Any = None) -> Any:
        applies = function is splat or _lanes in (first, second)
        return _lanes(*[_lanes] * count) if applies else None

    type_callable(function)(lambda _: typer if count == 2 else lambda first: typer(first))
    lower_builtin(function, *[_LanesType] * count)(lambda _, b, __, values: build(b, *values))


def _select(builder: Any, test: Any, lanes: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", test, _ZEROS), lanes, _ZEROS)


def _root(builder: Any, lanes: Any) -> Any:
    shape = ir.FunctionType(_VECTOR, [_VECTOR])
    root = get_or_insert_function(builder.module, shape, f"llvm.sqrt.v{LANES}f32")
    return builder.call(root, [lanes])


_elementwise(splat, 1, lambda _, lanes: lanes)
_elementwise(sqrt, 1, _root)
_elementwise(where_positive, 2, _select)
_elementwise(operator.add, 2, ir.IRBuilder.fadd)
_elementwise(operator.iadd, 2, ir.IRBuilder.fadd)
_elementwise(operator.sub, 2, ir.IRBuilder.fsub)
_elementwise(operator.mul, 2, ir.IRBuilder.fmul)
_elementwise(operator.truediv, 2, ir.IRBuilder.fdiv)


def _place(result: Any, kinds: tuple[Any, ...], x: Any, start: Any) -> Any:
    """The signature of a function whose last arguments are a matrix, a row and perhaps a start."""
    if isinstance(x, types.Array) and (x.dtype, x.ndim, x.layout) == (types.float32, 2, "C"):
        return result(*kinds, x, *[types.intp] * (1 if start is None else 2))
    return None


def _address(context: Any, builder: Any, kind: Any, count: int, x: Any, *place: Any) -> Any:
    """A pointer to `count` numbers of a matrix, from a row and perhaps a start."""
    array = context.make_array(kind)(context, builder, x)
    offset = builder.mul(place[0], builder.extract_value(array.shape, 1))
    first = builder.gep(array.data, [builder.add(offset, place[1]) if place[1:] else offset])
    return builder.bitcast(first, ir.VectorType(ir.FloatType(), count).as_pointer())


def _loading(function: Any, count: int) -> None:
    """Teach Numba a function that reads `count` numbers, and repeats them to fill the lanes."""
    type_callable(function)(lambda _: lambda x, row, start=None: _place(_lanes, (), x, start))

    @lower_builtin(function, types.Array, types.VarArg(types.intp))
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature.args[0], count, *values)
        loaded = builder.load(address, align=4)
        return _pick(builder, loaded, [lane % count for lane in range(LANES)])


def _storing(function: Any, count: int, combine: Callable[..., Any]) -> None:
    """Teach Numba a function that writes `count` numbers, made of the lanes and the old ones."""
    type_callable(function)(
        lambda _: lambda lanes, x, row, start=None: _place(types.none, (_lanes,), x, start)
    )

    @lower_builtin(function, _LanesType, types.Array, types.VarArg(types.intp))
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature.args[1], count, *values[1:])
        builder.store(combine(builder, values[0], builder.load(address, align=4)), address, align=4)
        return context.get_dummy_value()


def _fold(builder: Any, lanes: Any, total: Any) -> Any:
    for first in range(0, LANES, FOLDED):
        total = builder.fadd(total, _pick(builder, lanes, [*range(first, first + FOLDED)]))
    return total


_loading(get, LANES)
_loading(get_repeated, FOLDED)
_storing(put, LANES, lambda _, lanes, old: lanes)
_storing(add_folded, FOLDED, _fold)
