"""Compiling functions with Numba."""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.extending import register_jitable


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
inner = kernel(**_FAST, nogil=True, forceinline=True)
"""For those that kernels call in their inner loops."""

# Kernels that allocate nothing can do without reference counts, which make every slice slow.
bare_outer = kernel(**_FAST, nogil=True, _nrt=False)
# These two are only for kernels to call. `njit` would compile them anew for each constant argument.
bare_inner = register_jitable(**_FAST, forceinline=True, _nrt=False)
bare_part = register_jitable(**_FAST, _nrt=False)
