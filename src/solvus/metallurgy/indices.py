"""Inputs that metallurgy derives from others. Each family turns recognised columns into named formulas."""

from collections.abc import Callable, Mapping

from solvus.formulas import bracketed
from solvus.metallurgy.elements import ELEMENTS, element_columns
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.quantities import named
from solvus.metallurgy.steps import heat_treatment_steps

Typical = Mapping[str, float]  # the mean of each number column
Formulas = dict[str, str]

_HOURS = {"s": 1 / 3600, "sec": 1 / 3600, "ms": 1 / 3.6e6, "min": 1 / 60, "day": 24}  # by a unit's first letters
_IIW = {"C": 1, "Mn": 6, "Cr": 5, "Mo": 5, "V": 5, "Ni": 15, "Cu": 15}  # divisors
_PCM = {"C": 1, "Si": 30, "Mn": 20, "Cu": 20, "Cr": 20, "Ni": 60, "Mo": 15, "V": 10, "B": 0.2}


def tempering(typical: Typical) -> Formulas:
    """Hollomon-Jaffe, or Larson-Miller: T (20 + log t), in kelvin and hours. A step not done is a moment at 25 °C."""
    formulas = {}
    for step in heat_treatment_steps(typical):
        hours = _filled(step.time, _HOURS.get(split_header(step.time).unit[:3], 1))
        parameter = f"fill({_kelvin(step.temperature)}, 298) * (20 + log10(max({hours}, 0.0001)))"
        formulas[f"Hollomon-Jaffe of {step.temperature}"] = parameter
    return formulas


def log_time(typical: Typical) -> Formulas:
    """A step not done counts as a thousandth of the usual time."""
    times = [name for name in _columns(typical, "time") if typical[name] > 0]
    return {f"log {name}": f"log10({_filled(name, 1)} + {typical[name] / 1000:.2g})" for name in times}


def inverse_temperature(typical: Typical) -> Formulas:
    return {f"1000 / {name}": f"1000 / {_kelvin(name)}" for name in _columns(typical, "temperature")}


def hot_working(typical: Typical) -> Formulas:
    """ln Z of Zener and Hollomon, for an activation energy of 300 kJ/mol."""
    rates = [name for name in typical if "strain rate" in split_header(name).words]
    temperatures = _columns(typical, "temperature")
    if len(rates) != 1 or len(temperatures) != 1:
        return {}
    return {"ln Zener-Hollomon": f"ln({bracketed(rates[0])}) + 36082 / {_kelvin(temperatures[0])}"}


def carbon_equivalents(typical: Typical) -> Formulas:
    shares = _percentages(typical)
    is_steel = {"C", "Mn"} <= set(shares) and shares.get("Fe", ("", 100))[1] > 50
    if not is_steel or any(share.basis == "at" for share in element_columns(typical).values()):
        return {}
    return {
        name: " + ".join(f"{shares[symbol][0]} / {divisor}" for symbol, divisor in divisors.items() if symbol in shares)
        for name, divisors in (("carbon equivalent IIW", _IIW), ("carbon equivalent Pcm", _PCM))
    }


def mixing(typical: Typical) -> Formulas:
    """Valence electron count, size mismatch and mixing entropy, for concentrated alloys given in full."""
    import periodictable

    shares = _percentages(typical)
    if not _is_complete(shares) or max(mean for _, mean in shares.values()) > 80:
        return {}
    by_weight = all(share.basis == "wt" for share in element_columns(typical).values())
    atoms = {
        symbol: f"{formula} / {periodictable.elements.symbol(symbol).mass:.4g}" if by_weight else formula
        for symbol, (formula, _) in shares.items()
    }
    total = f"sum({', '.join(atoms.values())})"

    def mean(value: Callable[[str], object]) -> str:
        return f"(sum({', '.join(f'{amount} * {value(symbol)}' for symbol, amount in atoms.items())}) / {total})"

    radius, squared = mean(lambda symbol: ELEMENTS[symbol].radius), mean(lambda symbol: ELEMENTS[symbol].radius ** 2)
    return {
        "valence electron count": mean(lambda symbol: ELEMENTS[symbol].valence),
        "size mismatch": f"sqrt(max({squared} / {radius} ^ 2 - 1, 1e-8))",
        "mixing entropy": f"ln({total}) - " + mean(lambda symbol: f"ln(max({atoms[symbol]}, 1e-12))"),
    }


def energy(typical: Typical) -> Formulas:
    """Heat input, energy density and the laser indices, up to the constant factors of their units."""
    power, speed, beam, current, voltage, hatch = (
        next(map(bracketed, _columns(typical, quantity)), "")
        for quantity in ("power", "speed", "beam diameter", "current", "voltage", "hatch spacing")
    )
    layer = next((bracketed(name) for name in _columns(typical, "dimension") if "layer" in name.lower()), "")
    power = power or (current and voltage and f"({current} * {voltage})")
    needs = {
        "heat input": (f"{power} / {speed}", power, speed),
        "power density": (f"{power} / {beam} ^ 2", power, beam),
        "interaction time": (f"{beam} / {speed}", beam, speed),
        "power factor": (f"{power} / {beam}", power, beam),
        "specific point energy": (f"{power} * {beam} / {speed}", power, beam, speed),
        "energy density": (f"{power} / ({speed} * {hatch} * {layer})", power, speed, hatch, layer),
    }
    return {name: formula for name, (formula, *parts) in needs.items() if all(parts)}


FAMILIES: dict[str, Callable[[Typical], Formulas]] = {
    "tempering": tempering,
    "log time": log_time,
    "1/T": inverse_temperature,
    "hot working": hot_working,
    "carbon equivalents": carbon_equivalents,
    "mixing": mixing,
    "energy": energy,
}


def derived_inputs(typical: Typical) -> Formulas:
    return {name: formula for family in FAMILIES.values() for name, formula in family(typical).items()}


def _columns(typical: Typical, quantity: str) -> list[str]:
    return [name for name in typical if named(name, quantity)]


def _filled(name: str, factor: float) -> str:
    return f"fill({bracketed(name)}, 0)" + ("" if factor == 1 else f" * {factor:.9g}")


def _kelvin(name: str) -> str:
    unit = split_header(name).unit
    if unit.endswith("F"):
        return f"(({bracketed(name)} + 459.67) / 1.8)"
    return bracketed(name) if unit == "K" else f"({bracketed(name)} + 273.15)"


def _percentages(typical: Typical) -> dict[str, tuple[str, float]]:
    """Per element, the formula and the mean of its share in percent. An element not reported adds nothing."""
    return {
        share.symbol: (_filled(name, share.percent), typical[name] * share.percent)
        for name, share in element_columns(typical).items()
    }


def _is_complete(shares: dict[str, tuple[str, float]]) -> bool:
    return 95 < sum(mean for _, mean in shares.values()) < 105
