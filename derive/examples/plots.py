"""The points and curves of each figure. Drawing them is left to `render`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from derive import terms as t
from derive.examples.landscape import Landscape
from derive.examples.page import name_of_loss
from derive.steps import Contours, Figure, Panel, Point, Series, Value, phrase
from derive.terms import Sym, Term
from numeric import Ending, Trace
from numeric.arrays import Floats

_MOST_RESIDUALS = 200
"""More residual segments than this would hide the points."""
_TANGENTS = 3
_FULL_PATH = 200
_ASPECT = 1.5
"""The width of the axes over their height."""


def paired(x: Any, y: Any) -> tuple[Point, ...]:
    return tuple(zip(np.ravel(x).tolist(), np.ravel(y).tolist(), strict=True))


def span(values: Any, margin: float) -> Point:
    low, high = float(np.min(values)), float(np.max(values))
    room = margin * ((high - low) or abs(high) or 1.0)
    return low - room, high + room


def fit_panel(
    x: Floats,
    y: Floats,
    model: Callable[[Floats], Floats],
    names: Sequence[Value],
    label: Value,
    reach: Sequence[float] = (),
) -> Panel:
    """The data, the fitted curve, and a segment for each residual. The curve also passes over each x in `reach`."""
    across = np.linspace(min([x.min(), *reach]), max([x.max(), *reach]), 200)
    layers = [
        Series("points", paired(x, y), phrase("plot.data")),
        Series("line", paired(across, model(across)), label, 1),
    ]
    if len(x) <= _MOST_RESIDUALS:
        ends = paired(np.repeat(x, 2), np.column_stack([y, model(x)]))
        layers.append(Series("segments", ends, phrase("plot.residuals"), 2))
    return Panel(tuple(layers), names[0], names[1])


def residual_panel(x: Floats, residuals: Floats, x_label: Value) -> Panel:
    return Panel((Series("points", paired(x, residuals), accent=2),), x_label, phrase("plot.residual"), x_axis=True)


def _curve(function: Callable[[Any], Any], limits: Point) -> tuple[Point, ...]:
    across = np.linspace(*limits, 160)
    return paired(across, [_or_nothing(function, [x]) for x in across])


def _or_nothing(function: Callable[[Any], Any], point: Sequence[float]) -> float:
    """NaN leaves a gap in the picture where the function has no value."""
    try:
        return float(function(point))
    except ValueError:
        return np.nan


def tangents(land: Landscape, trace: Trace) -> Figure:
    """Newton's first steps in one variable. For a minimum they are taken on the graph of the derivative."""
    is_root, (variable,) = land.derivation.kind == "newton-root", land.coordinates
    function = land.value if is_root else land.gradient
    xs = np.ravel(trace.iterates[: _TANGENTS + 1])
    # An iterate that is far off would squeeze the others into one spot.
    xs = xs[: max(2, int(np.cumprod(np.abs(xs - xs[0]) <= 4 * abs(xs[1] - xs[0])).sum()))]
    ys = np.array([_or_nothing(function, [x]) for x in xs])
    x_limits = span(xs, 0.3)
    curve = _curve(function, x_limits)
    low, high = span([0, *ys[np.isfinite(ys)]], 0.22)
    name = t.Apply(name_of_loss(land.derivation).name, (variable,), 0 if is_root else 1)
    feet = paired(xs, 0 * xs)
    marks = [_numbered(variable, k) for k in range(len(xs))]
    apart = [k for k in range(len(xs)) if all(abs(xs[k] - x) > 0.04 * np.ptp(x_limits) for x in xs[:k])]
    layers = (
        Series("line", curve, name),
        Series("segments", paired(np.repeat(xs[:-1], 2), np.column_stack([0 * ys, ys])[:-1]), dashed=True, accent=1),
        Series(
            "segments", paired(np.repeat(xs, 2)[1:-1], np.column_stack([ys, 0 * ys])[:-1]), phrase("plot.tangents"), 2
        ),
        Series("points", paired(xs[:-1], ys[:-1]), accent=2),
        Series("points", tuple(feet[k] for k in apart), accent=1, marks=tuple(marks[k] for k in apart)),
    )
    panel = Panel(layers, variable, name, x_limits=x_limits, y_limits=(low, high), x_axis=True)
    return Figure("tangents", phrase("plot.tangents-root" if is_root else "plot.tangents-minimum", name=name), (panel,))


def _numbered(variable: Term, k: int) -> Term:
    is_plain = isinstance(variable, Sym) and not set(variable.name) & set("_^")
    return Sym(f"{variable.latex()}_{k}" if is_plain else f"{variable.latex()}^{{({k})}}")


def contours(land: Landscape, paths: Sequence[tuple[Value | None, Trace]], caption: str) -> Figure:
    """Level curves of a function of two numbers, under the path of each run. A label goes in the legend."""
    walks = [_walk(trace) for _, trace in paths]
    x_limits, y_limits, true_angles = _window(np.vstack(walks), walks[0][-1])
    across, up = np.linspace(*x_limits, 90), np.linspace(*y_limits, 60)
    z = np.array([[_or_nothing(land.value, [x, y]) for x in across] for y in up])
    levels = np.unique(np.nanquantile(z, [0.015, 0.05, 0.11, 0.2, 0.31, 0.44, 0.58, 0.72, 0.85, 0.95]))
    layers: list[Series | Contours] = [
        Contours(tuple(across.tolist()), tuple(up.tolist()), tuple(map(tuple, z.tolist())), tuple(levels.tolist()))
    ]
    for accent, ((label, _), walk) in enumerate(zip(paths, walks, strict=True), 1):
        layers.append(Series("path", paired(*walk.T), label, accent, dashed=accent > 1))
    layers.append(Series("points", paired(*walks[0][:1].T), marks=(phrase("plot.start"),)))
    first, second = land.coordinates
    panel = Panel(tuple(layers), first, second, x_limits=x_limits, y_limits=y_limits, true_angles=true_angles)
    return Figure("contours", phrase(caption, name=name_of_loss(land.derivation)), (panel,))


def _walk(trace: Trace) -> Floats:
    """The start of a run that diverged. Of any other the whole, with the later points of a long one thinned out."""
    points = np.array(trace.iterates)
    if trace.ending is Ending.DIVERGED:
        return points[:5]
    later = np.arange(len(points) - 1, _FULL_PATH - 1, -(len(points) // _FULL_PATH + 1))[::-1]
    return np.vstack([points[:_FULL_PATH], points[later]])


def _window(points: Floats, end: Floats) -> tuple[Point, Point, bool]:
    """The limits of both axes, and whether they have one scale. They do unless it would flatten the path."""
    # The picture reaches a little way past the end of the path, so that the curves can close round it.
    points = np.vstack([points, end + 0.45 * (end - points)])
    middle, extent = (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0) / (_ASPECT, 1)
    has_one_scale = bool(extent.min() > extent.max() / 8 or extent.min() < extent.max() / 1e9)
    half = 0.62 * (extent.max() if has_one_scale else extent) * np.array([_ASPECT, 1])
    (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
    return (left, right), (bottom, top), has_one_scale
