"""Retrieval: one matrix-vector product scores every item for a user."""

from fm_lab.ui.page import render_footer, render_heading, render_section

render_section("prediction")
render_section("example")

render_heading("derivation.title")
render_section("derivation")

render_heading("movielens.title")
render_section("metrics")
render_section("timing")

render_heading("top.title")
render_section("top")
render_section("cold_start")

render_footer()
