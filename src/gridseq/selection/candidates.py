"""A candidate is an offer that can represent the data, with its codec fitted."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from random import Random
from typing import Any

import torch

from gridseq.core.errors import GridseqError
from gridseq.models.config import Config
from gridseq.models.predictor import Predictor, make_codec
from gridseq.recipes import Training
from gridseq.selection.offers import Offer
from gridseq.selection.plan import Plan
from gridseq.training.loop import seed_torch


class Unsuited(GridseqError):
    """No recipe on offer can represent the data."""


@dataclass(frozen=True)
class Candidate:
    name: str
    config: Config
    reading: int = 0

    @property
    def settings(self) -> Training:
        return self.config.recipe.training

    def build[P: Predictor](self, device: torch.device, family: type[P]) -> P:
        """A model with this candidate's first weights."""
        seed_torch(Random(f"weights/{self.config.seed}/{self.name}").getrandbits(63), device)
        return family(self.config.model_copy(), device)


def admit(plan: Plan) -> Iterator[Candidate]:
    """The candidates, in order. If no offer can represent the data, the first says why."""
    codecs: dict[str, dict[str, Any]] = {}
    refusals = []
    largest = [max(material.sample, key=attrgetter("size")) for material in plan.materials]
    for offer in plan.offers:
        try:
            candidate = _fit(plan, offer, codecs)
            network = candidate.build(torch.device("cpu"), Predictor).network
            network.check(largest[offer.reading].input)
        except GridseqError as error:
            refusals.append(error)
        else:
            yield candidate
    if len(refusals) == len(plan.offers):
        raise Unsuited(str(refusals[0]))


def _fit(plan: Plan, offer: Offer, codecs: dict[str, dict[str, Any]]) -> Candidate:
    sample = plan.materials[offer.reading].sample
    key = json.dumps([offer.reading, offer.recipe.codec])
    if key not in codecs:
        codec = make_codec(offer.recipe.codec)
        codec.fit(sample)
        codecs[key] = codec.model_dump(mode="json")
    fitted = plan.parent.widen(codecs[key]) if plan.parent else codecs[key]
    return Candidate(offer.name, plan.config(offer.recipe, fitted, offer.reading), offer.reading)
