"""The progress bar on standard error."""

import os
import sys
import unicodedata

from fm_lab.tables.notes import format_single_line

BAR_WIDTH = 20
DEFAULT_TERMINAL_WIDTH = 80  # for a terminal that reports 0 columns


def show_progress(message: str, fraction: float | None = None) -> None:
    """Replace the progress line, if standard error is a terminal. The message "" clears the line.

    `fraction`, from 0 to 1, is the completed part of the current run, and is drawn as a bar.
    """
    if not sys.stderr.isatty():
        return
    bar = "" if fraction is None else f"[{'#' * round(BAR_WIDTH * fraction):-<{BAR_WIDTH}}] {fraction:4.0%} "
    # A line that wraps could not be replaced. `shutil` would measure standard output, which may be a file.
    width = (os.get_terminal_size(sys.stderr.fileno()).columns or DEFAULT_TERMINAL_WIDTH) - 1
    line = bar + format_single_line(message)
    while measure_display_width(line) > width:
        line = line[:-1]
    padding = " " * (width - measure_display_width(line))
    print(f"\r{line}{padding}\r", end="", file=sys.stderr, flush=True)


def measure_display_width(text: str) -> int:
    """Return the number of terminal cells that `text` occupies: two for each East Asian wide character."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
