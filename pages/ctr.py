"""Click-through rate: LR, Poly2 and the FM on a simulated click log, and three practices of ad systems."""

from fm_lab.ui.page import render_footer, render_heading, render_section

render_section("prediction")
render_section("comparison")

render_heading("log.title")
render_section("log")

render_heading("downsampling.title")
render_section("downsampling")

render_heading("splits.title")
render_section("splits")

render_heading("hashing.title")
render_section("hashing")

render_section("upload")
render_footer()
