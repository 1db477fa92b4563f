"""Why factorize: three models predict the hidden ratings in a table, and only the FM generalizes."""

from fm_lab.ui.page import render_footer, render_heading, render_section

render_section("controls")
render_section("board")
render_section("outcome")
render_section("prediction")

render_heading("course_map")
render_section("course_map")

render_footer()
