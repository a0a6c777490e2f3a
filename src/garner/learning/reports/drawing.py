"""A chart as SVG, by Matplotlib. Labels stay text, which the page's own fonts set."""

import io
import math
import threading
import warnings
from typing import cast

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from garner.learning.reports.charts import Chart
from garner.rules.wording import clipped

_WIDTH_INCHES = 6.6
_LETTERS_ACROSS = 80
_COLOURS = ("#2b6a4d", "#d09a4e", "#7d9cb5", "#a8606a", "#8579a8", "#8b9299")
_INK, _RULE = "#55584f", "#e9e7e0"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "garner",  # the same chart gives the same bytes
    "text.parse_math": False,
    "font.size": 8,
    "text.color": _INK,
    "axes.edgecolor": "#b8b5aa",
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": _RULE,
    "xtick.labelcolor": _INK,
    "ytick.labelcolor": _INK,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 6,
    "ytick.major.pad": 6,
}
_drawing = threading.Lock()  # Matplotlib's settings are global


def svg(chart: Chart) -> str:
    with _drawing, style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((_WIDTH_INCHES, chart.inches), layout="constrained")
        axes = figure.add_subplot()
        _plot(axes, chart)
        (_label_rows if chart.type == "hbar" else _label_columns)(axes, chart)
        if len(chart.series) > 1:
            names = [_clipped(name, 24) for name in chart.series]
            marks = list(axes.lines) or [bars[0] for bars in axes.containers[: len(names)]]
            figure.legend(marks, names, loc="outside lower left", ncols=3, frameon=False)
        drawn = io.StringIO()
        figure.savefig(drawn, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return "<svg" + drawn.getvalue().partition("<svg")[2]


def _plot(axes: Axes, chart: Chart) -> None:
    """Bars are stacked, those below zero apart from those above."""
    places = range(len(chart.labels))
    ends = {(place, negative): 0.0 for place in places for negative in (False, True)}
    for colour, values in zip(_COLOURS, chart.series.values(), strict=False):
        if chart.type == "line":
            points = [math.nan if value is None else value for value in values]
            axes.plot(places, points, color=colour, linewidth=1.5, marker="o", markersize=3, clip_on=False)
            continue
        sizes = [value or 0.0 for value in values]
        bases = [ends[place, size < 0] for place, size in enumerate(sizes)]
        for place, size in enumerate(sizes):
            ends[place, size < 0] += size
        (axes.barh if chart.type == "hbar" else axes.bar)(places, sizes, 0.62, bases, color=colour)


def _label_rows(axes: Axes, chart: Chart) -> None:
    """Each bar's figure stands in a column at the right, in place of a scale."""
    places = range(len(chart.labels))
    axes.set_yticks(places, [_clipped(label, 40) for label in chart.labels])
    axes.set_ylim(len(places) - 0.5, -0.5)
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)
    if chart.max:
        axes.barh(places, chart.max, 0.62, color=_RULE, zorder=0)
    for place, values in enumerate(zip(*chart.series.values(), strict=True)):
        known = [value for value in values if value is not None]
        figure = _amount(sum(known), chart.unit) if known else "not measured"
        axes.text(1.02, place, figure, transform=axes.get_yaxis_transform(), va="center")


def _label_columns(axes: Axes, chart: Chart) -> None:
    labels = [_clipped(label, 24) for label in chart.labels]
    step = math.ceil(len(labels) * (max(map(len, labels)) + 2) / _LETTERS_ACROSS)
    if step > 1 and len(labels) <= 24 and not labels[0][:1].isdigit():  # unlike dates, names can't be inferred
        axes.set_xticks(range(len(labels)), labels, rotation=35, ha="right", rotation_mode="anchor")
        cast(Figure, axes.figure).set_figheight(chart.inches + 0.04 * max(map(len, labels)))
    else:
        axes.set_xticks(range(0, len(labels), step), labels[::step])
    values = [value or 0.0 for series in chart.series.values() for value in series]
    top = max(chart.max or 0, axes.dataLim.ymax * (1 if chart.max else 1.05)) if any(values) else chart.max or 1
    axes.set_ylim(min(0, *values) and axes.get_ylim()[0], max(top, 0))
    axes.set_xlim(-0.7, len(labels) - 0.3)
    axes.grid(axis="y")
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=all(map(float.is_integer, values))))
    axes.yaxis.set_major_formatter(lambda value, _: _amount(float(value), chart.unit))


def _amount(value: float, unit: str) -> str:
    digits = f"{abs(value):,.{2 if abs(value) >= 1 else 6}f}".rstrip("0").rstrip(".")
    sign = "−" * (value < 0 and digits != "0")
    if unit in ("$", "€", "£", "¥"):
        return sign + unit + digits + "0" * (digits[-2:-1] == ".")
    return f"{sign}{digits}{unit}" if unit in ("", "%") else f"{sign}{digits} {_clipped(unit, 12)}"


def _clipped(label: str, most: int) -> str:
    return clipped("".join(filter(str.isprintable, " ".join(label.split()))), most)
