"""Installs the lab's runtime: Pyodide and the editor from npm, and NumPy's WebAssembly wheel from PyPI.

The wheel's build hook runs this file too, so it imports only the standard library.
"""

import gzip
import hashlib
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

FEATURE_DIRECTORY = Path(__file__).parent
RUNTIME_DIRECTORY = FEATURE_DIRECTORY / "vendor"
FINGERPRINT_NAME = "fingerprint.txt"
RUNTIME_SOURCES = [FEATURE_DIRECTORY / "runtime_sources" / name for name in ("editor.js", "precompile.js")]
# The wheel has these files inside fm_lab; a clone has them beside it.
NPM_FILES = [
    next(path for parent in FEATURE_DIRECTORY.parents[1:3] if (path := parent / name).exists())
    for name in ("package.json", "package-lock.json")
]
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
RUNTIME_FILES = (*PYODIDE_FILES, "editor.mjs", "python_stdlib.zip", "numpy.zip")

# The platform and the Python version are those of the Pyodide in package-lock.json.
NUMPY_REQUIREMENT = (
    "numpy==2.6.0 --hash=sha256:25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
)
NUMPY_TARGET_OPTIONS = (
    "--platform=pyemscripten_2026_0_wasm32",
    "--python-version=3.14",
    "--only-binary=:all:",
)
COMMAND_TIMEOUT_SECONDS = 300


class RuntimeInstallationError(Exception):
    pass


@cache
def compute_fingerprint() -> str:
    """Return a hash of everything that determines the runtime's files."""
    sources = (*NPM_FILES, *RUNTIME_SOURCES, Path(__file__))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def is_runtime_installed() -> bool:
    path = RUNTIME_DIRECTORY / FINGERPRINT_NAME
    return path.exists() and path.read_text("ascii") == compute_fingerprint()


def _run_command(name: str, command: list[str], working_directory: Path) -> None:
    try:
        result = subprocess.run(
            command,
            cwd=working_directory,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=COMMAND_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise RuntimeInstallationError(
            f"{name} exceeded its timeout of {COMMAND_TIMEOUT_SECONDS} s"
        ) from None
    if result.returncode:
        raise RuntimeInstallationError(
            f"{name} exited with status {result.returncode}:\n{result.stderr.strip()}"
        )


def _collect_licenses(modules_directory: Path) -> str:
    notices = [
        "pyodide: Mozilla Public License 2.0. Source: https://github.com/pyodide/pyodide",
        "numpy: see numpy.zip",
    ]
    for path in sorted([*modules_directory.glob("*/LICENSE*"), *modules_directory.glob("@*/*/LICENSE*")]):
        notices.append(f"{path.parent.relative_to(modules_directory).as_posix()}:\n{path.read_text('utf-8')}")
    return "\n\n".join(notices)


def _build_runtime(npm: str, node: str, directory: Path) -> dict[str, bytes]:
    """Return the contents of `RUNTIME_FILES`, using `directory` for the downloads."""
    for path in (*NPM_FILES, *RUNTIME_SOURCES):
        shutil.copy(path, directory)
    npm_options = ["--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0"]
    _run_command("npm ci", [npm, "ci", *npm_options], directory)
    esbuild_options = ["--bundle", "--minify", "--format=esm", "--outfile=editor.mjs"]
    _run_command("esbuild", [npm, "exec", "--no", "--", "esbuild", "editor.js", *esbuild_options], directory)
    (directory / "requirements.txt").write_text(NUMPY_REQUIREMENT, "ascii")
    pip_command = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--no-deps",
        "--retries=1",
        "-r",
        "requirements.txt",
    ]
    _run_command("pip download", [*pip_command, *NUMPY_TARGET_OPTIONS], directory)
    _run_command(
        "precompile.js", [node, "precompile.js", next(directory.glob("numpy-*.whl")).name], directory
    )
    for name in PYODIDE_FILES:
        shutil.copy(directory / "node_modules" / "pyodide" / name, directory)
    return {name: (directory / name).read_bytes() for name in RUNTIME_FILES}


def install_runtime() -> None:
    """Fill RUNTIME_DIRECTORY with gzipped files, unless it is up to date. Raises RuntimeInstallationError."""
    if is_runtime_installed():
        return
    npm, node = shutil.which("npm"), shutil.which("node")
    if npm is None or node is None:
        raise RuntimeInstallationError("npm or node is not on the PATH: install Node.js 26 or later")
    try:
        with tempfile.TemporaryDirectory() as directory:
            contents = _build_runtime(npm, node, Path(directory))
            licenses = _collect_licenses(Path(directory) / "node_modules")
        RUNTIME_DIRECTORY.mkdir(exist_ok=True)
        (RUNTIME_DIRECTORY / FINGERPRINT_NAME).unlink(missing_ok=True)
        for name, content in contents.items():
            (RUNTIME_DIRECTORY / f"{name}.gz").write_bytes(gzip.compress(content, compresslevel=6, mtime=0))
        (RUNTIME_DIRECTORY / "LICENSES.txt").write_text(licenses, "utf-8")
        (RUNTIME_DIRECTORY / FINGERPRINT_NAME).write_text(compute_fingerprint(), "ascii")
    except OSError as error:
        raise RuntimeInstallationError(str(error)) from error
