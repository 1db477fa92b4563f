"""A table of ratings as SVG, one unit to a cell.

Cells of equal color share a path, so an update changes a few dozen attributes instead of 256 elements.
"""

from functools import lru_cache

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from fm_core.arrays import Vector
from fm_lab.features.start.ratings import TABLE_SIZE
from fm_lab.ui.scene.markup import Html

NEUTRAL_RATING = 3
SATURATION_DISTANCE = 1.6  # from NEUTRAL_RATING, in stars
MAX_LEVEL = 10  # the number of shades on each side of NEUTRAL_RATING

# Each cell is one thick horizontal stroke.
_CELL_STROKES = [f"M{column} {row}h.92" for row in range(TABLE_SIZE) for column in range(TABLE_SIZE)]
_COLUMN_CENTERS = " ".join(f"{column}.46" for column in range(TABLE_SIZE))


def compute_levels(ratings: Vector) -> list[int]:
    """Return each rating's shade, from −MAX_LEVEL to MAX_LEVEL."""
    fractions = ((ratings - NEUTRAL_RATING) / SATURATION_DISTANCE).clip(-1, 1)
    levels: list[int] = np.rint(MAX_LEVEL * fractions).astype(int).tolist()
    return levels


@lru_cache(maxsize=2 * MAX_LEVEL + 1)
def format_color(level: int) -> str:
    hue = "low" if level < 0 else "high"
    return f"color-mix(in srgb,var(--{hue}) {100 * abs(level) // MAX_LEVEL}%,var(--panel))"


def build_cells(ratings: Vector, visible: NDArray[np.bool_] | None = None) -> Html:
    """Return the colored cells. Those outside the mask `visible` are left empty."""
    strokes: dict[int, list[str]] = {level: [] for level in range(-MAX_LEVEL, MAX_LEVEL + 1)}
    levels = compute_levels(ratings)
    for cell in range(len(levels)) if visible is None else np.flatnonzero(visible).tolist():
        strokes[levels[cell]].append(_CELL_STROKES[cell])
    return Markup(
        "".join(
            f'<path style="stroke:{format_color(level)}" d="{"".join(parts)}"/>'
            for level, parts in strokes.items()
        )
    )


def build_digits(ratings: Vector, visible: NDArray[np.bool_] | None = None) -> Html:
    """Return each rating rounded to whole stars, or a question mark outside the mask `visible`."""
    codes = ord("0") + np.rint(ratings)
    text = np.where(True if visible is None else visible, codes, ord("?")).astype(np.uint8).tobytes().decode()
    return Markup(
        "".join(
            f'<text x="{_COLUMN_CENTERS}" y="{row}.24">{text[row * TABLE_SIZE :][:TABLE_SIZE]}</text>'
            for row in range(TABLE_SIZE)
        )
    )
