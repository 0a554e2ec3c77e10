"""Everything that can be said about a fit of a table. The same names serve Python and the study file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from solvus.columns.target import Bound
from solvus.learning.defaults import Effort
from solvus.options import Names, Options, as_list


class Exclusion(Options):
    """Rows to leave out: by number (the first row of data is 1), or by a condition on any columns."""

    reason: str = Field(min_length=1)
    rows: Annotated[list[int], BeforeValidator(as_list)] = []
    where: str | None = None

    @model_validator(mode="after")
    def _says_which(self) -> Self:
        if bool(self.rows) == bool(self.where):
            raise ValueError('an exclusion has either "rows" or "where"')
        return self


class TableOptions(Options):
    target: Names = Field(min_length=1)
    inputs: Names | None = Field(default=None, min_length=1)
    keep: Names = []  # added to the default inputs
    drop: Names = []  # taken from the default inputs
    categories: Names = []  # number columns that are codes
    group: str | None = None
    source: str | None = None
    exclude: Annotated[list[Exclusion], BeforeValidator(as_list)] = []
    models: Annotated[list[Any], BeforeValidator(as_list)] = Field(default=["auto"], min_length=1)
    effort: Effort = "normal"
    seed: int = Field(default=0, ge=0, lt=2**31)
    folds: int | str | None = None  # how many, "leave-one-group-out", or the column that holds the user's own
    hold_out: float | str | None = None  # a share of the rows, or a condition
    at_least: Bound | dict[str, Bound] | None = None  # for the target, or by target
    at_most: Bound | dict[str, Bound] | None = None
    formulas: dict[str, str] = {}  # further inputs, by name
    not_done: Names = []  # columns in which a blank means that the step was not done
    solidus: float | str | None = None  # in °C, or its column: sorts steps into solution treatment and ageing
    paper_validation: bool = False  # also score on shuffled rows and on the training set
    metallurgy: bool = True
    monotonic: dict[str, Literal["rising", "falling"]] = {}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if isinstance(self.folds, int) and self.folds < 2:
            raise ValueError(f"Validation needs at least 2 folds, not {self.folds}")
        if isinstance(self.hold_out, float) and not 0 < self.hold_out < 1:
            raise ValueError(f"The share to hold out lies between 0 and 1, such as 0.2, not {self.hold_out:g}")
        if self.folds is not None and self.hold_out is not None:
            raise ValueError('Give either "folds" or "hold_out"')
        if len(self.target) > 1 and any(isinstance(limit, float | str) for limit in (self.at_least, self.at_most)):
            raise ValueError("With several targets, say which target a limit belongs to")
        return self
