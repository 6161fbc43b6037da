"""Taking up a run that a folder holds, finished or not."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from gridseq.core.errors import GridseqError
from gridseq.models.config import Config
from gridseq.models.folder import CONFIG, SUMMARY, read_json
from gridseq.models.predictor import Predictor
from gridseq.selection.candidates import Candidate
from gridseq.selection.plan import make_plan
from gridseq.training.request import CHANGING, Request, continued
from gridseq.training.stages import Snapshot


def other_data(folder: Path | None) -> GridseqError:
    return GridseqError(
        f"the data or recipe differs from what the run in {folder} began with. {CHANGING}"
    )


def check_finished(folder: Path, config: Config, source: Any, given: Request) -> None:
    """A finished run stands for the one asked for only with the same options and data."""
    summary = read_json(folder, SUMMARY)
    plan = make_plan(source, continued(summary.get("request", {}), given))
    if config.format == 1:  # its fingerprint cannot be made again
        same = plan.source["source"] == config.source
    else:
        same = plan.fingerprint() == summary.get("fingerprint")
    if not same:
        raise other_data(folder)


def heir_of(snapshot: Snapshot, candidates: Iterable[Candidate], folder: Path | None) -> Candidate:
    """The first candidate that has a place for each of a format-1 run's weights."""
    shapes = {name: tensor.shape for name, tensor in snapshot.part("weights").items()}
    stored = read_json(folder, CONFIG)["recipe"] if folder and (folder / CONFIG).exists() else {}
    for candidate in candidates:
        recipe = candidate.config.recipe
        if recipe.name == stored.get("name"):  # its sizes may have been other ones then
            recipe = recipe.model_copy(update={"network": stored["network"]})
        heir = replace(candidate, config=candidate.config.model_copy(update={"recipe": recipe}))
        network = heir.build(torch.device("cpu"), Predictor).network
        if shapes == {name: tensor.shape for name, tensor in network.state_dict().items()}:
            return heir
    raise other_data(folder)
