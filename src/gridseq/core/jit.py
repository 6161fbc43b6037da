"""Compiling functions with Numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit(**options)`, with the machine code cached on disk wherever that is possible."""

    def compile_lazily(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # no folder can be written, as in a read-only container
            return njit(**options)(function)

    return compile_lazily


_FAST = {"fastmath": True, "error_model": "numpy"}
outer = kernel(**_FAST, nogil=True)
"""For loops over floats that Python calls."""
part = kernel(**_FAST, no_cpython_wrapper=True)
"""For those that only kernels call. They compile sooner."""
inner = kernel(**_FAST, nogil=True, forceinline=True)
"""For those that kernels call in their inner loops."""
bare = kernel(**_FAST, nogil=True, _nrt=False)
"""As `outer`, for those that allocate nothing. Their slices then need no reference counts."""
lean = kernel(**_FAST, no_cpython_wrapper=True, forceinline=True, _nrt=False)
"""As `inner`, for those that allocate nothing."""
stage = kernel(**_FAST, no_cpython_wrapper=True, _nrt=False)
"""As `part`, for those that allocate nothing."""
