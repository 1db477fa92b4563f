"""The pages, in the order of the course."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from fm_lab.ui.scene.settings import Setting
lazy from fm_lab.ui.scene.definition import Scene

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# The wheel has app.py and pages/ inside fm_lab; a clone has them beside it.
APP_DIRECTORY = _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "app.py").exists() else _PACKAGE_DIRECTORY.parent


@dataclass(frozen=True, eq=False)
class PageSpec:
    """A page. `name` is its URL path, script, text file, feature package and group of settings.

    `reruns_on_change` is for a script that renders more than its scene: a changed setting also reruns it.
    """

    name: str
    chapter: str
    uses_example: bool = False
    reruns_on_change: bool = False

    @property
    def script(self) -> Path:
        return APP_DIRECTORY / "pages" / f"{self.name}.py"

    @property
    def url_path(self) -> str:
        return "" if self is PAGES[0] else self.name

    @property
    def groups(self) -> tuple[str, ...]:
        """The groups of settings that the browser restores when the user navigates to this page."""
        return ("common", self.name, "example") if self.uses_example else ("common", self.name)

    @cached_property
    def settings(self) -> dict[str, Setting[Any]]:
        """Its settings by code. A module may declare them singly or in named tuples."""
        modules = ["fm_lab.ui.scene.common_settings", f"fm_lab.features.{self.name}.settings"]
        if self.uses_example:
            modules.append("fm_lab.worked_example.settings")
        values = (value for module in modules for value in vars(import_module(module)).values())
        items = (item for value in values for item in (value if isinstance(value, tuple) else [value]))
        return {item.code: item for item in items if isinstance(item, Setting)}

    @cached_property
    def scene(self) -> Scene:
        scene: Scene = import_module(f"fm_lab.features.{self.name}.scene").SCENE
        return scene


PAGES = [
    PageSpec("start", "foundations"),
    PageSpec("model", "foundations", uses_example=True),
    PageSpec("rewrite", "foundations", uses_example=True),
    PageSpec("cost", "foundations"),
    PageSpec("losses", "foundations"),
    PageSpec("gradients", "foundations", uses_example=True),
    PageSpec("training", "practice"),
    PageSpec("data", "practice", reruns_on_change=True),
    PageSpec("lab", "practice"),
    PageSpec("exercises", "practice", reruns_on_change=True),
    PageSpec("family", "applications", uses_example=True),
    PageSpec("ctr", "applications"),
    PageSpec("retrieval", "applications"),
]
PAGES_BY_NAME = {page.name: page for page in PAGES}
