"""`fm-lab install-runtime`."""

import sys

from fm_lab.features.lab.installer import RUNTIME_DIRECTORY, RuntimeInstallationError, install_runtime


def run_install_runtime() -> int:
    """Return the exit status."""
    try:
        install_runtime()
    except RuntimeInstallationError as error:
        print(f"fm-lab: the code lab's runtime was not installed: {error}", file=sys.stderr)
        return 1
    print(f"The code lab's runtime is installed in {RUNTIME_DIRECTORY}")
    return 0
