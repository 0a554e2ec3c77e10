"""Why a row was predicted badly. Each test gives its evidence in a few words, or nothing."""

from collections.abc import Callable

import numpy as np

from solvus.arrays import Indices
from solvus.columns.domain import outside_columns
from solvus.tables.evidence import Evidence
from solvus.tables.result import TargetFit
from solvus.tables.series import Series

_WILD = 3.0  # times the reach of its interval, that a value must miss by to be taken for a slip
_SLIPS = (10.0, 100.0, 1000.0)
_SWAP = "digits swapped"
_JUMP = 2.5  # times the usual step of its series
_SPARSE = 0.85  # the share of rows that lie nearer to the training data than one with few neighbours


def mistyped_target(evidence: Evidence, row: int) -> str:
    """A wild value that no neighbour supports, and that a common slip would explain."""
    measured, predicted = evidence.fit.measured[row], evidence.predicted[row]
    lower, upper = evidence.interval(row)
    if abs(measured - predicted) <= _WILD * max(upper - predicted, predicted - lower):
        return ""
    around = evidence.fit.measured[evidence.neighbours(row)]
    least, most = min(lower, around.min()), max(upper, around.max())
    # Where values differ tenfold from row to row, a shifted decimal point would fit by chance.
    if least - (most - least) / 2 <= measured <= most + (most - least) / 2:
        return ""
    fitting = {value: slip for value, slip in _slips(measured).items() if least <= value <= most}
    if not fitting:
        return ""
    meant = min(fitting, key=lambda value: abs(value - predicted))
    if fitting[meant] == _SWAP and most - least > abs(measured - meant) / 4:  # so loose a fit happens by chance
        return ""
    return f"{meant:g} ({fitting[meant]}) would fit the prediction and the nearest rows"


def mistyped_input(evidence: Evidence, row: int) -> str:
    """An input far from all the others, in a row whose result is usual for the value that a slip would explain."""
    for place, column in enumerate(evidence.fit.response.encoding.columns):
        value, rest = evidence.given[row, place], np.delete(evidence.given[:, place], row)
        rest = rest[~np.isnan(rest)]
        if column.categories or len(np.unique(rest)) < 2 or not value > 0 or rest.min() <= 0:
            continue
        # A column that spans decades has lone extremes by design.
        if rest.max() < 10 * rest.min() and not rest.min() / 3 < value < 3 * rest.max():
            for meant, slip in _slips(value).items():
                if rest.min() <= meant <= rest.max():
                    return (
                        f"{column.name} is {value:g}, the others {rest.min():g} to {rest.max():g}; "
                        f"{meant:g} ({slip}) would fit"
                    )
    return ""


def beyond_limit(evidence: Evidence, row: int) -> str:
    measured, (low, high) = evidence.fit.measured[row], evidence.limits(row)
    if low - evidence.tolerance <= measured <= high + evidence.tolerance:
        return ""
    return f"it lies beyond the physical limit of {np.clip(measured, low, high):g}"


def disagreeing_repeats(evidence: Evidence, row: int) -> str:
    """The row's own repeats lie at least halfway toward the prediction."""
    fit, repeats = evidence.fit, evidence.others(evidence.settings, row)
    results = fit.measured[repeats]
    if fit.classes:
        differing = int(np.sum(results != fit.measured[row]))
        return f"another class in {differing} of its {len(repeats)} repeats" if 3 * differing > len(repeats) else ""
    if not len(repeats) or (fit.measured[row] - np.median(results)) / evidence.residuals[row] < 0.5:
        return ""
    span = f"{results.min():g}" + (f" to {results.max():g}" if np.ptp(results) else "")
    return f"the same setting also gave {span} ({_rows(fit, repeats)})"


def saturation(evidence: Evidence, row: int) -> str:
    """The measurement lies at a limit, or on a plateau that ends a series, and the prediction is on the slope."""
    measured, tolerance = evidence.fit.measured[row], evidence.tolerance
    for limit in evidence.limits(row):
        if abs(measured - limit) <= tolerance and abs(measured - limit) <= 0.05 * abs(evidence.residuals[row]):
            return f"the measurement is at the limit of {limit:g}"
    for series in evidence.series_singling_out(row):
        levels = series.levels(evidence.fit.measured)
        level, beside = np.abs(levels - measured) <= tolerance, np.sign(evidence.residuals[row]) * (measured - levels)
        moves = beside.max() > 5 * tolerance and beside.min() >= -tolerance
        if moves and (level[:3].all() or level[-3:].all()):
            return f"the measurements level off near {measured:g} along {evidence.input_name(series.column)}"
    return ""


def jump(evidence: Evidence, row: int) -> str:
    """One step of a series dwarfs the others, and the prediction falls toward its far side."""
    for series in evidence.series_singling_out(row):
        own = series.step_of(row)
        for other in (own - 1, own + 1):
            if 0 <= other < len(series.steps) and (change := _jump_between(evidence, series, row, own, other)):
                first, second = series.steps[sorted((own, other))]
                return f"{change} between {evidence.input_name(series.column)} {first:g} and {second:g}"
    return ""


def few_neighbours(evidence: Evidence, row: int) -> str:
    folds, encoding = evidence.fit.validation.folds, evidence.fit.response.encoding
    outside = outside_columns(encoding, evidence.given[folds != folds[row]], evidence.given[[row]])[0]
    if outside.any():
        return f"its {evidence.input_name(int(outside.argmax()))} lies outside the data that it was predicted from"
    nearer = np.mean(evidence.remoteness[evidence.fit.validation.held_out] < evidence.remoteness[row])
    return f"{nearer:.0%} of the rows had a nearer neighbour to learn from" if nearer >= _SPARSE else ""


def group_offset(evidence: Evidence, row: int) -> str:
    fit = evidence.fit
    others = evidence.others(fit.grouping.numbers, row)
    others = others[fit.validation.held_out[others]]
    if not len(others):
        return ""
    rest, offset = f"the rest of its group ({_rows(fit, others)})", np.median(evidence.residuals[others])
    if fit.classes:
        return f"{rest} is mostly called wrong too" if np.mean(evidence.residuals[others] != 0) > 0.5 else ""
    if offset / evidence.residuals[row] < 0.5:
        return ""
    return f"{rest} also lies about {abs(float(f'{offset:.3g}')):g} {'above' if offset > 0 else 'below'} the prediction"


def disagreeing_neighbours(evidence: Evidence, row: int) -> str:
    """Two near rows that contradict each other each pull the other's prediction away."""
    near = evidence.neighbours(row)
    opposed = near[evidence.residuals[near] / evidence.residuals[row] < -0.5]
    return f"the error runs the other way in {_rows(evidence.fit, opposed)}, nearby" if len(opposed) else ""


Test = Callable[[Evidence, int], str]
# The first test that speaks names the cause. Those marked also apply to classes.
CAUSES: tuple[tuple[str, Test, bool], ...] = (
    ("probable typing error", mistyped_target, False),
    ("probable typing error", mistyped_input, True),
    ("beyond the limit", beyond_limit, False),
    ("repeats disagree", disagreeing_repeats, True),
    ("saturation", saturation, False),
    ("jump", jump, True),
    ("few neighbours", few_neighbours, True),
    ("whole group is off", group_offset, True),
    ("neighbours disagree", disagreeing_neighbours, False),
)


def _slips(value: float) -> dict[float, str]:
    """What may have been meant."""
    meant = {value * factor**way: "decimal point or unit" for factor in _SLIPS for way in (-1, 1)}
    digits, exponent = f"{abs(value):.9e}".split("e")
    if digits[2] != "0":
        meant[np.sign(value) * float(f"{digits[2]}.{digits[0]}{digits[3:]}e{exponent}")] = _SWAP
    return {**meant, -value: "sign"}


def _jump_between(evidence: Evidence, series: Series, row: int, own: int, other: int) -> str:
    fit, (first, second) = evidence.fit, sorted((own, other))
    if fit.classes:
        beside = fit.measured[series.rows[series.values == series.steps[other]]]
        return "the class changes" if (beside == evidence.predicted[row]).all() else ""
    if len(series.steps) < 4:
        return ""
    levels = series.levels(fit.measured)
    changes = np.abs(np.diff(levels))
    # A long gap, or the long last step of a geometric series, explains a large change without a jump.
    slopes = changes / np.diff(series.steps)
    stands_out = all(sizes[first] > _JUMP * np.median(np.delete(sizes, first)) for sizes in (changes, slopes))
    if not stands_out or (levels[own] - levels[other]) / evidence.residuals[row] < 0.75:
        return ""
    return f"the measurement goes from {levels[first]:g} to {levels[second]:g}"


def _rows(fit: TargetFit, rows: Indices) -> str:
    if len(rows) > 4:
        return f"{len(rows)} rows"
    return f"row{'s' if len(rows) > 1 else ''} {', '.join(map(str, fit.rows[rows] + 1))}"
