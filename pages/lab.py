"""The code lab: implement an FM in NumPy in seven stages. The code runs in the student's browser."""

from fm_lab.ui.assets import get_component
from fm_lab.ui.page import render_footer, render_section

render_section("stages")
render_section("workspace")
render_section("downloads")
render_footer()
get_component("lab_component")(key="lab-script", data={})
