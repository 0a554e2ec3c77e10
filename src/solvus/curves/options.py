"""Everything that can be said about a fit of curves. The same names serve Python and the study file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, StrictStr, model_validator

from solvus.curves.preparation import Step
from solvus.curves.quantities import Kind, Loading, Measure
from solvus.learning.defaults import Effort
from solvus.options import Names, Options, as_list

Size = PositiveFloat | StrictStr | None  # a number, or the column that has it
Constant = Literal[
    "resistivity", "specific heat", "density", "modulus", "expansion", "yield stress", "melting temperature"
]  # fmt: skip
SIZES = ("area", "diameter", "width", "thickness", "length")


class CurveOptions(Options):
    x: str | None = Field(default=None, description="The column along the curve, such as strain or time.")
    y: str | None = Field(default=None, description="The column to predict.")
    specimen: str | None = Field(default=None, description="The column that names each test.")
    inputs: Names | None = Field(default=None, min_length=1, description="The settings to learn from.")
    categories: Names = Field(default=[], description="Number settings that are codes.")
    group: str | None = Field(default=None, description="Tests with the same value stay together in validation.")
    index: str | None = Field(default=None, description="A table with a row of settings per specimen.")
    pattern: str | None = Field(default=None, description="Where names hold the settings: {alloy}_{temperature}C_*")
    sheet: str | None = Field(default=None, description="The sheet of a workbook.")
    encoding: str | None = Field(default=None, description="The code page of text files.")
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark, where a file leaves doubt.")
    missing: Names = Field(default=[], description="Further marks for no value.")
    exclude: Names = Field(default=[], description="Specimens to leave out.")
    stopped: bool | Names = Field(default=False, description="Tests that did not fail: all, their names, or a column.")
    skip: Annotated[list[Step], BeforeValidator(as_list)] = Field(default=[], description="Preparation to leave out.")

    kind: Kind | None = Field(default=None, description="What the curves are, if their headers do not say.")
    measure: Measure | None = Field(default=None, description="Whether stress and strain are engineering or true.")
    loading: Loading | None = Field(default=None, description="Tension or compression.")
    crosshead: bool = Field(default=False, description="The strain was calculated from crosshead travel.")
    area: Size = Field(default=None, description="Cross-section in mm², or its column.")
    diameter: Size = Field(default=None, description="Diameter in mm, or its column.")
    width: Size = Field(default=None, description="Width in mm, or its column.")
    thickness: Size = Field(default=None, description="Thickness in mm, or its column.")
    length: Size = Field(default=None, description="Gauge length or height in mm, or its column.")

    toe: bool = Field(default=False, description="Shift each curve so that its elastic line meets the origin.")
    compliance: PositiveFloat | None = Field(default=None, description="Remove the machine's stretch, in mm/kN.")
    modulus: PositiveFloat | None = Field(default=None, description="Remove it by the known modulus, in GPa.")
    friction: float | None = Field(default=None, gt=0, le=0.577, description="Remove friction of this coefficient.")
    heating: PositiveFloat | None = Field(
        default=None, description="Remove softening by deformation heat, given the heat capacity in J/(cm³ K)."
    )

    models: Annotated[list[Any], BeforeValidator(as_list)] = Field(default=["auto"], min_length=1)
    roles: dict[str, str] = Field(default={}, description="The input that is the temperature, strain rate, ...")
    constants: dict[Constant, PositiveFloat] = Field(default={}, description="Material constants for physical laws.")
    effort: Effort = "normal"
    folds: int | None = Field(default=None, ge=2)
    paper_validation: bool = Field(default=False, description="Also score point-by-point models on shuffled points.")
    seed: int = Field(default=0, ge=0, lt=2**31)

    @property
    def reading(self) -> dict[str, Any]:
        """What applies to every file that is read."""
        return {"encoding": self.encoding, "decimal": self.decimal, "missing": self.missing}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.compliance and self.modulus:
            raise ValueError('Give either "compliance" or "modulus": each removes the stretch of the machine')
        if sum(size is not None for size in (self.area, self.diameter, self.width)) > 1:
            raise ValueError('Give the cross-section once: as "area", as "diameter", or as "width" and "thickness"')
        return self
