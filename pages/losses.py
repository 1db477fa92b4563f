"""Losses: the error of a prediction, its derivative, numerical stability and regularization."""

from fm_lab.ui.page import render_footer, render_heading, render_section

render_section("prediction")
render_section("losses")

render_heading("classes.title")
render_section("classes")

render_heading("penalty.title")
render_section("regularization")

render_heading("forms.title")
render_section("stability")

render_footer()
