"""Choosing the device and the precision."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch

from gridseq.core.errors import GridseqError


def pick_device(name: str = "auto") -> torch.device:
    """`auto` is CUDA, or else the CPU. A step's many tiny operations would be slow on MPS."""
    present = {"cuda": torch.cuda.is_available, "mps": torch.mps.is_available, "cpu": lambda: True}
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, index = name.partition(":")
    if kind not in present or (index and not index.isdecimal()):
        raise GridseqError(f"unknown device {name!r}. Choose from: auto, cpu, cuda, cuda:N, mps")
    if not present[kind]() or (kind == "cuda" and int(index or 0) >= torch.cuda.device_count()):
        raise GridseqError(f"this machine has no {name} device")
    return torch.device(name)


@cache
def has_fast_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bfloat16 is emulated, and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    found = torch.cpu.get_capabilities()
    native = found.get("avx512_bf16") or found.get("amx_bf16")
    return bool(native and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def arrays(*tensors: torch.Tensor, dtype: type | None = None) -> tuple[Any, ...]:
    """Tensors as the CPU's kernels take them. They share their memory where they can."""
    return tuple(np.ascontiguousarray(x.numpy(force=True), dtype) for x in tensors)


@contextmanager
def without_denormals() -> Iterator[None]:
    """Take the tiniest floats for zero, in this thread. Intel's CPUs are very slow with them."""
    was_on = sys.float_info.min / 2 == 0  # torch has no way to ask
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_on)


def full_precision_on_cuda() -> torch.autocast:
    """Under autocast, cuDNN's recurrent layers may take float16, where small gradients vanish."""
    return torch.autocast("cuda", enabled=False)
