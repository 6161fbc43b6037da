"""Starting a worker's process. This needs no torch, so both processes can import that at once."""

import gc
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from loky import ProcessPoolExecutor

from gridseq.core.collector import SELDOM

_spares: list[ProcessPoolExecutor] = []


def spawn() -> ProcessPoolExecutor:
    """Unlike those of `multiprocessing`, loky's processes do not run the user's script again."""
    if _spares:
        return _spares.pop()
    return ProcessPoolExecutor(
        1, initializer=_begin, initargs=(os.getpid(),), env={"OMP_NUM_THREADS": "1"}
    )


def has_spare() -> bool:
    return bool(_spares)


@contextmanager
def head_start(*modules: str) -> Iterator[None]:
    """With a second core, have the next process that is asked for import these modules now."""
    if (os.process_cpu_count() or 1) > 1 and os.environ.get("OMP_NUM_THREADS") != "1":
        _spares.append(spawn())
        _spares[-1].submit(_load, modules)
    try:
        yield
    finally:
        while _spares:
            _spares.pop().shutdown(kill_workers=True)


def _begin(parent: int) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # the main process saves, and then ends this one
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    gc.set_threshold(SELDOM)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _load(modules: tuple[str, ...]) -> None:
    for name in modules:
        import_module(name)
