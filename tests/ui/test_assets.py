import re

import pytest

from fm_lab.ui.plotly_bundle import read_complete_bundle, remove_unused_traces
from fm_lab.ui.scene.charts import TRACE_TYPES, build_chart


def test_the_plotly_bundle_has_exactly_the_trace_types_in_use():
    """After an upgrade of Plotly, update VERIFIED_VERSION and run the browser tests."""
    complete = read_complete_bundle()
    reduced = remove_unused_traces(complete)
    assert sorted(re.findall(r'moduleType:"trace",name:"(\w+)"', reduced)) == sorted(TRACE_TYPES)
    assert len(reduced) < len(complete) / 3


def test_an_unverified_version_of_plotly_is_served_complete():
    bundle = read_complete_bundle().replace("plotly.js v", "plotly.js v9", 1)
    assert remove_unused_traces(bundle) is bundle


def test_a_chart_rejects_a_trace_type_that_the_bundle_lacks():
    with pytest.raises(ValueError, match="contour"):
        build_chart("name", {"data": [{"type": "contour"}], "layout": {"height": 100}})
