"""Draws a `Figure` with matplotlib, in the same bytes each time and with no change to matplotlib's own settings.

Letters are drawn as outlines from fonts that are installed with the product, so a picture looks the same anywhere.
"""

import io
import re
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.figure
import matplotlib.style
import numpy as np
import pylopdf_fonts_ko
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties

from derive.errors import InputError
from derive.files import write_files
from derive.options import Options
from derive.render.wording import Maths, Wording, Words, as_plain
from derive.steps import Contours, Figure, Panel, Series, Value

KINDS = ("svg", "pdf", "png")
_COLOURS = ("#30343b", "#0b64a8", "#d1541a", "#14876b")
_MANY = 2000
"""More dots than this are drawn as one bitmap, so that a file does not grow with the data."""
_STYLE = {
    "font.size": 9.5,
    "mathtext.fontset": "cm",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.formatter.limits": (-4, 6),
    "axes.titley": 1.0,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "legend.frameon": False,
    "savefig.dpi": 200,
}
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}


def save_figure(figure: Figure, path: str | Path, *, force: bool = False, **choices: Any) -> Path:
    """Writes a .svg, .pdf or .png file. `choices` are those of `Options`, such as `lang="ko"`."""
    path = Path(path)
    kind = path.suffix.lower().lstrip(".")
    if kind not in KINDS:
        raise InputError(f"cannot draw {path}: its name must end in .svg, .pdf or .png")
    write_files({path: draw(figure, Options.load(**choices), kind)}, force=force)
    return path


def draw(figure: Figure, options: Options, kind: str) -> bytes:
    file = io.BytesIO()
    # The salt keeps the ids of two pictures apart when they share a web page.
    with matplotlib.style.context(["default", {**_STYLE, "svg.hashsalt": figure.name}]):
        canvas = matplotlib.figure.Figure(figsize=figure.size)
        for axes, panel in zip(canvas.subplots(1, len(figure.panels), squeeze=False)[0], figure.panels, strict=True):
            _draw_panel(axes, panel, Wording(options))
        _set_margins(canvas, figure)
        canvas.savefig(file, format=kind, metadata=_UNDATED[kind])
    return file.getvalue()


def _set_margins(canvas: matplotlib.figure.Figure, figure: Figure) -> None:
    """From the length of the tick labels. matplotlib's own layout would draw everything three times to find them."""
    width, height = figure.size
    labels = [axes.yaxis.get_major_formatter().format_ticks(list(axes.get_yticks())) for axes in canvas.axes]
    left = 0.42 + 0.078 * max(len(label) for each in labels for label in each)
    top = 0.3 if any(panel.title is not None for panel in figure.panels) else 0.18
    panel_width = (width - 0.25) / len(figure.panels) - left
    canvas.subplots_adjust(left / width, 0.5 / height, 1 - 0.25 / width, 1 - top / height, wspace=left / panel_width)


def _draw_panel(axes: Axes, panel: Panel, wording: Wording) -> None:
    def label(value: Value | None) -> str:
        return _label(wording(value))

    if panel.x_axis:
        axes.axhline(0, color="#808080", linewidth=0.7)
    handles, names = [], []
    for layer in panel.layers:
        if isinstance(layer, Contours):
            axes.contour(layer.x, layer.y, layer.z, levels=layer.levels or 10, colors="#b4bcc6", linewidths=0.7)
            continue
        handle = _draw_series(axes, layer)
        if layer.label is not None:
            handles.append(handle)
            names.append(label(layer.label))
        for point, mark in zip(layer.points, layer.marks, strict=False):
            axes.annotate(label(mark), point, xytext=(3, -11), textcoords="offset points", fontproperties=_font(10))
    axes.autoscale_view()
    axes.set_xlim(panel.x_limits or axes.get_xlim())
    axes.set_ylim(panel.y_limits or axes.get_ylim())
    axes.set_aspect("equal" if panel.true_angles else "auto")
    axes.locator_params(nbins=6)
    axes.set_xlabel(label(panel.x_label), fontproperties=_font(10.5))
    axes.set_ylabel(label(panel.y_label), fontproperties=_font(10.5))
    axes.set_title(label(panel.title), fontproperties=_font(10))
    if handles:
        crowded = any(isinstance(layer, Series) and len(layer.points) > _MANY for layer in panel.layers)
        place: Any = "upper left" if crowded else "best"
        axes.legend(handles, names, prop=_font(8.5), loc=place, frameon=True, edgecolor="none", framealpha=0.85)


def _draw_series(axes: Axes, series: Series) -> Any:
    points = np.asarray(series.points, dtype=float).reshape(-1, 2)
    colour, dashes, many = _COLOURS[series.accent % len(_COLOURS)], "--" if series.dashed else "-", len(points) > _MANY
    if series.kind == "segments":
        pairs = list(points.reshape(-1, 2, 2))
        return axes.add_collection(LineCollection(pairs, colors=colour, linestyles=dashes, lw=0.9, rasterized=many))
    dot = 4.5 if len(points) <= 30 else 1 if many else 2.6
    looks: dict[str, dict[str, Any]] = {
        "points": {"linestyle": "none", "marker": "o", "markersize": dot, "zorder": 1.5 if many else 3},
        "line": {"linestyle": dashes, "linewidth": 1.4},
        "path": {"linestyle": dashes, "linewidth": 1.1, "marker": "o", "markersize": min(dot, 3.2)},
    }
    return axes.plot(*points.T, color=colour, markeredgewidth=0, rasterized=many, **looks[series.kind])[0]


@cache
def _font(size: float) -> FontProperties:
    """Noto Sans KR has Latin, Greek and Hangul, and matplotlib finds no second font for a label with mathematics."""
    return FontProperties(fname=pylopdf_fonts_ko.sans_path(), size=size, math_fontfamily="cm")


def _label(words: Words) -> str:
    """matplotlib's mathematics has no Korean letters and no matrices, so such a formula is drawn as plain text."""
    return "".join(
        f"${_mathtext(run.latex)}$"
        if isinstance(run, Maths) and not re.search(r"[^ -~]|\\begin|\\[&#^]", run.latex)
        else as_plain((run,)).replace("$", r"\$")
        for run in words
    )


def _mathtext(source: str) -> str:
    """matplotlib reads a small part of LaTeX."""
    source = re.sub(r"\\[Bb]igg?[lr]", "", source)
    for command, known in {r"[lr]Vert": "Vert", r"[lr]vert": "vert", "ne": "neq", "ge": "geq", "le": "leq"}.items():
        source = re.sub(rf"\\{command}\b", rf"\\{known}", source)
    return source
