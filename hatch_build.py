"""Puts the code lab's browser runtime into the wheel. Without Node.js or a network, the wheel lacks it."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class LabRuntimeHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # the Makefile installs a clone's runtime
            return
        installer = runpy.run_path(str(Path(self.root, "fm_lab", "features", "lab", "installer.py")))
        try:
            installer["install_runtime"]()
        except installer["RuntimeInstallationError"] as error:
            self.app.display_warning(
                f"The wheel lacks the code lab's runtime (`fm-lab install-runtime`): {error}"
            )
        else:
            build_data["artifacts"].append("/fm_lab/features/lab/vendor/")
