"""Native HTML controls. `web/controls.js` writes their values to the address.

A control's texts are `settings.CODE.label`, `.help` and `.options.NAME`. Each builder returns None if the
link's `only` parameter excludes its setting.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from fm_lab import i18n
from fm_lab.ui.scene.common_settings import ONLY
from fm_lab.ui.scene.markup import Html, convert_markdown
from fm_lab.ui.scene.query import Changes, Settings, serialize_changes
from fm_lab.ui.scene.settings import ChoiceSetting, FlagSetting, NameListSetting, NumberSetting, Setting
from fm_lab.ui.scene.translator import Translator

type ButtonStyle = Literal["plain", "primary", "chip"]


def is_shown(settings: Settings, setting: Setting[Any]) -> bool:
    """Return whether the link's `only` parameter allows a control for `setting`."""
    if setting.group in ("common", "visit") or not settings[ONLY]:
        return True
    return (setting.control_code or setting.code) in settings[ONLY]


def get_label(settings: Settings, setting: Setting[Any]) -> str:
    return i18n.translate(settings.language, f"{setting.text_key}.label")


def get_option_label[T](settings: Settings, setting: Setting[T], option: T) -> str:
    text = option if isinstance(option, str) else setting.serialize(option)
    labels = i18n.get_entry(settings.language, setting.text_key).get("options", {})
    return labels.get(text) or text.replace("-", "−")


def _build_field(
    settings: Settings, setting: Setting[Any], kind: str, body: Html, output: Html = None
) -> Html:
    """Wrap the inputs in `body` with the setting's label and help."""
    if not is_shown(settings, setting):
        return None
    help_text = i18n.get_entry(settings.language, setting.text_key).get("help")
    help_button = help_text and (
        t'<button class="fm-help" popovertarget="help-{setting.code}" '
        t'aria-label="{i18n.translate(settings.language, "common.help")}">?</button>'
        t'<div class="fm-tooltip" id="help-{setting.code}" popover>{convert_markdown(help_text)}</div>'
    )
    return (
        t'<div class="fm-field fm-{kind}" data-key="{setting.code}" data-control="{setting.code}">'
        t'<div class="fm-label"><span>{get_label(settings, setting)}</span>'
        t"{help_button}{output}</div>{body}</div>"
    )


def _get_input_attributes(settings: Settings, setting: Setting[Any]) -> dict[str, object]:
    return {"data-setting": setting.code, "aria-label": get_label(settings, setting)}


def build_slider[T](
    settings: Settings,
    setting: NumberSetting[Any] | ChoiceSetting[T],
    *,
    value: T | None = None,
    maximum: float | None = None,
    format_value: Callable[[Any], str] | None = None,
) -> Html:
    """Return a slider. `value` replaces the setting's own, and `maximum` lowers a NumberSetting's range."""
    shown: Any = settings[setting] if value is None else value
    if isinstance(setting, NumberSetting):
        maximum = setting.maximum if maximum is None else maximum
        shown = min(shown, maximum)
        limits: dict[str, object] = {
            "min": setting.minimum,
            "max": maximum,
            "step": setting.step,
            "value": shown,
        }
    else:
        options: Sequence[Any] = setting.options
        index = options.index(shown) if shown in options else sum(option < shown for option in options[:-1])
        limits = {"min": 0, "max": len(options) - 1, "value": index}
        limits["data-options"] = [setting.serialize(option) for option in options]
    text = format_value(shown) if format_value else get_option_label(settings, setting, shown)
    attributes = _get_input_attributes(settings, setting) | limits | {"aria-valuetext": text}
    body = t'<input type="range" {attributes}>'
    return _build_field(settings, setting, "slider", body, t"<output>{text}</output>")


def build_choice[T](
    settings: Settings,
    setting: ChoiceSetting[T],
    style: Literal["buttons", "menu"] = "buttons",
    *,
    value: T | None = None,
    options: Sequence[T] | None = None,
    format_option: Callable[[T], str] | None = None,
) -> Html:
    """Return segmented buttons or a menu. `options` offers a subset; `value` replaces the setting's own."""
    selected = settings[setting] if value is None else value
    entries = [
        (
            setting.serialize(option),
            format_option(option) if format_option else get_option_label(settings, setting, option),
            option == selected,
        )
        for option in (setting.options if options is None else options)
    ]
    if style == "menu":
        items = (
            t'<option value="{text}" { ({"selected": on}) }>{label}</option>' for text, label, on in entries
        )
        body: Html = t"<select {_get_input_attributes(settings, setting)}>{items}</select>"
    else:
        body = build_options(setting.code, get_label(settings, setting), "radio", entries)
    return _build_field(settings, setting, style, body)


def build_options(
    code: str, label: str, input_type: Literal["radio", "checkbox"], entries: Sequence[tuple[str, Html, bool]]
) -> Html:
    """Return a group of inputs for the parameter `code`, from (value, label, checked) entries."""
    inputs = (
        t'<label><input type="{input_type}" name="{code}" data-setting="{code}" value="{text}" '
        t"{ ({'checked': checked}) }><span>{caption}</span></label>"
        for text, caption, checked in entries
    )
    role = "radiogroup" if input_type == "radio" else "group"
    return t'<div class="fm-options" role="{role}" aria-label="{label}">{inputs}</div>'


def build_checkboxes(
    settings: Settings, setting: NameListSetting, labels: Mapping[str, Html] | None = None
) -> Html:
    """Return one checkbox for each name in `labels`, which defaults to the setting's options."""
    if labels is None:
        names = i18n.get_entry(settings.language, setting.text_key)["options"]
        labels = {name: convert_markdown(names[name]) for name in setting.options or ()}
    entries = [(name, label, name in settings[setting]) for name, label in labels.items()]
    body = build_options(setting.code, get_label(settings, setting), "checkbox", entries)
    return _build_field(settings, setting, "chips", body)


def build_toggle(settings: Settings, setting: FlagSetting) -> Html:
    attributes = _get_input_attributes(settings, setting) | {"checked": settings[setting]}
    return _build_field(settings, setting, "toggle", t'<input type="checkbox" role="switch" {attributes}>')


def build_text_input(
    settings: Settings, setting: Setting[Any], commit_changes: Changes | None = None
) -> Html:
    """Return a box for a typed value. The server validates it, and the browser shows any error beside it.

    With `commit_changes`, the value applies only on Enter or on leaving the box, together with those changes.
    """
    attributes = _get_input_attributes(settings, setting) | {"value": setting.serialize(settings[setting])}
    attributes["data-commit"] = None if commit_changes is None else serialize_changes(commit_changes)
    return _build_field(settings, setting, "text", t'<input type="text" autocomplete="off" {attributes}>')


def build_button(
    label: Html,
    *,
    changes: Changes | None = None,
    action: str | None = None,
    style: ButtonStyle = "plain",
    attributes: Mapping[str, object] | None = None,
) -> Html:
    """Return a button that applies fixed `changes` at once, or runs one of the scene's actions.

    Use an action if the result depends on the current settings: actions are queued, so no click is lost.
    """
    behavior = {"data-set": changes and serialize_changes(changes), "data-action": action}
    return t'<button class="fm-button fm-{style}" {behavior} {attributes}>{label}</button>'


def build_stepper(
    settings: Settings, setting: NumberSetting[int], maximum: int | None = None, text_prefix: str = "common"
) -> Html:
    """Return Back and Next, up to `maximum`. In presenter mode the arrow keys and a clicker press them."""
    tr = Translator(settings.language, text_prefix)
    maximum = setting.maximum if maximum is None else maximum
    value = min(settings[setting], maximum)
    stepper = {"key": setting.code, "default": setting.default, "min": setting.minimum, "max": maximum}

    def build_step_button(label: str, delta: int, style: ButtonStyle) -> Html:
        # aria-disabled, unlike disabled, accepts a click that arrives before the next response.
        at_end = not setting.minimum <= value + delta <= maximum
        attributes = {"data-step": stepper | {"delta": delta}, "aria-disabled": at_end and "true"}
        return build_button(label, style=style, attributes=attributes)

    back = build_step_button(f"← {tr('back')}", -1, "plain")
    return t'<div class="fm-stepper">{back}{build_step_button(f"{tr('next')} →", 1, "primary")}</div>'


def build_control_group(*controls: Html, css_class: str = "fm-row") -> Html:
    """Return a container of `controls`, or None if `only` hides them all."""
    return t'<div class="{css_class}">{controls}</div>' if any(controls) else None
