"""The rewrite: from a sum over all pairs, O(kn²), to a square of sums minus a sum of squares, O(kn)."""

from fm_lab.ui.page import render_footer, render_section

render_section("prediction")
render_section("proof")
render_footer()
