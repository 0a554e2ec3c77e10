"""The base of every set of user options: checked on construction, with errors that name the option."""

from typing import Annotated, Any, Self

import pydantic

from solvus.errors import SolvusError, unknown


def as_list(value: Any) -> Any:
    """One item where several are allowed, or any collection of them (such as a DataFrame's columns)."""
    # A scikit-learn forest iterates over its trees.
    single = isinstance(value, str | dict) or not hasattr(value, "__iter__") or hasattr(value, "get_params")
    return [value] if single else list(value)


Names = Annotated[list[str], pydantic.BeforeValidator(as_list)]


class Options(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """An option given as None takes its default."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except pydantic.ValidationError as error:
            fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        name = str(fault["loc"][0]) if fault["loc"] else ""
        if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
            raise unknown("option", name, cls.model_fields)
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] in ("missing", "extra_forbidden"):
            cause = f'"{fault["loc"][-1]}" is {"missing" if fault["type"] == "missing" else "not known"}'
        raise SolvusError(f'The option "{name}" is not valid: {cause}.' if name else f"{cause}.")

    def as_given(self) -> dict[str, Any]:
        """What differs from the defaults, as plain values for a study file."""
        return self.model_dump(exclude_defaults=True)
