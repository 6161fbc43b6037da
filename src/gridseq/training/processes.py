"""The processes that train together: those that `torchrun` started, or this one alone."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any, cast

import torch
from torch import distributed, nn
from torch.distributed import PrefixStore, Store, rendezvous  # type: ignore[attr-defined]

from gridseq.core.errors import GridseqError
from gridseq.core.example import Example
from gridseq.evaluation.scoring import Outcome, judge
from gridseq.models.predictor import Predictor
from gridseq.nn.devices import pick_device


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """Only the main process reads and writes the folder, so machines need no shared disk."""
        return self.rank == 0

    def gather[T](self, item: T) -> list[T]:
        """Every process's item, by rank."""
        items: list[Any] = [item] * self.size
        if self.size > 1:
            distributed.all_gather_object(items, item)
        return items

    def on_main[T](self, action: Callable[[], T]) -> T:
        """Run `action` on the main process. All get its result, or its refusal."""
        try:
            result: Any = action() if self.is_main else None
        except GridseqError as error:
            result = error
        shared = self.gather(result)[0]
        if isinstance(shared, GridseqError):
            raise shared
        return cast(T, shared)

    def wrap(self, network: nn.Module) -> nn.Module:
        if self.size == 1:
            return network
        return nn.parallel.DistributedDataParallel(
            network, find_unused_parameters=True, forward_sync_buffers=False
        )

    def share_buffers(self, network: nn.Module) -> None:
        """Give everyone the main process's batch-norm statistics, which are the ones saved."""
        for buffer in network.buffers() if self.size > 1 else ():
            distributed.broadcast(buffer, 0)

    def judge(
        self, model: Predictor, examples: Sequence[Example], quick: bool = False
    ) -> list[Outcome]:
        """`judge`, with the examples dealt out among the processes."""
        parts = self.gather(judge(model, examples[self.rank :: self.size], quick))
        return [parts[index % self.size][index // self.size] for index in range(len(examples))]


def _own_gpu() -> torch.device:
    index = int(os.environ.get("LOCAL_RANK", "0"))
    processes = max(index + 1, int(os.environ.get("LOCAL_WORLD_SIZE", "1")))
    if processes > (gpus := torch.cuda.device_count()):
        raise GridseqError(
            f"torchrun started {processes} processes on this machine, which has {gpus} "
            f"GPU{'s' * (gpus != 1)}. Pass --nproc-per-node {gpus}, or --device cpu"
        )
    return torch.device("cuda", index)


def agree_on_attempt(store: Store, rank: int, size: int) -> str:
    """A name that all living processes share, and that no earlier attempt had.

    torchrun keeps its store across restarts, with the addresses of dead workers in it, and each
    machine counts the restarts for itself. So rank 0 names the attempt, and every other rank asks
    for the name with a new ticket, to which no stale reply can exist.
    """
    if rank:
        ticket = store.add(f"gridseq/ticket/{rank}", 1)
        name = store.get(f"gridseq/reply/{rank}/{ticket}").decode()
        store.add(f"{name}/arrived", 1)
        return name
    name = f"gridseq/attempt/{store.add('gridseq/attempts', 1)}"
    deadline = time.monotonic() + distributed.default_pg_timeout.total_seconds()
    while store.add(f"{name}/arrived", 0) < size - 1:
        if time.monotonic() > deadline:
            raise GridseqError("the other processes did not arrive")
        for other in range(1, size):
            store.set(f"gridseq/reply/{other}/{store.add(f'gridseq/ticket/{other}', 0)}", name)
        time.sleep(0.02)
    return name


@contextmanager
def join_group(device_name: str) -> Iterator[ProcessGroup]:
    device = pick_device(device_name)
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield ProcessGroup(device)
        return
    if device.type == "cuda":
        device = _own_gpu()
        torch.cuda.set_device(device)
    else:
        device = torch.device("cpu")  # gloo cannot reach MPS
    ours = not distributed.is_initialized()
    if ours:
        # DistributedDataParallel imports this, and its default arguments keep whatever group
        # exists by then. A kept group's threads live on, and can abort Python as it exits.
        import_module("torch.distributed.nn.functional")
        store, rank, size = next(rendezvous("env://"))
        store = PrefixStore(agree_on_attempt(store, rank, size), store)
        backend = "nccl" if device.type == "cuda" else "gloo"
        distributed.init_process_group(backend, store=store, rank=rank, world_size=size)
    try:
        yield ProcessGroup(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        if ours:
            distributed.destroy_process_group()
