"""Changes of settings that a page script has made, and that the address does not have yet."""

from dataclasses import dataclass, field
from typing import Any

from fm_lab.ui.page import get_settings, request_changes
from fm_lab.ui.scene.query import Changes, Settings
from fm_lab.ui.scene.settings import Setting


@dataclass
class PendingChanges:
    """Keep one in the session state, and read the settings through it.

    A change overrides the address from the moment it is added. It remains pending until that setting changes
    in the address, so neither an interrupted run nor a rerun that overtakes the browser loses it.
    """

    _values: dict[Setting[Any], Any] = field(default_factory=dict)
    _replaced_values: dict[Setting[Any], Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self._values)

    def add_changes(self, changes: Changes) -> None:
        """Override settings. A widget callback may call this."""
        self._values.update(changes)
        for setting in changes:
            self._replaced_values.pop(setting, None)

    def resolve_settings(self) -> Settings:
        """Return the current run's settings with the changes that are still pending. Not for callbacks."""
        settings = get_settings()
        for setting, value in list(self._values.items()):
            replaced_value = self._replaced_values.setdefault(setting, settings[setting])
            if settings[setting] != replaced_value or settings[setting] == value:
                del self._values[setting], self._replaced_values[setting]
        return settings.apply_changes(self._values)

    def send_changes(self) -> None:
        """Ask the browser to apply the changes. If the address has changed, the next run asks again."""
        if self._values:
            request_changes(self._values, if_unchanged=True)
