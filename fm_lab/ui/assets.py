"""Serves the files of every `web/` directory in one flat namespace, with Plotly and KaTeX.

Each file is compressed once. Starlette's `StaticFiles` would compress Plotly again for each student.
"""

import gzip
import hashlib
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fm_lab.ui.plotly_bundle import read_complete_bundle, remove_unused_traces
from fm_lab.ui.scene.charts import TRACE_TYPES

ICON_PATH = Path(__file__).parent / "web" / "icon.svg"
# The shared files come first, so that a feature's CSS overrides theirs.
WEB_FILES = sorted(
    Path(__file__).parents[1].glob("**/web/*.*"), key=lambda path: (path.parent != ICON_PATH.parent, path)
)
# For each served name, the files that are concatenated to form it.
SOURCES = {path.name: [path] for path in WEB_FILES if path.suffix == ".js"} | {
    "style.css": [path for path in WEB_FILES if path.suffix == ".css"],
    # Streamlit's own KaTeX is a self-contained module, and its CSS is already on the page.
    "katex.js": list(Path(str(files("streamlit"))).glob("static/static/js/katex.*.js")),
}
PLOTLY_NAME = "plotly.js"
# What every page imports. Plotly is loaded on demand, and the preview's modules only for a preview.
SHELL_MODULES = [
    "katex.js",
    *(path.name for path in ICON_PATH.parent.glob("*.js") if not path.name.startswith(("plot", "preview"))),
]


def get_base_path() -> str:
    """Return the app's sub-path, such as "/course", or "" at the top of a site."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def get_url_prefix() -> str:
    """Return the path under which FM Lab's own routes are served."""
    return f"{get_base_path()}/fm-lab"


@cache
def get_asset_url() -> str:
    """Return the assets' path. It contains a hash of their contents, so browsers can cache them forever."""
    digest = hashlib.sha256(f"{version('plotly')} {version('streamlit')}".encode())
    digest.update(str(TRACE_TYPES).encode())
    for path in WEB_FILES:
        digest.update(path.read_bytes())
    return f"{get_url_prefix()}/{digest.hexdigest()[:12]}"


@cache
def _compress_asset(name: str) -> bytes:
    if name == PLOTLY_NAME:
        return gzip.compress(remove_unused_traces(read_complete_bundle()).encode(), compresslevel=5)
    return gzip.compress(b"".join(path.read_bytes() for path in SOURCES[name]), compresslevel=5)


def prepare_plotly() -> None:
    """Fill the cache at start-up, because the first request would block the event loop for half a second."""
    _compress_asset(PLOTLY_NAME)


async def _serve_asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in SOURCES and name != PLOTLY_NAME:
        return Response(status_code=404)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "public, max-age=31536000, immutable"}
    media_type = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(_compress_asset(name), media_type=media_type, headers=headers)


def create_asset_route() -> Route:
    return Route(get_asset_url() + "/{name}", _serve_asset)


@cache
def get_component(name: str) -> Any:
    """Return the component that `NAME.js` exports by default. A rerun sends only its URL."""
    loader = (
        "export default async function (component) {\n"
        f'  return (await import(location.origin + "{get_asset_url()}/{name}.js")).default(component);\n'
        "}"
    )
    return st.components.v2.component(f"fm_lab_{name}", js=loader, isolate_styles=False)
