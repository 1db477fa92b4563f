"""Plotly figures in a scene, with an optional SVG overlay for the parts that follow a drag."""

import base64
from typing import Any

import msgspec
import numpy as np
from markupsafe import Markup

from fm_lab.plotting.figure import Figure
from fm_lab.ui.scene.markup import Html

TRACE_TYPES = ("scatter", "bar", "heatmap")  # ui/plotly_bundle.py serves only these
PIXELS_PER_REM = 16
OVERLAY_MARGIN = {"l": 56, "r": 14, "t": 30, "b": 44}  # pixels at the default font size


def _encode_numpy(value: Any) -> Any:
    """Float arrays take Plotly's binary form, in which NaN is a gap."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size:
        dtype = "f4" if value.itemsize == 4 else "f8"
        data = base64.b64encode(value.astype(f"<{dtype}").tobytes()).decode()
        return {"dtype": dtype, "bdata": data, "shape": ",".join(map(str, value.shape))}
    return str(value) if isinstance(value, str) else value.tolist()


def encode_json(data: object) -> bytes:
    """Serialize data that may contain NumPy values."""
    return msgspec.json.encode(data, enc_hook=_encode_numpy)


def build_chart(
    name: str, figure: Figure, caption: Html = None, *, overlay: Html = None, click_code: str | None = None
) -> Html:
    """Return a figure with its caption. The browser redraws it only when its JSON changes.

    Parameters
    ----------
    overlay
        SVG elements drawn over the plot area, from an `overlay.PlotArea` with the figure's ranges.
        Moving them is far cheaper than a Plotly redraw. The figure then has fixed margins and no zoom.
    click_code
        The code of a setting that a click sets to the point's `customdata`.
    """
    if unknown_types := {trace.get("type", "scatter") for trace in figure["data"]}.difference(TRACE_TYPES):
        raise ValueError(f"figure {name!r} has the trace types {unknown_types}: add them to TRACE_TYPES")
    layout = figure["layout"]
    if overlay is not None:
        margin = OVERLAY_MARGIN | layout.get("margin", {})
        fixed_axes = {
            axis: layout.get(axis, {}) | {"automargin": False, "fixedrange": True}
            for axis in ("xaxis", "yaxis")
        }
        layout = layout | fixed_axes | {"margin": margin | {"autoexpand": False}}
        inset = " ".join(f"{margin[side] / PIXELS_PER_REM}rem" for side in "trbl")
        overlay = t'<div class="fm-overlay" style="inset:{inset}" data-drag-area><svg>{overlay}</svg></div>'
    # Single quotes delimit the attribute, so that JSON's double quotes need no escaping.
    json = encode_json(figure | {"layout": layout}).decode().replace("&", "&amp;").replace("'", "&#39;")
    return (
        t'<figure class="fm-figure" data-key="{name}" data-chart="{name}">'
        t'<div class="fm-chart-box" style="height:{layout["height"] / PIXELS_PER_REM}rem">'
        t"<fm-chart figure='{Markup(json)}' { ({'data-click': click_code}) }></fm-chart>{overlay}</div>"
        t"{caption and t'<figcaption>{caption}</figcaption>'}</figure>"
    )
