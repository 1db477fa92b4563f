"""The values of a page's settings, and their conversion from and to a query string."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from fm_lab.i18n import LANGUAGES, translate
from fm_lab.ui.page_registry import PageSpec
from fm_lab.ui.scene.common_settings import LANGUAGE
from fm_lab.ui.scene.settings import InvalidSettingError, NumberListSetting, Setting

type Changes = Mapping[Setting[Any], Any]


@dataclass(frozen=True)
class Settings:
    """Valid values for the settings of `page`: `settings[K]` returns the value of K, or its default."""

    page: PageSpec
    language: str
    values: Changes
    accessed: set[Setting[Any]] = field(default_factory=set, compare=False)  # the section cache's keys

    def __getitem__[T](self, setting: Setting[T]) -> T:
        self.accessed.add(setting)
        value: T = self.values.get(setting, setting.default)
        return value

    def apply_changes(self, changes: Changes) -> Self:
        return type(self)(self.page, self.language, {**self.values, **changes})

    def to_query(self) -> dict[str, str]:
        """Return the canonical query parameters: those that differ from their defaults."""
        return {
            code: setting.serialize(value)
            for code, setting in self.page.settings.items()
            if (value := self[setting]) != setting.default
        }


def serialize_changes(changes: Changes) -> dict[str, str | None]:
    """Return `changes` as the browser applies them to the address. None removes a parameter."""
    return {
        setting.code: None if value == setting.default else setting.serialize(value)
        for setting, value in changes.items()
    }


def parse_query(
    page: PageSpec, query: Mapping[str, str], locale: str = ""
) -> tuple[Settings, dict[str, str]]:
    """Validate query parameters. An unknown or invalid parameter is ignored.

    Returns
    -------
    settings : Settings
        Its language is that of `lang`, or else of the browser's `locale`, or else English.
    errors : dict
        A translated message for each invalid parameter.
    """
    values: dict[Setting[Any], Any] = {}
    errors: dict[str, InvalidSettingError] = {}
    for key in sorted(query):  # a list sorts before the overrides of its elements
        code, _, index = key.partition(".")
        setting = page.settings.get(code)
        try:
            if setting and not index:
                values[setting] = setting.parse(query[key])
            elif isinstance(setting, NumberListSetting) and index in map(str, range(len(setting.default))):
                elements = list(values.get(setting, setting.default))
                elements[int(index)] = setting.parse_element(query[key])
                values[setting] = tuple(elements)
        except InvalidSettingError as error:
            errors[key] = error
    browser_language = locale.partition("-")[0].lower()
    language = values.get(LANGUAGE) or (browser_language if browser_language in LANGUAGES else "en")
    messages = {
        key: translate(language, f"common.invalid.{error.code}", **error.values)
        for key, error in errors.items()
    }
    return Settings(page, language, values), messages


def parse_link(
    page: PageSpec, query: Mapping[str, str], locale: str = "", *, keep_transient: bool = False
) -> tuple[Settings, dict[str, str]]:
    """Return the result of `parse_query`, with the changes that the scene's `complete_link` implies.

    A code that starts with `_` is transient: it belongs to an open page, and is dropped from a link.
    """
    query = {code: text for code, text in query.items() if keep_transient or not code.startswith("_")}
    settings, errors = parse_query(page, query, locale)
    return settings.apply_changes(page.scene.complete_link(settings)), errors
