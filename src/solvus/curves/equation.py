"""A fitted physical law as people read it."""

from dataclasses import dataclass

from solvus.storable import storable


@storable("equation")
@dataclass(frozen=True)
class Equation:
    text: str
    constants: tuple[tuple[str, float, str], ...]  # symbol, value, unit
    remark: str = ""

    def __str__(self) -> str:
        values = ", ".join(f"{symbol} = {value:.6g} {unit}".strip() for symbol, value, unit in self.constants)
        return "\n".join(filter(None, [self.text, values, self.remark]))
