"""Attributes for direct manipulation, which `web/drag.js` and `web/highlight.js` implement."""

from dataclasses import dataclass

from fm_lab.ui.scene.controls import is_shown
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.settings import NumberListSetting, NumberSetting


@dataclass(frozen=True)
class DragAxis:
    """What one direction of a drag changes: a NumberSetting, or element `index` of a NumberListSetting.

    `span` is the change in value across the nearest ancestor with `data-drag-area`. Without it, the value
    changes by one `step` for every few pixels. `step` is also the change for one arrow key press.
    With `origin`, the value at that ancestor's left or bottom edge, the value jumps to the pointer.
    `bounds` narrows the setting's range, and `value` replaces the setting's own.
    """

    setting: NumberSetting[int] | NumberSetting[float] | NumberListSetting
    index: int = 0
    span: float | None = None
    step: float | None = None
    origin: float | None = None
    bounds: tuple[float, float] | None = None
    value: float | None = None

    def to_json(self, settings: Settings) -> dict[str, object]:
        setting = self.setting
        if isinstance(setting, NumberListSetting):
            key, value = f"{setting.code}.{self.index}", settings[setting][self.index]
            minimum, maximum, step = -setting.limit, setting.limit, self.step or 0.1
        else:
            key, value = setting.code, settings[setting]  # type: ignore[misc]
            minimum, maximum, step = setting.minimum, setting.maximum, self.step or setting.step
        minimum, maximum = self.bounds or (minimum, maximum)
        value = value if self.value is None else self.value
        limits = {"min": minimum, "max": maximum, "step": step}
        return {"key": key, "value": value, **limits, "span": self.span, "origin": self.origin}


def get_drag_attributes(
    settings: Settings, label: str, x: DragAxis | None = None, y: DragAxis | None = None
) -> dict[str, object]:
    """Return the attributes that make an element draggable by mouse, touch and arrow keys.

    If the element also has a button's `data-set` attribute, every drag applies those changes too.
    """
    axes = {
        name: axis.to_json(settings)
        for name, axis in (("x", x), ("y", y))
        if axis and is_shown(settings, axis.setting)
    }
    if not axes:
        return {}
    first = next(iter(axes.values()))
    return {
        "data-drag": axes,
        "tabindex": 0,
        "role": "slider",
        "aria-label": label,
        "aria-valuenow": first["value"],
        "aria-valuemin": first["min"],
        "aria-valuemax": first["max"],
        "aria-valuetext": ", ".join(f"{axis['value']:g}" for axis in axes.values()),
    }


def get_number_cell_attributes(settings: Settings, label: str, axis: DragAxis) -> dict[str, object]:
    """Return the attributes of an `<input>` whose number can be typed, dragged or stepped with ↑ and ↓."""
    description = axis.to_json(settings)
    editable = is_shown(settings, axis.setting)
    return {
        "type": "text",
        "autocomplete": "off",
        "aria-label": label,
        "value": f"{description['value']:.12g}".replace("-", "−"),
        "readonly": not editable,
        "data-setting": description["key"],
        "data-drag": editable and {"x": description},
    }


def get_highlight_attributes(part: str, *related_parts: str) -> dict[str, object]:
    """Name an element `part`. Pointing at it highlights each element named `part` or in `related_parts`.

    A highlighted element has the CSS variable `--highlight: 1`.
    """
    return {"data-part": part, "data-related": " ".join(related_parts) or None}
