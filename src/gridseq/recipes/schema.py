"""What a recipe holds. docs/recipes.md explains each setting."""

from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from gridseq.core.settings import Settings

# Bounded, so that a slip in a recipe or a damaged folder is refused before any memory is taken.
Width = Annotated[int, Field(ge=1, le=8192)]
Depth = Annotated[int, Field(ge=1, le=128)]


class Training(Settings):
    steps: PositiveInt = 1000
    minutes: PositiveFloat | None = None
    batch: PositiveInt = 32
    tokens: PositiveInt = 32_768
    examples: NonNegativeInt = 0
    hard_cases: bool = True
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: PositiveFloat = 5e-3
    weight_decay: NonNegativeFloat = 0.01
    clip: NonNegativeFloat = 1.0
    schedule: Literal["cooldown", "constant", "inverse-sqrt"] = "cooldown"
    warmup: NonNegativeInt = 50
    cooldown: float = Field(default=0.5, gt=0, le=1)
    goal: float | None = Field(default=None, gt=0, le=1)
    least_cooldown: PositiveInt = 500
    check_every: PositiveInt = 200
    validation: PositiveInt = 300
    probe_steps: NonNegativeInt = 0
    probe_goal: float = Field(default=0.5, ge=0, le=1)
    buckets: int = Field(default=1, ge=1, le=64)
    curriculum: bool = False
    mastery: float = Field(default=0.8, gt=0, le=1)
    few_below: PositiveInt = 50
    hold_out: bool = True
    augment: Literal["none", "entities"] = "none"
    entities: dict[str, list[str]] = {}
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    checkpoint_seconds: NonNegativeFloat = 30.0

    @property
    def heat_steps(self) -> int:
        """A candidate's budget in the race's first round."""
        return self.probe_steps or max(1, self.steps // 10)


class Recipe(Settings):
    name: str
    about: str = ""
    codec: dict[str, Any]
    """The codec's `name`, and its settings."""
    network: dict[str, Any]
    training: Training = Field(default_factory=Training)
    race_order: int | None = None
    """With this, the recipe enters the race unasked. Lower numbers go first."""
    unhurried_order: int | None = None
    """Its place where there is no budget, which would admit only the first few candidates."""
    first_if_few: bool = False
    """With few examples it goes first, since it has too little freedom to fit them by chance."""
    needs_witness: bool = False
    """After training on a file, an answer needs a second start to agree with it."""
    starts_afresh: bool = False
    """With a witness, the saved model is a fresh start on all sizes too, and not the race's."""
    variants: list[dict[str, Any]] = Field(default=[{}], min_length=1)
    """The candidates that it offers, each as the settings that it changes."""
    retries: list[dict[str, Any]] = []
    """Further candidates, which go after every recipe's variants."""
    jury: list[dict[str, Any]] = []
    """With few examples, the starts that vote, each as the settings that it changes."""
