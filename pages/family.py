"""The model family: one diagram for seven models, the factorization, their costs, and the rewrite for FFM."""

from fm_lab.ui.page import render_footer, render_heading, render_section

render_section("diagram")
render_section("prediction")

render_heading("factorization.title")
render_section("factorization")

render_heading("scale.title")
render_section("scale")

render_heading("rewrite.title")
render_section("rewrite")

render_footer()
