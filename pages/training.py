"""Training: an FM learns a selected data set, and a timeline replays the run."""

from fm_lab.live_training.view import render_player
from fm_lab.ui.page import render_footer, render_section

render_section("prediction")
render_section("experiments")
render_player()
render_footer()
