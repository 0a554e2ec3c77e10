"""Which features a sensor gets from the user's options."""

from dataclasses import replace

from solvus.errors import SolvusError, listed
from solvus.signals import features
from solvus.signals.features.statistics import hertz
from solvus.signals.options import SignalOptions
from solvus.signals.sensors import Sensor


def with_features(sensor: Sensor, options: SignalOptions) -> Sensor:
    wanted = set(features.families_named(options.features))
    if "auto" in options.features:
        wanted |= {*(() if options.window else features.WHOLE_RUN), *["bands"] * bool(options.bands)}
    lines = options.lines or (
        features.PAPER_LINES if {"lines", "ratios"} & set(options.features) or "lines" in wanted else {}
    )
    if not lines:
        wanted.discard("ratios")
    if "paper" in options.features and sensor.column in options.hits:
        wanted.discard("bands")  # of acoustic emission, that set takes the hits alone
    families = tuple(name for name, one in features.FAMILIES.items() if name in wanted and one.kind == sensor.kind)
    sensor = replace(sensor, families=families)
    if "bands" in families:
        sensor = replace(sensor, bands=tuple(options.bands) or features.PAPER_BANDS)
        if (highest := max(high for _, high in sensor.bands)) > sensor.rate / 2 * 1.001:
            raise SolvusError(
                f'The bands reach {hertz(highest)}, but "{sensor.name}" is sampled at {hertz(sensor.rate)} and holds '
                f'nothing above {hertz(sensor.rate / 2)}. Give lower ones with the option "bands".'
            )
    if {"lines", "ratios"} & set(families):
        low, high = sensor.wavelengths.min(), sensor.wavelengths.max()
        if outside := [name for name, centre in lines.items() if not low <= centre <= high]:
            raise SolvusError(
                f'The line {listed(outside)} lies outside the range of "{sensor.name}", {low:g} to {high:g} nm. '
                'Name lines within it with the option "lines".'
            )
        sensor = replace(sensor, lines=dict(lines))
    return sensor
