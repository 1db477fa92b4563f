"""Runs a page script with AppTest."""

import json
import re

from scenes import get_text, parse_html
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

TEXT_ELEMENT_TYPES = (
    "title",
    "header",
    "subheader",
    "markdown",
    "caption",
    "info",
    "success",
    "warning",
    "error",
)


def open_page(name, **query):
    """Return the page after its first run. `open="all"` opens every topic."""
    app = AppTest.from_string("from fm_lab.ui import shell\nshell.render_app()", default_timeout=60)
    return navigate_to(app, name, **query)


def navigate_to(app, name, **query):
    app._page_hash = calc_hash(name)  # switch_page requires a previous run
    app.query_params.clear()
    return set_parameters(app, **query)


def set_parameters(app, **changes):
    """Change the address as a control would, and rerun. None removes a parameter."""
    for code, value in changes.items():
        if value is None:
            app.query_params.pop(code, None)
        else:
            app.query_params[code] = str(value)
    return run_page(app)


def run_page(app):
    """Rerun, and apply the script's `request_changes` calls as the browser would."""
    app = assert_no_errors(app.run())  # `app` may be a widget whose value has been set
    requests = [data["changes"] for data in list_component_data(app) if "changes" in data]
    return (
        set_parameters(app, **{code: value for changes in requests for code, value in changes.items()})
        if requests
        else app
    )


def assert_no_errors(app):
    """Assert that the page shows no traceback and no NaN, and return it."""
    assert not app.exception, [error.stack_trace for error in app.exception]
    document = get_document(app)
    # These explain NaN: source code, the topics about it, and the losses page's section on overflow.
    for element in document.select('pre, [data-topic], [data-key="not_a_number"], #stability'):
        element.decompose()
    text = f"{_get_element_text(app)}\n{get_text(document)}"
    assert not re.search(r"(?i)\bnan\b", text), text
    return app


def _parse_component_data(component):
    return json.loads(component.proto.bytes or component.proto.json or "{}")


def list_component_data(app):
    return [_parse_component_data(component) for component in app.get("bidi_component")]


def get_component_data(app, key):
    (component,) = (element for element in app.get("bidi_component") if element.proto.id.endswith(f"-{key}"))
    return _parse_component_data(component)


def get_document(app):
    """Return the HTML of the page's `render_section` and `render_html` calls, parsed as in `scenes`."""
    parts = [data for data in list_component_data(app) if "html" in data]
    return parse_html("\n".join(f'<div id="{data.get("name", "")}">{data["html"]}</div>' for data in parts))


def _get_element_text(app):
    return "\n".join(str(element.value) for kind in TEXT_ELEMENT_TYPES for element in getattr(app, kind))


def get_page_text(app):
    """Return all the text on the page, including formulas."""
    return f"{_get_element_text(app)}\n{get_text(get_document(app))}"


def get_query(app):
    return {code: value[0] if isinstance(value, list) else value for code, value in app.query_params.items()}
