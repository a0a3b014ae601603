"""How fits learn from epoch to epoch, and how far seeds and splits move their scores."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from reuters_tui.report.blocks import Picture
from reuters_tui.report.canvas import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    add_legend,
    canvas,
    name_rows,
    short,
    svg,
)
from reuters_tui.study.wording import METRIC_NAMES
from storage.fits import Record

MOST_CURVES = len(COLOURS)
MOST_CONTENDERS = 10
LONGEST_NOTE = 600  # a hierarchy's names every class


class Curve(NamedTuple):
    name: str
    epochs: Sequence[Record]
    selected: int | None
    notes: str | None  # the fit's, such as whose epochs an ensemble shows


def learning_picture(curves: Sequence[Curve], metric: str, values: int) -> Picture:
    """Of the best among a phase's `values`. The first also shows its training figures."""
    whose = f" among the best {MOST_CURVES}" if values > MOST_CURVES else ""
    metric = "accuracy" if metric == "accuracy" else "macro_f1"  # epochs record no other
    with canvas(3.4) as figure:
        losses, scores = figure.subplots(1, 2)
        handles, names = [], []
        for rank, curve in enumerate(curves):
            numbers = [epoch["epoch"] for epoch in curve.epochs]
            marked = [numbers.index(curve.selected)] if curve.selected in numbers else []
            for axes, name in ((losses, "loss"), (scores, metric)):
                (line,) = axes.plot(
                    numbers,
                    _series(curve, f"val_{name}"),
                    color=COLOURS[rank],
                    marker=MARKERS[rank],
                    markevery=marked,
                    linewidth=1.2 if rank else 2,
                    zorder=2 if rank else 3,
                )
                if not rank and f"train_{name}" in curve.epochs[0]:
                    axes.plot(numbers, _series(curve, f"train_{name}"), "--", color=ORANGE)
            handles.append(line)
            names.append(short(curve.name, 24))
        for axes, title in ((losses, "loss"), (scores, METRIC_NAMES[metric])):
            axes.set(title=f"Validation {title}", xlabel="epoch")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        handles.append(Line2D([], [], linestyle="--", color=ORANGE))
        names.append(f"{names[0]}, in training")
        columns = len(names) if sum(map(len, names)) < 80 else 4
        figure.legend(handles, names, loc="outside lower center", ncols=columns)
        caption = f"One line for each value that has epochs{whose}, marked at its scored epoch."
        for notes in dict.fromkeys(filter(None, (curve.notes for curve in curves))):
            noted = ", ".join(short(curve.name) for curve in curves if curve.notes == notes)
            caption += f" For {noted}: {short(notes, LONGEST_NOTE)}"
        return Picture("Learning curves", caption, svg(figure))


def _series(curve: Curve, name: str) -> list[float]:
    return [np.nan if epoch[name] is None else epoch[name] for epoch in curve.epochs]


def spread_picture(scores: Mapping[str, Mapping[str, Sequence[float]]], metric: str) -> Picture:
    """`scores` has, for each contender, its scores over "seed" and over "split"."""
    caption = (
        "Each mark is one fit, and the bar is their mean. A seed changes the training alone; a "
        "split also changes which rows are trained on and scored."
    )
    if len(scores) > MOST_CONTENDERS:
        caption += f" The first {MOST_CONTENDERS} of {len(scores)} configs are drawn."
    names = list(scores)[:MOST_CONTENDERS]
    noises = sorted({noise for name in names for noise in scores[name]})
    gap = 0.17 * (len(noises) - 1)
    with canvas(1.2 + 0.31 * len(noises) * len(names)) as figure:
        axes = figure.subplots()
        for row, name in enumerate(names):
            for noise, shift, style in (("seed", -gap, (BLUE, "o")), ("split", gap, (GREY, "s"))):
                if found := sorted(scores[name].get(noise, ())):
                    axes.plot(
                        found,
                        [row + shift] * len(found),
                        color=style[0],
                        marker=style[1],
                        markersize=6,
                        linewidth=0.6,
                        alpha=0.75,
                        label=f"over {noise}s",
                    )
                    axes.plot(fmean(found), row + shift, "|", color=INK, ms=14, mew=2, label="mean")
        name_rows(axes, [short(name, 44) for name in names])
        axes.grid(axis="y", visible=False)
        axes.set_xlabel(METRIC_NAMES[metric])
        add_legend(figure)
        title = "Seeds against splits" if gap else f"Spread over {noises[0]}s"
        return Picture(title, caption, svg(figure))
