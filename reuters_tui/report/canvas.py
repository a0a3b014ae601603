"""The look of every figure, and the way from Matplotlib to SVG."""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from rich.cells import cell_len, set_cell_size

from reuters_tui.study.wording import printable

WIDTH = 10  # inches
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
ORANGE, BLUE = COLOURS[:2]
INK, GREY, FAINT = "#1f2933", "#667280", "#e6e9ed"
MARKERS = "Dos^vP"

_STYLE: dict[str, Any] = {
    # The reader's browser sets the text, so it has every script that the reader has fonts for.
    "svg.fonttype": "none",
    "svg.hashsalt": "reuters-tui",
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "grid.color": FAINT,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "lines.markersize": 5,
}
_ONE_AT_A_TIME = threading.Lock()  # Matplotlib's style is global


@contextmanager
def canvas(height: float, width: float = WIDTH) -> Iterator[Figure]:
    """A figure in our style, whatever the user's matplotlibrc says. Call `svg` inside it."""
    with _ONE_AT_A_TIME, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # Matplotlib's font only measures the text here.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield Figure((width, height), layout="constrained")


def svg(figure: Figure) -> bytes:
    content = io.BytesIO()
    # savefig would draw it twice.
    metadata = {"Date": None, "Creator": None}
    FigureCanvasSVG(figure).print_svg(content, metadata=metadata)  # type: ignore[no-untyped-call]
    return content.getvalue()


def short(text: str, cells: int = 32) -> str:
    """A user's text as a label. The middle goes, since long names often differ at the end."""
    text = printable(text).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD})  # XML forbids these two
    if cell_len(text) <= cells:
        return text
    head, tail = (set_cell_size(side, cells // 2).rstrip() for side in (text, text[::-1]))
    return f"{head}…{tail[::-1]}"


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """One named row for each of 0, 1, … from the top."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def count_scale(axes: Axes, values: Sequence[float]) -> None:
    """A logarithmic x axis with plain numbers, where the values span enough to need one."""
    if min(values) > 0 and max(values) >= 30 * min(values):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.minorticks_off()


def add_legend(figure: Figure, columns: int = 4) -> None:
    """One entry for each label among the figure's axes, below them."""
    handles: dict[str, Any] = {}
    for axes in figure.axes:
        found, labels = axes.get_legend_handles_labels()
        handles |= dict(zip(labels, found, strict=True))
    figure.legend(list(handles.values()), list(handles), loc="outside lower center", ncols=columns)
