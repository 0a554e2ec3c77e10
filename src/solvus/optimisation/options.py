"""Everything that can be said about which recipes may be made, and what they are for."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from solvus.options import Names, Options, as_list

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Several = Annotated[list[Any], BeforeValidator(as_list)]


class SpaceOptions(Options):
    bounds: dict[str, Several] = {}  # low and high, or the categories allowed
    choices: dict[str, Several] = {}  # the only values that an input can take
    fixed: dict[str, Any] = {}  # None leaves the input blank
    steps: dict[str, Positive] = {}
    balance: Literal[False] | str | None = None  # by default, found where the measured compositions add up
    max_additions: int | None = Field(default=None, ge=0)
    additions: Names | None = None  # the columns that count as additions; by default, every element but the balance
    not_done: Annotated[list[dict[str, Any]], BeforeValidator(as_list)] = []  # a step's values where it is skipped
    conditions: Names | None = None  # of the test, held at their commonest value; by default, found by their headers
    where: Names = []


class GoalOptions(Options):
    maximize: Names = []
    minimize: Names = []
    match: dict[str, float | tuple[float, float]] = {}  # a value, or the range to land in

    @property
    def goal_texts(self) -> list[str]:
        return [*self.maximize, *self.minimize, *self.match]


class DesignOptions(SpaceOptions, GoalOptions):
    n: int | None = Field(default=None, ge=1, le=500)
    tolerances: dict[str, Positive] = {}
    caution: float | None = Field(default=None, ge=0, le=0.99)  # rank by the worse end of the interval of this level
    chance: float | None = Field(default=None, gt=0, lt=1)  # the least chance of meeting the specification
    narrow: bool = False  # inputs with no limits of their own keep to the ranges that help, by the explanation
    extrapolate: bool = False
    method: Literal["default", "genetic"] = "default"
    generations: int = Field(default=1000, ge=1)  # of the genetic method
    population: int = Field(default=100, ge=4)
    seed: int = Field(default=0, ge=0, lt=2**31)
