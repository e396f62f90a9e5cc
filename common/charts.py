"""One look for every chart, served as SVG."""

import io
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from django.http import HttpResponse

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, ORANGE, GREY = "#1f63c6", "#c2570c", "#6b7280"
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
    # Names come from users, and a pair of dollar signs would start a formula.
    "text.parse_math": False,
    # Or the ids inside would be random, and the same chart never the same bytes.
    "svg.hashsalt": "readroom",
}
_styles_are_global = threading.Lock()


def svg_chart(draw: Callable[["Figure"], None], width: float, height: float) -> HttpResponse:
    """What `draw` puts on a figure of the given size in inches."""
    # Imported late: it adds 40 MB to a web process that may never draw.
    import matplotlib
    from matplotlib.figure import Figure

    svg = io.BytesIO()
    with _styles_are_global, matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        draw(figure)
        figure.savefig(svg, format="svg", transparent=True, metadata={"Date": None})
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return HttpResponse(svg.getvalue(), content_type="image/svg+xml", headers=policy)
