"""The model: how a row of features becomes a prediction."""

from fm_lab.ui.page import render_footer, render_heading, render_section

render_section("example")
render_section("prediction")

render_heading("numbers.title")
render_section("substitution")

render_heading("encoding.title")
render_section("encoding")

render_heading("counts.title")
render_section("counts")

render_footer()
