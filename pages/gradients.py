"""Gradients: the objective's partial derivatives, derived, checked and used."""

from fm_lab.ui.page import render_footer, render_heading, render_section

render_section("prediction")
render_section("controls")
render_section("overview")

render_heading("derivation.title")
render_section("derivation")

render_heading("check.title")
render_section("check")

render_heading("update.title")
render_section("update")

render_footer()
