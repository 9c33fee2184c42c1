"""The search's best score against time, beside what each heuristic contributed."""

import math
from collections.abc import Callable
from typing import NamedTuple

from dagstorm.report.drawing import POSITIVE, RIVAL
from dagstorm.report.markup import render
from dagstorm.report.picture import Picture
from dagstorm.report.subject import Reported
from dagstorm.report.text import duration, number, text_width

_CURVE_WIDTH, _CURVE_HEIGHT = 380, 200
_BAR_WIDTH, _BAR_PITCH, _FIGURE_WIDTH = 90, 22, 68
_TOP, _BOTTOM = 56, 48


class Bar(NamedTuple):
    length: float
    figure: str


def draw_convergence(result: Reported) -> Picture:
    began, *later = (
        result.phases.get(step, 0.0) for step in ("preparation", "confirmation", "orientation", "resampling")
    )
    points = result.trace.itertuples(index=False)
    trace = [(max(at - began, 0.0), score) for at, score in points if math.isfinite(score)]
    trace = trace or [(0.0, result.score)]
    best = trace[-1][1]
    # The same graph, summed in another order, can seem to gain in the last digits.
    found_after = next(at for at, score in trace if math.isclose(score, best, rel_tol=1e-12))
    end = max(result.seconds - began - sum(later), trace[-1][0], 1e-6)
    # Nearly all the gain comes at once. The shortfall, on a scale logarithmic above 1, shows the rest.
    decades = max(1, math.ceil(math.log10(max(best - trace[0][1], 1))))

    def depth(shortfall: float) -> float:
        return _CURVE_HEIGHT * (shortfall if shortfall < 1 else 1 + math.log10(shortfall)) / (decades + 1)

    corners = [(_CURVE_WIDTH * seconds / end, depth(best - score)) for seconds, score in trace]
    steps = dict.fromkeys(f"H{x:.0f}V{y:.0f}" for x, y in corners)
    shortfalls = [0, *(10**power for power in range(0, decades + 1, math.ceil(decades / 7)))]
    levels = [(depth(shortfall), f"{shortfall:,}") for shortfall in shortfalls]
    left = 24 + text_width(levels[-1][1])

    usage = result.heuristics.sort_values(["gain", "calls"], ascending=False, kind="stable")
    names = [str(name) for name in usage["heuristic"]]
    calls = _bars(usage["calls"].tolist(), "{:,}".format)
    gains = _bars(usage["gain"].tolist(), number)
    bars_left = left + _CURVE_WIDTH + 48
    names_width = max([90, *map(text_width, names)]) + 10
    width = math.ceil(bars_left + names_width + 2 * (_BAR_WIDTH + _FIGURE_WIDTH) + 16 if names else bars_left)
    height = _TOP + max(_CURVE_HEIGHT + _BOTTOM, _BAR_PITCH * len(names) + 16)
    svg = render(
        "convergence.svg",
        size=(width, height),
        origin=(left, _TOP),
        frame=(_CURVE_WIDTH, _CURVE_HEIGHT),
        best=f"{best:,.1f}".replace("-", "\N{MINUS SIGN}"),
        line=f"M{corners[0][0]:.0f},{corners[0][1]:.0f}{''.join(steps)}H{_CURVE_WIDTH}",
        found=_CURVE_WIDTH * found_after / end,
        found_after=found_after,
        levels=levels,
        times=[(_CURVE_WIDTH * tick / end, duration(tick) if tick else "0") for tick in _ticks(end)],
        bars_left=bars_left,
        columns=[
            (names_width, "calls", RIVAL, calls),
            (names_width + _BAR_WIDTH + _FIGURE_WIDTH, "score gained", POSITIVE, gains),
        ],
        names=names,
        pitch=_BAR_PITCH,
        colour=POSITIVE,
    )
    return Picture(str(svg), width, height)


def _bars(values: list[float], spell: Callable[[float], str]) -> list[Bar]:
    most = max((value for value in values if 0 < value < math.inf), default=1.0)
    return [Bar(_BAR_WIDTH * min(max(0.0, value / most), 1.0), spell(value)) for value in values]


def _ticks(end: float) -> list[float]:
    """Up to six round numbers from zero."""
    power = 10.0 ** math.floor(math.log10(end / 5))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if end / (power * factor) < 6)
    return [step * count for count in range(int(end / step) + 1)]
