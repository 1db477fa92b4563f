"""The lab's HTTP routes. They only send files: the student's code never reaches them.

The handlers are synchronous, so Starlette runs them in threads and the scene route is not delayed.
"""

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from fm_lab import i18n
from fm_lab.autograder.stages import STAGES
from fm_lab.features.lab import installer
from fm_lab.features.lab.listings import bundle_autograder, get_solution
from fm_lab.features.lab.notebook import build_notebook
from fm_lab.features.lab.ratings_archive import get_ratings_archive
from fm_lab.ui.assets import get_url_prefix

MEDIA_TYPES = {
    "mjs": "text/javascript",
    "wasm": "application/wasm",
    "json": "application/json",
    "zip": "application/zip",
}
NO_STORE = {"Cache-Control": "no-store"}


class RuntimeFileResponse(FileResponse):
    chunk_size = 512 * 1024  # each chunk costs a round trip to a thread


def get_lab_url() -> str:
    return f"{get_url_prefix()}/lab"


def serve_manifest(_: Request) -> Response:
    """Return the runtime's URL, which changes with its contents, and the autograder's source."""
    if not installer.is_runtime_installed():
        return Response(status_code=404, headers=NO_STORE)
    runtime_url = f"{get_lab_url()}/runtime/{installer.compute_fingerprint()}/"
    return JSONResponse(
        {"runtimeUrl": runtime_url, "autograder": bundle_autograder("worker_session")}, headers=NO_STORE
    )


def serve_runtime_file(request: Request) -> Response:
    name = request.path_params["name"]
    is_current = request.path_params["fingerprint"] == installer.compute_fingerprint()
    if not (name in installer.RUNTIME_FILES and is_current and installer.is_runtime_installed()):
        return Response(status_code=404)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "public, max-age=31536000, immutable"}
    media_type = MEDIA_TYPES[name.rpartition(".")[2]]
    return RuntimeFileResponse(
        installer.RUNTIME_DIRECTORY / f"{name}.gz", headers=headers, media_type=media_type
    )


def serve_ratings(_: Request) -> Response:
    return Response(get_ratings_archive(), media_type="application/zip", headers=NO_STORE)


def serve_notebook(request: Request) -> Response:
    if (language := request.path_params["language"]) not in i18n.LANGUAGES:
        return Response(status_code=404)
    headers = {"Content-Disposition": 'attachment; filename="fm_lab.ipynb"'}
    return Response(
        build_notebook(language), media_type="application/x-ipynb+json", headers=headers | NO_STORE
    )


def create_lab_routes(
    is_solution_withheld: Callable[[Request, str], bool] = lambda request, stage_key: False,
) -> list[Route]:
    """The solution route is the only way for a reference solution to reach a browser."""

    def serve_solution(request: Request) -> Response:
        if (stage_key := request.path_params["stage"]) not in STAGES:
            return Response(status_code=404)
        if is_solution_withheld(request, stage_key):
            return Response(status_code=403, headers=NO_STORE)
        return PlainTextResponse(get_solution(stage_key), headers=NO_STORE)

    handlers = {
        "manifest.json": serve_manifest,
        "runtime/{fingerprint}/{name}": serve_runtime_file,
        "ratings.npz": serve_ratings,
        "notebook/{language}": serve_notebook,
        "solutions/{stage}": serve_solution,
    }
    return [Route(f"{get_lab_url()}/{path}", handler) for path, handler in handlers.items()]
