"""Complexity: the multiplications and time that the rewrite saves, and the precision that it loses."""

from fm_lab.ui.page import render_footer, render_heading, render_section

render_section("prediction")
render_section("comparison")
render_section("check")

render_heading("updates.title")
render_section("updates")

render_heading("rounding.title")
render_section("rounding")

render_footer()
