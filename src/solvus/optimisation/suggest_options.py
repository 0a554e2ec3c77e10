"""Everything that can be said about the next experiments."""

from pydantic import Field

from solvus.optimisation.options import GoalOptions, SpaceOptions
from solvus.options import Names


class SuggestOptions(SpaceOptions, GoalOptions):
    n: int = Field(default=4, ge=1, le=500)
    explore: float = Field(default=3.0, ge=0, le=10)  # the standard deviations by which a run may beat its prediction
    inputs: Names | None = Field(default=None, min_length=1)
    seed: int = Field(default=0, ge=0, lt=2**31)
